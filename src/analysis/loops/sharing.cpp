#include "analysis/loops/sharing.h"

#include "analysis/regions/dependence.h"
#include "analysis/regions/regions.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace quern::analysis {
namespace {

const ir::Variable *targetOf(const ir::Stmt &assignment) {
  return assignment.as<ir::Assign>()->target->as<ir::Ref>()->variable;
}

std::set<const ir::Variable *> companionsOf(const Update &update) {
  std::set<const ir::Variable *> variables;
  for (const ir::Stmt *assignment : update.companions)
    variables.insert(targetOf(*assignment));
  return variables;
}

Obstacle conflict(const Root &root, const Use &write, const Use &other) {
  return {.kind = other.access->writes ? ObstacleKind::Overwrite : ObstacleKind::Dependence,
          .variable = root.variable,
          .first = locationOf(write),
          .second = locationOf(other)};
}

class Decider {
public:
  Decider(Root &root, const LoopContext &context)
      : root_(root), context_(context), domains_(context.domains), write_(*root.firstUse(true)),
        sharing_{
            .variable = context.nameOf(root), .extent = root.extent, .isScalar = root.isScalar()} {
    for (const Use &use : root.uses)
      if (const auto *assign = use.access->stmt->as<ir::Assign>();
          assign != nullptr && use.access->writes && use.access->inHost &&
          !assign->target->as<ir::Ref>()->base)
        sharing_.assignments.push_back(use.access->stmt);
  }

  bool decide() {
    if (sharing_.isScalar) {
      shapeLoosely(root_, domains_.values());
      if (!tryInduction() && !tryCompanion() && !tryReduction() && !tryPrivate(true) &&
          !trustCopies())
        fail();
      return false;
    }
    checkViews(root_);
    for (Poly &span : shapeWithSpans(root_, domains_))
      spans_.push_back({TestKind::Bounds, std::move(span), root_.variable});
    const Dependence plain = findDependence(root_, domains_, false);
    if (plain.where.is_empty())
      return share(plain);
    if (tryPrivate(false))
      return false;
    const bool avoidable = isAvoidable(plain.where, domains_);
    if (avoidable)
      return share(plain);
    if (tryReduction() || tryPrivate(true) || trustCopies())
      return false;
    if (trustSharing())
      return true;
    if (const Dependence scanned = findDependence(root_, domains_, true);
        isAvoidable(scanned.where, domains_))
      return share(scanned);
    fail();
  }

  bool privatize() { return tryPrivate(false); }
  bool giveCopies() { return canCopy() && accept(Role::Private); }

private:
  [[nodiscard]] bool isListed(const std::set<std::string> &names) const {
    return sharing_.variable != nullptr && names.contains(sharing_.variable->name);
  }

  /// For a variable that a directive makes private, and so leaves undefined.
  bool trustCopies() {
    if (!isListed(context_.hint.copied) || root_.extent.storage->kind == ir::StorageKind::Pointee ||
        !canCopy())
      return false;
    sharing_.readsInitial = isListed(context_.hint.initialized);
    sharing_.isLive = false;
    return accept(Role::Private);
  }

  /// A word is not taken against a race that is sure to happen.
  [[nodiscard]] bool trustSharing() const {
    const LoopHint &hint = context_.hint;
    if (!hint.isIndependent || isContended() || isListed(hint.copied) || isListed(hint.reduced))
      return false;
    context_.facts.trusted.push_back(root_.variable);
    return true;
  }

  [[noreturn]] void fail() {
    if (reason_)
      throw Obstacle(*reason_);
    const auto [write, other] = findConflict(root_, domains_);
    Obstacle obstacle = conflict(root_, *write, *other);
    const Root pair{root_.variable, root_.extent, {*write, *other}, root_.strides};
    obstacle.isCertain = isExact(*write) && isExact(*other) &&
                         !isAvoidable(findDependence(pair, domains_, false).where, domains_);
    throw Obstacle(obstacle);
  }

