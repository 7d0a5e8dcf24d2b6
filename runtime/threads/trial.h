// A run of a loop that any chunk may abandon, after which it is as if it had not begun.
#pragma once

#include "call.h"
#include "pages.h"

#include <atomic>

namespace quern::runtime {

class Trial {
public:
  /// Copies the Saved arguments, which have `bytes` in all.
  Trial(const Argument *arguments, std::int64_t count, std::int64_t bytes);

  /// False if they could not be copied.
  explicit operator bool() const { return ready; }
  /// As callBody, but does nothing once the run is abandoned.
  void call(Body body, Addresses &addresses, std::int64_t passed);
  void abandon() { abandoned.store(true); }
  /// Returns true if the run stands. Otherwise puts the Saved arguments back.
  bool finish();

  /// An iteration that is about to report an error, or that faults, abandons the run too.
  bool abandonsAtReports = false;

private:
  template <typename Visit> void forEachSaved(const Visit &visit) const;

  const Argument *arguments;
  std::int64_t count;
  Lease copies;
  bool ready;
  std::atomic<bool> abandoned{false};
};

/// For a chunk that is about to end the program, once those before it are done. Leaves the chunk if
/// its run is abandoned, and otherwise keeps it from abandoning. `signal` is that whose handler
/// calls it, or 0.
void settleTrial(int signal);

} // namespace quern::runtime
