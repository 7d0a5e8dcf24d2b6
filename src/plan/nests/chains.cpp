#include "plan/nests/chains.h"

#include "analysis/program/clocks.h"
#include "ir/walk.h"
#include "plan/nests/exits.h"
#include "plan/nests/versions.h"
#include "plan/sequences.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

/// Longer code, with its calls inlined, is studied in halves.
constexpr std::int64_t LongestStudied = 400;

/// A copy with a branch in the place of each `if (c) goto` to a label further on.
ir::Block withoutSkips(Code code) {
  ir::Block result;
  for (; !code.empty(); code = code.drop_front()) {
    const auto *branch = std::get_if<ir::If>(&result.emplace_back(code.front()).node);
    const auto *jump = branch != nullptr && branch->otherwise.empty() && branch->then.size() == 1
                           ? branch->then.front().as<ir::Goto>()
                           : nullptr;
    const Code skipped = code.drop_front().take_until([&](const ir::Stmt &stmt) {
      return jump == nullptr || (stmt.as<ir::Label>() && stmt.as<ir::Label>()->id == jump->target);
    });
    if (jump != nullptr && skipped.size() + 1 < code.size()) {
      result.back().node = ir::If{branch->condition, {}, withoutSkips(skipped)};
      code = code.drop_front(skipped.size());
    }
  }
  return result;
}

std::vector<ir::LabelId> jumpsOf(const ir::Stmt &stmt) {
  if (const auto *opaque = stmt.as<ir::OpaqueStmt>())
    return opaque->jumps;
  return stmt.as<ir::Goto>() != nullptr ? std::vector{stmt.as<ir::Goto>()->target}
                                        : std::vector<ir::LabelId>{};
}

/// The labels that a jump from further on leads to.
std::set<ir::LabelId> findHeads(Code block) {
  std::set<ir::LabelId> passed;
  std::set<ir::LabelId> heads;
  ir::forEachStmt(block, [&](const ir::Stmt &stmt) {
    if (const auto *label = stmt.as<ir::Label>())
      passed.insert(label->id);
    for (const ir::LabelId target : jumpsOf(stmt))
      if (passed.contains(target))
        heads.insert(target);
  });
  return heads;
}

/// Whether a jump from elsewhere in `body` leads into `code`.
bool isEntered(Code code, Code body) {
  std::set<ir::LabelId> labels;
  std::set<const ir::Stmt *> own;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    own.insert(&stmt);
    if (const auto *label = stmt.as<ir::Label>())
      labels.insert(label->id);
  });
  bool found = false;
  ir::forEachStmt(labels.empty() ? Code() : body, [&](const ir::Stmt &stmt) {
    found |= !own.contains(&stmt) &&
             llvm::any_of(jumpsOf(stmt), [&](ir::LabelId id) { return labels.contains(id); });
  });
  return found;
}

/// Whether `code` has a jump to one of the statements after it.
bool skipsInto(Code code, Code after) {
  bool found = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *jump = stmt.as<ir::Goto>())
      found |= llvm::any_of(after, [&](const ir::Stmt &other) {
        return other.as<ir::Label>() != nullptr && other.as<ir::Label>()->id == jump->target;
      });
  });
  return found;
}

class ChainFinder {
public:
  ChainFinder(const ir::Procedure &host, double minWork, analysis::Analysis &analysis,
              const analysis::Terms &terms)
      : host_(host), minWork_(minWork), analysis_(analysis), terms_(terms) {}

  std::vector<LoopPlan> run(Code block) {
    // A C statement that has no span may declare something that a jump cannot pass.
    const bool bridges = host_.source->language == ir::Language::Fortran;
    // No chain can span the head of a loop of jumps.
    const std::set<ir::LabelId> heads = findHeads(block);
    const auto isHead = [&](const ir::Stmt &stmt) {
      return stmt.as<ir::Label>() != nullptr && heads.contains(stmt.as<ir::Label>()->id);
    };
    const auto joins = [&](Code code) { return isPlain(code) && llvm::none_of(code, isHead); };
    for (const Statements &statements : findRuns(block, joins, bridges))
      search(statements);
    return std::move(plans_);
  }

private:
  /// Whether it is not sure to have effects that a chain cannot keep in order, or to leave.
  static bool isPlain(Code statement) {
    return llvm::all_of(statement, [](const ir::Stmt &stmt) {
      if (const auto *alone = stmt.as<ir::CallStmt>()) {
        const auto *call = alone->call->as<ir::Call>();
        return call != nullptr && (analysis::isKnown(*call) || analysis::readsClock(*call));
      }
      return stmt.as<ir::Assign>() || stmt.as<ir::Loop>() || stmt.as<ir::If>() ||
             stmt.as<ir::Output>() || stmt.as<ir::Label>();
    });
  }

  /// How deep its loops go, with those of its callees.
  int depthOf(Code code) {
    int deepest = 0;
    for (const ir::Stmt &stmt : code) {
      const auto *statement = stmt.as<ir::CallStmt>();
      const auto *call = statement != nullptr ? statement->call->as<ir::Call>() : nullptr;
      if (call != nullptr && analysis::isKnown(*call)) {
        if (depths_.try_emplace(call->target).second)
          depths_[call->target] = depthOf(call->target->body);
        deepest = std::max(deepest, depths_[call->target]);
      }
      for (const ir::Block *inner : ir::blocks(stmt))
        deepest = std::max(deepest, depthOf(*inner) + (stmt.as<ir::Loop>() != nullptr ? 1 : 0));
    }
    return deepest;
  }

