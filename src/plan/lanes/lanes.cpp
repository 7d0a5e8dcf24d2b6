#include "plan/lanes/lanes.h"

#include "ir/hosts.h"
#include "ir/walk.h"
#include "plan/lanes/guess.h"
#include "plan/lanes/profit.h"
#include "plan/outlining.h"

namespace quern::plan {
namespace {

using analysis::AtomKind;
using analysis::LoopFacts;
using analysis::Role;

constexpr int LeastWidth = 4;
constexpr int MostWidth = 8;
constexpr int LongestSpan = 64;
constexpr int SpanWithArrays = 32;
/// The estimates are rough, so lanes must promise to be this many times as fast.
constexpr double LeastGain = 1.4;
/// A run of the loop must save this many cycles, to pay for its tests and its call.
constexpr double LeastSaving = 200;
/// Likewise, the operations that it must turn out to have.
constexpr double LeastWork = 400;
/// An outer loop has more private data and fewer chunks, so it must save this many times as much.
constexpr double OuterHandicap = 1.25;
/// A loop that runs once, with fewer operations, would take longer to compile than it saves.
constexpr double LeastSingleWork = 1e10;

constexpr std::int64_t LargestCopyInChunk = 4096;

/// Legality: throws Obstacle unless iterations with these facts may overlap in any way.
void checkFacts(const LoopFacts &facts) {
  if (facts.readsTables || facts.startsAlone || !facts.distantReports.empty())
    refuseLanes(facts.readsTables ? analysis::ChosenElement : "a jump or a first call");
  for (const analysis::Sharing &sharing : facts.sharings)
    if (isFolded(sharing) ? sharing.update.op == analysis::UpdateOp::Compare ||
                                (sharing.role == Role::Ordered && sharing.assignments.size() != 1)
                          : sharing.role != Role::Private && sharing.role != Role::Redirected &&
                                sharing.role != Role::LastAssigned)
      refuseLanes("'" + sharing.variable->name + "', which goes from one iteration to the next");
}

/// Throws Obstacle unless the tests of an inner loop can be made in a chunk of `plan`.
void checkTests(const LoopFacts &facts, const LoopPlan &plan) {
  std::vector<Poly> needed{facts.trips};
  for (const analysis::Test &test : facts.tests)
    needed.push_back(test.holds);
  for (const analysis::Sharing &sharing : facts.sharings)
    llvm::append_values(needed, sharing.firstByte, sharing.lastByte);
  const auto isOutOfReach = [&](analysis::AtomId id) {
    const analysis::Atom &atom = (*facts.values)[id];
    return atom.kind == AtomKind::Capacity ||
           (plan.spreadWork && (atom.isScan() || atom.mayBeAbsent));
  };
  if (facts.followsFirstLoop || llvm::any_of(needed, [&](const Poly &value) {
        return facts.values->anyAtom(value, isOutOfReach);
      }))
    refuseLanes("tests that cannot be made inside a parallel loop");
}

/// Throws Obstacle if the chunks of the outer loop treat a statement of `loop` in a way of their
/// own.
void checkChunk(const ir::Stmt &loop, const LoopFacts &outer) {
  ir::forEachStmt(loop, [&](const ir::Stmt &stmt) {
    for (const analysis::Sharing &sharing : outer.sharings)
      if ((sharing.role == Role::Ordered || sharing.role == Role::Companion ||
           sharing.update.branch != nullptr) &&
          llvm::is_contained(sharing.assignments, &stmt))
        refuseLanes("'" + sharing.variable->name + "', which goes from one iteration to the next");
  });
}

/// The bounds of an array are evaluated again where lanes start, so they must not have changed.
void checkBounds(const Lanes &lanes, const analysis::CallGraph &graph) {
  const auto &written = graph.summary(*lanes.plan.host).written;
  for (const ir::Variable *array : lanes.plan.host->variables)
    for (const auto &[lower, upper] : array->shape)
      for (const ir::ExprPtr &bound : {lower, upper})
        if (bound && !array->bornAt &&
            llvm::any_of(written, [&](auto *scalar) { return ir::mentions(bound, scalar); }))
          refuseLanes("an array whose bounds its procedure changes");
}

/// Throws Obstacle unless the last iteration sets whatever scalars of lasting value any other does.
void checkLastValues(const Form &form, const Variation &variation) {
  ir::forEachStmt(form.body, [&](const ir::Stmt &outer) {
    if (variation.diverges(outer))
      ir::forEachStmt(outer, [&](const ir::Stmt &stmt) {
        if (form.lasting.contains(scalarSetBy(stmt)))
          refuseLanes("'" + scalarSetBy(stmt)->name + "', which only some iterations set");
      });
  });
}

/// Each lane needs a copy of the first values of some private arrays, whenever lanes start.
void addCopies(Lanes &lanes, const LoopFacts &outer) {
  for (const auto &[array, room] : lanes.form.arrays) {
    if (!isOrdinary(array->type))
      refuseLanes("'" + array->name + "', a private array of an unusual type");
    if (!room.sharing || !room.sharing->readsInitial)
      continue;
    const Poly bytes = room.sharing->lastByte - room.sharing->firstByte + 1;
    auto &facts = lanes.plan.facts;
    if (facts ? facts->coversBlock && !outer.coversBlock
              : lanes.plan.minWork > 0 && bytes.constant().value_or(INT_MAX) > LargestCopyInChunk)
      refuseLanes("'" + array->name + "', whose first values it would have to copy");
    if (facts)
      facts->overhead.work[{bytes}] += 1;
  }
}

int widthFor(const Form &form, const Vectors &vectors) {
  std::int64_t widest = 4;
  ir::forEachStmt(form.body, [&](const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>(); assign && !ir::isIntegral(assign->target->type))
      if (const ir::Type type = assign->target->type; type.kind != ir::TypeKind::Pointer)
        widest = std::max(widest, partOf(type).bytes);
  });
  return std::clamp(static_cast<int>(vectors.bytes / widest), LeastWidth, MostWidth);
}

/// The bytes of one lane's private arrays, as far as they are known.
double footprintOf(Form &form) {
  double sum = 0;
  for (const auto &[array, room] : form.arrays) {
    const auto &sharing = room.sharing;
    const auto bytes = sharing ? (sharing->lastByte - sharing->firstByte + 1).constant()
                               : form.algebra.value(room.bytes).constant();
    sum += static_cast<double>(
        bytes.value_or(sharing ? ir::constantBytes(*sharing->variable).value_or(0) : 0));
  }
  return sum;
}

/// Those run as vectors already.
bool hasLongStrips(const LoopPlan &plan) {
  return plan.tiling && !llvm::all_of(plan.tiling->phases.front().interchanges,
                                      std::mem_fn(&Interchange::isUnrolled));
}

class Chooser {
public:
  Chooser(LoopPlan &plan, analysis::Analysis &analysis, const Options &options)
      : plan_(plan), outer_(*plan.facts), analysis_(analysis), options_(options),
        isForced_(options.lanes == LaneMode::Always),
        vectors_(*plan.host->source, options.fp == FpMode::Strict) {}