  /// Whether the elements that a use touches follow from the loops' counters alone.
  bool isExact(const Use &use) const {
    const Values &values = domains_.values();
    const auto isPlain = [&](const Poly &value) {
      return llvm::all_of(value.terms(), [&](const Poly::Term &term) {
        return values.depth(term.monomial) == 0 ||
               (term.monomial.size() == 1 &&
                values[term.monomial.front()].kind == AtomKind::Counter);
      });
    };
    return use.step->guard.empty() && llvm::all_of(use.index, isPlain) &&
           llvm::all_of(use.step->counters,
                        [&](AtomId counter) { return isPlain(values[counter].upper.value_or(0)); });
  }

  bool isContended() const {
    const auto moves = [&](const Poly &index) {
      return divide(index, Poly::of(domains_.counter())).quotient != 0;
    };
    return llvm::any_of(root_.uses, [&](const Use &use) {
      return use.access->writes && isExact(use) && llvm::none_of(use.index, moves);
    });
  }

  void requireOutside(const Set &bad, TestKind kind) const {
    context_.require({kind, negate(domains_.sets().cover(bad)), root_.variable});
  }

  void requireSpans() const {
    for (const Test &span : spans_)
      context_.require(span);
  }

  bool share(const Dependence &dependence) const {
    requireSpans();
    context_.require({TestKind::Independent, dependence.provided, root_.variable});
    requireOutside(dependence.where, TestKind::Independent);
    return true;
  }

  /// Whether each thread can be given a copy, under every name that the loop has for it.
  bool canCopy() {
    const char *why = whyNoCopy();
    if (why != nullptr)
      reason_ = {.kind = ObstacleKind::NoCopy,
                 .what = why,
                 .variable = root_.variable,
                 .first = locationOf(write_)};
    return why == nullptr;
  }

  const char *whyNoCopy() {
    if (sharing_.variable == nullptr)
      return "the loop's own procedure cannot name it";
    if (llvm::any_of(root_.uses, [](const Use &use) { return use.shift != 0; }))
      return "its parts have other names";
    if (sharing_.isScalar)
      return nullptr;
    if (root_.extent.storage->kind == ir::StorageKind::Pointee && pointer() == nullptr)
      return "it is not reached through one pointer variable alone";
    const auto [first, last] = context_.hull(root_);
    sharing_.firstByte = first.value_or(0);
    sharing_.lastByte = last.value_or(0);
    return first && last ? nullptr : "the part that the loop uses has no known bounds";
  }

  /// The pointer variable through which alone the loop reaches the root, if there is one.
  const ir::Variable *pointer() const {
    const auto &pointees = context_.names.pointees();
    const auto found = pointees.find(root_.variable);
    const auto id = found != pointees.end() ? found->second.address : std::nullopt;
    if (!id || domains_.trace().observedPointers.contains(*id))
      return nullptr;
    const Atom &atom = domains_.values()[*id];
    const bool isPlain = atom.kind == AtomKind::Load && !atom.variable->isArray() &&
                         atom.variable->type == atom.type;
    // One that the loop sets would lead a later chunk elsewhere.
    const auto isSet = [&](const Sharing &other) {
      return other.extent.overlaps(Extent::of(*atom.variable));
    };
    return isPlain && llvm::none_of(context_.facts.sharings, isSet) ? atom.variable : nullptr;
  }

  bool accept(Role role) {
    sharing_.role = role;
    sharing_.isContended = isContended();
    if (const ir::Variable *redirected = pointer())
      context_.facts.sharings.push_back({.role = Role::Redirected,
                                         .variable = redirected,
                                         .extent = Extent::of(*redirected),
                                         .isScalar = true,
                                         .leader = root_.variable});
    const bool copied = sharing_.readsInitial && !sharing_.isScalar;
    // The hull may be wider than what the loop touches.
    if (copied)
      context_.require({TestKind::Bounds, isReadable(), root_.variable});
    context_.facts.sharings.push_back(sharing_);
    return true;
  }

  Poly isReadable() const {
    Values &values = domains_.values();
    const ir::Variable &variable = *sharing_.variable;
    if (ir::isBorrowed(*variable.storage) || variable.storage->bytes == 0)
      return domains_.scan(AtomKind::Readable, {.variable = &variable}, sharing_.firstByte,
                           sharing_.lastByte);
    return values.both(
        values.atLeast(sharing_.firstByte, -variable.offset),
        values.atLeast(variable.storage->bytes - variable.offset - 1, sharing_.lastByte));
  }

