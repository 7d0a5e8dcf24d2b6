// Another thread may protect a page again at any time, so the functions that move data of any
// length pass it through a buffer of the process's own.
#include "kernel.h"

#include "../../mpi/original.h"
#include "../memory/memory.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <sys/uio.h>

namespace quern::runtime::dsm {
namespace {

using std::size_t;

enum class Flow : std::uint8_t { In, Out };

/// Whether the kernel can be handed it as it is.
bool isDirect(const void *data, size_t bytes) {
  if (!space.has(addressOf(data)) || bytes == 0)
    return true;
  if (!quern_dsm_is_paged)
    for (const int64_t address :
         {addressOf(data), addressOf(data) + static_cast<int64_t>(bytes) - 1})
      openForKernel({address, address + 1});
  return !quern_dsm_is_paged;
}

/// `move(buffer, bytes, done)` is the call for one piece. A short piece is the last.
template <typename Move> ssize_t inPieces(Flow flow, void *data, size_t bytes, const Move &move) {
  constexpr size_t LongestPiece = size_t{1} << 22;
  if (isDirect(data, bytes))
    return move(data, bytes, 0);
  const Lease buffer(static_cast<int64_t>(std::min(bytes, LongestPiece)));
  if (!buffer) {
    errno = ENOMEM;
    return -1;
  }
  for (size_t done = 0;;) {
    char *const place = static_cast<char *>(data) + done;
    const size_t piece = std::min(bytes - done, LongestPiece);
    if (flow == Flow::Out)
      std::memcpy(buffer.data(), place, piece);
    const ssize_t moved = move(buffer.data(), piece, done);
    if (moved < 0)
      return done > 0 ? static_cast<ssize_t>(done) : moved;
    if (flow == Flow::In)
      std::memcpy(place, buffer.data(), moved);
    done += moved;
    if (done == bytes || static_cast<size_t>(moved) < piece)
      return static_cast<ssize_t>(done);
  }
}

/// `move(parts, count)` is the call.
template <typename Move>
ssize_t inOnePiece(Flow flow, const iovec *parts, int count, const Move &move) {
  size_t bytes = 0;
  bool areDirect = isDirect(parts, sizeof(iovec) * std::max(count, 0));
  for (int i = 0; i < count; ++i) {
    bytes += parts[i].iov_len;
    areDirect &= isDirect(parts[i].iov_base, parts[i].iov_len);
  }
  if (areDirect)
    return move(parts, count);
  const Lease buffer(static_cast<int64_t>(sizeof(iovec) + bytes));
  if (!buffer) {
    errno = ENOMEM;
    return -1;
  }
  char *const start = buffer.data() + sizeof(iovec);
  const auto copy = [&](size_t left) {
    char *next = start;
    for (int i = 0; i < count; ++i) {
      const size_t piece = std::min(left, parts[i].iov_len);
      std::memcpy(flow == Flow::In ? parts[i].iov_base : next,
                  flow == Flow::In ? next : parts[i].iov_base, piece);
      next += piece;
      left -= piece;
    }
  };
  if (flow == Flow::Out)
    copy(bytes);
  const ssize_t moved = move(new (buffer.data()) iovec{start, bytes}, 1);
  if (flow == Flow::In && moved > 0)
    copy(moved);
  return moved;
}

} // namespace

void openForKernel(Range range) {
  if (!space.has(range.begin))
    return;
  range = range & space.areaOf(range.begin);
  for (; !range.empty(); range.begin = pageAt(range.begin).end)
    asm volatile("lock orb $0, %0" : "+m"(*toPointer(range.begin)) : : "cc");
}

// NOLINTBEGIN(bugprone-macro-parentheses)
/// `more` is an offset if it `moves`, or else flags or the room that a checking variant is told of.
#define QUERN_DESCRIPTOR(name, flow, moves)                                                        \
  QUERN_STAND_IN(#name, ssize_t buffered##name(int file, void *data, size_t bytes, size_t more,    \
                                               size_t most)) {                                     \
    return inPieces(Flow::flow, data, bytes, [&](void *piece, size_t length, size_t done) {        \
      return QUERN_ORIGINAL(#name, buffered##name, file, piece, length, more + (moves ? done : 0), \
                            most);                                                                 \
    });                                                                                            \
  }
