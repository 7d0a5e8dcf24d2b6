#include "plan/nests/versions.h"

#include "ir/walk.h"
#include "plan/distribution.h"
#include "plan/nests/exits.h"
#include "plan/nests/restructure.h"
#include "plan/nests/swaps.h"
#include "plan/outlining.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

using analysis::LoopFacts;
using analysis::ObstacleKind;
using analysis::Role;

constexpr std::size_t MostDirections = 3;
/// What a parallel nest can gain is in short loops, which are seldom much of one with more
/// statements.
constexpr std::int64_t LargestParallelNest = 120;
/// The loops of a longer step are seldom short, and their second copy would slow the build.
constexpr std::int64_t LargestInLockstep = 250;

/// Whether a closer look might find something to do.
bool isPromising(const LoopPlan &plan, const analysis::CallGraph &graph) {
  const ir::Loop *loop = plan.loop->as<ir::Loop>();
  if (plan.obstacle)
    return (plan.obstacle->kind <= ObstacleKind::NoCopy &&
            plan.obstacle->kind != ObstacleKind::Overlap) ||
           plan.obstacle->kind == ObstacleKind::Random;
  bool hasLoop = false;
  ir::forEachStmt(loop->body,
                  [&](const ir::Stmt &stmt) { hasLoop |= stmt.as<ir::Loop>() != nullptr; });
  return plan.action != Action::TooSmall && hasLoop && !plan.facts->cost.isInnermost &&
         graph.summarize(*plan.loop).size <= LargestParallelNest;
}

/// A guess for each way in which the loops whose steps are variables may run.
std::vector<analysis::Guesses> guessDirections(const ir::Stmt &nest) {
  llvm::SetVector<const ir::Variable *> steps;
  ir::forEachStmt(nest, [&](const ir::Stmt &stmt) {
    if (const auto *loop = stmt.as<ir::Loop>(); loop != nullptr && !ir::constantValue(loop->step))
      ir::forEachExpr(loop->step, [&](const ir::ExprPtr &part) {
        if (const auto *ref = part->as<ir::Ref>();
            ref != nullptr && !ref->base && !ref->variable->isArray())
          steps.insert(ref->variable);
      });
  });
  std::vector<analysis::Guesses> all(steps.size() <= MostDirections ? 1U << steps.size() : 1);
  for (std::size_t signs = 0; signs < all.size() && all.size() > 1; ++signs)
    for (const auto [bit, step] : llvm::enumerate(steps))
      all[signs][{step->storage, step->offset}] = ((signs >> bit) & 1) != 0 ? -1 : 1;
  return all;
}

/// Whether its chunks keep nothing that depends on the order of their iterations.
bool allowsInterchange(const LoopFacts &facts) {
  return facts.reports.empty() && facts.distantReports.empty() && facts.checks.empty() &&
         facts.keptOutput.empty() && !facts.startsAlone &&
         llvm::all_of(facts.sharings, [](const analysis::Sharing &sharing) {
           return sharing.role == Role::Private || sharing.role == Role::Reduction ||
                  sharing.role == Role::Redirected;
         });
}

void interchangeChunks(Versions &found, LoopPlan &plan) {
  LoopFacts &facts = *plan.facts;
  for (const analysis::Test &test : found.tests)
    if (llvm::none_of(facts.tests,
                      [&](const analysis::Test &known) { return known.holds == test.holds; }))
      facts.tests.push_back(test);
  facts.pointees.merge(found.pointees);
  plan.tiling = std::move(found.ofChunks);
}

/// Whether its iterations are independent only for some values of what it leaves unchanged.
bool mayConflict(const LoopFacts &facts) {
  return llvm::any_of(facts.tests, [&](const analysis::Test &test) {
    return test.kind == analysis::TestKind::Independent &&
           !facts.values->anyAtom(
               test.holds, [&](analysis::AtomId id) { return (*facts.values)[id].isScan(); });
  });
}

bool hasCallNode(const Tiling &tiling) {
  bool found = false;
  forEachNode(tiling.structure.root,
              [&](const analysis::Node &node) { found |= node.kind == analysis::NodeKind::Call; });
  return found;
}

bool isSetByOneThread(const ir::Variable *variable, const Tiling &tiling) {
  const auto sets = [&](const ir::Stmt *stmt) {
    return stmt->as<ir::Assign>() != nullptr &&
           stmt->as<ir::Assign>()->target->as<ir::Ref>()->variable == variable;
  };
  return llvm::any_of(tiling.phases.front().stages->list, [&](const analysis::Stage &stage) {
    return stage.kind == runtime::StageKind::Solo && llvm::any_of(stage.units, [&](UnitId id) {
             return llvm::any_of(tiling.structure.units[id].statements, sets);
           });
  });
}

LoopPlan tiledVersionOf(const LoopPlan &plan, std::shared_ptr<const Rewritten> rewritten) {
  return {.host = plan.host,
          .loop = plan.loop,
          .action = Action::Tiled,
          .minWork = plan.minWork,
          .rewritten = std::move(rewritten)};
}

} // namespace

