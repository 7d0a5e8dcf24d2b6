// One loop that is being lowered, and ways to make the nodes that it needs.
#pragma once

#include "ir/build.h"
#include "ir/edits.h"
#include "plan/plan.h"

namespace quern::lower {

/// A Return in it skips the statements up to and with `last`.
struct InnerPrelude {
  ir::Prelude prelude;
  const ir::Stmt *last = nullptr;
};

struct Job {
  const plan::LoopPlan &plan;
  const analysis::LoopFacts &facts;
  /// The launcher's name, and the start of every other.
  std::string name;
  ir::Pool &pool;
  std::vector<const ir::Procedure *> &added;
  ir::Wide &wide;
  /// For a graph, what goes before each statement of its copies, the outermost first.
  std::map<const ir::Stmt *, std::vector<InnerPrelude>> inner;
  /// Its loop lies in a chunk of another, and its launcher starts lanes, not threads.
  bool isForLanes = false;

  [[nodiscard]] ir::Procedure &addProcedure(const std::string &suffix, std::string comment) const;
  /// A variable in a block of its own.
  [[nodiscard]] ir::Variable *addVariable(std::string variableName, ir::Type type,
                                          ir::StorageKind kind,
                                          std::vector<ir::Dimension> shape = {}) const;
  [[nodiscard]] bool isTiled() const { return plan.action == plan::Action::Tiled; }
  [[nodiscard]] bool isLockstep() const { return isTiled() && plan.tiling->isLockstep(); }
  /// Whether it runs in chunks of iterations.
  [[nodiscard]] bool isCut() const { return plan.action == plan::Action::Parallelized; }
  [[nodiscard]] const ir::Loop &loop() const { return plan.code(); }
};

using VariableMap = llvm::function_ref<const ir::Variable *(const ir::Variable &)>;

/// Renames the variable of a Ref, and leaves what is under it alone.
ir::ExprPtr renameHead(const ir::ExprPtr &expr, VariableMap map);
ir::ExprPtr rename(const ir::ExprPtr &expr, VariableMap map);
std::vector<ir::Dimension> rename(std::vector<ir::Dimension> shape, VariableMap map);
/// A shape that serves a dummy, and needs no more variables than its subscripts do.
std::vector<ir::Dimension> openEnded(std::vector<ir::Dimension> shape);

/// That of an array of the host's in the job's body. Where the host compiler checks subscripts, the
/// body of a loop keeps the last bound.
std::vector<ir::Dimension> shapeInBody(const ir::Variable &array, const Job &job);

ir::Stmt callStatement(std::string name, std::vector<ir::ExprPtr> arguments);
ir::Stmt countedLoop(const ir::Variable *index, ir::ExprPtr first, ir::ExprPtr last,
                     ir::Block body);

} // namespace quern::lower