#define QUERN_STREAM(name, flow)                                                                   \
  QUERN_STAND_IN(#name,                                                                            \
                 size_t buffered##name(void *data, size_t size, size_t count, FILE *file)) {       \
    if (size == 0 || count == 0)                                                                   \
      return 0;                                                                                    \
    return std::max<ssize_t>(inPieces(Flow::flow, data, size * count,                              \
                                      [&](void *piece, size_t length, size_t) {                    \
                                        return static_cast<ssize_t>(QUERN_ORIGINAL(                \
                                            #name, buffered##name, piece, 1, length, file));       \
                                      }),                                                          \
                             0) /                                                                  \
           size;                                                                                   \
  }
#define QUERN_VECTOR(name, flow)                                                                   \
  QUERN_STAND_IN(#name,                                                                            \
                 ssize_t buffered##name(int file, const iovec *parts, int count, off_t offset)) {  \
    return inOnePiece(Flow::flow, parts, count, [&](const iovec *own, int number) {                \
      return QUERN_ORIGINAL(#name, buffered##name, file, own, number, offset);                     \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

QUERN_DESCRIPTOR(read, In, false)
QUERN_DESCRIPTOR(pread, In, true)
QUERN_DESCRIPTOR(pread64, In, true)
QUERN_DESCRIPTOR(recv, In, false)
QUERN_DESCRIPTOR(__read_chk, In, false)
QUERN_DESCRIPTOR(__pread_chk, In, true)
QUERN_DESCRIPTOR(__pread64_chk, In, true)
QUERN_DESCRIPTOR(write, Out, false)
QUERN_DESCRIPTOR(pwrite, Out, true)
QUERN_DESCRIPTOR(pwrite64, Out, true)
QUERN_DESCRIPTOR(send, Out, false)
QUERN_STREAM(fread, In)
QUERN_STREAM(fread_unlocked, In)
QUERN_STREAM(fwrite, Out)
QUERN_STREAM(fwrite_unlocked, Out)
QUERN_VECTOR(readv, In)
QUERN_VECTOR(preadv, In)
QUERN_VECTOR(preadv64, In)
QUERN_VECTOR(writev, Out)
QUERN_VECTOR(pwritev, Out)
QUERN_VECTOR(pwritev64, Out)

QUERN_STAND_IN("__fread_chk",
               size_t readChecked(void *data, size_t room, size_t size, size_t count, FILE *file)) {
  return size != 0 && count > room / size
             ? QUERN_ORIGINAL("__fread_chk", readChecked, data, room, size, count, file)
             : bufferedfread(data, size, count, file);
}

QUERN_STAND_IN("getrandom", ssize_t getRandom(void *data, size_t bytes, unsigned flags)) {
  return inPieces(Flow::In, data, bytes, [&](void *piece, size_t length, size_t /*done*/) {
    return QUERN_ORIGINAL("getrandom", getRandom, piece, length, flags);
  });
}

/// The library hands a stream's buffer to the kernel, so it must be its own.
QUERN_STAND_IN("setvbuf", int setBuffer(FILE *file, char *buffer, int mode, size_t bytes)) {
  return QUERN_ORIGINAL("setvbuf", setBuffer, file, space.has(addressOf(buffer)) ? nullptr : buffer,
                        mode, bytes);
}

QUERN_STAND_IN("setbuf", void setPlainBuffer(FILE *file, char *buffer)) {
  setBuffer(file, buffer, buffer != nullptr ? _IOFBF : _IONBF, BUFSIZ);
}

} // namespace quern::runtime::dsm
