#include "plan/tasks/study.h"

#include "analysis/loops/overlap.h"
#include "ir/walk.h"
#include "plan/outlining.h"
#include "plan/tasks/nesting.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace quern::plan {
namespace {

using analysis::Macrotask;
using analysis::Step;
using analysis::TaskId;

/// A task's data comes from another thread's cache, and its cost is only an estimate.
constexpr double GainFactor = 2;
/// With this many long tasks, a thread that does nothing but hand them out may be worth having.
constexpr std::ptrdiff_t ManyTasks = 4;

class Student {
public:
  Student(llvm::ArrayRef<Code> statements, const TaskLevel &level, double minWork, Atlas &atlas,
          analysis::Analysis &analysis)
      : statements_(statements), level_(level), atlas_(atlas), analysis_(analysis),
        plan_(planSequence(*level.host, {statements.front().begin(), statements.back().end()},
                           analysis.pool())),
        nesting_(plan_, atlas) {
    plan_.action = Action::Scheduled;
    plan_.minWork = minWork;
    for (const Code statement : statements)
      addTasks(statement, std::nullopt, true);
  }

  GraphStudy run() {
    std::vector<llvm::ArrayRef<Code>> parts;
    const bool isSound = study([&](const analysis::LoopContext &context) {
      weigh(context.domains);
      parts = findOverlaps();
      const bool isWhole = parts.size() == 1 && parts.front().size() == statements_.size();
      if (isWhole)
        nesting_.survey(graph_.tasks, context);
      return isWhole;
    });
    if (!isSound)
      return {};
    if (!plan_.graph)
      return {.parts = std::move(parts)};
    if (graph_.tasks.size() > runtime::MaxTasks || !canOutline())
      return {};
    nesting_.settle(graph_);
    chooseScheduler();
    // What runs once can afford to find out that it is short.
    if (!level_.isRepeated && llvm::any_of(graph_.work, [](auto &cost) { return cost.isGuessed; }))
      plan_.minWork = std::min(plan_.minWork, 1.0);
    graph_.leastGain = GainFactor * plan_.minWork;
    if (level_.isRepeated)
      facts().cost = std::move(sureWork_);
    facts().cost.perIteration.reset();
    plan_.graph = std::move(graph_);
    return {.plan = std::move(plan_)};
  }

  bool isFit() {
    return study([](const analysis::LoopContext &) { return true; }) && canOutline();
  }

private:
  analysis::LoopFacts &facts() {
    return plan_.facts.value(); // NOLINT(*-unchecked-optional-access)
  }

  bool canOutline() {
    const auto isArray = [](const analysis::Sharing &sharing) { return !sharing.isScalar; };
    return llvm::count_if(facts().sharings, isArray) <= runtime::MaxTasks &&
           !planOutlining(plan_, facts(), analysis_.graph());
  }

  /// `isWanted` sees the tasks' order, and says whether the graph is worth finishing.
  bool study(llvm::function_ref<bool(const analysis::LoopContext &)> isWanted) {
    analysis::Finding finding = analysis_.studyTasks(
        *level_.host, *plan_.loop, plan_.rewritten->statements, level_.terms,
        [&](std::vector<analysis::Root> &roots, const analysis::LoopContext &context) {
          orderTasks(graph_.tasks, roots, context);
          if (!isWanted(context))
            return;
          plan_.graph.emplace();
          separateRoots(roots, std::vector<bool>(roots.size()), context);
        });
    auto *found = std::get_if<analysis::LoopFacts>(&finding);
    if (found != nullptr)
      plan_.facts = std::move(*found);
    return found != nullptr;
  }

