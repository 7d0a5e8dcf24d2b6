#include "plan/outlining.h"

#include "analysis/program/clocks.h"
#include "ir/build.h"
#include "ir/relays.h"
#include "ir/tables.h"
#include "ir/walk.h"
#include "plan/lanes/lanes.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

using analysis::Extent;
using analysis::LoopFacts;
using analysis::Obstacle;
using ir::StorageKind;

/// Outlined Fortran goes to another file. A callee of at most this many statements goes with it, so
/// that the host compiler can still inline it.
constexpr std::int64_t LargestInlined = 400;
constexpr std::int64_t LargestOnStack = 65536;
/// Leaves room, among the arguments that the runtime can pass, for those that lowering adds.
constexpr std::size_t MostArguments = 240;

/// What the statements that execute, and the declarations that they need, name.
struct Contents {
  llvm::SetVector<const ir::Variable *> variables;
  llvm::SetVector<const ir::Procedure *> callees;
  std::vector<const ir::ProcedureRef *> addresses;
  /// It has a report, a check or kept output, which call the runtime.
  bool callsRuntime = false;
  /// Something that cannot be printed, if there is any.
  std::string unprintable;

  void add(const ir::Variable *variable) {
    if (!variables.insert(variable))
      return;
    if (!variable->unmodelled.empty())
      unprintable = "'" + variable->name + "', " + variable->unmodelled;
    for (const ir::Dimension &dimension : variable->shape)
      for (const ir::ExprPtr &bound : {dimension.lower, dimension.upper})
        if (bound)
          ir::forEachExpr(bound, [&](const ir::ExprPtr &expr) { add(*expr); });
  }

  void add(const ir::Expr &expr) {
    if (const auto *ref = expr.as<ir::Ref>(); ref != nullptr && !ref->base)
      add(ref->variable);
    else if (const auto *named = expr.as<ir::ProcedureRef>())
      addresses.push_back(named);
    else if (const auto *opaque = expr.as<ir::OpaqueExpr>())
      unprintable = opaque->what;
    else if (const auto *call = expr.as<ir::Call>(); call && analysis::isKnown(*call))
      callees.insert(call->target);
    else if (call != nullptr && !analysis::managesHeap(*call) && !call->drawsRandom &&
             !analysis::readsClock(*call))
      unprintable = "a call of '" + call->name + "' in a declaration";
  }

  void add(llvm::ArrayRef<ir::Stmt> code, const LoopFacts &facts) {
    ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
      if (!facts.executed.contains(&stmt))
        return;
      ir::forEachOwnExpr(stmt, facts.readsTables, [&](const ir::ExprPtr &expr) { add(*expr); });
      if (const auto *loop = stmt.as<ir::Loop>())
        add(loop->index);
      if (const auto *opaque = stmt.as<ir::OpaqueStmt>())
        unprintable = opaque->what;
      callsRuntime |= facts.checks.contains(&stmt) || facts.keptOutput.contains(&stmt);
      for (const ir::Block *block : ir::blocks(stmt))
        callsRuntime |= facts.reports.contains(block);
      if (const auto report = facts.distantReports.find(&stmt);
          report != facts.distantReports.end())
        add(report->second, facts);
    });
  }

  void rejectAddresses(const ir::Source &destination) {
    for (const ir::ProcedureRef *named : addresses)
      if (!ir::isAddressable(*named, destination))
        unprintable = "the address of '" + named->name + "', which cannot be named elsewhere";
  }

  /// As separate declarations, two such names would be taken not to overlap.
  void rejectOverlaps() {
    for (const auto [position, a] : llvm::enumerate(variables))
      for (const ir::Variable *b : variables.getArrayRef().drop_front(position + 1))
        if (a->storage == b->storage && Extent::of(*a).overlaps(Extent::of(*b)))
          unprintable = "'" + a->name + "' and '" + b->name + "', two names for the same memory";
  }
};

class Outliner {
public:
  Outliner(LoopPlan &plan, const LoopFacts &facts, const analysis::CallGraph &graph)
      : plan_(plan), host_(*plan.host), facts_(facts), graph_(graph) {}

