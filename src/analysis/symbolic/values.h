// Symbolic values of integers and logicals.
//
//   do i = 1, n                  i is 1 + t, for a Counter t in [0, n - 1]; n is a Load
//     k = min(2*i, m)            k is Min(2 + 2t, m)
//     if (x(i) > 0) k = k + 1    k is Select(u, Min(..) + 1, Min(..)), for an Unknown u
//   end do
//
// A logical value is 0 or 1. Every atom has a depth: that of the innermost loop in which it may
// change. Depth 1 is the loop under study, so a value of depth 0 can be computed before it starts.
#pragma once

#include "analysis/symbolic/poly.h"
#include "ir/expr.h"

#include <deque>
#include <map>

namespace quern::analysis {

enum class AtomKind : std::uint8_t {
  Counter,  ///< The number of a loop's iteration, from 0.
  Unknown,  ///< Nothing is known but its bounds.
  Load,     ///< (byte offset): what that part of `variable` held when the loop under study began.
  Given,    ///< The value of `expr` when the loop under study begins.
  Address,  ///< Of `variable`.
  Capacity, ///< The size of the block on the heap that `variable` starts.
  /// (first byte offset, last byte offset): what a run-time scan of that part of `variable`
  /// finds.
  Least,
  Greatest,
  Ascending,
  Distinct,
  Readable,
  /// Five operands for each of some sets of intervals: whether no interval that is written meets
  /// another. See runtime::Rows.
  Disjoint,
  /// The number of tables, six operands for each, and then intervals as for Disjoint: whether the
  /// descriptors are sound, and no row meets what it must not. See runtime::Descriptors.
  Separate,
  /// (counter, trips, conditions...): whether the last condition holds in each iteration in which
  /// those before it do. Its depth is 0, unlike theirs.
  Always,
  Quotient,  ///< (a, b), truncated, where b is not a constant.
  Remainder, ///< (a, b), likewise.
  // The rest are piecewise affine in their operands.
  Floor,  ///< (a, c): a / c rounded down, for a constant c > 1.
  Modulo, ///< (a, c): what Floor leaves.
  Min,
  Max,
  Select, ///< (condition, if true, if false)
  NonNegative,
  Zero,
  And,
};

struct Atom {
  AtomKind kind = AtomKind::Unknown;
  std::vector<Poly> operands;
  const ir::Variable *variable = nullptr;
  ir::ExprPtr expr;
  /// For a Load or a scan, the type of what is read.
  ir::Type type;
  int depth = 0;
  /// For a Load, the loop might not make it, and the memory might not be there.
  bool mayBeAbsent = false;
  std::optional<Poly> lower;
  std::optional<Poly> upper;

  /// How many piecewise atoms its definition takes, itself included, counting repeats.
  int intricacy = 0;

  [[nodiscard]] bool isPiecewise() const { return kind >= AtomKind::Floor; }
  [[nodiscard]] bool isLogical() const {
    return isScan() ? kind >= AtomKind::Ascending
                    : kind == AtomKind::Disjoint || type.kind == ir::TypeKind::Logical;
  }
  [[nodiscard]] bool isScan() const {
    return kind >= AtomKind::Least && kind <= AtomKind::Readable;
  }
};

/// A side is absent if there is no bound on it.
struct Interval {
  std::optional<Poly> lower;
  std::optional<Poly> upper;
};

inline Poly negate(const Poly &condition) { return Poly(1) - condition; }

/// Makes atoms, folding what it can. Atoms with the same definition are one atom.
class Values {
public:
  const Atom &operator[](AtomId id) const { return atoms_[id]; }

  /// An atom that differs from all others.
  Poly fresh(Atom atom);
  Poly unknown(int depth, std::optional<Poly> lower = {}, std::optional<Poly> upper = {});
  Poly unknownLogical(int depth);
  /// The atom with this kind, operands and variable. Its depth is at least that of its operands.
  Poly intern(Atom atom);

  Poly min(const Poly &a, const Poly &b);
  Poly max(const Poly &a, const Poly &b);
  Poly select(const Poly &condition, const Poly &a, const Poly &b);
  Poly floor(const Poly &a, std::int64_t divisor);
  /// Between 0 and `divisor` - 1.
  Poly modulo(const Poly &a, std::int64_t divisor);
  Poly quotient(const Poly &a, const Poly &b);
  Poly remainder(const Poly &a, const Poly &b);
  Poly atLeast(const Poly &a, const Poly &b);
  Poly equal(const Poly &a, const Poly &b);
  Poly both(const Poly &a, const Poly &b);
  Poly either(const Poly &a, const Poly &b) { return negate(both(negate(a), negate(b))); }

  [[nodiscard]] int depth(const Monomial &monomial) const;
  [[nodiscard]] int depth(const Poly &value) const;
  /// Whether the bounds of its atoms show that it is never negative.
  [[nodiscard]] bool isNonNegative(const Poly &value) const { return isNonNegative(value, 8); }
  /// Whether `test` holds for an atom of `value`, at any level.
  bool anyAtom(const Poly &value, llvm::function_ref<bool(AtomId)> test) const;
  /// Replaces atoms, at any level.
  Poly substitute(const Poly &value, const std::map<AtomId, Poly> &replacements);

private:
  [[nodiscard]] bool isNonNegative(const Poly &value, int effort) const;
  Poly extreme(AtomKind kind, const Poly &a, const Poly &b);
  Poly rebuild(Atom atom);

  using Key = std::tuple<AtomKind, std::vector<Poly>, const ir::Variable *, ir::TypeKind,
                         std::int64_t, int>;
  std::deque<Atom> atoms_;
  std::map<Key, AtomId> interned_;
};

} // namespace quern::analysis
