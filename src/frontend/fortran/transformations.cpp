// The intrinsics that reduce or rearrange arrays. Each takes the elements in gfortran's order.
#include "frontend/fortran/expressions.h"
#include "frontend/fortran/linear.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::IntrinsicOp;
using ir::TypeKind;
using Positions = Elements::Positions;

/// gfortran's library multiplies larger matrices faster than plain loops do, and in another order.
constexpr std::int64_t LargestInlinedProduct = 16;

std::vector<ExprPtr> inserted(Positions positions, std::size_t where, const ExprPtr &position) {
  std::vector<ExprPtr> result = positions.vec();
  result.insert(result.begin() + static_cast<std::ptrdiff_t>(where), position);
  return result;
}

std::vector<ExprPtr> removed(Positions positions, std::size_t where) {
  std::vector<ExprPtr> result = positions.vec();
  result.erase(result.begin() + static_cast<std::ptrdiff_t>(where));
  return result;
}

ExprPtr constant(std::int64_t value, ir::Type type) {
  if (type.kind == TypeKind::Integer || type.kind == TypeKind::Logical)
    return ir::integer(value, type);
  return ir::convert(ir::integer(value, {TypeKind::Integer, 4}), type);
}

ExprPtr product(const ExprPtr &a, const ExprPtr &b, ir::Type type) {
  return ir::make(type,
                  ir::Binary{type.kind == TypeKind::Logical ? BinaryOp::And : BinaryOp::Multiply,
                             ir::convert(a, type), ir::convert(b, type)});
}

/// The values that one result of a reduction is made of.
struct Terms {
  Elements values;
  /// Its `at` is null if there is no mask.
  Elements mask;
};

/// Emits the loops of one reduction to a scalar.
class Reduction {
public:
  Reduction(Expressions &outer, const Terms &terms, ir::Type type)
      : outer_(outer), code_(outer.code()), terms_(terms), type_(type),
        result_(ir::ref(outer.temporary("q_result", type))) {}

  ExprPtr emit(const std::string &name) {
    if (name == "maxval" || name == "minval")
      extremum(name == "maxval");
    else if (name == "count")
      count();
    else if (type_.kind == TypeKind::Logical)
      fold(name == "all" ? BinaryOp::And : BinaryOp::Or, name == "all" ? 1 : 0);
    else
      fold(name == "product" ? BinaryOp::Multiply : BinaryOp::Add, name == "product" ? 1 : 0);
    return ir::unary(ir::UnaryOp::Parentheses, result_);
  }

private:
  void forEachTerm(llvm::function_ref<void(const ExprPtr &)> use) {
    outer_.forEachPosition(terms_.values.extents, [&](Positions positions) {
      const auto take = [&] { use(terms_.values.at(positions)); };
      if (terms_.mask.at)
        code_.emit(ir::If{terms_.mask.at(positions), code_.nested(take)});
      else
        take();
    });
  }

  void set(const ExprPtr &value) { code_.emit(ir::Assign{result_, value}); }
  void setIf(const ExprPtr &condition, const ExprPtr &value) {
    code_.emit(ir::If{condition, code_.nested([&] { set(value); })});
  }

  void fold(BinaryOp op, std::int64_t identity) {
    set(constant(identity, type_));
    forEachTerm([&](const ExprPtr &term) {
      set(ir::make(type_, ir::Binary{op, result_, ir::convert(term, type_)}));
    });
  }

  void count() {
    set(constant(0, type_));
    forEachTerm([&](const ExprPtr &term) {
      setIf(term, ir::binary(BinaryOp::Add, result_, constant(1, type_)));
    });
  }

  void extremum(bool isMax) {
    const ExprPtr huge = ir::make(type_, ir::Intrinsic{IntrinsicOp::Huge});
    const ExprPtr least = ir::unary(ir::UnaryOp::Negate, huge);
    if (type_.kind == TypeKind::Integer) {
      set(isMax ? ir::binary(BinaryOp::Subtract, least, constant(1, type_)) : huge);
      forEachTerm([&](const ExprPtr &term) {
        set(ir::intrinsic(isMax ? IntrinsicOp::Max : IntrinsicOp::Min, {result_, term}));
      });
      return;
    }
    const BinaryOp beats = isMax ? BinaryOp::Greater : BinaryOp::Less;
    const auto once = [&](const ExprPtr &term) {
      return term->as<ir::Ref>() != nullptr ? term : outer_.snapshot(term);
    };
    set(isMax ? least : huge);
    forEachTerm([&](const ExprPtr &term) {
      const ExprPtr value = once(term);
      setIf(ir::binary(beats, value, result_), value);
    });
    // If no term beat the start, the result is an infinity or a NaN unless there are no terms.
    const ExprPtr isStart = ir::binary(BinaryOp::Equal, result_, isMax ? least : huge);
    code_.emit(ir::If{isStart, code_.nested([&] {
                        const ExprPtr isFirst = outer_.snapshot(ir::logical(true));
                        const ExprPtr isNaN = ir::binary(BinaryOp::NotEqual, result_, result_);
                        forEachTerm([&](const ExprPtr &term) {
                          const ExprPtr value = once(term);
                          setIf(ir::binary(BinaryOp::Or, ir::binary(BinaryOp::Or, isFirst, isNaN),
                                           ir::binary(beats, value, result_)),
                                value);
                          code_.emit(ir::Assign{isFirst, ir::logical(false)});
                        });
                      })});
  }

