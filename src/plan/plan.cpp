#include "plan/plan.h"

#include "ir/part.h"
#include "ir/temporaries.h"
#include "ir/walk.h"
#include "plan/callees.h"
#include "plan/distribution.h"
#include "plan/lanes/lanes.h"
#include "plan/lanes/precedence.h"
#include "plan/limits.h"
#include "plan/nests/chains.h"
#include "plan/nests/versions.h"
#include "plan/outlining.h"
#include "plan/sequences.h"
#include "plan/tasks/search.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::plan {
namespace {

using analysis::LoopFacts;
using analysis::Role;

/// Some microseconds: ten times what it takes to start and join the threads, since data must also
/// move between their caches.
constexpr double DefaultMinWork = 20'000;
/// A loop with fewer iterations than this cannot keep a machine's cores evenly busy.
constexpr std::int64_t FewTrips = 8;
/// An iteration must do this much for each term that is added in order afterwards.
constexpr double WorkPerOrderedTerm = 30;

bool reducesArray(const LoopFacts &facts) {
  return llvm::any_of(facts.sharings, [](const analysis::Sharing &sharing) {
    return sharing.role == Role::Reduction && !sharing.isScalar;
  });
}

/// A loop whose iterations overwrite one result is often asked to run once.
bool mayRepeatItself(const LoopFacts &facts) {
  return !facts.trips.constant() && llvm::any_of(facts.sharings, [](const auto &sharing) {
    return sharing.role == Role::Private && !sharing.isScalar && sharing.isLive;
  }) && llvm::all_of(facts.written, [&](const ir::Storage *storage) {
    return facts.locals.contains(storage) || llvm::any_of(facts.sharings, [&](const auto &sharing) {
             return sharing.extent.storage == storage;
           });
  });
}

/// Whether it may well run sequentially although it has the work, so that the loops inside it
/// should be ready to run in parallel.
bool isDoubtful(const LoopFacts &facts) {
  using analysis::TestKind;
  return llvm::any_of(facts.tests,
                      [](const analysis::Test &test) {
                        return test.kind == TestKind::Independent ||
                               test.kind == TestKind::Avoided || test.kind == TestKind::Covered;
                      }) ||
         reducesArray(facts) || !facts.overhead.work.empty() || mayRepeatItself(facts) ||
         facts.readsTables;
}

/// Whether its output outweighs its work, whatever the counts of its loops.
bool isMostlyOutput(const LoopFacts &facts) {
  return !facts.overhead.work.empty() && llvm::all_of(facts.cost.work, [&](const auto &term) {
    const auto overhead = facts.overhead.work.find(term.first);
    return overhead != facts.overhead.work.end() && overhead->second > term.second;
  });
}

bool isMostlyOrdered(const LoopFacts &facts) {
  double terms = 0;
  for (const analysis::Sharing &sharing : facts.sharings)
    terms += sharing.role == Role::Ordered ? static_cast<double>(sharing.assignments.size()) : 0;
  return facts.cost.perIteration && *facts.cost.perIteration < terms * WorkPerOrderedTerm;
}

std::set<const ir::Variable *> scannedVariables(const LoopFacts &facts) {
  std::set<const ir::Variable *> scanned;
  const auto collect = [&](const analysis::Poly &value) {
    facts.values->anyAtom(value, [&](analysis::AtomId id) {
      const analysis::Atom &atom = (*facts.values)[id];
      if (atom.isScan() && atom.kind != analysis::AtomKind::Readable)
        for (const ir::Variable *name : analysis::namesInText(*atom.variable, facts.pointees))
          scanned.insert(name);
      return false;
    });
  };
  for (const analysis::Test &test : facts.tests)
    collect(test.holds);
  for (const analysis::Sharing &sharing : facts.sharings)
    collect(sharing.lastByte - sharing.firstByte);
  return scanned;
}

bool isOutputList(const ir::Stmt &stmt) {
  if (const auto *loop = stmt.as<ir::Loop>())
    return !loop->body.empty() && isOutputList(loop->body.front());
  return stmt.as<ir::Output>() != nullptr && stmt.as<ir::Output>()->kind == ir::OutputKind::Items;
}

/// Whether it is a branch on what an earlier loop of the same statement has left in a temporary.
bool isForRareData(const ir::Stmt &stmt) {
  const auto *branch = stmt.as<ir::If>();
  bool found = false;
  if (branch != nullptr)
    ir::forEachExpr(branch->condition, [&](const ir::ExprPtr &part) {
      found |= part->as<ir::Ref>() != nullptr && part->as<ir::Ref>()->variable->bornAt;
    });
  return found;
}

bool hasCalls(const ir::Stmt &loop) {
  bool found = false;
  ir::forEachStmt(loop, [&](const ir::Stmt &stmt) { found |= stmt.as<ir::CallStmt>() != nullptr; });
  return found;
}

bool isOnlyLoopIn(const ir::Stmt &outer, const ir::Stmt &loop) {
  return outer.as<ir::Loop>() != nullptr &&
         llvm::none_of(outer.as<ir::Loop>()->body, [&](const ir::Stmt &other) {
           return other.as<ir::Loop>() != nullptr && &other != &loop;
         });
}

class Planner {
public:
  Planner(analysis::Analysis &analysis, const Options &options, Coverage coverage)
      : analysis_(analysis), options_(options), everyLoop_(coverage == Coverage::EveryLoop),
        usesRanks_(options.target.value_or(Target::Threads) != Target::Threads),
        minWork_(options.minWork ? static_cast<double>(*options.minWork) : DefaultMinWork) {}