  void run() {
    if (!vectors_.isAllowed || (!vectors_.isAvailable && !isForced_))
      return;
    for (const auto &lanes : chooseIn(*plan_.loop, *plan_.host).loops)
      if (!llvm::is_contained(plan_.lanes, lanes))
        plan_.lanes.push_back(lanes);
    if (!plan_.lanes.empty()) {
      plan_.tiling.reset();
      planOutlining(plan_, outer_, analysis_.graph());
    }
    if (isForced_)
      llvm::append_range(plan_.lanes, refused_);
  }

private:
  struct Choice {
    /// In cycles.
    double saving = 0;
    std::vector<std::shared_ptr<Lanes>> loops;

    void add(const Choice &other, double times) {
      saving += other.saving * times;
      llvm::append_range(loops, other.loops);
    }
  };

  Choice chooseIn(const ir::Block &code, const ir::Procedure &host) {
    Choice sum;
    for (const ir::Stmt &stmt : code)
      if (outer_.executed.contains(&stmt))
        sum.add(chooseIn(stmt, host), 1);
    return sum;
  }

  Choice chooseIn(const ir::Stmt &stmt, const ir::Procedure &host) {
    const auto *loop = stmt.as<ir::Loop>();
    Algebra algebra(false);
    const double trips = loop != nullptr ? tripsOf(*loop, algebra) : 1;
    Choice inner;
    for (const ir::Block *block : ir::blocks(stmt))
      inner.add(chooseIn(*block, host), trips);
    if (const auto *call = stmt.as<ir::CallStmt>())
      inner.add(chooseIn(*call->call->as<ir::Call>()), 1);
    if (loop == nullptr || !loop->site || trips < LeastWidth * (isForced_ ? 1 : 2))
      return inner;
    const auto lanes = tryLanes(stmt, host, isForced_ ? 0 : inner.saving * OuterHandicap / trips);
    return lanes.loops.empty() ? inner : Choice{lanes.saving * trips, lanes.loops};
  }

