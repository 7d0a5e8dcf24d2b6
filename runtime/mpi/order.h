// What the leader asks of one rank: to exchange data, and then maybe to run its share of a loop.
#pragma once

#include "../threads/float_state.h"
#include "../threads/loop.h"
#include "../threads/machine.h"
#include "exchange.h"
#include "regions.h"

namespace quern::runtime::mpi {

/// What is the same for all ranks.
struct Brief {
  struct Head {
    Body body = nullptr;
    int64_t flags = 0;
    /// For a nest, the coordinates of its point (0, 0).
    std::array<int64_t, 2> origin{};
    FloatState floatState;
    Cause cause;
  };

  Head head;
  /// One that is a Value holds the value in its `offset`.
  std::vector<Argument> arguments;
  std::vector<Phase> phases;
  /// The addresses of the pointers that the loop reads, in order.
  std::vector<int64_t> pointers;
  std::vector<Collective> collectives;
};

/// A part of a rank's share.
struct Stage {
  struct Head {
    /// It may be empty.
    Block block{};
    /// For a loop, how that is cut, and where the areas of its chunks start among the rank's.
    Share share;
    int64_t areasAt = 0;
    /// It need not wait for the order's `late` parcels.
    bool isEarly = false;
  };

  Head head;
  /// In a pipeline, what it waits for, and what it hands on.
  Parcels before;
  Parcels after;
};

enum class Action : std::uint8_t { Work, Undo, Finish };

struct alignas(CacheLine) Reply {
  bool isAbandoned = false;
  /// See FloatState.
  std::uint64_t raised = 0;
};

struct Order {
  struct Head {
    Action action = Action::Work;
    int64_t areaBytes = 0;
    /// The rank answers: with a Reply, the areas of its chunks, and its changes to `twins`.
    bool hasReply = false;
  };

  Head head;
  Parcels parcels;
  Parcels late;
  std::vector<Stage> stages;
  /// What it may write, but must hand back.
  Ranges twins;
  /// What it may have to put back.
  Ranges saves;
  /// See Space::preferHugePages.
  Ranges dense;

  [[nodiscard]] bool isEmpty() const {
    return head.action == Action::Work && parcels.empty() && late.empty() && stages.empty();
  }
  [[nodiscard]] int64_t resultBytes() const {
    return int64_t{sizeof(Reply)} + head.areaBytes + sizeOf(twins);
  }
};

using Bytes = std::vector<char>;

Bytes encode(const Order &order);
/// Leaves out the leader's, and the empty ones unless `needsAll`.
std::vector<Bytes> encodeFollowers(const std::vector<Order> &orders, bool needsAll);

/// Orders on their way to the followers. It must live until they are gone.
class Post {
public:
  /// `orders` are encoded, one for each rank. Empty ones, and the leader's own, are not sent.
  Post(const Brief &brief, const std::vector<Bytes> &orders, const Cluster &cluster);

private:
  Bytes messages;
};

/// Waits for the leader's next.
void receiveOrder(const Cluster &cluster, Brief &brief, Order &order);

} // namespace quern::runtime::mpi
