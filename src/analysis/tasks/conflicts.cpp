#include "analysis/tasks/conflicts.h"

#include "analysis/loops/sharing.h"
#include "analysis/regions/regions.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// isl's operations for one question. Past that, the tasks keep their order.
constexpr unsigned long Budget = 200'000;
/// In place of the number of an Instance.
constexpr int Copy = -1;

class Orderer {
public:
  Orderer(Root &root, Macrotasks &tasks, const LoopContext &context)
      : root_(root), tasks_(tasks), context_(context), domains_(context.domains),
        sets_(domains_.sets()), isScalar_(root.isScalar()) {}

  void run(bool mayCopy) {
    split();
    if (!isScalar_ && parts_.size() < 2)
      return;
    if (isScalar_)
      shapeLoosely(root_, domains_.values());
    else
      spans_ = shapeWithSpans(root_, domains_);
    split();
    const ir::Storage &storage = *root_.extent.storage;
    // A dummy may be absent, or a constant.
    if (mayCopy && context_.nameOf(root_) != nullptr && !(isScalar_ && ir::isBorrowed(storage)))
      shareOut();
    for (const auto &[later, second] : parts_)
      for (const auto &[earlier, first] : parts_)
        if (earlier < later && (first.isWritten() || second.isWritten()) &&
            instances_[earlier] != Copy && instances_[earlier] == instances_[later] &&
            !tasks_.exclude(earlier, later))
          orderPair(earlier, later);
  }

private:
  void split() {
    parts_.clear();
    for (const Use &use : root_.uses) {
      const auto task = tasks_.owner(*use.step);
      if (!task)
        throw Obstacle{};
      parts_.try_emplace(*task, Root{root_.variable, root_.extent, {}, root_.strides})
          .first->second.uses.push_back(use);
    }
  }

  void requireSpans() const {
    for (const Poly &span : spans_)
      context_.require({TestKind::Bounds, span, root_.variable});
  }

  /// Whether isl shows it within the budget.
  bool proves(llvm::function_ref<bool()> claim) {
    bool holds = false;
    sets_.attempt(Budget, [&] { holds = claim(); });
    return holds;
  }

  bool readsEarlierValue(const Root &part) {
    if (!part.uses.front().access->writes)
      return true;
    return isScalar_ ? !isPlainlyPrivate(part) : !proves([&] {
      return findExposed(part, domains_.trace().loop, domains_).is_empty();
    });
  }

  /// Whether it is sure to write all that any task does.
  bool overwrites(const Root &part) {
    if (isScalar_)
      return llvm::any_of(part.uses, [](const Use &use) {
        return use.access->writes && use.step->guard.empty() && use.step->counters.size() == 1;
      });
    return proves([&] {
      return mayTouch(root_, true, {}, domains_)
          .is_subset(findFlow(part, domains_, [](const Set &) { return false; }).writtenLast);
    });
  }

  bool isLiveAfter() {
    const ir::Variable &name = *context_.nameOf(root_);
    const bool readsOwn = root_.hasDeadUses || readsEarlierValue(root_);
    if (!context_.liveness.isLiveAfter(context_.host, context_.stretch, name, readsOwn))
      return false;
    return isScalar_ || readsOwn || root_.extent.storage->kind == ir::StorageKind::Pointee ||
           context_.regions.isLiveAfter(context_.host, context_.stretch, name);
  }

  /// A task can work on a copy if it reads no earlier value, and leaves none that is read.
  std::map<TaskId, int> findInstances() {
    std::set<TaskId> fresh;
    for (const auto &[task, part] : parts_)
      if (!readsEarlierValue(part))
        fresh.insert(task);
    // One array that is made and then used is no work space.
    if (!isScalar_ && fresh.size() < 2)
      return {};
    std::map<TaskId, int> instances;
    bool isNeeded = isLiveAfter();
    int number = 0;
    for (const auto &[task, part] : llvm::reverse(parts_)) {
      isNeeded |= !fresh.contains(task);
      instances[task] = isNeeded ? number : Copy;
      if (isNeeded && fresh.contains(task) && overwrites(part)) {
        isNeeded = false;
        number += isScalar_ ? 1 : 0;
      }
    }
    return instances;
  }

