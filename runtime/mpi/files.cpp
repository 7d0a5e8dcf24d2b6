// The kernel takes no fault on a protected page: the call would fail. So the functions that hand it
// arrays first claim them.
#include "leader.h"
#include "original.h"

#include <cstdio>
#include <sys/uio.h>

namespace quern::runtime::mpi {
namespace {

using std::size_t;

void claim(const void *data, size_t bytes, Access access) {
  const auto start = reinterpret_cast<int64_t>(data);
  if (Leader *leader = Leader::get())
    leader->claim(Range{start, start + static_cast<int64_t>(bytes)} & Everything, access);
}

void claim(const iovec *parts, int count, Access access) {
  for (int i = 0; i < count; ++i)
    claim(parts[i].iov_base, parts[i].iov_len, access);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define QUERN_UNPACK(...) __VA_ARGS__
#define QUERN_CLAIMING(name, access, size, parameters, arguments)                                  \
  QUERN_STAND_IN(#name, ssize_t claiming##name parameters) {                                       \
    claim(data, size, Access::access);                                                             \
    return QUERN_ORIGINAL(#name, claiming##name, QUERN_UNPACK arguments);                          \
  }
/// `more` is an offset, flags, or the room that a checking variant is told of, if any.
#define QUERN_DESCRIPTOR(name, access)                                                             \
  QUERN_CLAIMING(name, access, bytes, (int file, void *data, size_t bytes, long more, long most),  \
                 (file, data, bytes, more, most))
#define QUERN_STREAM(name, access)                                                                 \
  QUERN_CLAIMING(name, access, size *count, (void *data, size_t size, size_t count, FILE *file),   \
                 (data, size, count, file))
#define QUERN_VECTOR(name, access)                                                                 \
  QUERN_CLAIMING(name, access, count, (int file, const iovec *data, int count), (file, data, count))
// NOLINTEND(bugprone-macro-parentheses)

QUERN_DESCRIPTOR(read, Write)
QUERN_DESCRIPTOR(pread, Write)
QUERN_DESCRIPTOR(pread64, Write)
QUERN_DESCRIPTOR(recv, Write)
QUERN_DESCRIPTOR(__read_chk, Write)
QUERN_DESCRIPTOR(__pread_chk, Write)
QUERN_DESCRIPTOR(__pread64_chk, Write)
QUERN_DESCRIPTOR(write, Read)
QUERN_DESCRIPTOR(pwrite, Read)
QUERN_DESCRIPTOR(pwrite64, Read)
QUERN_DESCRIPTOR(send, Read)
QUERN_STREAM(fread, Write)
QUERN_STREAM(fread_unlocked, Write)
QUERN_STREAM(fwrite, Read)
QUERN_STREAM(fwrite_unlocked, Read)
QUERN_VECTOR(readv, Write)
QUERN_VECTOR(writev, Read)
QUERN_CLAIMING(__fread_chk, Write, size *count,
               (void *data, size_t room, size_t size, size_t count, FILE *file),
               (data, room, size, count, file))

} // namespace quern::runtime::mpi
