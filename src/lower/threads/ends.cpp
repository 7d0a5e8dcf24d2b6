#include "lower/threads/ends.h"

#include "ir/walk.h"
#include "plan/lanes/algebra.h"
#include "plan/lanes/vectors.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::lower {
namespace {

using analysis::Poly;
using ir::BinaryOp;
using ir::ExprPtr;
using ir::IntrinsicOp;

/// The body is written three times.
constexpr int LongestBody = 40;
/// A test of an index up to this far from the start is about the start.
constexpr std::int64_t Near = 8;

bool isWhole(ir::Type type) { return type.kind == ir::TypeKind::Integer && type.bytes >= 4; }

/// Whether it may set an integer by another name.
bool mayHideStore(const ir::Stmt &stmt) {
  const ir::ExprPtr target = stmt.as<ir::Assign>() ? stmt.as<ir::Assign>()->target : nullptr;
  const ir::Variable *scalar = target ? plan::scalarOf(target) : nullptr;
  return target && plan::partOf(target->type).kind != ir::TypeKind::Real &&
         (scalar == nullptr || scalar->storage->kind != ir::StorageKind::Automatic);
}

/// Calls of the library count against it: where their vectors begin decides their last bits.
bool isPlain(const ir::Loop &loop) {
  int statements = 0;
  bool holds = isWhole(loop.index->type) && ir::constantValue(loop.step) == 1 && loop.lanes <= 0 &&
               llvm::none_of(llvm::ArrayRef{loop.lower, loop.upper}, ir::hasCall);
  ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
    holds &= ++statements <= LongestBody && (stmt.as<ir::Assign>() || stmt.as<ir::If>()) &&
             !mayHideStore(stmt);
    ir::forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
      holds &= expr->as<ir::Call>() == nullptr && !plan::callsLibrary(*expr);
    });
  });
  return holds;
}

class Peeler {
public:
  Peeler(const ir::Loop &loop, const Job &job)
      : loop_(loop), job_(job), algebra_(job.plan.host->source->wrapsIntegers),
        index_(algebra_.value(ir::ref(loop.index))) {
    ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
      if (const auto *assign = stmt.as<ir::Assign>())
        assigned_.insert(assign->target->as<ir::Ref>()->variable->storage);
    });
  }

  /// Empty if the loop has no such test.
  ir::Block run(const ir::Location &location) {
    if (assigned_.contains(loop_.index->storage) ||
        (loop_.retests && !isFixed(algebra_.value(loop_.upper))))
      return {};
    ir::Block middle = loop_.body;
    ir::editEachStmt(middle, [&](ir::Stmt &stmt) {
      stmt = ir::mapOperands(stmt, [&](const ExprPtr &expr) { return inMiddle(expr); });
    });
    if (firsts_.empty() && lasts_.empty())
      return {};

    ir::Block code{
        ir::statement(ir::Comment{"The middle of this loop needs no tests for its ends."})};
    const ir::Type type = loop_.index->type;
    const auto keep = [&](const char *suffix, const ExprPtr &value) {
      ExprPtr local = ir::ref(
          job_.addVariable(loop_.index->name + suffix, ir::Int64, ir::StorageKind::Automatic));
      code.push_back(ir::assign(local, ir::convert(value, ir::Int64)));
      return local;
    };
    const auto extreme = [&](IntrinsicOp op, ExprPtr value, const std::set<Poly> &others) {
      for (const Poly &other : others)
        value = ir::intrinsic(op, {value, algebra_.expression(other)});
      return value;
    };
    // Each part runs from one of these to before the next.
    const ExprPtr begin = keep("_begin", ir::convert(loop_.lower, type));
    const ExprPtr upper =
        ir::convert(loop_.retests ? loop_.upper : ir::convert(loop_.upper, type), ir::Int64);
    const ExprPtr end =
        keep("_end", ir::intrinsic(IntrinsicOp::Max,
                                   {begin, ir::binary(BinaryOp::Add, upper, ir::integer(1))}));
    const ExprPtr inside =
        keep("_inside",
             ir::intrinsic(IntrinsicOp::Min, {extreme(IntrinsicOp::Max, begin, firsts_), end}));
    const ExprPtr outside =
        keep("_outside",
             ir::intrinsic(IntrinsicOp::Max, {extreme(IntrinsicOp::Min, end, lasts_), inside}));
    const auto addPart = [&](const ExprPtr &from, const ExprPtr &to, const ir::Block &body) {
      ir::Loop part = loop_;
      part.lower = ir::convert(from, type);
      part.upper = ir::convert(ir::binary(BinaryOp::Subtract, to, ir::integer(1)), type);
      part.body = body;
      code.push_back({location, std::move(part)});
    };
    if (!firsts_.empty())
      addPart(begin, inside, loop_.body);
    addPart(inside, outside, middle);
    if (!lasts_.empty())
      addPart(outside, end, loop_.body);
    return code;
  }

