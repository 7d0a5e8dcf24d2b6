#include "analysis/symbolic/sets.h"

#include <isl/constraint.h>
#include <isl/options.h>
#include <llvm/ADT/STLExtras.h>

#include <sstream>

namespace quern::analysis {
namespace {

/// Under a second.
constexpr unsigned long MaxOperations = 1'500'000;
constexpr int FineIntricacy = 12;
/// isl does not count its work on unions of many pieces, which grows quickly.
constexpr unsigned MaxPieces = 100;

int parameterCount(const isl::space &space) { return isl_space_dim(space.get(), isl_dim_param); }

std::int64_t toInteger(const isl::val &value) {
  if (value.abs().gt(std::int64_t{1} << 60))
    throw TooComplex();
  return value.num_si();
}

/// Atoms are eliminated newest first, since definitions and bounds name only older ones.
bool older(const Monomial &a, const Monomial &b) {
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

Set tidy(const Set &set) {
  if (set.n_basic_set() > MaxPieces)
    throw TooComplex();
  return set.n_basic_set() > 1 ? set.coalesce() : set;
}

} // namespace

Sets::Sets(Values &values, Detail detail)
    : context_(isl_ctx_alloc(), isl_ctx_free), limit_(context_.get(), MaxOperations),
      values_(values), maxIntricacy_(detail == Detail::Fine ? FineIntricacy : 0) {
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
}

void Sets::renewBudget() { limit_.renew(MaxOperations); }

Set Sets::all() const { return Set::universe(isl::space::unit(context_.get())); }
Set Sets::none() const { return Set::empty(isl::space::unit(context_.get())); }

isl_id *Sets::idOf(const Monomial &monomial) {
  const auto [entry, added] = names_.try_emplace(monomial);
  if (added)
    entry->second = "p" + std::to_string(names_.size());
  return isl_id_alloc(context_.get(), entry->second.c_str(), &*entry);
}

const Monomial &Sets::monomialAt(const isl::space &space, int position) const {
  const isl::id id = isl::manage(isl_space_get_dim_id(space.get(), isl_dim_param, position));
  return static_cast<const decltype(names_)::value_type *>(isl_id_get_user(id.get()))->first;
}

std::vector<Monomial> Sets::monomials(const Set &set) const {
  std::vector<Monomial> result;
  const isl::space space = set.space();
  for (int position = 0; position < parameterCount(space); ++position)
    if (isl_set_involves_dims(set.get(), isl_dim_param, position, 1) != isl_bool_false)
      result.push_back(monomialAt(space, position));
  return result;
}

Set Sets::affine(llvm::ArrayRef<Poly> values) {
  std::map<Monomial, int> columns;
  for (const Poly &value : values)
    for (const Poly::Term &term : value.terms())
      if (!term.monomial.empty())
        columns.emplace(term.monomial, 0);
  isl_ctx *context = context_.get();
  isl_space *space = isl_space_params_alloc(context, columns.size());
  int count = 0;
  for (auto &[monomial, column] : columns) {
    space = isl_space_set_dim_id(space, isl_dim_param, count, idOf(monomial));
    column = ++count;
  }
  isl_mat *rows = isl_mat_add_zero_rows(isl_mat_alloc(context, 0, count + 1), values.size());
  for (const auto [row, value] : llvm::enumerate(values))
    for (const Poly::Term &term : value.terms())
      rows = isl_mat_set_element_val(rows, static_cast<int>(row),
                                     term.monomial.empty() ? 0 : columns.at(term.monomial),
                                     isl_val_int_from_si(context, term.coefficient));
  return isl::manage(isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
      space, isl_mat_alloc(context, 0, count + 1), rows, isl_dim_cst, isl_dim_param, isl_dim_set,
      isl_dim_div)));
}

