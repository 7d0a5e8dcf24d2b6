// The file scope of a rewritten file: the names and declarations that its added code shares.
#pragma once

#include "emit/c/outline.h"
#include "ir/edits.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace quern::emit::c {

/// A valid identifier close to `wish`, which is no keyword and for which `isTaken` is false.
std::string freshName(llvm::StringRef wish, llvm::function_ref<bool(llvm::StringRef)> isTaken);

/// `double x` or `void *x`.
std::string declarator(const std::string &type, const std::string &name);

/// The definition of the alias by which other files find a static function.
std::string defineAlias(const ir::Procedure &function);

class Unit {
public:
  Unit(const ir::Source &source, const ir::Edits &edits);

  [[nodiscard]] const Outline &outline() const { return outline_; }

  std::string type(ir::Type type);
  /// A type for accesses that may alias anything.
  std::string looseType(ir::Type type);
  /// The type with which a new procedure reaches memory that it did not declare. The front end
  /// refuses unions and packed members, so that memory has this type and its alignment.
  std::string accessType(ir::Type type);

  /// The new procedure that has this name in the IR, or null.
  [[nodiscard]] const ir::Procedure *added(llvm::StringRef name) const;
  [[nodiscard]] const std::string &nameOf(const ir::Procedure &added) const;

  /// The name of a variable or function of the user's, if the file's own declaration serves.
  /// `home` is the only file that can name it, or null.
  std::optional<std::string> ownName(const std::string &name, const ir::Source *home);
  /// Declares the linker's symbol, as a function or as bytes, and returns a name for it.
  std::string function(const std::string &symbol, const std::string &result,
                       const std::string &parameters);
  /// Declares the alias of a static function of another file, which is null unless that file has
  /// been translated too. Absent for any other function.
  std::optional<std::string> alias(const ir::Procedure &function);
  std::string bytes(const std::string &symbol);
  /// Defines an inline function of `a`, or of `a` and `b`, that returns the value of `formula`.
  std::string helper(const std::string &verb, ir::Type type, std::size_t operands,
                     const std::string &formula);
  /// A name that nothing in the file has.
  std::string reserve(llvm::StringRef wish);
  [[nodiscard]] bool isReserved(llvm::StringRef name) const { return reserved_.contains(name); }

  /// Keeps the file from compiling, with a message that names what has no form in C. Returns a
  /// stand-in for it.
  std::string refuse(const std::string &what);

  /// All that the calls above have declared.
  [[nodiscard]] const std::vector<std::string> &declarations() const { return declarations_; }

private:
  /// Adds `make(name)` to the declarations, unless it has done so for this key.
  std::string declare(const std::string &key, llvm::StringRef wish,
                      llvm::function_ref<std::string(const std::string &)> make);

  const ir::Source &source_;
  Outline outline_;
  /// The host compiler may inline code of the user's into a new procedure.
  bool callsUser_ = false;
  llvm::StringSet<> reserved_;
  llvm::StringMap<const ir::Procedure *> added_;
  std::map<const ir::Procedure *, std::string> procedureNames_;
  std::map<std::string, std::string> declared_;
  std::vector<std::string> declarations_;
};

} // namespace quern::emit::c
