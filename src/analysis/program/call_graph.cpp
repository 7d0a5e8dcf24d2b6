#include "analysis/program/call_graph.h"

#include "ir/build.h"
#include "ir/tables.h"
#include "ir/transfers.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

constexpr std::int64_t MaxSize = 1'000'000'000;

void forEachExprIn(const ir::Block &block, llvm::function_ref<void(const ir::ExprPtr &)> visit) {
  ir::forEachStmt(block, [&](const ir::Stmt &stmt) { ir::forEachOwnExpr(stmt, visit); });
}

void noteWrite(const ir::ExprPtr &expr, Summary &into) {
  const auto *ref = expr->as<ir::Ref>();
  if (ref != nullptr && ref->variable->storage->kind != ir::StorageKind::Constant)
    into.written.insert(ref->variable);
  if (const ir::ExprPtr form = ref != nullptr ? ir::tableFormOf(*ref->variable) : nullptr;
      form && !form->as<ir::Ref>()->base)
    noteWrite(form, into);
  // A member of a named structure is reached from the structure's address.
  if (ref != nullptr && ref->base)
    ir::forEachExpr(ref->base, [&](const ir::ExprPtr &part) {
      if (const auto *unary = part->as<ir::Unary>(); unary && unary->op == ir::UnaryOp::Address)
        noteWrite(unary->operand, into);
    });
}

/// The byte offset of an element in its variable, if it is a constant.
std::optional<std::int64_t> constantOffset(const ir::Ref &ref) {
  std::int64_t offset = 0;
  std::optional<std::int64_t> stride = ref.variable->type.bytes;
  for (const auto [subscript, dimension] : llvm::zip(ref.subscripts, ref.variable->shape)) {
    const auto index = ir::constantValue(subscript);
    const auto lower = ir::constantValue(dimension.lower);
    const auto upper = ir::constantValue(dimension.upper);
    if (!index || !lower || (!stride && *index != *lower))
      return std::nullopt;
    offset += (*index - *lower) * stride.value_or(0);
    stride = stride && upper ? std::optional(*stride * (*upper - *lower + 1)) : std::nullopt;
  }
  return offset;
}

} // namespace

CallGraph::CallGraph(const ir::Program &program)
    : program_(program), lowerBounds_(guessLowerBounds(program)) {
  std::set<const ir::Procedure *> seen;
  for (const ir::Procedure &procedure : program.procedures)
    visit(procedure, seen);
  std::ranges::reverse(order_);
  findExposed();
  findSummaries();
  pointsTo_ = findPointsTo(
      program,
      [&](const ir::Procedure &procedure) {
        return procedure.kind == ir::ProcedureKind::Main || hasUnknownCallers(procedure);
      },
      [&](const ir::Storage &storage) { return isVisibleOutside(storage); });
  findTargets();
  findHandedOut();
}

void CallGraph::visit(const ir::Procedure &procedure, std::set<const ir::Procedure *> &seen) {
  if (!seen.insert(&procedure).second)
    return;
  std::vector<const ir::Call *> &calls = calls_[&procedure];
  forEachExprIn(procedure.body, [&](const ir::ExprPtr &expr) {
    const ir::Procedure *callee = nullptr;
    if (const auto *call = expr->as<ir::Call>()) {
      calls.push_back(call);
      callee = call->target;
    } else if (const auto *named = expr->as<ir::ProcedureRef>()) {
      callee = named->target;
      exposed_.insert(callee);
    }
    if (callee != nullptr)
      visit(*callee, seen);
  });
  order_.push_back(&procedure);
}

void CallGraph::findExposed() {
  std::set<const ir::Procedure *> called;
  for (const auto &[caller, calls] : calls_)
    for (const ir::Call *call : calls)
      called.insert(call->target);
  for (const ir::Procedure *procedure : order_)
    for (const char *symbol : {"atexit", "on_exit"})
      hasExitHandlers_ |= procedure->source->language == ir::Language::C &&
                          llvm::is_contained(procedure->source->symbols, symbol);
  for (const auto &[caller, calls] : calls_)
    for (const char *symbol : {"fmemopen", "open_memstream", "fopencookie"})
      hasMemoryStreams_ |=
          llvm::is_contained(caller->source->symbols, symbol) ||
          llvm::any_of(calls, [&](const ir::Call *call) { return call->name == symbol; });
  const ir::Outside &outside = program_.outside;
  for (const ir::Procedure *procedure : order_) {
    const bool linked = !procedure->symbol.empty() && !procedure->isLocalToFile &&
                        (outside.open || outside.symbols.contains(procedure->symbol));
    if (procedure->kind != ir::ProcedureKind::Main &&
        (procedure->escapes || linked || !procedure->unmodelled.empty() ||
         !called.contains(procedure)))
      exposed_.insert(procedure);
  }
}

