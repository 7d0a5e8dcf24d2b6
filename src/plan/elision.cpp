#include "plan/elision.h"

#include "analysis/execution/trace.h"
#include "analysis/program/liveness.h"
#include "ir/build.h"
#include "ir/variables.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::plan {
namespace {

using llvm::StringRef;

struct Refusal {
  std::string clause;
  ir::Location where;
};

const ir::Construct *constructOf(const ir::Stmt &stmt) {
  const auto *opaque = stmt.as<ir::OpaqueStmt>();
  return opaque != nullptr && opaque->construct ? &*opaque->construct : nullptr;
}

/// Visits the constructs in `code`, at any depth.
void forEachConstruct(const ir::Block &code,
                      llvm::function_ref<void(const ir::Stmt &, const ir::Construct &)> visit) {
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const ir::Construct *construct = constructOf(stmt)) {
      visit(stmt, *construct);
      forEachConstruct(construct->body, visit);
    }
  });
}

const ir::Stmt *loopOf(const ir::Construct &construct) {
  const auto loop = llvm::find_if(
      construct.body, [](const ir::Stmt &stmt) { return stmt.as<ir::Loop>() != nullptr; });
  return loop != construct.body.end() ? &*loop : nullptr;
}

bool isSections(const ir::Construct &construct) {
  return construct.directive.ends_with("sections");
}

bool synchronizes(const ir::Construct &construct) {
  return llvm::is_contained({"critical", "atomic", "ordered"}, construct.directive);
}

ir::ExprPtr renamed(const ir::ExprPtr &expr, const ir::Variable *from, const ir::Variable *to) {
  ir::Expr result =
      *ir::mapOperands(expr, [&](const ir::ExprPtr &part) { return renamed(part, from, to); });
  if (auto *ref = std::get_if<ir::Ref>(&result.node); ref != nullptr && ref->variable == from)
    ref->variable = to;
  return ir::make(result.type, result.node);
}

/// Whether each statement that sets `variable` builds on its value.
bool onlyUpdates(const ir::Block &code, const ir::Variable *variable, bool isTested = false) {
  return llvm::all_of(code, [&](const ir::Stmt &stmt) {
    const auto isIt = [&](const ir::ExprPtr &expr) {
      return expr->as<ir::Ref>() != nullptr && expr->as<ir::Ref>()->variable == variable;
    };
    bool isPassed = false;
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      const auto *call = expr->as<ir::Call>();
      const auto *unary = expr->as<ir::Unary>();
      isPassed |= (call != nullptr && llvm::any_of(call->arguments, isIt)) ||
                  (unary != nullptr && unary->op == ir::UnaryOp::Address && isIt(unary->operand));
    });
    const auto *assign = stmt.as<ir::Assign>();
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    const auto *branch = stmt.as<ir::If>();
    const bool tests = isTested || (branch != nullptr && ir::mentions(branch->condition, variable));
    return !isPassed && (opaque == nullptr || llvm::none_of(opaque->writes, isIt)) &&
           (assign == nullptr || !isIt(assign->target) || isTested ||
            ir::mentions(assign->value, variable)) &&
           llvm::all_of(ir::blocks(stmt), [&](const ir::Block *block) {
             return onlyUpdates(*block, variable, tests);
           });
  });
}

class Study {
public:
  explicit Study(ir::Program &program) : program_(program) {}

  void run() {
    for (const ir::Procedure &procedure : program_.procedures)
      noteCallees(procedure.body);
    for (const ir::Procedure &procedure : program_.procedures)
      forEachConstruct(procedure.body, [&](const ir::Stmt &stmt, const ir::Construct &construct) {
        check(stmt, construct);
      });
    if (sizesTeam_ || names("omp_set_num_threads"))
      if (replicates_.file != nullptr || names("omp_get_thread_num"))
        throw Refusal{"the program chooses its number of threads", replicates_};
    findSections();
    trustLoops();
    for (ir::Procedure &procedure : program_.procedures)
      if (flatten(procedure.body, procedure))
        ir::listVariables(procedure);
    checkOriginals();
  }

