#include "plan/lanes/profit.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <cmath>

namespace quern::plan {
namespace {

using ir::ExprPtr;

constexpr double LoadCycles = 0.4;
constexpr double StoreCycles = 0.7;
/// For each element that goes into a vector, or comes out of one.
constexpr double ShuffleCycles = 0.5;
/// For each shared element that comes from a far cache, whichever way it is used.
constexpr double TrafficCycles = 0.5;
/// A vector that is loaded waits for the single elements that were stored into it.
constexpr double StallCycles = 8;
constexpr double TripCycles = 0.4;
constexpr double BranchCycles = 1;
constexpr double MispredictionCycles = 16;
/// How often a branch on data is taken to go another way than predicted.
constexpr double Unpredictability = 0.15;
/// What an access costs more for each doubling of the private arrays of all lanes, from half the
/// second-level cache.
constexpr double MissCycles = 1;
/// The host compiler's own vectors lose this much to their tests and remainders.
constexpr double HostEfficiency = 0.8;
/// It shuffles the elements of records up to this long, for a lesser gain.
constexpr std::int64_t LongestRecord = 4;
constexpr double RecordGain = 1.5;

bool isElement(const ExprPtr &expr) {
  return expr->as<ir::Ref>() != nullptr && scalarOf(expr) == nullptr;
}

/// After a misprediction, nothing overlaps the slow operations of a branch.
double exposedLatency(const ir::Stmt &branch) {
  constexpr double MostCycles = 100;
  double cycles = 0;
  ir::forEachStmt(branch, [&](const ir::Stmt &stmt) {
    ir::forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
      const Cycles own = cyclesOf(*expr);
      cycles += own.issue > 1 ? own.latency : 0;
    });
  });
  return std::min(cycles, MostCycles);
}

/// The shared elements that one lane uses for itself.
double countTraffic(const ir::Block &code, Form &form, Variation &variation) {
  std::set<Poly> addresses;
  double inner = 0;
  for (const ir::Stmt &stmt : code) {
    ir::forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
      if (isElement(expr) && !form.owns(expr->as<ir::Ref>()->variable) &&
          !variation.isUniform(expr))
        addresses.insert(form.algebra.address(expr));
    });
    const auto *loop = stmt.as<ir::Loop>();
    for (const ir::Block *block : ir::blocks(stmt))
      inner += (loop != nullptr ? tripsOf(*loop, form.algebra) : 1) *
               countTraffic(*block, form, variation);
  }
  return inner + static_cast<double>(addresses.size());
}

/// What one trip of an innermost loop hands to the next.
class Recurrences {
public:
  /// `algebra` is a copy, in which integers that the body sets come to stand for their values.
  Recurrences(const ir::Loop &loop, Algebra algebra)
      : algebra_(std::move(algebra)), index_(algebra_.value(ir::ref(loop.index))),
        step_(algebra_.value(loop.step).constant().value_or(1)) {
    std::vector<const ir::Assign *> assignments;
    std::set<const ir::Variable *> seen;
    ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
      forEachScalarRead(stmt, [&](const ir::Variable *scalar) { seen.insert(scalar); });
      const auto *assign = stmt.as<ir::Assign>();
      const ir::Variable *target = scalarSetBy(stmt);
      if (assign == nullptr)
        return;
      assignments.push_back(assign);
      if (target == nullptr)
        stores_.push_back(algebra_.address(assign->target));
      else if (ir::isIntegral(target->type) || target->type == ir::Pointer)
        algebra_.known[target] = algebra_.value(assign->value);
      else if (seen.contains(target) && !defined_.contains(target))
        ready_[target] = 0;
      defined_.insert(target);
    });
    for (const Poly &store : stores_)
      llvm::for_each(earlier(store), [&](const Poly &address) { handedOn_.insert(address); });
    const auto carried = ready_;
    for (const ir::Assign *assign : assignments) {
      const std::optional<double> time = readiness(assign->value);
      const ir::Variable *target = scalarOf(assign->target);
      if (target == nullptr)
        isStored_[algebra_.address(assign->target)] = time;
      else
        ready_[target] = time;
      if (time && (target == nullptr ? isReadLater(assign->target) : carried.contains(target)))
        latency = std::max(latency, *time);
    }
  }

  /// The bytes by which an element moves from one trip to the next.
  Poly motion(const ExprPtr &element) { return motion(algebra_.address(element)); }

  /// The cycles that a trip must wait for the one before.
  double latency = 0;

