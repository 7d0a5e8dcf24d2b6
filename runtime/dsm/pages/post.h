// Messages between the ranks that keep pages coherent.
//
// Requests are served whenever the post is looked at, and serving one never waits. So a rank may
// wait for a reply at any time. A message from beyond a barrier is held back until this rank is
// too.
#pragma once

#include "../../mpi/ledger.h"
#include "../memory/space.h"

#include <atomic>
#include <cstring>
#include <functional>
#include <list>
#include <optional>

namespace quern::runtime::dsm {

enum class Kind : std::uint8_t {
  Fetch,
  Diffs,
  Receipt,
  Wish,
  Token,
  Claim,
  Number,
  Call,
  Answer,
  Start,
  Report,
  Changes,
};

/// It is read in the order in which it was written.
class Message {
public:
  explicit Message(Kind kind) { put(Head{kind, 0}); }
  Message(Message &&other) noexcept
      : from(other.from), data(std::exchange(other.data, nullptr)), size(other.size),
        capacity(other.capacity), position(other.position) {}
  Message &operator=(Message &&) = delete;
  ~Message() { std::free(data); } // NOLINT(*-no-malloc)

  [[nodiscard]] Kind kind() const { return head().kind; }
  /// Makes room for more, without adding it.
  char *reserve(int64_t bytes);
  char *extend(int64_t bytes) {
    char *const room = reserve(bytes);
    size += bytes;
    return room;
  }
  template <typename T> Message &put(const T &value) {
    std::memcpy(extend(sizeof(T)), static_cast<const void *>(&value), sizeof(T));
    return *this;
  }
  template <typename T> Message &put(const std::vector<T> &list) {
    put(list.size());
    std::copy(list.begin(), list.end(), reinterpret_cast<T *>(extend(list.size() * sizeof(T))));
    return *this;
  }

  [[nodiscard]] bool isRead() const { return position == size; }
  const char *take(int64_t bytes) { return data + std::exchange(position, position + bytes); }
  template <typename T> T get() {
    T value;
    std::memcpy(static_cast<void *>(&value), take(sizeof(T)), sizeof(T));
    return value;
  }
  template <typename T> std::vector<T> getList() {
    std::vector<T> list(get<std::size_t>());
    std::copy_n(reinterpret_cast<const T *>(take(list.size() * sizeof(T))), list.size(),
                list.begin());
    return list;
  }

  int from = -1;

private:
  friend class Post;

  /// What follows it is in multiples of 8 bytes too.
  struct Head {
    Kind kind;
    std::uint32_t barriers;
  };

  [[nodiscard]] Head &head() const { return *reinterpret_cast<Head *>(data); }

  char *data = nullptr;
  int64_t size = 0;
  int64_t capacity = 0;
  int64_t position = sizeof(Head);
};

class Post {
public:
  static constexpr int Anyone = -1;

  /// `serve` returns false for a message that is no request.
  Post(std::function<bool(Message &)> serve, mpi::Ledger &ledger)
      : serve(std::move(serve)), ledger(ledger) {}

  /// Takes the message's contents.
  void send(int rank, Message &message);
  /// Takes in what has come, and returns whether anything had.
  bool look();
  /// Some messages need more looks in order to leave.
  [[nodiscard]] bool isSending() const { return hasPosted || quern_mpi_under_way() > 0; }
  std::optional<Message> take(Kind kind, int from = Anyone);
  Message await(Kind kind, int from = Anyone);
  /// Whether rank 0 has said that the program ends. The thread that finds it so uses MPI no more.
  bool heedEnd();
  /// It needs no lock.
  [[nodiscard]] bool hasHeardEnd() const { return isOver; }
  /// Looks at the post until it holds. If the program ends meanwhile, it never returns.
  void awaitThat(const std::function<bool()> &holds);
  void passBarrier();

  /// These move memory without a copy, for two ranks that both know of it. They only start.
  void sendRaw(int rank, const char *data, int64_t bytes);
  /// Likewise, from a buffer that `fill` fills.
  void sendFilled(int rank, int64_t bytes, const std::function<void(char *)> &fill);
  void receiveRaw(int rank, char *data, int64_t bytes);
  void awaitRaw();

private:
  void deliver(Message message);
  std::list<Message>::iterator find(Kind kind, int from);

  std::function<bool(Message &)> serve;
  mpi::Ledger &ledger;
  std::uint32_t barriers = 0;
  bool hasPosted = false;
  std::atomic<bool> isOver{false};
  std::list<Message> inbox;
  std::list<Message> early;
};

} // namespace quern::runtime::dsm