  /// Tries them all. Otherwise it cuts them where two neighbouring sweeps do not line up.
  void search(llvm::ArrayRef<Code> statements) {
    run_ = {statements.front().begin(), statements.back().end()};
    std::vector<Code> loops;
    llvm::copy_if(statements, std::back_inserter(loops), [&](Code statement) {
      return statement.front().span && declaredBy(statement.front()).empty() &&
             depthOf(statement) > 0;
    });
    if (loops.size() < 2 || adopt(loops))
      return;
    // A single loop among nests is likely to set the boundary of the one before it.
    for (const llvm::ArrayRef<Code> part : cut(loops, 2))
      if (!adoptMost(part))
        for (const llvm::ArrayRef<Code> smaller : cut(part, 1))
          if (!adoptMost(smaller))
            adoptParts(smaller);
  }

  /// A sweep has loops at least `depth` deep.
  std::vector<llvm::ArrayRef<Code>> cut(llvm::ArrayRef<Code> loops, int depth) {
    std::vector<llvm::ArrayRef<Code>> parts;
    const Code *begin = loops.begin();
    const Code *sweep = nullptr;
    for (const Code &next : loops) {
      if (depthOf(next) < depth)
        continue;
      if (sweep != nullptr && !linesUp({sweep, &next + 1}))
        parts.emplace_back(std::exchange(begin, &next), &next);
      sweep = &next;
    }
    parts.emplace_back(begin, loops.end());
    return parts;
  }

  /// As `adopt`. What is in the way is often the last of them or the first, such as a report.
  bool adoptMost(llvm::ArrayRef<Code> loops) {
    if (loops.size() < 2 || adopt(loops))
      return true;
    for (const llvm::ArrayRef<Code> most :
         {loops.drop_back(), loops.drop_front(), loops.drop_front().drop_back()})
      if (most.size() > 1 && study(most).version)
        return adopt(most);
    return false;
  }

  void adoptParts(llvm::ArrayRef<Code> loops) {
    if (loops.size() < 2 || adopt(loops))
      return;
    adoptParts(loops.take_front((loops.size() + 1) / 2));
    adoptParts(loops.drop_front((loops.size() + 1) / 2));
  }

  bool linesUp(llvm::ArrayRef<Code> loops) {
    const Versions &found = study(loops);
    return found.version || found.linesUp;
  }

  /// Returns whether there is nothing more to find among them.
  bool adopt(llvm::ArrayRef<Code> loops) {
    Versions &found = study(loops);
    if (found.version)
      plans_.push_back(std::move(*found.version));
    return found.version || found.linesUp;
  }

  /// From the first of them to the last, with the statements between.
  Versions &study(llvm::ArrayRef<Code> loops) {
    const Code code(loops.front().begin(), loops.back().end());
    const auto [entry, added] = studies_.try_emplace({code.begin(), code.end()});
    // A chain that a skip leaves would run only when nothing is skipped.
    Versions &found = entry->second;
    if (!added || analysis_.graph().summarize(code).size > LongestStudied ||
        skipsInto(code, {code.end(), run_.end()}) || isEntered(code, host_.body))
      return found;
    found = study(code, withoutSkips(code), nullptr);
    // Where an exit depends on the sweeps, a test can rule it out in some steps at most.
    const Code longer = withStartingValues(code);
    const ir::Block plain = withoutSkips(longer);
    for (const auto [position, stmt] : llvm::enumerate(plain))
      if (!found.linesUp && isExit(stmt)) {
        ir::Block copy = plain;
        const ir::Variable *stops = disarmExit(copy, position, host_, analysis_.pool());
        if (Versions sampled = study(longer, std::move(copy), stops); sampled.version)
          return found = std::move(sampled);
      }
    return found;
  }

  Versions study(Code code, ir::Block copy, const ir::Variable *stops) {
    LoopPlan chain = planSequence(host_, code, analysis_.pool(), std::move(copy), stops);
    chain.action = Action::Tiled;
    chain.minWork = minWork_;
    return planVersion(chain, {.rewritten = chain.loop, .statements = code}, analysis_, terms_);
  }

  /// Starts with the first assignment of a constant among the assignments just before `code`.
  [[nodiscard]] Code withStartingValues(Code code) const {
    const ir::Stmt *begin = code.begin();
    for (Code earlier(run_.begin(), begin); !earlier.empty() && earlier.back().as<ir::Assign>();) {
      const ir::Stmt &stmt = earlier.back();
      earlier = earlier.drop_back();
      const bool isFirstOfItsText = stmt.span && (earlier.empty() || !earlier.back().span ||
                                                  earlier.back().span->begin != stmt.span->begin);
      if (isFirstOfItsText && isConstant(stmt.as<ir::Assign>()->value))
        begin = &stmt;
    }
    return {begin, code.end()};
  }

  const ir::Procedure &host_;
  double minWork_;
  analysis::Analysis &analysis_;
  const analysis::Terms &terms_;
  /// The one that is being searched.
  Code run_;
  std::map<const ir::Procedure *, int> depths_;
  std::map<std::pair<const ir::Stmt *, const ir::Stmt *>, Versions> studies_;
  std::vector<LoopPlan> plans_;
};

} // namespace

std::vector<LoopPlan> planChains(const ir::Procedure &host, const ir::Block &block, double minWork,
                                 analysis::Analysis &analysis, const analysis::Terms &terms) {
  return terms.localizes ? ChainFinder(host, minWork, analysis, terms).run(block)
                         : std::vector<LoopPlan>{};
}

} // namespace quern::plan
