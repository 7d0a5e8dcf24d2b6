// Who calls whom, what each procedure may write, and what its dummy arguments may stand for.
//
//   common /c/ a(9), b(9)        FILL writes its first dummy;
//   call fill(a, n)              that dummy is the block /c/, at byte 0 or byte 36;
//   call fill(b, n)              so it cannot overlap anything outside /c/.
#pragma once

#include "analysis/program/lower_bounds.h"
#include "analysis/program/points_to.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SetVector.h>

#include <map>

namespace quern::analysis {

/// What a piece of code may do, with all that it calls, in any order.
struct Summary {
  /// Its own variables, and those of its callees that outlive the call.
  llvm::SetVector<const ir::Variable *> written;
  /// It may run code that the IR does not show.
  bool callsUnknown = false;
  /// The number of statements if all calls were inlined, up to some large limit.
  std::int64_t size = 0;
};

class CallGraph {
public:
  explicit CallGraph(const ir::Program &program);

  /// All procedures. Callers come before callees, except round a cycle.
  [[nodiscard]] const std::vector<const ir::Procedure *> &topDown() const { return order_; }
  /// Whether it may be called from somewhere other than the Calls in the IR.
  [[nodiscard]] bool hasUnknownCallers(const ir::Procedure &procedure) const {
    return exposed_.contains(&procedure);
  }
  /// Whether code outside the IR names the block.
  [[nodiscard]] bool isVisibleOutside(const ir::Storage &storage) const;
  /// Whether code outside the IR may hold the block's address.
  [[nodiscard]] bool isHandedOut(const ir::Storage &storage) const {
    return handedOut_.contains(&storage);
  }
  [[nodiscard]] bool isEverWritten(const ir::Storage &storage) const {
    return written_.contains(&storage) || storage.escapes || isHandedOut(storage);
  }

  /// Whether stopping the program runs some of its code, which could see a half-finished loop.
  [[nodiscard]] bool hasExitHandlers() const { return hasExitHandlers_; }
  /// Whether writing to a stream may change the program's memory, or run its code.
  [[nodiscard]] bool hasMemoryStreams() const { return hasMemoryStreams_; }

  [[nodiscard]] const Summary &summary(const ir::Procedure &procedure) const {
    return summaries_.at(&procedure);
  }
  [[nodiscard]] Summary summarize(llvm::ArrayRef<ir::Stmt> code) const;
  /// Adds what a call may do, but for the evaluation of its arguments.
  void summarize(const ir::Call &call, Summary &into) const;

  /// All the statements that a call may run, if they touch nothing but their own locals and the
  /// values of their scalar arguments. Otherwise none.
  [[nodiscard]] std::vector<const ir::Stmt *> selfContainedCode(const ir::Procedure &callee) const;

  /// Where the first byte of a variable may lie.
  [[nodiscard]] Targets targets(const ir::Variable &variable) const;
  /// Whether two variables in scope in `host` may lie in one block.
  [[nodiscard]] bool mayShareBlock(const ir::Variable &a, const ir::Variable &b,
                                   const ir::Procedure &host) const;

  /// A guess at the lower bound that an array is allocated with.
  [[nodiscard]] std::int64_t likelyLowerBound(const ir::Variable &array,
                                              std::size_t dimension) const {
    const auto found = lowerBounds_.find({array.storage, dimension});
    return found != lowerBounds_.end() ? found->second : 1;
  }

private:
  void visit(const ir::Procedure &procedure, std::set<const ir::Procedure *> &seen);
  void findExposed();
  void findSummaries();
  void findTargets();
  void findHandedOut();
  void addCallee(const ir::Procedure *callee, Summary &into) const;
  bool bind(const ir::Variable &dummy, const ir::Ref &actual);

  const ir::Program &program_;
  std::vector<const ir::Procedure *> order_;
  std::map<const ir::Procedure *, std::vector<const ir::Call *>> calls_;
  std::set<const ir::Procedure *> exposed_;
  std::map<const ir::Procedure *, Summary> summaries_;
  std::map<const ir::Storage *, Targets> targets_;
  PointsTo pointsTo_;
  LowerBounds lowerBounds_;
  bool hasExitHandlers_ = false;
  bool hasMemoryStreams_ = false;
  std::set<const ir::Storage *> written_;
  std::set<const ir::Storage *> handedOut_;
};

/// Whether the body of the call's target tells what the call does.
inline bool isKnown(const ir::Call &call) {
  return call.target != nullptr && call.target->unmodelled.empty();
}

} // namespace quern::analysis