  Expressions &outer_;
  Code &code_;
  const Terms &terms_;
  ir::Type type_;
  ExprPtr result_;
};

} // namespace

class Expressions::Transformation {
public:
  Transformation(Expressions &outer, const std::string &name, const Syntax &call)
      : outer_(outer), name_(name), call_(call), type_(call.type.value_or(ir::Type())) {}

  Elements translate() {
    const auto isOneOf = [&](std::initializer_list<const char *> names) {
      return llvm::is_contained(names, name_);
    };
    if (type_.kind == TypeKind::Character || type_.kind == TypeKind::Other ||
        call_.operands.empty() ||
        llvm::any_of(llvm::drop_begin(call_.operands),
                     [](const Syntax &operand) { return optionalNamedBy(operand).has_value(); }))
      refuse();
    if (isOneOf({"sum", "product", "maxval", "minval"}))
      return reduction(inOrder(call_, {"array", "dim", "mask"}));
    if (isOneOf({"count", "any", "all"}))
      return reduction(inOrder(call_, {"mask", "dim", "kind"}));
    if (name_ == "dot_product")
      return dotProduct();
    if (name_ == "matmul")
      return matrixProduct();
    if (name_ == "transpose")
      return transposition();
    if (name_ == "spread")
      return spread();
    if (isOneOf({"cshift", "eoshift"}))
      return shift();
    refuse();
  }

private:
  [[noreturn]] void refuse() const { throw Unmodelled{"the intrinsic " + name_}; }

  Elements array(const Syntax *operand) {
    if (operand == nullptr || operand->rank == 0)
      refuse();
    return outer_.elements(*operand);
  }

  ExprPtr scalar(const Syntax *operand) {
    if (operand == nullptr)
      refuse();
    return outer_.invariant(outer_.value(*operand));
  }

  /// Counted from 0.
  std::size_t dimension(const Syntax *operand, std::size_t rank) {
    const std::int64_t given =
        operand != nullptr ? ir::constantValue(outer_.value(*operand)).value_or(0) : 1;
    if (given < 1 || static_cast<std::size_t>(given) > rank)
      refuse();
    return given - 1;
  }

  /// Each result has loops of its own, which come where it is asked for.
  Elements reduce(std::vector<ExprPtr> extents, std::function<Terms(Positions)> termsAt) {
    return {std::move(extents), [&outer = outer_, name = name_, type = type_,
                                 termsAt = std::move(termsAt)](Positions positions) {
              const Terms terms = termsAt(positions);
              return Reduction(outer, terms, type).emit(name);
            }};
  }

  Elements reduction(std::vector<const Syntax *> operands) {
    if (name_ == "count")
      operands[2] = nullptr;
    if (operands[1] != nullptr && operands[1]->type && operands[1]->type->kind == TypeKind::Logical)
      std::swap(operands[1], operands[2]);
    Terms all{array(operands[0])};
    if (operands[2] != nullptr)
      all.mask = outer_.elements(*operands[2]);
    if (operands[1] == nullptr)
      return reduce({}, [all](Positions) { return all; });
    const std::size_t along = dimension(operands[1], all.values.extents.size());
    return reduce(removed(all.values.extents, along), [all, along](Positions fixed) {
      const auto line = [&](const Elements &whole) -> Elements {
        if (!whole.at)
          return {};
        return {{all.values.extents[along]}, [whole, along, rest = fixed.vec()](Positions at) {
                  return whole.at(inserted(rest, along, at[0]));
                }};
      };
      return Terms{line(all.values), line(all.mask)};
    });
  }

  Elements dotProduct() {
    const std::vector<const Syntax *> operands = inOrder(call_, {"vector_a", "vector_b"});
    const Elements a = array(operands[0]);
    const Elements b = array(operands[1]);
    Terms terms{{a.extents, [a, b, type = type_](Positions positions) {
                   ExprPtr left = a.at(positions);
                   if (left->type.kind == TypeKind::Complex)
                     left =
                         ir::make(left->type, ir::Intrinsic{IntrinsicOp::Other, "conjg", {left}});
                   return product(left, b.at(positions), type);
                 }}};
    return reduce({}, [terms = std::move(terms)](Positions) { return Terms(terms); });
  }

