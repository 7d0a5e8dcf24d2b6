#include "analysis/nests/nest.h"

#include "analysis/regions/regions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

std::size_t commonLevels(const Unit &a, const Unit &b) {
  return std::ranges::mismatch(a.loops, b.loops).in1 - a.loops.begin();
}

void addEquality(const Poly &a, const Poly &b, std::vector<Poly> &nonNegative) {
  llvm::append_values(nonNegative, a - b, b - a);
}

} // namespace

Root usesThat(bool write, const Root &root) {
  Root some = root;
  std::erase_if(some.uses, [&](const Use &use) { return use.access->writes != write; });
  return some;
}

Nest::Nest(Skeleton skeleton, Memory memory, const LoopContext &context)
    : skeleton_(std::move(skeleton)), memory_(std::move(memory)), context_(context),
      domains_(context.domains) {
  for (const NestLoop &loop : structure().loops)
    if (loop.path.size() > coordinates_.size())
      coordinates_.push_back(*values().unknown(0).atom());
  for (const auto [id, steps] : llvm::enumerate(skeleton_.steps))
    for (const Step *step : steps)
      unitOf_.emplace(step, id);
}

Poly Nest::primed(const Poly &value) {
  std::map<AtomId, Poly> primes;
  for (const AtomId atom : coordinates_)
    primes.emplace(atom, Poly::of(domains_.primed(atom)));
  return values().substitute(value, primes);
}

Set Nest::primed(Set set) {
  for (const AtomId atom : coordinates_)
    set = sets().rename(set, atom, domains_.primed(atom));
  return set;
}

Set Nest::withoutCoordinates(const Set &set) {
  std::set<Monomial> chosen;
  for (const AtomId atom : coordinates_)
    chosen.insert({{atom}, {domains_.primed(atom)}});
  return sets().exists(set, [&](const Monomial &monomial) { return chosen.contains(monomial); });
}

Set Nest::located(UnitId id) {
  std::vector<Poly> limits;
  for (const auto [level, loop] : llvm::enumerate(unit(id).loops)) {
    const Step &step = *skeleton_.loops[loop];
    addEquality(coordinate(level), step.first + step.stride * Poly::of(*step.counter), limits);
  }
  return sets().nonNegative(limits);
}

const Set &Nest::instances(UnitId id) {
  if (!instances_.contains(id))
    instances_.emplace(
        id, sets().exists(domains_.of(*skeleton_.steps[id].front()).intersect(located(id)), 1));
  return instances_.at(id);
}

Interval Nest::range(UnitId id, const Poly &value) {
  std::vector<Poly> limits;
  addEquality(Poly::of(domains_.element(0)), value, limits);
  return sets().bounds(withoutCoordinates(instances(id).intersect(sets().nonNegative(limits))),
                       domains_.element(0));
}

Set Nest::touched(UnitId id, const Root &root) {
  llvm::MapVector<const Set *, std::vector<const Use *>> byDomain;
  for (const Use &use : root.uses)
    byDomain[&domains_.of(*use.step)].push_back(&use);
  Set result = sets().none();
  for (const auto &[domain, uses] : byDomain)
    result = result.unite(sets().exists(region(uses, domains_).intersect(located(id)), 1));
  return result.coalesce();
}

Set Nest::meetings(UnitId from, const Root &sources, UnitId to, const Root &sinks) {
  return whereNonEmpty(touched(from, sources).intersect(primed(touched(to, sinks))), sources,
                       domains_);
}

std::vector<std::pair<Root, std::optional<WebId>>> Nest::usesOf(UnitId id) {
  std::vector<std::pair<Root, std::optional<WebId>>> result;
  const auto add = [&](Root root, std::optional<WebId> web) {
    std::erase_if(root.uses, [&](const Use &use) { return unitOf(use) != id; });
    if (!root.uses.empty())
      result.emplace_back(std::move(root), web);
  };
  for (const Root &root : memory_.shared)
    add(root, std::nullopt);
  for (const WebId web : unit(id).webs)
    if (!structure().webs[web].isRepeated)
      add(skeleton_.webs[web], web);
  return result;
}

std::optional<Mention> Nest::mentionOf(const Use &use) const {
  const UnitId id = unitOf(use);
  const Site *site = use.step->site;
  while (site->parent->procedure == site->procedure &&
         !llvm::is_contained(unit(id).statements, site->stmt) && site->parent->parent != nullptr)
    site = site->parent;
  return use.access->ref != nullptr && use.access->stmt == use.step->site->stmt &&
                 llvm::is_contained(unit(id).statements, site->stmt)
             ? std::optional(Mention{id, use.access->ref})
             : std::nullopt;
}