bool CallGraph::isVisibleOutside(const ir::Storage &storage) const {
  if (storage.kind == ir::StorageKind::Module)
    return program_.outside.open || program_.outside.symbols.contains(storage.name);
  if (storage.source != nullptr)
    return !storage.isLocalToFile &&
           (program_.outside.open || program_.outside.symbols.contains(storage.name));
  return storage.kind == ir::StorageKind::Common &&
         (program_.outside.open || program_.outside.symbols.contains(
                                       storage.name.empty() ? "__BLNK__" : storage.name + "_"));
}

void CallGraph::addCallee(const ir::Procedure *callee, Summary &into) const {
  const auto found = summaries_.find(callee);
  into.callsUnknown |= callee == nullptr || !callee->unmodelled.empty();
  if (found == summaries_.end())
    return;
  into.callsUnknown |= found->second.callsUnknown;
  into.size = std::min(into.size + found->second.size, MaxSize);
  for (const ir::Variable *variable : found->second.written) {
    const ir::Storage &storage = *variable->storage;
    if (storage.owner != callee || storage.kind == ir::StorageKind::Static ||
        storage.kind == ir::StorageKind::Pointee)
      into.written.insert(variable);
  }
}

void CallGraph::summarize(const ir::Call &call, Summary &into) const {
  addCallee(call.target, into);
  const auto found = summaries_.find(call.target);
  for (const auto [position, argument] : llvm::enumerate(call.arguments))
    if (!isKnown(call) || (found != summaries_.end() &&
                           found->second.written.contains(call.target->dummies[position])))
      noteWrite(argument, into);
}

Summary CallGraph::summarize(llvm::ArrayRef<ir::Stmt> code) const {
  Summary result;
  const auto add = [&](const ir::Stmt &stmt) {
    result.size = std::min(result.size + 1, MaxSize);
    if (const auto *assign = stmt.as<ir::Assign>())
      noteWrite(assign->target, result);
    else if (const auto *loop = stmt.as<ir::Loop>())
      result.written.insert(loop->index);
    else if (const auto *output = stmt.as<ir::Output>())
      for (const ir::ExprPtr &target : ir::targetsOf(*output))
        noteWrite(target, result);
    else if (const auto *opaque = stmt.as<ir::OpaqueStmt>())
      for (const ir::ExprPtr &target : opaque->writes)
        noteWrite(target, result);
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      if (const auto *call = expr->as<ir::Call>())
        summarize(*call, result);
      else if (const auto *named = expr->as<ir::ProcedureRef>())
        addCallee(named->target, result);
    });
  };
  for (const ir::Stmt &stmt : code)
    ir::forEachStmt(stmt, add);
  return result;
}

void CallGraph::findSummaries() {
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::Procedure *procedure : llvm::reverse(order_)) {
      Summary next = summarize(procedure->body);
      Summary &known = summaries_[procedure];
      changed |=
          next.written.size() != known.written.size() || next.callsUnknown != known.callsUnknown;
      known = std::move(next);
    }
  }
  for (const auto &[procedure, summary] : summaries_)
    for (const ir::Variable *variable : summary.written)
      written_.insert(variable->storage);
}

std::vector<const ir::Stmt *> CallGraph::selfContainedCode(const ir::Procedure &callee) const {
  llvm::SetVector<const ir::Procedure *> reached;
  reached.insert(&callee);
  std::vector<const ir::Stmt *> statements;
  bool contained = !summary(callee).callsUnknown;
  for (std::size_t next = 0; contained && next < reached.size(); ++next) {
    const ir::Procedure &procedure = *reached[next];
    const auto isOwn = [&](const ir::Variable &variable) {
      const ir::Storage &storage = *variable.storage;
      const bool isInput = !variable.isArray() && !summary(procedure).written.contains(&variable);
      return storage.kind == ir::StorageKind::Constant ||
             (storage.owner == &procedure && storage.kind != ir::StorageKind::Static &&
              variable.unmodelled.empty() && (isInput || !ir::isBorrowed(storage)));
    };
    contained = procedure.source->reentrant;
    ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
      statements.push_back(&stmt);
      contained &= !stmt.as<ir::OpaqueStmt>() && !stmt.as<ir::Output>() && !stmt.as<ir::Stop>() &&
                   (!stmt.as<ir::Loop>() || isOwn(*stmt.as<ir::Loop>()->index));
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        if (const auto *ref = expr->as<ir::Ref>())
          contained &= isOwn(*ref->variable);
        else if (const auto *call = expr->as<ir::Call>())
          reached.insert(call->target);
      });
    });
  }
  return contained ? statements : std::vector<const ir::Stmt *>{};
}

