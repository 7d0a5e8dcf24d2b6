#include "frontend/fortran/downcasts.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::frontend {
namespace {

/// Puts `object` in the place of each mark for the user's variable.
std::string withObject(llvm::StringRef text, const std::string &object) {
  std::string result;
  while (text.contains('{')) {
    result += text.split('{').first.str() + object;
    text = text.split('}').second;
  }
  return result + text.str();
}

} // namespace

const ir::Variable *Downcasts::partOf(const Object &object, const ir::Variable &dummy,
                                      ir::Pool &pool) {
  const auto part = parts_.find(&dummy);
  const auto reach = reaches_.find(object.caller);
  if (part == parts_.end() || reach == reaches_.end() || !dummy.origin)
    return nullptr;
  const Type &type = part->second;
  const bool isOwn = type.module == reach->second.host;
  if (isOwn ? reach->second.hidden.count(type.name) != 0
            : reach->second.modules.count(type.module) == 0)
    return nullptr;

  const std::string cast =
      "[" + (isOwn ? "" : type.module) + ":" + type.name + ":" + object.origin.text + "]";
  ir::Origin origin{withObject(dummy.origin->text, cast), object.origin.preconditions,
                    object.origin.operands};
  origin.isWholeBlock = dummy.origin->isWholeBlock;
  origin.preconditions.push_back(cast);
  for (const std::string &condition : dummy.origin->preconditions)
    origin.preconditions.push_back(withObject(condition, cast));
  for (const ir::Variable *known : made_[{object.caller, origin.text}])
    if (llvm::equal(known->origin->operands, origin.operands, ir::alike))
      return known;

  bool isComplete = true;
  const std::function<ir::ExprPtr(const ir::ExprPtr &)> inCaller = [&](const ir::ExprPtr &bound) {
    const auto *named = bound->as<ir::Ref>();
    if (named == nullptr)
      return ir::mapOperands(bound, inCaller);
    const ir::Variable *own = partOf(object, *named->variable, pool);
    isComplete = isComplete && own != nullptr;
    return own != nullptr ? ir::ref(own) : bound;
  };
  ir::Variable variable{object.name + "%" + llvm::StringRef(dummy.name).split('%').second.str(),
                        dummy.type};
  for (const ir::Dimension &dimension : dummy.shape)
    variable.shape.push_back({inCaller(dimension.lower), inCaller(dimension.upper)});
  if (!isComplete)
    return nullptr;
  // Data may be anywhere, as a pointer's target may. A bound is no local of a copy of the caller.
  const bool isData = dummy.storage->escapes;
  variable.storage = &pool.storages.emplace_back(
      isData
          ? ir::Storage{ir::StorageKind::Dummy, variable.name, 0, nullptr, true}
          : ir::Storage{ir::StorageKind::Static, variable.name, dummy.type.bytes, object.caller});
  variable.origin = origin;
  return made_[{object.caller, origin.text}].emplace_back(
      &pool.variables.emplace_back(std::move(variable)));
}

} // namespace quern::frontend
