#include "analysis/loops/boxes.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

using runtime::Use;

/// More boxes than this cost the runtime more than their precision saves.
constexpr std::size_t MostBoxes = 12;

bool moveAlike(const Box &a, const Box &b) {
  const auto isParallel = [](const Edge &one, const Edge &other) {
    return one.slope == other.slope && one.across == other.across;
  };
  return llvm::all_of_zip(a.spans, b.spans, [&](const Span &one, const Span &other) {
    return one.stride == other.stride && isParallel(one.low, other.low) &&
           isParallel(one.high, other.high) && one.through == other.through &&
           (one.stride != 0 || one == other);
  });
}

bool areNear(const Box &a, const Box &b) {
  return moveAlike(a, b) &&
         llvm::all_of_zip(a.spans, b.spans, [](const Span &one, const Span &other) {
           return (one.low.start - other.low.start).constant() &&
                  (one.high.start - other.high.start).constant();
         });
}

/// Of boxes that are near, whether their union is a box.
bool adjoin(const Box &a, const Box &b) {
  int differing = 0;
  for (const auto [one, other] : llvm::zip(a.spans, b.spans))
    if ((one.low != other.low || one.high != other.high) &&
        (++differing > 1 || (other.low.start - one.high.start).constant().value_or(2) > 1 ||
         (one.low.start - other.high.start).constant().value_or(2) > 1))
      return false;
  return true;
}

void grow(Box &box, const Box &other, Values &values) {
  for (auto [own, added] : llvm::zip(box.spans, other.spans)) {
    own.low.start = values.min(own.low.start, added.low.start);
    own.high.start = values.max(own.high.start, added.high.start);
    if (own.limits && added.limits)
      own.limits = {values.min(own.limits->first, added.limits->first),
                    values.max(own.limits->second, added.limits->second)};
    else
      own.limits.reset();
  }
}

bool areOfOneKind(const Box &a, const Box &b) {
  return (a.use == Use::Reads) == (b.use == Use::Reads);
}

/// Makes two boxes that move alike into one. Returns false if there are no such two.
bool widen(std::vector<Box> &boxes, Values &values) {
  for (auto last = boxes.rbegin(); last != boxes.rend(); ++last) {
    const auto like = std::find_if(std::next(last), boxes.rend(), [&](const Box &box) {
      return areOfOneKind(box, *last) && moveAlike(box, *last);
    });
    if (like == boxes.rend())
      continue;
    like->use = std::min(like->use, Use::Writes);
    grow(*like, *last, values);
    boxes.erase(std::next(last).base());
    return true;
  }
  return false;
}

} // namespace

bool absorb(Box &box, const Box &other, Values &values) {
  if (!areOfOneKind(box, other) || !areNear(box, other))
    return false;
  const bool holdsOther = covers(box, other, values);
  if (box.use == Use::Fills && !holdsOther && !(other.use == Use::Fills && adjoin(box, other)))
    box.use = Use::Writes;
  grow(box, other, values);
  return true;
}

void addExactly(std::vector<Box> &boxes, Box box, Values &values) {
  const auto joins = [&](const Box &known) {
    return known.use == box.use && areNear(known, box) &&
           (adjoin(known, box) || covers(known, box, values));
  };
  for (auto known = llvm::find_if(boxes, joins); known != boxes.end();
       known = llvm::find_if(boxes, joins)) {
    grow(box, *known, values);
    boxes.erase(known);
  }
  boxes.push_back(std::move(box));
}

std::vector<Box> condense(const std::vector<Box> &boxes, Values &values) {
  std::vector<Box> few;
  // A box that is filled stays so only if it comes first.
  for (const bool isFilled : {true, false})
    for (const Box &box : boxes)
      if ((box.use == Use::Fills) == isFilled &&
          llvm::none_of(few, [&](Box &known) { return absorb(known, box, values); }))
        few.push_back(box);
  while (few.size() > MostBoxes && widen(few, values)) {
  }
  return few;
}

bool covers(const Box &box, const Box &other, const Values &values) {
  return moveAlike(box, other) &&
         llvm::all_of_zip(box.spans, other.spans, [&](const Span &outer, const Span &inner) {
           return values.isNonNegative(inner.low.start - outer.low.start) &&
                  values.isNonNegative(outer.high.start - inner.high.start);
         });
}

} // namespace quern::analysis
