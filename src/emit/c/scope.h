// The variables and labels of one new procedure or one prelude.
//
// Code is printed twice. The first time, the scope only learns what the code uses and how, and the
// text is thrown away. Names and declarations follow from that.
#pragma once

#include "emit/c/unit.h"

#include <llvm/ADT/MapVector.h>

namespace quern::emit::c {

/// What a variable's name stands for in C.
enum class Binding : std::uint8_t {
  Local,   ///< An object that the added code declares.
  Value,   ///< A parameter that holds the value.
  Address, ///< A parameter that points to it, or to its first element.
  Users,   ///< Memory that the user's code declares.
};

class Scope {
public:
  struct Use {
    std::string name;
    /// The code assigns it, or hands out its address.
    bool mayChange = false;
  };

  Scope(Unit &unit, const ir::Procedure &procedure) : unit(unit), procedure_(&procedure) {}
  Scope(Unit &unit, const ir::Prelude &prelude) : unit(unit), prelude_(&prelude) {}

  [[nodiscard]] Binding binding(const ir::Variable &variable) const;
  /// Notes a use.
  Use &use(const ir::Variable &variable);
  /// Notes a name at file scope that no local may hide, and returns it.
  std::string global(std::string name);
  /// A local for the emitter's own use. The same owner and name give the same one.
  const ir::Variable *temporary(const void *owner, const std::string &name, ir::Type type);
  /// A local that holds the value that `bound`, of an array, had on entry.
  ir::ExprPtr onEntry(const ir::Variable &array, const ir::ExprPtr &bound);
  std::string jumpTo(ir::LabelId label);
  /// Absent if nothing jumps to it.
  [[nodiscard]] std::optional<std::string> label(ir::LabelId label) const;

  /// Ends the first printing.
  void settle();
  std::string fresh(llvm::StringRef wish);

  [[nodiscard]] bool isPrelude() const { return prelude_ != nullptr; }
  /// Whether a scalar that comes by address is read once, on entry, into a local of its name.
  [[nodiscard]] bool isCopied(const ir::Variable &dummy) const;
  /// In order of first use.
  [[nodiscard]] std::vector<const ir::Variable *> variables() const;
  /// The value of a local that `onEntry` made, or null.
  [[nodiscard]] ir::ExprPtr entryValue(const ir::Variable &variable) const;

  Unit &unit;
  /// Its subscripts may run on from one row of an array into the next.
  bool crossesRows = false;
  /// It follows a pointer or calls a procedure, and so may reach a dummy under another name.
  bool hasIndirection = false;

private:
  const ir::Procedure *procedure_ = nullptr;
  const ir::Prelude *prelude_ = nullptr;
  bool isSettled_ = false;
  llvm::MapVector<const ir::Variable *, Use> uses_;
  llvm::StringSet<> taken_;
  std::set<ir::LabelId> labels_;
  ir::Storage automatic_;
  std::map<std::pair<const void *, std::string>, ir::Variable> temporaries_;
  std::map<const ir::Variable *, ir::ExprPtr> entryValues_;
};

} // namespace quern::emit::c
