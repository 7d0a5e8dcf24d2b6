#include "frontend/fortran/linker.h"

#include "frontend/fortran/linear.h"
#include "ir/build.h"
#include "ir/relays.h"
#include "ir/variables.h"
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

void Linker::defineModuleVariable(const std::string &symbol, const ir::Variable &variable,
                                  bool sharesStorage) {
  moduleVariables_[symbol] = &variable;
  if (sharesStorage)
    sharing_.insert(symbol);
}

ir::Storage &Linker::moduleStorage(const std::string &key, const ir::Storage &first) {
  ir::Storage *&storage = moduleStorages_[key];
  if (storage == nullptr)
    storage = &program_.storages.emplace_back(first);
  return *storage;
}

void Linker::addModulePart(const ir::Variable &variable, std::string module, std::string name) {
  moduleParts_[&variable] = {std::move(module), std::move(name)};
}

void Linker::setInterface(ir::Procedure &procedure, Interface interface) {
  for (const Parameter &parameter : interface.parameters)
    if (parameter.isFixed)
      procedure.dummies.push_back(parameter.variable);
  interfaces_[&procedure] = std::move(interface);
}

void Linker::define(ir::Procedure &procedure, const std::vector<std::string> &entries) {
  procedures_.push_back(&procedure);
  if (!procedure.symbol.empty())
    definitions_[procedure.symbol].push_back({&procedure, false});
  for (const std::string &entry : entries)
    definitions_[entry].push_back({&procedure, true});
}

void Linker::undefine(const ir::Procedure &procedure) {
  for (auto &[symbol, definitions] : definitions_)
    llvm::erase_if(definitions, [&](const Definition &definition) {
      return definition.procedure == &procedure;
    });
}

ir::ExprPtr Linker::call(std::string name, Target target, std::optional<ir::Type> type,
                         Arguments arguments) {
  ir::Call call{std::move(name)};
  for (const Arguments::Value &argument : arguments.values)
    call.arguments.push_back(argument.value);
  auto expr = std::make_shared<ir::Expr>(ir::Expr{type.value_or(ir::Type()), std::move(call)});
  references_.push_back({expr, std::move(target), type.has_value(), std::move(arguments)});
  return expr;
}

ir::ExprPtr Linker::procedureRef(std::string name, Target target, ir::Type type) {
  auto expr = std::make_shared<ir::Expr>(ir::Expr{type, ir::ProcedureRef{std::move(name)}});
  references_.push_back({expr, std::move(target)});
  return expr;
}

ir::ExprPtr Linker::indirectCall(const ir::Variable &address, std::optional<ir::Type> type,
                                 Arguments arguments, const ir::Source &source,
                                 ir::Location location) {
  const std::string name = address.name.substr(address.name.rfind('%') + 1);
  ir::Call call{name, nullptr, {ir::unary(ir::UnaryOp::Parentheses, ir::ref(&address))}};
  for (const Arguments::Value &argument : arguments.values)
    call.arguments.push_back(argument.value);
  ir::Procedure &dispatcher = ir::addDispatcher(program_, source, location, call.name,
                                                call.arguments, type.value_or(ir::Type()));
  dispatcher.isReshaped = arguments.isReshaped;
  for (const auto &[argument, dummy] :
       llvm::zip(arguments.values, llvm::drop_begin(dispatcher.dummies)))
    argument.value = ir::forwarded(*dummy);
  dispatchers_.emplace_back(&dispatcher, std::move(arguments));
  call.target = &dispatcher;
  return ir::make(type.value_or(ir::Type()), std::move(call));
}

void Linker::addBranches() {
  llvm::SetVector<ir::Procedure *> named;
  for (const Reference &reference : references_)
    if (ir::Procedure *target = targetOf(reference);
        target != nullptr && reference.expr->as<ir::ProcedureRef>() != nullptr) {
      named.insert(target);
      target->isLocalToFile |= reference.target.isPrivate;
    }
  for (const auto &[dispatcher, arguments] : dispatchers_)
    for (ir::Procedure *target : named) {
      const Interface &interface = interfaces_.at(target);
      const auto type =
          dispatcher->result != nullptr ? std::optional(dispatcher->result->type) : std::nullopt;
      if (interface.count == arguments.count && !interface.hasRecursiveHost)
        ir::addBranch(*dispatcher, procedureRef(target->name, {{}, target}, ir::Int64),
                      call(target->name, {{}, target}, type, arguments));
    }
}

