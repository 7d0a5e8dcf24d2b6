// The names and labels of one procedure or BLOCK construct.
//
// Code is printed twice. The first time, the scope only learns what the code uses, and the text is
// thrown away. Names that clash with none of that are then chosen for the second time.
#pragma once

#include "ir/program.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

#include <functional>
#include <map>

namespace quern::emit {

inline constexpr std::size_t MaxNameLength = 63;

class Scope {
public:
  struct External {
    /// Absent for a subroutine.
    std::optional<ir::Type> result;
    const ir::Procedure *target = nullptr;
  };

  /// A procedure that is known by its linker's name. An argument that it takes is a value.
  struct Foreign {
    std::string symbol;
    std::optional<ir::Type> result;
    std::vector<ir::Type> arguments;
  };
  /// A procedure pointer that is set on entry, to the address in a variable.
  using Pointer = std::pair<const ir::Variable *, std::optional<ir::Type>>;

  /// Prints a Ref to a variable that has an origin. Null where such a variable goes by its name.
  std::function<std::string(const ir::Ref &)> reach;
  /// Gives a label that the user's code lacks. Null where there is no such code.
  std::function<std::string()> newLabel;
  /// The arrays that a statement allocates.
  std::set<const ir::Variable *> allocated;

  // Each of these notes a use, and returns what to print.
  std::string variable(const ir::Variable *variable);
  std::string intrinsic(llvm::StringRef name);
  std::string external(llvm::StringRef name, const External &external);
  std::string foreign(const Foreign &procedure);
  std::string pointer(const Pointer &procedure);
  /// An array whose element k lies at the address k times its size.
  std::string memory(ir::Type type);
  std::string jumpTo(ir::LabelId label);

  /// Keeps `rename` from choosing a name.
  void reserve(llvm::StringRef name);
  /// Gives a variable a valid name close to its own, unlike any reserved name, any procedure's and
  /// any in `alsoTaken`.
  void rename(const ir::Variable *variable, const llvm::StringSet<> &alsoTaken = {});

  /// Empty if nothing jumps to the label.
  [[nodiscard]] std::string numberOf(ir::LabelId label) const;
  /// In order of first use.
  [[nodiscard]] std::vector<const ir::Variable *> variables() const;
  [[nodiscard]] const std::set<std::string> &intrinsics() const { return usedIntrinsics; }
  [[nodiscard]] const std::map<std::string, External> &externals() const { return usedExternals; }
  [[nodiscard]] const std::map<std::string, Foreign> &foreigns() const { return usedForeigns; }
  [[nodiscard]] const std::map<std::string, Pointer> &pointers() const { return usedPointers; }

  [[nodiscard]] const std::map<std::string, ir::Type> &memories() const { return usedMemories; }

private:
  std::map<std::string, ir::Type> usedMemories;
  std::map<std::string, Foreign> usedForeigns;
  std::map<std::string, Pointer> usedPointers;
  llvm::MapVector<const ir::Variable *, std::string> names;
  std::map<ir::LabelId, std::string> numbers;
  // These three hold lower case.
  std::set<std::string> usedIntrinsics;
  std::map<std::string, External> usedExternals;
  llvm::StringSet<> taken;
};

} // namespace quern::emit
