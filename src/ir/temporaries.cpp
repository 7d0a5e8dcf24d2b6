#include "ir/temporaries.h"

#include "ir/build.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::ir {
namespace {

/// No function of the user's has this name.
constexpr const char *Undefined = "(undefined)";

const Intrinsic *undefinedIn(const Stmt &stmt) {
  const auto *assignment = stmt.as<Assign>();
  const auto *value = assignment != nullptr ? assignment->value->as<Intrinsic>() : nullptr;
  return value != nullptr && value->spelling == Undefined ? value : nullptr;
}

} // namespace

Stmt allocation(const Variable &array, bool isCostly) {
  return assign(ref(&array),
                make(array.type, Intrinsic{IntrinsicOp::Other, Undefined, {logical(isCostly)}}));
}

const Variable *allocatedBy(const Stmt &stmt) {
  return undefinedIn(stmt) != nullptr ? stmt.as<Assign>()->target->as<Ref>()->variable : nullptr;
}

bool allocates(const LoopSite &site, const Variable &array) {
  return llvm::any_of(site.before, [&](const Stmt &stmt) { return allocatedBy(stmt) == &array; });
}

bool hasCostlyAllocation(const LoopSite &site) {
  return llvm::any_of(site.before, [](const Stmt &stmt) {
    const Intrinsic *value = undefinedIn(stmt);
    return value != nullptr && value->arguments.front()->as<IntLiteral>()->value != 0;
  });
}

} // namespace quern::ir
