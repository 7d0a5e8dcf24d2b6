#include "analysis/analysis.h"

#include "analysis/execution/constants.h"
#include "analysis/guarded.h"
#include "analysis/loops/frame.h"
#include "analysis/loops/overlap.h"
#include "analysis/loops/sharing.h"
#include "analysis/loops/statement.h"
#include "analysis/loops/undo.h"
#include "analysis/nests/asides.h"
#include "analysis/program/effort.h"
#include "analysis/program/first_calls.h"
#include "analysis/regions/distrust.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// An effect that only a loop shorter than this avoids, such as output every hundredth step, is
/// one that happens.
constexpr std::int64_t LongRun = 100'000;

void requireGuesses(const LoopContext &context) {
  Values &values = context.domains.values();
  for (const auto &[load, value] : context.domains.trace().guessed) {
    const ir::Variable *variable = values[load].variable;
    context.require({TestKind::Guess, values.equal(Poly::of(load), value), variable});
    if (!variable->isArray() && variable->type == values[load].type && !variable->storage->escapes)
      context.facts.constants.emplace(variable, value);
  }
  for (const Poly &condition : context.domains.trace().assumed)
    context.require({TestKind::Guess, condition});
}

void avoidEffects(const LoopContext &context) {
  Domains &domains = context.domains;
  Sets &sets = domains.sets();
  forEachStep(domains.trace().loop, [&](const Step &step) {
    if (step.effects.empty() || domains.isDead(step))
      return;
    const Set happens = sets.exists(domains.of(step), 1);
    const bool canAvoid = domains.canAvoid(happens, LongRun);
    if (mayStandAside(step) && (!canAvoid || isWorthKeeping(step, domains)))
      return;
    if (!canAvoid)
      throw Obstacle(step.effects.front());
    context.require({.kind = TestKind::Avoided,
                     .holds = negate(sets.cover(happens)),
                     .where = step.effects.front().first});
    domains.exclude(happens);
  });
}

/// Whether only the first iteration can write a callee's static, because it is sure to call it.
bool isSetByFirstCall(const Root &root, const LoopContext &context) {
  const ir::Storage &storage = *root.variable->storage;
  // An abandoned run would not make that call again.
  if (storage.owner == &context.host || !root.isWritten() || context.nameOf(root) != nullptr ||
      !context.domains.trace().checks.empty())
    return false;
  const ir::Stmt *branch = firstCallBranch(storage, context.graph);
  Values &values = context.domains.values();
  std::optional<Poly> reached;
  forEachStep(context.domains.trace().loop, [&](const Step &step) {
    if (reached || !step.guard.empty() || !llvm::is_contained(step.statements, branch))
      return;
    Poly runs = 1;
    for (const AtomId counter : llvm::drop_begin(step.counters))
      runs = values.both(runs, values.atLeast(values[counter].upper.value_or(-1), 0));
    if (runs != 0 && values.depth(runs) == 0)
      reached = runs;
  });
  if (reached)
    context.require({TestKind::Covered, *reached, root.variable});
  return reached.has_value();
}

bool reportsOnData(const Trace &trace, const Values &values) {
  const auto isData = [&](const Poly &condition) {
    return values.anyAtom(condition, [&](AtomId id) {
      return values[id].depth > 0 &&
             (values[id].kind == AtomKind::Unknown || values[id].kind == AtomKind::Load);
    });
  };
  bool found = !trace.distantReports.empty();
  forEachStep(trace.loop, [&](const Step &step) {
    for (const ir::Block *report : trace.reports)
      found |=
          llvm::is_contained(step.statements, &report->front()) && llvm::any_of(step.guard, isData);
  });
  return found;
}

/// Whether conditions choose among many of its loops, as options do in a library. A fine look at
/// all their combinations would be slow, and seldom end within its budget.
bool hasManyVariants(const Trace &trace) {
  constexpr std::size_t FewVariants = 3;
  std::set<std::vector<Poly>> guards;
  forEachStep(trace.loop, [&](const Step &step) {
    if (step.counter && !step.guard.empty())
      guards.insert(step.guard);
  });
  return guards.size() > FewVariants;
}

