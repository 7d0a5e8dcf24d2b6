#include "describe.h"

#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::test {
namespace {

using std::string;
using std::to_string;

string describe(ir::Type type) {
  return "irzlc?up"[static_cast<int>(type.kind)] + to_string(type.bytes);
}

string list(const std::vector<ir::ExprPtr> &exprs) {
  std::vector<string> parts;
  parts.reserve(exprs.size());
  for (const ir::ExprPtr &expr : exprs)
    parts.push_back(test::describe(expr));
  return llvm::join(parts, ",");
}

string describe(const ir::Unary &node, ir::Type type) {
  const string operand = test::describe(node.operand);
  switch (node.op) {
  case ir::UnaryOp::Negate:
    return "-" + operand;
  case ir::UnaryOp::Not:
    return "!" + operand;
  case ir::UnaryOp::Parentheses:
    return "(" + operand + ")";
  case ir::UnaryOp::Address:
    return "&" + operand;
  default:
    return describe(type) + "(" + operand + ")";
  }
}

string nameOf(const ir::Intrinsic &node) {
  static constexpr std::array Names{"min", "max", "abs", "rem", "mod",   "and",
                                    "or",  "xor", "shl", "shr", "select"};
  const auto op = static_cast<std::size_t>(node.op);
  return node.spelling.empty() && op < Names.size() ? Names.at(op) : node.spelling;
}

string describeOpaque(const ir::OpaqueStmt &node) {
  string text =
      "opaque<" + node.what + "> reads(" + list(node.reads) + ") writes(" + list(node.writes) + ")";
  for (const ir::LabelId label : node.jumps)
    text += " L" + to_string(label);
  return text + (node.mayReturn ? " returns;" : ";");
}

string braces(const ir::Block &block) { return " {" + test::describe(block) + "}"; }

string describe(const ir::Stmt &stmt) {
  using test::describe;
  return std::visit(
      ir::Overloaded{
          [](const ir::Assign &s) { return describe(s.target) + "=" + describe(s.value) + ";"; },
          [](const ir::CallStmt &s) { return describe(s.call) + ";"; },
          [](const ir::If &s) {
            return "if " + describe(s.condition) + braces(s.then) +
                   (s.otherwise.empty() ? "" : " else" + braces(s.otherwise));
          },
          [](const ir::Loop &s) {
            return "do " + s.index->name + "=" + list({s.lower, s.upper, s.step}) + braces(s.body);
          },
          [](const ir::While &s) { return "while " + describe(s.condition) + braces(s.body); },
          [](const ir::Label &s) { return "L" + to_string(s.id) + ":"; },
          [](const ir::Goto &s) { return "goto L" + to_string(s.target) + ";"; },
          [](const ir::Return &) { return string("return;"); },
          [](const ir::Output &s) {
            if (!s.routine.empty())
              return s.routine + "(" + list(s.items) + ");";
            if (s.kind == ir::OutputKind::Items)
              return list(s.items) + ";";
            if (s.kind == ir::OutputKind::Tail)
              return string("end write;");
            return "write(" + list({s.unit, s.format}) + ") " + list(s.items) + ";";
          },
          [](const ir::Stop &s) {
            return (s.isError ? "error stop " : "stop ") + describe(s.code) + ";";
          },
          [](const ir::OpaqueStmt &s) { return describeOpaque(s); },
          [](const ir::Comment &s) { return s.text; }},
      stmt.node);
}

} // namespace

string describe(const ir::ExprPtr &expr) {
  static constexpr std::array Operators{
      "+", "-", "*", "/", "**", "<", "<=", "==", "/=", ">=", ">", "&", "|", " eqv ", " neqv ", ","};
  if (!expr)
    return "*";
  return std::visit(
      ir::Overloaded{
          [](const ir::IntLiteral &e) { return to_string(e.value); },
          [&](const ir::RealLiteral &e) { return e.digits + "_" + to_string(expr->type.bytes); },
          [](const ir::StringLiteral &e) { return "'" + e.value + "'"; },
          [](const ir::Ref &e) {
            if (e.base)
              return "{" + describe(e.base) + ";" + list(e.subscripts) + ";" + list(e.strides) +
                     "}";
            return e.variable->name + (e.subscripts.empty() ? "" : "(" + list(e.subscripts) + ")");
          },
          [&](const ir::Unary &e) { return describe(e, expr->type); },
          [](const ir::Binary &e) {
            return "[" + describe(e.left) + Operators.at(static_cast<int>(e.op)) +
                   describe(e.right) + "]";
          },
          [](const ir::Intrinsic &e) { return nameOf(e) + "(" + list(e.arguments) + ")"; },
          [](const ir::Call &e) {
            return (e.target != nullptr ? "@" : "?") + e.name + "(" + list(e.arguments) + ")";
          },
          [](const ir::ProcedureRef &e) { return (e.target != nullptr ? "@" : "?") + e.name; },
          [](const ir::OpaqueExpr &e) { return "<" + e.what + ">(" + list(e.operands) + ")"; }},
      expr->node);
}

string describe(const ir::Block &block) {
  std::vector<string> parts;
  parts.reserve(block.size());
  for (const ir::Stmt &stmt : block)
    parts.push_back(describe(stmt));
  return llvm::join(parts, " ");
}

string describe(const ir::Variable &variable) {
  static constexpr std::array Kinds{"automatic", "static", "common", "module", "dummy", "constant"};
  const ir::Storage &storage = *variable.storage;
  string text = describe(variable.type);
  for (const ir::Dimension &dimension : variable.shape)
    text += "(" + describe(dimension.lower) + ":" + describe(dimension.upper) + ")";
  text += string(" ") + Kinds.at(static_cast<int>(storage.kind));
  if (storage.kind == ir::StorageKind::Common)
    text += " " + storage.name;
  if (variable.offset != 0)
    text += "+" + to_string(variable.offset);
  if (!variable.initial.empty() || variable.initialUnknown)
    text += " = " + (variable.initialUnknown ? "?" : list(variable.initial));
  if (storage.escapes)
    text += " escapes";
  return variable.unmodelled.empty() ? text : text + " <" + variable.unmodelled + ">";
}

std::string describe(const ir::Construct &construct) {
  std::string text = construct.directive;
  for (const ir::Clause &clause : construct.clauses) {
    std::string items;
    for (const ir::Variable *variable : clause.variables)
      items += (items.empty() ? "" : ",") + variable->name;
    for (const ir::ExprPtr &argument : clause.arguments)
      items += (items.empty() ? "" : ",") + describe(argument);
    const char *colon = clause.modifier.empty() || items.empty() ? "" : ":";
    text += " " + clause.name + "(" + clause.modifier + colon + items + ")";
  }
  return text;
}

} // namespace quern::test
