#include "analysis/execution/constants.h"

#include "analysis/execution/machine.h"
#include "ir/walk.h"

namespace quern::analysis {
namespace {

/// Keeps what all visits to `key` agree on.
template <typename Key> void meet(std::map<Key, Guesses> &all, Key key, const Guesses &guesses) {
  const auto [entry, added] = all.try_emplace(key, guesses);
  if (!added)
    std::erase_if(entry->second, [&](const auto &guess) {
      const auto found = guesses.find(guess.first);
      return found == guesses.end() || found->second != guess.second;
    });
}

void forEachCallee(const ir::Procedure &procedure,
                   llvm::function_ref<void(const ir::Procedure *)> visit) {
  ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      if (const auto *call = expr->as<ir::Call>())
        visit(call->target);
    });
  });
}

} // namespace

std::map<const ir::Stmt *, Guesses> guessConstants(const CallGraph &graph) {
  std::map<const ir::Stmt *, Guesses> atLoops;
  std::map<const ir::Procedure *, Guesses> onEntry;
  // A procedure that is called from later in the order is recursive, and gets no guesses.
  std::set<const ir::Procedure *> earlier;
  for (const ir::Procedure *procedure : graph.topDown()) {
    earlier.insert(procedure);
    forEachCallee(*procedure, [&](const ir::Procedure *callee) {
      if (earlier.contains(callee))
        onEntry[callee] = {};
    });
  }

  const auto atLoop = [&](const ir::Stmt &loop, const Guesses &guesses) {
    meet(atLoops, &loop, guesses);
  };
  const auto atCall = [&](const ir::Procedure &callee, const Guesses &guesses) {
    meet(onEntry, &callee, guesses);
  };
  for (const ir::Procedure *procedure : graph.topDown()) {
    const auto giveUp = [&] {
      forEachCallee(*procedure, [&](const ir::Procedure *callee) { onEntry[callee] = {}; });
    };
    if (!procedure->unmodelled.empty()) {
      giveUp();
      continue;
    }
    const Guesses known = graph.hasUnknownCallers(*procedure) ? Guesses{} : onEntry[procedure];
    try {
      Values values;
      Machine(graph, *procedure, values).observe(known, {atLoop, atCall});
    } catch (const TooComplex &) {
      giveUp();
    } catch (const Obstacle &) {
      giveUp();
    }
  }
  return atLoops;
}

} // namespace quern::analysis
