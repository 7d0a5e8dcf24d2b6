#include "frontend/c/linker.h"

#include "frontend/c/library.h"
#include "ir/build.h"
#include "ir/relays.h"
#include "ir/variables.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend::c {
namespace {

bool isDefinition(const ir::Variable *variable) {
  return !variable->initial.empty() || variable->initialUnknown;
}

/// Makes the views that the files have of one global agree.
void reconcile(const std::vector<ir::Variable *> &views) {
  const auto definitions = llvm::to_vector(llvm::make_filter_range(views, isDefinition));
  // A library defines it, and may change it.
  views.front()->storage->escapes |= definitions.empty();
  for (ir::Variable *view : views) {
    for (const ir::Variable *other : views)
      if (view->unmodelled.empty())
        view->unmodelled = other->unmodelled;
    const bool known = definitions.size() == 1 && !definitions.front()->initialUnknown &&
                       definitions.front()->type == view->type &&
                       ir::constantBytes(*definitions.front()) == ir::constantBytes(*view);
    view->initial = known ? definitions.front()->initial : std::vector<ir::ExprPtr>();
    view->initialUnknown = !known;
  }
}

/// A call of type `ir::Type()` ignores the result.
bool agrees(const ir::Call &call, ir::Type type, const ir::Procedure &callee) {
  return (type == ir::Type() || (callee.result != nullptr && callee.result->type == type)) &&
         llvm::equal(call.arguments, callee.dummies,
                     [](const ir::ExprPtr &argument, const ir::Variable *dummy) {
                       return argument->type == dummy->type;
                     });
}

} // namespace

ir::ExprPtr byValue(const ir::ExprPtr &argument) {
  return argument->as<ir::Ref>() ? ir::unary(ir::UnaryOp::Parentheses, argument) : argument;
}

void Linker::declare(const Symbol &symbol, ir::Variable &variable, const ir::Source &source) {
  std::vector<ir::Variable *> &views = globals_[symbol];
  variable.storage =
      !views.empty()
          ? views.front()->storage
          : &program_.storages.emplace_back(ir::Storage{.kind = ir::StorageKind::Common,
                                                        .name = symbol.name,
                                                        .source = &source,
                                                        .isLocalToFile = symbol.file != nullptr});
  variable.storage->bytes =
      std::max(variable.storage->bytes, ir::constantBytes(variable).value_or(0));
  views.push_back(&variable);
}

void Linker::define(const Symbol &symbol, ir::Procedure &procedure, bool isCallable) {
  procedures_.push_back(&procedure);
  definitions_.emplace(symbol, Definition{&procedure, isCallable});
}

void Linker::mention(const Symbol &symbol) { mentioned_.insert(symbol); }

ir::ExprPtr Linker::reference(const Symbol &symbol, ir::Expr expr) {
  return references_.emplace_back(std::make_shared<ir::Expr>(std::move(expr)), symbol).expr;
}

ir::ExprPtr Linker::indirectCall(ir::Expr expr, const ir::Source &source, ir::Location location) {
  auto &call = std::get<ir::Call>(expr.node);
  call.target = dispatchers_.emplace_back(
      &ir::addDispatcher(program_, source, location, call.name, call.arguments, expr.type));
  return std::make_shared<ir::Expr>(std::move(expr));
}

void Linker::addBranches(ir::Procedure &dispatcher) {
  const ir::Type result = dispatcher.result != nullptr ? dispatcher.result->type : ir::Type();
  std::vector<ir::ExprPtr> arguments;
  for (const ir::Variable *dummy : llvm::drop_begin(dispatcher.dummies))
    arguments.push_back(ir::forwarded(*dummy));
  const auto hasType = [](const ir::ExprPtr &value, ir::Type type) { return value->type == type; };
  for (const auto &[symbol, signature] : addressed_) {
    const auto math = definitions_.contains(symbol) ? std::nullopt : mathFunction(symbol.name);
    if ((result != signature.front() && (math || result != ir::Type())) ||
        !llvm::equal(arguments, llvm::drop_begin(signature), hasType))
      continue;
    ir::addBranch(
        dispatcher, reference(symbol, {ir::Pointer, ir::ProcedureRef{symbol.name}}),
        math ? mathCall({result, ir::Intrinsic{math->op, symbol.name, arguments}})
             : reference(symbol, {result, ir::Call{symbol.name, nullptr, arguments, true}}));
  }
}

ir::ExprPtr Linker::mathCall(ir::Expr expr) {
  return mathCalls_.emplace_back(std::make_shared<ir::Expr>(std::move(expr)));
}

void Linker::resolve(const Reference &reference) {
  if (definitions_.count(reference.symbol) != 1)
    return;
  const auto [callee, isCallable] = definitions_.find(reference.symbol)->second;
  if (auto *named = std::get_if<ir::ProcedureRef>(&reference.expr->node)) {
    named->target = isCallable || reference.expr->type == ir::Pointer ? callee : nullptr;
    return;
  }
  auto &call = std::get<ir::Call>(reference.expr->node);
  if (isCallable && agrees(call, reference.expr->type, *callee))
    call.target = callee;
  else
    callee->escapes = true;
}

void Linker::settleMathCalls() {
  const bool effectsShow = llvm::any_of(mentioned_, [&](const Symbol &symbol) {
    return revealsMathEffects(symbol.name) && !definitions_.contains(symbol);
  });
  for (const std::shared_ptr<ir::Expr> &expr : mathCalls_) {
    const auto &intrinsic = std::get<ir::Intrinsic>(expr->node);
    const Symbol symbol{intrinsic.spelling};
    if (!definitions_.contains(symbol) && !(effectsShow && mathFunction(symbol.name)->setsErrno))
      continue;
    ir::Call call{.name = symbol.name, .byValue = true};
    llvm::transform(intrinsic.arguments, std::back_inserter(call.arguments), byValue);
    expr->node = std::move(call);
    escape(symbol);
  }
}

void Linker::settleEscapes() {
  for (const auto &[symbol, views] : globals_) {
    reconcile(views);
    views.front()->storage->escapes |= escaping_.contains(symbol);
  }
  for (const auto &[symbol, definition] : definitions_) {
    ir::Procedure &procedure = *definition.procedure;
    procedure.escapes |=
        escaping_.contains(symbol) || !definition.isCallable || definitions_.count(symbol) > 1;
    if (symbol == Symbol{"main"} && !procedure.escapes && !mentioned_.contains(symbol))
      procedure.kind = ir::ProcedureKind::Main;
  }
}

void Linker::settleOrder() {
  if (unsequenced_.empty())
    return;
  // This class has made these calls, and the program that it holds owns their targets.
  for (const ir::Call *call : findOrderDependent(unsequenced_, program_.procedures)) {
    if (call->target != nullptr)
      const_cast<ir::Procedure *>(call->target)->escapes = true;
    const_cast<ir::Call *>(call)->target = nullptr;
    const_cast<ir::Call *>(call)->drawsRandom = false;
  }
}

void Linker::finish() {
  for (ir::Procedure *dispatcher : dispatchers_)
    addBranches(*dispatcher);
  settleMathCalls();
  for (const Reference &reference : references_)
    resolve(reference);
  settleEscapes();
  for (ir::Procedure *procedure : procedures_)
    ir::listVariables(*procedure);
}

} // namespace quern::frontend::c