Versions planVersion(LoopPlan version, const analysis::NestTerms &nestTerms,
                     analysis::Analysis &analysis, const analysis::Terms &terms) {
  const Head head = nestTerms.parallel != nullptr ? Head::Parallel
                    : nestTerms.isLockstep        ? Head::Lockstep
                    : version.isSequence()        ? Head::Sequence
                                                  : Head::Sequential;
  const ir::Variable *stops = version.rewritten ? version.rewritten->stops : nullptr;
  Restructuring chosen;
  analysis::Finding finding = analysis.studyNest(
      *version.host, *version.loop, terms, nestTerms,
      [&](analysis::Nest &nest, std::vector<analysis::Root> &roots) {
        chosen = restructure(nest, head, stops, version.minWork == 0, terms.localizes);
        if (terms.wantsFootprint && !version.rewritten)
          divideNest(nest, roots, version, chosen.tiling);
      });
  auto *facts = std::get_if<LoopFacts>(&finding);
  if (facts == nullptr)
    return {.linesUp = std::holds_alternative<analysis::TooSmall>(finding)};
  Versions found{.ofChunks = std::move(chosen.ofChunks),
                 .linesUp = chosen.linesUp && !chosen.tiling,
                 .tests = facts->tests,
                 .pointees = facts->pointees};
  version.facts = std::move(*facts);
  version.tiling = std::move(chosen.tiling);
  if ((!version.tiling && !chosen.isPipeline) ||
      planOutlining(version, *version.facts, analysis.graph()))
    return found;
  found.isPipeline = chosen.isPipeline;
  if (version.tiling)
    version.minWork *= version.tiling->workFactor;
  if (!version.tiling || version.facts->cost.most < version.minWork)
    return found;
  // They are the cheapest tests.
  std::vector<analysis::Test> &tests = version.facts->tests;
  for (const Poly &condition : llvm::reverse(version.tiling->conditions))
    if (condition != 1)
      tests.insert(tests.begin(), {analysis::TestKind::Pays, condition});
  found.version = std::move(version);
  return found;
}

void addLockstep(LoopPlan &plan, analysis::Analysis &analysis, const analysis::Terms &terms) {
  const ir::Loop *loop = plan.loop->as<ir::Loop>();
  if (loop == nullptr || !loop->site || !plan.obstacle ||
      plan.obstacle->kind == ObstacleKind::Hinted ||
      analysis.graph().summarize(*plan.loop).size > LargestInLockstep)
    return;
  auto rewritten = withoutExit(*plan.loop, *plan.host, analysis.pool());
  if (!rewritten)
    rewritten = unswap(*plan.loop, analysis.graph(), analysis.pool());
  auto version =
      planVersion(tiledVersionOf(plan, rewritten),
                  {.rewritten = rewritten ? &rewritten->loop : nullptr, .isLockstep = true},
                  analysis, terms)
          .version;
  if (version && !(rewritten && isSetByOneThread(rewritten->stops, *version->tiling)))
    plan.lockstep.push_back(std::move(*version));
}

void addVersions(LoopPlan &plan, bool isCovered, analysis::Analysis &analysis,
                 const analysis::Terms &terms) {
  const ir::Loop *loop = plan.loop->as<ir::Loop>();
  if (loop == nullptr || !loop->site || (!plan.obstacle && isCovered))
    return;
  const auto unswapped =
      plan.obstacle ? unswap(*plan.loop, analysis.graph(), analysis.pool()) : nullptr;
  if (!unswapped && !isPromising(plan, analysis.graph()))
    return;
  const auto add = [&](const analysis::NestTerms &nestTerms, std::vector<LoopPlan> &versions) {
    LoopPlan version = tiledVersionOf(plan, unswapped);
    version.isForBlocks = nestTerms.parallel != nullptr && plan.spreadWork;
    Versions found = planVersion(std::move(version), nestTerms, analysis, terms);
    plan.isPipeline |= found.isPipeline && plan.obstacle;
    if (found.version)
      versions.push_back(std::move(*found.version));
    if (found.ofChunks && plan.action == Action::Parallelized && allowsInterchange(*plan.facts) &&
        !hasCallNode(*found.ofChunks))
      interchangeChunks(found, plan);
  };
  if (plan.obstacle) {
    for (const analysis::Guesses &guesses : guessDirections(*plan.loop))
      add({nullptr, guesses, unswapped ? &unswapped->loop : nullptr}, plan.tiled);
  } else {
    add({&*plan.facts}, plan.tiled);
    if (llvm::all_of(plan.tiled, std::mem_fn(&LoopPlan::isForBlocks)) && mayConflict(*plan.facts))
      add({}, plan.fallbacks);
  }
  if (isCovered)
    plan.tiled.clear();
}

} // namespace quern::plan
