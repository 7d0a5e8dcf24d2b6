#include "emit/fortran/statements.h"

#include "emit/fortran/expressions.h"
#include "ir/temporaries.h"
#include "ir/transfers.h"
#include "ir/variables.h"
#include "ir/walk.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::emit {
namespace {

using namespace ir;
using Stmts = llvm::ArrayRef<Stmt>;

/// Whether `label` is among the statements at the front of `stmts` that do nothing.
template <typename Range> bool startsWithLabel(const Range &stmts, LabelId label) {
  for (const Stmt &stmt : stmts) {
    const auto *found = stmt.as<Label>();
    if (found != nullptr && found->id == label)
      return true;
    if (found == nullptr && stmt.as<Comment>() == nullptr)
      break;
  }
  return false;
}

bool isLiteral(const ExprPtr &expr, std::int64_t value) {
  const auto *literal = expr->as<IntLiteral>();
  return literal != nullptr && literal->value == value;
}

bool isOutput(const Stmt &stmt, OutputKind kind) {
  return stmt.as<Output>() != nullptr && stmt.as<Output>()->kind == kind;
}

/// Whether `inner` can be printed on the line of `outer` without losing its own.
bool sharesLine(const Stmt &outer, const Stmt &inner) {
  return inner.location.line == 0 ||
         (inner.location.line == outer.location.line && inner.location.file == outer.location.file);
}

class Printer {
public:
  Printer(llvm::StringRef leave, Scope &scope, LineWriter &out)
      : leave(leave), scope(scope), out(out) {}

  void print(Stmts stmts) {
    for (; !stmts.empty(); stmts = stmts.drop_front()) {
      if (!isOutput(stmts.front(), OutputKind::Head)) {
        print(stmts.front(), stmts.drop_front());
        continue;
      }
      const Stmts list = stmts.drop_front().take_until(
          [](const Stmt &stmt) { return isOutput(stmt, OutputKind::Tail); });
      out.locate(stmts.front().location);
      const std::string head = write(*stmts.front().as<Output>());
      out.statement(head + " " + outputList(list));
      stmts = stmts.drop_front(list.size() + 1);
    }
  }

private:
  struct InnermostLoop {
    Stmts body;
    Stmts following;
  };

  void print(const Stmt &stmt, Stmts following) {
    if (const auto *label = stmt.as<Label>()) {
      if (const std::string number = scope.numberOf(label->id); !number.empty())
        out.statement("continue", number);
      return;
    }
    out.locate(stmt.location);
    if (const auto *counted = stmt.as<Loop>(); counted != nullptr && counted->lanes > 0)
      announceLanes(*counted);
    if (const Variable *array = allocatedBy(stmt))
      allocate(*array);
    else if (const auto *copy = stmt.as<OpaqueStmt>())
      printVerbatim(*copy);
    else if (const auto text = action(stmt))
      out.statement(*text);
    else if (const auto *comment = stmt.as<Comment>())
      out.comment(comment->text);
    else if (stmt.as<If>() != nullptr)
      branch(stmt);
    else if (const auto *counted = stmt.as<Loop>())
      loop("do " + control(*counted), {counted->body, following});
    else if (const auto *open = stmt.as<While>())
      loop(header(*open), {open->body, following});
  }

  /// See ir/verbatim.h.
  void printVerbatim(const OpaqueStmt &copy) {
    for (const ExprPtr &named : copy.writes)
      value(named);
    std::string text;
    for (const ExprPtr &piece : copy.reads)
      text += piece->as<StringLiteral>() != nullptr ? piece->as<StringLiteral>()->value
                                                    : printExpr(piece, Need::Kind, scope);
    for (const llvm::StringRef statement : llvm::split(text, '\n'))
      out.statement(statement.trim());
  }

  /// An array that an earlier iteration left is used again if it fits.
  void allocate(const Variable &array) {
    scope.allocated.insert(&array);
    const std::string name = scope.variable(&array);
    const std::string exists = scope.intrinsic("allocated") + "(" + name + ")";
    std::vector<std::string> extents;
    std::vector<std::string> misfits;
    for (const Dimension &dimension : array.shape) {
      const std::string asked = "(" + name + ", " + std::to_string(extents.size() + 1) + ", 8) /= ";
      extents.push_back(value(dimension.upper));
      misfits.push_back(scope.intrinsic("ubound") + asked + extents.back());
      if (isLiteral(dimension.lower, 1))
        continue;
      misfits.push_back(scope.intrinsic("lbound") + asked + value(dimension.lower));
      extents.back() = value(dimension.lower) + ":" + extents.back();
    }
    out.statement("if (" + exists + ") then");
    out.indent();
    out.statement("if (" + llvm::join(misfits, " .or. ") + ") deallocate (" + name + ")");
    out.outdent();
    out.statement("end if");
    out.statement("if (.not. " + exists + ") allocate (" + name + "(" + llvm::join(extents, ", ") +
                  "))");
  }

