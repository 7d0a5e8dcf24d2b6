#include "analysis/loops/footprint.h"

#include "analysis/loops/context.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::analysis {
namespace {

/// More boxes than this cost the runtime more than their precision saves.
constexpr std::size_t MostBoxes = 12;

struct Refusal {
  std::string clause;
};

std::string quoted(const Root &root) { return "'" + root.variable->name + "'"; }

/// Whether `box` can grow to hold `other`, by constants. If so, it does.
bool absorb(Box &box, const Box &other) {
  const auto isNear = [](const Edge &a, const Edge &b) {
    return a.slope == b.slope && (a.start - b.start).constant();
  };
  if ((box.use == runtime::Use::Reads) != (other.use == runtime::Use::Reads) ||
      !llvm::all_of_zip(box.spans, other.spans, [&](const Span &a, const Span &b) {
        return isNear(a.low, b.low) && isNear(a.high, b.high);
      }))
    return false;
  int differing = 0;
  bool touches = true;
  for (auto [own, added] : llvm::zip(box.spans, other.spans)) {
    const std::int64_t below = (added.low.start - own.low.start).constantTerm();
    const std::int64_t above = (added.high.start - own.high.start).constantTerm();
    if (below == 0 && above == 0)
      continue;
    ++differing;
    touches = (added.low.start - own.high.start).constant().value_or(2) <= 1 &&
              (own.low.start - added.high.start).constant().value_or(2) <= 1;
    own.low.start += std::min<std::int64_t>(below, 0);
    own.high.start += std::max<std::int64_t>(above, 0);
  }
  const bool isFilled = box.use == runtime::Use::Fills;
  if (isFilled && (differing > 1 || !touches || (differing > 0 && other.use != box.use)))
    box.use = runtime::Use::Writes;
  return true;
}

class Finder {
public:
  explicit Finder(const LoopContext &context)
      : context_(context), facts_(context.facts), domains_(context.domains),
        values_(domains_.values()) {}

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
    if (context_.names.isRows(*root.variable))
      throw Refusal{"it reaches " + quoted(root) + " through an array of pointers"};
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

