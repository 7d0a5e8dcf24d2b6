#include "analysis/execution/trace.h"

#include "analysis/execution/machine.h"
#include "ir/walk.h"

#include <limits>

namespace quern::analysis {

Poly Place::offset() const {
  Poly sum;
  for (const Subscript &subscript : subscripts)
    sum += subscript.stride * subscript.index;
  return sum;
}

Extent Extent::of(const ir::Variable &variable) {
  using Limits = std::numeric_limits<std::int64_t>;
  const auto bytes = ir::constantBytes(variable);
  if (ir::isBorrowed(*variable.storage) || !bytes)
    return {variable.storage, Limits::min(), Limits::max()};
  return {variable.storage, variable.offset, variable.offset + std::max<std::int64_t>(*bytes, 1)};
}

void forEachStep(const Step &step, llvm::function_ref<void(const Step &)> visit) {
  visit(step);
  for (const Step &inner : step.body)
    forEachStep(inner, visit);
}

Trace traceLoop(const CallGraph &graph, const ir::Procedure &host, const ir::Stmt &loop,
                const Guesses &guesses, const Approach &approach, Names &names, Values &values) {
  return Machine(graph, host, values).traceLoop(loop, guesses, approach, names);
}

Trace traceCall(const CallGraph &graph, const ir::Procedure &procedure, const Approach &approach,
                Names &names, Values &values) {
  return Machine(graph, procedure, values).traceCall(approach, names);
}

} // namespace quern::analysis
