// When each step of a trace executes, what its subscripts can be, and which tests can pass.
//
//   do j = 1, m                         The assignment executes where 0 <= t1 < m and
//     do k = row(j), row(j + 1) - 1     0 <= t2 < row(t1 + 2) - row(t1 + 1).
//       y(j) = y(j) + x(col(k))         Its subscript of x lies between the least and the greatest
//     end do                            of col(lo:hi), which a scan finds when the loop starts;
//   end do                              lo and hi come from a scan of row.
#pragma once

#include "analysis/execution/trace.h"
#include "analysis/symbolic/sets.h"

namespace quern::analysis {

class Domains {
public:
  Domains(const Trace &trace, Values &values, Sets &sets);

  Values &values() { return values_; }
  Sets &sets() { return sets_; }
  [[nodiscard]] const Trace &trace() const { return trace_; }
  /// The counter of the loop under study.
  [[nodiscard]] AtomId counter() const { return trace_.loop.counter.value_or(0); }

  /// Where `step` executes.
  const Set &of(const Step &step);
  /// From now on, studies only the runs of the loop that do not start in `ruledOut`.
  void exclude(const Set &ruledOut);
  /// Whether `step` executes in none of the runs studied.
  bool isDead(const Step &step);

  /// Whether some run with at least `trips` iterations, and inner loops that are not trivial,
  /// starts outside `bad`. A test that no such run passes is not worth making.
  bool canAvoid(const Set &bad, std::int64_t trips);
  /// Whether some run with a few iterations starts with `condition` true.
  bool canHold(const Poly &condition);

  /// Bounds of depth 0 on `value` while `step` executes. They may name scans if `scan` is set.
  Interval range(const Step &step, const Poly &value, bool scan);
  /// The byte offsets that a Load, and those a constant distance from it, read.
  Interval reach(const Atom &load);
  /// The atom for one finding about bytes `first` to `last` of what `load` reads from.
  Poly scan(AtomKind finding, const Atom &load, const Poly &first, const Poly &last);

  /// An atom of depth 0 that stands for the subscript in one dimension.
  AtomId element(std::size_t dimension);
  /// An atom of depth 0 that stands for `atom` in another iteration.
  AtomId primed(AtomId atom);

private:
  using Key = std::pair<std::vector<Poly>, std::vector<AtomId>>;

  const Set &typical(std::int64_t trips);
  Interval range(const Set &domain, const Poly &value, bool scan);

  const Trace &trace_;
  Values &values_;
  Sets &sets_;
  Set studied_;
  std::map<Key, Set> domains_;
  std::map<Key, bool> dead_;
  std::map<std::int64_t, Set> typical_;
  std::map<Poly, bool> canHold_;
  std::map<std::tuple<const Set *, Poly, bool>, Interval> ranges_;
  std::map<const Atom *, Interval> reaches_;
  std::vector<AtomId> elements_;
  std::map<AtomId, AtomId> primed_;
};

/// `value` without its constant term.
inline Poly variablePart(const Poly &value) { return value - value.constantTerm(); }

} // namespace quern::analysis
