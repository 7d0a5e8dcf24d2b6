#include "lower/threads/copier.h"

#include "ir/tables.h"
#include "ir/walk.h"
#include "lower/lanes/lanes.h"
#include "lower/threads/ends.h"
#include "plan/outlining.h"

#include <llvm/ADT/ScopeExit.h>

namespace quern::lower {
namespace {

using ir::StorageKind;

class CloneScope final : public Scope {
public:
  CloneScope(const Job &job, const ir::Procedure &original) : job_(job), original_(original) {}

  const ir::Variable *variable(const ir::Variable &original) override {
    const ir::Storage &storage = *original.storage;
    const bool isOwn = storage.owner == &original_ && !job_.plan.largeScratch.contains(&storage);
    const bool isGlobal =
        storage.kind == StorageKind::Constant ||
        (storage.kind == StorageKind::Common && !plan::sharingOf(original, job_.facts));
    if (isGlobal ||
        (isOwn && storage.kind == StorageKind::Static && !job_.facts.scratch.contains(&storage)))
      return &original;
    const Key key{&storage, original.offset};
    if (const auto found = names_.find(key); found != names_.end())
      return found->second;
    const StorageKind kind =
        isOwn && storage.kind != StorageKind::Dummy ? StorageKind::Automatic : StorageKind::Dummy;
    const auto shape = rename(isOwn ? original.shape : openEnded(original.shape),
                              [&](const ir::Variable &bound) { return variable(bound); });
    if (!isOwn)
      carried.push_back(&original);
    const ir::Variable *copy = job_.addVariable(original.name, original.type, kind, shape);
    // In C, a dummy that has an owner is a value.
    if (isOwn)
      copy->storage->owner = &original_;
    return names_[key] = copy;
  }

  std::vector<const ir::Variable *> carried;

private:
  using Key = std::pair<const ir::Storage *, std::int64_t>;

  const Job &job_;
  const ir::Procedure &original_;
  std::map<Key, const ir::Variable *> names_;
};

/// A prelude's code, in the names of `scope`, with a jump to `skip` for each Return.
ir::Block adapt(const ir::Prelude &prelude, ir::LabelId skip, Scope &scope) {
  ir::Block result = prelude.body;
  ir::editEachStmt(result, [&](ir::Stmt &stmt) {
    const auto name = [&](const ir::Variable &variable) {
      return llvm::is_contained(prelude.locals, &variable) ? &variable : scope.variable(variable);
    };
    stmt = stmt.as<ir::Return>() != nullptr
               ? ir::statement(ir::Goto{skip})
               : ir::mapOperands(stmt, [&](const ir::ExprPtr &expr) { return rename(expr, name); });
    if (auto *loop = std::get_if<ir::Loop>(&stmt.node))
      loop->index = name(*loop->index);
  });
  return result;
}

} // namespace

void Scope::add(const ir::Stmt & /*original*/, ir::Stmt copy, ir::Block &into) {
  into.push_back(std::move(copy));
}

void Copier::nameVariables(llvm::ArrayRef<ir::Stmt> code, Scope &scope) const {
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (!job_.facts.executed.contains(&stmt))
      return;
    if (const auto *loop = stmt.as<ir::Loop>())
      scope.variable(*loop->index);
    ir::forEachOwnExpr(stmt, job_.facts.readsTables, [&](const ir::ExprPtr &expr) {
      if (const auto *ref = expr->as<ir::Ref>(); ref != nullptr && !ref->base)
        scope.variable(*ref->variable);
    });
  });
}

void Copier::makeClone(const ir::Procedure &original, Body body, Clone &clone) {
  ir::Procedure &procedure =
      job_.addProcedure("_" + original.name.substr(0, 20) + "_" + std::to_string(job_.added.size()),
                        "A copy of " + original.name + " for the threads of that loop.");
  procedure.takesValues = original.takesValues;
  // A procedure that calls itself carries nothing.
  clone.procedure = &procedure;
  CloneScope scope(job_, original);
  for (const ir::Variable *dummy : original.dummies)
    procedure.dummies.push_back(scope.variable(*dummy));
  if (original.result != nullptr)
    procedure.result = scope.variable(*original.result);
  nameVariables(original.body, scope);
  procedure.body = body(scope);
  peelEnds(procedure.body, job_);
  for (const ir::Variable *variable : scope.carried)
    procedure.dummies.push_back(scope.variable(*variable));
  clone.carried = scope.carried;
}

ir::ExprPtr Copier::redirect(const ir::ExprPtr &call, const Clone &clone, Scope &scope) {
  std::vector<ir::ExprPtr> arguments = call->as<ir::Call>()->arguments;
  for (const ir::Variable *variable : clone.carried)
    arguments.push_back(ir::ref(scope.variable(*variable)));
  return ir::make(call->type, ir::Call{clone.procedure->name, clone.procedure, arguments,
                                       call->as<ir::Call>()->byValue});
}

