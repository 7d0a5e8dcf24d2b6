#include "emit/c/statements.h"

#include "emit/c/calls.h"
#include "emit/c/places.h"
#include "ir/build.h"
#include "ir/lanes.h"
#include "ir/variables.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::emit::c {
namespace {

using namespace ir;
using Stmts = llvm::ArrayRef<Stmt>;

constexpr Type Unsigned64{TypeKind::Unsigned, 8};

/// Whether the label is among the labels that `stmts` start with.
template <typename Range> bool startsWithLabel(const Range &stmts, LabelId label) {
  for (const Stmt &stmt : stmts) {
    if (stmt.as<Label>() == nullptr)
      break;
    if (stmt.as<Label>()->id == label)
      return true;
  }
  return false;
}

/// An unsigned index counts down by a step that wraps round.
ExprPtr signedStep(const Loop &loop) {
  if (!loop.step)
    return integer(1);
  const std::int64_t bytes = loop.step->type.bytes;
  const auto *literal = loop.step->as<IntLiteral>();
  if (const auto known = literal != nullptr ? literal->value : constantValue(loop.step))
    return integer(bytes < 8 ? llvm::SignExtend64(*known, bytes * 8) : *known);
  return convert(loop.step, {TypeKind::Integer, bytes});
}

/// `up` or `down`, as the sign of the step has it.
ExprPtr byDirection(const ExprPtr &step, const ExprPtr &up, const ExprPtr &down) {
  if (const auto known = constantValue(step))
    return *known >= 0 ? up : down;
  return intrinsic(IntrinsicOp::Select,
                   {up, down, binary(BinaryOp::GreaterEqual, step, integer(0, step->type))});
}

/// `index <= bound` or `index >= bound`, and where the bound is `n - 1` or `n + 1`, as the user
/// wrote it.
ExprPtr isWithin(const ExprPtr &index, ExprPtr bound, bool up) {
  BinaryOp op = up ? BinaryOp::LessEqual : BinaryOp::GreaterEqual;
  if (const auto *sum = bound->as<Binary>();
      sum != nullptr && bound->type.kind == TypeKind::Integer && constantValue(sum->right) == 1 &&
      sum->op == (up ? BinaryOp::Subtract : BinaryOp::Add)) {
    op = up ? BinaryOp::Less : BinaryOp::Greater;
    bound = sum->left;
  }
  if (const auto *widened = bound->as<Unary>();
      widened != nullptr && widened->op == UnaryOp::Convert &&
      widened->operand->type == index->type && bound->type.bytes >= index->type.bytes)
    bound = widened->operand;
  return binary(op, bound->type.bytes >= index->type.bytes ? convert(index, bound->type) : index,
                bound);
}

class Printer {
public:
  Printer(const Exit &exit, Scope &scope, Lines &out) : exit_(exit), scope_(scope), out_(out) {}

  void print(Stmts stmts) {
    for (; !stmts.empty(); stmts = stmts.drop_front()) {
      following_ = stmts.drop_front();
      if (!scope_.isPrelude() && stmts.front().as<Label>() == nullptr)
        out_.locate(stmts.front().location);
      std::visit([&](const auto &node) { print(node); }, stmts.front().node);
    }
  }

private:
  /// What `continue` and `break` lead to.
  struct InnermostLoop {
    Stmts body;
    Stmts following;
  };

  std::string text(const ExprPtr &expr) { return printExpr(withoutParentheses(expr), scope_).text; }

  std::string assignment(const ExprPtr &target, const ExprPtr &value) {
    const std::string left = printTarget(target, scope_).text;
    return left + " = " + printAs(value, target->type, scope_);
  }

  void print(const Assign &node) {
    const Type type = node.target->type;
    const ExprPtr value = withoutParentheses(node.value);
    if (type.kind != TypeKind::Other || (!value->as<Ref>() && !value->as<IntLiteral>())) {
      out_.add(assignment(node.target, value) + ";");
      return;
    }
    const std::string target = printAddress(node.target, scope_).text;
    const std::string size =
        type.bytes > 0 ? std::to_string(type.bytes) : scope_.unit.refuse("a copy of unknown size");
    if (const auto *fill = value->as<IntLiteral>())
      out_.add("__builtin_memset(" + target + ", " + std::to_string(fill->value) + ", " + size +
               ");");
    else
      out_.add("__builtin_memcpy(" + target + ", " + printAddress(value, scope_).text + ", " +
               size + ");");
  }

  void print(const CallStmt &node) {
    out_.add(printCall(*node.call->as<Call>(), node.call->type, scope_).text + ";");
  }

  void print(const If &first) {
    const If *node = &first;
    out_.open("if (" + text(node->condition) + ")");
    print(node->then);
    while (node->otherwise.size() == 1 && node->otherwise.front().as<If>() != nullptr) {
      node = node->otherwise.front().as<If>();
      out_.close("else if (" + text(node->condition) + ")");
      print(node->then);
    }
    if (!node->otherwise.empty()) {
      out_.close("else");
      print(node->otherwise);
    }
    out_.close();
  }

  void print(const While &node) {
    const llvm::SaveAndRestore enter(innermost_, {node.body, following_});
    out_.open("while (" + text(node.condition) + ")");
    print(node.body);
    out_.close();
  }

