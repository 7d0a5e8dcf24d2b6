// The intrinsics that reduce or rearrange arrays.
#include "frontend/fortran/conformance.h"
#include "frontend/fortran/expressions.h"
#include "frontend/fortran/linear.h"
#include "frontend/fortran/products.h"
#include "frontend/fortran/reductions.h"
#include "frontend/fortran/temporaries.h"
#include "ir/build.h"
#include "ir/hosts.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::IntrinsicOp;
using ir::TypeKind;
using Positions = Elements::Positions;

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
    if (ir::hasDialect(outer_.source(), ir::FlangHost) && !outer_.mayRegroup(type_) &&
        isOneOf({"sum", "product", "norm2", "dot_product", "matmul"}))
      throw Unmodelled{"a sum whose rounding must stay that of Flang's library"};
    if (isOneOf({"sum", "product", "maxval", "minval", "iall", "iany", "iparity"}))
      return reduction(inOrder(call_, {"array", "dim", "mask"}));
    if (name_ == "norm2" && call_.operands.size() == 1)
      return reduction({&call_.operands.front(), nullptr, nullptr});
    if (isOneOf({"maxloc", "minloc"}))
      return location();
    if (isOneOf({"count", "any", "all"}))
      return reduction(inOrder(call_, {"mask", "dim", "kind"}));
    if (name_ == "dot_product")
      return dotProduct();
    if (name_ == "matmul")
      return matrixProduct();
    if (name_ == "transpose")
      return transposition();
    if (name_ == "reshape")
      return reshape();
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

  Elements maskFor(const Elements &values, const Syntax &operand) {
    Elements mask = outer_.elements(operand);
    checkConformance(values.extents, mask.extents, outer_);
    return mask;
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
              return emitReduction(name, terms, type, outer);
            }};
  }

  Elements reduction(std::vector<const Syntax *> operands) {
    if (name_ == "count")
      operands[2] = nullptr;
    if (operands[1] != nullptr && operands[1]->type && operands[1]->type->kind == TypeKind::Logical)
      std::swap(operands[1], operands[2]);
    Terms all{array(operands[0])};
    if (operands[2] != nullptr)
      all.mask = maskFor(all.values, *operands[2]);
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

  Elements location() {
    std::vector<const Syntax *> operands = inOrder(call_, {"array", "dim", "mask"});
    if (operands[1] != nullptr && operands[1]->type && operands[1]->type->kind == TypeKind::Logical)
      std::swap(operands[1], operands[2]);
    Terms terms{array(operands[0])};
    const bool hasDimension = operands[1] != nullptr;
    if ((hasDimension && terms.values.extents.size() != 1) ||
        (operands[2] != nullptr &&
         (!operands[2]->type || operands[2]->type->kind != TypeKind::Logical)))
      refuse();
    if (operands[2] != nullptr)
      terms.mask = maskFor(terms.values, *operands[2]);
    const std::vector<ExprPtr> places =
        locate(outer_, terms, operands[0]->type.value_or(ir::Type()), name_ == "maxloc", type_);
    if (hasDimension)
      return {{}, [place = ir::unary(ir::UnaryOp::Parentheses, places.front())](Positions) {
                return place;
              }};
    const View all = newTemporary("q_places", type_,
                                  ir::integer(static_cast<std::int64_t>(places.size())), outer_);
    for (const auto &[dimension, place] : llvm::enumerate(places))
      outer_.code().emit(
          ir::Assign{all.element(ir::integer(static_cast<std::int64_t>(dimension))), place});
    return elementsIn(all);
  }

  Elements dotProduct() {
    const std::vector<const Syntax *> operands = inOrder(call_, {"vector_a", "vector_b"});
    const Elements a = array(operands[0]);
    const Elements b = array(operands[1]);
    checkConformance(a.extents, b.extents, outer_);
    Terms terms{{a.extents, [a, b, type = type_](Positions positions) {
                   ExprPtr left = a.at(positions);
                   if (left->type.kind == TypeKind::Complex)
                     left =
                         ir::make(left->type, ir::Intrinsic{IntrinsicOp::Other, "conjg", {left}});
                   return termOf(left, b.at(positions), type);
                 }}};
    return reduce({}, [terms = std::move(terms)](Positions) { return Terms(terms); });
  }

  Elements matrixProduct() {
    const Product product(call_, outer_);
    if (product.isSmall())
      return reduce(product.extents(),
                    [product](Positions at) { return Terms{product.termsAt(at)}; });
    const View result = newTemporary("q_product", type_, product.extents(), outer_);
    product.emit([&](Positions at) { return result.element(at); });
    return {product.extents(), elementsIn(result).at};
  }

  Elements transposition() {
    const Elements matrix = array(&call_.operands.front());
    return {{matrix.extents.at(1), matrix.extents.at(0)},
            [matrix](Positions at) { return matrix.at({at[1], at[0]}); }};
  }

  /// Where an element at these positions comes in the order of memory.
  static ExprPtr ordinal(Positions at, llvm::ArrayRef<ExprPtr> extents) {
    ExprPtr place = ir::integer(0);
    for (const auto &[position, extent] : llvm::zip(llvm::reverse(at), llvm::reverse(extents)))
      place = plus(times(place, extent), position);
    return place;
  }

  /// The elements in one row, so that none is found by division.
  Elements flattened(const Elements &source) {
    if (source.extents.size() == 1)
      return source;
    ExprPtr count = ir::integer(1);
    for (const ExprPtr &extent : source.extents)
      count = times(count, ir::constantValue(extent) >= 0
                               ? extent
                               : ir::intrinsic(IntrinsicOp::Max,
                                               {ir::convert(extent, ir::Int64), ir::integer(0)}));
    const View row = newTemporary("q_values", type_, count, outer_, true);
    outer_.forEachPosition(source.extents, [&](Positions at) {
      const ExprPtr value = source.at(at);
      outer_.code().emit(ir::Assign{row.element(ordinal(at, source.extents)), value});
    });
    return elementsIn(row);
  }

  std::vector<ExprPtr> extentsGivenBy(const Syntax &shape) {
    const std::optional<Callee> callee =
        shape.kind == Syntax::Kind::Call ? calleeOf(shape.symbol) : std::nullopt;
    if (callee && callee->kind == Callee::Kind::PureIntrinsic && callee->name == "shape")
      return extentsOf(outer_.view(shape.operands.front()));
    const Elements given = array(&shape);
    std::vector<ExprPtr> extents;
    extents.reserve(call_.rank);
    for (int dimension = 0; dimension < call_.rank; ++dimension)
      extents.push_back(outer_.invariant(given.at({ir::integer(dimension)})));
    return extents;
  }

  Elements reshape() {
    const std::vector<const Syntax *> operands = inOrder(call_, {"source", "shape"});
    if (operands[1] == nullptr)
      refuse();
    const std::vector<ExprPtr> extents = extentsGivenBy(*operands[1]);
    return {extents, [extents, row = flattened(array(operands[0]))](Positions at) {
              return row.at({ordinal(at, extents)});
            }};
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
      boundary = operands[2] != nullptr ? scalar(operands[2]) : constantOf(0, type_);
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
