// What keeps a loop sequential.
#pragma once

#include "ir/program.h"

namespace quern::analysis {

enum class ObstacleKind : std::uint8_t {
  /// One iteration writes `variable` at `first`, and another may read it at `second`.
  Dependence,
  /// Two iterations may write the same part of `variable`, at `first` and `second`.
  Overwrite,
  /// `variable`, written at `first`, is needed after the loop, and its last writer is not known.
  LastValue,
  /// `variable`, written at `first`, may share memory with `other`, used at `second`.
  Overlap,
  /// The floating-point reduction into `variable` at `first` must keep its order.
  OrderedReduction,
  /// Each thread would need its own `variable`, written at `first`, and `what` says why it cannot.
  NoCopy,
  /// `first` draws a random number from the library.
  Random,
  /// `first` acts on the world outside the program, or is not modelled. `what` says what it is.
  Effect,
  /// As Effect, for output that another look at the loop may be able to keep in order.
  Output,
  /// `first` leaves the loop.
  Exit,
  /// `first` calls `what`, which the IR does not define.
  UnknownCall,
  /// `first` calls `what`, which is already running.
  Recursion,
  /// The number of iterations is not known when the loop starts.
  Uncounted,
  /// The loop involves `what`, for which no parallel code can be written.
  Unsupported,
  /// The user has asked for it.
  Hinted,
  /// The analysis ran out of budget.
  TooComplex,
};

/// Analyses throw it, and the one function that studies a loop catches it.
struct Obstacle {
  ObstacleKind kind = ObstacleKind::TooComplex;
  std::string what;
  const ir::Variable *variable = nullptr;
  const ir::Variable *other = nullptr;
  ir::Location first;
  ir::Location second;
  /// For a Dependence or an Overwrite, it exists whatever the data.
  bool isCertain = false;
};

} // namespace quern::analysis
