// Memory for buffers. It is kept from loop to loop, because fresh pages cost more than most loops.
#pragma once

#include <cstdint>

namespace quern::runtime {

/// Generated code passes addresses as integers.
inline char *toPointer(std::int64_t address) {
  return reinterpret_cast<char *>(address); // NOLINT(performance-no-int-to-ptr)
}

/// Pages that grow on demand, and stay until they are released.
class Pages {
public:
  /// Makes room for `bytes`, without keeping the contents. Returns false if it cannot be had.
  bool reserve(std::int64_t bytes) { return bytes <= capacity || grow(bytes); }
  void release();
  [[nodiscard]] char *data() const { return begin; }

private:
  bool grow(std::int64_t bytes);

  char *begin = nullptr;
  std::int64_t capacity = 0;
};

/// Borrows memory, aligned to a cache line, from the calling thread's cache. Leases nest.
class Lease {
public:
  explicit Lease(std::int64_t bytes);
  ~Lease();
  Lease(const Lease &) = delete;
  Lease &operator=(const Lease &) = delete;

  /// False if the memory cannot be had.
  explicit operator bool() const { return granted; }
  [[nodiscard]] char *data() const { return pages.data(); }

private:
  Pages pages;
  bool granted = true;
};

} // namespace quern::runtime