  Elision result;

private:
  /// A variable of which the construct that ends at a marker has its own.
  struct Original {
    const ir::Procedure *host;
    std::string marker;
    const ir::Variable *variable;
    const ir::Variable *copy;
    ir::Location where;
  };

  void noteCallees(const ir::Block &code) {
    ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        if (const auto *call = expr->as<ir::Call>())
          callees_.insert(call->name);
        else if (const auto *named = expr->as<ir::ProcedureRef>())
          callees_.insert(named->name);
      });
      if (const ir::Construct *construct = constructOf(stmt))
        noteCallees(construct->body);
    });
  }

  [[nodiscard]] bool names(StringRef prefix) const {
    return llvm::any_of(callees_, [&](StringRef symbol) { return symbol.starts_with(prefix); });
  }

  void check(const ir::Stmt &stmt, const ir::Construct &construct) {
    result.constructs.emplace(*stmt.location.file, stmt.location.line);
    for (const StringRef word : llvm::split(construct.directive, ' '))
      if (!llvm::is_contained({"parallel", "do", "simd", "sections", "section", "single", "master",
                               "workshare", "critical", "atomic", "ordered", "barrier", "flush"},
                              word))
        throw Refusal{"it has a " + construct.directive + " construct", stmt.location};
    if (const ir::Stmt *loop = loopOf(construct);
        loop && StringRef(construct.directive).contains("do"))
      result.shared.emplace(*loop->location.file, loop->location.line);
    if (construct.directive == "parallel")
      replicates_ = stmt.location;
    flushes_ |= construct.directive == "flush";
    for (const ir::Clause &clause : construct.clauses) {
      sizesTeam_ |= clause.name == "num_threads";
      if (clause.name == "default" && StringRef(clause.modifier).contains("private"))
        throw Refusal{"it has default(" + clause.modifier + ")", stmt.location};
      if (llvm::any_of(clause.arguments, ir::hasCall))
        throw Refusal{"a clause calls a function", stmt.location};
    }
  }

  void findSections() {
    std::set<const ir::Stmt *> nested;
    for (const ir::Procedure &procedure : program_.procedures)
      forEachConstruct(procedure.body, [&](const ir::Stmt &stmt, const ir::Construct &construct) {
        if (!isSections(construct))
          return;
        forEachConstruct(construct.body, [&](const ir::Stmt &inner, const ir::Construct &its) {
          if (isSections(its))
            nested.insert({&stmt, &inner});
        });
        if (nested.contains(&stmt))
          return;
        std::set<std::string> &names = result.sections[{*stmt.location.file, stmt.location.line}];
        result.shared.emplace(*stmt.location.file, stmt.location.line);
        ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
          if (const auto *ref = expr->as<ir::Ref>();
              ref != nullptr && procedure.source->language == ir::Language::Fortran &&
              ir::mayBeUndeclared(*ref->variable) && !ref->variable->origin &&
              !ref->variable->bornAt)
            names.insert(ref->variable->name);
        });
        for (const ir::Clause &clause : construct.clauses)
          if (clause.name == "private")
            for (const ir::Variable *own : clause.variables)
              names.erase(own->name);
      });
  }

  /// Threads that know their numbers, or that wait for each other, may keep a dependence.
  void trustLoops() {
    const bool anyWaits = flushes_ || names("omp_get_thread_num") || names("omp_set_lock") ||
                          names("omp_set_nest_lock") || names("omp_test_");
    bool isAnyOrphaned = false;
    for (const ir::Procedure &procedure : program_.procedures)
      ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
        const ir::Construct *construct = constructOf(stmt);
        isAnyOrphaned |= construct != nullptr && !construct->directive.starts_with("parallel");
      });
    for (const ir::Procedure &procedure : program_.procedures)
      forEachConstruct(procedure.body, [&](const ir::Stmt &stmt, const ir::Construct &construct) {
        if (construct.directive.starts_with("parallel do"))
          trust(construct, loopOf(construct), anyWaits, isAnyOrphaned);
        else if (construct.directive == "parallel sections" &&
                 result.sections.contains({*stmt.location.file, stmt.location.line}))
          trust(construct, &stmt, anyWaits, isAnyOrphaned);
      });
  }

  void trust(const ir::Construct &construct, const ir::Stmt *loop, bool waits,
             bool calleesMayWait) {
    forEachConstruct(construct.body, [&](const ir::Stmt &, const ir::Construct &inner) {
      waits |= synchronizes(inner);
    });
    const auto noteCalls = [&](const ir::Block &code) {
      ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
        waits |= calleesMayWait && llvm::any_of(ir::operands(stmt), ir::hasCall);
      });
    };
    noteCalls(construct.body);
    forEachConstruct(construct.body,
                     [&](const ir::Stmt &, const ir::Construct &inner) { noteCalls(inner.body); });
    analysis::LoopHint hint;
    bool isConditional = false;
    for (const ir::Clause &clause : construct.clauses) {
      isConditional |= clause.name == "if";
      for (const ir::Variable *variable : clause.variables) {
        if (clause.name != "shared")
          (isCopied(variable, clause, construct) ? hint.copied : hint.reduced)
              .insert(variable->name);
        if (clause.name == "firstprivate")
          hint.initialized.insert(variable->name);
      }
    }
    hint.isIndependent = !waits;
    if (loop != nullptr && !isConditional)
      result.loops[{*loop->location.file, loop->location.line}] = hint;
  }

  /// Puts the statements of each construct in its place, with copies of its private variables.
  bool flatten(ir::Block &block, const ir::Procedure &host) {
    bool hasChanged = false;
    ir::Block flat;
    for (ir::Stmt &stmt : block) {
      for (const ir::Block *inner : ir::blocks(stmt))
        hasChanged |= flatten(const_cast<ir::Block &>(*inner), host);
      if (constructOf(stmt) == nullptr) {
        flat.push_back(std::move(stmt));
        continue;
      }
      hasChanged = true;
      ir::Construct construct = *constructOf(stmt);
      const std::size_t firstInner = originals_.size();
      flatten(construct.body, host);
      const std::string marker = "end of construct " + std::to_string(++markers_);
      for (const ir::Clause &clause : construct.clauses)
        for (const ir::Variable *variable : clause.variables) {
          if (clause.name == "reduction" && !onlyUpdates(construct.body, variable))
            throw Refusal{"its reduction of '" + variable->name + "' is no plain update",
                          stmt.location};
          if (!isCopied(variable, clause, construct))
            continue;
          if (clause.name == "firstprivate")
            flat.push_back(ir::statement(ir::OpaqueStmt{"a copy", {ir::ref(variable)}}));
          const ir::Variable *copy = giveCopy(*variable, construct.body, host);
          for (Original &inner : llvm::drop_begin(originals_, firstInner))
            inner.variable = inner.variable == variable ? copy : inner.variable;
          originals_.push_back({&host, marker, variable, copy, stmt.location});
        }
      llvm::move(construct.body, std::back_inserter(flat));
      flat.push_back(ir::statement(ir::Comment{marker}));
    }
    block = std::move(flat);
    return hasChanged;
  }

  static bool isCopied(const ir::Variable *variable, const ir::Clause &clause,
                       const ir::Construct &construct) {
    return (clause.name == "private" || clause.name == "firstprivate") &&
           llvm::none_of(construct.clauses, [&](const ir::Clause &other) {
             return (other.name == "lastprivate" || other.name == "copyprivate") &&
                    llvm::is_contained(other.variables, variable);
           });
  }

  const ir::Variable *giveCopy(const ir::Variable &variable, ir::Block &body,
                               const ir::Procedure &host) {
    ir::Variable &copy = program_.variables.emplace_back(variable);
    copy.storage = &program_.storages.emplace_back(ir::Storage{.owner = &host});
    ir::editEachStmt(body, [&](ir::Stmt &stmt) {
      stmt = ir::mapOperands(std::move(stmt), [&](const ir::ExprPtr &expr) {
        return renamed(expr, &variable, &copy);
      });
      if (auto *loop = std::get_if<ir::Loop>(&stmt.node); loop && loop->index == &variable)
        loop->index = &copy;
    });
    return &copy;
  }

  /// Follows a dummy argument to its callers.
  bool isLive(const ir::Procedure &host, const ir::Stmt &after, const ir::Variable &variable,
              const analysis::CallGraph &graph, analysis::Liveness &liveness, int depth = 0) const {
    constexpr int Deepest = 8;
    const auto dummy = llvm::find(host.dummies, &variable);
    if (dummy == host.dummies.end() || !ir::isBorrowed(*variable.storage))
      return liveness.isLiveAfter(host, {after, {}}, variable, true);
    if (depth == Deepest || variable.storage->escapes || graph.hasUnknownCallers(host) ||
        liveness.isLiveOnEntry(host, variable))
      return true;
    const auto reads = [&](const ir::ExprPtr &operand) {
      return liveness.reads(operand, variable);
    };
    bool found = liveness.searchAfter(host, {after, {}}, variable, reads).read;
    for (const ir::Procedure &caller : program_.procedures)
      ir::forEachStmt(caller.body, [&](const ir::Stmt &stmt) {
        ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
          const auto *call = expr->as<ir::Call>();
          if (found || call == nullptr || call->target != &host)
            return;
          const ir::ExprPtr &actual = call->arguments[dummy - host.dummies.begin()];
          const auto *ref = actual->as<ir::Ref>();
          found = ref != nullptr &&
                  (stmt.as<ir::CallStmt>() == nullptr || liveness.reads(expr, *ref->variable) ||
                   isLive(caller, stmt, *ref->variable, graph, liveness, depth + 1));
        });
      });
    return found;
  }

  void checkOriginals() const {
    const analysis::CallGraph graph(program_);
    analysis::Liveness liveness(graph);
    std::map<std::string, const ir::Stmt *> markers;
    std::set<const ir::Variable *> used;
    for (const ir::Procedure &procedure : program_.procedures)
      ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
        if (const auto *comment = stmt.as<ir::Comment>())
          markers[comment->text] = &stmt;
        ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
          if (const auto *ref = expr->as<ir::Ref>())
            used.insert(ref->variable);
        });
      });
    for (const auto &[host, marker, variable, copy, where] : originals_) {
      const ir::Storage &storage = *variable->storage;
      // The construct would free its copy of an allocatable array.
      if (!variable->unmodelled.empty() || (variable->origin && variable->isArray()))
        throw Refusal{"its private '" + variable->name + "' is no plain variable", where};
      const bool isUsed =
          ir::isBorrowed(storage) || graph.isVisibleOutside(storage) ||
          llvm::any_of(used, [&](const ir::Variable *other) {
            return analysis::Extent::of(*other).overlaps(analysis::Extent::of(*variable));
          });
      if (isUsed && (storage.escapes || graph.summary(*host).written.contains(copy)) &&
          isLive(*host, *markers.at(marker), *variable, graph, liveness))
        throw Refusal{"the original of its private '" + variable->name + "' may be read later",
                      where};
    }
  }

  ir::Program &program_;
  std::set<std::string> callees_;
  std::vector<Original> originals_;
  int markers_ = 0;
  bool sizesTeam_ = false;
  bool flushes_ = false;
  /// A construct all of whose statements each thread runs.
  ir::Location replicates_;
};

} // namespace

Elision studyElision(ir::Program &program) {
  Study study(program);
  try {
    study.run();
    return std::move(study.result);
  } catch (const Refusal &refusal) {
    return {refusal.clause, refusal.where};
  }
}

} // namespace quern::plan
