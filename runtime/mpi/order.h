// What the leader asks of one rank: to exchange data, and then maybe to run its share of a loop.
#pragma once

#include "../threads/float_state.h"
#include "../threads/loop.h"
#include "../threads/machine.h"
#include "exchange.h"
#include "regions.h"
#include "twins.h"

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
    /// Followers keep their orders under this number, unless it is 0. If none come, they take
    /// those that they have kept.
    std::uint64_t plan = 0;
    /// They need keep none with a lower number.
    std::uint64_t oldestPlan = 0;
  };

  Head head;
  /// One that is a Value holds the value in its `offset`.
  std::vector<Argument> arguments;
  std::vector<Phase> phases;
  /// The pointers that the loop reads. They are normalized.
  Ranges pointers;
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

  /// The replies of a child and of all the ranks below it.
  struct Relay {
    int64_t child;
    int64_t bytes;
  };

  Head head;
  std::vector<Collective> collectives;
  Parcels parcels;
  Parcels late;
  std::vector<Stage> stages;
  /// What it may write, but must hand back.
  Ranges twins;
  /// What it may have to put back.
  Ranges saves;
  /// See Space::preferHugePages.
  Ranges dense;
  /// See boundMirroredBlocks. Each starts no later than its region's address.
  Ranges hulls;
  /// In the order in which they follow its own results.
  std::vector<Relay> relays;

  [[nodiscard]] bool isEmpty() const {
    return head.action == Action::Work && collectives.empty() && parcels.empty() && late.empty() &&
           stages.empty() && relays.empty();
  }
  [[nodiscard]] int64_t resultBytes() const {
    return int64_t{sizeof(Reply)} + head.areaBytes + bytesOfChanges(twins);
  }
  /// Where the relayed replies start, and where they end.
  [[nodiscard]] Range relayed() const;
};

using Bytes = std::vector<char>;

Bytes encode(const Brief &brief);
Bytes encode(const Order &order);
void decode(const char *bytes, Brief &brief);
void decode(const char *bytes, Order &order);

} // namespace quern::runtime::mpi