  const Choice &chooseIn(const ir::Call &call) {
    const auto [entry, isNew] = callees_.try_emplace(call.target);
    if (isNew && analysis::isKnown(call) && call.target->source != nullptr &&
        !call.target->source->isModel && call.target != plan_.host)
      entry->second = chooseIn(call.target->body, *call.target);
    return entry->second;
  }

  /// Gives the saving for each iteration, if that is more than `least`, and lanes are legal.
  Choice tryLanes(const ir::Stmt &stmt, const ir::Procedure &host, double least) {
    const bool isOutermost = &stmt == plan_.loop;
    const auto make = [&] {
      return std::make_shared<Lanes>(
          analysis_.pool(),
          LoopPlan{.host = &host, .loop = &stmt, .minWork = isForced_ ? 0 : LeastWork});
    };
    const auto pays = [&](Lanes &lanes) { return isForced_ || savingOf(lanes) > least; };
    auto lanes = make();
    try {
      // A first estimate spares most loops their study.
      if (!isOutermost && !isForced_) {
        const auto draft = make();
        shape(*draft, guessFacts(stmt, host, plan_, analysis_.graph()));
        if (!pays(*draft))
          return {};
      }
      if (!isOutermost && !study(lanes->plan))
        return {};
      const LoopFacts &facts = isOutermost ? outer_ : *lanes->plan.facts;
      checkFacts(facts);
      checkChunk(stmt, outer_);
      if (!isOutermost)
        checkTests(facts, plan_);
      if (&host != plan_.host)
        checkBounds(*lanes, analysis_.graph());
      shape(*lanes, facts);
      checkLastValues(lanes->form, *lanes->variation);
      addCopies(*lanes, outer_);
      if (!pays(*lanes))
        return {};
      checkCopies(lanes);
      return {savingOf(*lanes), {lanes}};
    } catch (const analysis::Obstacle &obstacle) {
      lanes->plan.obstacle = obstacle;
      refused_.push_back(lanes);
    } catch (const analysis::TooComplex &) { // NOLINT(bugprone-empty-catch): it stays as it is
    }
    return {};
  }

  /// Returns false unless its iterations are independent.
  bool study(LoopPlan &inner) {
    analysis::Finding finding =
        analysis_.study(*inner.host, *inner.loop, {options_.regroupedBytes(*inner.host->source)});
    if (auto *facts = std::get_if<LoopFacts>(&finding))
      inner.facts = std::move(*facts);
    return inner.facts.has_value();
  }

  void shape(Lanes &lanes, const LoopFacts &facts) {
    const ir::Loop &loop = lanes.plan.code();
    Form &form = lanes.form;
    form.step = ir::constantValue(loop.step).value_or(0);
    if (const auto *literal = loop.step->as<ir::IntLiteral>(); literal && literal->value == 1)
      form.step = 1;
    if (form.step == 0)
      refuseLanes("a step that is no constant");
    inlineIteration(*lanes.plan.host, loop, facts, outer_, form);
    resolvePointers(form);
    structureJumps(form.body);
    splitScalars(form);
    schedule(lanes);
    lanes.sparesLast =
        !form.lasting.empty() ||
        llvm::any_of(facts.sharings, [&](const analysis::Sharing &sharing) {
          return sharing.role == Role::Private && sharing.isLive && sharing.variable != loop.index;
        });
  }

