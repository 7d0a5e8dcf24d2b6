// Sets of values of atoms, on isl.
//
//   do i = 1, n            the elements written are { x : x = 2t + 1 and 0 <= t < n },
//     a(2*i) = 0           and with t eliminated,  { x : x odd and 0 < x < 2n }
//   end do
//
// Every dimension is an isl parameter that stands for a monomial, so a nonlinear product is one
// more unknown. Piecewise affine atoms are replaced by their definitions. All operations share one
// budget, and throw isl::exception past it.
#pragma once

#include "analysis/symbolic/values.h"
#include "analysis/symbolic/work_limit.h"

#include <isl/cpp.h>
#include <llvm/ADT/ArrayRef.h>

#include <memory>

namespace quern::analysis {

using Set = isl::set;

/// Must outlive the sets that it makes.
class Sets {
public:
  using Choice = llvm::function_ref<bool(const Monomial &)>;
  /// Gives bounds on an atom, beyond those that it carries.
  using Bounds = llvm::function_ref<Interval(AtomId)>;

  /// The pieces of definitions multiply, so only the simpler atoms are replaced by theirs.
  enum class Detail : std::uint8_t { Fine, Coarse };

  explicit Sets(Values &values, Detail detail = Detail::Fine);

  /// Starts the count of its work again.
  void renewBudget();
  /// Whether an atom is replaced by its definition.
  [[nodiscard]] bool expands(const Atom &atom) const {
    return atom.isPiecewise() && atom.intricacy <= maxIntricacy_;
  }

  [[nodiscard]] Set all() const;
  [[nodiscard]] Set none() const;
  /// Where each of `values` is at least 0.
  Set nonNegative(llvm::ArrayRef<Poly> values);
  /// Where a logical value is true.
  Set holds(const Poly &condition) { return nonNegative({condition - 1}); }

  /// Where `set` holds for some value of the chosen monomials, within their bounds.
  Set exists(const Set &set, Choice chosen) { return eliminate(set, chosen, {}, true); }
  /// Likewise, for all that vary at `depth` or deeper.
  Set exists(const Set &set, int depth);
  /// A superset of that, without strides, from which bounds can be read.
  Set shadow(const Set &set, int depth, Bounds more);
  /// Where `set` holds for all values of the chosen monomials, within their bounds.
  Set forAll(const Set &set, Choice chosen);
  /// `to` must not occur in `set`.
  Set rename(const Set &set, AtomId from, AtomId to);
  /// The monomials that `set` depends on.
  [[nodiscard]] std::vector<Monomial> monomials(const Set &set) const;

  /// Bounds on `atom` in terms of the others. They may be wider than the set.
  Interval bounds(const Set &set, AtomId atom);
  /// The least that `value` is in a set that is not empty, whatever the other atoms are.
  std::optional<std::int64_t> minimum(const Set &set, const Poly &value);
  /// A logical value that is true throughout `set`, and perhaps at other points.
  Poly cover(const Set &set);
  /// In isl's notation, as a set of tuples of `dimensions`, with `name` for the other monomials.
  std::string print(const Set &set, llvm::ArrayRef<AtomId> dimensions,
                    llvm::function_ref<std::string(const Monomial &)> name);

  /// The name of the parameter that stands for an atom.
  isl::id nameOf(AtomId atom) { return isl::manage(idOf({atom})); }
  /// An affine function without divisions, whose inputs are the first of `inputs`.
  [[nodiscard]] Poly valueOf(const isl::aff &function, llvm::ArrayRef<AtomId> inputs) const;
  /// Runs `work` on a budget of its own, and stops it there. The shared budget then starts afresh.
  void attempt(unsigned long budget, llvm::function_ref<void()> work);

private:
  isl_id *idOf(const Monomial &monomial);
  [[nodiscard]] const Monomial &monomialAt(const isl::space &space, int position) const;
  Set affine(llvm::ArrayRef<Poly> values);
  Set definition(AtomId id);
  Set expand(Set set);
  Set eliminate(Set set, Choice chosen, Bounds more, bool exactly);
  Set projectOut(const Set &set, const Monomial &monomial);
  std::vector<Poly> limits(const Monomial &monomial, Bounds more);
  /// For each convex piece of a superset without divisions, values that are at least 0 in it.
  std::vector<std::vector<Poly>> pieces(const Set &set);

  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> context_;
  WorkLimit limit_;
  Values &values_;
  int maxIntricacy_;
  /// isl's ids point to the keys.
  std::map<Monomial, std::string> names_;
  std::map<AtomId, Set> definitions_;
  std::optional<AtomId> objective_;
};

} // namespace quern::analysis