  void shareOut() {
    if (parts_.size() < 2 && !isHostsNumber())
      return;
    std::map<TaskId, int> instances = findInstances();
    const auto originals = llvm::count(llvm::make_second_range(instances), 0);
    // A task keeps even a result in a variable of its own, which no other thread's is near.
    if ((originals == std::ssize(instances) && !isHostsNumber()) || !giveCopies(root_, context_))
      return;
    requireSpans();
    instances_ = std::move(instances);
    context_.facts.sharings.back().isLive = originals > 0;
    for (const auto &[task, number] : instances_)
      if (number != Copy)
        tasks_[task].instances[context_.facts.sharings.size() - 1] = {number,
                                                                      parts_.at(task).isWritten()};
  }

  [[nodiscard]] bool isHostsNumber() const {
    const ir::TypeKind kind = root_.variable->type.kind;
    return isScalar_ && root_.extent.storage->owner == &context_.host &&
           kind != ir::TypeKind::Other && kind != ir::TypeKind::Character;
  }

  void orderPair(TaskId earlier, TaskId later) {
    const auto known = tasks_[later].after.find(earlier);
    const Poly before = known != tasks_[later].after.end() ? known->second.where : 0;
    if (before == 1)
      return;
    Poly where = 1;
    if (!isScalar_)
      sets_.attempt(Budget, [&] { where = findConflict(parts_.at(earlier), parts_.at(later)); });
    if (where != 1)
      requireSpans();
    if (where != 0)
      tasks_[later].after[earlier] = {domains_.values().either(before, where), root_.variable};
  }

  /// What has one value in both tasks, although it is not known before the first starts.
  std::vector<AtomId> commonAtoms() {
    const Values &values = domains_.values();
    std::set<AtomId> atoms;
    const auto collect = [&](const Poly &value) {
      values.anyAtom(value, [&](AtomId id) {
        if (values[id].depth == 1)
          atoms.insert(id);
        return false;
      });
    };
    for (const Use &use : root_.uses) {
      llvm::for_each(use.index, collect);
      for (const AtomId counter : use.step->counters)
        collect(values[counter].upper.value_or(0));
    }
    return {atoms.begin(), atoms.end()};
  }

  Set touchedBy(const Root &part, bool writes) {
    if (!touched_.contains({&part, writes}))
      touched_.emplace(std::pair(&part, writes), mayTouch(part, writes, commonAtoms(), domains_));
    return touched_.at({&part, writes});
  }

  Poly findConflict(const Root &first, const Root &second) {
    Set conflict = sets_.none();
    Set contact = sets_.none();
    const auto whereAny = [&](const Set &elements) {
      return sets_.exists(whereNonEmpty(elements, root_, domains_), 1);
    };
    for (const auto &[writer, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
      if (!writer->isWritten())
        continue;
      const Set written = touchedBy(*writer, true);
      const Set touched = touchedBy(*other, true).unite(touchedBy(*other, false));
      conflict = conflict.unite(whereAny(written.intersect(touched)));
      contact = contact.unite(whereAny(written).intersect(whereAny(touched)));
    }
    if (conflict.is_empty())
      return 0;
    // A test is worth making only if it can pass while both use the array.
    const Set useless = conflict.unite(sets_.all().subtract(contact));
    if (!domains_.canAvoid(useless, 1))
      return 1;
    // Nor is it if that hangs on the bounds of an allocation.
    const Values &values = domains_.values();
    const auto isBound = [&](AtomId id) {
      return values[id].variable && values[id].variable->origin;
    };
    Poly where = sets_.cover(conflict);
    return values.anyAtom(where, isBound) ? Poly(1) : where;
  }

  Root &root_;
  Macrotasks &tasks_;
  const LoopContext &context_;
  Domains &domains_;
  Sets &sets_;
  bool isScalar_;
  std::vector<Poly> spans_;
  /// The uses of each task that has any.
  std::map<TaskId, Root> parts_;
  std::map<TaskId, int> instances_;
  std::map<std::pair<const Root *, bool>, Set> touched_;
};

} // namespace

void orderUses(Root &root, bool mayCopy, Macrotasks &tasks, const LoopContext &context) {
  Orderer(root, tasks, context).run(mayCopy);
}

} // namespace quern::analysis