Set Sets::definition(AtomId id) {
  if (const auto found = definitions_.find(id); found != definitions_.end())
    return found->second;
  const Atom &atom = values_[id];
  const std::vector<Poly> &operands = atom.operands;
  const Poly self = Poly::of(id);
  Set result = none();
  const auto is = [&](const Poly &value, std::vector<Poly> where) {
    where.push_back(self - value);
    where.push_back(value - self);
    result = result.unite(affine(where));
  };
  switch (atom.kind) {
  case AtomKind::Floor: {
    const Poly rest = operands[0] - operands[1] * self;
    result = affine({rest, operands[1] - 1 - rest});
    break;
  }
  case AtomKind::Modulo:
    is(operands[0] - operands[1] * values_.floor(operands[0], operands[1].constantTerm()), {});
    break;
  case AtomKind::Select:
    is(operands[1], {operands[0] - 1});
    is(operands[2], {-operands[0]});
    break;
  case AtomKind::NonNegative:
    is(1, {operands[0]});
    is(0, {-operands[0] - 1});
    break;
  case AtomKind::Zero:
    is(1, {operands[0], -operands[0]});
    is(0, {operands[0] - 1});
    is(0, {-operands[0] - 1});
    break;
  case AtomKind::And:
    is(1, {operands[0] - 1, operands[1] - 1});
    is(0, {-operands[0]});
    is(0, {-operands[1]});
    break;
  default:
    for (const Poly &winner : operands) {
      std::vector<Poly> margins;
      margins.reserve(operands.size());
      for (const Poly &other : operands)
        margins.push_back(atom.kind == AtomKind::Max ? winner - other : other - winner);
      is(winner, margins);
    }
  }
  return definitions_.emplace(id, result).first->second;
}

Set Sets::projectOut(const Set &set, const Monomial &monomial) {
  return tidy(isl::manage(isl_set_project_out_param_id(set.copy(), idOf(monomial))));
}

Set Sets::expand(Set set) {
  for (;;) {
    std::optional<AtomId> newest;
    const isl::space space = set.space();
    for (int position = 0; position < parameterCount(space); ++position) {
      const Monomial &monomial = monomialAt(space, position);
      if (monomial.size() == 1 && expands(values_[monomial[0]]))
        newest = std::max(newest.value_or(0), monomial[0]);
    }
    if (!newest)
      return set;
    set = projectOut(set.intersect(definition(*newest)), {*newest});
  }
}

Set Sets::nonNegative(llvm::ArrayRef<Poly> values) { return expand(affine(values)); }

std::vector<Poly> Sets::limits(const Monomial &monomial, Bounds more) {
  const Poly self(monomial, 1);
  const Atom &newest = values_[monomial.back()];
  const Poly factor(Monomial(monomial.begin(), monomial.end() - 1), 1);
  std::vector<Poly> result;
  if (!values_.isNonNegative(factor))
    return result;
  if (newest.kind == AtomKind::Min || newest.kind == AtomKind::Max)
    for (const Poly &operand : newest.operands)
      result.push_back((self - factor * operand) * (newest.kind == AtomKind::Max ? 1 : -1));
  if (newest.kind == AtomKind::Floor) {
    const Poly rest = factor * newest.operands[0] - self * newest.operands[1];
    llvm::append_values(result, rest, factor * (newest.operands[1] - 1) - rest);
  }
  for (const Interval &range :
       {Interval{newest.lower, newest.upper}, more ? more(monomial.back()) : Interval{}}) {
    if (range.lower)
      result.push_back(self - factor * *range.lower);
    if (range.upper)
      result.push_back(factor * *range.upper - self);
  }
  return result;
}