private:
  /// Whether it is made of scalars that the loop leaves alone.
  bool isFixed(const Poly &value) const {
    return llvm::all_of(value.terms(), [&](const Poly::Term &term) {
      return llvm::all_of(term.monomial, [&](analysis::AtomId id) {
        const ir::Variable *scalar = plan::scalarOf(algebra_[id]);
        return scalar != nullptr && scalar != loop_.index && isWhole(scalar->type) &&
               !assigned_.contains(scalar->storage) && isPresent(*scalar);
      });
    });
  }

  /// A dummy may be absent, unless the bounds read it.
  bool isPresent(const ir::Variable &scalar) const {
    const auto names = [&](const ExprPtr &expr) { return ir::mentions(expr, &scalar); };
    return !ir::isBorrowed(*scalar.storage) || names(loop_.lower) || names(loop_.upper);
  }

  /// Whether `a` exceeds `b` throughout the middle, or is less. `guess` says which, if the test
  /// itself suggests it. Narrows the middle to make it so.
  std::optional<bool> exceeds(const ExprPtr &a, const ExprPtr &b, std::optional<bool> guess) {
    if (!isWhole(a->type) || !isWhole(b->type))
      return std::nullopt;
    const auto [slope, rest] = analysis::divide(algebra_.value(a) - algebra_.value(b), index_);
    if ((slope != 1 && slope != -1) || !isFixed(rest))
      return std::nullopt;
    // They are equal at this index.
    const Poly point = -rest * slope;
    const auto isSmall = [](const Poly &value) {
      return value.constant().value_or(Near + 1) <= Near;
    };
    const bool isLow = guess ? *guess == (slope == 1)
                             : isSmall(point) || isSmall(point - algebra_.value(loop_.lower));
    (isLow ? firsts_ : lasts_).insert(isLow ? point + 1 : point);
    return isLow == (slope == 1);
  }

  ExprPtr inMiddle(const ExprPtr &given) {
    ExprPtr expr = ir::mapOperands(given, [&](const ExprPtr &part) { return inMiddle(part); });
    if (const auto *call = expr->as<ir::Intrinsic>();
        call != nullptr && call->arguments.size() == 2 &&
        (call->op == IntrinsicOp::Min || call->op == IntrinsicOp::Max)) {
      // The operand that moves is the usual result.
      const bool isMax = call->op == IntrinsicOp::Max;
      const bool firstMoves = ir::mentions(call->arguments[0], loop_.index);
      if (exceeds(call->arguments[0], call->arguments[1], firstMoves == isMax))
        return ir::convert(call->arguments[firstMoves ? 0 : 1], expr->type);
    }
    const auto *test = expr->as<ir::Binary>();
    if (test == nullptr || test->op < BinaryOp::Less || test->op > BinaryOp::Greater)
      return expr;
    const auto isGreater = exceeds(test->left, test->right, std::nullopt);
    if (!isGreater)
      return expr;
    const bool holds = test->op == BinaryOp::NotEqual ||
                       (*isGreater ? test->op > BinaryOp::NotEqual : test->op < BinaryOp::Equal);
    return ir::convert(ir::logical(holds), expr->type);
  }

  const ir::Loop &loop_;
  const Job &job_;
  plan::Algebra algebra_;
  Poly index_;
  std::set<const ir::Storage *> assigned_;
  /// The middle begins at the greatest of the first, and ends before the least of the others.
  std::set<Poly> firsts_;
  std::set<Poly> lasts_;
};

} // namespace

void peelEnds(ir::Block &code, const Job &job) {
  ir::Block result;
  for (ir::Stmt &stmt : code) {
    for (const ir::Block *inner : ir::blocks(stmt))
      peelEnds(const_cast<ir::Block &>(*inner), job);
    const auto *loop = stmt.as<ir::Loop>();
    ir::Block parts;
    try {
      if (loop != nullptr && isPlain(*loop))
        parts = Peeler(*loop, job).run(stmt.location);
    } catch (const analysis::TooComplex &) { // NOLINT(bugprone-empty-catch): it stays as it is
    }
    if (parts.empty())
      parts.push_back(std::move(stmt));
    llvm::move(parts, std::back_inserter(result));
  }
  code = std::move(result);
}

} // namespace quern::lower
