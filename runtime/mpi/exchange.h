// Moves ranges of memory between ranks.
#pragma once

#include "cluster.h"
#include "ledger.h"

#include <memory>

namespace quern::runtime::mpi {

/// All that goes to one peer at one time, or comes from it.
struct Parcel {
  int peer = 0;
  bool isSent = false;
  Ranges ranges;
};

using Parcels = std::vector<Parcel>;

/// Ranges that every rank needs.
struct Collective {
  /// In the order of the ranks that send them.
  Ranges ranges;
  /// The bytes that each rank sends.
  std::vector<int64_t> counts;
};

/// One rank's means of exchange.
struct Port {
  const Cluster &cluster;
  Ledger &ledger;
  /// Where this rank has the range that starts at an address.
  std::function<char *(int64_t)> locate;

  /// Every rank must take part.
  void share(const Collective &collective) const;
};

/// Parcels that are under way. Those that were started later must be finished first.
class Exchange {
public:
  Exchange(const Parcels &parcels, Tag tag, const Port &port);
  void finish();

private:
  void copyPacked(bool packs);

  const Parcels *parcels;
  const Port *port;
  int earlier;
  std::unique_ptr<char[]> packed; // NOLINT(*-c-arrays): it need not be cleared.
};

} // namespace quern::runtime::mpi
