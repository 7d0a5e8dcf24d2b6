#include "report/tasks.h"

#include "ir/walk.h"
#include "report/names.h"
#include "report/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace quern::report {
namespace {

using analysis::Macrotask;
using analysis::TaskId;
using llvm::formatv;

constexpr int ShownThreads = 2;

std::string kindOf(const Macrotask &task) {
  if (task.isBranch)
    return "branch";
  if (!task.hasLoop)
    return "block";
  std::string callee;
  for (const ir::Stmt &stmt : task.code) {
    if (stmt.as<ir::Loop>() != nullptr || stmt.as<ir::While>() != nullptr)
      return "loop";
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      if (const auto *call = expr->as<ir::Call>(); call && call->target && callee.empty())
        callee = call->target->name;
    });
  }
  return callee.empty() ? "block" : "call of '" + callee + "'";
}

/// Those that it waits for, less its branch and those that another's end implies.
std::vector<TaskId> awaitedBy(const analysis::Macrotasks &tasks, TaskId id) {
  const auto implies = [&](TaskId middle, TaskId earlier) {
    const auto edge = tasks[middle].after.find(earlier);
    const std::optional<TaskId> branch = tasks[middle].branch;
    return tasks[id].after.at(middle).where == 1 && edge != tasks[middle].after.end() &&
           edge->second.where == 1 &&
           (!branch || branch == earlier || tasks.liesUnder(id, *branch, tasks[middle].side));
  };
  const auto all = llvm::make_first_range(tasks[id].after);
  std::vector<TaskId> shown;
  llvm::copy_if(all, std::back_inserter(shown), [&](TaskId earlier) {
    return earlier != tasks[id].branch &&
           llvm::none_of(all, [&](TaskId middle) { return implies(middle, earlier); });
  });
  return shown;
}

std::string conditionOf(const analysis::Macrotasks &tasks, TaskId id) {
  const Macrotask &task = tasks[id];
  std::vector<std::string> parts;
  if (task.branch)
    parts.push_back(formatv("if {0} {1}", *task.branch + 1, task.side ? "holds" : "fails"));
  for (const TaskId earlier : awaitedBy(tasks, id)) {
    const auto &[where, variable] = task.after.at(earlier);
    std::string &part =
        parts.emplace_back(formatv("after {0} ({1}{2})", earlier + 1,
                                   variable != nullptr ? quoted(variable) : "random numbers",
                                   where == 1 ? "" : ", if they meet in it"));
    if (const auto branch = tasks[earlier].branch;
        branch && !tasks.liesUnder(id, *branch, tasks[earlier].side))
      part += formatv(" or once {0} {1}", *branch + 1, tasks[earlier].side ? "fails" : "holds");
  }
  return parts.empty() ? "at once" : llvm::join(parts, ", and ");
}

const char *nameOf(runtime::Scheduler scheduler) {
  return scheduler == runtime::Scheduler::Static        ? "static"
         : scheduler == runtime::Scheduler::Distributed ? "distributed"
                                                        : "centralized";
}

std::string describeSchedule(const plan::TaskGraph &graph) {
  if (graph.scheduler == runtime::Scheduler::Distributed)
    return "dynamic schedule, distributed: a free thread takes the most urgent ready macrotask";
  if (graph.scheduler == runtime::Scheduler::Centralized)
    return "dynamic schedule, centralized if a thread can be spared, and otherwise distributed";
  std::array<std::vector<std::string>, ShownThreads> lists;
  for (const auto [id, thread] : llvm::enumerate(graph.typicalThreads(ShownThreads)))
    lists.at(thread).push_back(std::to_string(id + 1));
  return formatv("static schedule: of two threads, one runs {0} and the other {1}",
                 llvm::join(lists[0], ", "),
                 lists[1].empty() ? "none" : llvm::join(lists[1], ", "));
}

} // namespace

std::vector<std::string> describeGraph(const plan::TaskGraph &graph) {
  std::vector<std::string> lines;
  for (const auto [id, task] : llvm::enumerate(graph.tasks))
    lines.push_back(formatv("{0}. {1} at {2}: starts {3}", id + 1, kindOf(task),
                            place(task.code.front().location, graph.tasks[0].code[0].location),
                            conditionOf(graph.tasks, id)));
  lines.push_back(describeSchedule(graph));
  return lines;
}

void writeGraph(llvm::json::OStream &json, const plan::TaskGraph &graph) {
  json.attribute("scheduler", nameOf(graph.scheduler));
  json.attributeArray("macrotasks", [&] {
    for (const auto [id, task] : llvm::enumerate(graph.tasks))
      json.object([&] {
        json.attribute("number", id + 1);
        json.attribute("line", task.code.front().location.line);
        json.attribute("kind", utf8(kindOf(task)));
        json.attribute("starts", utf8(conditionOf(graph.tasks, id)));
        json.attributeArray("after", [&] {
          for (const auto &[earlier, precedence] : task.after)
            json.value(earlier + 1);
        });
      });
  });
}

} // namespace quern::report