Set Sets::eliminate(Set set, Choice chosen, Bounds more, bool exactly) {
  for (;;) {
    const isl::space space = set.space();
    const Monomial *newest = nullptr;
    int newestPosition = 0;
    for (int position = 0; position < parameterCount(space); ++position) {
      const Monomial &monomial = monomialAt(space, position);
      if (chosen(monomial) && (newest == nullptr || older(*newest, monomial))) {
        newest = &monomial;
        newestPosition = position;
      }
    }
    if (newest == nullptr)
      return set;
    if (isl_set_involves_dims(set.get(), isl_dim_param, newestPosition, 1) != isl_bool_false)
      if (const std::vector<Poly> known = limits(*newest, more); !known.empty())
        set = set.intersect(nonNegative(known));
    if (exactly) {
      set = projectOut(set, *newest);
    } else {
      const isl::id id = isl::manage(idOf(*newest));
      const int position = isl_set_find_dim_by_id(set.get(), isl_dim_param, id.get());
      set = tidy(isl::manage(isl_set_remove_dims(set.release(), isl_dim_param, position, 1)));
    }
  }
}

Set Sets::exists(const Set &set, int depth) {
  return exists(set, [&](const Monomial &monomial) { return values_.depth(monomial) >= depth; });
}

Set Sets::shadow(const Set &set, int depth, Bounds more) {
  return eliminate(
      set, [&](const Monomial &monomial) { return values_.depth(monomial) >= depth; }, more, false);
}

Set Sets::forAll(const Set &set, Choice chosen) {
  const Set some = exists(set, chosen);
  if (llvm::none_of(monomials(set), chosen))
    return some;
  return tidy(some.subtract(exists(some.subtract(set), chosen)));
}

Set Sets::rename(const Set &set, AtomId from, AtomId to) {
  const isl::id old = isl::manage(idOf({from}));
  const int position = isl_set_find_dim_by_id(set.get(), isl_dim_param, old.get());
  if (position < 0)
    return set;
  return isl::manage(isl_set_set_dim_id(set.copy(), isl_dim_param, position, idOf({to})));
}

std::vector<std::vector<Poly>> Sets::pieces(const Set &set) {
  std::vector<std::vector<Poly>> result;
  tidy(isl::manage(isl_set_remove_divs(set.copy()))).foreach_basic_set([&](isl::basic_set piece) {
    if (piece.is_empty())
      return;
    piece = isl::manage(isl_basic_set_remove_redundancies(piece.release()));
    const isl::space space = isl::manage(isl_basic_set_get_space(piece.get()));
    std::vector<Poly> &rows = result.emplace_back();
    for (const auto matrix : {isl_basic_set_equalities_matrix, isl_basic_set_inequalities_matrix}) {
      const std::unique_ptr<isl_mat, isl_mat *(*)(isl_mat *)> numbers(
          matrix(piece.get(), isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div), isl_mat_free);
      if (!numbers)
        throw TooComplex();
      for (int row = 0; row < isl_mat_rows(numbers.get()); ++row) {
        Poly sum;
        for (int column = 0; column <= parameterCount(space); ++column)
          sum += Poly(column == 0 ? Monomial{} : monomialAt(space, column - 1),
                      toInteger(isl::manage(isl_mat_get_element_val(numbers.get(), row, column))));
        rows.push_back(sum);
        if (matrix == isl_basic_set_equalities_matrix)
          rows.push_back(-sum);
      }
    }
  });
  return result;
}

Interval Sets::bounds(const Set &set, AtomId atom) {
  const auto merge = [&](std::optional<Poly> &into, const Poly &value, bool greatest) {
    into = !into ? value : greatest ? values_.max(*into, value) : values_.min(*into, value);
  };
  const std::vector<std::vector<Poly>> parts = pieces(set);
  if (parts.empty())
    return {0, -1};
  Interval hull;
  bool boundedBelow = true;
  bool boundedAbove = true;
  for (const std::vector<Poly> &rows : parts) {
    Interval part;
    for (const Poly &row : rows) {
      const auto [factor, rest] = divide(row, Poly::of(atom));
      const std::int64_t coefficient = factor.constantTerm();
      if (coefficient > 0)
        merge(part.lower, -values_.floor(rest, coefficient), true);
      else if (coefficient < 0)
        merge(part.upper, values_.floor(rest, -coefficient), false);
    }
    boundedBelow &= part.lower.has_value();
    boundedAbove &= part.upper.has_value();
    if (part.lower)
      merge(hull.lower, *part.lower, false);
    if (part.upper)
      merge(hull.upper, *part.upper, true);
  }
  return {boundedBelow ? hull.lower : std::nullopt, boundedAbove ? hull.upper : std::nullopt};
}

