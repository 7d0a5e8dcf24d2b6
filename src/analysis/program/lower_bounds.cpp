#include "analysis/program/lower_bounds.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// No halo is wider.
constexpr std::int64_t Widest = 1000;

/// Takes the least subscript that is sure to occur, and the bounds that callees declare.
class Guesser {
public:
  void visit(const ir::Block &block, bool isSure) {
    for (const ir::Stmt &stmt : block) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) { visit(*expr, isSure); });
      const auto *loop = stmt.as<ir::Loop>();
      if (loop != nullptr)
        starts_[loop->index] =
            ir::constantValue(loop->step) > 0 ? leastOf(loop->lower) : std::nullopt;
      for (const ir::Block *inner : ir::blocks(stmt))
        visit(*inner, isSure && loop != nullptr);
      if (loop != nullptr)
        starts_.erase(loop->index);
      if (!starts_.empty())
        ir::forEachStmt(stmt, [&](const ir::Stmt &part) { isSure &= !part.as<ir::Goto>(); });
    }
  }

  LowerBounds result;

private:
  void visit(const ir::Expr &expr, bool isSure) {
    if (const auto *ref = expr.as<ir::Ref>(); ref != nullptr && isSure)
      for (const auto [dimension, subscript] : llvm::enumerate(ref->subscripts))
        note(*ref->variable, dimension, leastOf(subscript));
    if (const auto *call = expr.as<ir::Call>(); call != nullptr && call->target != nullptr)
      for (const auto [dummy, argument] : llvm::zip(call->target->dummies, call->arguments))
        if (const auto *actual = argument->as<ir::Ref>();
            actual != nullptr && actual->variable->shape.size() == dummy->shape.size())
          for (const auto [dimension, bounds] : llvm::enumerate(dummy->shape))
            note(*actual->variable, dimension, ir::constantValue(bounds.lower));
  }

  void note(const ir::Variable &array, std::size_t dimension, std::optional<std::int64_t> least) {
    if (!array.origin || least.value_or(1) >= 1)
      return;
    std::int64_t &guess = result.try_emplace({array.storage, dimension}, 0).first->second;
    guess = std::min(guess, *least);
  }

  std::optional<std::int64_t> leastOf(const ir::ExprPtr &expr) {
    if (const auto value = ir::constantValue(expr))
      return *value >= -Widest && *value <= Widest ? value : std::nullopt;
    if (const auto *ref = expr->as<ir::Ref>())
      return starts_.contains(ref->variable) ? starts_.at(ref->variable) : std::nullopt;
    if (const auto *unary = expr->as<ir::Unary>(); unary && unary->op == ir::UnaryOp::Convert)
      return leastOf(unary->operand);
    const auto *binary = expr->as<ir::Binary>();
    const bool adds = binary != nullptr && binary->op == ir::BinaryOp::Add;
    if (!adds && (binary == nullptr || binary->op != ir::BinaryOp::Subtract ||
                  !ir::constantValue(binary->right)))
      return std::nullopt;
    const auto left = leastOf(binary->left);
    const auto right = leastOf(binary->right);
    return left && right ? std::optional(adds ? *left + *right : *left - *right) : std::nullopt;
  }

  /// The first value of the index of each loop around the statement.
  std::map<const ir::Variable *, std::optional<std::int64_t>> starts_;
};

} // namespace

LowerBounds guessLowerBounds(const ir::Program &program) {
  Guesser guesser;
  for (const ir::Procedure &procedure : program.procedures)
    guesser.visit(procedure.body, true);
  return std::move(guesser.result);
}

} // namespace quern::analysis