  std::string advance(const ExprPtr &index, const ExprPtr &step) {
    const std::string name = printTarget(index, scope_).at(Precedence::Postfix);
    const auto known = constantValue(step);
    if (known == 1 || known == -1)
      return name + (known == 1 ? "++" : "--");
    return known && *known < 0 ? name + " -= " + printAs(integer(-*known), Int64, scope_)
                               : name + " += " + printAs(step, step->type, scope_);
  }

  void announceLanes(const Loop &node) {
    std::vector<std::string> names;
    for (const Variable *scalar : assignedScalars(node.body))
      names.push_back(text(ref(scalar)));
    out_.pragma("omp simd simdlen(" + std::to_string(node.lanes) + ")" +
                (names.empty() ? "" : " private(" + llvm::join(names, ", ") + ")"));
  }

  void print(const Loop &node) {
    const ExprPtr step = signedStep(node);
    const auto upper = constantValue(node.upper);
    const auto stride = constantValue(step);
    const bool cannotOverflow = upper && stride && node.index->type.kind == TypeKind::Integer &&
                                node.index->type.bytes >= 4 && llvm::isInt<31>(*upper) &&
                                llvm::isInt<31>(*stride);
    if (!node.retests && !cannotOverflow) {
      printCounted(node, step);
      return;
    }
    const llvm::SaveAndRestore enter(innermost_, {node.body, following_});
    const ExprPtr index = ref(node.index);
    const ExprPtr test =
        byDirection(step, isWithin(index, node.upper, true), isWithin(index, node.upper, false));
    const std::string start = assignment(index, node.lower);
    if (node.lanes > 0)
      announceLanes(node);
    else if (node.lanes == AnyLanes)
      out_.pragma("GCC ivdep");
    out_.open("for (" + start + "; " + text(test) + "; " + advance(index, step) + ")");
    print(node.body);
    out_.close();
  }

  ExprPtr keep(const Loop &loop, const char *suffix, Type type, const ExprPtr &value) {
    ExprPtr local = ref(scope_.temporary(&loop, loop.index->name + suffix, type));
    out_.add(assignment(local, value) + ";");
    return local;
  }

  /// The test comes before the step, which may overflow after the last iteration.
  void printCounted(const Loop &node, ExprPtr step) {
    const llvm::SaveAndRestore enter(innermost_, {});
    const ExprPtr index = ref(node.index);
    const Type type = index->type;
    const ExprPtr last = keep(node, "_last", type, node.upper);
    const auto stride = constantValue(step);
    if (!stride)
      step = keep(node, "_step", step->type, step);
    out_.add(assignment(index, node.lower) + ";");
    out_.open("if (" +
              text(byDirection(step, isWithin(index, last, true), isWithin(index, last, false))) +
              ")");
    const auto wide = [](const ExprPtr &value) { return convert(value, Unsigned64); };
    std::string isLast = text(binary(BinaryOp::Equal, index, last));
    if (stride != 1 && stride != -1) {
      const auto steps = [&](const ExprPtr &low, const ExprPtr &high, const ExprPtr &size) {
        return binary(BinaryOp::Divide, binary(BinaryOp::Subtract, wide(high), wide(low)), size);
      };
      const ExprPtr count = byDirection(step, steps(index, last, wide(step)),
                                        steps(last, index, unary(UnaryOp::Negate, wide(step))));
      isLast = text(keep(node, "_left", Unsigned64, count)) + "-- == 0";
    }
    out_.open("for (;; " + advance(index, step) + ")");
    print(node.body);
    out_.add("if (" + isLast + ") break;");
    out_.close();
    const Type wrapping{TypeKind::Unsigned, std::max<std::int64_t>(type.bytes, 4)};
    const ExprPtr next = binary(BinaryOp::Add, convert(index, wrapping),
                                stride ? integer(*stride, wrapping) : convert(step, wrapping));
    out_.add(assignment(index, next) + ";");
    out_.close();
  }

  void print(const Label &node) {
    if (const auto name = scope_.label(node.id))
      out_.add(*name + ":;");
  }

  void print(const Goto &node) {
    if (startsWithLabel(llvm::reverse(innermost_.body), node.target))
      out_.add("continue;");
    else if (startsWithLabel(innermost_.following, node.target))
      out_.add("break;");
    else
      out_.add("goto " + scope_.jumpTo(node.target) + ";");
  }

  void print(const Return & /*node*/) {
    print(exit_.beforeLeaving);
    out_.add(exit_.leave);
  }

  void print(const Output &node) {
    out_.add((node.routine.empty()
                  ? scope_.unit.refuse("Fortran's output")
                  : printVariadicCall(libraryCall(node.routine, node.items), scope_).text) +
             ";");
  }

  void print(const Stop &node) {
    const Call call = libraryCall(node.routine, node.code ? llvm::ArrayRef(node.code) : Values());
    out_.add((node.routine.empty() ? scope_.unit.refuse("Fortran's STOP")
                                   : printCall(call, {}, scope_).text) +
             ";");
  }

  void print(const OpaqueStmt &node) { scope_.unit.refuse(node.what); }

  void print(const Comment &node) { out_.comment(node.text); }

  using Values = llvm::ArrayRef<ExprPtr>;

  const Exit &exit_;
  Scope &scope_;
  Lines &out_;
  /// The statements after the one that is being printed.
  Stmts following_;
  InnermostLoop innermost_;
};

} // namespace

void printBlock(Stmts block, const Exit &exit, Scope &scope, Lines &out) {
  Printer(exit, scope, out).print(block);
}

} // namespace quern::emit::c
