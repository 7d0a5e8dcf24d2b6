#include "analysis/procedures/call_regions.h"

#include "analysis/guarded.h"
#include "analysis/regions/distrust.h"
#include "analysis/regions/regions.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// After this many, the remaining regions of a procedure are whole variables.
constexpr int MostFailures = 2;

bool endsWithCall(const ir::Storage &storage, const ir::Procedure &procedure) {
  return storage.owner == &procedure && storage.kind != ir::StorageKind::Static &&
         !ir::isBorrowed(storage);
}

/// Whether a use that comes before the root's first write in the trace is in no loop with it.
bool precedesWrites(const Use &use, const Root &root) {
  const std::vector<AtomId> &own = use.step->counters;
  const std::vector<AtomId> &other = root.firstUse(true)->step->counters;
  return !use.access->writes && (own.size() < 2 || other.size() < 2 || own[1] != other[1]);
}

} // namespace

CallRegions::CallRegions(const CallGraph &graph, const ir::Procedure &procedure, ir::Pool &pool)
    : names_(procedure, procedure.body, pool),
      trace_(settleTrace(procedure, {}, values_, Sets::Detail::Fine,
                         [&](const Approach &approach) {
                           return traceCall(graph, procedure, approach, names_, values_);
                         })),
      sets_(values_), domains_(trace_, values_, sets_), roots_(findRoots(domains_)) {
  std::erase_if(roots_,
                [&](const Root &root) { return endsWithCall(*root.extent.storage, procedure); });
  for (Root &root : roots_)
    shapeLoosely(root, values_);
}

const Region &CallRegions::find(Cache &cache, const Root &root,
                                llvm::function_ref<Region()> compute) {
  if (const auto found = cache.find(&root); found != cache.end())
    return found->second;
  sets_.renewBudget();
  const Region whole{sets_.all()};
  const auto giveUp = [&](const Obstacle &) {
    ++failures_;
    return Region(whole);
  };
  Region region = failures_ < MostFailures ? guarded<Region>(compute, giveUp) : whole;
  sets_.renewBudget();
  return cache.emplace(&root, std::move(region)).first->second;
}

bool CallRegions::isExact(const Use &use) const {
  const std::function<bool(const Poly &)> isAffine = [&](const Poly &value) {
    return llvm::all_of(value.terms(), [&](const Poly::Term &term) {
      if (values_.depth(term.monomial) == 0)
        return true;
      const Atom &atom = values_[term.monomial.front()];
      return term.monomial.size() == 1 &&
             (atom.kind == AtomKind::Counter ||
              (sets_.expands(atom) && llvm::all_of(atom.operands, isAffine)));
    });
  };
  // The bounds of arrays are read by no statement.
  const ir::Stmt *stmt = use.access->stmt;
  return (stmt == nullptr || !stmt->as<ir::OpaqueStmt>()) && llvm::all_of(use.index, isAffine) &&
         llvm::all_of(use.step->guard, isAffine) &&
         llvm::all_of(use.step->counters,
                      [&](AtomId counter) { return isAffine(values_[counter].upper.value_or(0)); });
}

Region CallRegions::touched(const Root &root, bool writes) {
  const Set may = mayTouch(root, writes, {}, domains_);
  Root sure = root;
  const auto dropped = std::erase_if(
      sure.uses, [&](const Use &use) { return use.access->writes == writes && !isExact(use); });
  return {may,
          !isPartial() && (dropped == 0 || may.is_subset(mayTouch(sure, writes, {}, domains_)))};
}

const Region &CallRegions::read(const Root &root) {
  if (root.firstUse(false) == nullptr)
    return read_.try_emplace(&root, Region{sets_.none(), !isPartial()}).first->second;
  return find(read_, root, [&] { return touched(root, false); });
}

const Region &CallRegions::written(const Root &root) {
  if (!root.isWritten())
    return written_.try_emplace(&root, Region{sets_.none(), !isPartial()}).first->second;
  return find(written_, root, [&] { return touched(root, true); });
}

/// Within one step, findFlow takes a write to cover a read only if their subscripts are alike.
bool CallRegions::isFlowExact(const Root &root) const {
  const Step *step = nullptr;
  std::vector<const Use *> writes;
  return llvm::all_of(root.uses, [&](const Use &use) {
    if (std::exchange(step, use.step) != use.step)
      writes.clear();
    const auto isDecided = [&](const Use *write) {
      return write->length == 1 && use.length == 1 &&
             llvm::all_of(llvm::zip(write->index, use.index), [](const auto &pair) {
               return (std::get<0>(pair) - std::get<1>(pair)).constant().has_value();
             });
    };
    if (use.access->writes)
      writes.push_back(&use);
    return isExact(use) && (use.access->writes || llvm::all_of(writes, isDecided));
  });
}

const Region &CallRegions::in(const Root &root) {
  if (!root.isWritten() || root.firstUse(false) == nullptr)
    return read(root);
  return find(in_, root, [&] {
    if (root.isScalar() && isPlainlyPrivate(root))
      return Region{sets_.none(), !isPartial()};
    const Set exposed = findFlow(root, domains_, {}).exposed.coalesce();
    // What is surely read before the first write is surely in it.
    Root early = root;
    early.uses.erase(
        llvm::find_if(early.uses, [&](const Use &use) { return !precedesWrites(use, root); }),
        early.uses.end());
    std::erase_if(early.uses, [&](const Use &use) { return !isExact(use); });
    return Region{exposed, !isPartial() && (isFlowExact(root) || exposed.is_subset(mayTouch(
                                                                     early, false, {}, domains_)))};
  });
}

} // namespace quern::analysis
