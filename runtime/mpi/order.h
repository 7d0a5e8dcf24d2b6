// What the leader asks of one rank: to exchange data, and then maybe to run its share of a loop.
#pragma once

#include "../threads/float_state.h"
#include "../threads/loop.h"
#include "../threads/machine.h"
#include "cluster.h"
#include "ledger.h"

#include <functional>

namespace quern::runtime::mpi {

/// All that goes to one peer, or comes from it.
struct Parcel {
  int64_t peer = 0;
  bool isSent = false;
  Ranges ranges;
};

/// What a rank does after the exchange.
enum class Action : std::uint8_t { None, Run, Undo, Finish };

struct alignas(CacheLine) Reply {
  bool isAbandoned = false;
  /// See FloatState.
  std::uint64_t raised = 0;
};

struct Order {
  struct Head {
    Action action = Action::None;
    Body body = nullptr;
    int64_t flags = 0;
    Share share;
    int64_t areaBytes = 0;
    FloatState floatState;
    Cause cause;
  };

  Head head;
  std::vector<Parcel> parcels;
  /// One that is a Value holds the value in its `offset`.
  std::vector<Argument> arguments;
  /// For a nest, the rank's part of each phase.
  std::vector<Phase> phases;
  /// The addresses of the pointers that the loop reads, in order.
  std::vector<int64_t> pointers;
  /// What it may write, but must hand back.
  Ranges twins;
  /// What it may have to put back.
  Ranges saves;

  [[nodiscard]] bool isEmpty() const { return head.action == Action::None && parcels.empty(); }
  /// Whether the rank answers: with a Reply, the areas of its chunks, and its changes to `twins`.
  [[nodiscard]] bool hasReply() const {
    return head.areaBytes > 0 || !twins.empty() || (head.flags & MayStop) != 0;
  }
  [[nodiscard]] int64_t resultBytes() const {
    return int64_t{sizeof(Reply)} + head.areaBytes + sizeOf(twins);
  }
  [[nodiscard]] std::vector<char> encode() const;
  static Order decode(const std::vector<char> &bytes);
};

/// Where this rank has the range that starts at an address.
using Locate = std::function<char *(int64_t)>;

/// Sends and receives the parcels.
void exchange(const std::vector<Parcel> &parcels, const Locate &locate, const Cluster &cluster,
              Ledger &ledger);

} // namespace quern::runtime::mpi