  /// The statements of each side of a branch with loops, if all can be tasks of their own.
  std::optional<std::array<Statements, 2>> sidesOf(Code statement) {
    const auto *branch = statement.size() == 1 ? statement.front().as<ir::If>() : nullptr;
    if (branch == nullptr || (!atlas_.hasLoop(branch->then) && !atlas_.hasLoop(branch->otherwise)))
      return std::nullopt;
    std::array<Statements, 2> sides;
    for (const auto [side, block] : llvm::zip(sides, ir::blocks(statement.front()))) {
      // A branch that stops is a report, which must stay whole.
      const auto isPart = [&](Code part) {
        return !part.front().as<ir::Stop>() && declaredBy(part.front()).empty() &&
               isSelfContained(part, *level_.host);
      };
      const std::vector<Statements> runs = findRuns(*block, isPart);
      if (block->size() == 1 && isPart(*block))
        side = {*block};
      else if (runs.size() == 1 && runs[0].front().begin() == block->data() &&
               runs[0].back().end() == Code(*block).end())
        side = joinChains(runs[0], atlas_);
      else if (!block->empty())
        return std::nullopt;
    }
    return sides;
  }

  void addTasks(Code statement, std::optional<TaskId> branch, bool side) {
    const auto sides = sidesOf(statement);
    const TaskId id = graph_.tasks.size();
    graph_.tasks.push_back({{&nesting_.copyOf(statement.front()), statement.size()},
                            sides.has_value(),
                            !sides && atlas_.hasLoop(statement),
                            branch,
                            side});
    if (sides)
      for (const bool holds : {true, false})
        for (const Code part : (*sides)[holds ? 0 : 1])
          addTasks(part, id, holds);
  }

  void weigh(analysis::Domains &domains) {
    std::map<const Step *, std::optional<TaskId>> owners;
    forEachStep(domains.trace().loop,
                [&](const Step &step) { owners.emplace(&step, graph_.tasks.owner(step)); });
    for (TaskId id = 0; id < graph_.tasks.size(); ++id)
      graph_.work.push_back(
          estimatePart(domains, [&](const Step &step) { return owners.at(&step) == id; }));
    // The steps of a task under a branch that cannot be decided beforehand may be rare.
    std::set<TaskId> doubtful;
    for (const auto &[step, owner] : owners)
      if (owner && graph_.tasks[*owner].branch &&
          step->site->stmt == graph_.tasks[*owner].code.data() &&
          !llvm::all_of(step->guard,
                        [&](auto &part) { return isDecidable(part, domains.values()); }))
        doubtful.insert(*owner);
    sureWork_ = estimatePart(domains, [&](const Step &step) {
      return owners.at(&step) && !doubtful.contains(*owners.at(&step));
    });
  }

  [[nodiscard]] bool isLong(TaskId id) const {
    const analysis::Cost &cost = graph_.work[id];
    const bool isFixed = llvm::all_of(cost.work, [](auto &term) { return term.first.empty(); });
    const double work = isFixed && !cost.work.empty() ? cost.work.begin()->second : cost.most;
    return graph_.tasks[id].hasLoop && !cost.work.empty() &&
           (work >= plan_.minWork || (cost.isGuessed && !level_.isRepeated));
  }

  /// The position of the statement that holds a task.
  [[nodiscard]] std::size_t positionOf(TaskId id) const {
    const Macrotask &task = graph_.tasks[id];
    if (task.branch)
      return positionOf(*task.branch);
    const ir::Stmt *first = &nesting_.originalOf(task.code.front());
    return llvm::find_if(statements_, [&](Code code) { return code.begin() == first; }) -
           statements_.begin();
  }