  void run() {
    const ir::Loop &loop = plan_.code();
    if (!host_.frozen.empty())
      refuse(host_.frozen, *plan_.loop);
    if (!loop.site)
      refuse(loop.index->bornAt && host_.source->language == ir::Language::Fortran
                 ? "an array expression inside a larger statement"
                 : "a form around which no code can be inserted",
             *plan_.loop);
    Contents contents;
    contents.add(loop.index);
    contents.add(loop.body, facts_);
    contents.rejectOverlaps();
    contents.rejectAddresses(*host_.source);
    for (const ir::Variable *variable : contents.variables)
      if (variable->type.bytes == 0)
        contents.unprintable = "'" + variable->name + "', a string of varying length";
    if (!contents.unprintable.empty())
      refuse(contents.unprintable, *plan_.loop);
    for (const ir::Procedure *callee : contents.callees)
      if (const std::string &why = study(*callee).obstacle; mustClone(*callee) && !why.empty())
        refuse(why, *plan_.loop);
    for (const auto &lanes : plan_.lanes)
      for (const ir::Procedure *inlined : lanes->form.callees)
        if (const std::string &why = study(*inlined).obstacle; !why.empty())
          refuse(why, *plan_.loop);
    keepReachable(contents);

    std::size_t arguments = plan_.largeScratch.size() + carried_ + facts_.saved.size();
    for (const ir::Variable *variable : contents.variables)
      arguments += static_cast<std::size_t>(variable->storage->kind != StorageKind::Common &&
                                            variable->storage->kind != StorageKind::Constant &&
                                            !facts_.locals.contains(variable->storage) &&
                                            sharingOf(*variable, facts_) == nullptr);
    for (const analysis::Sharing &sharing : facts_.sharings)
      arguments += sharing.role != analysis::Role::Private && sharing.role != analysis::Role::Window
                       ? 4 + 4 * sharing.assignments.size()
                   : sharing.isScalar && !sharing.isLive && !sharing.readsInitial ? 0
                                                                                  : 2;
    if (arguments > MostArguments)
      refuse("more than " + std::to_string(MostArguments) + " variables", *plan_.loop);
  }

private:
  struct Callee {
    Contents contents;
    /// It, or one of its callees, names private memory or reports an error.
    bool needsCopy = false;
    /// Why it cannot be copied, together with those of its callees that would have to be.
    std::string obstacle;
  };

  [[noreturn]] static void refuse(std::string what, const ir::Stmt &where) {
    throw Obstacle{.kind = analysis::ObstacleKind::Unsupported,
                   .what = std::move(what),
                   .first = where.location};
  }

  /// Why a copy of `procedure` could not reach `variable`; empty if it could.
  std::string whyUnreachable(const ir::Variable &variable, const ir::Procedure &procedure) {
    const ir::Storage &storage = *variable.storage;
    if (const analysis::Sharing *sharing = sharingOf(variable, facts_))
      return variable.offset == sharing->variable->offset ? "" : "a second name for private memory";
    if (storage.isLocalToFile && storage.source != host_.source)
      return "'" + variable.name + "', which only its own file can name";
    if (storage.kind == StorageKind::Common || storage.kind == StorageKind::Constant ||
        facts_.scratch.contains(&storage))
      return {};
    if (storage.owner != &procedure) {
      ++carried_;
      return hostVariable(variable, host_) != nullptr && variable.type.bytes != 0
                 ? ""
                 : "'" + variable.name + "', which the loop's own procedure cannot name";
    }
    const bool isTable = !variable.initial.empty() && !graph_.isEverWritten(storage);
    return storage.kind != StorageKind::Static || isTable
               ? ""
               : "'" + variable.name + "', which keeps its value between calls";
  }

  /// Whether generated code can call the procedure itself.
  [[nodiscard]] bool isCallable(const ir::Procedure &procedure) const {
    const ir::Source &source = *procedure.source;
    if (source.isModel || source.language != host_.source->language)
      return true;
    if (procedure.isReshaped || ir::isDispatcher(&procedure))
      return !procedure.isReshaped;
    return procedure.kind == ir::ProcedureKind::External &&
           (source.language == ir::Language::C ? !procedure.isLocalToFile || &source == host_.source
                                               : procedure.symbol == procedure.name + "_");
  }

  [[nodiscard]] bool isInSkeleton(const ir::Procedure &procedure) const {
    bool found = false;
    if (plan_.tiling)
      forEachNode(plan_.tiling->structure.root, [&](const analysis::Node &node) {
        found |= node.kind == analysis::NodeKind::Call &&
                 node.stmt->as<ir::CallStmt>()->call->as<ir::Call>()->target == &procedure;
      });
    return found;
  }

  bool mustClone(const ir::Procedure &procedure) {
    return study(procedure).needsCopy || !isCallable(procedure);
  }

  /// A copy lets the host compiler inline what it would have inlined in the plain build.
  bool isWorthCloning(const ir::Procedure &procedure) {
    // A macrotask's callee runs long enough.
    if (plan_.graph && llvm::any_of(procedure.body, [](const ir::Stmt &stmt) {
          return stmt.as<ir::Loop>() != nullptr || stmt.as<ir::While>() != nullptr;
        }))
      return false;
    const bool isNear = procedure.source == host_.source &&
                        host_.source->language == ir::Language::Fortran &&
                        graph_.summary(procedure).size <= LargestInlined;
    return (isNear || ir::isDispatcher(&procedure)) && study(procedure).obstacle.empty();
  }

