#include "report/names.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace quern::report {

bool isGenerated(const ir::Variable *variable) {
  if (variable == nullptr || variable->storage->owner == nullptr)
    return false;
  const llvm::StringRef name = variable->name;
  const bool isFortran = variable->storage->owner->source->language == ir::Language::Fortran;
  return name == "q_term" || (variable->bornAt && name.starts_with(isFortran ? "q_" : "quern_"));
}

std::string quoted(const ir::Variable *variable) {
  if (variable == nullptr)
    return "";
  if (isGenerated(variable))
    return variable->isArray() ? "a temporary array" : "an intermediate result";
  static const llvm::Regex inquiry("^(.+)_((size|lbound|ubound)[0-9]+|present)$");
  llvm::SmallVector<llvm::StringRef> parts;
  if (variable->origin && variable->origin->text.starts_with('$') &&
      inquiry.match(variable->name, &parts))
    return (parts[2] == "present" ? "the presence of '" : "a bound of '") + parts[1].str() + "'";
  return "'" + variable->name + "'";
}

} // namespace quern::report
