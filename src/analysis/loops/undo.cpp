#include "analysis/loops/undo.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {

void planUndo(std::vector<Root> &roots, const LoopContext &context) {
  for (Root &root : roots) {
    const auto isDead = [&](const Sharing &sharing) {
      return sharing.extent == root.extent && sharing.role == Role::Private && !sharing.isLive;
    };
    if (!root.isWritten() || llvm::any_of(context.facts.sharings, isDead))
      continue;
    const ir::Variable *name = context.nameOf(root);
    const auto [first, last] = context.hull(root);
    if (name == nullptr || !first || !last)
      throw Obstacle{.kind = ObstacleKind::NoCopy,
                     .what = "the part that the loop uses has no known bounds",
                     .variable = root.variable,
                     .first = locationOf(*root.firstUse(true))};
    context.facts.saved.push_back({name, *first, *last});
  }
}

} // namespace quern::analysis
