// Parts consecutive statements into their loops, and what can run on one thread before or after all
// of those.
//
//   top = 0                                   before
//   do j = 1, n; r(j) = ...; top = max(top, abs(r(j))); end do      a fold into `top`
//   call cpu_time(t); print *, top, t         after
//   do j = 1, n; u(j) = u(j) + r(j); end do
#pragma once

#include "analysis/nests/nest.h"

namespace quern::analysis {

/// A scalar or one element that loops only fold terms into, and that other statements may use.
struct Fold {
  Update update;
  /// It is a web, or else lies `offset` bytes into a shared variable.
  std::optional<WebId> web;
  const ir::Variable *variable = nullptr;
  Poly offset;
  /// The Refs to it in the loops.
  std::set<Mention> mentions;
};

struct Asides {
  std::set<UnitId> before;
  std::set<UnitId> after;
  std::vector<Fold> folds;
  /// The webs that more than one of the three parts uses.
  std::set<WebId> passed;

  [[nodiscard]] bool contains(UnitId id) const { return before.contains(id) || after.contains(id); }
};

/// The outermost loop must have one iteration, and the nest's dependences not have been asked for.
/// Gives nothing if output or a read of the clock must stay between the loops.
std::optional<Asides> findAsides(Nest &nest);

/// Whether it is in no loop but the outermost, and has only short ones in it.
bool isLight(const Nest &nest, UnitId id);
/// Whether they all fold terms into one element in one way, and may be regrouped.
bool foldsInAnyOrder(llvm::ArrayRef<Use> uses, const LoopContext &context);

/// Whether its only effects are output and reads of the clock, whose order a nest can keep.
bool mayStandAside(const Step &step);
/// Whether such a step had better keep its place in the nest than be ruled out by a test.
bool isWorthKeeping(const Step &step, Domains &domains);

/// Makes shared the private scalars that may have to pass from part to part, and that nothing can
/// stand in for. Returns whether there were any.
bool sharePassedScalars(const Skeleton &skeleton, Memory &memory, LoopFacts &facts);

} // namespace quern::analysis
