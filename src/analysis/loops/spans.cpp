#include "analysis/loops/spans.h"

#include "analysis/loops/boxes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace quern::analysis {
namespace {

/// Whether the runtime can read it as a subscript.
bool isIndex(const Atom &atom) {
  const ir::Type type = atom.type;
  return atom.kind == AtomKind::Load &&
         (type.bytes == 8
              ? type.kind == ir::TypeKind::Integer || type.kind == ir::TypeKind::Unsigned
              : type == ir::Type{ir::TypeKind::Integer, 4});
}

} // namespace

SpanFinder::SpanFinder(const Frame &frame, Domains &domains, Locate locate)
    : frame_(frame), domains_(domains), values_(domains.values()), locate_(std::move(locate)) {}

/// A bound on `index` over the loops that are not pinned, if it is linear in their counters.
std::optional<Poly> SpanFinder::extreme(Poly index, const Step &step, const Frame::Pins &pins,
                                        bool isUpper) const {
  for (const AtomId counter : llvm::reverse(step.counters)) {
    if (const auto pin = pins.counters.find(counter); pin != pins.counters.end()) {
      index = pin->second.atom() == counter ? index : values_.substitute(index, {*pin});
      continue;
    }
    const auto [factor, rest] = divide(index, Poly::of(counter));
    if (factor == 0)
      continue;
    if (!factor.constant() || !values_[counter].upper)
      return std::nullopt;
    index = (factor.constantTerm() > 0) == isUpper ? rest + factor * *values_[counter].upper : rest;
  }
  return index;
}

std::optional<Edge> SpanFinder::edgeOf(const std::optional<Poly> &value) const {
  if (!value)
    return std::nullopt;
  Edge edge{*value};
  for (const auto [number, coordinate] : llvm::enumerate(frame_.coordinates)) {
    const auto [slope, start] = divide(edge.start, Poly::of(coordinate));
    if (values_.depth(slope) > 0)
      return std::nullopt;
    (number == 0 ? edge.slope : edge.across) = slope;
    edge.start = start;
  }
  return values_.depth(edge.start) == 0 ? std::optional(edge) : std::nullopt;
}

std::optional<Span> SpanFinder::directSpan(const Poly &index, const Step &step,
                                           bool mayScan) const {
  const Frame::Pins &pins = frame_.pinsOf(step);
  std::optional<Edge> low = edgeOf(extreme(index, step, pins, false));
  std::optional<Edge> high = edgeOf(extreme(index, step, pins, true));
  for (const bool scan : {false, true})
    if ((!low || !high) && (!scan || mayScan)) {
      const Interval range = domains_.range(step, index, scan);
      low = low || !range.lower ? low : Edge{*range.lower};
      high = high || !range.upper ? high : Edge{*range.upper};
    }
  if (!low || !high)
    return std::nullopt;
  Span span{0, *low, *high};
  if (frame_.coordinates.size() > 1)
    if (const auto least = edgeOf(extreme(index, step, {}, false)))
      if (const auto most = edgeOf(extreme(index, step, {}, true)))
        span.limits = {least->start, most->start};
  return span;
}

/// For a subscript whose bounds are each one element of an index array, and something linear.
std::optional<Span> SpanFinder::indirectSpan(const Poly &index, const Step &step) {
  std::vector<Poly::Term> loads;
  std::vector<Edge> edges;
  for (const bool isUpper : {false, true}) {
    const std::optional<Poly> bound = extreme(index, step, frame_.pinsOf(step), isUpper);
    const Poly load = bound.value_or(0).filter([&](const Poly::Term &term) {
      return term.monomial.size() == 1 && isIndex(values_[term.monomial.front()]) &&
             values_.depth(term.monomial) > 0;
    });
    const auto edge = load.terms().size() == 1 ? edgeOf(*bound - load) : std::nullopt;
    if (!edge)
      return std::nullopt;
    loads.push_back(load.terms().front());
    edges.push_back(*edge);
  }
  constexpr std::int64_t LargestFactor = 1 << 12;
  const std::int64_t factor = loads[0].coefficient;
  std::optional<Box> source = sourceOf(values_[loads[0].monomial.front()], step);
  const std::optional<Box> other = sourceOf(values_[loads[1].monomial.front()], step);
  if (factor != loads[1].coefficient || std::abs(factor) > LargestFactor || !source || !other ||
      source->variable != other->variable || !absorb(*source, *other, values_))
    return std::nullopt;
  if (!llvm::is_contained(sources_, *source))
    sources_.push_back(*source);
  const std::size_t position = llvm::find(sources_, *source) - sources_.begin();
  return Span{0, edges[0], edges[1], {}, Indirection{position, factor, loads[0] == loads[1]}};
}

/// The elements that a point may read by `load`.
std::optional<Box> SpanFinder::sourceOf(const Atom &load, const Step &step) {
  auto located = locate_(load);
  if (!located)
    return std::nullopt;
  auto &[box, shift] = *located;
  const std::int64_t width = load.type.bytes;
  const Poly offset = load.operands.front() + shift;
  Poly element;
  for (const Poly::Term &term : offset.terms())
    element += Poly(term.monomial, term.coefficient / width);
  if (element * width != offset)
    return std::nullopt;
  std::optional<Span> span = indirectSpan(element, step);
  const Frame::Pins &pins = frame_.pinsOf(step);
  if (const auto low = edgeOf(extreme(element, step, pins, false)))
    if (const auto high = edgeOf(extreme(element, step, pins, true)))
      span = Span{0, *low, *high};
  if (!span || !span->moves())
    return std::nullopt;
  span->stride = width;
  box.spans = {*span};
  return box;
}

