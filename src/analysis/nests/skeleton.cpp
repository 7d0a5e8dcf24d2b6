#include "analysis/nests/skeleton.h"

#include "analysis/execution/machine.h"
#include "analysis/nests/webs.h"
#include "ir/temporaries.h"
#include "ir/walk.h"

namespace quern::analysis {
namespace {

/// A loop of at most this many iterations is work, and is never cut.
constexpr std::int64_t ShortTrips = 8;
/// In a longer run of work, neighbours share a unit.
constexpr std::size_t MostSeparateUnits = 4;
/// Stands in for a trip count that is not known, when units are weighed.
constexpr double UsualTrips = 500;
constexpr double UsualShortTrips = 16;

/// Memory that it takes or gives back, or a string that it fills, has no web.
bool isBeyondTiles(const Step &step) {
  const ir::Stmt &stmt = *step.site->stmt;
  bool usesHeap = ir::allocatedBy(stmt) != nullptr;
  ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
    usesHeap |= expr->as<ir::Call>() != nullptr && managesHeap(*expr->as<ir::Call>());
  });
  return usesHeap || (stmt.as<ir::Output>() != nullptr && !step.isOrdered);
}

bool updatesSame(const ir::Stmt &a, const ir::Stmt &b) {
  return a.as<ir::Assign>() != nullptr && b.as<ir::Assign>() != nullptr &&
         ir::alike(a.as<ir::Assign>()->target, b.as<ir::Assign>()->target);
}

class Builder {
public:
  Builder(const Memory &memory, const LoopContext &context, bool setsApart)
      : memory_(memory), context_(context), domains_(context.domains),
        root_(domains_.trace().sites.front()), setsApart_(setsApart) {
    forEachStep(domains_.trace().loop, [&](const Step &step) {
      if (!domains_.isDead(step))
        (step.counter ? loops_ : runs_)[step.site].push_back(&step);
    });
    for (const Site &site : domains_.trace().sites)
      if (isLive(site))
        closeAroundJump(site);
  }

  std::optional<Skeleton> run() {
    if (llvm::any_of(runs_, [](const auto &run) { return isBeyondTiles(*run.second.front()); }))
      return std::nullopt;
    for (std::optional<std::size_t> before; before != closed_.size();) {
      before = closed_.size();
      open_.clear();
      if (!tryOpen(root_))
        return std::nullopt;
      findAllWebs();
      findRepeated();
      closeUnrepeatable();
    }
    for (const auto [id, web] : llvm::enumerate(webs_))
      for (const Use &use : web.root.uses)
        websOf_[nodeOf(use.step->site)].insert(id);
    std::vector<LoopId> path;
    result_.structure.root = makeNode(root_, path);
    for (const auto [web, repeated] : llvm::zip(webs_, isRepeated_)) {
      const auto scope = llvm::find(result_.loops, web.scope) - result_.loops.begin();
      result_.structure.webs.push_back(
          {web.root.variable, static_cast<LoopId>(scope), repeated, isReplaceable(web.root)});
      result_.webs.push_back(web.root);
    }
    return std::move(result_);
  }

private:
  [[nodiscard]] bool isLive(const Site &site) const {
    return runs_.contains(&site) || &site == &root_;
  }

  /// A jump must stay inside one statement of the skeleton. A return may, in addition, leave one
  /// that is repeated.
  void closeAroundJump(const Site &site) {
    const auto *jump = site.stmt->as<ir::Goto>();
    bool closes = jump != nullptr;
    if (!closes && site.stmt->as<ir::Return>() == nullptr)
      return;
    for (const Site *outer = site.parent; outer != nullptr; outer = outer->parent) {
      closes |= loops_.contains(outer);
      if (closes)
        closed_.insert(outer);
      if (outer->procedure != site.procedure ||
          (jump != nullptr && labelsIn(*outer->stmt).contains(jump->target)))
        break;
    }
    if (jump == nullptr)
      returns_.push_back(&site);
  }

  [[nodiscard]] bool canOpen(const Site &site) const {
    if (closed_.contains(&site) || !isLive(site))
      return false;
    if (const auto *statement = site.stmt->as<ir::CallStmt>()) {
      const auto *call = statement->call->as<ir::Call>();
      return call != nullptr && isKnown(*call) && !call->target->source->isModel &&
             call->target->source->language == context_.host.source->language &&
             llvm::none_of(call->arguments, ir::hasCall);
    }
    if (llvm::any_of(ir::operands(*site.stmt), ir::hasCall))
      return false;
    if (site.stmt->as<ir::If>() != nullptr)
      return true;
    const auto found = loops_.find(&site);
    if (site.stmt->as<ir::Loop>() == nullptr || found == loops_.end())
      return false;
    const Step &loop = *found->second.front();
    return loop.stride.constant().value_or(0) != 0 &&
           ir::isIntegral(site.stmt->as<ir::Loop>()->index->type) &&
           (&site == &root_ || loop.trips.constant().value_or(ShortTrips + 1) > ShortTrips);
  }

