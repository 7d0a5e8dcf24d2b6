// One iteration of a parallel loop with its calls inlined, in terms of variables of its own.
//
//   do j = 1, m                       t = a(1, j)            t and w are its own; w has one
//     t = a(1, j)                     do i = 1, n            dimension, counted from 0
//     call scale(w, a(1, j), t)         w(i - 1) = t*a(i, j)
//
// Every other variable is shared with the other iterations. No pointer leads to what is its own.
#pragma once

#include "plan/lanes/algebra.h"
#include "plan/plan.h"

#include <llvm/ADT/MapVector.h>

namespace quern::plan {

/// The elements of a private array that an iteration uses.
struct Room {
  /// For one that the loop's facts describe. Its bytes are in terms of their values.
  std::optional<analysis::Sharing> sharing;
  /// For any other, its size in bytes, in terms of shared scalars.
  ir::ExprPtr bytes;
};

struct Form {
  Form(ir::Pool &pool, bool wraps) : pool(pool), algebra(wraps) {}

  const ir::Variable *addScalar(const std::string &name, ir::Type type);
  ir::Variable *addArray(const std::string &name, ir::Type type, Room room);
  /// One of `tables`, of integers, counted from 0 to `last`.
  const ir::Variable *addList(const std::string &name, int last);
  [[nodiscard]] bool owns(const ir::Variable *variable) const {
    return scalars.contains(variable) || arrays.contains(variable);
  }

  ir::Pool &pool;
  Algebra algebra;
  /// One of `scalars`, which the body does not assign.
  const ir::Variable *index = nullptr;
  std::int64_t step = 1;
  /// It has only Assign, If, Loop, While, Label, Goto and branches that are fatal. A label and its
  /// jumps stand in an If whose condition is a literal.
  ir::Block body;
  std::set<const ir::Variable *> scalars;
  llvm::MapVector<const ir::Variable *, Room> arrays;
  /// The shared variables that iterations fold values into.
  std::set<const ir::Variable *> reduced;
  /// Those of `scalars` whose last values are needed, although an iteration may not set them.
  std::set<const ir::Variable *> lasting;
  /// Arrays that all lanes share, and nothing else does: the callees' constant tables, and lists.
  std::set<const ir::Variable *> tables;
  /// The one branch of the user's that prints and stops, if any. An OpaqueStmt stands for it. It
  /// does the same in each iteration, so it does not matter which lane comes to it first.
  const ir::Block *report = nullptr;
  llvm::SetVector<const ir::Procedure *> callees;
  /// The host compiler cannot inline one of them.
  bool callsOtherFile = false;
};

/// Whether iterations fold values into it. Lanes do so in turn, which keeps the order of a
/// statement that each runs once.
inline bool isFolded(const analysis::Sharing &sharing) {
  return sharing.role == analysis::Role::Reduction || sharing.role == analysis::Role::Ordered;
}

/// Throws the Obstacle that keeps a loop's iterations from running as lanes.
[[noreturn]] void refuseLanes(std::string what);

/// `loop` stands in `host`, and in the chunks of a loop with the facts `outer`. It has `facts`,
/// which may be the same. Throws Obstacle.
void inlineIteration(const ir::Procedure &host, const ir::Loop &loop,
                     const analysis::LoopFacts &facts, const analysis::LoopFacts &outer,
                     Form &form);

/// Turns what pointers reach of the form's own variables into plain Refs. Throws Obstacle.
void resolvePointers(Form &form);

/// Turns jumps into branches where it can, and encloses the others. Throws Obstacle.
void structureJumps(ir::Block &body);

/// Gives a scalar a new name for each set of uses that share values, and drops those not read.
void splitScalars(Form &form);

/// The scalars that `code` may read before it has set them.
std::set<const ir::Variable *> exposedScalars(llvm::ArrayRef<ir::Stmt> code);

/// The scalar that a statement itself sets, as a target or as an index, if any.
const ir::Variable *scalarSetBy(const ir::Stmt &stmt);

/// Visits each scalar that a statement itself reads, as often as it does.
void forEachScalarRead(const ir::Stmt &stmt, llvm::function_ref<void(const ir::Variable *)> visit);

/// Whether it only reports an error or abandons the run.
bool isFatal(const ir::Block &code);

/// Whether there is a label or a jump in it.
bool hasJumps(llvm::ArrayRef<ir::Stmt> code);

llvm::SmallVector<ir::Block *, 2> blocksOf(ir::Stmt &stmt);

} // namespace quern::plan
