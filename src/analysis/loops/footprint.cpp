#include "analysis/loops/footprint.h"

#include "analysis/loops/boxes.h"
#include "analysis/loops/context.h"
#include "analysis/loops/spans.h"
#include "ir/walk.h"
#include "mpi/rows.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::analysis {
namespace {

/// Each read is compared with this many earlier writes.
constexpr std::size_t MostFills = 64;

struct Refusal {
  std::string clause;
};

std::string quoted(const Root &root) { return "'" + root.variable->name + "'"; }

class Finder {
public:
  Finder(std::vector<Root> &roots, const Frame &frame, const LoopContext &context)
      : roots_(roots), context_(context), facts_(context.facts), domains_(context.domains),
        values_(domains_.values()),
        spans_(frame, domains_, [this](const Atom &load) { return locate(load); }) {}

  void checkLoop() const {
    const Trace &trace = domains_.trace();
    if (!trace.keptOutput.empty())
      throw Refusal{"it writes output"};
    if (trace.readsTables)
      throw Refusal{"it chooses among the allocatable or pointer components of an array"};
    if (facts_.startsAlone)
      throw Refusal{"a callee keeps what its first call sets"};
    if (!trace.targets.empty())
      throw Refusal{"it calls through a pointer"};
    if (!trace.observedPointers.empty())
      throw Refusal{"it compares, converts or stores pointers"};
  }

  void add(Root &root) {
    const auto own = llvm::find_if(facts_.sharings, [&](const Sharing &sharing) {
      return sharing.extent.overlaps(root.extent);
    });
    if (own != facts_.sharings.end()) {
      addCopied(root, *own);
      return;
    }
    const ir::Storage &storage = *root.extent.storage;
    if (context_.names.isRows(*root.variable)) {
      addRows(root);
      return;
    }
    const ir::Variable *name = context_.nameOf(root);
    // Every rank starts with the same static data.
    if (name == nullptr && storage.kind != ir::StorageKind::Pointee && !ir::isBorrowed(storage) &&
        !context_.graph.isEverWritten(storage) && !usesPointers(root) && !root.variable->origin)
      return;
    if (name == nullptr)
      throw Refusal{"the loop's own procedure cannot name " + quoted(root)};
    const auto [first, last] = context_.hull(root);
    if (!first || !last)
      throw Refusal{"the part of " + quoted(root) + " that it uses has no known bounds"};
    addPointers(root, *name);
    addBoxes(root, {name, runtime::Use::Reads, *first, *last});
  }

  /// The copy of the loop declares its arrays, whatever the trace has needed of their bounds.
  void addBounds(const ir::Stmt &loop) {
    ir::forEachStmt(loop, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        if (const auto *ref = expr->as<ir::Ref>(); ref != nullptr && !ref->base)
          addBounds(*ref->variable);
      });
    });
  }

  std::vector<Box> takeRegions() {
    regions_.insert(regions_.begin(), spans_.sources().begin(), spans_.sources().end());
    return std::move(regions_);
  }