  bool isLive(bool readsOwn) const {
    return context_.liveness.isLiveAfter(context_.host, context_.stretch, *sharing_.variable,
                                         readsOwn || root_.hasDeadUses);
  }

  bool tryInduction() {
    const auto &inductions = domains_.trace().inductions;
    const auto found = llvm::find_if(inductions, [&](const Induction &induction) {
      return induction.variable != nullptr && Extent::of(*induction.variable) == root_.extent;
    });
    if (found == inductions.end() || !canCopy())
      return false;
    sharing_.start = found->value;
    sharing_.isLive = isLive(true);
    return accept(Role::Induction);
  }

  bool tryCompanion() {
    const Update *update = write_.access->update;
    if (!llvm::all_of(
            root_.uses,
            [&](const Use &use) { return use.access->isCompanion && use.access->inHost; }) ||
        !canCopy())
      return false;
    sharing_.leader = update->target->as<ir::Ref>()->variable;
    sharing_.isLive = true;
    return accept(Role::Companion);
  }

  /// A chunk takes an update's branch in iterations where the whole loop does not, so computing the
  /// companions must be safe in any iteration.
  bool mayFault(const Update &update, const Step &step) const {
    bool faults = false;
    for (const ir::Stmt *companion : update.companions)
      ir::forEachOwnExpr(*companion, [&](const ir::ExprPtr &expr) {
        const auto *binary = expr->as<ir::Binary>();
        const auto *intrinsic = expr->as<ir::Intrinsic>();
        faults |= (binary != nullptr &&
                   (binary->op == ir::BinaryOp::Divide || binary->op == ir::BinaryOp::Power)) ||
                  (intrinsic != nullptr && intrinsic->op > ir::IntrinsicOp::Abs);
      });
    const Values &values = domains_.values();
    const auto isData = [&](AtomId id) {
      return values[id].depth > 0 && values[id].kind != AtomKind::Counter;
    };
    return faults || llvm::any_of(step.accesses, [&](const Access &access) {
             return llvm::is_contained(update.companions, access.stmt) &&
                    values.anyAtom(access.place.offset(), isData);
           });
  }

  /// Notes it if the array holds records, and the loop only reads those members that it does not
  /// sum into: `atom[j].force -= atom[i].x`.
  void findMembers() {
    const ir::Type type = root_.variable->type;
    const Update *update = write_.access->update;
    const auto isRead = [](const Use &use) { return !use.access->writes && !use.access->update; };
    if (sharing_.isScalar || update == nullptr || update->op != UpdateOp::Sum ||
        root_.variable->origin || llvm::none_of(root_.uses, isRead))
      return;
    std::int64_t bytes = 0;
    for (const Use &use : root_.uses) {
      const Poly offset = use.access->place.offset();
      if (use.access->type != type || divide(offset, type.bytes).remainder != 0)
        return;
      // A short inner loop over coordinates stays within one record.
      for (const Poly::Term &term : offset.terms())
        if (!term.monomial.empty() && !shortCount(term))
          bytes = std::gcd(bytes, term.coefficient);
    }
    std::set<std::int64_t> read;
    std::set<std::int64_t> updated;
    for (const Use &use : root_.uses)
      for (const std::int64_t offset : offsetsInRecord(use.access->place.offset()))
        (isRead(use) ? read : updated)
            .insert(bytes > 0 ? llvm::mod(offset, bytes) / type.bytes : 0);
    if (llvm::none_of(read, [&](std::int64_t member) { return updated.contains(member); })) {
      sharing_.recordLength = bytes / type.bytes;
      sharing_.members = std::move(updated);
    }
  }

  /// If the term is a multiple of the counter of a short inner loop, that loop's iterations.
  std::optional<std::int64_t> shortCount(const Poly::Term &term) const {
    constexpr std::int64_t MostCoordinates = 4;
    if (term.monomial.size() != 1)
      return std::nullopt;
    const Atom &atom = domains_.values()[term.monomial.front()];
    const auto last = atom.upper ? atom.upper->constant() : std::nullopt;
    return atom.kind == AtomKind::Counter && last && *last >= 0 && *last < MostCoordinates
               ? std::optional(*last + 1)
               : std::nullopt;
  }

