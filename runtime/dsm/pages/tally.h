// What pages cost this rank, for `quern profile`. Each page counts for the last fault that it came
// with, and so for an instruction and a variable.
#pragma once

#include "../../mpi/ledger.h"
#include "../memory/space.h"

namespace quern::runtime::dsm {

class Tally {
public:
  /// All ranks must agree on `isProfiled`.
  explicit Tally(bool isProfiled);

  void enterRegion(const void *site) { ledger.cause = causeOf(site, true); }
  void leaveRegion() { ledger.cause = causeOf(nullptr, false); }
  void fault(const void *instruction, int64_t address, const Ranges &pages);
  void received(const Ranges &pages);
  void received(int64_t page, int64_t bytes);
  void falselyShared(int64_t page);

  /// On every rank at the end. Rank 0 adds all to the record.
  void gather();

  mpi::Ledger ledger;

private:
  [[nodiscard]] bool isOn() const { return ledger.cause.isProfiled; }
  [[nodiscard]] mpi::Cause causeOf(const void *code, bool isRegion) const {
    return {static_cast<std::uint64_t>(addressOf(code)), isRegion, isOn()};
  }
  /// A position in `costs`, plus 1.
  std::size_t entryFor(std::uint64_t instruction, int64_t address);
  profile::PageCost &costOf(int64_t page);

  std::vector<profile::PageCost> costs;
  std::map<std::pair<std::uint64_t, int64_t>, std::size_t> entries;
  mpi::RangeMap<std::size_t> entryOfPage;
  mpi::RangeMap<bool> isCounted;
};

/// Remembers who allocated a block, if the program is being profiled. It needs no lock.
void noteBlock(const void *block, std::size_t bytes, const void *caller);

} // namespace quern::runtime::dsm
