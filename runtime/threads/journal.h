// The output of one chunk, kept until all that comes before it has been written.
//
// A record is the number of an output statement and then the values of its items. Generated code
// has a procedure that takes the number, fetches the values and runs that statement.
#pragma once

#include <cstdint>

namespace quern::runtime {

class Journal {
public:
  using Replay = void (*)(const std::int64_t *statement);

  /// `previous` is that of the chunk before, in the same round, or null. It may not exist yet.
  Journal(Replay replay, Journal *previous) : replay(replay), previous(previous) {}

  /// Makes a journal, or null, the one that this thread's chunk writes to. Returns the one before.
  static Journal *use(Journal *journal);
  /// If this thread's chunk has a journal, writes out the earlier ones and that, and from then on
  /// each record at once. The earlier chunks must be done.
  static void catchUp();

  void keep(const void *value, std::int64_t bytes);
  void endRecord(std::int64_t statement);
  /// Writes out the whole records.
  void flush();
  /// Likewise, for the last time.
  void close();

private:
  void reserve();

  Replay replay;
  Journal *previous;
  char *data = nullptr;
  std::int64_t capacity = 0;
  /// Where the record in hand starts, and where its values end so far.
  std::int64_t start = 0;
  std::int64_t end = sizeof(std::int64_t);
  bool hasTurn = false;
};

} // namespace quern::runtime