  /// The shortest runs of statements that hold each pair of long tasks that can run at once.
  std::vector<llvm::ArrayRef<Code>> findOverlaps() {
    const auto ancestors = graph_.tasks.ancestors();
    const auto isSequential = [&](TaskId id) {
      const Code code = graph_.tasks[id].code;
      return atlas_.hasSequentialLoop({&nesting_.originalOf(code.front()), code.size()});
    };
    std::vector<bool> joinsNext(statements_.size());
    for (TaskId later = 0; later < graph_.tasks.size(); ++later)
      for (TaskId earlier = 0; earlier < later && isLong(later); ++earlier)
        if (isLong(earlier) && !ancestors[later].contains(earlier) &&
            !graph_.tasks.exclude(earlier, later) && (isSequential(earlier) || isSequential(later)))
          for (std::size_t position = positionOf(earlier); position < positionOf(later); ++position)
            joinsNext[position] = true;
    std::vector<llvm::ArrayRef<Code>> parts;
    for (std::size_t begin = 0, last = 0; last < statements_.size(); ++last) {
      if (joinsNext[last])
        continue;
      if (last > begin)
        parts.push_back(statements_.slice(begin, last - begin + 1));
      begin = last + 1;
    }
    return parts;
  }

  void chooseScheduler() {
    const auto ids = llvm::seq(graph_.tasks.size());
    if (llvm::none_of(ids, [&](TaskId id) {
          return graph_.tasks[id].isBranch || (isLong(id) && graph_.work[id].isGuessed);
        }))
      graph_.scheduler = runtime::Scheduler::Static;
    else if (llvm::count_if(ids, [&](TaskId id) { return isLong(id); }) >= ManyTasks)
      graph_.scheduler = runtime::Scheduler::Centralized;
  }

  llvm::ArrayRef<Code> statements_;
  const TaskLevel &level_;
  Atlas &atlas_;
  analysis::Analysis &analysis_;
  LoopPlan plan_;
  Nesting nesting_;
  TaskGraph graph_;
  analysis::Cost sureWork_;
};

} // namespace

GraphStudy studyGraph(llvm::ArrayRef<Code> statements, const TaskLevel &level, double minWork,
                      Atlas &atlas, analysis::Analysis &analysis) {
  return Student(statements, level, minWork, atlas, analysis).run();
}

bool canBeTask(Code statement, const TaskLevel &level, Atlas &atlas, analysis::Analysis &analysis) {
  return Student(statement, level, 0, atlas, analysis).isFit();
}

bool isSelfContained(Code statement, const ir::Procedure &host) {
  std::set<ir::LabelId> labels;
  std::multiset<ir::LabelId> jumps;
  bool leaves = false;
  ir::forEachStmt(statement, [&](const ir::Stmt &stmt) {
    if (const auto *label = stmt.as<ir::Label>())
      labels.insert(label->id);
    if (const auto *jump = stmt.as<ir::Goto>())
      jumps.insert(jump->target);
    leaves |= stmt.as<ir::Return>() != nullptr;
  });
  if (leaves || labels.empty())
    return !leaves && jumps.empty();
  std::multiset<ir::LabelId> arrivals;
  ir::forEachStmt(host.body, [&](const ir::Stmt &stmt) {
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    std::vector<ir::LabelId> targets = opaque != nullptr ? opaque->jumps : std::vector<int>{};
    if (const auto *jump = stmt.as<ir::Goto>())
      targets.push_back(jump->target);
    llvm::copy_if(targets, std::inserter(arrivals, arrivals.end()),
                  [&](ir::LabelId target) { return labels.contains(target); });
  });
  return arrivals == jumps;
}

Statements joinChains(const Statements &statements, const Atlas &atlas) {
  Statements joined;
  for (const Code statement : statements) {
    const auto plans = atlas.changing(statement.front());
    if (!joined.empty() && !plans.empty() && plans.front()->isSequence() &&
        statementsOf(*plans.front()).begin() != statement.begin())
      joined.back() = {joined.back().begin(), statement.end()};
    else
      joined.push_back(statement);
  }
  std::erase_if(joined, [&](Code code) {
    const auto plans = atlas.changing(code.front());
    return !plans.empty() && plans.front()->isSequence() &&
           (statementsOf(*plans.front()).begin() != code.begin() ||
            statementsOf(*plans.front()).end() != code.end());
  });
  return joined;
}

} // namespace quern::plan
