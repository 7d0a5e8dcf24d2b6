#include "order.h"

#include "transport.h"

#include <cstring>

namespace quern::runtime::mpi {
namespace {

/// A message starts with its length. A follower has room ready for this much, and any more follows
/// in a second message.
constexpr int64_t FirstBytes = 32768;
/// MPI sends this much whether or not the receiver is ready.
constexpr int64_t EagerBytes = 3968;

/// Calls `field` on each plain member, and on the length of each list before its elements.
template <typename Field> struct Walk {
  Field field;

  template <typename Plain> void plain(Plain &value) { field(&value, sizeof value); }

  template <typename List> void length(List &list) {
    std::size_t size = list.size();
    plain(size);
    if constexpr (!std::is_const_v<List>)
      list.resize(size);
  }

  template <typename List> void plainList(List &list) {
    length(list);
    field(list.data(), list.size() * sizeof list[0]);
  }

  template <typename List> void parcels(List &list) {
    length(list);
    for (auto &parcel : list) {
      plain(parcel.peer);
      plain(parcel.isSent);
      plainList(parcel.ranges);
    }
  }

  template <typename Subject> void brief(Subject &brief) {
    plain(brief.head);
    plainList(brief.arguments);
    plainList(brief.phases);
    plainList(brief.pointers);
    length(brief.collectives);
    for (auto &collective : brief.collectives) {
      plainList(collective.ranges);
      plainList(collective.counts);
    }
  }

  template <typename Subject> void order(Subject &order) {
    plain(order.head);
    parcels(order.parcels);
    parcels(order.late);
    length(order.stages);
    for (auto &stage : order.stages) {
      plain(stage.head);
      parcels(stage.before);
      parcels(stage.after);
    }
    plainList(order.twins);
    plainList(order.saves);
    plainList(order.dense);
  }
};

struct Writer {
  Bytes &bytes;

  void operator()(const void *data, std::size_t size) const {
    bytes.insert(bytes.end(), static_cast<const char *>(data),
                 static_cast<const char *>(data) + size);
  }
};

struct Reader {
  const char *next;

  void operator()(void *data, std::size_t size) {
    std::copy_n(next, size, static_cast<char *>(data));
    next += size;
  }
};

} // namespace

Bytes encode(const Order &order) {
  Bytes bytes;
  Walk<Writer>{{bytes}}.order(order);
  return bytes;
}

std::vector<Bytes> encodeFollowers(const std::vector<Order> &orders, bool needsAll) {
  std::vector<Bytes> encoded(orders.size());
  for (std::size_t rank = 1; rank < orders.size(); ++rank)
    if (needsAll || !orders[rank].isEmpty())
      encoded[rank] = encode(orders[rank]);
  return encoded;
}

Post::Post(const Brief &brief, const std::vector<Bytes> &orders, const Cluster &cluster) {
  Bytes common(sizeof(int64_t));
  common.reserve(EagerBytes);
  Walk<Writer>{{common}}.brief(brief);
  std::size_t total = 0;
  for (const Bytes &order : orders)
    total += order.empty() ? 0 : common.size() + order.size();
  messages.reserve(total);
  bool areEager = true;
  for (int rank = 1; rank < static_cast<int>(orders.size()); ++rank) {
    if (orders[rank].empty())
      continue;
    const auto length = static_cast<int64_t>(common.size() + orders[rank].size());
    std::memcpy(common.data(), &length, sizeof length);
    const char *const start = &*messages.insert(messages.end(), common.begin(), common.end());
    messages.insert(messages.end(), orders[rank].begin(), orders[rank].end());
    quern_mpi_send(rank, OrderTag, start, std::min(length, FirstBytes));
    if (length > FirstBytes)
      quern_mpi_send(rank, OrderTag, start + FirstBytes, length - FirstBytes);
    areEager = areEager && length <= EagerBytes;
  }
  if (!areEager)
    cluster.await();
}

void receiveOrder(const Cluster &cluster, Brief &brief, Order &order) {
  static Bytes bytes(FirstBytes);
  quern_mpi_receive(0, OrderTag, bytes.data(), FirstBytes);
  cluster.awaitOrder();
  int64_t length = 0;
  std::memcpy(&length, bytes.data(), sizeof length);
  if (length > FirstBytes) {
    bytes.resize(length);
    quern_mpi_receive(0, OrderTag, bytes.data() + FirstBytes, length - FirstBytes);
    cluster.await();
  }
  Walk<Reader> walk{{bytes.data() + sizeof length}};
  walk.brief(brief);
  walk.order(order);
}

} // namespace quern::runtime::mpi