std::optional<Poly> Nest::inCoordinates(UnitId id, Poly value) {
  for (std::size_t level = unit(id).loops.size(); level-- > 0;)
    if (const Step &step = *skeleton_.loops[unit(id).loops[level]];
        std::abs(step.stride.constantTerm()) == 1)
      value = values().substitute(
          value, {{*step.counter, (coordinate(level) - step.first) * step.stride}});
  return values().depth(value) == 0 ? std::optional(value) : std::nullopt;
}

Set Nest::agreeing(std::size_t level) {
  std::vector<Poly> limits;
  for (std::size_t outer = 0; outer < level; ++outer)
    addEquality(coordinate(outer), primed(coordinate(outer)), limits);
  return sets().nonNegative(limits);
}

Set Nest::carriedAt(UnitId id, std::size_t level) {
  const Poly advance = primed(coordinate(level)) - coordinate(level);
  return agreeing(level).intersect(
      sets().nonNegative({(loop(id, level).step > 0 ? advance : -advance) - 1}));
}

void Nest::addPairs(UnitId from, UnitId to, std::optional<WebId> web, const Set &pairs) {
  const std::size_t common = commonLevels(unit(from), unit(to));
  const std::size_t outermost =
      web ? structure().loops[structure().webs[*web].scope].path.size() : 0;
  const auto add = [&](std::optional<std::size_t> carrier, const Set &ordered) {
    const Set some = pairs.intersect(ordered).coalesce();
    if (some.is_empty())
      return;
    const auto known = llvm::find_if(*dependences_, [&](const NestDependence &other) {
      return std::tie(other.from, other.to, other.carrier, other.web) ==
             std::tie(from, to, carrier, web);
    });
    if (known == dependences_->end())
      dependences_->push_back({from, to, carrier, web, some});
    else
      known->pairs = known->pairs.unite(some).coalesce();
  };
  for (std::size_t level = outermost; level < common; ++level)
    add(level, carriedAt(from, level));
  if (from < to)
    add(std::nullopt, agreeing(common));
}

void Nest::addDependences(const Root &root, std::optional<WebId> web) {
  if (ignored_.contains(root.uses.front().access))
    return;
  std::map<UnitId, Root> users;
  for (const Use &use : root.uses)
    users.try_emplace(unitOf(use), Root{root.variable, root.extent, {}, root.strides})
        .first->second.uses.push_back(use);
  if (web && users.size() == 1 &&
      unit(users.begin()->first).loops.back() == structure().webs[*web].scope)
    return;
  std::map<UnitId, std::pair<Set, Set>> writtenAndRead;
  for (const auto &[id, uses] : users) {
    const Set written = touched(id, usesThat(true, uses));
    writtenAndRead.emplace(
        id, std::pair(written, touched(id, usesThat(false, uses)).subtract(written).coalesce()));
  }
  const auto folds = [&](UnitId id) {
    return folded_.contains(root.uses.front().access) && unit(id).loops.size() > 1;
  };
  for (const auto &[to, sink] : writtenAndRead) {
    const Set written = primed(sink.first);
    const Set used = written.unite(primed(sink.second));
    for (const auto &[from, source] : writtenAndRead)
      if (const Set both = source.first.intersect(used).unite(source.second.intersect(written));
          !(folds(from) && folds(to)) && !both.is_empty())
        addPairs(from, to, web, whereNonEmpty(both, root, domains_));
  }
}

const std::vector<NestDependence> &Nest::dependences() {
  if (dependences_)
    return *dependences_;
  dependences_.emplace();
  for (const Root &root : memory_.shared)
    addDependences(root, std::nullopt);
  for (const auto [id, web] : llvm::enumerate(structure().webs))
    if (!web.isRepeated)
      addDependences(skeleton_.webs[id], id);
  for (const auto [from, source] : llvm::enumerate(structure().units))
    for (const auto [to, sink] : llvm::enumerate(structure().units))
      if ((source.drawsRandom && sink.drawsRandom) || (source.isOrdered && sink.isOrdered))
        addPairs(from, to, std::nullopt, instances(from).intersect(primed(instances(to))));
  return *dependences_;
}

} // namespace quern::analysis
