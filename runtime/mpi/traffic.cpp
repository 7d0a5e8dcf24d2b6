#include "traffic.h"

namespace quern::runtime::mpi {
namespace {

/// Less goes sooner in messages of its own, and more is past what MPI can count.
constexpr int64_t LeastCollective = 2048;
constexpr int64_t MostGathered = int64_t{1} << 30;

Collective collect(const std::map<int, Ranges> &byWriter, int ranks) {
  Collective collective{{}, std::vector<int64_t>(ranks)};
  for (const auto &[writer, ranges] : byWriter) {
    append(collective.ranges, ranges);
    collective.counts[writer] = sizeOf(ranges);
  }
  return collective;
}

} // namespace

void addParcels(Moves &moves, std::vector<Order> &orders, Parcels Order::*list) {
  for (auto &[ranks, ranges] : moves) {
    const auto [from, to] = ranks;
    normalize(ranges);
    if (ranges.empty())
      continue;
    (orders[from].*list).push_back({to, true, ranges});
    (orders[to].*list).push_back({from, false, ranges});
  }
}

std::vector<Collective> findCollectives(const Ranges &common, int ranks, Directory &directory) {
  std::map<int, Ranges> byWriter;
  int64_t bytes = 0;
  for (const Range range : common)
    directory.visit(range, [&](Range part, const Copies &copies) {
      if (2 * static_cast<int>(copies.readers.count() + 1) > ranks)
        return;
      byWriter[copies.writer].push_back(part);
      bytes += part.size();
    });
  std::vector<Collective> collectives;
  for (auto &[writer, ranges] : byWriter)
    normalize(ranges);
  const auto main = std::find_if(byWriter.begin(), byWriter.end(), [&](const auto &entry) {
    return sizeOf(entry.second) >= std::max(LeastCollective, bytes / 3 * 2);
  });
  if (main != byWriter.end()) {
    bytes -= sizeOf(main->second);
    collectives.push_back(collect({*main}, ranks));
    byWriter.erase(main);
  }
  if (2 * static_cast<int>(byWriter.size()) >= ranks && LeastCollective <= bytes &&
      bytes <= MostGathered)
    collectives.push_back(collect(byWriter, ranks));

  std::bitset<MaxRanks> all;
  for (int rank = 0; rank < ranks; ++rank)
    all.set(rank);
  for (const Collective &collective : collectives)
    for (const Range range : collective.ranges)
      directory.edit(range, [&](Range /*part*/, Copies &copies) {
        copies.readers = all;
        copies.readers.reset(copies.writer);
      });
  return collectives;
}

Moves takeLate(Moves &moves, const std::map<int, Usage> &early) {
  Moves late;
  for (auto &[ranks, ranges] : moves) {
    const auto sender = early.find(ranks.first);
    const auto receiver = early.find(ranks.second);
    if (receiver == early.end())
      continue;
    normalize(ranges);
    Ranges &free = late[ranks];
    free = subtract(subtract(ranges, receiver->second.reads), receiver->second.writes);
    if (sender != early.end())
      free = subtract(free, sender->second.writes);
    ranges = subtract(ranges, free);
  }
  return late;
}

} // namespace quern::runtime::mpi