  /// Opens a loop, or a statement with an open loop inside.
  bool tryOpen(const Site &site) {
    if (!canOpen(site))
      return false;
    bool opens = site.stmt->as<ir::Loop>() != nullptr;
    for (const Site *inner : site.children)
      opens |= tryOpen(*inner);
    if (opens)
      open_.insert(&site);
    return opens;
  }

  /// The site whose node `site` is part of.
  [[nodiscard]] const Site *nodeOf(const Site *site) const {
    while (!open_.contains(site) && !open_.contains(site->parent))
      site = site->parent;
    return site;
  }

  void findAllWebs() {
    std::set<const ir::Procedure *> procedures{&context_.host};
    for (const Site *site : open_)
      for (const Site *inner : site->children)
        procedures.insert(inner->procedure);
    webs_.clear();
    const auto add = [&](const Root &root) {
      llvm::append_range(
          webs_, findWebs(root, domains_, [&](const Site *site) { return open_.contains(site); }));
    };
    llvm::for_each(memory_.privates, add);
    // The locals of a callee that is part of one node are nothing to the others.
    for (const Root &root : memory_.locals)
      if (procedures.contains(root.variable->storage->owner))
        add(root);
  }

  void findRepeated() {
    working_.clear();
    acting_.clear();
    const auto markUsers = [&](const Root &root) {
      for (const Use &use : root.uses)
        working_.insert(nodeOf(use.step->site));
    };
    llvm::for_each(llvm::concat<const Root>(memory_.shared, memory_.reductions), markUsers);
    for (const auto &[site, loops] : loops_)
      if (!open_.contains(site))
        working_.insert(nodeOf(site));

    for (const auto &[site, steps] : runs_)
      if (llvm::any_of(steps,
                       [](const Step *step) { return step->drawsRandom || step->isOrdered; }))
        acting_.insert(nodeOf(site));
    working_.insert(acting_.begin(), acting_.end());

    isRepeated_.assign(webs_.size(), true);
    for (bool changed = true; std::exchange(changed, false);)
      for (const auto [id, web] : llvm::enumerate(webs_)) {
        const auto isSetBySkeleton = [&](const Use &use) {
          return !use.access->writes || (use.step->counters.back() == web.scope->counter &&
                                         !working_.contains(nodeOf(use.step->site)));
        };
        if (!isRepeated_[id] ||
            (web.root.isScalar() && llvm::all_of(web.root.uses, isSetBySkeleton)))
          continue;
        isRepeated_[id] = false;
        markUsers(web.root);
        changed = true;
      }
  }

  static bool isInside(const Site *site, const Site *outer) {
    while (site != nullptr && site != outer)
      site = site->parent;
    return site != nullptr;
  }

  void closeUnrepeatable() {
    for (const Site *site : open_)
      if (working_.contains(site))
        closed_.insert(site);
    for (const Site *site : returns_)
      if (working_.contains(nodeOf(site))) {
        const Site *call = site;
        while (call->parent != nullptr && call->procedure == site->procedure)
          call = call->parent;
        closed_.insert(call);
      }
    // What a cut loop leaves in its index is not what the whole loop would.
    for (const RootWeb &web : webs_)
      for (const Use &write : web.root.uses) {
        const Site *loop = write.step->site;
        if (write.access->writes && loop->stmt->as<ir::Loop>() != nullptr &&
            llvm::any_of(web.root.uses, [&](const Use &use) {
              return !use.access->writes && !isInside(use.step->site, loop);
            }))
          closed_.insert(loop);
      }
  }

  [[nodiscard]] bool isReplaceable(const Root &root) const {
    const ir::Variable &variable = *root.variable;
    const ir::Storage &storage = *variable.storage;
    return root.isScalar() && !storage.escapes && !variable.origin && !ir::isBorrowed(storage) &&
           variable.type.kind != ir::TypeKind::Other &&
           variable.type.kind != ir::TypeKind::Character &&
           llvm::all_of(root.uses, [&](const Use &use) {
             const auto *loop = use.access->stmt->as<ir::Loop>();
             return use.access->place.variable == &variable &&
                    nodeOf(use.step->site)->procedure == storage.owner &&
                    (loop == nullptr || !use.access->writes);
           });
  }