  std::vector<Box> regions;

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
    if (llvm::none_of(regions, [&](const Box &region) {
          return region.variable == &variable && !variable.isArray();
        }))
      regions.push_back({&variable, runtime::Use::Reads, 0, *bytes - 1});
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
        regions.push_back(
            {sharing.variable, runtime::Use::Leaves, 0, sharing.variable->type.bytes - 1});
      return;
    }
    Box whole{sharing.variable, runtime::Use::Reads, sharing.firstByte, sharing.lastByte};
    if (sharing.readsInitial)
      regions.push_back(whole);
    whole.use = runtime::Use::Leaves;
    if (isLeft && (sharing.isLive || sharing.readsInitial))
      regions.push_back(whole);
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
      if (use.access->writes || copiesWhole || values_.depth(offset) > 0)
        throw Refusal{"it stores, copies or chooses among the pointers in " + quoted(root)};
      if (offsets.insert(offset).second)
        regions.push_back({&name, runtime::Use::Follows, offset, offset + 7});
    }
  }

  /// A bound on `index` in one iteration, if it is linear in the counters of the loops around it.
  std::optional<Edge> edgeOf(Poly index, const Step &step, bool isUpper) const {
    for (const AtomId counter : llvm::reverse(llvm::drop_begin(step.counters))) {
      const auto [factor, rest] = divide(index, Poly::of(counter));
      if (factor == 0)
        continue;
      if (!factor.constant() || !values_[counter].upper)
        return std::nullopt;
      index =
          (factor.constantTerm() > 0) == isUpper ? rest + factor * *values_[counter].upper : rest;
    }
    const auto [slope, start] = divide(index, Poly::of(domains_.counter()));
    if (values_.depth(slope) > 0 || values_.depth(start) > 0)
      return std::nullopt;
    return Edge{start, slope};
  }

  std::optional<Span> spanOf(const Use &use, std::size_t dimension) const {
    const Poly &index = use.index[dimension];
    std::optional<Edge> low = edgeOf(index, *use.step, false);
    std::optional<Edge> high = edgeOf(index, *use.step, true);
    for (const bool scan : {false, true}) {
      const Interval range = low && high ? Interval{} : domains_.range(*use.step, index, scan);
      low = low || !range.lower ? low : Edge{*range.lower, 0};
      high = high || !range.upper ? high : Edge{*range.upper, 0};
      if (!hullIsScanned_)
        break;
    }
    if (!low || !high)
      return std::nullopt;
    high->start += dimension == 0 ? use.length - 1 : 0;
    return Span{0, *low, *high};
  }

  /// Whether each iteration is sure to touch every element of its box.
  bool fills(const Use &use) const {
    std::set<AtomId> unseen(use.step->counters.begin() + 1, use.step->counters.end());
    for (const auto [dimension, index] : llvm::enumerate(use.index)) {
      int inner = 0;
      for (const Poly::Term &term : index.terms()) {
        if (values_.depth(term.monomial) == 0 || term.monomial == Monomial{domains_.counter()})
          continue;
        const AtomId counter = term.monomial.front();
        if (term.monomial.size() > 1 || ++inner > 1 || unseen.erase(counter) == 0 ||
            std::abs(term.coefficient) != (dimension == 0 ? use.length : 1) ||
            !values_[counter].upper || values_.depth(*values_[counter].upper) > 0)
          return false;
      }
    }
    return use.step->guard.empty() && unseen.empty();
  }

  void addBoxes(const Root &root, const Box &whole) {
    const auto isScan = [&](AtomId id) { return values_[id].isScan(); };
    hullIsScanned_ = values_.anyAtom(whole.lastByte - whole.firstByte, isScan);
    std::vector<Box> boxes;
    bool isBoxed = !root.isScalar();
    for (const Use &use : root.uses) {
      if (!isBoxed)
        break;
      Box box = whole;
      if (use.access->writes)
        box.use = fills(use) ? runtime::Use::Fills : runtime::Use::Writes;
      for (const auto [dimension, stride] : llvm::enumerate(root.strides))
        if (const auto span = spanOf(use, dimension))
          box.spans.push_back({stride, span->low, span->high});
      isBoxed = box.spans.size() == root.strides.size();
      if (isBoxed && llvm::none_of(boxes, [&](Box &known) { return absorb(known, box); }))
        boxes.push_back(std::move(box));
    }
    if (!isBoxed) {
      for (const bool writes : {false, true})
        if (root.firstUse(writes) != nullptr)
          regions.push_back({whole.variable, writes ? runtime::Use::Writes : runtime::Use::Reads,
                             whole.firstByte, whole.lastByte});
      return;
    }
    while (boxes.size() > MostBoxes && widen(boxes)) {
    }
    llvm::append_range(regions, boxes);
  }

  /// Makes two boxes that move alike into one. Returns false if there are no such two.
  bool widen(std::vector<Box> &boxes) {
    for (auto last = boxes.rbegin(); last != boxes.rend(); ++last) {
      const auto like = std::find_if(std::next(last), boxes.rend(), [&](const Box &box) {
        return (box.use == runtime::Use::Reads) == (last->use == runtime::Use::Reads) &&
               llvm::all_of_zip(box.spans, last->spans, [](const Span &a, const Span &b) {
                 return a.low.slope == b.low.slope && a.high.slope == b.high.slope;
               });
      });
      if (like == boxes.rend())
        continue;
      like->use = std::min(like->use, runtime::Use::Writes);
      for (auto [own, added] : llvm::zip(like->spans, last->spans)) {
        own.low.start = values_.min(own.low.start, added.low.start);
        own.high.start = values_.max(own.high.start, added.high.start);
      }
      boxes.erase(std::next(last).base());
      return true;
    }
    return false;
  }

  const LoopContext &context_;
  const LoopFacts &facts_;
  Domains &domains_;
  Values &values_;
  std::set<const ir::Variable *> bounds_;
  /// Scans were needed to bound the root at hand, and the runtime is sure to make them.
  bool hullIsScanned_ = false;
};

} // namespace

Footprint findFootprint(std::vector<Root> &roots, const ir::Stmt &loop,
                        const LoopContext &context) {
  const llvm::SaveAndRestore kept(context.facts.coversBlock);
  const std::size_t tests = context.facts.tests.size();
  Finder finder(context);
  try {
    finder.checkLoop();
    for (Root &root : roots)
      finder.add(root);
    finder.addBounds(loop);
    return {std::move(finder.regions)};
  } catch (const Refusal &refusal) {
    context.facts.tests.resize(tests);
    return {{}, refusal.clause};
  }
}

} // namespace quern::analysis
