// Declarations, control flow, and the statements that stay opaque.
#include "frontend/c/library.h"
#include "frontend/c/loops.h"
#include "frontend/c/translator.h"
#include "frontend/c/values.h"
#include "frontend/fortran/jumps.h"
#include "ir/walk.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::frontend::c {

using namespace clang;
using ir::BinaryOp;

namespace {

/// The statement that the text of `stmt` ends with.
const Stmt *lastOf(const Stmt *stmt) {
  if (!isa<ForStmt, WhileStmt, IfStmt, SwitchStmt, LabelStmt, SwitchCase, AttributedStmt>(stmt))
    return stmt;
  const Stmt *last = nullptr;
  for (const Stmt *child : stmt->children())
    last = child != nullptr ? child : last;
  return lastOf(last);
}

/// The offset after the semicolon that comes next, beyond any blanks and line markers.
std::optional<std::size_t> afterSemicolon(StringRef text, std::size_t offset) {
  StringRef rest = text.substr(offset).ltrim();
  while (rest.starts_with("#"))
    rest = rest.split('\n').second.ltrim();
  return rest.starts_with(";") ? std::optional(text.size() - rest.size() + 1) : std::nullopt;
}

bool isAssignableScalar(const Decl *declaration) {
  const auto *variable = dyn_cast<VarDecl>(declaration);
  if (variable == nullptr || !variable->hasLocalStorage() || variable->hasAttrs())
    return false;
  const QualType type = variable->getType();
  // The `const` of a number is dropped where it is in the way, unless a typedef holds it.
  const bool staysConst =
      type.isConstQualified() &&
      (!type->isRealType() || type.getLocalUnqualifiedType().isConstQualified());
  return !staysConst && !type.isVolatileQualified() && !type->isVariablyModifiedType() &&
         (type->isRealType() || type->isObjectPointerType());
}

} // namespace

void Translator::translateBody() {
  if (const QualType type = function_.getReturnType(); !type->isVoidType())
    procedure_.result =
        &builder_.local("quern_result", symbols_.type(type), ir::StorageKind::Automatic);
  builder_.position = {procedure_.location, symbols_.offset(function_.getLocation())};
  for (const ParmVarDecl *parameter : function_.parameters())
    for (QualType type = parameter->getOriginalType(); type->isVariablyModifiedType();) {
      const ArrayType *array = context_.getAsArrayType(type);
      const auto *varying = dyn_cast_or_null<VariableArrayType>(array);
      const Expr *length = varying != nullptr ? varying->getSizeExpr() : nullptr;
      if (length != nullptr && length->HasSideEffects(context_)) {
        symbols_.note(findUses(length), &procedure_);
        emitOpaque(length, "an array size with side effects", nullptr);
      }
      if (array == nullptr && !type->isPointerType())
        break;
      type = array != nullptr ? array->getElementType() : type->getPointeeType();
    }
  translate(function_.getBody());
  settleJumps(procedure_);
}

bool Translator::attempt(const Stmt *stmt, llvm::function_ref<void()> make,
                         const ir::Variable *result) {
  try {
    builder_.append(builder_.collect(make));
    return true;
  } catch (Unsupported &unsupported) {
    emitOpaque(stmt, std::move(unsupported.what), result);
    return false;
  }
}

