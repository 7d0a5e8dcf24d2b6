// Decides which loops run in parallel. Lowering and reports only follow the plan.
#pragma once

#include "analysis/analysis.h"
#include "plan/nests/tiling.h"
#include "plan/options.h"
#include "plan/tasks/graph.h"

namespace quern::plan {

enum class Action : std::uint8_t {
  /// It runs in parallel whenever its tests pass and it has enough work.
  Parallelized,
  /// Likewise, as tiles that keep to its dependences.
  Tiled,
  /// Its statements run as a graph of macrotasks.
  Scheduled,
  /// Its obstacle keeps it sequential.
  Refused,
  // The rest could run in parallel.
  TooSmall,
  /// It has few iterations or needs copies of an array, and loops inside it run in parallel.
  InnerPreferred,
  /// A loop around it, here or in every caller, runs in parallel.
  OuterPreferred,
  /// Folding its terms in order would cost as much as the loop.
  MostlyOrdered,
  /// It computes too little beside its output.
  MostlyOutput,
};

/// The callees that run as copies made for one loop.
using Clones = llvm::SetVector<const ir::Procedure *>;

/// A loop that is not in the program, and what must run after it to finish what it stands for.
struct Rewritten {
  ir::Stmt loop;
  ir::Block afterwards;
  /// If the loop is one iteration of copies of consecutive statements, those.
  llvm::ArrayRef<ir::Stmt> statements;
  /// If not null, it holds the condition of an exit. A time loop must end with the first iteration
  /// that makes it true, and consecutive statements must not run if they would.
  const ir::Variable *stops = nullptr;
};

struct Lanes;

struct LoopPlan {
  const ir::Procedure *host = nullptr;
  const ir::Stmt *loop = nullptr;
  Action action = Action::Refused;
  std::optional<analysis::Obstacle> obstacle;
  std::optional<analysis::LoopFacts> facts;
  Clones clones;
  /// Scratch locals of callees that are too large for a thread's stack.
  std::set<const ir::Storage *> largeScratch;
  /// The least work for which it runs in parallel. 0 takes it whatever the cost.
  double minWork = 0;
  /// If it may run on all ranks, the least work for which it does so unless its data lies there.
  std::optional<double> spreadWork;
  bool joinsByFlags = false;
  /// A loop around it, during which the index arrays that its tests scan do not change.
  const ir::Stmt *scansHoldIn = nullptr;
  /// How the code inside it is restructured.
  std::optional<Tiling> tiling;
  std::optional<TaskGraph> graph;
  /// The loops of its chunks whose iterations run as the lanes of vectors, or would if they could.
  std::vector<std::shared_ptr<Lanes>> lanes;
  /// Versions of it whose action is Tiled. They are tried first, whatever its own action is.
  std::vector<LoopPlan> tiled;
  /// Likewise, for when the tests of its own parallel version fail.
  std::vector<LoopPlan> fallbacks;
  /// Likewise, before all others, for so many ranks that they should divide two of its loops.
  std::vector<LoopPlan> blocks;
  /// It is such a version.
  bool isForBlocks = false;
  /// At most one more, which runs the loops inside it in lockstep. It is tried last, or if
  /// `minWork` is 0, first.
  std::vector<LoopPlan> lockstep;
  /// If not null, this runs in the loop's place.
  std::shared_ptr<const Rewritten> rewritten;
  /// Its iterations depend on each other, but its tiles could run as a pipeline.
  bool isPipeline = false;

  [[nodiscard]] const ir::Loop &code() const {
    return *(rewritten ? rewritten->loop : *loop).as<ir::Loop>();
  }
  /// Whether it stands for consecutive statements, and not for a loop of the user's.
  [[nodiscard]] bool isSequence() const { return rewritten && loop == &rewritten->loop; }
  /// Whether it has a version of its own, beside those in `tiled`.
  [[nodiscard]] bool isLaunched() const { return action <= Action::Scheduled; }
  /// Whether the version that is tried first may run on all ranks.
  [[nodiscard]] bool isDistributed() const {
    return (tiled.empty() ? spreadWork : tiled.front().spreadWork).has_value();
  }
  [[nodiscard]] bool isChanged() const { return isLaunched() || !tiled.empty(); }
};

/// The loops by procedure, and within one in the order of the text. A graph follows those in it.
using Plan = std::deque<LoopPlan>;

enum class Coverage : std::uint8_t {
  /// Leaves out loops that would not be parallelized whatever the analysis found.
  Candidates,
  EveryLoop,
};

Plan makePlan(analysis::Analysis &analysis, const Options &options, Coverage coverage);

} // namespace quern::plan