void Linker::describeForeign(const Reference &reference) {
  auto &call = std::get<ir::Call>(reference.expr->node);
  const std::string &symbol = reference.target.symbol;
  const std::vector<Arguments::Value> &values = reference.arguments.values;
  const bool isPlain = llvm::all_of(llvm::enumerate(values), [](const auto &entry) {
    return entry.value().key == std::to_string(entry.index());
  });
  if (!isPlain || reference.arguments.hasResult || symbol.find("_MOD_") != std::string::npos ||
      llvm::is_contained(symbol, '%')) {
    // No C function fits a call that names its own callee.
    call.arguments.push_back(ir::make({}, ir::ProcedureRef{call.name}));
    return;
  }
  if (symbol == call.name + "_" &&
      llvm::none_of(values, [](const Arguments::Value &value) { return value.isValue; }))
    return;
  call.name = symbol;
  call.byValue = true;
  for (const auto &[argument, given] : llvm::zip(call.arguments, values))
    if (!given.isValue && argument->as<ir::Ref>() == nullptr)
      argument = ir::make(argument->type,
                          ir::Intrinsic{ir::IntrinsicOp::Other, ir::ByAddress, {argument}});
}

ir::ExprPtr Linker::resultExtent(Target target, Arguments arguments, std::size_t dimension) {
  auto expr = std::make_shared<ir::Expr>(ir::Expr{
      ir::Int64, ir::OpaqueExpr{"a function result whose size its arguments do not give"}});
  resultExtents_.push_back({{expr, std::move(target), false, std::move(arguments)}, dimension});
  return expr;
}

void Linker::escape(Target target) { escaping_.push_back(std::move(target)); }

std::vector<Linker::Definition> Linker::definitionsOf(const Target &target) const {
  if (target.internal != nullptr)
    return {{target.internal, false}};
  const auto binding = overrides_.find(target.symbol);
  const bool isSingle = binding != overrides_.end() && binding->second.size() == 1;
  const auto found = definitions_.find(isSingle ? *binding->second.begin() : target.symbol);
  return found != definitions_.end() ? found->second : std::vector<Definition>();
}

ir::Procedure *Linker::targetOf(const Reference &reference) const {
  const std::vector<Definition> definitions = definitionsOf(reference.target);
  return definitions.size() == 1 && !definitions.front().isEntry ? definitions.front().procedure
                                                                 : nullptr;
}

void Linker::resolve(const Reference &reference) {
  ir::Procedure *target = targetOf(reference);
  if (target == nullptr)
    return;
  if (auto *named = std::get_if<ir::ProcedureRef>(&reference.expr->node)) {
    named->target = target;
    return;
  }
  const Interface &interface = interfaces_.at(target);
  const Arguments &given = reference.arguments;
  const bool resultsAgree =
      target->result == nullptr
          ? !reference.isFunction
          : reference.isFunction && target->result->type == reference.expr->type;
  std::vector<ir::ExprPtr> arguments;
  for (const ir::Variable *dummy : target->dummies) {
    const auto parameter = llvm::find_if(
        interface.parameters, [&](const Parameter &known) { return known.variable == dummy; });
    const auto found = llvm::find_if(
        given.values, [&](const Arguments::Value &value) { return value.key == parameter->key; });
    if (found != given.values.end() && !(found->isLone && dummy->isArray()))
      arguments.push_back(found->value);
    const auto object = given.polymorphic.find(parameter->key.substr(0, parameter->key.find('%')));
    if (found == given.values.end() && object != given.polymorphic.end())
      if (const ir::Variable *part = downcasts_.partOf(object->second, *dummy, program_))
        arguments.push_back(ir::ref(part));
  }

  auto &call = std::get<ir::Call>(reference.expr->node);
  if (resultsAgree && given.count == interface.count && given.isReshaped == target->isReshaped &&
      arguments.size() == target->dummies.size()) {
    call.target = target;
    call.arguments = std::move(arguments);
    return;
  }
  target->escapes = true;
  call.target = nullptr;
  call.arguments.clear();
  for (const Arguments::Value &argument : given.values)
    call.arguments.push_back(argument.value);
  if (target->isReshaped)
    call.arguments.push_back(
        std::make_shared<ir::Expr>(ir::Expr{{}, ir::ProcedureRef{call.name, target}}));
}

