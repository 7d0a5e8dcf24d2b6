#include "plan/tasks/search.h"

#include "ir/part.h"
#include "ir/walk.h"
#include "plan/sequences.h"
#include "plan/tasks/study.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

/// The statements in one study, before those without loops are fused.
constexpr std::size_t LongestStudied = 120;

class GraphFinder {
public:
  GraphFinder(double minWork, analysis::Analysis &analysis, Plan &plan)
      : minWork_(minWork), analysis_(analysis), plan_(plan), atlas_(plan) {}

  /// The sides of a branch that has become a task belong to that task's graph.
  void visit(const TaskLevel &level, const std::multimap<const ir::Stmt *, TaskLevel> &sides) {
    for (const Statements &run : findRuns(*level.block, [&](Code statement) {
           // The tasks work on a stand-in for a variable that does not exist yet.
           return isSelfContained(statement, *level.host) &&
                  llvm::none_of(declaredBy(statement.front()),
                                [](const ir::Variable *own) { return own->storage->escapes; });
         }))
      search(joinChains(run, atlas_), level);
    for (const ir::Stmt &stmt : *level.block)
      for (const auto &[branch, side] : llvm::make_range(sides.equal_range(&stmt)))
        if (atlas_.changing(stmt).empty())
          visit(side, sides);
  }

private:
  [[nodiscard]] bool isPromising(llvm::ArrayRef<Code> statements) {
    const auto hasLoop = [&](Code code) { return atlas_.hasLoop(code); };
    return llvm::count_if(statements, hasLoop) >= 2 &&
           llvm::any_of(statements, [&](Code code) { return atlas_.hasSequentialLoop(code); });
  }

  void search(llvm::ArrayRef<Code> statements, const TaskLevel &level) {
    if (!isPromising(statements))
      return;
    while (!atlas_.hasLoop(statements.front()))
      statements = statements.drop_front();
    while (!atlas_.hasLoop(statements.back()))
      statements = statements.drop_back();
    GraphStudy study;
    if (statements.size() <= LongestStudied)
      study = studyGraph(statements, level, minWork_, atlas_, analysis_);
    if (study.plan)
      atlas_.add(plan_.emplace_back(std::move(*study.plan)));
    else if (study.parts)
      for (const llvm::ArrayRef<Code> part : *study.parts)
        search(part, level);
    else
      searchParts(statements, level);
  }

  /// Leaves out the statements that cannot be tasks, or else cuts in half.
  void searchParts(llvm::ArrayRef<Code> statements, const TaskLevel &level) {
    const auto isTask = [&](Code statement) {
      const auto [entry, added] = canBeTask_.try_emplace(statement.begin());
      if (added)
        entry->second = canBeTask(statement, level, atlas_, analysis_);
      return entry->second;
    };
    if (llvm::all_of(statements, isTask)) {
      search(statements.take_front((statements.size() + 1) / 2), level);
      search(statements.drop_front((statements.size() + 1) / 2), level);
      return;
    }
    while (!statements.empty()) {
      const llvm::ArrayRef<Code> part = statements.take_while(isTask);
      search(part, level);
      statements = statements.drop_front(std::min(part.size() + 1, statements.size()));
    }
  }

  double minWork_;
  analysis::Analysis &analysis_;
  Plan &plan_;
  Atlas atlas_;
  std::map<const ir::Stmt *, bool> canBeTask_;
};

} // namespace

void planGraphs(llvm::ArrayRef<TaskLevel> levels, double minWork, analysis::Analysis &analysis,
                Plan &plan) {
  std::multimap<const ir::Stmt *, TaskLevel> sides;
  for (const TaskLevel &level : levels)
    if (level.branch != nullptr)
      sides.emplace(level.branch, level);
  GraphFinder finder(minWork, analysis, plan);
  // A graph must know those inside its tasks.
  for (const TaskLevel &level : llvm::reverse(levels))
    if (const ir::Part part = ir::orderOf(*level.host); level.branch == nullptr && !part.isLeftOut)
      finder.visit(level, sides);
}

} // namespace quern::plan
