// The parts of a program that the compiler can do without. Whoever runs the compiler hears which
// one it is working on, and after a crash or a hang can run it again with that one left out.
#pragma once

#include "ir/program.h"

#include <functional>
#include <set>
#include <utility>

namespace quern::ir {

struct Supervisor {
  /// Gets the name of the part in hand, or "", whenever that changes.
  std::function<void(const std::string &)> note = [](const std::string &) {};
  std::set<std::string> leftOut;
  std::string current;
};

inline Supervisor supervisor;

/// Why a file that is left out cannot be read. The supervisor has given the warning.
inline constexpr const char *LeftOut = "it is left out";

/// Lasts as long as the work on a part. One inside another takes its place for a while.
class Part {
public:
  /// The name is for the user: that of a file, or "a.f:12: this loop".
  explicit Part(const std::string &name)
      : isLeftOut(supervisor.leftOut.count(name) != 0),
        outer_(std::exchange(supervisor.current, name)) {
    supervisor.note(name);
  }
  Part(const Location &where, const std::string &what)
      : Part(where.file != nullptr ? *where.file + ":" + std::to_string(where.line) + ": " + what
                                   : what) {}
  ~Part() { supervisor.note(supervisor.current = outer_); }
  Part(const Part &) = delete;
  Part &operator=(const Part &) = delete;

  const bool isLeftOut;

private:
  std::string outer_;
};

/// The search for chains and macrotasks among a procedure's statements.
inline Part orderOf(const Procedure &procedure) {
  return {procedure.location, "the order of this procedure's statements"};
}

} // namespace quern::ir
