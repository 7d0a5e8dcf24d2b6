#include "frontend/fortran/openmp.h"

#include "frontend/fortran/jumps.h"
#include "frontend/fortran/parse_tree.h"
#include "ir/walk.h"

#include <flang/Parser/openmp-utils.h>
#include <flang/Semantics/scope.h>
#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

namespace semantics = Fortran::semantics;
using llvm::StringRef;
using Specification = parser::OmpDirectiveSpecification;

/// Any of them may be null.
struct Parts {
  const Specification *begin = nullptr;
  const Specification *end = nullptr;
  const parser::Block *block = nullptr;
  const std::list<parser::OpenMPConstruct> *sections = nullptr;
};

template <typename Node> Parts partsOf(const Node &node) {
  using parser::omp::addr_if;
  if constexpr (std::is_same_v<Node, parser::OpenMPConstruct>)
    return std::visit([](const auto &inner) { return partsOf(inner); }, node.u);
  else if constexpr (std::is_base_of_v<parser::OmpBlockConstruct, Node> ||
                     std::is_same_v<Node, parser::OpenMPLoopConstruct>)
    return {&node.BeginDir(), addr_if(node.EndDir()), &std::get<parser::Block>(node.t)};
  else if constexpr (std::is_same_v<Node, parser::OpenMPSectionsConstruct>)
    return {&node.BeginDir(), addr_if(node.EndDir()), nullptr, &std::get<1>(node.t)};
  else if constexpr (std::is_same_v<Node, parser::OpenMPSectionConstruct>)
    return {addr_if(std::get<0>(node.t)), nullptr, &std::get<parser::Block>(node.t)};
  else
    return {parser::Unwrap<Specification>(node)};
}

std::string modifierOf(StringRef name, StringRef text) {
  const StringRef inside = text.split('(').second.rsplit(')').first;
  const auto [beforeColon, afterColon] = inside.split(':');
  if (name == "schedule")
    return (afterColon.empty() ? inside : afterColon).split(',').first.trim().lower();
  if (name.ends_with("reduction") || name == "default" || name == "proc_bind" || name == "depend")
    return beforeColon.substr(beforeColon.rfind(',') + 1).trim().lower();
  return {};
}

ir::ExprPtr argumentOf(const parser::Expr &expr, Expressions &expressions) {
  ir::ExprPtr value;
  try {
    if (expressions.code().nested([&] { value = expressions.value(expr); }).empty())
      return value;
    return ir::make(value->type, ir::OpaqueExpr{"an expression that takes several statements"});
  } catch (const Unmodelled &obstacle) {
    return ir::make(scalarTypeOf(expr).value_or(ir::Type()), ir::OpaqueExpr{obstacle.what});
  }
}

ir::Clause clauseOf(const parser::OmpClause &clause, Expressions &expressions) {
  ir::Clause result{llvm::omp::getOpenMPClauseName(clause.Id()).str()};
  result.modifier = modifierOf(result.name, view(clause.source));
  const parser::OmpObjectList *objects = parser::omp::GetOmpObjectList(clause);
  if (objects == nullptr) {
    for (const parser::Expr *expr : survey(clause).expressions)
      result.arguments.push_back(argumentOf(*expr, expressions));
    return result;
  }
  for (const parser::OmpObject &object : objects->v) {
    std::vector<const Symbol *> symbols;
    if (const auto *designator = std::get_if<parser::Designator>(&object.u))
      symbols.push_back(parser::GetFirstName(*designator).symbol);
    else if (const auto *block = std::get_if<parser::Name>(&object.u); block && block->symbol)
      symbols = membersOf(block->symbol);
    for (const Symbol *symbol : symbols)
      if (const ir::Variable *variable = expressions.variables().find(symbol))
        result.variables.push_back(variable);
  }
  return result;
}

/// Whether the index of every DO loop in such a construct is private.
bool startsTasks(StringRef directive) {
  return directive.contains("parallel") || directive.contains("teams") || directive == "task" ||
         directive.contains("taskloop");
}