  std::set<std::int64_t> offsetsInRecord(const Poly &offset) const {
    std::set<std::int64_t> offsets{offset.constantTerm()};
    for (const Poly::Term &term : offset.terms())
      for (const std::int64_t start : std::set(offsets))
        for (std::int64_t step = 1; step < shortCount(term).value_or(1); ++step)
          offsets.insert(start + (step * term.coefficient));
    return offsets;
  }

  bool isUniformUpdate() const {
    const Update *first = write_.access->update;
    return first != nullptr && llvm::all_of(root_.uses, [&](const Use &use) {
             const Update *update = use.access->update;
             if (update == nullptr && !use.access->writes && sharing_.recordLength != 0)
               return true;
             if (update == nullptr || use.access->isCompanion || mayFault(*update, *use.step) ||
                 update->op != first->op || update->comparison != first->comparison ||
                 update->passesNaN != first->passesNaN ||
                 (update->passesNaN && update->branch != first->branch) ||
                 use.access->type != root_.variable->type)
               return false;
             // A tie can be merged only where the branch itself is rewritten.
             const bool strict = !update->passesNaN &&
                                 update->comparison != ir::BinaryOp::LessEqual &&
                                 update->comparison != ir::BinaryOp::GreaterEqual;
             return ((strict && update->companions.empty()) ||
                     (use.access->inHost && sharing_.isScalar)) &&
                    companionsOf(*update) == companionsOf(*first);
           });
  }

  /// Whether each assignment stands in the loop's own text and runs at most once in an iteration.
  bool runsOncePerIteration() const {
    std::set<const ir::Stmt *> seen;
    return llvm::all_of(root_.uses, [&](const Use &use) {
      return use.access->inHost && use.step->counters.size() == 1 &&
             llvm::is_contained(sharing_.assignments, use.access->stmt) &&
             (!use.access->writes || seen.insert(use.access->stmt).second);
    });
  }

  bool tryReduction() {
    findMembers();
    if (!isUniformUpdate() || !canCopy() || root_.strides.front() != root_.variable->type.bytes ||
        sharing_.variable->type != root_.variable->type)
      return false;
    sharing_.update = *write_.access->update;
    sharing_.isLive = true;
    const ir::Type type = root_.variable->type;
    const UpdateOp op = sharing_.update.op;
    const bool arithmetic = op == UpdateOp::Sum || op == UpdateOp::Product;
    const std::int64_t precision = type.kind == ir::TypeKind::Complex ? type.bytes / 2 : type.bytes;
    // Regrouping a product changes where it overflows, which is more than rounding.
    const bool regroups = precision >= context_.regroupedBytes &&
                          (op == UpdateOp::Sum || context_.regroupedBytes <= 4);
    if (!arithmetic || ir::isIntegral(type) || regroups) {
      sharing_.readsInitial = op == UpdateOp::Min || op == UpdateOp::Max ||
                              op == UpdateOp::Compare || sharing_.recordLength != 0;
      // Such a copy is merged over its whole range, and a component's has others in between.
      const auto &origin = sharing_.variable->origin;
      if (sharing_.readsInitial && !sharing_.isScalar && origin && !origin->isWholeBlock)
        return false;
      return accept(Role::Reduction);
    }
    if (sharing_.isScalar && runsOncePerIteration())
      return accept(Role::Ordered);
    reason_ = {.kind = ObstacleKind::OrderedReduction,
               .variable = root_.variable,
               .first = locationOf(write_),
               .second = locationOf(write_)};
    return false;
  }

  bool tryLastAssigned() {
    const auto writes =
        llvm::count_if(root_.uses, [](const Use &use) { return use.access->writes; });
    return sharing_.isScalar && !sharing_.readsInitial &&
           writes == std::ssize(sharing_.assignments) && accept(Role::LastAssigned);
  }

