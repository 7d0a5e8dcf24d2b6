#include "report/messages.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::report {
namespace {

using analysis::Box;
using runtime::Use;

std::string describe(const Box &region) {
  const auto divided = llvm::find_if(region.spans, std::mem_fn(&analysis::Span::moves));
  if (region.use == Use::Leaves)
    return "the last rank leaves its final value";
  if (divided == region.spans.end())
    return region.use == Use::Reads
               ? "every rank receives what has changed of the part that the loop reads"
               : "every rank sends its changes to rank 0, which merges them";
  if (region.use != Use::Reads)
    return region.use == Use::Fills ? "each rank overwrites its own part, and keeps it"
                                    : "each rank updates its own part, and keeps it";
  const auto width = (divided->high.start - divided->low.start).constant();
  const auto slope = divided->low.slope.constant();
  const std::int64_t halo = width && slope ? *width + 1 - std::abs(*slope) : 0;
  const std::string own = "each rank receives what it lacks of its own part";
  return halo <= 0 || divided->low.slope != divided->high.slope
             ? own
             : own + ", with a halo of " + std::to_string(halo) + " in all";
}

} // namespace

std::vector<std::string> describeMessages(const plan::LoopPlan &loop) {
  if (!loop.facts || !loop.facts->footprint || !loop.isChanged())
    return {};
  if (!loop.spreadWork)
    return {"it runs on the threads of rank 0, since " + loop.facts->footprint->obstacle};
  if (!loop.isDistributed())
    return {"its tiles run on the threads of rank 0"};
  llvm::MapVector<const ir::Variable *,
                  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>>
      arrays;
  for (const Box &region : loop.facts->footprint->regions)
    if (region.variable->isArray() && region.use != Use::Follows)
      arrays[region.variable].insert(describe(region));
  std::vector<std::string> lines;
  for (const auto &[variable, uses] : arrays)
    lines.push_back("'" + variable->name + "': " + llvm::join(uses, "; "));
  for (const analysis::Sharing &sharing : loop.facts->sharings)
    if (sharing.role == analysis::Role::Reduction || sharing.role == analysis::Role::Ordered)
      lines.push_back("'" + sharing.variable->name + "': every rank sends its terms to rank 0");
  return lines;
}

} // namespace quern::report
