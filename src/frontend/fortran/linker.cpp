#include "frontend/fortran/linker.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace quern::frontend {
namespace {

bool overlap(const ir::Variable &a, const ir::Variable &b) {
  const auto endsBefore = [](const ir::Variable &first, const ir::Variable &second) {
    const auto bytes = ir::constantBytes(first);
    return bytes && first.offset + *bytes <= second.offset;
  };
  return !endsBefore(a, b) && !endsBefore(b, a);
}

bool coincide(const ir::Variable &a, const ir::Variable &b) {
  return a.offset == b.offset && a.type == b.type && ir::constantBytes(a) == ir::constantBytes(b);
}

/// A DATA statement gives a value to bytes, and so to each variable that covers them.
void shareInitialValues(std::deque<ir::Variable> &variables) {
  std::map<const ir::Storage *, std::vector<ir::Variable>> initialised;
  for (const ir::Variable &variable : variables) {
    if (variable.storage->kind == ir::StorageKind::Constant ||
        (variable.initial.empty() && !variable.initialUnknown))
      continue;
    std::vector<ir::Variable> &givers = initialised[variable.storage];
    const auto isCopy = [&](const ir::Variable &giver) {
      return coincide(giver, variable) && giver.initial == variable.initial;
    };
    if (llvm::none_of(givers, isCopy))
      givers.push_back(variable);
  }
  for (ir::Variable &variable : variables) {
    const auto found = initialised.find(variable.storage);
    if (found == initialised.end())
      continue;
    int givers = 0;
    for (const ir::Variable &giver : found->second) {
      if (!overlap(giver, variable))
        continue;
      const bool known = ++givers == 1 && coincide(giver, variable) && !giver.initialUnknown;
      variable.initial = known ? giver.initial : std::vector<ir::ExprPtr>();
      variable.initialUnknown = !known;
    }
  }
}

void listVariables(ir::Procedure &procedure) {
  llvm::SetVector<const ir::Variable *> variables;
  const auto addNamed = [&](const ir::ExprPtr &expr) {
    if (const auto *named = expr->as<ir::Ref>())
      variables.insert(named->variable);
  };
  const auto addAllNamed = [&](const ir::ExprPtr &expr) {
    if (expr)
      ir::forEachExpr(expr, addNamed);
  };
  variables.insert_range(procedure.dummies);
  if (procedure.result != nullptr)
    variables.insert(procedure.result);
  ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
    if (const auto *loop = stmt.as<ir::Loop>())
      variables.insert(loop->index);
    ir::forEachOwnExpr(stmt, addNamed);
  });
  for (std::size_t done = 0; done < variables.size();) {
    const ir::Variable &variable = *variables[done++];
    for (const ir::Dimension &dimension : variable.shape) {
      addAllNamed(dimension.lower);
      addAllNamed(dimension.upper);
    }
    llvm::for_each(variable.initial, addAllNamed);
  }
  procedure.variables.assign(variables.begin(), variables.end());
}

} // namespace

ir::Storage &Linker::commonBlock(const std::string &name) {
  ir::Storage *&block = commonBlocks_[name];
  if (block == nullptr)
    block = &program_.storages.emplace_back(ir::Storage{ir::StorageKind::Common, name});
  return *block;
}

const ir::Variable *Linker::moduleVariable(const std::string &symbol) const {
  const auto found = moduleVariables_.find(symbol);
  return found != moduleVariables_.end() ? found->second : nullptr;
}

void Linker::defineModuleVariable(const std::string &symbol, const ir::Variable &variable) {
  moduleVariables_[symbol] = &variable;
}

void Linker::define(ir::Procedure &procedure, const std::vector<std::string> &entries) {
  procedures_.push_back(&procedure);
  if (!procedure.symbol.empty())
    definitions_[procedure.symbol].push_back({&procedure, false});
  for (const std::string &entry : entries)
    definitions_[entry].push_back({&procedure, true});
}

ir::ExprPtr Linker::call(std::string name, Target target, std::optional<ir::Type> type,
                         std::vector<ir::ExprPtr> arguments) {
  auto expr = std::make_shared<ir::Expr>(ir::Expr{
      type.value_or(ir::Type()), ir::Call{std::move(name), nullptr, std::move(arguments)}});
  references_.push_back({expr, std::move(target), type.has_value()});
  return expr;
}

ir::ExprPtr Linker::procedureRef(std::string name, Target target) {
  auto expr = std::make_shared<ir::Expr>(ir::Expr{{}, ir::ProcedureRef{std::move(name)}});
  references_.push_back({expr, std::move(target)});
  return expr;
}

void Linker::escape(Target target) { escaping_.push_back(std::move(target)); }

std::vector<Linker::Definition> Linker::definitionsOf(const Target &target) const {
  if (target.internal != nullptr)
    return {{target.internal, false}};
  const auto found = definitions_.find(target.symbol);
  return found != definitions_.end() ? found->second : std::vector<Definition>();
}

void Linker::resolve(const Reference &reference) const {
  const std::vector<Definition> definitions = definitionsOf(reference.target);
  if (definitions.size() != 1 || definitions.front().isEntry)
    return;
  ir::Procedure &target = *definitions.front().procedure;
  if (auto *named = std::get_if<ir::ProcedureRef>(&reference.expr->node)) {
    named->target = &target;
    return;
  }
  auto &call = std::get<ir::Call>(reference.expr->node);
  const bool resultsAgree =
      target.result == nullptr
          ? !reference.isFunction
          : reference.isFunction && target.result->type == reference.expr->type;
  if (resultsAgree && call.arguments.size() == target.dummies.size())
    call.target = &target;
  else
    target.escapes = true;
}

void Linker::finish() {
  for (const auto &[symbol, definitions] : definitions_)
    for (const Definition &definition : definitions)
      if (definitions.size() > 1 || definition.isEntry)
        definition.procedure->escapes = true;
  for (const Target &target : escaping_)
    for (const Definition &definition : definitionsOf(target))
      definition.procedure->escapes = true;
  for (const Reference &reference : references_)
    resolve(reference);
  shareInitialValues(program_.variables);
  for (ir::Procedure *procedure : procedures_)
    listVariables(*procedure);
}

} // namespace quern::frontend
