#include "analysis/procedures/program_regions.h"

#include "analysis/guarded.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {

CallRegions *ProgramRegions::of(const ir::Procedure &procedure) {
  const auto [entry, added] = regions_.try_emplace(&procedure);
  if (added)
    entry->second = guarded<std::unique_ptr<CallRegions>>(
        [&] { return std::make_unique<CallRegions>(graph_, procedure, pool_); },
        [](const Obstacle &) { return nullptr; });
  return entry->second.get();
}

/// Whether a call may read what one of the chosen roots holds on entry.
bool ProgramRegions::hasIn(const ir::Procedure &procedure,
                           llvm::function_ref<bool(const Root &)> chosen) {
  CallRegions *regions = of(procedure);
  return regions == nullptr || llvm::any_of(regions->roots(), [&](const Root &root) {
           return chosen(root) &&
                  guarded<bool>([&] { return !regions->in(root).elements.is_empty(); },
                                [](const Obstacle &) { return true; });
         });
}

bool ProgramRegions::isScratch(const ir::Storage &storage) {
  const auto [entry, added] = scratch_.try_emplace(&storage);
  if (!added || storage.escapes || storage.bytes == 0 || graph_.isHandedOut(storage))
    return entry->second;
  const ir::Procedure &owner = *storage.owner;
  const auto isLive = [&](const ir::Variable *variable) {
    return variable->storage == &storage && liveness_.isLiveOnEntry(owner, *variable);
  };
  entry->second = llvm::none_of(owner.variables, isLive) ||
                  !hasIn(owner, [&](const Root &root) { return root.extent.storage == &storage; });
  return entry->second;
}

const std::vector<ProgramRegions::CallSite> &ProgramRegions::callsOf(const ir::Procedure &callee) {
  if (sites_.empty())
    for (const ir::Procedure *caller : graph_.topDown())
      ir::forEachStmt(caller->body, [&](const ir::Stmt &stmt) {
        ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
          if (const auto *call = expr->as<ir::Call>())
            sites_[call->target].push_back({caller, &stmt, call});
        });
      });
  return sites_[&callee];
}

bool ProgramRegions::reads(const ir::ExprPtr &expr, const ir::Procedure &host,
                           const ir::Variable &variable) {
  const auto meets = [&](const ir::Variable &other) {
    return other.storage == variable.storage ? Extent::of(other).overlaps(Extent::of(variable))
                                             : graph_.mayShareBlock(other, variable, host);
  };
  const auto inside = [&](const ir::ExprPtr &parent) {
    return llvm::any_of(ir::operands(*parent),
                        [&](const ir::ExprPtr &operand) { return reads(operand, host, variable); });
  };
  if (const auto *ref = expr->as<ir::Ref>())
    return meets(*ref->variable) || inside(expr);
  const auto *call = expr->as<ir::Call>();
  if (call == nullptr && expr->as<ir::ProcedureRef>() == nullptr)
    return inside(expr);
  const CallRegions *callee = call != nullptr && isKnown(*call) ? of(*call->target) : nullptr;
  if (callee == nullptr || callee->isPartial())
    return variable.storage->owner != &host || ir::isBorrowed(*variable.storage) || inside(expr);

  std::set<const ir::Storage *> passed;
  for (const auto [dummy, argument] : llvm::zip(call->target->dummies, call->arguments)) {
    const auto *ref = argument->as<ir::Ref>();
    if (ref != nullptr ? inside(argument) : reads(argument, host, variable))
      return true;
    if (ref != nullptr && meets(*ref->variable))
      passed.insert(dummy->storage);
  }
  return hasIn(*call->target, [&](const Root &root) {
    const ir::Storage *storage = root.extent.storage;
    if (storage->kind == ir::StorageKind::Dummy && storage->owner == call->target)
      return passed.contains(storage);
    return storage == variable.storage ? root.extent.overlaps(Extent::of(variable))
                                       : meets(*root.variable);
  });
}

bool ProgramRegions::isLiveAfter(const CallSite &site, const ir::Variable &variable) {
  // The rest of any other statement may read it.
  const auto *alone = site.stmt->as<ir::CallStmt>();
  return alone == nullptr || alone->call->as<ir::Call>() != site.call ||
         isLiveAfter(*site.caller, {*site.stmt}, variable);
}

bool ProgramRegions::isLiveAfter(const ir::Procedure &host, const Stretch &stretch,
                                 const ir::Variable &variable) {
  if (variable.storage->escapes)
    return true;
  const Liveness::Reach reach =
      liveness_.searchAfter(host, stretch, variable,
                            [&](const ir::ExprPtr &expr) { return reads(expr, host, variable); });
  return reach.read || (reach.exit && isLiveOnExit(host, variable));
}

bool ProgramRegions::isLiveOnExit(const ir::Procedure &procedure, const ir::Variable &variable) {
  const ir::Storage &storage = *variable.storage;
  if (procedure.kind == ir::ProcedureKind::Main)
    return graph_.hasExitHandlers();
  if (storage.escapes || storage.kind == ir::StorageKind::Pointee || graph_.isHandedOut(storage) ||
      graph_.isVisibleOutside(storage))
    return true;
  if (storage.kind == ir::StorageKind::Static)
    return !isScratch(storage);
  if (storage.owner == &procedure && !ir::isBorrowed(storage))
    return &variable == procedure.result;
  const auto [entry, added] = liveOnExit_.try_emplace({&procedure, &variable}, true);
  const auto dummy = llvm::find_if(
      procedure.dummies, [&](const ir::Variable *other) { return other->storage == &storage; });
  if (!added || graph_.hasUnknownCallers(procedure) ||
      (dummy == procedure.dummies.end() && ir::isBorrowed(storage)))
    return entry->second;
  entry->second = llvm::any_of(callsOf(procedure), [&](const CallSite &site) {
    if (dummy == procedure.dummies.end())
      return isLiveAfter(site, variable);
    const ir::ExprPtr &argument = site.call->arguments.at(dummy - procedure.dummies.begin());
    if (const auto *ref = argument->as<ir::Ref>())
      return isLiveAfter(site, *ref->variable);
    return argument->as<ir::OpaqueExpr>() != nullptr;
  });
  return entry->second;
}

Region ProgramRegions::out(const ir::Procedure &procedure, const Root &root) {
  CallRegions &regions = *of(procedure);
  std::set<const ir::Variable *> names;
  for (const Use &use : root.uses)
    if (use.access->writes)
      names.insert(use.access->place.variable);
  if (llvm::none_of(names,
                    [&](const ir::Variable *name) { return isLiveOnExit(procedure, *name); }))
    return {regions.sets().none(), !regions.isPartial()};
  return {regions.written(root).elements};
}

} // namespace quern::analysis
