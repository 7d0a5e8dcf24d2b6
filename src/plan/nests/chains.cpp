#include "plan/nests/chains.h"

#include "ir/walk.h"
#include "plan/nests/versions.h"
#include "plan/sequences.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

/// Longer code, with its calls inlined, is studied in halves.
constexpr std::int64_t LongestStudied = 400;

class ChainFinder {
public:
  ChainFinder(const ir::Procedure &host, double minWork, analysis::Analysis &analysis,
              const analysis::Terms &terms)
      : host_(host), minWork_(minWork), analysis_(analysis), terms_(terms) {}

  std::vector<LoopPlan> run(Code block) {
    for (const Statements &statements : findRuns(block, isPlain))
      search(statements);
    return std::move(plans_);
  }

private:
  /// Whether control goes straight through it, and it is not sure to have effects.
  static bool isPlain(Code statement) {
    bool plain =
        declaredBy(statement.front()).empty() && llvm::all_of(statement, [](const ir::Stmt &stmt) {
          const auto *call = stmt.as<ir::CallStmt>();
          return stmt.as<ir::Assign>() || stmt.as<ir::Loop>() || stmt.as<ir::If>() ||
                 (call != nullptr && call->call->as<ir::Call>() != nullptr &&
                  analysis::isKnown(*call->call->as<ir::Call>()));
        });
    ir::forEachStmt(statement, [&](const ir::Stmt &stmt) {
      plain &= !stmt.as<ir::Goto>() && !stmt.as<ir::Return>() && !stmt.as<ir::Label>();
    });
    return plain;
  }

  bool hasLoop(Code code) {
    return llvm::any_of(code, [&](const ir::Stmt &stmt) {
      const auto *statement = stmt.as<ir::CallStmt>();
      const auto *call = statement != nullptr ? statement->call->as<ir::Call>() : nullptr;
      if (call != nullptr && analysis::isKnown(*call) && loops_.try_emplace(call->target).second)
        loops_[call->target] = hasLoop(call->target->body);
      return stmt.as<ir::Loop>() != nullptr || (call != nullptr && loops_[call->target]) ||
             llvm::any_of(ir::blocks(stmt),
                          [&](const ir::Block *inner) { return hasLoop(*inner); });
    });
  }

  /// Tries them all. Otherwise it cuts them where two neighbours do not line up, or else in half.
  void search(llvm::ArrayRef<Code> statements) {
    std::vector<Code> loops;
    llvm::copy_if(statements, std::back_inserter(loops),
                  [&](Code statement) { return hasLoop(statement); });
    if (loops.size() < 2 || adopt(loops))
      return;
    llvm::ArrayRef<Code> rest = loops;
    for (std::size_t length = 1; length <= rest.size() && loops.size() > 2; ++length) {
      if (length < rest.size() && linesUp(rest.slice(length - 1, 2)))
        continue;
      adoptParts(rest.take_front(length));
      rest = rest.drop_front(std::exchange(length, 0));
    }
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
    if (!added || analysis_.graph().summarize(code).size > LongestStudied)
      return entry->second;
    LoopPlan chain = planSequence(host_, code, analysis_.pool());
    chain.action = Action::Tiled;
    chain.minWork = minWork_;
    entry->second =
        planVersion(chain, {.rewritten = chain.loop, .statements = code}, analysis_, terms_);
    return entry->second;
  }

  const ir::Procedure &host_;
  double minWork_;
  analysis::Analysis &analysis_;
  const analysis::Terms &terms_;
  std::map<const ir::Procedure *, bool> loops_;
  std::map<std::pair<const ir::Stmt *, const ir::Stmt *>, Versions> studies_;
  std::vector<LoopPlan> plans_;
};

} // namespace

std::vector<LoopPlan> planChains(const ir::Procedure &host, const ir::Block &block, double minWork,
                                 analysis::Analysis &analysis, const analysis::Terms &terms) {
  return ChainFinder(host, minWork, analysis, terms).run(block);
}

} // namespace quern::plan
