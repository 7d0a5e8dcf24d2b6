#include "analysis/program/indices.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>

namespace quern::analysis {
namespace {

class Finder {
public:
  explicit Finder(const CallGraph &graph) : graph_(graph) {}

  std::set<const ir::Storage *> run() {
    for (const ir::Procedure *procedure : graph_.topDown()) {
      for (const ir::Variable *variable : procedure->variables) {
        if (!procedure->unmodelled.empty() || variable->isArray())
          others_.insert(variable->storage);
        for (const ir::Dimension &dimension : variable->shape)
          for (const ir::ExprPtr &bound : {dimension.lower, dimension.upper})
            if (bound)
              ir::forEachExpr(bound, [&](const ir::ExprPtr &part) { note(part); });
      }
      visit(procedure->body);
    }
    return llvm::set_difference(indices_, others_);
  }

private:
  [[nodiscard]] bool isShared(const ir::Storage &storage) const {
    return (storage.escapes ? storage.isOnlyHosted : storage.kind == ir::StorageKind::Module) &&
           !ir::isBorrowed(storage) && !graph_.isVisibleOutside(storage) &&
           !graph_.isHandedOut(storage);
  }

  void note(const ir::ExprPtr &expr) {
    if (const auto *ref = expr->as<ir::Ref>();
        ref != nullptr && !llvm::is_contained(open_, ref->variable))
      others_.insert(ref->variable->storage);
  }

  void visit(const ir::Block &block) {
    for (const ir::Stmt &stmt : block) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) { note(expr); });
      const auto *loop = stmt.as<ir::Loop>();
      const bool opens = loop != nullptr && isShared(*loop->index->storage);
      if (opens) {
        const ir::Storage *storage = open_.emplace_back(loop->index)->storage;
        const bool isChanged = llvm::any_of(graph_.summarize(loop->body).written,
                                            [&](auto *other) { return other->storage == storage; });
        // A result is read when its function returns.
        const bool isResult = storage->owner != nullptr && storage->owner->result != nullptr &&
                              storage->owner->result->storage == storage;
        (isChanged || isResult ? others_ : indices_).insert(storage);
      }
      for (const ir::Block *inner : ir::blocks(stmt))
        visit(*inner);
      if (opens)
        open_.pop_back();
    }
  }

  const CallGraph &graph_;
  std::vector<const ir::Variable *> open_;
  std::set<const ir::Storage *> indices_;
  /// What is used in any other way.
  std::set<const ir::Storage *> others_;
};

} // namespace

std::set<const ir::Storage *> findSharedIndices(const CallGraph &graph) {
  return Finder(graph).run();
}

} // namespace quern::analysis
