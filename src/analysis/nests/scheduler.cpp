#include "analysis/nests/scheduler.h"

#include <isl/options.h>
#include <isl/schedule.h>
#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

constexpr std::size_t MostUnits = 6;
constexpr unsigned MostPieces = 40;
constexpr unsigned long Budget = 100'000;
constexpr int LargestFactor = 4;

class Scheduler {
public:
  explicit Scheduler(Nest &nest) : nest_(nest), context_(nest.sets().all().ctx()) {}

  std::vector<Positions> run(const std::vector<UnitId> &units,
                             const std::vector<Constraint> &constraints) {
    isl::union_set domain = isl::union_set::empty(context_);
    for (const UnitId id : units)
      domain = domain.unite(nest_.instances(id).unbind_params(tuple(id, false)));
    isl::union_map validity = isl::union_map::empty(context_);
    for (const auto &[dependence, isTie] : constraints) {
      const isl::map pairs = dependence->pairs.unbind_params(tuple(dependence->to, true))
                                 .unbind_params_insert_domain(tuple(dependence->from, false));
      validity = validity.unite(isTie ? pairs.unite(pairs.reverse()) : isl::union_map(pairs));
    }
    isl_options_set_schedule_max_coefficient(context_.get(), LargestFactor);
    isl_options_set_schedule_whole_component(context_.get(), 1);
    const isl::schedule_node top = isl::schedule_constraints::on_domain(domain)
                                       .set_validity(validity)
                                       .set_proximity(validity)
                                       .compute_schedule()
                                       .root()
                                       .child(0);
    if (!top.isa<isl::schedule_node_band>())
      return {};
    const isl::multi_union_pw_aff members = top.as<isl::schedule_node_band>().partial_schedule();
    std::vector<Positions> result;
    for (unsigned member = 0; member < members.size(); ++member) {
      Positions positions;
      for (const UnitId id : units) {
        const isl::pw_multi_aff own =
            members.at(static_cast<int>(member))
                .extract_pw_multi_aff(tuple(id, false).space().add_unnamed_tuple(1));
        if (own.n_piece() != 1)
          return {};
        own.foreach_piece([&](const isl::set &, const isl::multi_aff &value) {
          positions[id] = nest_.sets().valueOf(value.at(0), nest_.coordinates());
        });
      }
      if (isNew(positions.at(units.front()), result, units.front()))
        result.push_back(std::move(positions));
    }
    return result;
  }

private:
  isl::multi_id tuple(UnitId id, bool primed) {
    const std::size_t levels = nest_.unit(id).loops.size();
    isl::id_list names(context_, static_cast<int>(levels));
    for (const AtomId atom : llvm::ArrayRef(nest_.coordinates()).take_front(levels))
      names = names.add(nest_.sets().nameOf(primed ? nest_.domains().primed(atom) : atom));
    return isl::space::unit(context_)
        .add_named_tuple("unit" + std::to_string(id), levels)
        .multi_id(names);
  }

  /// Whether `position` is no combination of the unit's earlier ones.
  bool isNew(const Poly &position, const std::vector<Positions> &earlier, UnitId id) const {
    const auto varying = [&](const Poly &value) {
      return value.filter([&](const Poly::Term &term) {
        return term.monomial.size() == 1 &&
               llvm::is_contained(nest_.coordinates(), term.monomial.front());
      });
    };
    std::vector<Poly> rows;
    rows.reserve(earlier.size() + 1);
    for (const Positions &positions : earlier)
      rows.push_back(varying(positions.at(id)));
    rows.push_back(varying(position));
    for (auto pivot = rows.begin(); pivot + 1 != rows.end(); ++pivot)
      for (Poly &row : llvm::make_range(pivot + 1, rows.end())) {
        const Poly::Term &term = pivot->terms().back();
        row = row * term.coefficient - *pivot * factorOf(row, term.monomial.front());
      }
    return rows.back() != 0;
  }

  Nest &nest_;
  isl::ctx context_;
};

} // namespace

std::vector<Positions> schedule(Nest &nest, const std::vector<UnitId> &units,
                                const std::vector<Constraint> &constraints) {
  unsigned pieces = 0;
  for (const Constraint &constraint : constraints)
    pieces += constraint.dependence->pairs.n_basic_set();
  std::vector<Positions> result;
  if (units.size() <= MostUnits && pieces <= MostPieces)
    nest.sets().attempt(Budget, [&] { result = Scheduler(nest).run(units, constraints); });
  return result;
}

} // namespace quern::analysis
