// Follows C's pointers into an iteration's own variables.
//
//   p = &w(0) + 8*n           p_at = n
//   p[i] = 0           =>     w(p_at + i) = 0
#include "ir/build.h"
#include "ir/walk.h"
#include "plan/lanes/form.h"

namespace quern::plan {
namespace {

using ir::ExprPtr;
using ir::UnaryOp;

class Resolver {
public:
  explicit Resolver(Form &form) : form_(form), algebra_(form.algebra) {}

  void run() {
    for (std::size_t known = SIZE_MAX; std::exchange(known, pointers_.size()) != pointers_.size();)
      ir::forEachStmt(form_.body, [&](const ir::Stmt &stmt) { notePointer(stmt); });
    ir::forEachStmt(form_.body, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
        const auto *ref = expr->as<ir::Ref>();
        if (const ir::Variable *root = ref != nullptr && ref->base ? rootOf(ref->base) : nullptr)
          retype(root, expr->type);
      });
    });
    ir::editEachStmt(form_.body, [&](ir::Stmt &stmt) {
      auto *assign = std::get_if<ir::Assign>(&stmt.node);
      const auto found = pointers_.find(scalarSetBy(stmt));
      if (assign == nullptr || found == pointers_.end()) {
        stmt = ir::mapOperands(std::move(stmt), [&](const ExprPtr &part) { return rewrite(part); });
        return;
      }
      const auto [root, position] = found->second;
      if (rootOf(assign->value) != root || form_.lasting.contains(found->first))
        refuseLanes("a pointer that leads to a private array and elsewhere");
      *assign = {ir::ref(position), elements(bytesInto(assign->value), root)};
    });
    for (const auto &[original, array] : retyped_) {
      form_.arrays[array] = form_.arrays.lookup(original);
      form_.arrays.erase(original);
    }
  }

private:
  struct Pointer {
    const ir::Variable *root = nullptr;
    /// Holds the number of the element that it points to.
    const ir::Variable *position = nullptr;
  };

  void notePointer(const ir::Stmt &stmt) {
    const ir::Variable *target = scalarSetBy(stmt);
    if (stmt.as<ir::Assign>() == nullptr || !form_.scalars.contains(target) ||
        target->type != ir::Pointer || pointers_.contains(target))
      return;
    if (const ir::Variable *root = rootOf(stmt.as<ir::Assign>()->value))
      pointers_[target] = {root, form_.addScalar(target->name, ir::Int64)};
  }

  /// The variable of the form's own that a pointer leads into, if any.
  const ir::Variable *rootOf(const ExprPtr &pointer) {
    if (const auto found = pointers_.find(scalarOf(pointer)); found != pointers_.end())
      return found->second.root;
    if (const auto *unary = pointer->as<ir::Unary>(); unary && unary->op == UnaryOp::Address) {
      const ir::Variable *variable = unary->operand->as<ir::Ref>()->variable;
      if (form_.reduced.contains(variable))
        refuseLanes("a reduction through a pointer");
      return form_.owns(variable) ? variable : nullptr;
    }
    return pointer->type == ir::Pointer && algebra_.isArithmetic(*pointer)
               ? rootOf(ir::operands(*pointer).front())
               : nullptr;
  }

  /// A structure becomes an array of its members, which must all have one type.
  void retype(const ir::Variable *root, ir::Type type) {
    if (root->type.kind == ir::TypeKind::Other && type.kind != ir::TypeKind::Other &&
        !retyped_.contains(root))
      retyped_.insert({root, form_.addArray(root->name, type, {})});
    if (retyped(root)->type != type || pointers_.contains(root))
      refuseLanes("private memory that holds values of several types");
  }

  const ir::Variable *retyped(const ir::Variable *root) const {
    return retyped_.contains(root) ? retyped_.lookup(root) : root;
  }

  Poly bytesInto(const ExprPtr &pointer) {
    if (const auto found = pointers_.find(scalarOf(pointer)); found != pointers_.end())
      return !found->second.root->isArray() ? 0
                                            : algebra_.value(ir::ref(found->second.position)) *
                                                  retyped(found->second.root)->type.bytes;
    if (const auto *sum = pointer->as<ir::Binary>())
      return bytesInto(sum->left) +
             algebra_.value(rewrite(sum->right)) * (sum->op == ir::BinaryOp::Add ? 1 : -1);
    const auto &[op, operand] = *pointer->as<ir::Unary>();
    if (op != UnaryOp::Address)
      return bytesInto(operand);
    const std::vector<ExprPtr> &subscripts = operand->as<ir::Ref>()->subscripts;
    return subscripts.empty() ? 0 : algebra_.value(rewrite(subscripts[0])) * operand->type.bytes;
  }

  ExprPtr elements(const Poly &bytes, const ir::Variable *root) {
    const auto [count, rest] = analysis::divide(bytes, retyped(root)->type.bytes);
    if (rest != 0 || (!root->isArray() && count != 0))
      refuseLanes("a pointer between the elements of private memory");
    return algebra_.expression(count);
  }

  ExprPtr rewrite(const ExprPtr &expr) {
    if (rootOf(expr) != nullptr)
      refuseLanes("a use of the address of private memory");
    const auto *ref = expr->as<ir::Ref>();
    const ir::Variable *root = ref != nullptr && ref->base ? rootOf(ref->base) : nullptr;
    if (root == nullptr)
      return ir::mapOperands(expr, [&](const ExprPtr &operand) { return rewrite(operand); });
    Poly bytes = bytesInto(ref->base);
    for (const auto &[subscript, stride] : llvm::zip_equal(ref->subscripts, ref->strides))
      bytes += algebra_.value(rewrite(subscript)) * algebra_.value(rewrite(stride));
    const ExprPtr position = elements(bytes, root);
    return root->isArray() ? ir::ref(retyped(root), {position}) : ir::ref(root);
  }

  Form &form_;
  Algebra &algebra_;
  std::map<const ir::Variable *, Pointer> pointers_;
  llvm::MapVector<const ir::Variable *, const ir::Variable *> retyped_;
};

} // namespace

void resolvePointers(Form &form) { Resolver(form).run(); }

} // namespace quern::plan
