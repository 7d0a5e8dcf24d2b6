// Parts the body of a time loop into stages that a team can run in lockstep.
//
//   do t = 1, steps
//     s = 0                                            each thread sets its own s
//     do i = 1, n; b(i) = a(i - 1); s = s + b(i); end do       divided; each thread gets the sum
//     do i = 1, n; a(i) = b(i) / s; end do             divided; iteration i follows i and i + 1
//     a(0) = a(n)                                      on one thread
//   end do
#pragma once

#include "analysis/nests/nest.h"
#include "quern_types.h"

namespace quern::analysis {

/// What a stage must wait for.
struct Wait {
  std::size_t stage = 0;
  /// Between two divided loops, iteration i needs those from i - below to i + above.
  std::int64_t below = 0;
  std::int64_t above = 0;
};

/// A scalar that a divided loop folds terms into.
struct StageFold {
  Update update;
  /// As the loop's procedure names it.
  const ir::Variable *variable = nullptr;
};

struct Stage {
  runtime::StageKind kind = runtime::StageKind::Solo;
  std::set<UnitId> units;
  std::vector<Wait> after;
  std::vector<StageFold> folds;
};

struct Stages {
  /// Each unit is in one.
  std::vector<Stage> list;
  /// What must be added to the nest's facts: the scalars that each thread keeps from step to step.
  std::vector<Sharing> sharings;

  [[nodiscard]] std::int64_t loops() const;
  [[nodiscard]] std::size_t numberOf(UnitId id) const;
};

/// The nest's dependences must not have been asked for. Gives nothing unless all that takes long is
/// in parallel loops directly inside the outermost.
std::optional<Stages> findStages(Nest &nest);

} // namespace quern::analysis
