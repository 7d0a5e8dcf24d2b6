#include "order.h"

#include "../threads/pages.h"
#include "transport.h"

#include <cstring>

namespace quern::runtime::mpi {
namespace {

/// A shorter range is copied into one message with the parcel's others.
constexpr int64_t LeastAlone = 16384;

/// Calls `field` on each plain member, and on the length of each list before its elements.
template <typename Subject, typename Field> void forEachField(Subject &order, const Field &field) {
  const auto length = [&](auto &list) {
    std::size_t size = list.size();
    field(&size, sizeof size);
    if constexpr (!std::is_const_v<Subject>)
      list.resize(size);
  };
  const auto plainList = [&](auto &list) {
    length(list);
    field(list.data(), list.size() * sizeof list[0]);
  };
  field(&order.head, sizeof order.head);
  length(order.parcels);
  for (auto &parcel : order.parcels) {
    field(&parcel.peer, sizeof parcel.peer);
    field(&parcel.isSent, sizeof parcel.isSent);
    plainList(parcel.ranges);
  }
  plainList(order.arguments);
  plainList(order.phases);
  plainList(order.pointers);
  plainList(order.twins);
  plainList(order.saves);
}

int64_t packedBytes(const Parcel &parcel) {
  int64_t bytes = 0;
  for (const Range range : parcel.ranges)
    bytes += range.size() < LeastAlone ? range.size() : 0;
  return bytes;
}

/// Packs or unpacks the short ranges of the parcels that go one way.
void copyPacked(const std::vector<Parcel> &parcels, bool packs, const Locate &locate,
                char *buffer) {
  for (const Parcel &parcel : parcels)
    for (const Range range : parcel.ranges) {
      if (range.size() >= LeastAlone)
        continue;
      if (char *const place = locate(range.begin); parcel.isSent == packs)
        std::memcpy(packs ? buffer : place, packs ? place : buffer, range.size());
      buffer += range.size();
    }
}

} // namespace

std::vector<char> Order::encode() const {
  std::vector<char> bytes;
  bytes.reserve(1024);
  forEachField(*this, [&](const void *data, std::size_t size) {
    bytes.insert(bytes.end(), static_cast<const char *>(data),
                 static_cast<const char *>(data) + size);
  });
  return bytes;
}

Order Order::decode(const std::vector<char> &bytes) {
  Order order;
  const char *next = bytes.data();
  forEachField(order, [&](void *data, std::size_t size) {
    std::copy_n(next, size, static_cast<char *>(data));
    next += size;
  });
  return order;
}

void exchange(const std::vector<Parcel> &parcels, const Locate &locate, const Cluster &cluster,
              Ledger &ledger) {
  int64_t bytes = 0;
  for (const Parcel &parcel : parcels)
    bytes += packedBytes(parcel);
  const Lease buffer(bytes);
  if (!buffer)
    fail("there is no memory for a message");
  copyPacked(parcels, true, locate, buffer.data());
  char *packed = buffer.data();
  for (const Parcel &parcel : parcels) {
    const auto start = [&](char *data, int64_t size) {
      if (parcel.isSent)
        quern_mpi_send(parcel.peer, DataTag, data, size);
      else
        quern_mpi_receive(parcel.peer, DataTag, data, size);
    };
    start(packed, packedBytes(parcel));
    packed += packedBytes(parcel);
    for (const Range range : parcel.ranges)
      if (range.size() >= LeastAlone)
        start(locate(range.begin), range.size());
  }
  ledger.add(0, 0, cluster.await());
  for (const Parcel &parcel : parcels)
    if (ledger.cause.isProfiled)
      ledger.add(parcel.isSent ? sizeOf(parcel.ranges) : 0,
                 parcel.isSent ? 0 : sizeOf(parcel.ranges), 0);
  copyPacked(parcels, false, locate, buffer.data());
}

} // namespace quern::runtime::mpi
