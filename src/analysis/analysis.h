// The face of the analyses: whether a loop's iterations can run in parallel, and on what terms.
#pragma once

#include "analysis/loops/facts.h"
#include "analysis/nests/nest.h"
#include "analysis/procedures/program_regions.h"
#include "analysis/program/liveness.h"

namespace quern::analysis {

struct Terms {
  /// Floating-point numbers of at least this many bytes may be summed in any grouping.
  std::int64_t regroupedBytes = 8;
  /// A loop that cannot do this much work is not studied further.
  double leastWork = 0;
  /// Nests may be restructured for the sake of the cache alone.
  bool localizes = true;
  /// The study of a loop's iterations finds its footprint too.
  bool wantsFootprint = false;
};

struct NestTerms {
  /// What the study of its iterations found, if they are independent. The two share their values.
  const LoopFacts *parallel = nullptr;
  /// They are tested like those that the program's text gives.
  Guesses guesses;
  /// If not null, it is studied in the loop's place.
  const ir::Stmt *rewritten = nullptr;
  /// If not empty, `rewritten` is one iteration of copies of these.
  llvm::ArrayRef<ir::Stmt> statements;
  /// Threads will run its iterations together, one after the other.
  bool isLockstep = false;
};

/// A loop that does less than Terms::leastWork.
struct TooSmall {};

using Finding = std::variant<LoopFacts, Obstacle, TooSmall>;

class Analysis {
public:
  using Decide = llvm::function_ref<void(std::vector<Root> &, const LoopContext &)>;
  using Look = llvm::function_ref<void(Nest &, std::vector<Root> &)>;

  /// Findings may name variables that it adds to `pool`.
  Analysis(const ir::Program &program, Hints hints, ir::Pool &pool);

  [[nodiscard]] const CallGraph &graph() const { return graph_; }
  /// `loop` is a Loop or a While in `host`.
  Finding study(const ir::Procedure &host, const ir::Stmt &loop, const Terms &terms);
  /// Shows `look` the nest that a Loop heads, and gives what it takes to run its tiles.
  Finding studyNest(const ir::Procedure &host, const ir::Stmt &loop, const Terms &terms,
                    const NestTerms &nestTerms, Look look);
  /// `once` is a loop of one iteration of copies of `statements`. `decide` sees its trace, which
  /// has sites, and adds the sharings and their tests.
  Finding studyTasks(const ir::Procedure &host, const ir::Stmt &once,
                     llvm::ArrayRef<ir::Stmt> statements, const Terms &terms, Decide decide);
  [[nodiscard]] const Hints &hints() const { return hints_; }
  ir::Pool &pool() { return pool_; }
  ProgramRegions &regions() { return regions_; }

private:
  struct Attempt {
    const ir::Procedure &host;
    const ir::Stmt &loop;
    const Terms &terms;
    Approach approach;
    NestTerms nest;
    /// Set by the study.
    bool isTraced = false;
    bool metReport = false;
    /// Whether a report runs depends on what iterations read or compute.
    bool reportsOnData = false;
    /// What its calls through pointers may reach.
    std::set<const ir::Procedure *> targets;
  };

  Finding study(Attempt &attempt);
  /// Tries again without the targets of pointers that write what is in the way.
  std::optional<Finding> studyWithoutTargets(Attempt attempt, Obstacle obstacle);
  /// `decide` adds the sharings and their tests, and drops the roots that only the loop can see.
  Finding studyOrThrow(Attempt &attempt, Sets::Detail detail, Decide decide);

  Hints hints_;
  ir::Pool &pool_;
  CallGraph graph_;
  Liveness liveness_;
  ProgramRegions regions_;
  std::map<const ir::Stmt *, Guesses> guesses_;
  std::int64_t largestTraced_;
};

} // namespace quern::analysis
