// Whether a value can still be read.
//
//   do i = 1, n        After the loop, t is dead: the next thing done to it is a write.
//     t = a(i)         i is live.
//   end do             Only a scalar is ever known to be overwritten; an array is live if any
//   t = i              read of it can follow.
#pragma once

#include "analysis/program/call_graph.h"

namespace quern::analysis {

/// A loop, or some consecutive statements.
struct Stretch {
  const ir::Stmt &last;
  /// The loop's body, or the statements.
  llvm::ArrayRef<ir::Stmt> inside;
};

/// The operands of a statement, without the variables that it only sets.
llvm::SmallVector<ir::ExprPtr, 4> evaluated(const ir::Stmt &stmt);

class Liveness {
public:
  /// Where a value can get to before it is overwritten.
  struct Reach {
    bool read = false;
    bool exit = false;
  };
  using Reads = llvm::function_ref<bool(const ir::ExprPtr &)>;

  explicit Liveness(const CallGraph &graph);

  /// Whether anything may read what `variable` holds when a stretch of `host` has run to its end.
  /// `readsOwn` says whether the stretch, if it is entered again, may read that value.
  bool isLiveAfter(const ir::Procedure &host, const Stretch &stretch, const ir::Variable &variable,
                   bool readsOwn);
  /// Whether `procedure` may read what a dummy or local variable holds when it is called.
  bool isLiveOnEntry(const ir::Procedure &procedure, const ir::Variable &variable);
  /// Follows what `variable` holds after a stretch, where `reads` says which operands outside it
  /// read it.
  Reach searchAfter(const ir::Procedure &host, const Stretch &stretch, const ir::Variable &variable,
                    Reads reads);
  /// Whether evaluating `expr` may read what `variable` holds.
  bool reads(const ir::ExprPtr &expr, const ir::Variable &variable);

private:
  struct Node {
    /// Null for the exit, and for the point at which a loop decides whether to go on.
    const ir::Stmt *stmt = nullptr;
    std::vector<std::size_t> successors;
  };
  /// Node 0 is the exit.
  struct FlowGraph {
    std::vector<Node> nodes;
    std::size_t entry = 0;
    std::map<ir::LabelId, std::size_t> labels;
    /// The node that follows each statement.
    std::map<const ir::Stmt *, std::size_t> after;

    std::size_t add(const ir::Block &block, std::size_t next);
    /// Takes what follows an OpenMP construct to follow each statement in it.
    void follow(const ir::Block &construct, std::size_t next);
    std::size_t label(ir::LabelId id);
  };

  const FlowGraph &flowGraph(const ir::Procedure &procedure);
  Reach search(const FlowGraph &flow, std::size_t start, const ir::Variable &variable,
               llvm::ArrayRef<ir::Stmt> skipped);
  static Reach search(const FlowGraph &flow, std::size_t start, const ir::Variable &variable,
                      llvm::ArrayRef<ir::Stmt> skipped, Reads reads);

  const CallGraph &graph_;
  std::set<const ir::Storage *> sharedIndices_;
  std::map<const ir::Procedure *, FlowGraph> flows_;
  std::map<const ir::Variable *, bool> liveOnEntry_;
};

} // namespace quern::analysis