void addIndices(const ir::Block &body, std::vector<const ir::Variable *> &indices) {
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    if (const auto *loop = stmt.as<ir::Loop>(); loop != nullptr && !loop->index->bornAt)
      indices.push_back(loop->index);
    else if (opaque != nullptr && opaque->construct && !startsTasks(opaque->construct->directive))
      addIndices(opaque->construct->body, indices);
  });
}

void addPrivateIndices(ir::Construct &construct, bool isLoop) {
  std::vector<const ir::Variable *> indices;
  addIndices(construct.body, indices);
  std::size_t associated = isLoop ? 1 : 0;
  for (const ir::Clause &clause : construct.clauses)
    if ((clause.name == "collapse" || clause.name == "ordered") && !clause.arguments.empty())
      associated = std::max<std::size_t>(associated,
                                         ir::constantValue(clause.arguments.front()).value_or(1));
  if (!startsTasks(construct.directive))
    indices.resize(std::min(indices.size(), associated));

  ir::Clause byRule{"private"};
  for (const ir::Variable *index : indices) {
    const auto lists = [&](const ir::Clause &clause) {
      return llvm::is_contained(clause.variables, index);
    };
    if (!lists(byRule) && llvm::none_of(construct.clauses, lists))
      byRule.variables.push_back(index);
  }
  if (!byRule.variables.empty())
    construct.clauses.push_back(std::move(byRule));
}

/// Adds what the directive itself does to the effects of the statements under it.
void addEffects(const ir::Construct &construct, ir::OpaqueStmt &whole) {
  for (const ir::Clause &clause : construct.clauses)
    for (const ir::Variable *variable : clause.variables) {
      if (variable->storage->kind == ir::StorageKind::Constant)
        continue;
      if (clause.name != "shared" && clause.name != "private" && clause.name != "firstprivate")
        whole.writes.push_back(ir::ref(variable));
      // A task may run long after its construct has been passed.
      if (clause.name == "shared" && StringRef(construct.directive).starts_with("task"))
        variable->storage->escape();
    }
  // What other threads do meanwhile is no better known than what an unseen procedure does.
  whole.reads.push_back(ir::make({}, ir::ProcedureRef{whole.what}));
}

} // namespace

void useOriginalVariables(const Unit &unit) {
  for (const parser::Name *name : survey(unit).names)
    while (name->symbol->has<semantics::HostAssocDetails>() &&
           (name->symbol->owner().kind() == Scope::Kind::OtherConstruct ||
            name->symbol->owner().kind() == Scope::Kind::OtherClause))
      name->symbol =
          const_cast<Symbol *>(&name->symbol->get<semantics::HostAssocDetails>().symbol());
}

std::string_view directiveOf(const parser::OpenMPConstruct &construct) {
  return view(parser::omp::GetOmpDirectiveName(construct).source);
}

void emitConstruct(const parser::OpenMPConstruct &construct, ir::OpaqueStmt whole,
                   Expressions &expressions,
                   llvm::function_ref<void(const parser::Block &)> translateBlock,
                   llvm::function_ref<void(const parser::OpenMPConstruct &)> translateSection) {
  const Parts parts = partsOf(construct);
  ir::Construct result{
      llvm::omp::getOpenMPDirectiveName(parser::omp::GetOmpDirectiveName(construct).v,
                                        llvm::omp::FallbackVersion)
          .str()};
  if (result.directive == "critical" && !parts.begin->Arguments().v.empty())
    result.clauses.push_back({"name", parts.begin->Arguments().v.front().source.ToString()});
  for (const Specification *directive : {parts.begin, parts.end})
    if (directive != nullptr)
      for (const parser::OmpClause &clause : directive->Clauses().v)
        result.clauses.push_back(clauseOf(clause, expressions));
  result.body = expressions.code().nested([&] {
    if (parts.block != nullptr)
      translateBlock(*parts.block);
    if (parts.sections != nullptr)
      llvm::for_each(*parts.sections, translateSection);
  });
  addPrivateIndices(result, std::holds_alternative<parser::OpenMPLoopConstruct>(construct.u));
  addEffects(result, whole);
  if (settleInnerJumps(result.body))
    whole.construct = std::move(result);
  expressions.code().emit(std::move(whole));
}

} // namespace quern::frontend
