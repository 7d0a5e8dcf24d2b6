#include "emit/fortran/scope.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace quern::emit {
namespace {

std::string toIdentifier(llvm::StringRef name) {
  std::string result = !name.empty() && llvm::isAlpha(name.front()) ? "" : "v";
  for (const char c : name)
    result += llvm::isAlnum(c) ? llvm::toLower(c) : '_';
  return result;
}

} // namespace

std::string Scope::variable(const ir::Variable *variable) {
  return names.try_emplace(variable, variable->name).first->second;
}

std::string Scope::intrinsic(llvm::StringRef name) {
  reserve(name);
  return *usedIntrinsics.insert(name.lower()).first;
}

std::string Scope::external(llvm::StringRef name, const External &external) {
  reserve(name);
  auto &[spelling, known] = *usedExternals.try_emplace(name.lower(), external).first;
  if (!known.result)
    known.result = external.result;
  return spelling;
}

std::string Scope::foreign(const Foreign &procedure) {
  for (const auto &[name, known] : usedForeigns)
    if (known.symbol == procedure.symbol)
      return name;
  // Procedures of one name in one file must not stand for different symbols.
  const std::string name = "quern_" +
                           llvm::utohexstr(llvm::xxh3_64bits(procedure.symbol), true).substr(0, 6) +
                           "_" + toIdentifier(procedure.symbol).substr(0, MaxNameLength / 2);
  reserve(name);
  return usedForeigns.emplace(name, procedure).first->first;
}

std::string Scope::pointer(const Pointer &procedure) {
  for (const auto &[name, known] : usedPointers)
    if (known == procedure)
      return name;
  const std::string name = "quern_callee" + std::to_string(usedPointers.size() + 1);
  reserve(name);
  variable(procedure.first);
  return usedPointers.emplace(name, procedure).first->first;
}

std::string Scope::memory(ir::Type type) {
  const std::string name = "quern_memory" + std::to_string(static_cast<int>(type.kind)) + "_" +
                           std::to_string(type.bytes);
  return usedMemories.emplace(name, type).first->first;
}

std::string Scope::jumpTo(ir::LabelId label) {
  if (!numbers.contains(label))
    numbers.emplace(label, newLabel ? newLabel() : std::to_string(numbers.size() + 1));
  return numberOf(label);
}

void Scope::reserve(llvm::StringRef name) { taken.insert(name.lower()); }

void Scope::rename(const ir::Variable *variable, const llvm::StringSet<> &alsoTaken) {
  const std::string stem = toIdentifier(variable->name);
  std::string name = stem.substr(0, MaxNameLength);
  for (int attempt = 2; alsoTaken.contains(name) || !taken.insert(name).second; ++attempt) {
    const std::string suffix = "_" + std::to_string(attempt);
    name = stem.substr(0, MaxNameLength - suffix.size()) + suffix;
  }
  names[variable] = name;
}

std::string Scope::numberOf(ir::LabelId label) const {
  const auto found = numbers.find(label);
  return found == numbers.end() ? "" : found->second;
}

std::vector<const ir::Variable *> Scope::variables() const {
  const auto keys = llvm::make_first_range(names);
  return {keys.begin(), keys.end()};
}

} // namespace quern::emit
