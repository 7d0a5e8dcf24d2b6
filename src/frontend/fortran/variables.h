// Makes the Variables and Storages for the names of one file, each when it is first used.
#pragma once

#include "frontend/fortran/linker.h"
#include "frontend/fortran/survey.h"
#include "frontend/fortran/symbols.h"

#include <functional>

namespace quern::frontend {

class Variables {
public:
  /// Translates a scalar expression of a declaration, or gives null.
  using Translate = std::function<ir::ExprPtr(const parser::Expr &)>;

  Variables(const ir::Source &source, Linker &linker, Translate translate)
      : source_(source), linker_(linker), translate_(std::move(translate)) {}

  /// Makes `scope` the current one. `procedure` is null for a module or BLOCK DATA. A host is
  /// entered before its internal procedures, which then share its Variables.
  void enter(const Scope &scope, const ScopeFacts &facts, Declarations declarations,
             ir::Procedure *procedure);
  [[nodiscard]] const Scope &scope() const { return *current_; }

  /// Null unless the symbol is a variable or a constant that lives outside any construct.
  const ir::Variable *find(const Symbol *symbol);
  void escape(const Symbol *symbol);
  const ir::Variable *temporary(ir::Type type);
  /// The body of a statement function that `scope` defines, or null.
  [[nodiscard]] const parser::Expr *statementFunction(const Scope &scope,
                                                      const std::string &name) const;

private:
  struct Owner {
    ir::Procedure *procedure = nullptr;
    Declarations declarations;
    bool isRecursive = false;
    /// The results of a function and of its entries are one block.
    ir::Storage *results = nullptr;
  };
  struct Placement {
    ir::Storage *storage = nullptr;
    std::int64_t offset = 0;
    bool isExact = true;
  };

  void place(const SharedBlock &block);
  ir::Variable &declare(const Entity &entity);
  ir::Storage &newStorage(const Entity &entity, std::int64_t bytes, bool isEquivalence);
  void addShape(const Entity &entity, ir::Variable &variable);
  void addInitial(const Entity &entity, ir::Variable &variable);
  std::vector<ir::ExprPtr> initialValues(const Entity &entity, const ir::Variable &variable);
  bool foldsExactly(const std::vector<const Symbol *> &named);

  const ir::Source &source_;
  Linker &linker_;
  Translate translate_;
  const Scope *current_ = nullptr;
  std::map<const Scope *, Owner> owners_;
  std::map<const Symbol *, Placement> placements_;
  std::map<const Symbol *, ir::Variable *> variables_;
  int temporaries_ = 0;
};

} // namespace quern::frontend