/// In a subscript such as k + 64 * i, where points divide k, one span would take in every rank's
/// part. So the loops that step over the points get spans of their own, and leave `index`.
std::vector<Span> SpanFinder::peel(Poly &index, const Poly &stride, const Step &step) const {
  const auto &pinned = frame_.pinsOf(step).counters;
  const auto factorOf = [&](AtomId counter) { return divide(index, Poly::of(counter)).quotient; };
  std::int64_t widest = 0;
  for (const AtomId counter : step.counters)
    if (pinned.contains(counter))
      widest = std::max(widest, std::abs(factorOf(counter).constant().value_or(0)));
  std::multimap<std::int64_t, Span> spans;
  for (const AtomId counter : step.counters) {
    const std::int64_t factor = factorOf(counter).constant().value_or(0);
    const std::optional<Poly> &upper = values_[counter].upper;
    if (widest == 0 || std::abs(factor) <= widest || pinned.contains(counter) || !upper ||
        values_.depth(*upper) > 0)
      continue;
    index -= Poly::of(counter) * factor;
    spans.emplace(
        std::abs(factor),
        Span{stride * std::abs(factor), {factor > 0 ? 0 : -*upper}, {factor > 0 ? *upper : 0}});
  }
  // A use of the next plane must differ from this one in that span, not in the first.
  for (auto &[factor, span] : llvm::reverse(spans)) {
    const std::int64_t carried =
        llvm::divideFloorSigned(index.constantTerm() + (factor / 4), factor);
    index -= Poly(carried) * factor;
    span.low.start += carried;
    span.high.start += carried;
  }
  const auto inOrder = llvm::make_second_range(spans);
  return {inOrder.begin(), inOrder.end()};
}

bool SpanFinder::addSpans(const Use &use, const Root &root, bool mayScan, Box &box) {
  for (const auto [dimension, stride] : llvm::enumerate(root.strides)) {
    Poly index = use.index[dimension];
    const std::vector<Span> wider = peel(index, stride, *use.step);
    const bool isDirect =
        llvm::none_of(box.spans, [](const Span &span) { return span.through.has_value(); });
    std::optional<Span> span = isDirect ? indirectSpan(index, *use.step) : std::nullopt;
    span = span ? span : directSpan(index, *use.step, mayScan);
    if (!span)
      return false;
    const std::int64_t more = dimension == 0 ? use.length - 1 : 0;
    span->stride = stride;
    span->high.start += more;
    if (span->limits)
      span->limits->second += more;
    box.spans.push_back(*span);
    llvm::append_range(box.spans, wider);
  }
  const Frame::Pins &pins = frame_.pinsOf(*use.step);
  for (const auto &[value, most] : pins.gates)
    if (const auto low = edgeOf(extreme(value, *use.step, pins, false)))
      if (const auto high = edgeOf(extreme(value, *use.step, pins, true)))
        box.spans.push_back({0, *low, *high, std::pair(Poly(0), most)});
  // What all iterations would use alike may be for one of them alone, as in a section.
  if (frame_.coordinates.size() == 1 && llvm::none_of(box.spans, std::mem_fn(&Span::moves)))
    for (const Poly &condition : use.step->guard)
      if (const auto test = condition.atom(); test && values_[*test].kind == AtomKind::Zero)
        if (const auto edge = edgeOf(values_[*test].operands.front());
            edge && edge->slope == 1 && edge->start.constant())
          box.spans.push_back({0, *edge, *edge, std::pair(Poly(0), Poly(0))});
  return true;
}

bool SpanFinder::fills(const Use &use, const Box &box) const {
  const Frame::Pins &pins = frame_.pinsOf(*use.step);
  std::set<AtomId> unseen(use.step->counters.begin(), use.step->counters.end());
  std::erase_if(unseen, [&](AtomId counter) { return pins.counters.contains(counter); });
  for (const auto [dimension, index] : llvm::enumerate(use.index)) {
    int inner = 0;
    for (const Poly::Term &term : index.terms()) {
      if (values_.depth(term.monomial) == 0 ||
          (term.monomial.size() == 1 && pins.counters.contains(term.monomial.front())))
        continue;
      const AtomId counter = term.monomial.front();
      if (term.monomial.size() > 1 || ++inner > 1 || unseen.erase(counter) == 0 ||
          std::abs(term.coefficient) != (dimension == 0 ? use.length : 1) ||
          !values_[counter].upper || values_.depth(*values_[counter].upper) > 0)
        return false;
    }
  }
  // Only its limits keep a box from the points that a gate shuts out.
  const auto hasLimits = [](const Span &span) { return span.limits.has_value(); };
  return pins.isRectangle && use.step->guard.empty() && unseen.empty() &&
         (pins.gates.empty() || llvm::all_of(box.spans, hasLimits));
}

bool SpanFinder::endsBefore(const Use &earlier, const Use &later) const {
  const auto &first = frame_.pinsOf(*earlier.step).counters;
  const auto &second = frame_.pinsOf(*later.step).counters;
  const bool isSameElement = earlier.index == later.index && earlier.length == later.length;
  for (const auto [one, other] : llvm::zip(earlier.step->counters, later.step->counters)) {
    if (one != other)
      break;
    const bool isPinned = first.contains(one);
    if (isPinned != second.contains(one) ||
        (isPinned ? first.at(one) != second.at(one) : !isSameElement))
      return false;
  }
  return true;
}

} // namespace quern::analysis