  /// With `tested`, it may rest on run-time tests of what each iteration writes.
  bool tryPrivate(bool tested) {
    if (sharing_.isScalar && isPlainlyPrivate(root_) && canCopy()) {
      sharing_.isLive = isLive(false);
      if (!sharing_.isLive || (write_.step->guard.empty() && write_.step->counters.size() == 1))
        return accept(Role::Private);
    }
    if (!written_)
      written_ = mayTouch(root_, true, {}, domains_);
    const Set &written = *written_;
    const auto whereCarried = [&](const Set &exposed) {
      return whereNonEmpty(exposed.intersect(written), root_, domains_);
    };
    if (!flow_)
      flow_ = findFlow(root_, domains_, [&](const Set &exposed) {
        return !isAvoidable(whereCarried(exposed), domains_);
      });
    const Set carried = whereCarried(flow_->exposed);
    if (!carried.is_empty() && (!tested || !isAvoidable(carried, domains_))) {
      if (sharing_.isScalar && !reason_) {
        reason_ = conflict(root_, lastWrite(), *flow_->firstExposed);
        reason_->isCertain = isContended();
      }
      return false;
    }
    if (!canCopy())
      return false;
    sharing_.readsInitial = !flow_->exposed.subtract(carried).is_empty();
    sharing_.isLive = isLive(!flow_->exposed.is_empty());
    const Set stale = sharing_.isLive
                          ? whereNonEmpty(written.subtract(flow_->writtenLast), root_, domains_)
                          : domains_.sets().none();
    const bool lastCovers = isAvoidable(stale, domains_);
    if (!stale.is_empty() && (!tested || (!lastCovers && !sharing_.isScalar))) {
      if (tested && root_.firstUse(false) != nullptr)
        reason_ = lastValue();
      return false;
    }
    requireSpans();
    requireOutside(carried, TestKind::Covered);
    if (!stale.is_empty() && tryLastAssigned())
      return true;
    if (!lastCovers)
      throw lastValue();
    requireOutside(stale, TestKind::Covered);
    return accept(Role::Private);
  }

  const Use &lastWrite() const {
    return *llvm::find_if(llvm::reverse(root_.uses),
                          [](const Use &use) { return use.access->writes; });
  }

  Obstacle lastValue() const {
    return {.kind = ObstacleKind::LastValue,
            .variable = root_.variable,
            .first = locationOf(lastWrite())};
  }

  Root &root_;
  const LoopContext &context_;
  Domains &domains_;
  const Use &write_;
  Sharing sharing_;
  std::vector<Test> spans_;
  std::optional<Set> written_;
  std::optional<Flow> flow_;
  /// A more telling reason than a pair of conflicting accesses.
  std::optional<Obstacle> reason_;
};

} // namespace

void checkViews(const Root &root) {
  const Use &write = *root.firstUse(true);
  const Extent extent = Extent::of(*write.access->place.variable);
  const bool oneView = llvm::all_of(
      root.uses, [&](const Use &use) { return Extent::of(*use.access->place.variable) == extent; });
  for (const Use &use : root.uses) {
    const ir::TypeKind kind = use.access->type.kind;
    if (!oneView && !use.access->writes &&
        (kind == ir::TypeKind::Integer || kind == ir::TypeKind::Logical) &&
        Extent::of(*use.access->place.variable) != root.extent)
      throw conflict(root, write, use);
  }
}

bool decideSharing(Root &root, const LoopContext &context) {
  return Decider(root, context).decide();
}

bool privatize(Root &root, const LoopContext &context) {
  return Decider(root, context).privatize();
}

bool giveCopies(Root &root, const LoopContext &context) {
  return Decider(root, context).giveCopies();
}

void checkCompanions(const std::vector<Root> &roots, const LoopContext &context) {
  const auto sharingOf = [&](const ir::Variable *variable) -> const Sharing * {
    for (const Sharing &sharing : context.facts.sharings)
      if (sharing.extent.overlaps(Extent::of(*variable)))
        return &sharing;
    return nullptr;
  };
  for (const Root &root : roots)
    for (const Use &use : root.uses) {
      if (!use.access->isCompanion)
        continue;
      const ir::Variable *leader = use.access->update->target->as<ir::Ref>()->variable;
      const Sharing *own = sharingOf(root.variable);
      const Sharing *leading = use.access->inHost ? sharingOf(leader) : nullptr;
      const bool reduces = leading != nullptr && leading->role == Role::Reduction;
      const bool follows = own != nullptr && own->role == Role::Companion;
      if (reduces && (!follows || own->leader != leader))
        throw conflict(root, use, use);
      // Its leader is no reduction, so it is a scalar like any other that is only assigned.
      if (follows && !reduces)
        llvm::find_if(context.facts.sharings, [&](const Sharing &sharing) {
          return &sharing == own;
        })->role = Role::LastAssigned;
    }
}

} // namespace quern::analysis