void Translator::emitOpaque(const Stmt *stmt, std::string what, const ir::Variable *result) {
  const Uses uses = findUses(stmt);
  llvm::SetVector<const ir::Variable *> read;
  llvm::SetVector<const ir::Variable *> written;
  for (const VariableUse &use : uses.variables) {
    const ir::Variable *variable = &symbols_.variable(use.variable, &procedure_);
    read.insert(variable);
    if (use.access != Access::Read)
      written.insert(variable);
    variable->storage->escapes |= use.access == Access::Lent;
  }
  if (result != nullptr)
    written.insert(result);

  ir::OpaqueStmt opaque{.what = std::move(what), .mayReturn = uses.returns};
  if (uses.returns && procedure_.result != nullptr)
    written.insert(procedure_.result);
  for (const ir::Variable *variable : read)
    opaque.reads.push_back(ir::ref(variable));
  for (const ir::Variable *variable : written)
    opaque.writes.push_back(ir::ref(variable));
  for (const FunctionUse &use : uses.functions) {
    const Symbol symbol = symbols_.symbol(use.function);
    symbols_.linker.escape(symbol);
    opaque.reads.push_back(symbols_.linker.reference(symbol, {{}, ir::ProcedureRef{symbol.name}}));
  }
  // What it does through a pointer is no better known than what an unseen function does.
  if (uses.isIndirect)
    opaque.reads.push_back(ir::make({}, ir::ProcedureRef{opaque.what}));
  for (const LabelDecl *label : uses.labels)
    builder_.emit(ir::Label{labelOf(label)});
  for (const LabelDecl *label : uses.gotos)
    if (!llvm::is_contained(uses.labels, label))
      opaque.jumps.push_back(labelOf(label));
  if (uses.breaks && break_ != 0)
    opaque.jumps.push_back(break_);
  if (uses.continues && continue_ != 0)
    opaque.jumps.push_back(continue_);
  if (stmt != nullptr && isOpenMP(stmt))
    opaque.construct = construct(stmt);
  builder_.emit(std::move(opaque));
}

ir::ExprPtr Translator::fullValue(const Expr *expr, ir::Type type) {
  ir::ExprPtr result;
  try {
    builder_.append(builder_.collect([&] { result = value(expr); }));
  } catch (Unsupported &unsupported) {
    result = builder_.temporary(type);
    emitOpaque(expr, std::move(unsupported.what), plainVariable(result));
  }
  return type == ir::Logical ? truth(result) : result;
}

ir::LabelId Translator::labelOf(const void *node) {
  ir::LabelId &label = labels_[node];
  if (label == 0)
    label = builder_.label();
  return label;
}

ir::Block Translator::block(const Stmt *stmt) {
  return builder_.collect([&] { translate(stmt); });
}

void Translator::translate(const Stmt *stmt) {
  if (stmt == nullptr)
    return;
  const llvm::SaveAndRestore outer(builder_.position, {symbols_.location(stmt->getBeginLoc()),
                                                       symbols_.offset(stmt->getBeginLoc())});
  if (const auto *expr = dyn_cast<Expr>(stmt))
    attempt(expr, [&] { translateExpression(expr); });
  else
    translateKnown(stmt);
}

void Translator::translateList(const CompoundStmt *list) {
  std::optional<ir::Span> span;
  for (const Stmt *stmt : list->body()) {
    ir::Block code = builder_.collect([&] { translate(stmt); });
    const auto *declarations = dyn_cast<DeclStmt>(stmt);
    std::optional<ir::LoopSite> place;
    if (isa<Expr, ForStmt, WhileStmt, DoStmt, IfStmt, SwitchStmt, CompoundStmt>(stmt))
      place = site(stmt);
    else if (declarations != nullptr && !inExpression_ &&
             llvm::all_of(declarations->decls(), isAssignableScalar))
      place = {symbols_.offset(stmt->getBeginLoc()), symbols_.offset(stmt->getEndLoc()) + 1};
    const auto follows = span ? std::optional(span->begin) : std::nullopt;
    span = place ? std::optional(ir::Span{place->begin, place->end, false, follows}) : std::nullopt;
    if (span && declarations != nullptr)
      for (const Decl *declared : declarations->decls())
        span->declared.push_back(&symbols_.variable(cast<VarDecl>(declared), &procedure_));
    for (ir::Stmt &part : code)
      part.span = span;
    builder_.append(std::move(code));
  }
}