  /// Groups of many vectors serve lanes that part ways, or call functions one by one.
  void schedule(Lanes &lanes) {
    Form &form = lanes.form;
    Variation &variation = lanes.variation.emplace(form);
    const int width = widthFor(form, vectors_);
    lanes.runs = scheduleRuns(form, variation, vectors_, width, width);
    bool isSingle = false;
    ir::forEachStmt(lanes.runs.code, [&](const ir::Stmt &stmt) {
      isSingle |= lanes.runs.isOverLanes(stmt) && stmt.as<ir::Loop>()->lanes <= 1;
    });
    if (!isSingle)
      return;
    const Runs wide = scheduleRuns(form, variation, vectors_, width,
                                   form.arrays.empty() ? LongestSpan : SpanWithArrays);
    if (profitOf(lanes, wide).inLanes < profitOf(lanes, lanes.runs).inLanes)
      lanes.runs = wide;
  }

  Profit profitOf(Lanes &lanes, const Runs &runs) {
    return estimateProfit(lanes.form, *lanes.variation, runs, vectors_,
                          footprintOf(lanes.form) * runs.span,
                          plan_.tiling && !plan_.tiling->phases.front().interchanges.empty());
  }

  /// Profit: the cycles that lanes save for each iteration, or 0 if that is too little.
  double savingOf(Lanes &lanes) {
    const auto [plain, inLanes] = profitOf(lanes, lanes.runs);
    const double trips = tripsOf(lanes.plan.code(), lanes.form.algebra);
    const bool isLong =
        trips == UsualTrips ||
        trips >= static_cast<double>(lanes.plan.loop == plan_.loop
                                         ? lanes.leastTrips()
                                         : std::max(2 * lanes.runs.width, lanes.runs.span / 2));
    lanes.gain = plain / inLanes;
    return isLong && plain >= LeastGain * inLanes && (plain - inLanes) * trips >= LeastSaving
               ? plain - inLanes
               : 0;
  }

  /// Throws Obstacle unless the chunk can hold the code of its callees, and of its host.
  void checkCopies(const std::shared_ptr<Lanes> &lanes) {
    LoopPlan trial{.host = plan_.host, .loop = plan_.loop, .spreadWork = plan_.spreadWork};
    trial.lanes = {lanes};
    if (auto obstacle = planOutlining(trial, outer_, analysis_.graph()))
      throw std::move(*obstacle);
  }

  LoopPlan &plan_;
  const LoopFacts &outer_;
  analysis::Analysis &analysis_;
  const Options &options_;
  bool isForced_;
  Vectors vectors_;
  std::map<const ir::Procedure *, Choice> callees_;
  std::vector<std::shared_ptr<Lanes>> refused_;
};

} // namespace

void planLanes(LoopPlan &plan, bool isRepeated, analysis::Analysis &analysis,
               const Options &options) {
  const ir::Source &source = *plan.host->source;
  const bool isForced = options.lanes == LaneMode::Always;
  if (options.lanes == LaneMode::Off || (!isForced && hasLongStrips(plan)) ||
      plan.facts->readsTables || ir::hasDialect(source, ir::ChecksBounds) ||
      (!isForced && !isRepeated && plan.facts->cost.most < LeastSingleWork))
    return;
  Chooser(plan, analysis, options).run();
}

Lanes *lanesOf(const ir::Stmt &loop, const LoopPlan &plan) {
  const auto found = llvm::find_if(plan.lanes, [&](const auto &lanes) {
    return lanes->plan.loop == &loop && !lanes->plan.obstacle;
  });
  return found != plan.lanes.end() ? found->get() : nullptr;
}

} // namespace quern::plan