Targets CallGraph::targets(const ir::Variable &variable) const {
  if (const auto found = pointsTo_.bases.find(&variable); found != pointsTo_.bases.end())
    return found->second;
  const bool isBorrowed = ir::isBorrowed(*variable.storage);
  if (!variable.unmodelled.empty() || (isBorrowed && variable.storage->owner == nullptr) ||
      variable.storage->kind == ir::StorageKind::Pointee)
    return {.anywhere = true};
  if (!isBorrowed)
    return {.known = {{variable.storage, variable.offset}}};
  const auto found = targets_.find(variable.storage);
  return found != targets_.end() ? found->second : Targets{};
}

bool CallGraph::bind(const ir::Variable &dummy, const ir::Ref &actual) {
  const Targets passed = targets(*actual.variable);
  // An offset into a dummy is forgotten, so that recursion makes no endless series of them.
  auto shift = constantOffset(actual);
  if (actual.variable->storage->kind == ir::StorageKind::Dummy && shift != 0)
    shift.reset();
  Targets &known = targets_[dummy.storage];
  bool changed = passed.anywhere && !known.anywhere;
  known.anywhere |= passed.anywhere;
  for (Target target : passed.known) {
    target.offset = target.offset && shift ? std::optional(*target.offset + *shift) : std::nullopt;
    changed |= known.known.insert(target).second;
  }
  return changed;
}

void CallGraph::findTargets() {
  for (const ir::Procedure *procedure : order_)
    for (const ir::Variable *variable : procedure->variables)
      if (variable->storage->kind == ir::StorageKind::Dummy &&
          exposed_.contains(variable->storage->owner))
        targets_[variable->storage].anywhere = true;
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::Procedure *procedure : order_)
      for (const ir::Call *call : calls_.at(procedure)) {
        if (!isKnown(*call))
          continue;
        for (const auto [dummy, argument] : llvm::zip(call->target->dummies, call->arguments)) {
          if (const auto *actual = argument->as<ir::Ref>()) {
            changed |= bind(*dummy, *actual);
          } else if (argument->as<ir::OpaqueExpr>() != nullptr) {
            // It may be part of a variable, as a substring is.
            changed |= !std::exchange(targets_[dummy->storage].anywhere, true);
          }
        }
      }
  }
}

void CallGraph::findHandedOut() {
  const auto handOut = [&](const ir::ExprPtr &argument) {
    if (const auto *ref = argument->as<ir::Ref>())
      for (const Target &target : targets(*ref->variable).known)
        handedOut_.insert(target.storage);
  };
  for (const ir::Procedure *procedure : order_) {
    for (const ir::Variable *dummy : procedure->dummies)
      if (dummy->storage->escapes && ir::isBorrowed(*dummy->storage))
        handOut(ir::ref(dummy));
    for (const ir::Call *call : calls_.at(procedure))
      if (!isKnown(*call) && !call->drawsRandom)
        llvm::for_each(call->arguments, handOut);
    ir::forEachStmt(procedure->body, [&](const ir::Stmt &stmt) {
      const auto *opaque = stmt.as<ir::OpaqueStmt>();
      if (opaque != nullptr && llvm::any_of(opaque->reads, [](const ir::ExprPtr &read) {
            return read->as<ir::ProcedureRef>() != nullptr;
          }))
        llvm::for_each(opaque->writes, handOut);
    });
  }
}

bool CallGraph::mayShareBlock(const ir::Variable &a, const ir::Variable &b,
                              const ir::Procedure &host) const {
  if (a.storage == b.storage && a.storage->kind != ir::StorageKind::Pointee)
    return true;
  const auto cannotReach = [&](const ir::Variable &from, const ir::Variable &to) {
    const ir::Storage &storage = *to.storage;
    if (ir::isBorrowed(storage) || storage.escapes || !to.unmodelled.empty())
      return false;
    if (from.storage->kind == ir::StorageKind::Pointee)
      return !isVisibleOutside(storage) && !isHandedOut(storage);
    return storage.owner == &host &&
           (storage.kind != ir::StorageKind::Static ||
            (host.kind == ir::ProcedureKind::Main && !isHandedOut(storage)));
  };
  if (cannotReach(a, b) || cannotReach(b, a))
    return false;
  const Targets first = targets(a);
  const Targets second = targets(b);
  return first.anywhere || second.anywhere || llvm::any_of(first.known, [&](const Target &one) {
           return llvm::any_of(second.known,
                               [&](const Target &other) { return one.storage == other.storage; });
         });
}

} // namespace quern::analysis
