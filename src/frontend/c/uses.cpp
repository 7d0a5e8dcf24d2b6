#include "frontend/c/uses.h"

#include "frontend/c/library.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::frontend::c {
namespace {

using namespace clang;

class Scanner {
public:
  Uses uses;

  /// `access` is what happens to `stmt` if it is an lvalue.
  void scan(const Stmt *stmt, Access access = Access::Write) {
    if (stmt == nullptr)
      return;
    const auto *expr = dyn_cast<Expr>(stmt);
    if (expr != nullptr ? scanExpr(expr->IgnoreParens(), access) : scanStmt(stmt))
      return;
    const bool isLoop = isa<ForStmt, WhileStmt, DoStmt>(stmt);
    const Stmt *body = isLoop || isa<SwitchStmt>(stmt) ? bodyOf(stmt) : nullptr;
    for (const Stmt *child : (expr != nullptr ? expr->IgnoreParens() : stmt)->children()) {
      const llvm::SaveAndRestore loop(inLoop_, inLoop_ || (isLoop && child == body));
      const llvm::SaveAndRestore breakable(inBreakable_, inBreakable_ || child == body);
      scan(child);
    }
  }

private:
  static const Stmt *bodyOf(const Stmt *stmt) {
    if (const auto *loop = dyn_cast<DoStmt>(stmt))
      return loop->getBody();
    const Stmt *last = nullptr;
    for (const Stmt *child : stmt->children())
      last = child;
    return last;
  }

  /// The object that `pointer` is the address of, if it names one.
  static const Expr *addressed(const Expr *pointer) {
    const auto *decay = dyn_cast<CastExpr>(pointer);
    if (decay != nullptr && decay->getCastKind() == CK_ArrayToPointerDecay)
      return decay->getSubExpr();
    const auto *taken = dyn_cast<UnaryOperator>(pointer);
    return taken != nullptr && taken->getOpcode() == UO_AddrOf ? taken->getSubExpr() : nullptr;
  }

  void scanThrough(const Expr *pointer, Access access) {
    const Expr *array = addressed(pointer->IgnoreParens());
    if (array != nullptr && isa<CastExpr>(pointer->IgnoreParens()))
      return scan(array, access);
    uses.isIndirect = true;
    scan(pointer);
  }

  void scanName(const DeclRefExpr *name, Access access) {
    if (const auto *function = dyn_cast<FunctionDecl>(name->getDecl()))
      uses.functions.push_back({function, false});
    else if (const auto *captured = dyn_cast<OMPCapturedExprDecl>(name->getDecl()))
      scan(captured->getInit());
    else if (const auto *variable = dyn_cast<VarDecl>(name->getDecl()))
      uses.variables.push_back({variable, access, name});
  }

  void scanCall(const CallExpr *call) {
    const auto *name = dyn_cast<DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts());
    const auto *callee = name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
    uses.isIndirect = true;
    if (callee != nullptr)
      uses.functions.push_back({callee, true});
    else
      scan(call->getCallee());
    const bool lends = callee != nullptr && borrows(callee->getName());
    for (const Expr *argument : call->arguments()) {
      const Expr *object = lends ? addressed(asTyped(argument)) : nullptr;
      scan(object != nullptr ? object : argument, Access::Lent);
    }
  }

  /// These return whether they have dealt with the children too.
  bool scanExpr(const Expr *expr, Access access) {
    const auto *conversion = dyn_cast<CastExpr>(expr);
    const auto *unary = dyn_cast<UnaryOperator>(expr);
    const auto *binary = dyn_cast<BinaryOperator>(expr);
    if (const auto *name = dyn_cast<DeclRefExpr>(expr)) {
      scanName(name, access);
    } else if (const Expr *object = addressed(expr)) {
      scan(object, Access::Address);
    } else if (conversion != nullptr && conversion->getCastKind() == CK_LValueToRValue) {
      scan(conversion->getSubExpr(), Access::Read);
    } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr)) {
      if (element->getBase()->getType()->isVectorType())
        scan(element->getBase(), access);
      else
        scanThrough(element->getBase(), access);
      scan(element->getIdx());
    } else if (const auto *member = dyn_cast<MemberExpr>(expr)) {
      member->isArrow() ? scanThrough(member->getBase(), access) : scan(member->getBase(), access);
    } else if (unary != nullptr && unary->getOpcode() == UO_Deref) {
      scanThrough(unary->getSubExpr(), access);
    } else if (unary != nullptr &&
               (unary->getOpcode() == UO_Real || unary->getOpcode() == UO_Imag)) {
      scan(unary->getSubExpr(), access);
    } else if (const auto *call = dyn_cast<CallExpr>(expr)) {
      scanCall(call);
    } else if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr)) {
      return !size->getTypeOfArgument()->isVariableArrayType();
    } else {
      uses.isIndirect |= isa<AtomicExpr, VAArgExpr>(expr);
      uses.hasComputedGoto |= isa<AddrLabelExpr>(expr);
      uses.isSequenced |= isa<AbstractConditionalOperator, StmtExpr>(expr) ||
                          (binary != nullptr && (binary->isLogicalOp() || binary->isCommaOp()));
      return false;
    }
    return true;
  }

  bool scanStmt(const Stmt *stmt) {
    if (const auto *declarations = dyn_cast<DeclStmt>(stmt)) {
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration))
          uses.declared.push_back(variable);
    } else if (const auto *label = dyn_cast<LabelStmt>(stmt)) {
      uses.labels.push_back(label->getDecl());
    } else if (const auto *jump = dyn_cast<GotoStmt>(stmt)) {
      uses.gotos.push_back(jump->getLabel());
    } else if (const auto *captured = dyn_cast<CapturedStmt>(stmt)) {
      scan(captured->getCapturedStmt());
      return true;
    } else if (const auto *directive = dyn_cast<OMPExecutableDirective>(stmt)) {
      for (const OMPClause *clause : directive->clauses())
        for (const Stmt *child : clause->children())
          scan(child);
    }
    uses.isIndirect |= isa<AsmStmt, OMPExecutableDirective>(stmt);
    uses.breaks |= isa<BreakStmt>(stmt) && !inBreakable_;
    uses.continues |= isa<ContinueStmt>(stmt) && !inLoop_;
    uses.returns |= isa<ReturnStmt>(stmt);
    return false;
  }

  bool inLoop_ = false;
  bool inBreakable_ = false;
};

} // namespace

Uses findUses(const clang::Stmt *stmt) {
  Scanner scanner;
  scanner.scan(stmt);
  return std::move(scanner.uses);
}

const clang::Expr *asTyped(const clang::Expr *pointer) {
  pointer = pointer->IgnoreParens();
  const auto *conversion = dyn_cast<clang::CastExpr>(pointer);
  const bool losesType = conversion != nullptr && pointer->getType()->isVoidPointerType() &&
                         (conversion->getCastKind() == clang::CK_BitCast ||
                          conversion->getCastKind() == clang::CK_NoOp);
  return losesType ? asTyped(conversion->getSubExpr()) : pointer;
}

bool isOpenMP(const clang::Stmt *stmt) { return isa<clang::OMPExecutableDirective>(stmt); }

} // namespace quern::frontend::c
