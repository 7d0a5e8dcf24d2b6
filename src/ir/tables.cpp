#include "ir/tables.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::ir {
namespace {

/// No function of the user's has this name.
constexpr const char *TableForm = "(table form)";

const Intrinsic *formIn(const Origin &origin) {
  const auto *last = origin.operands.empty() ? nullptr : origin.operands.back()->as<Intrinsic>();
  return last != nullptr && last->spelling == TableForm ? last : nullptr;
}

/// How many elements lie between the start of an array and the one that `ref` names.
ExprPtr elementsBefore(const Ref &ref) {
  const auto difference = [](const ExprPtr &a, const ExprPtr &b) {
    return binary(BinaryOp::Subtract, convert(a, Int64), convert(b, Int64));
  };
  ExprPtr count;
  for (std::size_t i = ref.subscripts.size(); i-- > 0;) {
    const auto &[lower, upper] = ref.variable->shape[i];
    const ExprPtr own = difference(ref.subscripts[i], lower);
    const ExprPtr extent = binary(BinaryOp::Add, difference(upper, lower), integer(1));
    count = count ? binary(BinaryOp::Add, own, binary(BinaryOp::Multiply, extent, count)) : own;
  }
  return count ? count : integer(0);
}

} // namespace

void markTable(Variable &words, const Table &table) {
  words.origin->text.insert(0, "&" + std::to_string(table.rank) + (table.isPointer ? "p" : "a") +
                                   std::to_string(table.elementBytes) + ";");
}

std::optional<Table> tableOf(const Variable &variable) {
  llvm::StringRef text = variable.origin ? llvm::StringRef(variable.origin->text) : "";
  Table table;
  if (!text.consume_front("&") || text.consumeInteger(10, table.rank))
    return std::nullopt;
  table.isPointer = text.front() == 'p';
  text = text.drop_front();
  text.consumeInteger(10, table.elementBytes);
  return table;
}

void setTableForm(Variable &variable, const ExprPtr &first) {
  if (formIn(*variable.origin) == nullptr)
    variable.origin->operands.push_back(
        make(first->type, Intrinsic{IntrinsicOp::Other, TableForm, {first}}));
}

ExprPtr tableFormOf(const Variable &variable) {
  const Intrinsic *form = variable.origin ? formIn(*variable.origin) : nullptr;
  return form != nullptr ? form->arguments.front() : nullptr;
}

llvm::ArrayRef<ExprPtr> subscriptsOf(const Origin &origin) {
  return llvm::ArrayRef(origin.operands).drop_back(formIn(origin) != nullptr ? 1 : 0);
}

ExprPtr inTables(const Ref &ref) {
  const ExprPtr first = tableFormOf(*ref.variable);
  if (!first)
    return nullptr;
  Ref result = *first->as<Ref>();
  if (result.base)
    result.subscripts.front() =
        binary(BinaryOp::Add, elementsBefore(ref), result.subscripts.front());
  else
    llvm::copy(ref.subscripts, result.subscripts.begin());
  return make(first->type, std::move(result));
}

ExprPtr withTables(const ExprPtr &expr) {
  const ExprPtr general = expr->as<Ref>() != nullptr ? inTables(*expr->as<Ref>()) : nullptr;
  if (general)
    return mapOperands(general, withTables);
  return operands(*expr).empty() ? expr : mapOperands(expr, withTables);
}

void forEachOwnExpr(const Stmt &stmt, bool readsTables,
                    llvm::function_ref<void(const ExprPtr &)> visit) {
  for (const ExprPtr &operand : operands(stmt))
    forEachExpr(readsTables ? withTables(operand) : operand, visit);
}

} // namespace quern::ir
