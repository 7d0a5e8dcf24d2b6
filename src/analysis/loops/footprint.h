// The memory that each iteration of a parallel loop uses, for ranks that share none.
//
//   do j = 2, m - 1                    In iteration t = j - 2,
//     do i = 2, n - 1                    b is filled in (1:n-2, t+1:t+1), counted from 0;
//       b(i,j) = a(i,j-1) + a(i,j+1)     a is read in (1:n-2, t:t+2).
//
// A region is a box whose sides move linearly with the iteration, or with two coordinates of a
// nest, or as an index array says. It may be larger than the truth, unless it is filled. A
// subscript of another form gets its range over the whole loop. What an iteration fills first is
// not read.
#pragma once

#include "analysis/execution/trace.h"
#include "quern_types.h"

#include <array>

namespace quern::analysis {

struct Frame;
struct LoopContext;
struct Root;

/// start + slope * t + across * u, at the point (t, u). All three are of depth 0.
struct Edge {
  Poly start;
  Poly slope;
  Poly across;

  bool operator==(const Edge &) const = default;
};

/// See quern_through_.
struct Indirection {
  /// A position among the regions.
  std::size_t source = 0;
  std::int64_t factor = 1;
  bool isGather = false;

  bool operator==(const Indirection &) const = default;
};

struct Span {
  /// In bytes.
  Poly stride;
  Edge low;
  Edge high;
  /// In a nest, the least and the greatest subscript at any point, if they are known.
  std::optional<std::pair<Poly, Poly>> limits;
  std::optional<Indirection> through;

  [[nodiscard]] bool moves() const {
    return low.slope != 0 || high.slope != 0 || low.across != 0 || high.across != 0 || through;
  }
  bool operator==(const Span &) const = default;
};

struct Box {
  /// A name that the host can reach, or a member of COMMON.
  const ir::Variable *variable = nullptr;
  runtime::Use use = runtime::Use::Reads;
  /// The whole loop keeps within these.
  Poly firstByte;
  Poly lastByte;
  /// With none, it is all of those bytes.
  std::vector<Span> spans;

  bool operator==(const Box &) const = default;
};

struct Footprint {
  /// Those that Index come first.
  std::vector<Box> regions;
  /// Why the loop cannot run in another process, as a clause. Empty if it can.
  std::string obstacle;
  /// As for quern_spread_tiles_.
  std::array<Poly, 4> domain;
};

/// For a loop whose sharings are decided. It may add tests.
Footprint findFootprint(std::vector<Root> &roots, const ir::Stmt &loop, const Frame &frame,
                        const LoopContext &context);

} // namespace quern::analysis
