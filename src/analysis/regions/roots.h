// Groups a trace's accesses by the memory that they name, and gives each group one shape.
//
//   real a(n, m), w(*)           a and the callee's view of it are one root, with strides 4 and 4n.
//   do j = 1, m                  So is w, whose second stride is read off the subscript:
//     call clear(a(1, j), n)       a is written at (t2, t1),
//     w(k + n*(j - 1)) = 0         w at (k - 1, t1).
//
// Subscripts that differ name different bytes only while each dimension's subscripts span less than
// the next stride. Declared bounds do not promise that: `spans` gives the conditions that do.
#pragma once

#include "analysis/regions/domains.h"

namespace quern::analysis {

struct Use {
  const Step *step = nullptr;
  const Access *access = nullptr;
  /// The bytes from the root's variable to that of the access.
  std::int64_t shift = 0;
  /// Its first element, in the root's shape, and how many it covers along the first dimension.
  std::vector<Poly> index;
  std::int64_t length = 1;
};

/// Variables whose declared extents overlap, and the live accesses to them.
struct Root {
  /// The one that starts first.
  const ir::Variable *variable = nullptr;
  Extent extent;
  /// In the order of execution.
  std::vector<Use> uses;
  /// In bytes, each a multiple of the one before. Empty until the root is shaped.
  std::vector<Poly> strides;
  /// Some access to it is in a step that is dead.
  bool hasDeadUses = false;
  /// Its hull has been found, and only the ends of its block gave one.
  bool coversBlock = false;

  [[nodiscard]] const Use *firstUse(bool writes) const;
  [[nodiscard]] bool isWritten() const { return firstUse(true) != nullptr; }
  /// Whether every use is of the whole of one scalar.
  [[nodiscard]] bool isScalar() const;
};

std::vector<Root> findRoots(Domains &domains);

/// Gives `root` the most dimensions whose conditions can hold, and returns those conditions.
std::vector<Poly> shapeWithSpans(Root &root, Domains &domains);

/// For a root of one dimension whose subscripts step over rows of a constant length, as in
/// `a[j*257 + i]`. Gives it a second, and returns the condition for that. Otherwise returns 0.
Poly shapeInRows(Root &root, Domains &domains);

/// Gives `root` a shape that serves only to bound it.
void shapeLoosely(Root &root, Values &values);

/// Gives `root` one dimension, which needs no conditions.
void flatten(Root &root, Values &values);

/// Bounds on the byte offsets, from its variable, that a shaped root covers. They hold if its
/// strides are positive.
Interval byteRange(const Root &root, Domains &domains, bool scan);

} // namespace quern::analysis