  Elements matrixProduct() {
    const std::vector<const Syntax *> operands = inOrder(call_, {"matrix_a", "matrix_b"});
    // Each element of an operand is evaluated many times.
    if (llvm::any_of(operands, [](const Syntax *operand) {
          return operand == nullptr || operand->kind != Syntax::Kind::Designator;
        }))
      refuse();
    const Elements a = array(operands[0]);
    const Elements b = array(operands[1]);
    const auto isSmall = [](const ExprPtr &extent) {
      return ir::constantValue(extent).value_or(INT64_MAX) <= LargestInlinedProduct;
    };
    const llvm::StringRef flags = outer_.file_.text().source().codeFlags;
    const bool isInlined = flags.contains("-O") && !flags.contains("-O0") &&
                           !flags.contains("-Og") && !flags.contains("matmul") &&
                           !flags.contains("frontend") && llvm::all_of(a.extents, isSmall) &&
                           llvm::all_of(b.extents, isSmall);
    if (!isInlined)
      refuse();
    std::vector<ExprPtr> extents = removed(a.extents, a.extents.size() - 1);
    const std::size_t rows = extents.size();
    llvm::append_range(extents, removed(b.extents, 0));
    return reduce(extents, [a, b, rows, type = type_](Positions fixed) {
      return Terms{
          {{b.extents[0]}, [=, rest = fixed.vec()](Positions at) {
             const ExprPtr left = a.at(inserted(Positions(rest).take_front(rows), rows, at[0]));
             return product(left, b.at(inserted(Positions(rest).drop_front(rows), 0, at[0])), type);
           }}};
    });
  }

  Elements transposition() {
    const Elements matrix = array(&call_.operands.front());
    return {{matrix.extents.at(1), matrix.extents.at(0)},
            [matrix](Positions at) { return matrix.at({at[1], at[0]}); }};
  }

  Elements spread() {
    const std::vector<const Syntax *> operands = inOrder(call_, {"source", "dim", "ncopies"});
    // Each element is evaluated many times.
    if (operands[0] == nullptr ||
        (operands[0]->rank != 0 && operands[0]->kind != Syntax::Kind::Designator))
      refuse();
    const Elements source = outer_.elements(*operands[0]);
    const std::size_t along = dimension(operands[1], source.extents.size() + 1);
    return {inserted(source.extents, along, ir::convert(scalar(operands[2]), ir::Int64)),
            [source, along](Positions at) { return source.at(removed(at, along)); }};
  }

  Elements shift() {
    const bool isCircular = name_ == "cshift";
    const std::vector<const Syntax *> operands =
        isCircular ? inOrder(call_, {"array", "shift", "dim"})
                   : inOrder(call_, {"array", "shift", "boundary", "dim"});
    const Elements source = array(operands[0]);
    const ExprPtr amount = scalar(operands[1]);
    const std::size_t along = dimension(operands.back(), source.extents.size());
    ExprPtr boundary;
    if (!isCircular)
      boundary = operands[2] != nullptr ? scalar(operands[2]) : constant(0, type_);
    return {source.extents, [=, &outer = outer_, type = type_](Positions at) {
              std::vector<ExprPtr> from = at.vec();
              from[along] = plus(at[along], amount);
              const ExprPtr extent = source.extents[along];
              if (isCircular) {
                from[along] = wrapped(from[along], amount, extent);
                return source.at(from);
              }
              Code &code = outer.code();
              ExprPtr result = outer.snapshot(ir::convert(boundary, type));
              const ExprPtr isInside = ir::binary(
                  BinaryOp::And, ir::binary(BinaryOp::GreaterEqual, from[along], ir::integer(0)),
                  ir::binary(BinaryOp::Less, from[along], extent));
              code.emit(ir::If{
                  isInside, code.nested([&] { code.emit(ir::Assign{result, source.at(from)}); })});
              return result;
            }};
  }

  /// A shift by one, the usual kind, needs no division.
  static ExprPtr wrapped(const ExprPtr &position, const ExprPtr &amount, const ExprPtr &extent) {
    const ExprPtr zero = ir::integer(0);
    const auto known = ir::constantValue(amount);
    if (known == 1)
      return ir::intrinsic(IntrinsicOp::Select,
                           {position, zero, ir::binary(BinaryOp::Less, position, extent)});
    if (known == -1)
      return ir::intrinsic(IntrinsicOp::Select,
                           {position, minus(extent, ir::integer(1)),
                            ir::binary(BinaryOp::GreaterEqual, position, zero)});
    return ir::intrinsic(IntrinsicOp::Modulo, {position, extent});
  }

  Expressions &outer_;
  const std::string &name_;
  const Syntax &call_;
  ir::Type type_;
};

Elements Expressions::transformation(const std::string &name, const Syntax &syntax) {
  return Transformation(*this, name, syntax).translate();
}

} // namespace quern::frontend
