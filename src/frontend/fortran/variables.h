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

  /// Gives a new variable its origin, and its shape if a descriptor holds that.
  using Describe = std::function<void(const Entity &, ir::Variable &)>;

  Variables(const ir::Source &source, Linker &linker, Translate translate, Describe describe)
      : source_(source), linker_(linker), translate_(std::move(translate)),
        describe_(std::move(describe)) {}

  /// Makes `scope` the current one. `procedure` is null for a module or BLOCK DATA. A host is
  /// entered before its internal procedures, which then share its Variables.
  void enter(const Scope &scope, const ScopeFacts &facts, Declarations declarations,
             ir::Procedure *procedure);
  /// Makes the locals of a BLOCK construct known, which starts at `offset` in the current scope.
  void addBlock(const Scope &scope, std::size_t offset);
  [[nodiscard]] const Scope &scope() const { return *current_; }
  [[nodiscard]] ir::Procedure *procedure() const { return owners_.at(current_).procedure; }
  [[nodiscard]] ir::Procedure *ownerOf(const Entity &local) const {
    return owners_.at(local.owner).procedure;
  }
  /// The module that the current scope is in, if any.
  [[nodiscard]] const std::string &module() const { return module_; }
  void setModule(std::string name) { module_ = std::move(name); }

  /// Null unless the symbol is a variable or a constant that lives outside any construct but
  /// a BLOCK.
  const ir::Variable *find(const Symbol *symbol);
  /// Lets the name of a local stand for `variable`, or if that is null for a new one. Returns what
  /// it stood for.
  ir::Variable *exchange(const Entity &local, ir::Variable *variable);
  /// An integer that holds the address in a dummy procedure or a named procedure pointer. Null for
  /// any other symbol.
  const ir::Variable *procedureAddress(const Symbol *symbol);
  void escape(const Symbol *symbol);
  ir::Variable &temporary(const std::string &name, ir::Type type, std::size_t bornAt);
  /// Whether it is in COMMON or EQUIVALENCE.
  [[nodiscard]] bool sharesStorage(const Entity &entity) const {
    return linker_.sharesStorage(entity.moduleSymbol) || placements_.count(entity.declared) != 0;
  }

  /// Notes that a scalar keeps the value that it had on entry to its procedure.
  void markStable(const ir::Variable &variable) { stable_.insert(&variable); }
  /// Whether the expressions that place the elements of an array keep their values.
  [[nodiscard]] bool hasStableStrides(const ir::Variable &array) const;
  /// The bounds of an explicit-shape array. One whose expression may change is copied on entry.
  const std::vector<ir::Dimension> &boundsOnEntry(const ir::Variable &array);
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
    /// For a BLOCK construct, where it starts.
    std::optional<std::size_t> bornAt;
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
  [[nodiscard]] bool isStable(const ir::ExprPtr &bound) const;
  bool foldsExactly(const std::vector<const Symbol *> &named);

  const ir::Source &source_;
  Linker &linker_;
  Translate translate_;
  Describe describe_;
  std::string module_;
  const Scope *current_ = nullptr;
  std::map<const Scope *, Owner> owners_;
  std::map<const Symbol *, Placement> placements_;
  std::map<const Symbol *, ir::Variable *> variables_;
  std::map<const Symbol *, const ir::Variable *> procedureAddresses_;
  std::set<const ir::Variable *> stable_;
  std::map<const ir::Variable *, std::vector<ir::Dimension>> boundsOnEntry_;
};

} // namespace quern::frontend
