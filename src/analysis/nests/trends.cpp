#include "analysis/nests/trends.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::analysis {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::IntrinsicOp;

/// `Fades` is of a logical value that may turn false, but not true.
enum class Trend : std::uint8_t { Fixed, Rises, Fades, Unknown };

ExprPtr withoutParentheses(const ExprPtr &expr) {
  const auto *unary = expr->as<ir::Unary>();
  return unary != nullptr && unary->op == ir::UnaryOp::Parentheses
             ? withoutParentheses(unary->operand)
             : expr;
}

bool isSquareRoot(const ir::Intrinsic &call) {
  return llvm::is_contained({"sqrt", "dsqrt", "sqrtf", "sqrtl"},
                            llvm::StringRef(call.spelling).lower());
}

/// Whether it is never negative, if `total` is not.
bool isNonNegative(const ExprPtr &whole, const ExprPtr &total) {
  const ExprPtr expr = withoutParentheses(whole);
  const auto holds = [&](const ExprPtr &part) { return isNonNegative(part, total); };
  if (expr->type.kind != ir::TypeKind::Real && expr->type.kind != ir::TypeKind::Integer)
    return false;
  if (const auto *literal = expr->as<ir::RealLiteral>())
    return !literal->digits.starts_with('-');
  if (const auto *call = expr->as<ir::Intrinsic>())
    return call->op == IntrinsicOp::Abs || isSquareRoot(*call);
  if (const auto *unary = expr->as<ir::Unary>())
    return unary->op == ir::UnaryOp::Convert && holds(unary->operand) &&
           (expr->type.kind == ir::TypeKind::Real ||
            expr->type.bytes >= unary->operand->type.bytes);
  const auto *binary = expr->as<ir::Binary>();
  if (binary == nullptr)
    return ir::constantValue(expr) >= 0 || ir::alike(expr, total);
  if (binary->op == BinaryOp::Power)
    return ir::constantValue(binary->right) == 2;
  return (binary->op == BinaryOp::Multiply && !ir::hasCall(expr) &&
          ir::alike(binary->left, binary->right)) ||
         ((binary->op == BinaryOp::Add || binary->op == BinaryOp::Multiply) &&
          holds(binary->left) && holds(binary->right));
}

bool raises(const Update &update, const ir::Stmt &stmt) {
  if (update.op == UpdateOp::Sum)
    return stmt.as<ir::Assign>() != nullptr && update.target->type.bytes >= 4 &&
           isNonNegative(stmt.as<ir::Assign>()->value, update.target);
  return update.op == UpdateOp::Max ||
         (update.op == UpdateOp::Compare &&
          (update.comparison == BinaryOp::Greater || update.comparison == BinaryOp::GreaterEqual));
}

class Follower {
public:
  explicit Follower(Nest &nest) : nest_(nest) {}

  /// Only some of its instances run.
  void followPart(UnitId id, llvm::ArrayRef<Fold> folds) {
    for (const Step *step : nest_.skeleton().steps[id])
      for (const Access &access : step->accesses) {
        const bool isFold = llvm::any_of(
            folds, [&](const Fold &fold) { return fold.mentions.contains({id, access.ref}); });
        hasSum_ |= isFold && access.update->op == UpdateOp::Sum;
        if (access.writes)
          set(access, isFold && get(access) <= Trend::Rises && raises(*access.update, *access.stmt)
                          ? Trend::Rises
                          : Trend::Unknown);
      }
  }

  /// Returns false unless it is of a form that can be followed.
  bool followWhole(UnitId id, bool isTest) {
    unit_ = id;
    return llvm::all_of(nest_.unit(id).statements, [&](const ir::Stmt *stmt) {
      // A callee that is reached twice would need two lists.
      if (!premises.try_emplace(stmt).second)
        return false;
      stmt_ = stmt;
      const auto *assign = stmt->as<ir::Assign>();
      if (const auto *branch = stmt->as<ir::If>())
        return branch->otherwise.empty() && refute(branch->condition);
      if (assign == nullptr || isTest)
        return assign != nullptr && refute(assign->value);
      const Access *target = accessOf(assign->target, true);
      const Trend trend = trendOf(ir::convert(assign->value, assign->target->type));
      if (target == nullptr || trend == Trend::Unknown ||
          !nest_.skeleton().steps[id].front()->guard.empty())
        return false;
      set(*target, trend);
      return true;
    });
  }

  Premises premises;

private:
  struct Cell {
    Extent extent;
    Poly offset;
    ir::Type type;
    Trend trend;
  };

  static Cell cellOf(const Access &access, Trend trend) {
    const ir::Variable &variable = *access.place.variable;
    return {Extent::of(variable), access.place.offset() + variable.offset, access.type, trend};
  }

  void set(const Access &access, Trend trend) { cells_.push_back(cellOf(access, trend)); }

  [[nodiscard]] Trend get(const Access &access) const {
    const Cell wanted = cellOf(access, Trend::Fixed);
    for (const Cell &cell : llvm::reverse(cells_))
      if (cell.extent.overlaps(wanted.extent))
        return cell.offset == wanted.offset && cell.type == wanted.type ? cell.trend
                                                                        : Trend::Unknown;
    return Trend::Fixed;
  }

