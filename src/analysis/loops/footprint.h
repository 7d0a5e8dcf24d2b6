// The memory that each iteration of a parallel loop uses, for ranks that share none.
//
//   do j = 2, m - 1                    In iteration t = j - 2,
//     do i = 2, n - 1                    b is filled in (1:n-2, t+1:t+1), counted from 0;
//       b(i,j) = a(i,j-1) + a(i,j+1)     a is read in (1:n-2, t:t+2).
//
// A region is a box whose sides move linearly with the iteration. It may be larger than the truth,
// unless it is filled. A subscript of another form gets its range over the whole loop.
#pragma once

#include "analysis/execution/trace.h"
#include "quern_runtime.h"

namespace quern::analysis {

struct LoopContext;
struct Root;

/// start + slope * t, where both are of depth 0.
struct Edge {
  Poly start;
  Poly slope;
};

struct Span {
  /// In bytes.
  Poly stride;
  Edge low;
  Edge high;

  [[nodiscard]] bool moves() const { return low.slope != 0 || high.slope != 0; }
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
};

struct Footprint {
  std::vector<Box> regions;
  /// Why the loop cannot run in another process, as a clause. Empty if it can.
  std::string obstacle;
};

/// For a loop whose sharings are decided. It may add tests.
Footprint findFootprint(std::vector<Root> &roots, const ir::Stmt &loop, const LoopContext &context);

} // namespace quern::analysis
