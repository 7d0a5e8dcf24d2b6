#include "frontend/fortran/layout.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace quern::frontend {
namespace {

using Member = StorageAssociation::Member;
using Position = StorageAssociation::Position;
using Placed = std::set<const Symbol *>;

constexpr std::int64_t LargestAlignment = 16;

/// `first` at offset 0, and all that EQUIVALENCE ties to it.
std::vector<Position> segmentOf(const Member &first, const StorageAssociation &association,
                                Placed &placed) {
  std::vector<Position> segment{{first, 0}};
  placed.insert(first.symbol);
  for (std::size_t i = 0; i < segment.size(); ++i) {
    const Position known = segment[i];
    for (const std::vector<Position> &set : association.equivalences) {
      const auto anchor = llvm::find_if(
          set, [&](const Position &item) { return item.member.symbol == known.member.symbol; });
      if (anchor == set.end())
        continue;
      for (const Position &item : set)
        if (placed.insert(item.member.symbol).second)
          segment.push_back({item.member, known.offset + anchor->offset - item.offset});
    }
  }
  return segment;
}

/// The least offset from `start` on at which all of the segment is aligned.
std::optional<std::int64_t> alignedStart(const std::vector<Position> &segment, std::int64_t start) {
  for (std::int64_t offset = start; offset < start + LargestAlignment; ++offset)
    if (llvm::all_of(segment, [&](const Position &item) {
          return item.member.alignment > 0 && (offset + item.offset) % item.member.alignment == 0;
        }))
      return offset;
  return std::nullopt;
}

/// Returns the offset at which the segment's first member went.
std::int64_t place(const std::vector<Position> &segment, std::int64_t start, SharedBlock &block) {
  const auto aligned = alignedStart(segment, start);
  block.isExact = block.isExact && aligned;
  const std::int64_t origin = aligned.value_or(start);
  for (const Position &item : segment) {
    block.members.push_back({item.member, origin + item.offset});
    block.bytes = std::max(block.bytes, origin + item.offset + item.member.bytes);
  }
  return origin;
}

} // namespace

std::vector<SharedBlock> layOut(const StorageAssociation &association) {
  std::vector<SharedBlock> blocks;
  Placed placed;
  for (const auto &[name, members] : association.commonBlocks) {
    SharedBlock &block = blocks.emplace_back(SharedBlock{name});
    std::int64_t next = 0;
    for (const Member &member : members) {
      if (placed.count(member.symbol) == 0)
        next = place(segmentOf(member, association, placed), next, block);
      next += member.bytes;
    }
  }
  for (const std::vector<Position> &set : association.equivalences) {
    if (set.empty() || placed.count(set.front().member.symbol) != 0)
      continue;
    const std::vector<Position> segment = segmentOf(set.front().member, association, placed);
    std::int64_t lowest = 0;
    for (const Position &item : segment)
      lowest = std::min(lowest, item.offset);
    place(segment, -lowest, blocks.emplace_back());
  }
  return blocks;
}

} // namespace quern::frontend
