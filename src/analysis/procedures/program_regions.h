// The regions of every procedure, found on demand, and what they tell about the whole program.
//
//   do t = 1, steps          SMOOTH writes w before it reads it, so IN has none of w. Nor does
//     call smooth(a, w, n)   anything else read w after the call, so OUT has none of it either.
//   end do                   OUT has what it writes of a.
//   print *, a
#pragma once

#include "analysis/procedures/call_regions.h"
#include "analysis/program/liveness.h"

namespace quern::analysis {

class ProgramRegions {
public:
  ProgramRegions(const CallGraph &graph, Liveness &liveness, ir::Pool &pool)
      : graph_(graph), liveness_(liveness), pool_(pool) {}

  /// Null if the procedure cannot be traced.
  CallRegions *of(const ir::Procedure &procedure);
  /// OUT: what a call writes, of one of its roots, and something may read after it returns.
  Region out(const ir::Procedure &procedure, const Root &root);
  /// Whether anything outside a stretch of `host` may read what `variable` holds after it.
  bool isLiveAfter(const ir::Procedure &host, const Stretch &stretch, const ir::Variable &variable);
  /// Whether a static local holds nothing that a later call of its owner reads.
  bool isScratch(const ir::Storage &storage);

private:
  struct CallSite {
    const ir::Procedure *caller;
    const ir::Stmt *stmt;
    const ir::Call *call;
  };

  const std::vector<CallSite> &callsOf(const ir::Procedure &callee);
  bool hasIn(const ir::Procedure &procedure, llvm::function_ref<bool(const Root &)> chosen);
  bool reads(const ir::ExprPtr &expr, const ir::Procedure &host, const ir::Variable &variable);
  bool isLiveAfter(const CallSite &site, const ir::Variable &variable);
  bool isLiveOnExit(const ir::Procedure &procedure, const ir::Variable &variable);

  const CallGraph &graph_;
  Liveness &liveness_;
  ir::Pool &pool_;
  std::map<const ir::Procedure *, std::unique_ptr<CallRegions>> regions_;
  std::map<const ir::Procedure *, std::vector<CallSite>> sites_;
  std::map<const ir::Storage *, bool> scratch_;
  std::map<std::pair<const ir::Procedure *, const ir::Variable *>, bool> liveOnExit_;
};

} // namespace quern::analysis
