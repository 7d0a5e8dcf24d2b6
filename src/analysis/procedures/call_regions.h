// The array regions of one call of a procedure, callees included, in terms of its entry values.
//
//   subroutine smooth(a, w, n)
//     w(1:n) = a(1:n)                         w: WRITE 1:n, READ 0:n-1, IN 0 alone; all exact
//     where (w(0:n-1) > 0) a(1:n) = 0         a: READ and IN 1:n, exact; WRITE within 1:n
//
// IN is what the call reads before it writes it. A region that is not exact holds at least the
// elements that it should. Regions describe a call that returns, and whose subscripts keep to their
// dimensions and whose differently named variables are apart.
#pragma once

#include "analysis/regions/roots.h"

namespace quern::analysis {

struct Region {
  /// Over CallRegions::subscript of each dimension, and atoms of depth 0.
  Set elements;
  bool isExact = false;
};

class CallRegions {
public:
  /// Pointees that it makes go into `pool`. Throws what traceCall does.
  CallRegions(const CallGraph &graph, const ir::Procedure &procedure, ir::Pool &pool);

  /// The memory that the call uses and that outlives it, shaped.
  [[nodiscard]] const std::vector<Root> &roots() const { return roots_; }
  /// See Trace::isPartial.
  [[nodiscard]] bool isPartial() const { return trace_.isPartial; }
  [[nodiscard]] const Values &values() const { return values_; }
  Sets &sets() { return sets_; }
  /// It counts strides of the root from the first byte of its variable.
  AtomId subscript(std::size_t dimension) { return domains_.element(dimension); }

  const Region &read(const Root &root);
  const Region &written(const Root &root);
  const Region &in(const Root &root);

private:
  using Cache = std::map<const Root *, Region>;

  const Region &find(Cache &cache, const Root &root, llvm::function_ref<Region()> compute);
  Region touched(const Root &root, bool writes);
  [[nodiscard]] bool isExact(const Use &use) const;
  [[nodiscard]] bool isFlowExact(const Root &root) const;

  Values values_;
  Names names_;
  Trace trace_;
  Sets sets_;
  Domains domains_;
  std::vector<Root> roots_;
  Cache read_;
  Cache written_;
  Cache in_;
  /// The regions that have run out of budget.
  int failures_ = 0;
};

} // namespace quern::analysis
