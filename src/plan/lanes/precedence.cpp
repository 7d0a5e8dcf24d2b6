#include "plan/lanes/precedence.h"

#include "ir/walk.h"
#include "plan/callees.h"
#include "plan/lanes/lanes.h"

namespace quern::plan {
namespace {

/// Tiles seldom gain this much, unless they have register tiles.
constexpr double LeastGain = 1.75;

/// Sorts the statements of some code, with its callees, by how they would run without tiles.
class Census {
public:
  Census(const Plan &plan, const analysis::CallGraph &graph) : graph_(graph) {
    for (const LoopPlan &loop : plan)
      if (loop.action == Action::Parallelized)
        parallel_.emplace(loop.loop, &loop);
  }

  bool favorsLanes(llvm::ArrayRef<ir::Stmt> code) {
    inLanes_ = inParallel_ = 0;
    hasSequentialLoop_ = false;
    seen_.clear();
    visit(code);
    return !hasSequentialLoop_ && 2 * inLanes_ > inParallel_;
  }

private:
  /// Returns whether it has a loop that runs in parallel.
  bool visit(llvm::ArrayRef<ir::Stmt> code) {
    bool found = false;
    for (const ir::Stmt &stmt : code)
      found |= visit(stmt);
    return found;
  }

  bool visit(const ir::Stmt &stmt) {
    if (const auto loop = parallel_.find(&stmt); loop != parallel_.end()) {
      inParallel_ += graph_.summarize(stmt).size;
      for (const auto &lanes : loop->second->lanes)
        if (!lanes->plan.obstacle && (lanes->gain >= LeastGain || lanes->plan.minWork == 0))
          inLanes_ += graph_.summarize(*lanes->plan.loop).size;
      return true;
    }
    bool found = false;
    for (const ir::Block *block : ir::blocks(stmt))
      found |= visit(*block);
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      if (const auto *call = expr->as<ir::Call>(); call != nullptr && analysis::isKnown(*call)) {
        const auto [entry, isNew] = seen_.try_emplace(call->target);
        if (isNew)
          entry->second = visit(call->target->body);
        found |= entry->second;
      }
    });
    // A single loop does little beside a nest, but a nest that only tiles can divide does not.
    if (stmt.as<ir::Loop>() != nullptr && !found)
      ir::forEachStmt(stmt.as<ir::Loop>()->body, [&](const ir::Stmt &inner) {
        hasSequentialLoop_ |=
            inner.as<ir::Loop>() != nullptr || inner.as<ir::CallStmt>() != nullptr;
      });
    return found;
  }

  const analysis::CallGraph &graph_;
  std::map<const ir::Stmt *, const LoopPlan *> parallel_;
  std::map<const ir::Procedure *, bool> seen_;
  std::int64_t inLanes_ = 0;
  std::int64_t inParallel_ = 0;
  bool hasSequentialLoop_ = false;
};

} // namespace

void preferLanes(Plan &plan, const analysis::CallGraph &graph) {
  Census census(plan, graph);
  std::set<const ir::Stmt *> dropped;
  for (LoopPlan &loop : plan)
    if (loop.isSequence() && census.favorsLanes(loop.rewritten->statements))
      dropped.insert(loop.loop);
    else if (loop.obstacle && !loop.tiled.empty() && !hasRegisterTiles(loop) &&
             census.favorsLanes(*loop.loop))
      loop.tiled.clear();
  std::erase_if(plan, [&](const LoopPlan &loop) { return dropped.contains(loop.loop); });
}

} // namespace quern::plan