  /// The text of a statement that a logical IF can hold.
  std::optional<std::string> action(const Stmt &stmt) {
    using Text = std::optional<std::string>;
    return std::visit(
        Overloaded{
            [&](const Assign &node) -> Text {
              const std::string target = value(node.target);
              return target + " = " + printAssigned(node.value, node.target->type, scope);
            },
            [&](const CallStmt &node) -> Text {
              return "call " + printCall(*node.call->as<Call>(), std::nullopt, scope);
            },
            [&](const Goto &node) -> Text { return jump(node.target); },
            [&](const Return &) -> Text { return leave.str(); },
            [&](const Output &node) -> Text { return write(node); },
            [&](const Stop &node) -> Text {
              if (!node.routine.empty())
                return "call " + scope.intrinsic(node.routine) + "(" +
                       (node.code ? value(node.code) : "") + ")";
              return (node.isError ? "error stop" : "stop") +
                     (node.code ? " " + value(node.code) : "");
            },
            [](const OpaqueStmt &) -> Text { llvm_unreachable("an opaque statement has no text"); },
            [](const If &) -> Text { return {}; },
            [](const Loop &) -> Text { return {}; },
            [](const While &) -> Text { return {}; },
            [](const Label &) -> Text { return {}; },
            [](const Comment &) -> Text { return {}; },
        },
        stmt.node);
  }

  std::string value(const ExprPtr &expr) { return printExpr(expr, Need::Value, scope); }

  std::string jump(LabelId label) {
    if (startsWithLabel(llvm::reverse(innermost.body), label))
      return "cycle";
    if (startsWithLabel(innermost.following, label))
      return "exit";
    return "goto " + scope.jumpTo(label);
  }

  std::string write(const Output &node) {
    const bool reads = node.routine == ReadsString;
    if (readsClock(node))
      return "call " + scope.intrinsic(node.routine) + "(" +
             printList(node.items, Need::Kind, scope) + ")";
    if (!node.routine.empty() && !reads)
      return "call " + scope.intrinsic(node.routine) + "(" + (node.unit ? value(node.unit) : "") +
             ")";
    if (node.kind == OutputKind::Flush || node.kind == OutputKind::Close)
      return (node.kind == OutputKind::Flush ? "flush (" : "close (") + value(node.unit) + ")";
    std::string text = (reads ? "read (" : "write (") + (node.unit ? value(node.unit) : "*");
    text += ", " + (node.format ? value(node.format) : "*");
    text += node.advances ? ")" : ", advance='no')";
    if (!node.items.empty())
      text += " " + printList(node.items, Need::Kind, scope);
    return text;
  }

  std::string outputList(Stmts list) {
    std::vector<std::string> items;
    for (const Stmt &stmt : list) {
      if (const auto *loop = stmt.as<Loop>()) {
        // One that has no iterations may have lost its items.
        const std::string body = loop->body.empty() ? "0" : outputList(loop->body);
        items.push_back("(" + body + ", " + control(*loop) + ")");
      } else {
        items.push_back(printList(stmt.as<Output>()->items, Need::Kind, scope));
      }
    }
    return llvm::join(items, ", ");
  }

  void nested(Stmts stmts) {
    out.indent();
    print(stmts);
    out.outdent();
  }

  void branch(const Stmt &stmt) {
    const If *node = stmt.as<If>();
    const std::string test = "if (" + value(node->condition) + ") ";
    if (node->otherwise.empty() && node->then.size() == 1 && !allocatedBy(node->then.front()) &&
        sharesLine(stmt, node->then.front())) {
      if (const auto text = action(node->then.front())) {
        out.statement(test + *text);
        return;
      }
    }
    out.statement(test + "then");
    nested(node->then);
    while (node->otherwise.size() == 1 && node->otherwise.front().as<If>() != nullptr) {
      out.locate(node->otherwise.front().location);
      node = node->otherwise.front().as<If>();
      out.statement("else if (" + value(node->condition) + ") then");
      nested(node->then);
    }
    if (!node->otherwise.empty()) {
      out.statement("else");
      nested(node->otherwise);
    }
    out.statement("end if");
  }

  void announceLanes(const Loop &node) {
    std::vector<std::string> names;
    for (const Variable *scalar : assignedScalars(node.body))
      names.push_back(scope.variable(scalar));
    out.directive("simd simdlen(" + std::to_string(node.lanes) + ")" +
                  (names.empty() ? "" : " private(" + llvm::join(names, ", ") + ")"));
  }

  std::string control(const Loop &node) {
    std::vector<ExprPtr> bounds{node.lower, node.upper};
    if (node.step && !isLiteral(node.step, 1))
      bounds.push_back(node.step);
    const std::string index = scope.variable(node.index);
    return index + " = " + printList(bounds, Need::Value, scope);
  }

  std::string header(const While &node) {
    return isLiteral(node.condition, 1) ? "do" : "do while (" + value(node.condition) + ")";
  }

  void loop(const std::string &header, InnermostLoop parts) {
    const llvm::SaveAndRestore enter(innermost, parts);
    out.statement(header);
    nested(parts.body);
    out.statement("end do");
  }

  llvm::StringRef leave;
  Scope &scope;
  LineWriter &out;
  InnermostLoop innermost;
};

} // namespace

void printBlock(const Block &block, llvm::StringRef leave, Scope &scope, LineWriter &out) {
  Printer(leave, scope, out).print(block);
}

} // namespace quern::emit
