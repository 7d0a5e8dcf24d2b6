#include "analysis/analysis.h"

#include "analysis/execution/constants.h"
#include "analysis/loops/overlap.h"
#include "analysis/loops/sharing.h"
#include "analysis/regions/regions.h"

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
    if (!domains.canAvoid(happens, LongRun))
      throw Obstacle(step.effects.front());
    context.require({.kind = TestKind::Avoided,
                     .holds = negate(sets.cover(happens)),
                     .where = step.effects.front().first});
    domains.exclude(happens);
  });
}

/// The memory that the trace takes to be unchanged where it reads it, but that a write may reach.
std::vector<Extent> findDistrusted(const Trace &trace, Values &values, Sets::Detail detail) {
  Sets sets(values, detail);
  Domains domains(trace, values, sets);
  std::vector<Extent> distrusted;
  for (Root &root : findRoots(domains)) {
    std::erase_if(root.uses,
                  [](const Use &use) { return !use.access->writes && !use.access->isInitial; });
    if (!root.isWritten() || root.firstUse(false) == nullptr)
      continue;
    flatten(root, values);
    if (!mayTouch(root, true, {}, domains).is_disjoint(mayTouch(root, false, {}, domains)))
      distrusted.push_back(root.extent);
  }
  return distrusted;
}

template <typename Result, typename Compute, typename Fallback>
Result guarded(const Compute &compute, const Fallback &fallback) {
  try {
    return compute();
  } catch (const Obstacle &obstacle) {
    return fallback(obstacle);
  } catch (const TooComplex &) {
    return fallback(Obstacle{});
  } catch (const isl::exception &) {
    return fallback(Obstacle{});
  }
}

} // namespace

Analysis::Analysis(const ir::Program &program, ir::Pool &pool)
    : pool_(pool), graph_(program), liveness_(graph_), guesses_(guessConstants(graph_)) {}

Finding Analysis::study(const ir::Procedure &host, const ir::Stmt &loop, const Terms &terms) {
  if (loop.as<ir::Loop>() == nullptr)
    return Obstacle{.kind = ObstacleKind::Uncounted, .first = loop.location};
  for (const Sets::Detail detail : {Sets::Detail::Fine, Sets::Detail::Coarse}) {
    auto finding = guarded<Finding>([&] { return studyOrThrow(host, loop, terms, detail); },
                                    [](const Obstacle &obstacle) { return obstacle; });
    // What a coarse look finds in the way may not be there.
    const auto *obstacle = std::get_if<Obstacle>(&finding);
    if (obstacle == nullptr ||
        (detail == Sets::Detail::Fine && obstacle->kind != ObstacleKind::TooComplex))
      return finding;
  }
  return Obstacle{};
}

Finding Analysis::studyOrThrow(const ir::Procedure &host, const ir::Stmt &loop, const Terms &terms,
                               Sets::Detail detail) {
  LoopFacts facts{.values = std::make_unique<Values>()};
  Values &values = *facts.values;
  Names names(host, loop.as<ir::Loop>()->body, pool_);
  std::vector<Extent> distrusted;
  Trace trace;
  for (std::optional<std::size_t> before; before != distrusted.size();) {
    before = distrusted.size();
    trace = traceLoop(graph_, host, loop, guesses_[&loop], distrusted, names, values);
    if (host.source->language == ir::Language::C || trace.callsC)
      llvm::append_range(distrusted, findDistrusted(trace, values, detail));
  }
  Sets sets(values, detail);
  Domains domains(trace, values, sets);
  const LoopContext context{graph_, liveness_, host,  loop,
                            names,  domains,   facts, terms.regroupedBytes};

  requireGuesses(context);
  avoidEffects(context);
  facts.cost = estimateCost(domains);
  if (facts.cost.most < terms.leastWork)
    return TooSmall{};

  std::vector<Root> roots = findRoots(domains);
  std::erase_if(roots, [&](const Root &root) {
    const ir::Storage &storage = *root.variable->storage;
    const bool scratch = storage.kind == ir::StorageKind::Static && storage.owner != &host &&
                         root.isWritten() && context.nameOf(root) == nullptr && isScratch(storage);
    if (scratch)
      facts.scratch.insert(&storage);
    return scratch;
  });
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

  forEachStep(trace.loop, [&](const Step &step) {
    if (!domains.isDead(step))
      facts.executed.insert(step.statements.begin(), step.statements.end());
  });
  static_cast<LoopTraits &>(facts) = trace;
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
  facts.locals = iterationLocals(host, *loop.as<ir::Loop>());
  return facts;
}

bool Analysis::isScratch(const ir::Storage &storage) {
  const auto [entry, added] = scratch_.try_emplace(&storage);
  if (added)
    entry->second =
        guarded<bool>([&] { return findScratch(storage); }, [](const Obstacle &) { return false; });
  return entry->second;
}

bool Analysis::findScratch(const ir::Storage &storage) {
  const ir::Procedure &owner = *storage.owner;
  if (storage.escapes || storage.bytes == 0 || graph_.isHandedOut(storage))
    return false;
  if (llvm::none_of(owner.variables, [&](const ir::Variable *variable) {
        return variable->storage == &storage && liveness_.isLiveOnEntry(owner, *variable);
      }))
    return true;
  Values values;
  Names names(owner, owner.body, pool_);
  const Trace trace = traceCall(graph_, owner, names, values);
  Sets sets(values);
  Domains domains(trace, values, sets);
  return llvm::all_of(findRoots(domains), [&](Root &root) {
    if (root.variable->storage != &storage)
      return true;
    shapeLoosely(root, values);
    return findFlow(root, domains, [](const Set &) { return true; }).exposed.is_empty();
  });
}

} // namespace quern::analysis
