#include "analysis/program/readers.h"

#include "analysis/execution/trace.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// The memory that a variable may stand for, other than what code outside the IR provides.
std::vector<Extent> extentsOf(const ir::Variable &variable, const CallGraph &graph) {
  constexpr std::int64_t End = std::numeric_limits<std::int64_t>::max();
  if (!ir::isBorrowed(*variable.storage))
    return {Extent::of(variable)};
  std::vector<Extent> extents;
  for (const Target &target : graph.targets(variable).known) {
    const bool isMember = variable.storage->kind == ir::StorageKind::Dummy && target.offset;
    const auto bytes = ir::constantBytes(variable);
    const std::int64_t begin = isMember ? *target.offset : 0;
    extents.push_back(
        {target.storage, begin, isMember && bytes && !variable.isArray() ? begin + *bytes : End});
  }
  return extents;
}

class Search {
public:
  Search(const Stretch &stretch, llvm::ArrayRef<const ir::Variable *> names, const CallGraph &graph,
         Liveness &liveness)
      : names_(names), graph_(graph), liveness_(liveness) {
    ir::forEachStmt(stretch.inside, [&](const ir::Stmt &stmt) { skipped_.insert(&stmt); });
  }

  bool readsAfter(const ir::Procedure &host, const Stretch &stretch) {
    // A dummy that may be anything may be the array.
    const auto isUnbound = [&](const ir::Variable *variable) {
      return variable->storage->kind == ir::StorageKind::Dummy && !host.takesValues &&
             graph_.targets(*variable).anywhere;
    };
    if (llvm::any_of(host.variables, isUnbound) || !host.unmodelled.empty())
      return true;
    // No assignment overwrites it all.
    const ir::Variable whole;
    const Liveness::Reach reach = liveness_.searchAfter(
        host, stretch, whole, [&](const ir::ExprPtr &expr) { return reads(expr); });
    return reach.read || (reach.exit && readsAfterReturn(host));
  }

  /// A handler of signals or of the program's end may run at any time.
  bool unknownCodeReads() {
    return llvm::any_of(graph_.topDown(), [&](const ir::Procedure *procedure) {
      return graph_.hasUnknownCallers(*procedure) && reads(*procedure);
    });
  }

private:
  bool readsAfterReturn(const ir::Procedure &callee) {
    if (!left_.insert(&callee).second || callee.kind == ir::ProcedureKind::Main)
      return false;
    bool found = graph_.hasUnknownCallers(callee);
    for (const ir::Procedure *caller : graph_.topDown())
      ir::forEachStmt(caller->body, [&](const ir::Stmt &stmt) {
        if (found || !calls(stmt, callee))
          return;
        // Any other statement may go on to anywhere.
        const bool fallsThrough = stmt.as<ir::CallStmt>() || stmt.as<ir::Assign>();
        found = reads(stmt) || readsAfter(*caller, {stmt}) ||
                (!fallsThrough && (reads(*caller) || readsAfterReturn(*caller)));
      });
    return found;
  }

  static bool calls(const ir::Stmt &stmt, const ir::Procedure &callee) {
    bool found = false;
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      found |= expr->as<ir::Call>() != nullptr && expr->as<ir::Call>()->target == &callee;
    });
    return found;
  }

  bool readsOperands(const ir::ExprPtr &expr) {
    return llvm::any_of(ir::operands(*expr), [&](const ir::ExprPtr &part) { return reads(part); });
  }

  bool reads(const ir::ExprPtr &expr) {
    if (const auto *ref = expr->as<ir::Ref>())
      return readsOperands(expr) || llvm::any_of(names_, [&](const ir::Variable *name) {
               return mayMeet(*ref->variable, *name, graph_);
             });
    const auto *call = expr->as<ir::Call>();
    if (call == nullptr || call->target == nullptr)
      return readsOperands(expr);
    // What the callee does with its dummies is in its own text.
    return reads(*call->target) || llvm::any_of(call->arguments, [&](const ir::ExprPtr &argument) {
             return argument->as<ir::Ref>() != nullptr && isKnown(*call) &&
                            !call->target->takesValues &&
                            llvm::none_of(call->target->dummies, isUnmodelled)
                        ? readsOperands(argument)
                        : reads(argument);
           });
  }

  static bool isUnmodelled(const ir::Variable *dummy) {
    return !dummy->unmodelled.empty() || dummy->storage->escapes;
  }

  bool reads(const ir::Stmt &top) {
    bool found = false;
    ir::forEachStmt(top, [&](const ir::Stmt &stmt) {
      if (found || skipped_.contains(&stmt))
        return;
      found = llvm::any_of(evaluated(stmt), [&](const ir::ExprPtr &expr) { return reads(expr); });
    });
    return found;
  }

  /// The search ends at the first read, so a procedure that has been seen has none.
  bool reads(const ir::Procedure &procedure) {
    return entered_.insert(&procedure).second &&
           llvm::any_of(procedure.body, [&](const ir::Stmt &stmt) { return reads(stmt); });
  }

  llvm::ArrayRef<const ir::Variable *> names_;
  const CallGraph &graph_;
  Liveness &liveness_;
  std::set<const ir::Stmt *> skipped_;
  std::set<const ir::Procedure *> entered_;
  std::set<const ir::Procedure *> left_;
};

} // namespace

bool mayMeet(const ir::Variable &a, const ir::Variable &b, const CallGraph &graph) {
  const std::vector<Extent> others = extentsOf(b, graph);
  return llvm::any_of(extentsOf(a, graph), [&](const Extent &one) {
    return llvm::any_of(others, [&](const Extent &other) { return one.overlaps(other); });
  });
}

bool mayBeReadAfter(const ir::Procedure &host, const Stretch &stretch,
                    llvm::ArrayRef<const ir::Variable *> names, const CallGraph &graph,
                    Liveness &liveness) {
  const auto isExposed = [&](const Target &target) {
    const ir::Storage &storage = *target.storage;
    return storage.escapes || graph.isHandedOut(storage) || graph.isVisibleOutside(storage);
  };
  for (const ir::Variable *name : names)
    if (const Targets targets = graph.targets(*name);
        targets.anywhere || targets.known.empty() || llvm::any_of(targets.known, isExposed))
      return true;
  Search search(stretch, names, graph, liveness);
  return search.unknownCodeReads() || search.readsAfter(host, stretch);
}

} // namespace quern::analysis