private:
  Poly motion(const Poly &address) { return analysis::divide(address, index_).quotient * step_; }

  /// Where the last two trips had the address.
  std::array<Poly, 2> earlier(const Poly &address) {
    const Poly step = motion(address);
    return {address - step, address - step * 2};
  }

  bool isReadLater(const ExprPtr &element) {
    return llvm::any_of(earlier(algebra_.address(element)),
                        [&](const Poly &address) { return loads_.contains(address); });
  }

  /// When a value is there, from the start of the trip, if it depends on the trip before.
  std::optional<double> readiness(const ExprPtr &expr) {
    if (const ir::Variable *scalar = scalarOf(expr))
      return ready_[scalar];
    if (isElement(expr)) {
      const Poly load = algebra_.address(expr);
      if (isStored_.contains(load))
        return isStored_[load];
      if (!handedOn_.contains(load))
        return {};
      loads_.insert(load);
      return 0;
    }
    std::optional<double> time;
    for (const ExprPtr &operand : ir::operands(*expr))
      time = std::max(time, readiness(operand));
    return time ? std::optional(*time + cyclesOf(*expr).latency) : time;
  }

  Algebra algebra_;
  Poly index_;
  std::int64_t step_;
  std::vector<Poly> stores_;
  /// What the stores of the last two trips have written, and the part of it that is read.
  std::set<Poly> handedOn_;
  std::set<Poly> loads_;
  std::set<const ir::Variable *> defined_;
  std::map<const ir::Variable *, std::optional<double>> ready_;
  std::map<Poly, std::optional<double>> isStored_;
};

class Estimator {
public:
  Estimator(Form &form, Variation &variation, const Runs &runs, const Vectors &vectors,
            double missCycles)
      : form_(form), variation_(variation), runs_(runs), vectors_(vectors),
        missCycles_(missCycles) {}

  /// Of one trip.
  double trip(const ir::Loop &loop, bool isPlain) {
    const double cycles = block(loop.body, false, isPlain);
    bool isInnermost = true;
    bool isStraight = true;
    ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
      isStraight &= stmt.as<ir::Assign>() != nullptr;
      isInnermost &= stmt.as<ir::Loop>() == nullptr || runs_.isOverLanes(stmt);
    });
    if (!isInnermost)
      return cycles;
    Recurrences recurrences(loop, form_.algebra);
    // Private variables carry nothing from one iteration to the next.
    if (loop.index != form_.index && recurrences.latency > 0)
      return isPlain && hasStrips ? cycles : std::max(cycles, recurrences.latency);
    const bool isHosts = loop.index != form_.index || !form_.callsOtherFile;
    return isPlain && isStraight && isHosts ? cycles / hostGain(loop, recurrences) : cycles;
  }

  double block(const ir::Block &code, bool isVector, bool isPlain) {
    double cycles = 0;
    Seen seen;
    for (const ir::Stmt &stmt : code) {
      const auto *loop = stmt.as<ir::Loop>();
      if (const auto *assign = stmt.as<ir::Assign>()) {
        cycles += value(assign->value, isVector, seen);
        cycles += access(assign->target, true, isVector, seen);
      } else if (loop != nullptr && runs_.isOverLanes(stmt)) {
        cycles += overLanes(*loop);
      } else if (loop != nullptr) {
        cycles += tripsOf(*loop, form_.algebra) * trip(*loop, isPlain);
      } else if (const auto *branch = stmt.as<ir::If>()) {
        const double share = branch->condition->as<ir::IntLiteral>() != nullptr ? 1 : 0.5;
        cycles += BranchCycles +
                  (variation_.stride(branch->condition) || isFatal(branch->then)
                       ? 0
                       : Unpredictability * (MispredictionCycles + exposedLatency(stmt))) +
                  value(branch->condition, false, seen) +
                  (share * (block(branch->then, false, isPlain) +
                            block(branch->otherwise, false, isPlain)));
      } else if (const auto *repeat = stmt.as<ir::While>()) {
        cycles += UsualTrips / 4 * block(repeat->body, false, isPlain);
      }
    }
    return cycles;
  }

  bool hasStrips = false;

