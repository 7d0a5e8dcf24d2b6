// The points by which ranks divide a loop or a nest, and where its steps run among them.
//
//   do k = n, 1, -1                 With the positions -k and j, from -n and from 2,
//     do j = 2, m                     the counter of k is t, and that of j is u.
#pragma once

#include "analysis/nests/partition.h"

#include <array>

namespace quern::analysis {

struct Frame {
  /// A step runs only at points where `value` lies from 0 to `most`.
  struct Gate {
    Poly value;
    Poly most;
  };

  struct Pins {
    /// The counters that a point fixes, in terms of its coordinates and of outer counters.
    std::map<AtomId, Poly> counters;
    /// Each follows one coordinate alone, and has an iteration at all points that pass the gates.
    bool isRectangle = false;
    std::vector<Gate> gates;
  };

  /// The points are the iterations of the loop.
  explicit Frame(Domains &domains);
  /// They are pairs of positions, counted from the starts that `domain` gives.
  Frame(Nest &nest, const std::array<Positions, 2> &positions, const std::array<Poly, 4> &domain);

  [[nodiscard]] const Pins &pinsOf(const Step &step) const;

  /// An atom of depth 1 for each coordinate, of which there are one or two.
  std::vector<AtomId> coordinates;
  /// As in Footprint.
  std::array<Poly, 4> domain;

private:
  void pin(std::size_t axis, const Poly &position, llvm::ArrayRef<AtomId> counters,
           const Values &values, Pins &pins) const;

  std::map<const Step *, Pins> ofUnits_;
  Pins ofOthers_;
};

} // namespace quern::analysis
