#include "compiler/variant.h"

namespace quern::compiler {
namespace {

bool restsOnHint(const plan::LoopPlan &loop) {
  return loop.action == plan::Action::Parallelized && !loop.facts->trusted.empty();
}

} // namespace

std::string placeOf(const plan::LoopPlan &loop) {
  return *loop.loop->location.file + ":" + std::to_string(loop.loop->location.line);
}

std::vector<Change> changesOf(const plan::Plan &plan, const Input &input) {
  std::multimap<std::pair<std::string, int>, Change> sorted;
  for (const plan::LoopPlan &loop : plan)
    if (loop.isChanged())
      sorted.emplace(std::pair(*loop.loop->location.file, loop.loop->location.line),
                     Change{static_cast<std::size_t>(loop.host->source - input.sources.data()),
                            placeOf(loop), !loop.isSequence(), restsOnHint(loop)});
  const auto changes = llvm::make_second_range(sorted);
  return {changes.begin(), changes.end()};
}

Restriction::Restriction(plan::Plan &plan, const Variant &variant) {
  for (plan::LoopPlan &loop : plan) {
    const bool isWanted = !variant.only || variant.only->contains(placeOf(loop));
    if (!loop.isChanged() || (isWanted && !variant.watchesHints))
      continue;
    withheld_.push_back({&loop, loop.action, std::exchange(loop.tiled, {})});
    if (isWanted && restsOnHint(loop)) {
      loop.minWork = 0;
      loop.tiling.reset();
      loop.lanes.clear();
    } else if (loop.isLaunched()) {
      loop.action = plan::Action::TooSmall;
    }
  }
}

Restriction::~Restriction() {
  for (Withheld &own : withheld_) {
    own.loop->action = own.action;
    own.loop->tiled = std::move(own.tiled);
  }
}

} // namespace quern::compiler
