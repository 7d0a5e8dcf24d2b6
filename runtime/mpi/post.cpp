#include "post.h"

#include "transport.h"

#include <cstring>

namespace quern::runtime::mpi {
namespace {

constexpr int64_t MostChildren = 8;
/// A message is its length, the brief and the orders, each of those after its rank and its length.
/// A follower has room ready for this much, and any more follows in a second message.
constexpr int64_t FirstBytes = 32768;
/// MPI sends this much whether or not the receiver is ready.
constexpr int64_t EagerBytes = 3968;

/// Of the first of `ranks`, which has the others below it.
Ranges branchesIn(Range ranks) {
  Ranges branches;
  const int64_t below = ranks.size() - 1;
  const int64_t count = std::min(below, MostChildren);
  for (int64_t i = 0; i < count; ++i)
    branches.push_back(
        {ranks.begin + 1 + (below * i / count), ranks.begin + 1 + (below * (i + 1) / count)});
  return branches;
}

/// The rank's parent, and the branch that the rank heads.
std::pair<int, Range> locate(int rank, int ranks) {
  std::pair<int, Range> place{0, {0, ranks}};
  while (place.second.begin != rank)
    for (const Range branch : branchesIn(place.second))
      if (branch.covers({rank, rank + 1}))
        place = {static_cast<int>(place.second.begin), branch};
  return place;
}

void put(Bytes &message, const void *data, int64_t bytes) {
  message.insert(message.end(), static_cast<const char *>(data),
                 static_cast<const char *>(data) + bytes);
}

int64_t take(const char *&next) {
  int64_t number = 0;
  std::memcpy(&number, next, sizeof number);
  next += sizeof number;
  return number;
}

} // namespace

Ranges branchesOf(int rank, int ranks) { return branchesIn(locate(rank, ranks).second); }

Orders encodeFollowers(const std::vector<Order> &orders) {
  Orders encoded;
  for (int rank = 1; rank < static_cast<int>(orders.size()); ++rank)
    if (!orders[rank].isEmpty())
      encoded.emplace_hint(encoded.end(), rank, encode(orders[rank]));
  return encoded;
}

Post::Post(const Cluster &cluster)
    : cluster(cluster), parent(locate(cluster.rank, cluster.ranks()).first),
      branches(branchesOf(cluster.rank, cluster.ranks())), incoming(FirstBytes),
      outgoing(branches.size()) {}

void Post::send(const Brief &brief, const Orders &orders) {
  std::vector<Piece> pieces;
  for (const auto &[rank, bytes] : orders)
    pieces.push_back({rank, bytes.data(), static_cast<int64_t>(bytes.size())});
  const Bytes common = encode(brief);
  forward({0, common.data(), static_cast<int64_t>(common.size())}, pieces);
}

void Post::forward(Piece brief, const std::vector<Piece> &orders) {
  bool areEager = true;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    Bytes &message = outgoing[i];
    message.resize(sizeof(int64_t));
    const auto add = [&](const Piece &piece) {
      put(message, &piece.rank, sizeof piece.rank);
      put(message, &piece.bytes, sizeof piece.bytes);
      put(message, piece.data, piece.bytes);
    };
    add(brief);
    const std::size_t bare = message.size();
    for (const Piece &order : orders)
      if (branches[i].covers({order.rank, order.rank + 1}))
        add(order);
    if (message.size() == bare && !orders.empty())
      continue;
    const auto length = static_cast<int64_t>(message.size());
    const auto child = static_cast<int>(branches[i].begin);
    std::memcpy(message.data(), &length, sizeof length);
    quern_mpi_send(child, OrderTag, message.data(), std::min(length, FirstBytes));
    if (length > FirstBytes)
      quern_mpi_send(child, OrderTag, message.data() + FirstBytes, length - FirstBytes);
    areEager = areEager && length <= EagerBytes;
  }
  if (!areEager)
    cluster.await();
}

const char *Post::receive(Brief &brief) {
  quern_mpi_receive(parent, OrderTag, incoming.data(), FirstBytes);
  cluster.awaitOrder();
  const char *next = incoming.data();
  const int64_t length = take(next);
  if (length > FirstBytes) {
    incoming.resize(length);
    quern_mpi_receive(parent, OrderTag, incoming.data() + FirstBytes, length - FirstBytes);
    cluster.await();
  }
  std::vector<Piece> pieces;
  for (next = incoming.data() + sizeof length; next != incoming.data() + length;
       next += pieces.back().bytes) {
    const int64_t rank = take(next);
    const int64_t bytes = take(next);
    pieces.push_back({rank, next, bytes});
  }
  const Piece common = pieces.front();
  pieces.erase(pieces.begin());
  forward(common, pieces);
  decode(common.data, brief);
  return !pieces.empty() && pieces.front().rank == cluster.rank ? pieces.front().data : nullptr;
}

void Post::collect(const Order &order, char *results, Ledger &ledger) const {
  char *next = results + order.relayed().begin;
  for (const auto [child, bytes] : order.relays) {
    quern_mpi_receive(static_cast<int>(child), ResultTag, next, bytes);
    next += bytes;
  }
  ledger.add(0, order.relayed().size(), cluster.await());
}

void Post::reply(const Order &order, char *results, Ledger &ledger) const {
  const Range sent{order.head.hasReply ? 0 : order.relayed().begin, order.relayed().end};
  if (sent.empty())
    return;
  collect(order, results, ledger);
  quern_mpi_send(parent, ResultTag, results + sent.begin, sent.size());
  ledger.add(sent.size(), 0, cluster.await());
}

} // namespace quern::runtime::mpi