private:
  /// The addresses that straight code has read or written, and whether it wrote them.
  using Seen = std::set<std::pair<Poly, bool>>;

  /// Half the lanes take a branch, which the branch around such a loop accounts for.
  double overLanes(const ir::Loop &loop) {
    const double vectors = static_cast<double>(runs_.span) / runs_.width;
    const double cycles =
        loop.lanes > 1 ? vectors * block(loop.body, true, false)
                       : (runs_.span * (block(loop.body, false, true) + TripCycles)) + StallCycles;
    if (runs_.vectors == nullptr)
      return cycles;
    double rows = 0;
    for (const ir::Variable *scalar : exposedScalars(loop.body))
      rows += runs_.carried.contains(scalar) ? LoadCycles + StoreCycles : 0;
    return cycles + (rows * (loop.lanes > 1 ? vectors : runs_.span)) +
           (loop.index == runs_.slot ? 2 * MispredictionCycles : StallCycles);
  }

  /// How many times faster the host compiler makes an innermost loop without recurrences.
  double hostGain(const ir::Loop &loop, Recurrences &recurrences) {
    const bool isCounted =
        (form_.algebra.value(loop.upper) - form_.algebra.value(loop.lower)).constant().has_value();
    double gain = vectors_.isAutomatic || isCounted ? runs_.width * HostEfficiency : 1;
    ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
        if (!vectors_.has(*expr))
          gain = 1;
        if (!isElement(expr))
          return;
        const std::int64_t size = expr->type.bytes;
        const std::int64_t motion = std::abs(recurrences.motion(expr).constant().value_or(INT_MAX));
        gain = std::min(gain, motion <= size ? vectors_.bytes * HostEfficiency / size
                              : motion <= LongestRecord * size ? RecordGain
                                                               : 1);
      });
    });
    // A short loop is mostly remainder.
    return std::max(std::min(gain, tripsOf(loop, form_.algebra) / 2), 1.0);
  }

  [[nodiscard]] double registers(ir::Type type) const {
    return std::max(1.0, static_cast<double>(runs_.width * partOf(type).bytes) / vectors_.bytes);
  }

  double access(const ExprPtr &expr, bool writes, bool isVector, Seen &seen) {
    if (!isElement(expr))
      return 0;
    const Poly address = form_.algebra.address(expr);
    if (seen.contains({address, true}) || !seen.emplace(address, writes).second)
      return 0;
    const ir::Ref &ref = *expr->as<ir::Ref>();
    const double parts = expr->type.kind == ir::TypeKind::Complex ? 2 : 1;
    const double cycles = parts * (writes ? StoreCycles : LoadCycles);
    if (!isVector)
      return cycles;
    if (form_.owns(ref.variable))
      return (cycles + missCycles_) * registers(expr->type);
    const Stride stride = variation_.addressStride(ref);
    if (stride == Poly(0))
      return cycles;
    return stride == Poly(expr->type.bytes) ? cycles * parts * registers(expr->type)
                                            : runs_.width * (cycles + (parts * ShuffleCycles));
  }

  double value(const ExprPtr &expr, bool isVector, Seen &seen) {
    if (expr->as<ir::Ref>() != nullptr)
      return access(expr, false, isVector, seen);
    bool isConstant = true;
    ir::forEachExpr(expr, [&](const ExprPtr &part) {
      isConstant &= !isElement(part) && !form_.owns(scalarOf(part));
    });
    if (isConstant)
      return 0;
    const Cycles own = cyclesOf(*expr);
    double cycles = own.issue * (isVector ? own.vectorFactor * registers(expr->type) : 1);
    for (const ExprPtr &operand : ir::operands(*expr))
      cycles += value(operand, isVector, seen);
    return cycles;
  }

  Form &form_;
  Variation &variation_;
  const Runs &runs_;
  const Vectors &vectors_;
  double missCycles_;
};

} // namespace

double tripsOf(const ir::Loop &loop, Algebra &algebra) {
  const auto span = (algebra.value(loop.upper) - algebra.value(loop.lower)).constant();
  const std::int64_t step = algebra.value(loop.step).constant().value_or(0);
  if (span && step != 0)
    return static_cast<double>(std::max<std::int64_t>((*span / step) + 1, 0));
  // A loop from somewhere to a small constant is most likely a row of a triangle.
  const auto end = algebra.value(step < 0 ? loop.lower : loop.upper).constant();
  return end && *end > 0 ? std::min(static_cast<double>(*end) / 2, UsualTrips) : UsualTrips;
}

Profit estimateProfit(Form &form, Variation &variation, const Runs &runs, const Vectors &vectors,
                      double footprint, bool hasStrips) {
  Estimator estimator(
      form, variation, runs, vectors,
      MissCycles *
          std::log2(std::max(2 * footprint / static_cast<double>(vectors.secondCache), 1.0)));
  estimator.hasStrips = hasStrips;
  const ir::Loop loop{form.index, ir::integer(0), ir::ref(form.index), ir::integer(form.step),
                      form.body};
  const double traffic = TrafficCycles * countTraffic(form.body, form, variation);
  return {traffic + estimator.trip(loop, true),
          traffic + (estimator.block(runs.code, false, false) / runs.span)};
}

} // namespace quern::plan