  Node makeNode(const Site &site, std::vector<LoopId> &path) {
    Node node{working_.contains(&site) ? NodeKind::Work : NodeKind::Repeated, site.stmt};
    node.webs = websOf_[&site];
    if (!open_.contains(&site))
      return node;
    const auto *branch = site.stmt->as<ir::If>();
    node.kind = branch != nullptr               ? NodeKind::Branch
                : site.stmt->as<ir::CallStmt>() ? NodeKind::Call
                                                : NodeKind::Loop;
    if (node.kind == NodeKind::Loop) {
      const Step &step = *loops_.at(&site).front();
      node.loop = path.emplace_back(result_.loops.size());
      result_.loops.push_back(&step);
      result_.structure.loops.push_back(
          {site.stmt, site.procedure, path, step.stride.constantTerm()});
    }
    std::array<std::vector<const Site *>, 2> blocks;
    for (const Site *inner : site.children)
      if (isLive(*inner))
        blocks
            .at(branch != nullptr &&
                llvm::is_contained(llvm::make_pointer_range(branch->otherwise), inner->stmt))
            .push_back(inner);
    node.body = makeNodes(blocks[0], path);
    node.otherwise = makeNodes(blocks[1], path);
    for (const Node &inner : llvm::concat<const Node>(node.body, node.otherwise))
      node.units.insert(inner.units.begin(), inner.units.end());
    if (node.kind == NodeKind::Loop)
      path.pop_back();
    return node;
  }

  std::vector<Node> makeNodes(const std::vector<const Site *> &sites, std::vector<LoopId> &path) {
    const bool merges = std::cmp_greater(
        llvm::count_if(sites, [&](const Site *site) { return working_.contains(site); }),
        MostSeparateUnits);
    std::vector<Node> nodes;
    std::optional<bool> previous;
    for (const Site *site : sites) {
      Node &node = nodes.emplace_back(makeNode(*site, path));
      if (open_.contains(site))
        previous.reset();
      if (node.kind != NodeKind::Work)
        continue;
      // A recurrence on a scalar stays apart, so that it can be split off.
      const bool recurs =
          acting_.contains(site) || llvm::any_of(memory_.shared, [&](const Root &root) {
            return root.isScalar() && llvm::any_of(root.uses, [&](const Use &use) {
                     return nodeOf(use.step->site) == site;
                   });
          });
      const bool standsApart =
          path.size() == 1 && (setsApart_ || result_.loops.front()->trips == 1) &&
          (recurs || llvm::any_of(node.webs, [&](WebId id) {
             return !isRepeated_[id] && webs_[id].scope == result_.loops.front();
           }));
      const bool continues =
          nodes.size() > 1 && updatesSame(*nodes[nodes.size() - 2].stmt, *site->stmt);
      if (std::exchange(previous, recurs) != recurs || standsApart || (!merges && !continues)) {
        result_.structure.units.push_back({.loops = path, .standsApart = standsApart});
        result_.steps.emplace_back();
      }
      if (standsApart)
        previous.reset();
      node.units = {result_.steps.size() - 1};
      Unit &unit = result_.structure.units.back();
      unit.statements.push_back(site->stmt);
      unit.webs.insert(node.webs.begin(), node.webs.end());
      double instances = 1;
      for (const LoopId loop : llvm::drop_begin(path))
        instances *= tripsOf(*result_.loops[loop], UsualTrips);
      addSteps(*site, instances, unit);
    }
    return nodes;
  }

  void addSteps(const Site &site, double repeats, Unit &unit) {
    if (const auto loops = loops_.find(&site); loops != loops_.end())
      repeats *= tripsOf(*loops->second.front(), UsualShortTrips);
    if (const auto runs = runs_.find(&site); runs != runs_.end())
      for (const Step *step : runs->second) {
        result_.steps.back().push_back(step);
        unit.weight += repeats * step->operations;
        unit.drawsRandom |= step->drawsRandom;
        unit.isOrdered |= step->isOrdered;
      }
    for (const Site *inner : site.children)
      addSteps(*inner, repeats, unit);
  }

  static double tripsOf(const Step &loop, double otherwise) {
    const auto known = loop.trips.constant();
    return known ? static_cast<double>(std::max<std::int64_t>(*known, 0)) : otherwise;
  }

  const Memory &memory_;
  const LoopContext &context_;
  Domains &domains_;
  const Site &root_;
  bool setsApart_;
  /// The live steps of each site.
  std::map<const Site *, std::vector<const Step *>> runs_;
  std::map<const Site *, std::vector<const Step *>> loops_;
  std::vector<const Site *> returns_;
  /// The skeleton goes into an open site, and never into a closed one.
  std::set<const Site *> open_;
  std::set<const Site *> closed_;
  /// The nodes that cannot be repeated.
  std::set<const Site *> working_;
  /// Those that draw random numbers, write output or read the clock.
  std::set<const Site *> acting_;
  std::vector<RootWeb> webs_;
  std::vector<bool> isRepeated_;
  std::map<const Site *, std::set<WebId>> websOf_;
  Skeleton result_;
};

} // namespace

std::optional<Skeleton> findSkeleton(const Memory &memory, const LoopContext &context,
                                     bool setsApart) {
  return Builder(memory, context, setsApart).run();
}

} // namespace quern::analysis