std::optional<std::int64_t> Sets::minimum(const Set &set, const Poly &value) {
  if (const auto known = value.constant())
    return known;
  if (!objective_)
    objective_ = values_.unknown(0).atom();
  const Poly difference = Poly::of(*objective_) - value;
  const Set points = set.intersect(nonNegative({difference, -difference}));
  const isl::val least =
      points.min_val(points.space().param_aff_on_domain(isl::manage(idOf({*objective_}))));
  return least.is_int() ? std::optional(toInteger(least)) : std::nullopt;
}

Poly Sets::valueOf(const isl::aff &function, llvm::ArrayRef<AtomId> inputs) const {
  const auto factor = [&](isl_dim_type type, int position) {
    return toInteger(isl::manage(isl_aff_get_coefficient_val(function.get(), type, position)));
  };
  const isl::space space = function.space();
  Poly sum = toInteger(function.constant_val());
  for (int position = 0; position < parameterCount(space); ++position)
    sum += Poly(monomialAt(space, position), factor(isl_dim_param, position));
  for (int position = 0; position < isl_aff_dim(function.get(), isl_dim_in); ++position)
    sum += Poly::of(inputs[position]) * factor(isl_dim_in, position);
  return sum;
}

void Sets::attempt(unsigned long budget, llvm::function_ref<void()> work) {
  limit_.renew(budget);
  try {
    work();
  } catch (const isl::exception &) { // NOLINT(*-empty-catch): the caller sees that it did not end.
  }
  renewBudget();
}

Poly Sets::cover(const Set &set) {
  Poly any = 0;
  for (const std::vector<Poly> &rows : pieces(set)) {
    Poly each = 1;
    for (const Poly &row : rows)
      each = values_.both(each, values_.atLeast(row, 0));
    any = values_.either(any, each);
  }
  return any;
}

std::string Sets::print(const Set &set, llvm::ArrayRef<AtomId> dimensions,
                        llvm::function_ref<std::string(const Monomial &)> name) {
  std::vector<std::pair<Monomial, std::string>> parameters;
  for (const Monomial &monomial : monomials(set))
    if (monomial.size() > 1 || !llvm::is_contained(dimensions, monomial.front()))
      parameters.emplace_back(monomial, name(monomial));
  isl_ctx *context = context_.get();
  isl_id_list *ids = isl_id_list_alloc(context, 0);
  for (const AtomId dimension : dimensions)
    ids = isl_id_list_add(ids, idOf({dimension}));
  isl_set *tuples = isl_set_drop_unused_params(isl_set_unbind_params(
      set.copy(),
      isl_multi_id_from_id_list(isl_space_set_alloc(context, 0, dimensions.size()), ids)));
  for (unsigned position = 0; position < dimensions.size(); ++position)
    tuples = isl_set_set_dim_name(tuples, isl_dim_set, position,
                                  ("i" + std::to_string(position + 1)).c_str());
  for (const auto &[monomial, text] : parameters) {
    const isl::id id = isl::manage(idOf(monomial));
    if (const int position = isl_set_find_dim_by_id(tuples, isl_dim_param, id.get()); position >= 0)
      tuples = isl_set_set_dim_name(tuples, isl_dim_param, position, text.c_str());
  }
  std::ostringstream out;
  out << isl::manage(tuples);
  return out.str();
}

} // namespace quern::analysis