  /// Null unless it stays in one place.
  const Access *accessOf(const ExprPtr &ref, bool writes) {
    if (llvm::any_of(ir::operands(*ref),
                     [&](const ExprPtr &part) { return trendOf(part) != Trend::Fixed; }))
      return nullptr;
    for (const Step *step : nest_.skeleton().steps[unit_])
      for (const Access &access : step->accesses)
        if (access.ref == ref->as<ir::Ref>() && access.writes == writes)
          return &access;
    return nullptr;
  }

  bool refute(const ExprPtr &condition) {
    if (trendOf(condition) != Trend::Fades)
      return false;
    premises[stmt_].push_back(ir::unary(ir::UnaryOp::Not, ir::convert(condition, ir::Logical)));
    return true;
  }

  Trend givenGreater(const ExprPtr &greater, const ExprPtr &lesser, Trend trend) {
    premises[stmt_].push_back(ir::binary(BinaryOp::Greater, greater, lesser));
    return trend;
  }

  Trend givenPositive(const ExprPtr &value) {
    return value->type.kind == ir::TypeKind::Complex
               ? Trend::Unknown
               : givenGreater(value, ir::convert(ir::integer(0), value->type), Trend::Rises);
  }

  Trend trendOf(const ExprPtr &expr) {
    if (const auto *ref = expr->as<ir::Ref>()) {
      const Access *access = accessOf(expr, false);
      const bool isConstant =
          ref->variable->storage->kind == ir::StorageKind::Constant && ref->subscripts.empty();
      return isConstant ? Trend::Fixed : access != nullptr ? get(*access) : Trend::Unknown;
    }
    if (expr->as<ir::Call>() != nullptr || expr->as<ir::OpaqueExpr>() != nullptr)
      return Trend::Unknown;
    const auto trends = llvm::map_to_vector(ir::operands(*expr),
                                            [&](const ExprPtr &part) { return trendOf(part); });
    const Trend most = trends.empty() ? Trend::Fixed : std::ranges::max(trends);
    if (most == Trend::Fixed || most == Trend::Unknown)
      return most;
    // Integers could wrap round.
    if (most == Trend::Rises && expr->type.kind != ir::TypeKind::Real &&
        expr->type.kind != ir::TypeKind::Logical && withoutParentheses(expr) == expr)
      return Trend::Unknown;
    if (const auto *binary = expr->as<ir::Binary>())
      return trendOf(*binary, trends[0], trends[1]);
    if (const auto *unary = expr->as<ir::Unary>())
      return unary->op == ir::UnaryOp::Parentheses ||
                     (unary->op == ir::UnaryOp::Convert &&
                      (most == Trend::Fades || expr->type.kind == ir::TypeKind::Real))
                 ? most
                 : Trend::Unknown;
    const ir::Intrinsic &call = *expr->as<ir::Intrinsic>();
    // They may drop the NaN that a sum has met outside the sample.
    if (most == Trend::Rises && (call.op == IntrinsicOp::Max || call.op == IntrinsicOp::Min))
      return hasSum_ ? Trend::Unknown : most;
    return most == Trend::Rises && (call.op == IntrinsicOp::Abs || isSquareRoot(call))
               ? givenPositive(call.arguments.front())
               : Trend::Unknown;
  }

  Trend trendOf(const ir::Binary &binary, Trend left, Trend right) {
    if (binary.op == BinaryOp::And || binary.op == BinaryOp::Or)
      return left != Trend::Rises && right != Trend::Rises ? Trend::Fades : Trend::Unknown;
    if (left == Trend::Fades || right == Trend::Fades)
      return Trend::Unknown;
    if (binary.op == BinaryOp::Add)
      return Trend::Rises;
    if (left == right)
      return Trend::Unknown;
    const bool isLeft = left == Trend::Rises;
    const ExprPtr &rising = isLeft ? binary.left : binary.right;
    const ExprPtr &fixed = isLeft ? binary.right : binary.left;
    switch (binary.op) {
    case BinaryOp::Multiply:
      return givenPositive(fixed);
    case BinaryOp::Divide:
      return isLeft ? givenPositive(fixed) : Trend::Unknown;
    case BinaryOp::Less:
    case BinaryOp::LessEqual:
      return isLeft ? Trend::Fades : Trend::Unknown;
    case BinaryOp::Greater:
    case BinaryOp::GreaterEqual:
      return isLeft ? Trend::Unknown : Trend::Fades;
    case BinaryOp::Equal:
      return givenGreater(rising, fixed, Trend::Fades);
    default:
      return Trend::Unknown;
    }
  }

  Nest &nest_;
  /// What has been written, in order.
  std::vector<Cell> cells_;
  bool hasSum_ = false;
  UnitId unit_ = 0;
  const ir::Stmt *stmt_ = nullptr;
};

} // namespace

std::optional<Premises> findPremises(Nest &nest, const std::set<UnitId> &units,
                                     const Asides &asides) {
  Follower follower(nest);
  for (const UnitId id : units) {
    if (!asides.contains(id))
      follower.followPart(id, asides.folds);
    else if (asides.after.contains(id) && !follower.followWhole(id, id == *units.rbegin()))
      return std::nullopt;
  }
  return std::move(follower.premises);
}

} // namespace quern::analysis
