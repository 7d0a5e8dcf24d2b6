#include "emit/c/scope.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::emit::c {

using ir::StorageKind;

Binding Scope::binding(const ir::Variable &variable) const {
  const ir::Storage &storage = *variable.storage;
  if (&storage == &automatic_ || storage.kind == StorageKind::Constant)
    return Binding::Local;
  if (storage.kind == StorageKind::Common || storage.kind == StorageKind::Module)
    return Binding::Users;
  if (isPrelude()) {
    const std::optional<ir::LoopSite> &site = prelude_->loop->as<ir::Loop>()->site;
    const bool unborn = variable.bornAt >= site->begin && variable.bornAt < site->end;
    return unborn || llvm::is_contained(prelude_->locals, &variable) ? Binding::Local
                                                                     : Binding::Users;
  }
  if (!llvm::is_contained(procedure_->dummies, &variable))
    return Binding::Local;
  return procedure_->takesValues && storage.owner != nullptr ? Binding::Value : Binding::Address;
}

Scope::Use &Scope::use(const ir::Variable &variable) {
  const auto [entry, isNew] = uses_.try_emplace(&variable);
  if (isNew)
    entry->second.name = isSettled_ ? fresh(variable.name) : "unnamed";
  return entry->second;
}

std::string Scope::global(std::string name) {
  taken_.insert(name);
  return name;
}

const ir::Variable *Scope::temporary(const void *owner, const std::string &name, ir::Type type) {
  return &temporaries_.try_emplace({owner, name}, ir::Variable{name, type, {}, &automatic_})
              .first->second;
}

ir::ExprPtr Scope::onEntry(const ir::Variable &array, const ir::ExprPtr &bound) {
  if (const auto known = ir::constantValue(bound))
    return ir::integer(*known);
  const ir::Variable *local = temporary(bound.get(), array.name + "_bound", ir::Int64);
  entryValues_.emplace(local, bound);
  return ir::ref(local);
}

std::string Scope::jumpTo(ir::LabelId label) {
  labels_.insert(label);
  return *this->label(label);
}

std::optional<std::string> Scope::label(ir::LabelId label) const {
  if (!labels_.contains(label))
    return std::nullopt;
  return "label_" + std::to_string(std::distance(labels_.begin(), labels_.find(label)) + 1);
}

void Scope::settle() {
  isSettled_ = true;
  for (auto &[variable, use] : uses_)
    use.name = fresh(variable->name);
}

std::string Scope::fresh(llvm::StringRef wish) {
  return global(freshName(wish, [&](llvm::StringRef name) {
    return taken_.contains(name) || unit.isReserved(name) ||
           (isPrelude() && unit.outline().identifiers.contains(name));
  }));
}

bool Scope::isCopied(const ir::Variable &dummy) const {
  // A copy of a C function may get a pointer to the very variable that it carries.
  if (procedure_ != nullptr && procedure_->takesValues && hasIndirection)
    return false;
  const auto *const found = uses_.find(&dummy);
  return isSettled_ && binding(dummy) == Binding::Address && !dummy.isArray() &&
         dummy.type.kind != ir::TypeKind::Other && !dummy.storage->escapes &&
         found != uses_.end() && !found->second.mayChange;
}

std::vector<const ir::Variable *> Scope::variables() const {
  const auto keys = llvm::make_first_range(uses_);
  return {keys.begin(), keys.end()};
}

ir::ExprPtr Scope::entryValue(const ir::Variable &variable) const {
  return entryValues_.contains(&variable) ? entryValues_.at(&variable) : nullptr;
}

} // namespace quern::emit::c
