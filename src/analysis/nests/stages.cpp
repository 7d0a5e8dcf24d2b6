#include "analysis/nests/stages.h"

#include "analysis/nests/asides.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

using runtime::StageKind;

/// Written memory that lasts for a whole step, or longer.
struct Cell {
  const Root *root = nullptr;
  bool isShared = false;
  /// Each thread has its own, and all keep the same values.
  bool isRepeated = false;
};

class Stager {
public:
  explicit Stager(Nest &nest) : nest_(nest), structure_(nest.structure()) {
    for (const Root &root : nest.memory().shared)
      cells_.push_back({&root, true, canRepeat(root)});
    for (const auto [web, root] : llvm::zip(structure_.webs, nest.skeleton().webs))
      if (web.scope == 0 && !web.isRepeated)
        cells_.push_back({&root, false, true});
  }

  std::optional<Stages> run() {
    for (const auto [id, unit] : llvm::enumerate(structure_.units))
      if (unit.isOrdered || unit.drawsRandom)
        makeSolo(id);
      else if (!loopOf(id) && !isLight(nest_, id))
        return std::nullopt;
    if (!spreadSolo())
      return std::nullopt;
    addStages(structure_.root.body);
    if (!llvm::all_of(cells_, [&](const Cell &cell) { return !cell.isRepeated || repeat(cell); }) ||
        !llvm::all_of(nest_.dependences(), [&](const auto &each) { return addWait(each); }))
      return std::nullopt;
    return std::move(stages_);
  }

private:
  [[nodiscard]] bool canRepeat(const Root &root) const {
    const ir::Variable *name = nest_.context().nameOf(root);
    return root.isScalar() && name != nullptr && !name->isArray() &&
           (!name->origin || (isImportable(*name) && name->origin->preconditions.empty())) &&
           name->storage->kind != ir::StorageKind::Pointee &&
           name->type.kind != ir::TypeKind::Character && name->type.kind != ir::TypeKind::Other;
  }

  /// The loop directly inside the outermost that it stands in.
  [[nodiscard]] std::optional<LoopId> loopOf(UnitId id) const {
    const std::vector<LoopId> &loops = nest_.unit(id).loops;
    return loops.size() > 1 ? std::optional(loops[1]) : std::nullopt;
  }

  /// With all its loop.
  void makeSolo(UnitId id) {
    for (UnitId other = 0; other < structure_.units.size(); ++other)
      if (other == id || (loopOf(id) && loopOf(other) == loopOf(id)))
        solo_.insert(other);
  }

  /// What one thread writes, the others cannot repeat, nor can they use it if it is private.
  /// Returns false if a loop would have to run on one thread for that.
  bool spreadSolo() {
    for (bool changed = true; std::exchange(changed, false);)
      for (Cell &cell : cells_)
        for (const Use &use : cell.root->uses) {
          const UnitId id = nest_.unitOf(use);
          if (solo_.contains(id) && use.access->writes)
            changed |= std::exchange(cell.isRepeated, false);
          const bool needsSolo = !cell.isShared || (use.access->writes && !loopOf(id));
          if (cell.isRepeated || solo_.contains(id) || !needsSolo)
            continue;
          if (loopOf(id))
            return false;
          solo_.insert(id);
          changed = true;
        }
    return true;
  }

  void addStages(llvm::ArrayRef<Node> nodes) {
    bool followsSolo = false;
    for (const Node &node : nodes) {
      const bool isStage =
          node.kind == NodeKind::Work || (node.kind == NodeKind::Loop && !node.units.empty());
      const bool isSolo = isStage && solo_.contains(*node.units.begin());
      if (!isStage && node.kind != NodeKind::Loop) {
        addStages(node.body);
        addStages(node.otherwise);
      } else if (isStage && stages_.numberOf(*node.units.begin()) == stages_.list.size()) {
        // The parts of an output statement must stay together.
        if (!isSolo || !followsSolo)
          stages_.list.push_back({isSolo                        ? StageKind::Solo
                                  : node.kind == NodeKind::Loop ? StageKind::Divided
                                                                : StageKind::Repeated});
        stages_.list.back().units.insert(node.units.begin(), node.units.end());
      }
      followsSolo = isSolo;
    }
  }

