// Copies the user's statements into generated procedures, with the callees that the plan clones.
#pragma once

#include "lower/threads/journal.h"

#include <llvm/ADT/MapVector.h>

namespace quern::lower {

/// The names in one generated procedure.
class Scope {
public:
  Scope() = default;
  Scope(const Scope &) = delete;
  Scope &operator=(const Scope &) = delete;
  virtual ~Scope() = default;

  /// Its name for a variable of the user's. Names for the same private memory get the same answer.
  virtual const ir::Variable *variable(const ir::Variable &original) = 0;
  /// Lets the scope put other statements in the place of `copy`, which was made from `original`.
  virtual void add(const ir::Stmt &original, ir::Stmt copy, ir::Block &into);
};

class Copier {
public:
  using Body = llvm::function_ref<ir::Block(Scope &)>;

  explicit Copier(const Job &job) : job_(job), journal_(job) {}

  /// Leaves out the statements that cannot execute.
  ir::Block copy(const ir::Block &block, Scope &scope);
  ir::Block copy(llvm::ArrayRef<ir::Stmt> code, bool isReport, Scope &scope);
  ir::ExprPtr copy(const ir::ExprPtr &expr, Scope &scope);
  /// Makes the call go to a new copy of its target, with the code that `body` writes in its scope.
  ir::ExprPtr callCopy(const ir::ExprPtr &call, Body body, Scope &scope);
  /// Names a procedure's own variables first, so that the callees' views of them take second place.
  void nameVariables(llvm::ArrayRef<ir::Stmt> code, Scope &scope) const;
  /// What writes out the output that the copies keep. Null if they keep none.
  [[nodiscard]] const ir::Procedure *replay() const { return journal_.replay(); }

  /// If set, gives what takes the place of a Ref of the user's, or null.
  std::function<ir::ExprPtr(const ir::Ref &, Scope &)> replacement;

private:
  struct Clone {
    const ir::Procedure *procedure = nullptr;
    /// The user's variables that it takes after its own arguments.
    std::vector<const ir::Variable *> carried;
  };

  void makeClone(const ir::Procedure &original, Body body, Clone &clone);
  static ir::ExprPtr redirect(const ir::ExprPtr &call, const Clone &clone, Scope &scope);

  const Job &job_;
  Journal journal_;
  std::map<const ir::Procedure *, Clone> clones_;
  /// Above those of the front ends.
  ir::LabelId lastLabel_ = 1 << 28;
};

} // namespace quern::lower
