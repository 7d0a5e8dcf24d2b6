#include "exchange.h"

#include "../threads/pages.h"
#include "transport.h"

#include <cstring>
#include <numeric>

namespace quern::runtime::mpi {
namespace {

/// A shorter range is copied into one message with the parcel's others.
constexpr int64_t LeastAlone = 16384;

bool isPacked(Range range, const Parcel &parcel) {
  return range.size() < LeastAlone && parcel.ranges.size() > 1;
}

int64_t packedBytes(const Parcel &parcel) {
  int64_t bytes = 0;
  for (const Range range : parcel.ranges)
    bytes += isPacked(range, parcel) ? range.size() : 0;
  return bytes;
}

/// `data` has room for all the ranges, and holds this rank's.
void shareInPlace(const Collective &collective, char *data) {
  const std::vector<int64_t> &counts = collective.counts;
  const auto most = std::max_element(counts.begin(), counts.end());
  if (*most == sizeOf(collective.ranges)) {
    quern_mpi_broadcast(static_cast<int>(most - counts.begin()), data, *most);
    return;
  }
  const std::vector<int> sizes(counts.begin(), counts.end());
  std::vector<int> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  quern_mpi_gather_all(data, sizes.data(), starts.data());
}

} // namespace

void Port::share(const Collective &collective) const {
  const auto &[ranges, counts] = collective;
  const int64_t first = std::accumulate(counts.begin(), counts.begin() + cluster.rank, int64_t{0});
  const Range own{first, first + counts[cluster.rank]};
  const int64_t bytes = sizeOf(ranges);
  const double start = seconds();
  const auto isApart = [](Range a, Range b) { return a.end != b.begin; };
  if (std::adjacent_find(ranges.begin(), ranges.end(), isApart) == ranges.end()) {
    shareInPlace(collective, locate(ranges.front().begin));
  } else {
    const Lease buffer(bytes);
    if (!buffer)
      fail("there is no memory for a message");
    const auto copy = [&, &ranges = ranges](bool packs) {
      int64_t offset = 0;
      for (const Range range : ranges) {
        char *const place = locate(range.begin);
        if (own.covers({offset, offset + range.size()}) == packs)
          std::memcpy(packs ? buffer.data() + offset : place,
                      packs ? place : buffer.data() + offset, range.size());
        offset += range.size();
      }
    };
    copy(true);
    shareInPlace(collective, buffer.data());
    copy(false);
  }
  ledger.add(own.size() * (cluster.ranks() - 1), bytes - own.size(), seconds() - start);
}

Exchange::Exchange(const Parcels &parcels, Tag tag, const Port &port)
    : parcels(&parcels), port(&port), earlier(quern_mpi_under_way()) {
  int64_t bytes = 0;
  for (const Parcel &parcel : parcels)
    bytes += packedBytes(parcel);
  if (bytes > 0)
    packed.reset(new char[bytes]);
  copyPacked(true);
  char *next = packed.get();
  for (const Parcel &parcel : parcels) {
    const auto start = [&](char *data, int64_t size) {
      if (parcel.isSent)
        quern_mpi_send(parcel.peer, tag, data, size);
      else
        quern_mpi_receive(parcel.peer, tag, data, size);
    };
    start(next, packedBytes(parcel));
    next += packedBytes(parcel);
    for (const Range range : parcel.ranges)
      if (!isPacked(range, parcel))
        start(port.locate(range.begin), range.size());
  }
}

void Exchange::finish() {
  if (parcels->empty())
    return;
  port->ledger.add(0, 0, port->cluster.await(earlier));
  for (const Parcel &parcel : *parcels)
    if (port->ledger.cause.isProfiled)
      port->ledger.add(parcel.isSent ? sizeOf(parcel.ranges) : 0,
                       parcel.isSent ? 0 : sizeOf(parcel.ranges), 0);
  copyPacked(false);
}

/// Packs or unpacks the short ranges of the parcels that go one way.
void Exchange::copyPacked(bool packs) {
  char *next = packed.get();
  for (const Parcel &parcel : *parcels)
    for (const Range range : parcel.ranges) {
      if (!isPacked(range, parcel))
        continue;
      if (char *const place = port->locate(range.begin); parcel.isSent == packs)
        std::memcpy(packs ? next : place, packs ? place : next, range.size());
      next += range.size();
    }
}

} // namespace quern::runtime::mpi