  /// Returns false if some loop writes it other than as a fold.
  bool repeat(const Cell &cell) {
    for (Stage &stage : stages_.list) {
      std::vector<Use> uses = cell.root->uses;
      std::erase_if(uses, [&](const Use &use) { return !stage.units.contains(nest_.unitOf(use)); });
      if (stage.kind == StageKind::Divided &&
          llvm::any_of(uses, [](const Use &use) { return use.access->writes; }) &&
          !(cell.root->isScalar() && addFold(uses, stage)))
        return false;
    }
    nest_.ignore(*cell.root);
    if (!cell.isShared)
      return true;
    std::vector<Sharing> &sharings = nest_.context().facts.sharings;
    if (!adoptCopies(*cell.root, nest_.context()))
      return false;
    Sharing &own = stages_.sharings.emplace_back(sharings.back());
    sharings.pop_back();
    own.readsInitial = own.isLive = true;
    return true;
  }

  bool addFold(llvm::ArrayRef<Use> uses, Stage &stage) {
    const Access &first = *uses.front().access;
    const ir::Ref *ref = first.ref;
    const bool isNamed =
        ref != nullptr && !ref->base && !ref->variable->isArray() &&
        ref->variable->type == first.type && (first.type.bytes == 4 || first.type.bytes == 8) &&
        uses.front().step->site->procedure == nest_.loop(*stage.units.begin(), 1).procedure &&
        first.stmt == uses.front().step->site->stmt;
    if (!isNamed || !foldsInAnyOrder(uses, nest_.context()))
      return false;
    stage.folds.push_back({*first.update, ref->variable});
    return true;
  }

  /// Returns false if it keeps a loop from being divided.
  bool addWait(const NestDependence &dependence) {
    const std::size_t from = stages_.numberOf(dependence.from);
    const StageKind source = stages_.list[from].kind;
    Stage &sink = stages_.list[stages_.numberOf(dependence.to)];
    if (dependence.carrier == 1 && sink.kind == StageKind::Divided)
      return false;
    const bool isWithinRun = sink.units.contains(dependence.from) && dependence.carrier != 0;
    if (dependence.web || isWithinRun || (source == StageKind::Solo && sink.kind == source))
      return true;
    auto known = llvm::find_if(sink.after, [&](const Wait &one) { return one.stage == from; });
    Wait &wait = known != sink.after.end() ? *known : sink.after.emplace_back(from);
    const Poly index = nest_.coordinate(1);
    const auto reach = [&](const Poly &distance) {
      const auto least = source == StageKind::Divided && sink.kind == source
                             ? nest_.sets().minimum(dependence.pairs, distance)
                             : std::nullopt;
      return std::min(-least.value_or(-runtime::Anywhere), runtime::Anywhere);
    };
    wait.below = std::max(wait.below, reach(index - nest_.primed(index)));
    wait.above = std::max(wait.above, reach(nest_.primed(index) - index));
    return true;
  }

  Nest &nest_;
  const Structure &structure_;
  std::vector<Cell> cells_;
  std::set<UnitId> solo_;
  Stages stages_;
};

} // namespace

std::int64_t Stages::loops() const {
  return llvm::count_if(list, [](const Stage &stage) { return stage.kind == StageKind::Divided; });
}

std::size_t Stages::numberOf(UnitId id) const {
  return llvm::find_if(list, [&](const Stage &stage) { return stage.units.contains(id); }) -
         list.begin();
}

std::optional<Stages> findStages(Nest &nest) {
  return nest.coordinates().size() > 1 ? Stager(nest).run() : std::nullopt;
}

} // namespace quern::analysis