ir::ExprPtr Copier::callCopy(const ir::ExprPtr &call, Body body, Scope &scope) {
  Clone clone;
  makeClone(*call->as<ir::Call>()->target, body, clone);
  return redirect(
      ir::mapOperands(call, [&](const ir::ExprPtr &operand) { return copy(operand, scope); }),
      clone, scope);
}

ir::ExprPtr Copier::copy(const ir::ExprPtr &expr, Scope &scope) {
  if (const auto *ref = expr->as<ir::Ref>(); ref != nullptr && replacement)
    if (ir::ExprPtr other = replacement(*ref, scope))
      return other;
  if (const auto *ref = expr->as<ir::Ref>(); ref != nullptr && job_.facts.readsTables)
    if (const ir::ExprPtr general = ir::inTables(*ref))
      return copy(general, scope);
  ir::ExprPtr result =
      ir::mapOperands(expr, [&](const ir::ExprPtr &operand) { return copy(operand, scope); });
  if (result->as<ir::Ref>() != nullptr)
    return renameHead(result,
                      [&](const ir::Variable &original) { return scope.variable(original); });
  const auto *call = result->as<ir::Call>();
  if (call == nullptr || !job_.plan.clones.contains(call->target))
    return result;
  const auto [entry, isNew] = clones_.try_emplace(call->target);
  if (isNew)
    makeClone(
        *call->target, [&](Scope &own) { return copy(call->target->body, own); }, entry->second);
  return redirect(result, entry->second, scope);
}

ir::Block Copier::copy(const ir::Block &block, Scope &scope) {
  return copy(block, job_.facts.reports.contains(&block), scope);
}

ir::Block Copier::copy(llvm::ArrayRef<ir::Stmt> code, bool isReport, Scope &scope) {
  nameVariables(code, scope);
  ir::Block result;
  if (isReport) {
    result.push_back(ir::statement(ir::Comment{"Only the earliest failing iteration reports."}));
    result.push_back(callStatement("quern_await_turn", {}));
  }
  // Where in the result the output statement starts that is being kept.
  std::optional<std::size_t> kept;
  // For the last statement that an inner prelude skips, the labels that follow it.
  std::multimap<const ir::Stmt *, ir::LabelId> skips;
  for (const ir::Stmt &stmt : code) {
    const llvm::scope_exit land([&] {
      for (const auto &[last, label] : llvm::make_range(skips.equal_range(&stmt)))
        result.push_back(ir::statement(ir::Label{label}));
    });
    if (const auto inner = job_.inner.find(&stmt);
        inner != job_.inner.end() && job_.facts.executed.contains(&stmt))
      for (const auto &[prelude, last] : inner->second) {
        llvm::append_range(result, adapt(prelude, ++lastLabel_, scope));
        if (last != nullptr)
          skips.emplace(last, lastLabel_);
      }
    if (!stmt.as<ir::Label>() && !job_.facts.executed.contains(&stmt))
      continue;
    if (const auto report = job_.facts.distantReports.find(&stmt);
        report != job_.facts.distantReports.end()) {
      llvm::copy_if(copy(report->second, true, scope), std::back_inserter(result),
                    [](const ir::Stmt &part) { return !part.as<ir::Label>(); });
      continue;
    }
    for (const ir::Stmt &check : plan::checksBefore(stmt, job_.facts))
      result.push_back(
          ir::mapOperands(check, [&](const ir::ExprPtr &test) { return copy(test, scope); }));
    ir::Stmt copied =
        ir::mapOperands(stmt, [&](const ir::ExprPtr &operand) { return copy(operand, scope); });
    if (auto *branch = std::get_if<ir::If>(&copied.node)) {
      branch->then = copy(stmt.as<ir::If>()->then, scope);
      branch->otherwise = copy(stmt.as<ir::If>()->otherwise, scope);
    } else if (auto *loop = std::get_if<ir::Loop>(&copied.node)) {
      loop->index = scope.variable(*loop->index);
      loop->body = copy(stmt.as<ir::Loop>()->body, scope);
    } else if (auto *repeat = std::get_if<ir::While>(&copied.node)) {
      repeat->body = copy(stmt.as<ir::While>()->body, scope);
    }
    if (job_.facts.keptOutput.contains(&stmt))
      kept = result.size();
    if (plan::Lanes *lanes = plan::lanesOf(stmt, job_.plan))
      addInnerLanes(*lanes, std::move(copied), job_, *this, scope, result);
    else
      scope.add(stmt, std::move(copied), result);
    if (const auto *output = stmt.as<ir::Output>(); kept && output != nullptr &&
                                                    output->kind != ir::OutputKind::Head &&
                                                    output->kind != ir::OutputKind::Items) {
      const ir::Block keeping = journal_.keep(llvm::ArrayRef(result).drop_front(*kept));
      result.resize(*kept);
      llvm::append_range(result, keeping);
      kept.reset();
    }
  }
  return result;
}

} // namespace quern::lower