  const Callee &study(const ir::Procedure &procedure) {
    const auto [entry, added] = callees_.try_emplace(&procedure);
    Callee &callee = entry->second;
    if (!added || procedure.source->isModel)
      return callee;
    Contents &contents = callee.contents;
    for (const ir::Variable *dummy : procedure.dummies)
      contents.add(dummy);
    contents.add(procedure.body, facts_);
    contents.rejectOverlaps();
    contents.rejectAddresses(*host_.source);
    callee.needsCopy = isInSkeleton(procedure) || contents.callsRuntime ||
                       llvm::any_of(plan_.lanes, [&](const auto &lanes) {
                         return lanes->plan.host == &procedure;
                       });
    for (const ir::Procedure *next : contents.callees) {
      callee.needsCopy |= study(*next).needsCopy;
      if (mustClone(*next) && callee.obstacle.empty())
        callee.obstacle = study(*next).obstacle;
    }
    for (const ir::Variable *variable : contents.variables) {
      callee.needsCopy |=
          sharingOf(*variable, facts_) != nullptr || facts_.scratch.contains(variable->storage);
      // Another rank has the elements of a module's array, but not its descriptor.
      callee.needsCopy |=
          plan_.spreadWork && variable->origin && variable->storage->owner != &procedure;
      if (std::string why = whyUnreachable(*variable, procedure); !why.empty())
        contents.unprintable = std::move(why);
    }
    if (procedure.source->language != host_.source->language)
      contents.unprintable = "its source in another language";
    else if (procedure.source->codeFlags != host_.source->codeFlags)
      contents.unprintable = "other compiler flags";
    if (!contents.unprintable.empty() && callee.obstacle.empty())
      callee.obstacle = "'" + procedure.name + "', which must be copied for the threads but has " +
                        contents.unprintable;
    return callee;
  }

  void keepReachable(const Contents &caller) {
    for (const ir::Procedure *procedure : caller.callees) {
      const Callee &callee = callees_.at(procedure);
      if ((!mustClone(*procedure) && !isWorthCloning(*procedure)) ||
          !plan_.clones.insert(procedure))
        continue;
      for (const ir::Variable *variable : callee.contents.variables)
        if (facts_.scratch.contains(variable->storage) &&
            ir::constantBytes(*variable).value_or(0) > LargestOnStack)
          plan_.largeScratch.insert(variable->storage);
      keepReachable(callee.contents);
    }
  }

  LoopPlan &plan_;
  const ir::Procedure &host_;
  const LoopFacts &facts_;
  const analysis::CallGraph &graph_;
  std::map<const ir::Procedure *, Callee> callees_;
  std::size_t carried_ = 0;
};

/// Innermost first.
void addChecks(const ir::ExprPtr &expr,
               const std::set<std::pair<const ir::Ref *, std::size_t>> &checked, ir::Block &into) {
  for (const ir::ExprPtr &operand : ir::operands(*expr))
    addChecks(operand, checked, into);
  const auto *ref = expr->as<ir::Ref>();
  for (std::size_t dimension = 0; ref != nullptr && dimension < ref->subscripts.size();
       ++dimension) {
    if (!checked.contains({ref, dimension}))
      continue;
    const ir::Dimension &declared = ref->variable->shape[dimension];
    const ir::ExprPtr &subscript = ref->subscripts[dimension];
    const ir::ExprPtr outside =
        ir::binary(ir::BinaryOp::Or, ir::binary(ir::BinaryOp::Less, subscript, declared.lower),
                   ir::binary(ir::BinaryOp::Greater, subscript, declared.upper));
    if (llvm::none_of(into, [&](const ir::Stmt &made) {
          return ir::alike(made.as<ir::If>()->condition, outside);
        }))
      into.push_back(ir::when(
          outside, {ir::statement(ir::CallStmt{ir::make({}, ir::Call{"quern_abandon"})})}));
  }
}

} // namespace

ir::Block checksBefore(const ir::Stmt &stmt, const LoopFacts &facts) {
  ir::Block checks;
  if (const auto found = facts.checks.find(&stmt); found != facts.checks.end())
    for (const ir::ExprPtr &operand : ir::operands(stmt))
      addChecks(operand, found->second, checks);
  return checks;
}

std::optional<Obstacle> planOutlining(LoopPlan &plan, const LoopFacts &facts,
                                      const analysis::CallGraph &graph) {
  try {
    Outliner(plan, facts, graph).run();
    return std::nullopt;
  } catch (const Obstacle &obstacle) {
    return obstacle;
  }
}

const analysis::Sharing *sharingOf(const ir::Variable &variable, const LoopFacts &facts) {
  const Extent extent = Extent::of(variable);
  const auto found = llvm::find_if(facts.sharings, [&](const analysis::Sharing &sharing) {
    return sharing.extent.overlaps(extent);
  });
  return found != facts.sharings.end() ? &*found : nullptr;
}

const ir::Variable *hostVariable(const ir::Variable &variable, const ir::Procedure &host) {
  if (llvm::is_contained(host.variables, &variable))
    return &variable;
  const auto found = llvm::find_if(host.variables, [&](const ir::Variable *own) {
    return own->storage == variable.storage && own->offset == variable.offset &&
           own->unmodelled.empty();
  });
  if (found != host.variables.end())
    return *found;
  return analysis::canImport(host, variable) ? &variable : nullptr;
}

} // namespace quern::plan
