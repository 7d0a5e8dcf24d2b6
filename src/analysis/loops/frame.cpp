#include "analysis/loops/frame.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {

Frame::Frame(Domains &domains)
    : coordinates{domains.counter()},
      domain{domains.trace().lower, domains.trace().loop.trips, 0, 1},
      ofOthers_{{{domains.counter(), Poly::of(domains.counter())}}, true} {}

Frame::Frame(Nest &nest, const std::array<Positions, 2> &positions,
             const std::array<Poly, 4> &domain)
    : domain(domain) {
  Values &values = nest.values();
  coordinates = {*values.unknown(1).atom(), *values.unknown(1).atom()};
  // The skeleton runs the iterations that some unit needs.
  std::map<AtomId, std::set<std::optional<Poly>>> needs;
  for (const auto [id, unit] : llvm::enumerate(nest.structure().units)) {
    std::map<AtomId, Poly> indices;
    std::vector<AtomId> counters;
    for (const auto [level, loop] : llvm::enumerate(unit.loops)) {
      const Step &step = *nest.skeleton().loops[loop];
      indices[nest.coordinates()[level]] = step.first + step.stride * Poly::of(*step.counter);
      counters.push_back(*step.counter);
    }
    Pins pins{{}, true};
    for (const auto [axis, ofAxis] : llvm::enumerate(positions))
      pin(axis, values.substitute(ofAxis.at(id), indices) - domain[2 * axis], counters, values,
          pins);
    for (const AtomId counter : counters)
      needs[counter].insert(pins.counters.contains(counter) ? std::optional(pins.counters[counter])
                                                            : std::nullopt);
    for (const Step *step : nest.skeleton().steps[id])
      ofUnits_.emplace(step, pins);
  }
  for (const auto &[counter, pins] : needs)
    if (pins.size() == 1 && *pins.begin())
      ofOthers_.counters.emplace(counter, **pins.begin());
}

/// Solves `position` = the coordinate for its deepest counter, if it can.
void Frame::pin(std::size_t axis, const Poly &position, llvm::ArrayRef<AtomId> counters,
                const Values &values, Pins &pins) const {
  const auto mentions = [&](const Poly &value, AtomId counter) {
    return values.anyAtom(value, [&](AtomId atom) { return atom == counter; });
  };
  const Poly coordinate = Poly::of(coordinates[axis]);
  const auto deepest = llvm::find_if(llvm::reverse(counters),
                                     [&](AtomId counter) { return mentions(position, counter); });
  const auto [factor, rest] =
      deepest != counters.rend() ? divide(position, Poly::of(*deepest)) : Division{};
  if (std::abs(factor.constant().value_or(0)) != 1 || mentions(rest, *deepest) ||
      pins.counters.contains(*deepest)) {
    pins.isRectangle = false;
    pins.gates.push_back({coordinate - position, 0});
    return;
  }
  const Poly &pinned = pins.counters[*deepest] = (coordinate - rest) * factor;
  const std::optional<Poly> &upper = values[*deepest].upper;
  const Poly last = domain[(2 * axis) + 1] - 1;
  if (!upper || values.depth(*upper) > 0 || values.depth(rest) > 0)
    pins.isRectangle = false;
  else if (*upper != last || rest != (factor == 1 ? 0 : last))
    pins.gates.push_back({pinned, *upper});
}

const Frame::Pins &Frame::pinsOf(const Step &step) const {
  const auto found = ofUnits_.find(&step);
  return found != ofUnits_.end() ? found->second : ofOthers_;
}

} // namespace quern::analysis