void Translator::translateKnown(const Stmt *stmt) {
  if (const auto *list = dyn_cast<CompoundStmt>(stmt)) {
    translateList(list);
  } else if (isa<AttributedStmt, NullStmt>(stmt)) {
    for (const Stmt *child : stmt->children())
      translate(child);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(stmt)) {
    // The children are the initializers and the sizes of arrays.
    const auto isSizeWithEffects = [&](const Stmt *child) {
      return cast<Expr>(child)->HasSideEffects(context_) &&
             llvm::none_of(declarations->decls(), [&](const Decl *declaration) {
               return isa<VarDecl>(declaration) && cast<VarDecl>(declaration)->getInit() == child;
             });
    };
    for (const Stmt *child : stmt->children())
      if (child != nullptr && isSizeWithEffects(child))
        emitOpaque(child, "an array size with side effects", nullptr);
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        declare(variable);
  } else if (const auto *branch = dyn_cast<IfStmt>(stmt)) {
    if (branch->getElse() == nullptr)
      return translateIf(branch->getCond(), block(branch->getThen()));
    const ir::ExprPtr test = fullValue(branch->getCond(), ir::Logical);
    ir::Block then = block(branch->getThen());
    builder_.branch(test, std::move(then), block(branch->getElse()));
  } else if (const auto *counted = dyn_cast<ForStmt>(stmt)) {
    translateLoop(stmt, counted->getInit(), counted->getCond(), counted->getInc(),
                  counted->getBody());
  } else if (const auto *loop = dyn_cast<WhileStmt>(stmt)) {
    translateLoop(stmt, nullptr, loop->getCond(), nullptr, loop->getBody());
  } else if (const auto *repeated = dyn_cast<DoStmt>(stmt)) {
    translateDo(repeated);
  } else if (const auto *choice = dyn_cast<SwitchStmt>(stmt)) {
    translateSwitch(choice);
  } else if (const auto *alternative = dyn_cast<SwitchCase>(stmt)) {
    builder_.emit(ir::Label{labelOf(alternative)});
    translate(alternative->getSubStmt());
  } else if (const auto *label = dyn_cast<LabelStmt>(stmt)) {
    builder_.emit(ir::Label{labelOf(label->getDecl())});
    translate(label->getSubStmt());
  } else if (const auto *jump = dyn_cast<GotoStmt>(stmt)) {
    builder_.emit(ir::Goto{labelOf(jump->getLabel())});
  } else if (isa<BreakStmt, ContinueStmt>(stmt)) {
    const ir::LabelId target = isa<BreakStmt>(stmt) ? break_ : continue_;
    if (target == 0)
      procedure_.unmodelled = procedure_.frozen = "a jump out of a loop's header";
    else
      builder_.emit(ir::Goto{target});
  } else if (const auto *exit = dyn_cast<ReturnStmt>(stmt)) {
    const Expr *returned = exit->getRetValue();
    const ir::Variable *result = procedure_.result;
    if (returned != nullptr && result != nullptr)
      attempt(
          returned, [&] { builder_.emit(ir::Assign{ir::ref(result), object(returned)}); }, result);
    else
      translate(returned);
    builder_.emit(ir::Return{});
  } else {
    emitOpaque(stmt,
               isOpenMP(stmt)       ? "an OpenMP construct"
               : isa<AsmStmt>(stmt) ? "an asm statement"
                                    : "an unusual statement",
               nullptr);
  }
}

void Translator::translateExpression(const Expr *expr) {
  const Uses uses = findUses(expr);
  const auto isPure = [&](const FunctionUse &use) {
    return !symbols_.isUsers(use.function) && mathFunction(use.function->getName());
  };
  ir::Block postponed;
  const llvm::SaveAndRestore outer(
      postponed_, !uses.isSequenced && llvm::all_of(uses.functions, isPure) ? &postponed : nullptr);
  discard(expr);
  builder_.append(std::move(postponed));
}

ir::ExprPtr Translator::statementValue(const StmtExpr *expr, bool isUsed) {
  const llvm::SaveAndRestore outer(inExpression_, true);
  const CompoundStmt *body = expr->getSubStmt();
  if (!isUsed) {
    translate(body);
    return nullptr;
  }
  const auto *last = dyn_cast<Expr>(body->body_back());
  if (last == nullptr)
    throw Unsupported{"an unusual statement expression"};
  for (const Stmt *stmt : llvm::drop_end(body->body()))
    translate(stmt);
  return builder_.save(value(last));
}

