// The subscripts that one use has at one point.
//
//   do j = 1, m                         At t = j - 1,
//     do k = row(j), row(j + 1) - 1       a spans from one of row(t:t+1), less 1, to one less 2;
//       y(j) = y(j) + a(k) * x(col(k))    x is at one of that span of col, less 1.
#pragma once

#include "analysis/loops/footprint.h"
#include "analysis/loops/frame.h"

#include <functional>

namespace quern::analysis {

class SpanFinder {
public:
  /// Gives the region that a Load reads, without spans, and the offset in it of the Load's
  /// variable.
  using Locate = std::function<std::optional<std::pair<Box, std::int64_t>>(const Atom &)>;

  SpanFinder(const Frame &frame, Domains &domains, Locate locate);

  /// Returns false if some dimension has no bounds. They may name scans if `mayScan`.
  bool addSpans(const Use &use, const Root &root, bool mayScan, Box &box);
  /// Whether each point is sure to touch every element of its box.
  [[nodiscard]] bool fills(const Use &use, const Box &box) const;
  /// Whether a point's `later` use finds done all that matters to it of the `earlier`.
  [[nodiscard]] bool endsBefore(const Use &earlier, const Use &later) const;
  /// The index arrays that spans lead through.
  [[nodiscard]] const std::vector<Box> &sources() const { return sources_; }

private:
  std::optional<Poly> extreme(Poly index, const Step &step, const Frame::Pins &pins,
                              bool isUpper) const;
  [[nodiscard]] std::optional<Edge> edgeOf(const std::optional<Poly> &value) const;
  std::optional<Span> directSpan(const Poly &index, const Step &step, bool mayScan) const;
  std::optional<Span> indirectSpan(const Poly &index, const Step &step);
  std::vector<Span> peel(Poly &index, const Poly &stride, const Step &step) const;
  std::optional<Box> sourceOf(const Atom &load, const Step &step);

  const Frame &frame_;
  Domains &domains_;
  Values &values_;
  Locate locate_;
  std::vector<Box> sources_;
};

} // namespace quern::analysis
