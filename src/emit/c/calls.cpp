#include "emit/c/calls.h"

#include "emit/c/places.h"
#include "ir/build.h"
#include "ir/relays.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::emit::c {
namespace {

using namespace ir;

bool isAggregate(Type type) { return type.kind == TypeKind::Other && type.bytes > 0; }

bool isByAddress(const Call &call, const ExprPtr &argument) {
  return !call.byValue || argument->as<Ref>() != nullptr;
}

std::string printValueArgument(const ExprPtr &value, Scope &scope) {
  const ExprPtr bare = withoutParentheses(value);
  return bare->as<StringLiteral>() != nullptr ? printPointer(bare, scope).text
                                              : printExpr(bare, scope).text;
}

/// `dummy` is null where the callee takes any pointer.
std::string printAddressArgument(const ExprPtr &argument, const Variable *dummy, Scope &scope) {
  if (argument->as<ProcedureRef>() != nullptr || argument->as<StringLiteral>() != nullptr)
    return printExpr(argument, scope).text;
  const auto *ref = argument->as<Ref>();
  const Type type = argument->type;
  const Code address =
      ref != nullptr
          ? printAddress(argument, scope)
          : Code{"&(" + scope.unit.type(type) + "){" + printAs(argument, type, scope) + "}",
                 Precedence::Prefix};
  const bool hasItsType =
      ref == nullptr || (!ref->base && scope.binding(*ref->variable) != Binding::Users &&
                         ref->variable->shape.size() <= 1 && ref->variable->initial.empty());
  return dummy == nullptr || (hasItsType && dummy->type == type) ? address.text
                                                                 : cast("void *", address).text;
}

const Procedure *addedCallee(const std::string &name, const Procedure *target, const Unit &unit) {
  return target == nullptr || target->source == nullptr ? unit.added(name) : nullptr;
}

/// The name under which the file's own declaration, or the host compiler, knows a function.
std::optional<std::string> knownName(const std::string &name, const Procedure *target,
                                     Scope &scope) {
  if (name.starts_with("__builtin_"))
    return name;
  const bool isStatic = target != nullptr && target->isLocalToFile;
  const auto own = scope.unit.ownName(name, isStatic ? target->source : nullptr);
  return own ? std::optional(scope.global(*own)) : std::nullopt;
}

std::string symbolOf(const std::string &name, const Procedure *target) {
  return target != nullptr && !target->symbol.empty() ? target->symbol : name;
}

std::string calleeName(const Call &call, Type result, Scope &scope) {
  Unit &unit = scope.unit;
  std::vector<std::string> parameters;
  for (const ExprPtr &argument : call.arguments) {
    const bool isPointer =
        isByAddress(call, argument) || withoutParentheses(argument)->as<StringLiteral>() != nullptr;
    parameters.push_back(isPointer ? "const void *" : unit.type(argument->type));
    // How a structure is passed depends on its members, which the IR does not give.
    if (!isPointer && isAggregate(argument->type))
      unit.refuse("a call of " + call.name + ", which takes a structure");
  }
  if (isAggregate(result))
    unit.refuse("a call of " + call.name + ", which returns a structure");
  if (isDispatcher(call.target)) {
    parameters.erase(parameters.begin());
    const std::string type = (result.bytes == 0 ? "void" : unit.type(result)) + " (*)(" +
                             (parameters.empty() ? "void" : llvm::join(parameters, ", ")) + ")";
    return "(" + cast(type, printPointer(call.arguments.front(), scope)).text + ")";
  }
  if (call.byValue)
    if (const auto name = knownName(call.name, call.target, scope))
      return *name;
  return unit.function(symbolOf(call.byValue ? call.name : call.name + "_", call.target),
                       result.bytes == 0 ? "void" : unit.type(result),
                       parameters.empty() ? "void" : llvm::join(parameters, ", "));
}

} // namespace

Code printCall(const Call &call, Type result, Scope &scope) {
  const Procedure *added = addedCallee(call.name, call.target, scope.unit);
  scope.hasIndirection |= added != nullptr || call.target != nullptr;
  std::vector<std::string> arguments;
  for (const auto [position, argument] : llvm::enumerate(call.arguments)) {
    const Variable *dummy =
        added != nullptr && position < added->dummies.size() ? added->dummies[position] : nullptr;
    const bool takesValue = dummy != nullptr
                                ? added->takesValues && dummy->storage->owner != nullptr
                                : !isByAddress(call, argument);
    if (!takesValue)
      arguments.push_back(printAddressArgument(argument, dummy, scope));
    else if (dummy != nullptr)
      arguments.push_back(printAs(withoutParentheses(argument), dummy->type, scope));
    else
      arguments.push_back(printValueArgument(argument, scope));
  }
  // The pointer is the callee.
  if (isDispatcher(call.target))
    arguments.erase(arguments.begin());
  return {(added != nullptr ? scope.unit.nameOf(*added) : calleeName(call, result, scope)) + "(" +
          llvm::join(arguments, ", ") + ")"};
}

Code printVariadicCall(const Call &call, Scope &scope) {
  if (call.arguments.size() <= 1 || knownName(call.name, nullptr, scope))
    return printCall(call, {}, scope);
  const Type first = call.arguments.front()->type;
  return {
      scope.unit.function(call.name, "int",
                          (isInteger(first) ? scope.unit.type(first) : "const void *") + ", ...") +
      "(" + printValues(call.arguments, scope) + ")"};
}

Call libraryCall(const std::string &name, llvm::ArrayRef<ExprPtr> values) {
  Call call{.name = name, .byValue = true};
  for (const ExprPtr &value : values)
    call.arguments.push_back(unary(UnaryOp::Parentheses, value));
  return call;
}

std::string procedureName(const ProcedureRef &procedure, Scope &scope) {
  if (const Procedure *added = addedCallee(procedure.name, procedure.target, scope.unit))
    return scope.unit.nameOf(*added);
  if (const auto alias =
          procedure.target != nullptr ? scope.unit.alias(*procedure.target) : std::nullopt)
    return *alias;
  if (const auto name = knownName(procedure.name, procedure.target, scope))
    return *name;
  return scope.unit.function(symbolOf(procedure.name, procedure.target), "void", "void");
}

std::string printValues(llvm::ArrayRef<ExprPtr> values, Scope &scope) {
  std::vector<std::string> texts;
  for (const ExprPtr &value : values)
    texts.push_back(printValueArgument(value, scope));
  return llvm::join(texts, ", ");
}

} // namespace quern::emit::c
