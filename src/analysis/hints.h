// What the user has said of loops and arrays.
#pragma once

#include "ir/program.h"

#include <algorithm>
#include <map>

namespace quern::analysis {

struct LoopHint {
  bool isSequential = false;
  /// No iteration uses an element that another writes, but of variables that can be private or
  /// reductions.
  bool isIndependent = false;
  /// The variables, by name, of which an OpenMP directive gives each thread a copy.
  std::set<std::string> copied;
  /// Those among them whose copies start with their values.
  std::set<std::string> initialized;
  std::set<std::string> reduced;
};

struct Hints {
  std::map<const ir::Stmt *, LoopHint> loops;
  /// The dimension, from 0 for the fastest, along which each array should be divided among ranks.
  std::map<const ir::Variable *, std::size_t> distributed;

  /// It serves for copies of a loop too.
  [[nodiscard]] bool isSequentialAt(const ir::Location &where) const {
    return std::ranges::any_of(loops, [&](const auto &entry) {
      const ir::Location &own = entry.first->location;
      return entry.second.isSequential && own.file == where.file && own.line == where.line;
    });
  }

  [[nodiscard]] const LoopHint &of(const ir::Stmt &loop) const {
    static const LoopHint none;
    const auto found = loops.find(&loop);
    return found != loops.end() ? found->second : none;
  }
};

} // namespace quern::analysis
