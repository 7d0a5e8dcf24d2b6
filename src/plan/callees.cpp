#include "plan/callees.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

/// Matrices of this size gain from register tiles what many threads would give.
constexpr std::int64_t LeastTiledBytes = std::int64_t{1} << 15;

/// The plans of the loops in some code, and in all that it calls.
class Reach {
public:
  explicit Reach(const Plan &plan) {
    for (const LoopPlan &loop : plan)
      plans_.emplace(loop.loop, &loop);
  }

  /// It does not look into the loops for which `stops` holds.
  [[nodiscard]] std::vector<const LoopPlan *>
  inside(const ir::Stmt &outer, llvm::function_ref<bool(const LoopPlan &)> stops) const {
    std::vector<const LoopPlan *> found;
    std::set<const ir::Procedure *> seen;
    std::vector<const ir::Block *> waiting;
    llvm::append_range(waiting, ir::blocks(outer));
    while (!waiting.empty()) {
      const ir::Block &block = *waiting.back();
      waiting.pop_back();
      for (const ir::Stmt &stmt : block) {
        ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
          if (const auto *call = expr->as<ir::Call>();
              call != nullptr && analysis::isKnown(*call) && seen.insert(call->target).second)
            waiting.push_back(&call->target->body);
        });
        const auto own = plans_.find(&stmt);
        if (own == plans_.end() || !stops(*found.emplace_back(own->second)))
          llvm::append_range(waiting, ir::blocks(stmt));
      }
    }
    return found;
  }

private:
  std::map<const ir::Stmt *, const LoopPlan *> plans_;
};

bool isChanged(const LoopPlan &loop) { return loop.isChanged(); }

void weighSections(LoopPlan &sections, const Reach &reach, analysis::Analysis &analysis) {
  const auto hasParallel = [&](const LoopPlan &loop) {
    return llvm::any_of(llvm::make_pointee_range(reach.inside(*loop.loop, isChanged)), isChanged);
  };
  const auto isLongAndSequential = [&](const LoopPlan *loop) {
    return loop->action == Action::Refused && !loop->isChanged() && !hasParallel(*loop) &&
           !std::holds_alternative<analysis::TooSmall>(
               analysis.study(*loop->host, *loop->loop, {.leastWork = loop->minWork}));
  };
  sections.action = hasParallel(sections) && llvm::none_of(reach.inside(*sections.loop, isChanged),
                                                           isLongAndSequential)
                        ? Action::InnerPreferred
                        : Action::Parallelized;
}

void weighReductions(LoopPlan &loop, const Reach &reach) {
  analysis::LoopFacts &facts = *loop.facts;
  for (const analysis::Sharing &sharing : facts.sharings) {
    if (sharing.role != analysis::Role::Reduction || sharing.isScalar ||
        llvm::none_of(llvm::make_pointee_range(reach.inside(*loop.loop, hasRegisterTiles)),
                      hasRegisterTiles))
      continue;
    const analysis::Poly isSmall =
        facts.values->atLeast(LeastTiledBytes, sharing.lastByte - sharing.firstByte);
    if (isSmall == 0)
      loop.action = Action::InnerPreferred;
    else if (isSmall != 1)
      facts.tests.push_back({analysis::TestKind::Guess, isSmall});
  }
}

} // namespace

bool hasRegisterTiles(const LoopPlan &plan) {
  return llvm::any_of(plan.tiled, [](const LoopPlan &version) {
    return llvm::any_of(version.tiling->phases,
                        [](const Phase &phase) { return !phase.registerTiles.empty(); });
  });
}

void weighCallees(Plan &plan, analysis::Analysis &analysis,
                  llvm::function_ref<bool(const ir::Stmt &)> isSections) {
  const Reach reach(plan);
  for (LoopPlan &loop : llvm::reverse(plan)) {
    if (!loop.facts || loop.rewritten)
      continue;
    if ((loop.action == Action::Parallelized || loop.action == Action::InnerPreferred) &&
        isSections(*loop.loop))
      weighSections(loop, reach, analysis);
    else if (loop.action == Action::Parallelized && loop.minWork > 0)
      weighReductions(loop, reach);
  }
}

} // namespace quern::plan
