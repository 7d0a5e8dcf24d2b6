// What stays the same from one run of some statements to every later one.
//
//   read *, n                      The body of STEP always finds the same `size`, since its one
//   do t = 1, steps                call passes n, and the loop around that does not change n.
//     call step(size=n, time=t)
//   end do
#pragma once

#include "analysis/program/liveness.h"

namespace quern::analysis {

class Repetition {
public:
  /// With `isWithinCall`, only the runs in one call of `host` count.
  Repetition(const ir::Procedure &host, const Stretch &stretch, bool isWithinCall,
             const CallGraph &graph);

  /// Whether each run finds the same values of the variables that `expr` names. The bounds of an
  /// array count as such a variable unless code outside the stretch may allocate some array.
  [[nodiscard]] bool keeps(const ir::ExprPtr &expr) const;

private:
  /// A procedure, and the one call of it.
  struct Level {
    const ir::Procedure *procedure = nullptr;
    const ir::Call *call = nullptr;
  };

  [[nodiscard]] bool isUnwritten(const ir::Variable &variable) const;

  const CallGraph &graph_;
  /// From the host up to, and without, the procedure of the outermost loop around the stretch.
  std::vector<Level> levels_;
  /// The statements of that loop.
  llvm::ArrayRef<ir::Stmt> cycle_;
  /// What that loop does. Absent if the stretch is reached in more than one way.
  std::optional<Summary> between_;
  bool reallocates_ = false;
};

} // namespace quern::analysis
