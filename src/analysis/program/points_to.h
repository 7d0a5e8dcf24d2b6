// Which blocks C's pointers may lead to, for the whole program and regardless of order.
//
//   g->u = grab(n);            Each call of grab, which only passes on what malloc gives it, is a
//   g->v = grab(n);            block of its own, and the fields u and v are told apart:
//   g->u[f(x)] = g->v[i];      the element written is never the element read.
#pragma once

#include "ir/program.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace quern::analysis {

/// A place in a block that is not borrowed. The offset is absent if it is not a constant. A block
/// on the heap has Pointee storage, which escapes if code outside the IR may read it.
struct Target {
  const ir::Storage *storage = nullptr;
  std::optional<std::int64_t> offset;

  auto operator<=>(const Target &) const = default;
};

struct Targets {
  std::set<Target> known;
  bool anywhere = false;
};

struct PointsTo {
  /// For the variable of each based Ref, where its bases point.
  std::map<const ir::Variable *, Targets> bases;
  std::deque<ir::Storage> heap;
};

/// The two tests tell what code outside the IR can call and name.
PointsTo findPointsTo(const ir::Program &program,
                      llvm::function_ref<bool(const ir::Procedure &)> isCalledOutside,
                      llvm::function_ref<bool(const ir::Storage &)> isNamedOutside);

} // namespace quern::analysis
