#include "analysis/loops/cost.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace quern::analysis {
namespace {

/// Stands in for a trip count that depends on data.
constexpr std::int64_t GuessedTrips = 16;
/// GCC unrolls a loop of at most this many iterations completely.
constexpr std::int64_t LongestUnrolled = 16;
constexpr double Unbounded = std::numeric_limits<double>::infinity();

/// How many iterations fit in the declared sizes of the arrays that `loop` steps through.
double roomFor(const Step &loop) {
  if (const auto trips = loop.trips.constant())
    return static_cast<double>(std::max<std::int64_t>(*trips, 0));
  double room = Unbounded;
  const Poly counter = Poly::of(loop.counter.value_or(0));
  forEachStep(loop, [&](const Step &step) {
    if (step.guard != loop.guard)
      return;
    for (const Access &access : step.accesses) {
      const ir::Storage &storage = *access.place.variable->storage;
      const auto &subscripts = access.place.subscripts;
      for (const auto [position, subscript] : llvm::enumerate(subscripts)) {
        const auto stride = subscript.stride.constant().value_or(0);
        if (stride <= 0 || divide(subscript.index, counter).quotient.constant().value_or(0) == 0)
          continue;
        // The last dimension may be declared too short, but cannot outgrow its block.
        std::int64_t limit = ir::isBorrowed(storage) ? 0 : storage.bytes;
        if (position + 1 < subscripts.size() &&
            subscripts[position + 1].stride.constant().value_or(0) > stride &&
            subscripts[position + 1].stride != RowStride)
          limit = subscripts[position + 1].stride.constantTerm();
        if (limit > 0)
          room = std::min(room, static_cast<double>(limit) / static_cast<double>(stride));
      }
    }
  });
  return room;
}

/// The loops of a report are.
bool isIdle(const Step &step) {
  return step.operations == 0 && step.overhead == 0 && llvm::all_of(step.body, isIdle);
}

class Estimator {
public:
  using Choice = llvm::function_ref<bool(const Step &)>;

  Estimator(Domains &domains, double Step::*measure, Choice chosen = {})
      : domains_(domains), values_(domains.values()), measure_(measure), chosen_(chosen) {}

  Cost run() {
    const Step &loop = domains_.trace().loop;
    add(loop, {}, 1, 1, false);
    const auto trips = loop.trips.constant();
    const std::vector<Poly> own = trips ? std::vector<Poly>{} : std::vector{loop.trips};
    if (cost_.work.size() == 1 && cost_.work.contains(own))
      cost_.perIteration =
          cost_.work.at(own) / static_cast<double>(std::max(trips.value_or(1), 1L));
    return std::move(cost_);
  }

private:
  void add(const Step &loop, std::vector<Poly> factors, double weight, double most,
           bool isGuessed) {
    const std::optional<Poly> known = expected(loop.trips);
    const Poly trips = known ? *known : guess(loop.trips);
    isGuessed |= !known;
    middles_.emplace(loop.counter.value_or(0), values_.floor(trips, 2));
    if (const auto count = trips.constant())
      weight *= static_cast<double>(std::max<std::int64_t>(*count, 0));
    else
      multiply(factors, trips);
    most *= roomFor(loop);
    for (const Step &step : loop.body) {
      if (isIdle(step) || domains_.isDead(step))
        continue;
      std::vector<Poly> own = factors;
      bool sometimes = false;
      for (std::size_t i = loop.guard.size(); i < step.guard.size(); ++i)
        if (chosen_ && isDecidable(step.guard[i], values_))
          multiply(own, step.guard[i]);
        else
          sometimes = true;
      const double share = sometimes ? weight / 2 : weight;
      if (step.counter) {
        cost_.uneven |= values_.depth(step.trips) > 0 ||
                        llvm::any_of(llvm::drop_begin(step.guard, loop.guard.size()),
                                     [&](const Poly &part) { return values_.depth(part) > 0; });
        cost_.isInnermost &= step.trips.constant().value_or(LongestUnrolled + 1) <= LongestUnrolled;
        add(step, own, share, most, isGuessed || sometimes);
      } else if (step.*measure_ > 0 && share > 0 && (!chosen_ || chosen_(step))) {
        cost_.isGuessed |= isGuessed || step.recurses;
        cost_.work[own] += share * step.*measure_;
        cost_.most += most * step.*measure_;
      }
    }
  }

  static void multiply(std::vector<Poly> &factors, const Poly &factor) {
    factors.insert(std::ranges::upper_bound(factors, factor, std::less()), factor);
  }

  std::optional<Poly> expected(const Poly &trips) {
    // The sizes of the components of the middle element stand for those of all.
    if (domains_.trace().readsTables)
      values_.anyAtom(trips, [&](AtomId id) {
        if (Atom load = values_[id];
            load.kind == AtomKind::Load && load.depth > 0 && load.variable->origin) {
          load.operands = {values_.substitute(load.operands.front(), middles_)};
          load.depth = 0;

          middles_.emplace(id, values_.intern(std::move(load)));
        }
        return false;
      });
    Poly value = values_.substitute(trips, middles_);
    if (values_.depth(value) == 0 &&
        !values_.anyAtom(value, [&](AtomId id) { return values_[id].kind == AtomKind::Unknown; }))
      return value;
    return std::nullopt;
  }

  [[nodiscard]] Poly guess(const Poly &trips) const {
    for (std::int64_t limit = 2; limit < GuessedTrips; limit *= 2)
      if (values_.isNonNegative(Poly(limit) - trips))
        return limit;
    return GuessedTrips;
  }

  Domains &domains_;
  Values &values_;
  double Step::*measure_;
  Choice chosen_;
  std::map<AtomId, Poly> middles_;
  Cost cost_;
};

} // namespace

Cost estimateCost(Domains &domains, double Step::*measure) {
  return Estimator(domains, measure).run();
}

Cost estimatePart(Domains &domains, llvm::function_ref<bool(const Step &)> chosen) {
  return Estimator(domains, &Step::operations, chosen).run();
}

bool isDecidable(const Poly &condition, const Values &values) {
  return values.depth(condition) == 0 && !values.anyAtom(condition, [&](AtomId id) {
    const Atom &atom = values[id];
    return !atom.isPiecewise() &&
           (atom.kind != AtomKind::Load || atom.mayBeAbsent || !atom.operands.front().constant());
  });
}

} // namespace quern::analysis
