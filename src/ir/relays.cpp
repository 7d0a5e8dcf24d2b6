#include "ir/relays.h"

#include "ir/build.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::ir {
namespace {

/// No linker knows this name.
constexpr const char *DispatcherSymbol = "(*)";

Variable &addVariable(Pool &pool, Procedure &owner, std::string name, Type type, StorageKind kind) {
  Storage &storage = pool.storages.emplace_back(Storage{kind, {}, type.bytes, &owner});
  Variable &variable = pool.variables.emplace_back(Variable{std::move(name), type, {}, &storage});
  owner.variables.push_back(&variable);
  return variable;
}

} // namespace

Procedure &addRelay(Pool &pool, const Source &source, Location location, const std::string &name,
                    llvm::ArrayRef<ExprPtr> arguments, Type result) {
  Procedure &relay =
      pool.procedures.emplace_back(Procedure{.name = "call_" + name,
                                             .kind = ProcedureKind::Internal,
                                             .source = &source,
                                             .location = location,
                                             .takesValues = source.language == Language::C});
  for (const auto [position, argument] : llvm::enumerate(arguments)) {
    const auto *actual = argument->as<Ref>();
    Variable &dummy = addVariable(
        pool, relay, actual != nullptr ? actual->variable->name : "a" + std::to_string(position),
        argument->type, StorageKind::Dummy);
    if (actual != nullptr && actual->variable->isArray()) {
      dummy.shape = {{integer(1), nullptr}};
      dummy.storage->bytes = 0;
    }
    relay.dummies.push_back(&dummy);
  }
  if (result != Type())
    relay.result = &addVariable(pool, relay, "result", result, StorageKind::Automatic);
  return relay;
}

ExprPtr forwarded(const Variable &dummy) {
  if (dummy.storage->owner->takesValues)
    return unary(UnaryOp::Parentheses, ref(&dummy));
  return dummy.isArray() ? ref(&dummy, {integer(1)}) : ref(&dummy);
}

Stmt yield(const Procedure &relay, const ExprPtr &value) {
  if (relay.result != nullptr)
    return {relay.location, Assign{ref(relay.result), value}};
  return {relay.location, CallStmt{value}};
}

Procedure &addDispatcher(Pool &pool, const Source &source, Location location,
                         const std::string &name, llvm::ArrayRef<ExprPtr> arguments, Type result) {
  Procedure &dispatcher = addRelay(pool, source, location, name, arguments, result);
  dispatcher.symbol = DispatcherSymbol;
  Call unknown{.name = "(*" + name + ")", .byValue = dispatcher.takesValues};
  for (const Variable *dummy : llvm::drop_begin(dispatcher.dummies))
    unknown.arguments.push_back(forwarded(*dummy));
  dispatcher.body = {yield(dispatcher, make(result, std::move(unknown)))};
  return dispatcher;
}

void addBranch(Procedure &dispatcher, const ExprPtr &address, const ExprPtr &value) {
  const ExprPtr test = binary(BinaryOp::Equal, ref(dispatcher.dummies.front()), address);
  dispatcher.body.insert(
      dispatcher.body.end() - 1,
      {dispatcher.location, If{test, {yield(dispatcher, value), {dispatcher.location, Return{}}}}});
}

const ExprPtr &addressIn(const Stmt &branch) {
  return branch.as<If>()->condition->as<Binary>()->right;
}

bool isDispatcher(const Procedure *procedure) {
  return procedure != nullptr && procedure->symbol == DispatcherSymbol;
}

bool isAddressable(const ProcedureRef &procedure, const Source &source) {
  const Procedure *target = procedure.target;
  if (source.language == Language::C)
    return target == nullptr || target->source->language == Language::C;
  // Added Fortran goes to a file of its own.
  return target != nullptr && !target->symbol.empty() && !target->isLocalToFile;
}

} // namespace quern::ir