bool reducesArray(const LoopFacts &facts) {
  return llvm::any_of(facts.sharings, [](const Sharing &sharing) {
    return sharing.role == Role::Reduction && !sharing.isScalar;
  });
}

/// Whether bounds on its subscripts may be what it lacks.
bool wantsBounds(const Finding &finding) {
  if (const auto *obstacle = std::get_if<Obstacle>(&finding))
    return obstacle->kind == ObstacleKind::Overlap || obstacle->kind == ObstacleKind::NoCopy;
  const auto *facts = std::get_if<LoopFacts>(&finding);
  return facts != nullptr && facts->coversBlock && reducesArray(*facts);
}

/// Makes the one change that may remove the obstacle, and returns whether there is one.
bool widen(Approach &approach, const Obstacle &obstacle) {
  if (obstacle.kind == ObstacleKind::Output)
    return !std::exchange(approach.keepsOutput, true);
  return obstacle.what.ends_with(ChosenElement) && !std::exchange(approach.readsTables, true);
}

void decideIterations(std::vector<Root> &roots, const LoopContext &context) {
  std::erase_if(
      roots, [&](const Root &root) { return context.facts.scratch.contains(root.extent.storage); });
  context.facts.startsAlone =
      std::erase_if(roots, [&](const Root &root) { return isSetByFirstCall(root, context); }) > 0;
  // One obstacle is enough, so the roots that are quickest to decide go first.
  std::set<std::tuple<bool, std::size_t, std::size_t>> order;
  for (const auto [position, root] : llvm::enumerate(roots))
    if (root.isWritten())
      order.emplace(!root.isScalar(), root.uses.size(), position);
  std::vector<bool> shared(roots.size(), true);
  for (const auto &[isArray, size, position] : order)
    shared[position] = decideSharing(roots[position], context);
  checkCompanions(roots, context);
  separateRoots(roots, shared, context);
  if (!context.facts.checks.empty())
    planUndo(roots, context);
}

} // namespace

Analysis::Analysis(const ir::Program &program, Hints hints, ir::Pool &pool)
    : hints_(std::move(hints)), pool_(pool), graph_(program), liveness_(graph_),
      regions_(graph_, liveness_, pool), guesses_(guessConstants(graph_)),
      largestTraced_(findLargestTraced(graph_)) {}

Finding Analysis::study(const ir::Procedure &host, const ir::Stmt &loop, const Terms &terms) {
  if (hints_.of(loop).isSequential)
    return Obstacle{.kind = ObstacleKind::Hinted, .first = loop.location};
  if (loop.as<ir::Loop>() == nullptr)
    return Obstacle{.kind = ObstacleKind::Uncounted, .first = loop.location};
  Attempt attempt{host, loop, terms};
  Finding finding = study(attempt);
  while (std::holds_alternative<Obstacle>(finding) &&
         widen(attempt.approach, std::get<Obstacle>(finding)))
    finding = study(attempt);
  if (attempt.approach.keepsOutput || attempt.approach.readsTables)
    return finding;
  if (const auto *obstacle = std::get_if<Obstacle>(&finding))
    if (auto narrowed = studyWithoutTargets(attempt, *obstacle))
      return std::move(*narrowed);
  if (host.source->language == ir::Language::Fortran && wantsBounds(finding)) {
    Attempt checking{host, loop, terms, {.checksSubscripts = true}};
    Finding checked = study(checking);
    // Other loops are seldom worth saving what they write.
    if (const auto *facts = std::get_if<LoopFacts>(&checked); facts && reducesArray(*facts))
      return checked;
  }
  // What a report reads or does may be in the way, where a test can tell that it does not run.
  // Without such a test, ranks must save all that they overwrite.
  if (attempt.metReport && (std::holds_alternative<Obstacle>(finding) ||
                            (terms.wantsFootprint && !attempt.reportsOnData))) {
    Attempt avoiding{host, loop, terms, {.followsReports = false}};
    if (Finding avoided = study(avoiding); std::holds_alternative<LoopFacts>(avoided))
      return avoided;
  }
  return finding;
}