void Translator::declare(const VarDecl *declaration) {
  if (!declaration->hasLocalStorage())
    return;
  const ir::Variable *variable = &symbols_.variable(declaration, &procedure_);
  const Expr *initial = declaration->getInit();
  if (declaration->getType()->isVariableArrayType() &&
      attempt(nullptr, [&] { shapeVariableArray(declaration); }, variable))
    guardVariableArray(declaration);
  if (initial != nullptr)
    attempt(
        initial, [&] { initialize(place(declaration), declaration->getType(), initial); },
        variable);
}

void Translator::guardVariableArray(const VarDecl *declaration) {
  const ir::Variable &array = symbols_.variable(declaration, &procedure_);
  std::size_t lastSet = 0;
  for (const VariableUse &use : uses_.variables) {
    const auto isSize = [&](const ir::Dimension &dimension) {
      return ir::mentions(dimension.upper, &symbols_.variable(use.variable, &procedure_));
    };
    if (llvm::none_of(array.shape, isSize))
      continue;
    if (!isa<ParmVarDecl>(use.variable))
      lastSet = std::max(lastSet, symbols_.offset(use.variable->getLocation()));
    if (use.access != Access::Read)
      lastSet = std::max(lastSet, symbols_.offset(use.place->getLocation()));
  }
  if (lastSet == 0)
    return;
  // The loops that begin after the size is set can still be copied.
  ir::Stmt barrier{builder_.position.location, ir::OpaqueStmt{"an array whose size is computed"}};
  if (const auto loop = openLoops_.upper_bound(lastSet); loop != openLoops_.end())
    loop->second.push_back(std::move(barrier));
  else
    builder_.append({barrier});
}

/// `a && b` becomes two tests, without a temporary, where `b` must wait for `a`.
void Translator::translateIf(const Expr *test, ir::Block then) {
  const auto *both = dyn_cast<BinaryOperator>(test->IgnoreParens());
  if (both == nullptr || both->getOpcode() != BO_LAnd)
    return builder_.branch(fullValue(test, ir::Logical), std::move(then));
  ir::Block inner = builder_.collect([&] { translateIf(both->getRHS(), std::move(then)); });
  ir::Block outer = builder_.collect([&] { translateIf(both->getLHS(), std::move(inner)); });
  auto *first = outer.size() == 1 ? std::get_if<ir::If>(&outer.front().node) : nullptr;
  auto *second = first != nullptr && first->then.size() == 1
                     ? std::get_if<ir::If>(&first->then.front().node)
                     : nullptr;
  if (second != nullptr && first->otherwise.empty() && second->otherwise.empty() &&
      isCheap(second->condition) && !ir::hasCall(first->condition))
    builder_.branch(ir::binary(BinaryOp::And, first->condition, second->condition),
                    std::move(second->then));
  else
    builder_.append(std::move(outer));
}

std::optional<ir::LoopSite> Translator::site(const Stmt *loop) {
  // Code before the loop cannot name a static or external variable that the loop declares.
  const auto outlivesLoop = [](const VarDecl *variable) { return !variable->hasLocalStorage(); };
  const Stmt *last = lastOf(loop);
  if (inExpression_ || isOpenMP(last) || llvm::any_of(findUses(loop).declared, outlivesLoop))
    return std::nullopt;
  const StringRef text = symbols_.source.text;
  std::optional<std::size_t> end = symbols_.endOffset(last->getEndLoc());
  if (!isa<CompoundStmt, NullStmt>(last))
    end = afterSemicolon(text, *end);
  if (!end)
    return std::nullopt;
  return ir::LoopSite{symbols_.offset(loop->getBeginLoc()), *end};
}

ir::Block Translator::loopBody(const Stmt *body, ir::LabelId end) {
  const llvm::SaveAndRestore outerBreak(break_, end);
  const llvm::SaveAndRestore outerContinue(continue_, builder_.label());
  ir::Block code = block(body);
  if (jumpsTo(code, continue_))
    code.push_back({builder_.position.location, ir::Label{continue_}});
  return code;
}

