#include "journal.h"

#include "../quern_runtime.h"
#include "turn.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace quern::runtime {
namespace {

using std::int64_t;

constexpr int64_t FirstCapacity = 512;
/// A chunk that has kept this much waits for its turn.
constexpr int64_t MostKept = int64_t{8} << 20;

thread_local Journal *current = nullptr;
/// The next value of the record that this thread is writing out.
thread_local const char *cursor = nullptr;

/// Most items are numbers, which are not worth a call of memcpy.
void copy(void *to, const void *from, int64_t bytes) {
  if (bytes == sizeof(double))
    std::memcpy(to, from, sizeof(double));
  else if (bytes == sizeof(float))
    std::memcpy(to, from, sizeof(float));
  else
    std::memcpy(to, from, bytes);
}

/// An error in the Fortran library ends the program from the middle of a chunk.
[[gnu::destructor]] void catchUpAtExit() {
  if (current == nullptr)
    return;
  awaitEarlierChunks();
  Journal::catchUp();
}

} // namespace

Journal *Journal::use(Journal *journal) {
  Journal *const before = current;
  current = journal;
  return before;
}

void Journal::catchUp() {
  Journal *const own = current;
  if (own == nullptr || own->hasTurn)
    return;
  own->hasTurn = true;
  for (const Journal *done = nullptr; done != own;) {
    Journal *next = own;
    while (next->previous != done)
      next = next->previous;
    next->flush();
    done = next;
  }
}

void Journal::reserve() {
  if (end <= capacity)
    return;
  capacity = FirstCapacity + (2 * end);
  data = static_cast<char *>(std::realloc(data, capacity)); // NOLINT(*-realloc*, *-no-malloc)
  if (data == nullptr) {
    (void)std::fputs("quern: no memory is left for the output of a loop\n", stderr);
    std::abort();
  }
}

void Journal::keep(const void *value, int64_t bytes) {
  end += bytes;
  reserve();
  copy(data + end - bytes, value, bytes);
}

void Journal::endRecord(int64_t statement) {
  reserve();
  copy(data + start, &statement, sizeof statement);
  start = end;
  end += sizeof statement;
  if (hasTurn) {
    flush();
  } else if (start > MostKept) {
    awaitEarlierChunks();
    catchUp();
  }
}

void Journal::flush() {
  const char *const last = data + start;
  start = 0;
  end = sizeof(int64_t);
  for (cursor = data; cursor != last;) {
    int64_t statement = 0;
    copy(&statement, cursor, sizeof statement);
    cursor += sizeof statement;
    replay(&statement);
  }
}

void Journal::close() {
  flush();
  std::free(data); // NOLINT(*-no-malloc)
}

void quern_keep_(const void *value, const int64_t *bytes) { current->keep(value, *bytes); }

void quern_end_record_(const int64_t *statement) { current->endRecord(*statement); }

void quern_fetch_(void *value, const int64_t *bytes) {
  copy(value, cursor, *bytes);
  cursor += *bytes;
}

} // namespace quern::runtime