std::optional<Finding> Analysis::studyWithoutTargets(Attempt attempt, Obstacle obstacle) {
  while (obstacle.variable != nullptr) {
    const std::size_t before = attempt.approach.shunned.size();
    for (const ir::Procedure *target : attempt.targets)
      if (graph_.summary(*target).written.contains(obstacle.variable))
        attempt.approach.shunned.insert(target);
    if (attempt.approach.shunned.size() == before)
      break;
    Finding finding = study(attempt);
    if (!std::holds_alternative<Obstacle>(finding))
      return finding;
    obstacle = std::get<Obstacle>(finding);
  }
  return std::nullopt;
}

Finding Analysis::study(Attempt &attempt) {
  const auto decide = [&](std::vector<Root> &roots, const LoopContext &context) {
    decideIterations(roots, context);
    if (attempt.terms.wantsFootprint)
      context.facts.footprint = findFootprint(roots, attempt.loop, Frame(context.domains), context);
  };
  for (const Sets::Detail detail : {Sets::Detail::Fine, Sets::Detail::Coarse}) {
    auto finding = guarded<Finding>([&] { return studyOrThrow(attempt, detail, decide); },
                                    [](const Obstacle &obstacle) { return obstacle; });
    // What a coarse look finds in the way may not be there.
    const auto *obstacle = std::get_if<Obstacle>(&finding);
    if (obstacle == nullptr || !attempt.isTraced ||
        (detail == Sets::Detail::Fine && obstacle->kind != ObstacleKind::TooComplex))
      return finding;
  }
  return Obstacle{};
}

Finding Analysis::studyNest(const ir::Procedure &host, const ir::Stmt &loop, const Terms &terms,
                            const NestTerms &nestTerms, Look look) {
  // Tiles could not tell which report is the earliest.
  Attempt attempt{host,
                  loop,
                  terms,
                  {.followsReports = false,
                   .hasSites = true,
                   .matchesShapes = nestTerms.parallel == nullptr,
                   .ordersEffects = !nestTerms.statements.empty() || nestTerms.isLockstep},
                  nestTerms};
  const auto decide = [&](std::vector<Root> &roots, const LoopContext &context) {
    for (const Site &site : context.domains.trace().sites)
      if (hints_.isSequentialAt(site.stmt->location))
        throw Obstacle{.kind = ObstacleKind::Hinted};
    Memory memory =
        classifyMemory(roots, nestTerms.parallel != nullptr, nestTerms.isLockstep, context);
    std::optional<Skeleton> skeleton = findSkeleton(memory, context, nestTerms.isLockstep);
    if (skeleton && !nestTerms.statements.empty() &&
        sharePassedScalars(*skeleton, memory, context.facts))
      skeleton = findSkeleton(memory, context, nestTerms.isLockstep);
    if (!skeleton)
      throw Obstacle{};
    Nest nest(std::move(*skeleton), std::move(memory), context);
    look(nest, roots);
  };
  return guarded<Finding>([&] { return studyOrThrow(attempt, Sets::Detail::Fine, decide); },
                          [](const Obstacle &obstacle) { return obstacle; });
}

Finding Analysis::studyTasks(const ir::Procedure &host, const ir::Stmt &once,
                             llvm::ArrayRef<ir::Stmt> statements, const Terms &terms,
                             Decide decide) {
  const Terms anySize{terms.regroupedBytes};
  Attempt attempt{host,
                  once,
                  anySize,
                  {.keepsOutput = true, .hasSites = true},
                  {.rewritten = &once, .statements = statements}};
  return guarded<Finding>([&] { return studyOrThrow(attempt, Sets::Detail::Fine, decide); },
                          [](const Obstacle &obstacle) { return obstacle; });
}

