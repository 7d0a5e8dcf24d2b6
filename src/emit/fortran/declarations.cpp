#include "emit/fortran/declarations.h"

#include "emit/fortran/expressions.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::emit {
namespace {

using namespace ir;

struct Ordering {
  std::vector<const Variable *> order;
  llvm::SmallPtrSet<const Variable *, 32> seen;

  void add(const Variable *variable) {
    if (!seen.insert(variable).second)
      return;
    for (const Dimension &dimension : variable->shape) {
      addNamed(dimension.lower);
      addNamed(dimension.upper);
    }
    for (const ExprPtr &value : variable->initial)
      addNamed(value);
    order.push_back(variable);
  }

  void addNamed(const ExprPtr &expr) {
    if (!expr)
      return;
    forEachExpr(expr, [&](const ExprPtr &part) {
      if (const auto *named = part->as<Ref>())
        add(named->variable);
    });
  }
};

std::string printShape(const Variable &variable, Scope &scope) {
  std::vector<std::string> dimensions;
  for (const auto &[lower, upper] : variable.shape) {
    const auto *literal = lower ? lower->as<IntLiteral>() : nullptr;
    const bool fromOne = !lower || (literal != nullptr && literal->value == 1);
    std::string text = fromOne ? "" : printExpr(lower, Need::Value, scope) + ":";
    text += upper ? printExpr(upper, Need::Value, scope) : "*";
    dimensions.push_back(std::move(text));
  }
  return dimensions.empty() ? "" : "(" + llvm::join(dimensions, ", ") + ")";
}

ExprPtr extentOf(const Dimension &dimension) {
  const ExprPtr lower = dimension.lower ? convert(dimension.lower, Int64) : integer(1);
  const auto first = constantValue(dimension.lower);
  const auto last = constantValue(dimension.upper);
  if (first && last)
    return integer(*last - *first + 1);
  return binary(BinaryOp::Add, binary(BinaryOp::Subtract, convert(dimension.upper, Int64), lower),
                integer(1));
}

std::string printInitial(const Variable &variable, Scope &scope) {
  const std::vector<ExprPtr> &values = variable.initial;
  if (!values.empty() &&
      llvm::all_of(values, [&](const ExprPtr &value) { return alike(value, values.front()); }))
    return printAssigned(values.front(), variable.type, scope);

  std::vector<std::string> elements;
  elements.reserve(values.size());
  for (const ExprPtr &value : values)
    elements.push_back(printAssigned(value, variable.type, scope));
  std::string list = "[" + printType(variable.type) + " :: " + llvm::join(elements, ", ") + "]";
  if (variable.shape.size() == 1)
    return list;
  std::vector<ExprPtr> extents;
  llvm::transform(variable.shape, std::back_inserter(extents), extentOf);
  return scope.intrinsic("reshape") + "(" + list + ", [" + printType(Int64) +
         " :: " + printList(extents, Need::Value, scope) + "])";
}

void declareForeign(const std::string &name, const Scope::Foreign &procedure, LineWriter &out) {
  std::vector<std::string> dummies;
  while (dummies.size() < procedure.arguments.size())
    dummies.push_back("a" + std::to_string(dummies.size() + 1));
  out.statement("interface");
  out.indent();
  out.statement((procedure.result ? printType(*procedure.result) + " function " : "subroutine ") +
                name + "(" + llvm::join(dummies, ", ") + ") bind(c, name='" + procedure.symbol +
                "')");
  out.indent();
  for (const auto &[dummy, type] : llvm::zip(dummies, procedure.arguments))
    out.statement(printType(type) + ", value :: " + dummy);
  out.outdent();
  out.statement(procedure.result ? "end function" : "end subroutine");
  out.outdent();
  out.statement("end interface");
}

} // namespace

void declareProcedures(
    const Scope &scope,
    llvm::function_ref<bool(const std::string &, const Scope::External &)> wanted,
    LineWriter &out) {
  if (!scope.intrinsics().empty())
    out.statement("intrinsic :: " + llvm::join(scope.intrinsics(), ", "));
  std::map<std::string, std::vector<std::string>> byType;
  for (const auto &[name, external] : scope.externals())
    if (wanted(name, external))
      byType[external.result ? printType(*external.result) + ", " : ""].push_back(name);
  for (const auto &[type, names] : byType)
    out.statement(type + "external :: " + llvm::join(names, ", "));
  for (const auto &[name, procedure] : scope.foreigns())
    declareForeign(name, procedure, out);
  for (const auto &[name, pointer] : scope.pointers())
    out.statement("procedure(" + (pointer.second ? printType(*pointer.second) : "") +
                  "), pointer :: " + name);
}

std::vector<const Variable *> inDependencyOrder(llvm::ArrayRef<const Variable *> variables) {
  Ordering ordering;
  for (const Variable *variable : variables)
    ordering.add(variable);
  return std::move(ordering.order);
}

void declareVariable(const Variable &variable, bool isDummy, Scope &scope, LineWriter &out) {
  const StorageKind kind = isDummy ? StorageKind::Dummy : variable.storage->kind;
  std::string text = printType(variable.type);
  if (kind == StorageKind::Constant)
    text += ", parameter";
  else if (kind == StorageKind::Static)
    text += ", save";
  const bool isAllocated = scope.allocated.contains(&variable);
  text += (isAllocated ? ", allocatable :: " : " :: ") + scope.variable(&variable);
  text += isAllocated
              ? "(" + llvm::join(std::vector<std::string>(variable.shape.size(), ":"), ", ") + ")"
              : printShape(variable, scope);
  if (kind == StorageKind::Constant || (kind == StorageKind::Static && !variable.initial.empty()))
    text += " = " + printInitial(variable, scope);
  out.statement(text);
}

} // namespace quern::emit
