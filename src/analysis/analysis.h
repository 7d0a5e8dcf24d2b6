// The face of the analyses: whether a loop's iterations can run in parallel, and on what terms.
#pragma once

#include "analysis/loops/facts.h"
#include "analysis/procedures/program_regions.h"
#include "analysis/program/liveness.h"

namespace quern::analysis {

struct Terms {
  /// Floating-point numbers of at least this many bytes may be summed in any grouping.
  std::int64_t regroupedBytes = 8;
  /// A loop that cannot do this much work is not studied further.
  double leastWork = 0;
};

/// A loop that does less than Terms::leastWork.
struct TooSmall {};

using Finding = std::variant<LoopFacts, Obstacle, TooSmall>;

class Analysis {
public:
  /// Findings may name variables that it adds to `pool`.
  Analysis(const ir::Program &program, ir::Pool &pool);

  [[nodiscard]] const CallGraph &graph() const { return graph_; }
  /// `loop` is a Loop or a While in `host`.
  Finding study(const ir::Procedure &host, const ir::Stmt &loop, const Terms &terms);
  ProgramRegions &regions() { return regions_; }

private:
  struct Attempt {
    const ir::Procedure &host;
    const ir::Stmt &loop;
    const Terms &terms;
    Approach approach;
    /// Set by the study.
    bool metReport = false;
    /// What its calls through pointers may reach.
    std::set<const ir::Procedure *> targets;
  };

  Finding study(Attempt &attempt);
  /// Tries again without the targets of pointers that write what is in the way.
  std::optional<Finding> studyWithoutTargets(Attempt attempt, Obstacle obstacle);
  Finding studyOrThrow(Attempt &attempt, Sets::Detail detail);

  ir::Pool &pool_;
  CallGraph graph_;
  Liveness liveness_;
  ProgramRegions regions_;
  std::map<const ir::Stmt *, Guesses> guesses_;
};

} // namespace quern::analysis