  Plan run() {
    for (const ir::Procedure *procedure : analysis_.graph().topDown()) {
      if (procedure->source->isModel)
        continue;
      host_ = procedure;
      isLeftOut_ = isHostLeftOut_ = isTooLong(*procedure);
      if (jumpsBack(procedure->body) || (procedure->kind != ir::ProcedureKind::Main &&
                                         analysis_.graph().hasUnknownCallers(*procedure)))
        calledRepeatedly_.insert(procedure);
      const bool isCovered = calledInRegion_.contains(procedure) ||
                             (!analysis_.graph().hasUnknownCallers(*procedure) &&
                              calledInParallel_.contains(procedure));
      visit(procedure->body, procedure->kind != ir::ProcedureKind::Main && isCovered &&
                                 !calledSequentially_.contains(procedure));
    }
    preferLanes(plan_, analysis_.graph());
    if (!usesRanks_)
      planGraphs(levels_, minWork_, analysis_, plan_);
    return std::move(plan_);
  }

private:
  /// `covered` says that a parallel loop is sure to be running. Returns whether one was chosen.
  bool visit(const ir::Block &block, bool covered) {
    // What runs only once gains less from a chain than the chain costs to compile.
    if (!covered && !inTiles_ && !isLeftOut_ && !usesRanks_ && (isRepeated() || minWork_ == 0))
      if (const ir::Part part = ir::orderOf(*host_); !part.isLeftOut)
        llvm::move(planChains(*host_, block, minWork_, analysis_, terms()),
                   std::back_inserter(plan_));
    if (!covered && !inTiles_ && !isLeftOut_) {
      const bool isSide = !enclosing_.empty() && enclosing_.back()->as<ir::If>() != nullptr;
      levels_.push_back(
          {host_, &block, isRepeated(), isSide ? enclosing_.back() : nullptr, terms()});
    }
    bool chosen = false;
    for (const ir::Stmt &stmt : block) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        if (const auto *call = expr->as<ir::Call>()) {
          (covered ? calledInParallel_ : calledSequentially_).insert(call->target);
          if (isRepeated())
            calledRepeatedly_.insert(call->target);
        } else if (const auto *named = expr->as<ir::ProcedureRef>();
                   named != nullptr && isRegionOnRanks(stmt)) {
          calledInRegion_.insert(named->target);
        }
      });
      if (isUsersLoop(stmt) && (everyLoop_ || !covered))
        chosen |= visitPart(stmt, covered);
      else
        chosen |= visitInside(stmt, covered);
    }
    return chosen;
  }

  /// One of the user's constructs, which all threads of all ranks are busy with.
  [[nodiscard]] bool isRegionOnRanks(const ir::Stmt &stmt) const {
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    return options_.target == Target::Dsm && opaque != nullptr && opaque->construct &&
           opaque->construct->directive != "simd";
  }

  [[nodiscard]] bool isRepeated() const {
    return calledRepeatedly_.contains(host_) || llvm::any_of(enclosing_, [](const ir::Stmt *outer) {
             return outer->as<ir::If>() == nullptr;
           });
  }

  /// The inner loops of an array statement, those that it has for rare data, and those that stand
  /// for C's initializers, are not loops to the user.
  [[nodiscard]] bool isUsersLoop(const ir::Stmt &stmt) const {
    const auto *loop = stmt.as<ir::Loop>();
    const auto isSameStatement = [&](const ir::Stmt *outer) {
      return (outer->as<ir::Loop>() != nullptr || isForRareData(*outer)) &&
             outer->location.line == stmt.location.line;
    };
    if (loop == nullptr)
      return stmt.as<ir::While>() != nullptr;
    if (isOutputList(stmt))
      return false;
    return loop->site || (host_->source->language == ir::Language::C
                              ? loop->retests
                              : llvm::none_of(enclosing_, isSameStatement));
  }

  bool visitInside(const ir::Stmt &stmt, bool covered) {
    enclosing_.push_back(&stmt);
    bool chosen = false;
    for (const ir::Block *block : ir::blocks(stmt))
      chosen |= visit(*block, covered);
    enclosing_.pop_back();
    return chosen;
  }

  /// A loop that is the only one in another belongs to the same part.
  bool visitPart(const ir::Stmt &stmt, bool covered) {
    std::optional<ir::Part> part;
    if (!isHostLeftOut_ && (enclosing_.empty() || !isOnlyLoopIn(*enclosing_.back(), stmt)))
      part.emplace(stmt.location, "this loop");
    const llvm::SaveAndRestore within(isLeftOut_, part ? part->isLeftOut : isLeftOut_);
    if (!isLeftOut_)
      return visitLoop(stmt, covered);
    plan_.push_back({.host = host_, .loop = &stmt, .obstacle = analysis::Obstacle{}});
    return visitInside(stmt, covered);
  }

  bool visitLoop(const ir::Stmt &stmt, bool covered) {
    LoopPlan &plan =
        plan_.emplace_back(LoopPlan{.host = host_, .loop = &stmt, .minWork = minWork_});
    plan.joinsByFlags = options_.joinsByFlags.value_or(false);
    plan.action = judge(plan, covered);
    analysis::Terms ofNest = terms();
    ofNest.wantsFootprint = usesRanks_ && !covered;
    if (!inRegisterTiles_ || everyLoop_)
      addVersions(plan, covered || inRegisterTiles_, analysis_, ofNest);
    if (usesRanks_)
      distributeTiles(plan, analysis_.graph());

    const llvm::SaveAndRestore outer(inRegisterTiles_, inRegisterTiles_ || hasRegisterTiles(plan));
    const llvm::SaveAndRestore tiled(inTiles_, inTiles_ || !plan.tiled.empty());
    for (LoopPlan &version : llvm::concat<LoopPlan>(plan.tiled, plan.fallbacks, plan.blocks))
      version.scansHoldIn = findScanScope(*version.facts);
    const auto firstInner = std::ssize(plan_);
    if (plan.action != Action::Parallelized) {
      const bool hasInner = visitInside(stmt, covered);
      if (usesRanks_ && !hasRegisterTiles(plan) && (hasInner || hasCalls(stmt)))
        std::erase_if(plan.tiled, std::not_fn(isBetterThanInnerLoops));
      if (!covered && !usesRanks_ && !inRegisterTiles_ && options_.usesLockstep.value_or(true) &&
          (std::ssize(plan_) > firstInner || hasCalls(stmt)))
        considerLockstep(plan, firstInner);
      return hasInner;
    }

    const LoopFacts &facts = *plan.facts;
    const bool defies = plan.spreadWork && defiesHint(plan, analysis_);
    const bool few = minWork_ > 0 && facts.trips.constant().value_or(FewTrips) < FewTrips;
    plan.scansHoldIn = findScanScope(facts);
    const bool hasInner = visitInside(stmt, !few && !defies && !isDoubtful(facts));
    if (defies && llvm::any_of(llvm::drop_begin(plan_, firstInner), [&](const LoopPlan &inner) {
          return inner.isLaunched() && inner.spreadWork && !defiesHint(inner, analysis_);
        })) {
      plan.action = Action::InnerPreferred;
      plan.tiled.clear();
    }
    // A few large blocks divide less evenly than the loops over each.
    if (facts.readsTables && hasInner && minWork_ > 0)
      plan.facts->tests.insert(
          plan.facts->tests.begin(),
          {analysis::TestKind::Guess, facts.values->atLeast(facts.trips, FewTrips)});
    // A nest of independent iterations needs no copies, and keeps the order of sums.
    const auto isPlainNest = [](const LoopPlan &inner) {
      return inner.action == Action::Parallelized && inner.facts &&
             !inner.facts->cost.isInnermost && !isDoubtful(*inner.facts);
    };
    if (few ? hasInner
            : reducesArray(facts) && llvm::any_of(llvm::drop_begin(plan_, firstInner), isPlainNest))
      plan.action = Action::InnerPreferred;
    if (plan.action == Action::Parallelized && !inRegisterTiles_)
      planLanes(plan, isRepeated(), analysis_, options_);
    return true;
  }

  void considerLockstep(LoopPlan &plan, std::ptrdiff_t firstInner) {
    // Tiles that are made whatever they cost are tiny, which only a long loop need be spared.
    constexpr std::int64_t ManySteps = 500;
    const bool hasTiles =
        !plan.tiled.empty() ||
        llvm::any_of(llvm::drop_begin(plan_, firstInner), [](const LoopPlan &inner) {
          return inner.isSequence() || !inner.tiled.empty();
        });
    addLockstep(plan, analysis_, terms());
    for (LoopPlan &version : plan.lockstep)
      if (LoopFacts &facts = *version.facts; minWork_ == 0 && hasTiles)
        facts.tests.push_back(
            {analysis::TestKind::Pays, facts.values->atLeast(facts.trips, ManySteps)});
  }

  [[nodiscard]] analysis::Terms terms() const {
    return {options_.regroupedBytes(*host_->source), everyLoop_ ? 0 : minWork_,
            options_.localizes.value_or(true)};
  }

  Action judge(LoopPlan &plan, bool covered) {
    analysis::Terms own = terms();
    own.wantsFootprint = usesRanks_ && !covered;
    own.leastWork /= own.wantsFootprint ? StridingDiscount : 1;
    analysis::Finding finding = analysis_.study(*host_, *plan.loop, own);
    if (std::holds_alternative<analysis::TooSmall>(finding))
      return Action::TooSmall;
    if (auto *obstacle = std::get_if<analysis::Obstacle>(&finding)) {
      plan.obstacle = std::move(*obstacle);
      return Action::Refused;
    }
    const LoopFacts &facts = plan.facts.emplace(std::move(std::get<LoopFacts>(finding)));
    if (!planDistribution(plan, analysis_.graph()))
      plan.obstacle = planOutlining(plan, facts, analysis_.graph());
    if (plan.obstacle)
      return Action::Refused;
    if (covered)
      return Action::OuterPreferred;
    const auto &work = facts.cost.work;
    const bool isFixed = work.size() == 1 && work.begin()->first.empty();
    if (facts.trips.constant().value_or(2) < 2 ||
        (isFixed ? work.begin()->second : facts.cost.most) < plan.minWork)
      return Action::TooSmall;
    if (minWork_ > 0 && ir::hasCostlyAllocation(*plan.loop->as<ir::Loop>()->site))
      return Action::TooSmall;
    if (facts.followsFirstLoop && !isFirstLoopParallel(*plan.loop))
      return Action::TooSmall;
    if (minWork_ > 0 && isMostlyOutput(facts))
      return Action::MostlyOutput;
    return minWork_ > 0 && isMostlyOrdered(facts) ? Action::MostlyOrdered : Action::Parallelized;
  }

  /// For a loop of an array statement, whether the first of its loops runs in parallel.
  [[nodiscard]] bool isFirstLoopParallel(const ir::Stmt &loop) const {
    const auto first = llvm::find_if(plan_, [&](const LoopPlan &other) {
      const auto *code = other.loop->as<ir::Loop>();
      return other.host == host_ && !other.isSequence() && code != nullptr && code->site &&
             code->site->begin == loop.as<ir::Loop>()->site->begin;
    });
    return first->action == Action::Parallelized && first->facts && !first->facts->followsFirstLoop;
  }

  const ir::Stmt *findScanScope(const LoopFacts &facts) const {
    const std::set<const ir::Variable *> scanned = scannedVariables(facts);
    if (scanned.empty())
      return nullptr;
    const analysis::CallGraph &graph = analysis_.graph();
    for (const ir::Stmt *outer : enclosing_) {
      if (outer->as<ir::Loop>() == nullptr || !outer->as<ir::Loop>()->site)
        continue;
      const analysis::Summary summary = graph.summarize(*outer);
      const auto changes = [&](const ir::Variable *index) {
        return llvm::any_of(summary.written, [&](const ir::Variable *written) {
          return graph.mayShareBlock(*index, *written, *host_);
        });
      };
      if (!summary.callsUnknown && llvm::none_of(scanned, changes))
        return outer;
    }
    return nullptr;
  }

  analysis::Analysis &analysis_;
  const Options &options_;
  bool everyLoop_;
  /// Chains, graphs and tiles run in one process, so they must not take loops from the ranks.
  bool usesRanks_;
  double minWork_;
  const ir::Procedure *host_ = nullptr;
  /// The loops here run only when the nest around them is too small to restructure.
  bool inRegisterTiles_ = false;
  bool inTiles_ = false;
  bool isLeftOut_ = false;
  bool isHostLeftOut_ = false;
  std::vector<const ir::Stmt *> enclosing_;
  std::vector<TaskLevel> levels_;
  std::set<const ir::Procedure *> calledInParallel_;
  std::set<const ir::Procedure *> calledInRegion_;
  std::set<const ir::Procedure *> calledSequentially_;
  /// Those whose code may run more than once.
  std::set<const ir::Procedure *> calledRepeatedly_;
  Plan plan_;
};

} // namespace

Plan makePlan(analysis::Analysis &analysis, const Options &options, Coverage coverage) {
  return Planner(analysis, options, coverage).run();
}

} // namespace quern::plan
