#include "frontend/fortran/products.h"

#include "frontend/fortran/conformance.h"
#include "frontend/fortran/linear.h"
#include "frontend/fortran/temporaries.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::TypeKind;
using Positions = Elements::Positions;
using Visit = llvm::function_ref<void(Positions)>;

constexpr const char *What = "the intrinsic matmul";
constexpr std::int64_t LargestSmallExtent = 16;
/// A matrix times a vector is cut into strips of this many rows, so that memory is read in order.
constexpr std::int64_t RowsInStrip = 256;
constexpr std::int64_t PartialSums = 8;

bool inlinesProducts(llvm::StringRef flags) {
  return flags.contains("-O") && !flags.contains("-O0") && !flags.contains("-Og") &&
         !flags.contains("matmul") && !flags.contains("frontend");
}

/// Whether getting at an element computes nothing.
bool isInMemory(const Syntax &operand) {
  return operand.kind == Syntax::Kind::Designator ||
         (callsIntrinsic(operand, "transpose") && isInMemory(operand.operands.front()));
}

} // namespace

Product::Product(const Syntax &call, Expressions &expressions)
    : expressions_(expressions), type_(call.type.value_or(ir::Type())) {
  const std::vector<const Syntax *> operands = inOrder(call, {"matrix_a", "matrix_b"});
  left_ = operand(operands[0]);
  right_ = operand(operands[1]);
  checkConformance(left_.extents.back(), right_.extents.front(), expressions);
  const auto isShort = [](const ExprPtr &extent) {
    return ir::constantValue(extent).value_or(INT64_MAX) <= LargestSmallExtent;
  };
  isSmall_ = llvm::all_of(left_.extents, isShort) && llvm::all_of(right_.extents, isShort);
  const bool isInlined = isSmall_ && inlinesProducts(expressions.source().codeFlags) &&
                         llvm::all_of(operands, [](const Syntax *operand) {
                           return operand->kind == Syntax::Kind::Designator;
                         });
  if (!isInlined && !expressions.mayRegroup(type_))
    throw Unmodelled{"a MATMUL whose rounding must stay that of gfortran's library"};
  if (!isSmall_ && llvm::StringRef(expressions.source().codeFlags).contains("-fexternal-blas"))
    throw Unmodelled{"a MATMUL that calls BLAS"};
  hasAdjacentTerms_ = left_.extents.size() == 1 || callsIntrinsic(*operands[0], "transpose");
  llvm::append_range(extents_, llvm::drop_end(left_.extents));
  llvm::append_range(extents_, llvm::drop_begin(right_.extents));
}

Elements Product::operand(const Syntax *syntax) {
  if (syntax == nullptr || syntax->rank == 0 || !syntax->type)
    throw Unmodelled{What};
  const Elements values = expressions_.elements(*syntax);
  return isInMemory(*syntax) ? values : elementsIn(stored(values, *syntax->type, expressions_));
}

Elements Product::termsAt(Positions positions) const {
  return {{right_.extents.front()},
          [left = left_, right = right_, type = type_, fixed = positions.vec()](Positions term) {
            const ExprPtr a =
                left.extents.size() == 1 ? left.at(term) : left.at({fixed.front(), term[0]});
            const ExprPtr b =
                right.extents.size() == 1 ? right.at(term) : right.at({term[0], fixed.back()});
            return termOf(a, b, type);
          }};
}

void Product::emitColumn(Target target, llvm::function_ref<void(Visit)> forEachElement) const {
  Code &code = expressions_.code();
  const BinaryOp add = type_.kind == TypeKind::Logical ? BinaryOp::Or : BinaryOp::Add;
  forEachElement([&](Positions at) { code.emit(ir::Assign{target(at), constantOf(0, type_)}); });
  expressions_.forEachPosition(right_.extents.front(), [&](Positions term) {
    forEachElement([&](Positions at) {
      const ExprPtr value = termsAt(at).at(term);
      code.emit(ir::Assign{target(at), ir::make(type_, ir::Binary{add, target(at), value})});
    });
  });
}

