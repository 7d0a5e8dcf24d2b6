#include "plan/lanes/variation.h"

#include "ir/build.h"
#include "ir/walk.h"

namespace quern::plan {
namespace {

using ir::BinaryOp;

/// A larger factor is more likely part of a hash, which may overflow, than of an address.
constexpr std::int64_t LargestFactor = 1 << 24;
constexpr int MostSteadyDepth = 8;

std::map<const ir::Variable *, int> countUses(llvm::ArrayRef<ir::Stmt> code) {
  std::map<const ir::Variable *, int> uses;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    forEachScalarRead(stmt, [&](const ir::Variable *scalar) { ++uses[scalar]; });
    ++uses[scalarSetBy(stmt)];
  });
  return uses;
}

bool isLeftByJump(const ir::Stmt &code) {
  std::set<ir::LabelId> targets;
  std::set<ir::LabelId> labels;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *jump = stmt.as<ir::Goto>())
      targets.insert(jump->target);
    else if (const auto *label = stmt.as<ir::Label>())
      labels.insert(label->id);
  });
  return !std::ranges::includes(labels, targets);
}

} // namespace

Variation::Variation(Form &form) : form_(form), uses_(countUses(form.body)) {
  ir::forEachStmt(form.body,
                  [&](const ir::Stmt &stmt) { definitions_.emplace(scalarSetBy(stmt), &stmt); });
  strides_[form.index] = form.step;
  while (std::exchange(changed_, false))
    for (const ir::Stmt &stmt : form.body)
      visit(stmt);
}

const ir::Variable *Variation::addScalar(const std::string &name, ir::Type type) {
  return strides_.emplace(form_.addScalar(name, type), Stride()).first->first;
}

Stride Variation::addressStride(const ir::Ref &ref) {
  Stride sum = ref.base ? stride(ref.base) : 0;
  if (!sum || !llvm::all_of(ref.strides, [&](const auto &bytes) { return isUniform(bytes); }))
    return {};
  for (const auto &[subscript, bytes] : llvm::zip(ref.subscripts, form_.algebra.strides(ref))) {
    const Stride own = stride(subscript);
    if (!own)
      return {};
    *sum += *own * bytes;
  }
  return sum;
}

Stride Variation::stride(const ir::ExprPtr &expr) {
  if (const ir::Variable *scalar = scalarOf(expr); form_.scalars.contains(scalar))
    return strides_.try_emplace(scalar, 0).first->second;
  if (const auto *ref = expr->as<ir::Ref>())
    return !form_.owns(ref->variable) && !form_.reduced.contains(ref->variable) &&
                   addressStride(*ref) == Poly(0)
               ? Stride(0)
               : Stride();
  const auto *unary = expr->as<ir::Unary>();
  if (unary != nullptr && unary->op == ir::UnaryOp::Address)
    return addressStride(*unary->operand->as<ir::Ref>());
  llvm::SmallVector<Poly, 2> strides;
  for (const ir::ExprPtr &operand : ir::operands(*expr)) {
    const Stride own = stride(operand);
    if (!own)
      return {};
    strides.push_back(*own);
  }
  if (llvm::all_of(strides, [](const Poly &own) { return own == 0; }))
    return 0;
  const auto *binary = expr->as<ir::Binary>();
  if (binary != nullptr && binary->op >= BinaryOp::Less && binary->op <= BinaryOp::Greater &&
      strides[0] == strides[1] && binary->left->type == binary->right->type &&
      binary->left->type.kind != ir::TypeKind::Unsigned)
    return 0;
  if (!form_.algebra.isArithmetic(*expr))
    return {};
  if (unary != nullptr)
    return strides[0] * (unary->op == ir::UnaryOp::Negate ? -1 : 1);
  if (binary->op != BinaryOp::Multiply)
    return strides[0] + strides[1] * (binary->op == BinaryOp::Add ? 1 : -1);
  if (strides[0] != 0 && strides[1] != 0)
    return {};
  const Poly factor = form_.algebra.value(strides[0] == 0 ? binary->left : binary->right);
  const std::int64_t largest = expr->type.bytes < 8 ? LargestFactor : LargestFactor << 16;
  if (factor.constantTerm() > largest || factor.constantTerm() < -largest)
    return {};
  return factor * (strides[0] + strides[1]);
}

/// Whether a uniform expression has one value wherever it can be evaluated.
bool Variation::isSteady(const ir::ExprPtr &expr, int depth) {
  const ir::Variable *scalar = scalarOf(expr);
  if (!form_.scalars.contains(scalar))
    return llvm::all_of(ir::operands(*expr),
                        [&](const ir::ExprPtr &operand) { return isSteady(operand, depth); });
  if (definitions_.count(scalar) != 1 || depth == MostSteadyDepth)
    return false;
  const auto *assign = definitions_.find(scalar)->second->as<ir::Assign>();
  return assign != nullptr && isSteady(assign->value, depth + 1);
}

void Variation::define(const ir::Variable *scalar, Stride stride) {
  if (stride && !llvm::all_of(stride->terms(), [&](const Poly::Term &term) {
        return llvm::all_of(term.monomial,
                            [&](analysis::AtomId id) { return isSteady(form_.algebra[id], 0); });
      }))
    stride.reset();
  Stride &known = strides_.try_emplace(scalar, stride).first->second;
  if (known && known != stride) {
    known.reset();
    changed_ = true;
  }
}

std::set<const ir::Variable *> Variation::scalarsWithin(const ir::Stmt &stmt) const {
  const auto exposed = exposedScalars(stmt);
  std::set<const ir::Variable *> within;
  for (const auto &[scalar, uses] : countUses(stmt))
    if (form_.scalars.contains(scalar) && !exposed.contains(scalar) && uses == uses_.at(scalar))
      within.insert(scalar);
  return within;
}

/// What it leaves in a scalar for other statements, or for its own next run, differs between lanes.
void Variation::diverge(const ir::Stmt &stmt) {
  if (!divergent_.insert(&stmt).second)
    return;
  changed_ = true;
  const auto within = scalarsWithin(stmt);
  ir::forEachStmt(stmt, [&](const ir::Stmt &part) {
    const ir::Variable *scalar = scalarSetBy(part);
    if (form_.scalars.contains(scalar) && !within.contains(scalar))
      define(scalar, {});
  });
}

void Variation::visit(const ir::Stmt &stmt) {
  const ir::Variable *target = scalarSetBy(stmt);
  bool isShared = true;
  if (const auto *assign = stmt.as<ir::Assign>()) {
    if (form_.scalars.contains(target))
      define(target, stride(ir::convert(assign->value, target->type)));
  } else if (const auto *loop = stmt.as<ir::Loop>()) {
    const Stride first = stride(ir::convert(loop->lower, target->type));
    define(target, first == stride(loop->upper) && isUniform(loop->step) ? first : Stride());
    isShared = !varies(target);
  } else {
    isShared = llvm::all_of(ir::operands(stmt), [&](const auto &test) { return isUniform(test); });
  }
  for (const ir::Block *block : ir::blocks(stmt))
    for (const ir::Stmt &part : *block) {
      visit(part);
      isShared &= !diverges(part) || !isLeftByJump(part);
    }
  if (!isShared)
    diverge(stmt);
}

} // namespace quern::plan
