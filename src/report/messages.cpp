#include "report/messages.h"

#include "plan/distribution.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::report {
namespace {

using analysis::Box;
using runtime::Use;

std::string describe(const Box &region) {
  const auto divided = llvm::find_if(
      region.spans, [](const analysis::Span &span) { return span.moves() && span.stride != 0; });
  if (region.use == Use::Leaves)
    return "the last rank leaves its final value";
  if (divided == region.spans.end() &&
      llvm::any_of(region.spans, std::mem_fn(&analysis::Span::moves)))
    return region.use == Use::Reads ? "only a rank that uses it receives it"
                                    : "the rank that updates it keeps it";
  if (divided == region.spans.end())
    return region.use == Use::Reads
               ? "every rank receives what has changed of the part that the loop reads"
               : "every rank sends its changes to rank 0, which merges them";
  if (region.use != Use::Reads && divided->through)
    return "each rank updates the part that its own subscripts lead to, and rank 0 merges the "
           "changes where those meet";
  if (region.use != Use::Reads)
    return region.use == Use::Fills ? "each rank overwrites its own part, and keeps it"
                                    : "each rank updates its own part, and keeps it";
  if (divided->through)
    return "each rank receives what it lacks of the part that its own subscripts lead to";
  const auto width = (divided->high.start - divided->low.start).constant();
  const auto slope =
      (divided->low.slope == 0 ? divided->low.across : divided->low.slope).constant();
  const std::int64_t halo = width && slope ? *width + 1 - std::abs(*slope) : 0;
  const std::string own = "each rank receives what it lacks of its own part";
  return halo <= 0 || divided->low.slope != divided->high.slope
             ? own
             : own + ", with a halo of " + std::to_string(halo) + " in all";
}

/// Pages need no regions, but they do not help with what ties a loop to one process.
std::string adviseOnPages(const plan::LoopPlan &loop) {
  const bool foldsTiles =
      loop.action == plan::Action::Tiled && llvm::any_of(loop.facts->sharings, [](const auto &own) {
        return own.role == analysis::Role::Reduction;
      });
  return foldsTiles || !loop.facts->keptOutput.empty()
             ? "--target=dsm would not divide it any better"
             : "--target=dsm would run it on all ranks";
}

} // namespace

std::vector<std::string> describeMessages(const plan::LoopPlan &plan) {
  const plan::LoopPlan &loop = plan.tiled.empty() ? plan : plan.tiled.front();
  if (!loop.facts || !loop.facts->footprint || !plan.isChanged())
    return {};
  if (!loop.spreadWork)
    return {"it runs on the threads of rank 0, since " + loop.facts->footprint->obstacle,
            adviseOnPages(loop)};
  llvm::MapVector<const ir::Variable *,
                  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>>
      arrays;
  for (const Box &region : loop.facts->footprint->regions)
    if (region.variable->isArray() && region.use != Use::Follows && region.use != Use::Indexes)
      arrays[region.variable].insert(describe(region));
  std::vector<std::string> lines;
  if (plan.obstacle)
    lines.emplace_back("each rank takes a slice, and sends any edge on after each stage");
  if (plan::hasRows(*loop.facts->footprint))
    lines.emplace_back("it stays on rank 0 unless the rows behind its pointers are evenly spaced");
  if (!plan.blocks.empty())
    lines.emplace_back("where slices would be thin, the next loop in is divided too");
  for (const auto &[variable, uses] : arrays)
    lines.push_back("'" + variable->name + "': " + llvm::join(uses, "; "));
  for (const analysis::Sharing &sharing : loop.facts->sharings)
    if (sharing.role == analysis::Role::Reduction || sharing.role == analysis::Role::Ordered)
      lines.push_back("'" + sharing.variable->name + "': every rank sends its terms to rank 0");
  return lines;
}

} // namespace quern::report