void Translator::translateLoop(const Stmt *loop, const Stmt *start, const Expr *test,
                               const Expr *advance, const Stmt *body) {
  const ir::LabelId end = builder_.label();
  LoopParts parts{.test = ir::logical(true), .site = site(loop)};
  ir::Block preparation;
  {
    // Compilers disagree on which loop a jump in a header belongs to.
    const llvm::SaveAndRestore outerBreak(break_, 0);
    const llvm::SaveAndRestore outerContinue(continue_, 0);
    parts.start = builder_.collect([&] {
      // A value marks these as living from one iteration to the next, unlike the body's locals.
      for (const VarDecl *local : findUses(start).declared)
        if (!local->hasInit() && local->hasLocalStorage())
          attempt(nullptr, [&] { initialize(place(local), local->getType(), nullptr); });
      translate(start);
    });
    if (test != nullptr)
      preparation = builder_.collect([&] { parts.test = fullValue(test, ir::Logical); });
    parts.advance = block(advance);
  }
  const auto open = openLoops_.try_emplace(builder_.position.offset).first;
  parts.body = loopBody(body, end);
  builder_.append(std::move(openLoops_.extract(open).mapped()));
  if (!preparation.empty() && emitStepped(parts, preparation, false, builder_))
    return builder_.emit(ir::Label{end});
  if (!preparation.empty()) {
    parts.body = builder_.collect([&] {
      builder_.append(std::move(preparation));
      builder_.branch(negation(parts.test),
                      builder_.collect([&] { builder_.emit(ir::Goto{end}); }));
      builder_.append(std::move(parts.body));
    });
    parts.test = ir::logical(true);
  }
  emitLoop(std::move(parts), builder_);
  builder_.emit(ir::Label{end});
}

void Translator::translateDo(const DoStmt *loop) {
  const ir::LabelId end = builder_.label();
  ir::Block body = loopBody(loop->getBody(), end);
  ir::ExprPtr test;
  ir::Block preparation;
  {
    const llvm::SaveAndRestore outerBreak(break_, 0);
    const llvm::SaveAndRestore outerContinue(continue_, 0);
    preparation = builder_.collect([&] { test = fullValue(loop->getCond(), ir::Logical); });
  }
  if (literalValue(test) != 0 &&
      emitStepped({.test = test, .body = body, .site = site(loop)}, preparation, true, builder_))
    return builder_.emit(ir::Label{end});
  llvm::move(preparation, std::back_inserter(body));
  if (literalValue(test) == 0) {
    builder_.append(std::move(body));
  } else {
    const ir::Location location = symbols_.location(loop->getWhileLoc());
    body.push_back({location, ir::If{negation(test), {{location, ir::Goto{end}}}}});
    builder_.emit(ir::While{ir::logical(true), std::move(body)});
  }
  builder_.emit(ir::Label{end});
}

void Translator::translateSwitch(const SwitchStmt *choice) {
  const ir::Type type = symbols_.type(choice->getCond()->getType());
  if (!isIntegral(type))
    return emitOpaque(choice, "a switch on a very wide integer", nullptr);
  ir::ExprPtr selector = fullValue(choice->getCond(), type);
  if (plainVariable(selector) == nullptr)
    selector = builder_.save(selector);
  const auto compare = [&](BinaryOp op, const Expr *label) {
    const llvm::APSInt known = label->EvaluateKnownConstInt(context_).extOrTrunc(64);
    return ir::binary(op, selector, number(known.getZExtValue(), type));
  };
  const llvm::SaveAndRestore outer(break_, builder_.label());
  ir::LabelId fallback = break_;
  for (const SwitchCase *next = choice->getSwitchCaseList(); next != nullptr;
       next = next->getNextSwitchCase()) {
    const auto *alternative = dyn_cast<CaseStmt>(next);
    if (alternative == nullptr) {
      fallback = labelOf(next);
      continue;
    }
    builder_.branch(alternative->caseStmtIsGNURange()
                        ? ir::binary(BinaryOp::And,
                                     compare(BinaryOp::GreaterEqual, alternative->getLHS()),
                                     compare(BinaryOp::LessEqual, alternative->getRHS()))
                        : compare(BinaryOp::Equal, alternative->getLHS()),
                    builder_.collect([&] { builder_.emit(ir::Goto{labelOf(next)}); }));
  }
  builder_.emit(ir::Goto{fallback});
  translate(choice->getBody());
  builder_.emit(ir::Label{break_});
}

} // namespace quern::frontend::c
