#include "plan/races.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::plan {
namespace {

using analysis::Role;
using analysis::UpdateOp;

const char *operatorOf(const analysis::Update &update, bool isC) {
  switch (update.op) {
  case UpdateOp::Sum:
    return "+";
  case UpdateOp::Product:
    return "*";
  case UpdateOp::Min:
    return "min";
  case UpdateOp::Max:
    return "max";
  case UpdateOp::And:
    return isC ? "&&" : ".and.";
  case UpdateOp::Or:
    return isC ? "||" : ".or.";
  case UpdateOp::BitAnd:
    return isC ? "&" : "iand";
  case UpdateOp::BitOr:
    return isC ? "|" : "ior";
  case UpdateOp::BitXor:
    return isC ? "^" : "ieor";
  case UpdateOp::Compare:
    break;
  }
  return update.comparison == ir::BinaryOp::Less || update.comparison == ir::BinaryOp::LessEqual
             ? "min"
             : "max";
}

std::string missingClause(const analysis::Sharing &sharing, bool isC) {
  const std::string &name = sharing.variable->name;
  std::string reduction =
      "reduction(" + std::string(operatorOf(sharing.update, isC)) + ":" + name + ")";
  if (sharing.role == Role::Reduction || sharing.role == Role::Ordered)
    return reduction;
  if (sharing.role == Role::Induction)
    return "linear(" + name + ") or " + reduction;
  if (sharing.readsInitial)
    return "firstprivate(" + name + ")";
  return "private(" + name + ")" +
         (sharing.isLive ? ", or lastprivate if its last value is used" : "");
}

/// Whether a C variable is sure to be declared outside `region`, and so to be shared in it.
bool outlives(const ir::Variable &variable, const ir::Stmt &region, const ir::Procedure &host) {
  const ir::StorageKind kind = variable.storage->kind;
  if (kind != ir::StorageKind::Automatic)
    return kind != ir::StorageKind::Pointee;
  bool isOutermost = false;
  bool isNamed = false;
  ir::forEachStmt(host.body, [&](const ir::Stmt &stmt) {
    isOutermost |= &stmt == &region;
    for (const ir::ExprPtr &operand : ir::operands(stmt))
      isNamed |= &stmt != &region && ir::mentions(operand, &variable);
  });
  return isOutermost && isNamed;
}

class Finder {
public:
  explicit Finder(analysis::Analysis &analysis) : analysis_(analysis) {}

  /// `outer` is the parallel construct around `code`, if there is one.
  void visit(const ir::Procedure &host, const ir::Block &code, const ir::Stmt *outer) {
    ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
      const auto *opaque = stmt.as<ir::OpaqueStmt>();
      if (opaque == nullptr || !opaque->construct)
        return;
      const ir::Construct &construct = *opaque->construct;
      const llvm::StringRef directive = construct.directive;
      std::vector<ir::Clause> clauses = construct.clauses;
      if (outer != nullptr)
        llvm::append_range(clauses, outer->as<ir::OpaqueStmt>()->construct->clauses);
      if (directive.starts_with("parallel do") || (directive == "do" && outer != nullptr))
        for (const ir::Stmt &inner : construct.body)
          if (inner.as<ir::Loop>() != nullptr)
            check(host, stmt, inner, clauses, directive == "do" ? outer : nullptr);
      visit(host, construct.body, directive == "parallel" ? &stmt : nullptr);
    });
  }

  std::vector<Race> races;

private:
  void check(const ir::Procedure &host, const ir::Stmt &directive, const ir::Stmt &loop,
             const std::vector<ir::Clause> &clauses, const ir::Stmt *region) {
    const auto isShared = [&](const ir::Variable *variable) {
      // In C, what a parallel block declares before its loop is private without a clause.
      if (region != nullptr && host.source->language == ir::Language::C &&
          !outlives(*variable, *region, host))
        return false;
      return variable != loop.as<ir::Loop>()->index &&
             llvm::none_of(clauses, [&](const ir::Clause &clause) {
               // By name, since a private pointer may lead to private memory.
               const auto isIt = [&](const ir::Variable *listed) {
                 return listed->name == variable->name;
               };
               return clause.name == "if" || clause.name == "ordered" ||
                      (clause.name == "default" &&
                       llvm::StringRef(clause.modifier).contains("private")) ||
                      (clause.name != "shared" && llvm::any_of(clause.variables, isIt));
             });
    };
    const analysis::Finding finding = analysis_.study(host, loop, {.regroupedBytes = 1});
    if (const auto *obstacle = std::get_if<analysis::Obstacle>(&finding);
        obstacle != nullptr && obstacle->isCertain && isShared(obstacle->variable))
      races.push_back(
          {directive.location, obstacle->variable, {}, obstacle->first, obstacle->second});
    const auto *facts = std::get_if<analysis::LoopFacts>(&finding);
    if (facts == nullptr || facts->trips.constant().value_or(2) < 2)
      return;
    for (const analysis::Sharing &sharing : facts->sharings)
      if (sharing.isContended && isShared(sharing.variable))
        races.push_back({directive.location, sharing.variable,
                         missingClause(sharing, host.source->language == ir::Language::C)});
  }

  analysis::Analysis &analysis_;
};

} // namespace

std::vector<Race> findRaces(const ir::Program &program, analysis::Analysis &analysis) {
  Finder finder(analysis);
  for (const ir::Procedure &procedure : program.procedures)
    finder.visit(procedure, procedure.body, nullptr);
  return std::move(finder.races);
}

} // namespace quern::plan
