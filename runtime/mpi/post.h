// Orders go down a tree and replies come up it, so that no rank deals with more than a few others.
//
//   0 +- 1 +- 2        The ranks below one are those that follow it, up to the next of its
//     |    +- 3        parent's children.
//     +- 4 +- 5
#pragma once

#include "order.h"

namespace quern::runtime::mpi {

/// For each child of `rank`, that child and the ranks below it.
Ranges branchesOf(int rank, int ranks);

/// Encoded, and by rank.
using Orders = std::map<int, Bytes>;

/// Leaves out the leader's, and the empty ones.
Orders encodeFollowers(const std::vector<Order> &orders);

/// One rank's part in that. What it sends is under way until the cluster has awaited it.
class Post {
public:
  explicit Post(const Cluster &cluster);

  /// On the leader. With no orders, every rank gets the brief.
  void send(const Brief &brief, const Orders &orders);
  /// On a follower. Waits for the next brief, and passes it on. Returns the order that came with
  /// it, or null.
  const char *receive(Brief &brief);

  /// Waits for what `order` relays, and puts it in its place in `results`.
  void collect(const Order &order, char *results, Ledger &ledger) const;
  /// On a follower, sends that and its own reply on.
  void reply(const Order &order, char *results, Ledger &ledger) const;

private:
  /// A part of a message.
  struct Piece {
    int64_t rank;
    const char *data;
    int64_t bytes;
  };

  void forward(Piece brief, const std::vector<Piece> &orders);

  const Cluster &cluster;
  int parent;
  Ranges branches;
  Bytes incoming;
  /// One for each branch.
  std::vector<Bytes> outgoing;
};

} // namespace quern::runtime::mpi
