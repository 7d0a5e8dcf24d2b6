// What the plans so far do to each statement, and which statements hold loops.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

class Atlas {
public:
  explicit Atlas(const Plan &plan);
  void add(const LoopPlan &plan);

  /// The plans that change code with this statement at its top level, the outermost first.
  [[nodiscard]] llvm::ArrayRef<const LoopPlan *> changing(const ir::Stmt &stmt) const;
  /// Whether it, or what it calls, has a loop or a recursion.
  bool hasLoop(llvm::ArrayRef<ir::Stmt> code) { return loopsIn(code).any; }
  /// Likewise, one that is sequential and not inside parallel code.
  bool hasSequentialLoop(llvm::ArrayRef<ir::Stmt> code) { return loopsIn(code).sequential; }

private:
  struct Loops {
    bool any = false;
    bool sequential = false;
  };

  Loops loopsIn(llvm::ArrayRef<ir::Stmt> code);
  Loops loopsIn(const ir::Procedure &procedure);

  std::map<const ir::Stmt *, std::vector<const LoopPlan *>> changing_;
  std::set<const ir::Stmt *> refused_;
  std::map<const ir::Procedure *, Loops> procedures_;
};

/// The user's statements that a plan stands for.
llvm::ArrayRef<ir::Stmt> statementsOf(const LoopPlan &plan);

} // namespace quern::plan