Finding Analysis::studyOrThrow(Attempt &attempt, Sets::Detail detail, Decide decide) {
  const ir::Procedure &host = attempt.host;
  const ir::Stmt &loop = attempt.nest.rewritten != nullptr ? *attempt.nest.rewritten : attempt.loop;
  const Terms &terms = attempt.terms;
  attempt.isTraced = false;
  if (graph_.summarize(loop).size > largestTraced_ && !hints_.of(attempt.loop).isIndependent)
    return Obstacle{};
  LoopFacts facts{.values = attempt.nest.parallel != nullptr ? attempt.nest.parallel->values
                                                             : std::make_shared<Values>()};
  Guesses guesses =
      guesses_[attempt.nest.statements.empty() ? &attempt.loop : attempt.nest.statements.data()];
  for (const auto &[cell, value] : attempt.nest.guesses)
    if (guesses.try_emplace(cell, value).first->second != value)
      return Obstacle{};
  Values &values = *facts.values;
  Names names(host, loop.as<ir::Loop>()->body, pool_);
  const auto traceWith = [&](bool hasSites) {
    return settleTrace(host, attempt.approach, values, detail, [&](Approach approach) {
      approach.hasSites = hasSites;
      Trace result = traceLoop(graph_, host, loop, guesses, approach, names, values);
      attempt.isTraced = true;
      return result;
    });
  };
  const Trace trace = traceWith(attempt.approach.hasSites);
  attempt.targets = trace.targets;
  attempt.metReport = !trace.reports.empty() || !trace.distantReports.empty();
  attempt.reportsOnData = reportsOnData(trace, values);
  if (attempt.approach.checksSubscripts && trace.checks.empty())
    return Obstacle{.kind = ObstacleKind::NoCopy};
  const llvm::ArrayRef<ir::Stmt> statements = attempt.nest.statements;
  const bool isOfSteps = !statements.empty() || attempt.nest.isLockstep;
  Sets sets(values, isOfSteps && hasManyVariants(trace) ? Sets::Detail::Coarse : detail);
  Domains domains(trace, values, sets);
  const Stretch stretch = statements.empty()
                              ? Stretch{attempt.loop, attempt.loop.as<ir::Loop>()->body}
                              : Stretch{statements.back(), statements};
  const LoopContext context{graph_,
                            liveness_,
                            regions_,
                            host,
                            stretch,
                            names,
                            domains,
                            facts,
                            terms.regroupedBytes,
                            attempt.approach.hasSites ? LoopHint{} : hints_.of(attempt.loop)};

  requireGuesses(context);
  avoidEffects(context);
  facts.cost = estimateCost(domains);
  facts.overhead = estimateCost(domains, &Step::overhead);
  if (facts.cost.most < terms.leastWork)
    return TooSmall{};

  std::vector<Root> roots = findRoots(domains);
  for (const Root &root : roots)
    if (const ir::Storage &storage = *root.variable->storage;
        storage.kind == ir::StorageKind::Static && storage.owner != &host && root.isWritten() &&
        context.nameOf(root) == nullptr && regions_.isScratch(storage))
      facts.scratch.insert(&storage);
  // The study of those callees has counted against this budget too.
  sets.renewBudget();
  static_cast<LoopTraits &>(facts) = trace;
  facts.locals = iterationLocals(host, *loop.as<ir::Loop>());
  // Deciding drops the roots that each thread has to itself.
  const std::vector<Root> all = roots;
  decide(roots, context);
  separateNames(all, context);
  if (!attempt.approach.hasSites)
    separateNamesOfLocals([&] { return traceWith(true); }, context);
  if (statements.empty())
    separateStatement(attempt.loop, pool_, context);
  // A nest that stands on its own would not wait for the first loop.
  if (facts.followsFirstLoop && attempt.approach.hasSites)
    return Obstacle{};

  forEachStep(trace.loop, [&](const Step &step) {
    if (!domains.isDead(step))
      facts.executed.insert(step.statements.begin(), step.statements.end());
  });
  facts.counter = domains.counter();
  facts.trips = trace.loop.trips;
  for (const Root &root : roots) {
    if (root.isWritten())
      facts.written.insert(root.extent.storage);
    if (root.isScalar() &&
        llvm::any_of(root.uses, [](const Use &use) { return use.step->guard.empty(); }))
      facts.scalars.insert(root.extent.storage);
  }
  for (const ir::ExprPtr &bound : ir::operands(loop))
    ir::forEachExpr(bound, [&](const ir::ExprPtr &part) {
      const auto *ref = part->as<ir::Ref>();
      if (ref != nullptr && llvm::none_of(roots, [&](const Root &root) {
            return root.extent.storage == ref->variable->storage;
          }))
        facts.scalars.insert(ref->variable->storage);
    });
  facts.pointees = names.pointees();
  return facts;
}

} // namespace quern::analysis
