#include "analysis/regions/distrust.h"

#include "analysis/regions/regions.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// The memory that the trace takes to be unchanged where it reads it, but that a write may reach.
std::vector<Extent> findDistrusted(const Trace &trace, Values &values, Sets::Detail detail) {
  Sets sets(values, detail);
  Domains domains(trace, values, sets);
  std::vector<Extent> distrusted;
  for (Root &root : findRoots(domains)) {
    std::erase_if(root.uses,
                  [](const Use &use) { return !use.access->writes && !use.access->isInitial; });
    if (!root.isWritten() || root.firstUse(false) == nullptr)
      continue;
    flatten(root, values);
    if (!mayTouch(root, true, {}, domains).is_disjoint(mayTouch(root, false, {}, domains)))
      distrusted.push_back(root.extent);
  }
  return distrusted;
}

} // namespace

Trace settleTrace(const ir::Procedure &host, Approach approach, Values &values, Sets::Detail detail,
                  llvm::function_ref<Trace(const Approach &)> trace) {
  for (;;) {
    Trace result = trace(approach);
    if (host.source->language != ir::Language::C && !result.callsC)
      return result;
    const std::vector<Extent> more = findDistrusted(result, values, detail);
    if (more.empty())
      return result;
    llvm::append_range(approach.distrusted, more);
  }
}

} // namespace quern::analysis
