#include "arrays.h"

#include "space.h"

#include <utility>

namespace quern::runtime::mpi {

int64_t Arrays::leastBytes() { return 2 * pageBytes(); }

void Arrays::allocate(Range block) {
  const std::scoped_lock lock(mutex);
  blocks[block.begin] = block.end;
}

bool Arrays::isBlock(int64_t address) {
  const std::scoped_lock lock(mutex);
  return blocks.count(address) != 0;
}

Range Arrays::release(int64_t address) {
  const std::scoped_lock lock(mutex);
  const Range block{address, blocks.extract(address).mapped()};
  pages.edit(block, [&](Range part, bool &isIn) {
    total -= std::exchange(isIn, false) ? part.size() : 0;
  });
  return block;
}

Range Arrays::blockAround(Range range) const {
  const auto after = blocks.upper_bound(range.begin);
  if (after == blocks.begin())
    return {};
  const Range block{std::prev(after)->first, std::prev(after)->second};
  return block.covers(range) ? block : Range{};
}

bool Arrays::isInBlock(Range range) {
  const std::scoped_lock lock(mutex);
  return !blockAround(range).empty();
}

Ranges Arrays::add(Range hull) {
  Ranges added;
  if (hull.size() < leastBytes())
    return added;
  const std::scoped_lock lock(mutex);
  Range whole = blockAround(hull);
  if (isUsersStatic(hull)) {
    used.edit(hull, [](Range /*part*/, bool &isUsed) { isUsed = true; });
    whole = used.pieceAt(hull.begin);
  }
  pages.edit(whole.inward(pageBytes()), [&](Range part, bool &isIn) {
    if (!std::exchange(isIn, true))
      added.push_back(part);
  });
  total += sizeOf(added);
  return added;
}

void Arrays::divide(Range range, Ranges &inside, Ranges &outside) {
  const std::scoped_lock lock(mutex);
  pages.visit(range, [&](Range part, bool isIn) { (isIn ? inside : outside).push_back(part); });
}

Ranges Arrays::within(Range range) {
  Ranges inside;
  Ranges outside;
  divide(range, inside, outside);
  return inside;
}

int64_t Arrays::bytes() {
  const std::scoped_lock lock(mutex);
  return total;
}

std::uint64_t Arrays::fingerprint() {
  const std::scoped_lock lock(mutex);
  return pages.fingerprint();
}

} // namespace quern::runtime::mpi