private:
  void addBounds(const ir::Variable &array) {
    for (const ir::Dimension &dimension : array.shape)
      for (const ir::ExprPtr &bound : {dimension.lower, dimension.upper})
        if (bound && (bound == dimension.lower || &dimension != &array.shape.back() ||
                      facts_.locals.contains(array.storage)))
          ir::forEachExpr(bound, [&](const ir::ExprPtr &part) {
            if (const auto *ref = part->as<ir::Ref>())
              addWhole(*ref->variable);
          });
  }

  void addWhole(const ir::Variable &variable) {
    const ir::Storage &storage = *variable.storage;
    if (storage.kind == ir::StorageKind::Constant || facts_.locals.contains(&storage) ||
        !bounds_.insert(&variable).second)
      return;
    const auto bytes = ir::constantBytes(variable);
    if (!bytes || storage.kind == ir::StorageKind::Pointee)
      throw Refusal{"the bounds of an array depend on '" + variable.name + "'"};
    if (llvm::none_of(regions_, [&](const Box &region) {
          return region.variable == &variable && !variable.isArray();
        }))
      regions_.push_back({&variable, runtime::Use::Reads, 0, *bytes - 1});
  }

  static bool usesPointers(const Root &root) {
    return llvm::any_of(
        root.uses, [](const Use &use) { return use.access->type.kind == ir::TypeKind::Pointer; });
  }

  /// Scalars start from values that the launcher passes.
  void addCopied(const Root &root, const Sharing &sharing) {
    const bool isLeft = sharing.role == Role::Private || sharing.role == Role::Induction;
    const auto isAddress = [&](AtomId id) {
      return values_[id].kind == AtomKind::Address || values_[id].kind == AtomKind::Given;
    };
    if (usesPointers(root) && (sharing.isLive || (sharing.readsInitial && !sharing.isScalar) ||
                               values_.anyAtom(sharing.start, isAddress)))
      throw Refusal{"it sets the pointer " + quoted(root)};
    if (sharing.isScalar) {
      if (isLeft && sharing.isLive)
        regions_.push_back(
            {sharing.variable, runtime::Use::Leaves, 0, sharing.variable->type.bytes - 1});
      return;
    }
    Box whole{sharing.variable, runtime::Use::Reads, sharing.firstByte, sharing.lastByte};
    if (sharing.readsInitial)
      regions_.push_back(whole);
    whole.use = runtime::Use::Leaves;
    if (isLeft && (sharing.isLive || sharing.readsInitial))
      regions_.push_back(whole);
  }

  /// Another rank must redirect each pointer that the loop reads, to its own copy of the target.
  void addPointers(const Root &root, const ir::Variable &name) {
    std::set<Poly> offsets;
    const bool copiesWhole = llvm::any_of(
        root.uses, [](const Use &use) { return use.access->type.kind == ir::TypeKind::Other; });
    for (const Use &use : root.uses) {
      if (use.access->type.kind != ir::TypeKind::Pointer)
        continue;
      const Poly offset = use.access->place.offset() + use.shift;
      const bool varies = values_.depth(offset) > 0;
      if (use.access->writes || copiesWhole ||
          (varies && !leadsToRows(*use.access->place.variable)))
        throw Refusal{"it stores, copies or chooses among the pointers in " + quoted(root)};
      if (!varies && offsets.insert(offset).second)
        regions_.push_back({&name, runtime::Use::Follows, offset, offset + 7});
    }
  }

  [[nodiscard]] bool leadsToRows(const ir::Variable &table) const {
    return llvm::any_of(roots_, [&](const Root &root) {
      return context_.names.isRows(*root.variable) &&
             context_.names.pointees().at(root.variable).table == &table;
    });
  }

  /// The runtime finds their hull, and redirects their pointers.
  void addRows(Root &root) {
    static_assert(RowStride == runtime::mpi::ThroughPointers);
    const ir::Variable &pointers = *context_.names.pointees().at(root.variable).table;
    const ir::Variable *table = context_.names.find(pointers);
    const auto isPlain = [](const Box &box) {
      const auto rows =
          llvm::find_if(box.spans, [](const Span &span) { return span.stride == RowStride; });
      return rows != box.spans.end() && rows != box.spans.begin() &&
             std::all_of(rows + 1, box.spans.end(),
                         [](const Span &span) { return span.stride == 0; }) &&
             llvm::none_of(box.spans, [](const Span &span) { return span.through.has_value(); });
    };
    const std::size_t first = regions_.size();
    const auto [low, high] = context_.hull(root);
    const bool isKnown = table != nullptr && low && high && !usesPointers(root) &&
                         !facts_.written.contains(pointers.storage);
    if (isKnown)
      addBoxes(root, {table, runtime::Use::Reads, 0, 0});
    if (!isKnown || !llvm::all_of(llvm::drop_begin(regions_, first), isPlain))
      throw Refusal{"it reaches " + quoted(root) + " through an array of pointers"};
  }

  /// The index array that `load` reads, as a region without spans, and where the load's variable
  /// starts in it.
  std::optional<std::pair<Box, std::int64_t>> locate(const Atom &load) {
    for (Root &root : roots_)
      for (const Use &use : root.uses) {
        if (use.access->place.variable != load.variable)
          continue;
        const ir::Variable *name = context_.nameOf(root);
        if (name == nullptr || root.isWritten() || context_.names.isRows(*root.variable))
          return std::nullopt;
        const std::int64_t shift = use.shift;
        const auto [first, last] = context_.hull(root);
        if (!first || !last)
          return std::nullopt;
        return std::pair(Box{name, runtime::Use::Indexes, *first, *last}, shift);
      }
    return std::nullopt;
  }

  /// Whether an earlier part of each point has written all that `use` reads.
  bool isFilledBefore(const Use &use, const Box &box,
                      llvm::ArrayRef<std::pair<const Use *, Box>> filled) const {
    std::vector<Box> earlier;
    for (const auto &[writer, written] : filled)
      if (spans_.endsBefore(*writer, use))
        addExactly(earlier, written, values_);
    return llvm::any_of(earlier, [&](const Box &written) { return covers(written, box, values_); });
  }

  void addBoxes(const Root &root, const Box &whole) {
    const bool isScanned = values_.anyAtom(whole.lastByte - whole.firstByte,
                                           [&](AtomId id) { return values_[id].isScan(); });
    std::vector<Box> exact;
    std::vector<std::pair<const Use *, Box>> filled;
    bool isBoxed = !root.isScalar();
    for (const Use &use : root.uses) {
      Box box = whole;
      isBoxed = isBoxed && spans_.addSpans(use, root, isScanned, box);
      if (!isBoxed)
        break;
      if (use.access->writes)
        box.use = spans_.fills(use, box) ? runtime::Use::Fills : runtime::Use::Writes;
      else if (isFilledBefore(use, box, filled))
        continue;
      if (box.use == runtime::Use::Fills && filled.size() < MostFills)
        filled.emplace_back(&use, box);
      addExactly(exact, std::move(box), values_);
    }
    if (isBoxed) {
      llvm::append_range(regions_, condense(exact, values_));
      return;
    }
    for (const bool writes : {false, true})
      if (root.firstUse(writes) != nullptr)
        regions_.push_back({whole.variable, writes ? runtime::Use::Writes : runtime::Use::Reads,
                            whole.firstByte, whole.lastByte});
  }

  std::vector<Box> regions_;
  std::vector<Root> &roots_;
  const LoopContext &context_;
  const LoopFacts &facts_;
  Domains &domains_;
  Values &values_;
  SpanFinder spans_;
  std::set<const ir::Variable *> bounds_;
};

} // namespace

Footprint findFootprint(std::vector<Root> &roots, const ir::Stmt &loop, const Frame &frame,
                        const LoopContext &context) {
  const llvm::SaveAndRestore kept(context.facts.coversBlock);
  const std::size_t tests = context.facts.tests.size();
  Finder finder(roots, frame, context);
  try {
    finder.checkLoop();
    for (Root &root : roots)
      finder.add(root);
    finder.addBounds(loop);
    return {finder.takeRegions(), {}, frame.domain};
  } catch (const Refusal &refusal) {
    context.facts.tests.resize(tests);
    return {{}, refusal.clause};
  }
}

} // namespace quern::analysis
