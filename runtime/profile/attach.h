// How a process finds the record, and its own place in memory.
#pragma once

#include "record.h"

#include <csignal>

namespace quern::runtime::profile {

/// Where the program's own file is loaded.
struct Image {
  /// What loading added to the file's addresses.
  std::uint64_t bias = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool holds(std::uint64_t address) const {
    return begin <= address && address < end;
  }
};

Image programImage();

/// Null unless `quern profile` runs this very program, with a record of this version.
Record *attach();

/// It leaves SIGPROF to gprof.
inline int sampleSignal() { return SIGRTMAX - 3; }

/// The entry of a hash table that `fits` accepts, or null if there is none near its place.
template <typename Table, typename Fits>
typename Table::pointer findEntry(Table &table, std::uint64_t key, const Fits &fits) {
  constexpr int Probes = 64;
  const std::uint64_t place = (key * 0x9e3779b97f4a7c15) >> 32U;
  for (int i = 0; i < Probes; ++i)
    if (auto &entry = table[(place + i) % table.size()]; fits(entry))
      return &entry;
  return nullptr;
}

} // namespace quern::runtime::profile