void Linker::resolve(const ResultExtent &extent) const {
  const ir::Procedure *target = targetOf(extent.call);
  if (target == nullptr)
    return;
  const Arguments &given = extent.call.arguments;
  std::map<const ir::Variable *, ir::ExprPtr> passed;
  const ir::Variable *result = nullptr;
  for (const Parameter &parameter : interfaces_.at(target).parameters) {
    if (parameter.key == std::to_string(given.count))
      result = parameter.variable;
    for (const Arguments::Value &argument : given.values)
      if (argument.key == parameter.key && !parameter.variable->isArray() &&
          argument.value->type == parameter.variable->type && !ir::hasCall(argument.value))
        passed[parameter.variable] = argument.value;
  }
  if (result == nullptr || extent.dimension >= result->shape.size())
    return;
  bool isKnown = true;
  const std::function<ir::ExprPtr(const ir::ExprPtr &)> inCaller = [&](const ir::ExprPtr &expr) {
    if (const auto value = ir::constantValue(expr))
      return ir::integer(*value, expr->type);
    const auto *named = expr->as<ir::Ref>();
    if (named != nullptr && passed.count(named->variable) != 0)
      return passed.at(named->variable);
    isKnown = isKnown && named == nullptr && expr->as<ir::OpaqueExpr>() == nullptr;
    return ir::mapOperands(expr, inCaller);
  };
  const ir::ExprPtr lower = inCaller(result->shape[extent.dimension].lower);
  const ir::ExprPtr upper = inCaller(result->shape[extent.dimension].upper);
  if (isKnown)
    *extent.call.expr = *ir::convert(countOf(lower, upper, ir::integer(1)), ir::Int64);
}

bool Linker::addUsedParameters() {
  // An internal procedure may be the only one to use a dummy of its host's.
  std::set<const ir::Variable *> used;
  for (ir::Procedure *procedure : procedures_) {
    ir::listVariables(*procedure);
    used.insert(procedure->variables.begin(), procedure->variables.end());
  }
  bool grew = false;
  for (ir::Procedure *procedure : procedures_) {
    const std::size_t before = procedure->dummies.size();
    procedure->dummies.clear();
    for (const Parameter &parameter : interfaces_.at(procedure).parameters)
      if (used.count(parameter.variable) != 0)
        procedure->dummies.push_back(parameter.variable);
    grew |= procedure->dummies.size() != before;
  }
  return grew;
}

/// A procedure cannot import from its own module, but it can name what its callees there use.
/// What it cannot name must not count as importable.
void Linker::offerModuleParts(ir::Procedure &procedure) const {
  const Interface &interface = interfaces_.at(&procedure);
  if (interface.module.empty())
    return;
  llvm::SetVector<const ir::Procedure *> reached;
  reached.insert(&procedure);
  for (std::size_t done = 0; done < reached.size(); ++done)
    ir::forEachStmt(reached[done]->body, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        if (const auto *call = expr->as<ir::Call>(); call && call->target != nullptr)
          reached.insert(call->target);
      });
    });
  for (const ir::Procedure *callee : llvm::drop_begin(reached))
    for (const ir::Variable *variable : callee->variables) {
      const auto part = moduleParts_.find(variable);
      if (part == moduleParts_.end() || part->second.first != interface.module ||
          llvm::is_contained(procedure.variables, variable))
        continue;
      if (interface.hidden.count(part->second.second) == 0)
        procedure.variables.push_back(variable);
      else if (variable->origin)
        const_cast<ir::Variable *>(variable)->origin->module.clear();
    }
}

void Linker::finish(bool hasAllTypes) {
  if (!hasAllTypes)
    overrides_.clear();
  for (const ResultExtent &extent : resultExtents_)
    resolve(extent);
  for (const auto &[symbol, definitions] : definitions_)
    for (const Definition &definition : definitions)
      if (definitions.size() > 1 || definition.isEntry)
        definition.procedure->escapes = true;
  for (const Target &target : escaping_)
    for (const Definition &definition : definitionsOf(target))
      definition.procedure->escapes = true;
  addBranches();
  for (const Reference &reference : references_)
    if (reference.expr->as<ir::Call>() != nullptr && definitionsOf(reference.target).empty())
      describeForeign(reference);
  do {
    for (const Reference &reference : references_)
      resolve(reference);
  } while (addUsedParameters());
  for (ir::Variable &variable : program_.variables)
    if (threadPrivate_.count(variable.storage) != 0)
      variable.unmodelled = "a THREADPRIVATE variable";
  shareInitialValues(program_.variables);
  for (ir::Procedure *procedure : procedures_)
    offerModuleParts(*procedure);
}

} // namespace quern::frontend
