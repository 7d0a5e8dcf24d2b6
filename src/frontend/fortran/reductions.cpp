#include "frontend/fortran/reductions.h"

#include "frontend/fortran/linear.h"
#include "frontend/fortran/products.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::IntrinsicOp;
using ir::TypeKind;
using Positions = Elements::Positions;

/// A NORM2 of fewer terms keeps gfortran's bits.
constexpr std::int64_t LongNorm = 4096;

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
    else if (name == "norm2")
      norm();
    else if (name == "iall" || name == "iany" || name == "iparity")
      foldBits(name == "iall"   ? IntrinsicOp::BitAnd
               : name == "iany" ? IntrinsicOp::BitOr
                                : IntrinsicOp::BitXor);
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
    set(constantOf(identity, type_));
    forEachTerm([&](const ExprPtr &term) {
      set(ir::make(type_, ir::Binary{op, result_, ir::convert(term, type_)}));
    });
  }

  void foldBits(IntrinsicOp op) {
    set(constantOf(op == IntrinsicOp::BitAnd ? -1 : 0, type_));
    forEachTerm([&](const ExprPtr &term) { set(ir::intrinsic(op, {result_, term})); });
  }

  /// A long sum of squares is taken as it is, where sums may be regrouped and nothing overflows.
  void norm() {
    ExprPtr count = ir::integer(1);
    for (const ExprPtr &extent : terms_.values.extents)
      count = times(count, extent);
    if (!outer_.mayRegroup(type_) || ir::constantValue(count).value_or(LongNorm) < LongNorm) {
      scaledNorm();
      return;
    }
    std::vector<ExprPtr> extents = terms_.values.extents;
    if (!ir::constantValue(count))
      extents.back() = ir::intrinsic(
          IntrinsicOp::Select, {ir::convert(extents.back(), ir::Int64), ir::integer(0),
                                ir::binary(BinaryOp::GreaterEqual, count, ir::integer(LongNorm))});
    set(constantOf(0, type_));
    outer_.forEachPosition(extents, [&](Positions at) {
      const ExprPtr term = outer_.snapshot(terms_.values.at(at));
      set(ir::binary(BinaryOp::Add, result_, ir::binary(BinaryOp::Multiply, term, term)));
    });
    const double limit = type_.bytes > 4 ? 1e200 : 1e20;
    const ExprPtr isSafe = ir::binary(
        BinaryOp::And, ir::binary(BinaryOp::Greater, result_, ir::real(1 / limit, type_)),
        ir::binary(BinaryOp::Less, result_, ir::real(limit, type_)));
    code_.emit(
        ir::If{isSafe, code_.nested([&] { set(root()); }), code_.nested([&] { scaledNorm(); })});
  }

  [[nodiscard]] ExprPtr root() const {
    return ir::make(type_, ir::Intrinsic{IntrinsicOp::Other, "sqrt", {result_}});
  }

  /// The squares are scaled by the largest term so far, which gives gfortran's bits.
  void scaledNorm() {
    const auto join = [](BinaryOp op, const ExprPtr &a, const ExprPtr &b) {
      return ir::unary(ir::UnaryOp::Parentheses, ir::binary(op, a, b));
    };
    const ExprPtr one = constantOf(1, type_);
    const ExprPtr scale = outer_.snapshot(one);
    set(constantOf(0, type_));
    forEachTerm([&](const ExprPtr &term) {
      const ExprPtr size = outer_.snapshot(ir::intrinsic(IntrinsicOp::Abs, {term}));
      const auto square = [&](const ExprPtr &a, const ExprPtr &b) {
        const ExprPtr ratio = outer_.snapshot(ir::binary(BinaryOp::Divide, a, b));
        return join(BinaryOp::Multiply, ratio, ratio);
      };
      const ir::Block larger = code_.nested([&] {
        set(ir::binary(BinaryOp::Add, ir::binary(BinaryOp::Multiply, result_, square(scale, size)),
                       one));
        code_.emit(ir::Assign{scale, size});
      });
      const ir::Block smaller =
          code_.nested([&] { set(ir::binary(BinaryOp::Add, result_, square(size, scale))); });
      code_.emit(ir::If{ir::binary(BinaryOp::Greater, size, scale), larger, smaller});
    });
    set(ir::binary(BinaryOp::Multiply, scale, root()));
  }

  void count() {
    set(constantOf(0, type_));
    forEachTerm([&](const ExprPtr &term) {
      setIf(term, ir::binary(BinaryOp::Add, result_, constantOf(1, type_)));
    });
  }

  void extremum(bool isMax) {
    const ExprPtr huge = ir::make(type_, ir::Intrinsic{IntrinsicOp::Huge});
    const ExprPtr least = ir::unary(ir::UnaryOp::Negate, huge);
    if (type_.kind == TypeKind::Integer) {
      set(isMax ? ir::binary(BinaryOp::Subtract, least, constantOf(1, type_)) : huge);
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
    bool isMagnitude = false;
    forEachTerm([&](const ExprPtr &term) {
      isMagnitude = term->as<ir::Intrinsic>() && term->as<ir::Intrinsic>()->op == IntrinsicOp::Abs;
      const ExprPtr value = once(term);
      setIf(ir::binary(beats, value, result_), value);
    });
    // If no term beat the start, the result is an infinity or a NaN unless there are no terms.
    const ExprPtr isStart = ir::binary(BinaryOp::Equal, result_, isMax ? least : huge);
    if (isMax && isMagnitude && !terms_.mask.at) {
      // Only a NaN fails to beat it, so the terms need not be read again.
      ExprPtr areNaN = isStart;
      for (const ExprPtr &extent : terms_.values.extents)
        areNaN = ir::binary(BinaryOp::And, areNaN,
                            ir::binary(BinaryOp::Greater, extent, ir::integer(0, extent->type)));
      setIf(areNaN, ir::make(type_, ir::Intrinsic{IntrinsicOp::Other, "sqrt", {result_}}));
      return;
    }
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

ExprPtr emitReduction(const std::string &name, const Terms &terms, ir::Type type,
                      Expressions &outer) {
  return Reduction(outer, terms, type).emit(name);
}

std::vector<ExprPtr> locate(Expressions &outer, const Terms &terms, ir::Type termType, bool isMax,
                            ir::Type type) {
  Code &code = outer.code();
  const ExprPtr huge = ir::make(termType, ir::Intrinsic{IntrinsicOp::Huge});
  const ExprPtr best = outer.snapshot(isMax ? ir::unary(ir::UnaryOp::Negate, huge) : huge);
  std::vector<ExprPtr> places(terms.values.extents.size());
  for (ExprPtr &place : places)
    place = outer.snapshot(ir::integer(0, type));
  const ExprPtr isUnset = ir::binary(BinaryOp::Equal, places.front(), ir::integer(0, type));
  const auto search = [&](bool isThorough) {
    outer.forEachPosition(terms.values.extents, [&](Positions at) {
      const auto take = [&] {
        ExprPtr value = terms.values.at(at);
        if (value->as<ir::Ref>() == nullptr)
          value = outer.snapshot(value);
        ExprPtr wins = ir::binary(isMax ? BinaryOp::Greater : BinaryOp::Less, value, best);
        if (isThorough)
          wins = joined(BinaryOp::Or, joined(BinaryOp::Or, wins, isUnset),
                        joined(BinaryOp::And, ir::binary(BinaryOp::NotEqual, best, best),
                               ir::binary(BinaryOp::Equal, value, value)));
        code.emit(ir::If{wins, code.nested([&] {
                           code.emit(ir::Assign{best, value});
                           for (const auto &[place, position] : llvm::zip(places, at))
                             code.emit(ir::Assign{place, plus(position, ir::integer(1))});
                         })});
      };
      if (terms.mask.at)
        code.emit(ir::If{terms.mask.at(at), code.nested(take)});
      else
        take();
    });
  };
  search(false);
  // If no term beat the start, there are none, or they are all extreme or NaN.
  code.emit(ir::If{isUnset, code.nested([&] { search(true); })});
  return places;
}

} // namespace quern::frontend