/// Several partial sums, so that each addition need not wait for the last.
void Product::emitDotProduct(Target target, Positions at) const {
  Code &code = expressions_.code();
  const Elements terms = termsAt(at);
  const auto add = [&](const ExprPtr &sum, const ExprPtr &value) {
    code.emit(ir::Assign{sum, ir::binary(BinaryOp::Add, sum, value)});
  };
  std::vector<ExprPtr> sums(PartialSums);
  for (ExprPtr &sum : sums)
    sum = expressions_.snapshot(constantOf(0, type_));
  const ExprPtr width = ir::integer(PartialSums);
  const ExprPtr length =
      ir::intrinsic(ir::IntrinsicOp::Max, {terms.extents.front(), ir::integer(0)});
  const ExprPtr groups = ir::binary(BinaryOp::Divide, length, width);
  expressions_.forEachPosition(groups, [&](Positions group) {
    for (const auto &[lane, sum] : llvm::enumerate(sums))
      add(sum,
          terms.at(plus(times(group[0], width), ir::integer(static_cast<std::int64_t>(lane)))));
  });
  const ExprPtr done = times(groups, width);
  expressions_.forEachPosition(minus(length, done), [&](Positions rest) {
    add(sums.front(), terms.at(plus(done, rest[0])));
  });
  for (const ExprPtr &sum : llvm::drop_begin(sums))
    add(sums.front(), sum);
  code.emit(ir::Assign{target(at), sums.front()});
}

void Product::emit(Target target) const {
  if (hasAdjacentTerms_ && extents_.size() == 1 && type_.kind == TypeKind::Real) {
    expressions_.forEachPosition(extents_, [&](Positions at) { emitDotProduct(target, at); });
  } else if (hasAdjacentTerms_) {
    expressions_.forEachPosition(
        extents_, [&](Positions at) { emitColumn(target, [&](Visit visit) { visit(at); }); });
  } else if (extents_.size() == 2) {
    expressions_.forEachPosition(extents_[1], [&](Positions column) {
      emitColumn(target, [&](Visit visit) {
        expressions_.forEachPosition(extents_[0],
                                     [&](Positions row) { visit({row[0], column[0]}); });
      });
    });
  } else {
    const ExprPtr height = ir::integer(RowsInStrip);
    const ExprPtr strips = countOf(ir::integer(1), extents_[0], height);
    expressions_.forEachPosition(strips, [&](Positions strip) {
      const ExprPtr first = times(strip[0], height);
      const ExprPtr rows = ir::intrinsic(ir::IntrinsicOp::Min, {height, minus(extents_[0], first)});
      emitColumn(target, [&](Visit visit) {
        expressions_.forEachPosition(rows, [&](Positions row) { visit(plus(first, row[0])); });
      });
    });
  }
}

bool callsIntrinsic(const Syntax &syntax, std::string_view name) {
  const std::optional<Callee> callee =
      syntax.kind == Syntax::Kind::Call ? calleeOf(syntax.symbol) : std::nullopt;
  return callee && callee->kind == Callee::Kind::PureIntrinsic && callee->name == name;
}

ExprPtr constantOf(std::int64_t value, ir::Type type) {
  if (type.kind == TypeKind::Integer || type.kind == TypeKind::Logical)
    return ir::integer(value, type);
  return ir::convert(ir::integer(value, {TypeKind::Integer, 4}), type);
}

ExprPtr termOf(const ExprPtr &a, const ExprPtr &b, ir::Type type) {
  return ir::make(type,
                  ir::Binary{type.kind == TypeKind::Logical ? BinaryOp::And : BinaryOp::Multiply,
                             ir::convert(a, type), ir::convert(b, type)});
}

} // namespace quern::frontend
