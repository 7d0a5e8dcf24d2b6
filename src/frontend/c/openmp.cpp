// What is in the user's OpenMP constructs.
#include "frontend/c/translator.h"
#include "frontend/fortran/jumps.h"
#include "ir/build.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::frontend::c {

using namespace clang;

namespace {

std::string nameOf(const OMPExecutableDirective *directive) {
  std::vector<StringRef> words;
  for (const StringRef word :
       llvm::split(llvm::omp::getOpenMPDirectiveName(directive->getDirectiveKind(),
                                                     llvm::omp::FallbackVersion),
                   ' '))
    words.push_back(word == "for" ? "do" : word);
  return llvm::join(words, " ");
}

std::string modifierOf(const OMPClause *clause) {
  const auto keyword = [&](auto kind) {
    return getOpenMPSimpleClauseTypeName(clause->getClauseKind(), static_cast<unsigned>(kind));
  };
  if (const auto *reduction = dyn_cast<OMPReductionClause>(clause)) {
    const DeclarationName name = reduction->getNameInfo().getName();
    return name.isIdentifier() ? name.getAsString()
                               : getOperatorSpelling(name.getCXXOverloadedOperator());
  }
  if (const auto *schedule = dyn_cast<OMPScheduleClause>(clause))
    return keyword(schedule->getScheduleKind());
  if (const auto *sharing = dyn_cast<OMPDefaultClause>(clause))
    return keyword(sharing->getDefaultKind());
  if (const auto *binding = dyn_cast<OMPProcBindClause>(clause))
    return keyword(binding->getProcBindKind());
  if (const auto *dependence = dyn_cast<OMPDependClause>(clause))
    return keyword(dependence->getDependencyKind());
  return {};
}

bool listsVariables(const OMPClause *clause) {
  return isa<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause, OMPSharedClause,
             OMPReductionClause, OMPLinearClause, OMPCopyinClause, OMPCopyprivateClause,
             OMPFlushClause, OMPDependClause, OMPAlignedClause, OMPMapClause>(clause);
}

/// The variable that a list item is, or is a part of. May be null.
const VarDecl *variableOf(const Stmt *item) {
  const Uses uses = findUses(item);
  return uses.variables.empty() ? nullptr : uses.variables.front().variable;
}

} // namespace

std::optional<ir::Construct> Translator::construct(const Stmt *stmt) {
  const auto *directive = cast<OMPExecutableDirective>(stmt);
  ir::Construct result{.directive = nameOf(directive)};
  if (const auto *critical = dyn_cast<OMPCriticalDirective>(directive))
    if (const DeclarationName name = critical->getDirectiveName().getName())
      result.clauses.push_back({.name = "name", .modifier = name.getAsString()});
  for (const OMPClause *source : directive->clauses())
    result.clauses.push_back(clause(source));
  // A task may run long after its construct has been passed.
  for (const ir::Clause &given : result.clauses)
    if (given.name == "shared" && result.directive.starts_with("task"))
      for (const ir::Variable *variable : given.variables)
        variable->storage->escapes = true;

  ir::Clause byRule{.name = "private"};
  if (const auto *loop = dyn_cast<OMPLoopDirective>(directive))
    for (const Expr *counter : loop->counters())
      if (const VarDecl *declaration = variableOf(counter)) {
        const ir::Variable *index = &symbols_.variable(declaration, &procedure_);
        if (llvm::none_of(result.clauses, [&](const ir::Clause &given) {
              return llvm::is_contained(given.variables, index);
            }))
          byRule.variables.push_back(index);
      }
  if (!byRule.variables.empty())
    result.clauses.push_back(std::move(byRule));

  if (!directive->isStandaloneDirective())
    result.body = block(directive->getRawStmt());
  return settleInnerJumps(result.body) ? std::optional(std::move(result)) : std::nullopt;
}

ir::Clause Translator::clause(const OMPClause *source) {
  ir::Clause result{.name = llvm::omp::getOpenMPClauseName(source->getClauseKind()).str(),
                    .modifier = modifierOf(source)};
  for (const Stmt *child : source->children()) {
    if (!isa_and_nonnull<Expr>(child))
      continue;
    if (!listsVariables(source))
      result.arguments.push_back(clauseArgument(cast<Expr>(child)));
    else if (const VarDecl *declaration = variableOf(child))
      result.variables.push_back(&symbols_.variable(declaration, &procedure_));
  }
  return result;
}

ir::ExprPtr Translator::clauseArgument(const Expr *expr) {
  // Clang may have moved the user's expression into a variable of its own.
  if (const auto *name = dyn_cast<DeclRefExpr>(expr->IgnoreParenImpCasts()))
    if (const auto *captured = dyn_cast<OMPCapturedExprDecl>(name->getDecl()))
      expr = captured->getInit();
  std::string what = "an expression that takes several statements";
  try {
    ir::ExprPtr result;
    if (expr->isPRValue() && builder_.collect([&] { result = value(expr); }).empty())
      return result;
  } catch (Unsupported &unsupported) {
    what = std::move(unsupported.what);
  }
  return ir::make(symbols_.type(expr->getType()), ir::OpaqueExpr{std::move(what)});
}

} // namespace quern::frontend::c
