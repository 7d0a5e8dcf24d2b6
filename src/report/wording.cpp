#include "report/wording.h"

#include "plan/lanes/lanes.h"
#include "report/names.h"
#include "report/tasks.h"
#include "report/tiles.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace quern::report {
namespace {

using analysis::ObstacleKind;
using analysis::Role;
using analysis::TestKind;
using llvm::formatv;

/// The reason, and the advice.
std::pair<std::string, std::string> explain(const analysis::Obstacle &obstacle,
                                            const ir::Location &loop) {
  const std::string name = quoted(obstacle.variable);
  const std::string first = place(obstacle.first, loop);
  const std::string second = place(obstacle.second, loop);
  const bool isArray = obstacle.variable != nullptr && obstacle.variable->isArray();
  switch (obstacle.kind) {
  case ObstacleKind::Dependence:
    return {formatv("{0} is written at {1}, and another iteration may read that {2} at {3}", name,
                    first, isArray ? "element" : "value", second),
            isArray
                ? formatv("write the new values to a second array; or, if {0} is work space, set "
                          "each element in the iteration that reads it",
                          name)
                      .str()
                : formatv("set {0} in each iteration before it is read, or compute it from the "
                          "loop's index",
                          name)
                      .str()};
  case ObstacleKind::Overwrite:
    return {
        formatv("{0} is written at {1}, and another iteration may write the same {2} at {3}", name,
                first, isArray ? "element" : "variable", second),
        formatv("give each iteration its own part of {0}, with subscripts that are linear in the "
                "loop's index or read from an index array",
                name)};
  case ObstacleKind::LastValue:
    return {
        formatv("{0} may be read after the loop, and it is not known which iteration last writes "
                "it at {1}",
                name, first),
        "if it is work space, make it a local variable that only this loop uses"};
  case ObstacleKind::Overlap:
    return {formatv("{0}, written at {1}, may share memory with {2}, used at {3}", name, first,
                    quoted(obstacle.other), second),
            "bound their subscripts with MIN and MAX, or keep them in separate blocks of memory"};
  case ObstacleKind::OrderedReduction:
    return {formatv("{0} is accumulated at {1}, and another order would round differently", name,
                    first),
            "allow regrouping with --fp=fast; by default only double-precision sums are regrouped"};
  case ObstacleKind::NoCopy:
    return {
        formatv("each thread would need its own {0}, written at {1}, but {2}", name, first,
                obstacle.what),
        "make it a local array of the loop's procedure, or bound its subscripts with MIN and MAX"};
  case ObstacleKind::Output:
  case ObstacleKind::Random:
    return {formatv("{0} draws random numbers, which must keep their order", first),
            "draw them into scalars, in statements of their own, or into an array before the loop"};
  case ObstacleKind::Effect:
    return {formatv("{0} has {1}, which Quern cannot run out of order", first, obstacle.what),
            "move it out of the loop, or put it under a flag that the loop does not change"};
  case ObstacleKind::Exit:
    return {
        formatv("{0} can leave the loop early", first),
        "find the last iteration first, or run all and record the first that meets the condition"};
  case ObstacleKind::UnknownCall:
    return {formatv("{0} calls '{1}', whose effects Quern does not know", first, obstacle.what),
            "make it a plain procedure in a file that is built through Quern, or move the call out "
            "of the loop"};
  case ObstacleKind::Recursion:
    return {formatv("{0} calls '{1}' recursively", first, obstacle.what),
            "write the recursion as a loop"};
  case ObstacleKind::Uncounted:
    return {formatv("the loop at {0} has no fixed count of iterations when it starts", first),
            "write it as a counted loop, whose body changes neither its index nor its bounds"};
  case ObstacleKind::Unsupported:
    return {
        formatv("{0} involves {1}; Quern cannot run that in parallel", first, obstacle.what),
        obstacle.variable != nullptr
            ? "pass parts of " + name + " that do not overlap, or a copy of one"
            : "move the loop into a subroutine that uses only scalars and explicit-shape arrays"};
  case ObstacleKind::Hinted:
    return {"its hint says so", ""};
  case ObstacleKind::TooComplex:
    break;
  }
  return {"its analysis ran out of budget",
          "split the loop, or simplify its subscripts and conditions"};
}

std::string describe(const analysis::Sharing &sharing) {
  const std::string name = quoted(sharing.variable);
  switch (sharing.role) {
  case Role::Private:
    return name + " is private" + (sharing.readsInitial ? ", with its first value" : "") +
           (sharing.isLive ? ", and its last value is kept" : "");
  case Role::Induction:
    return name + " is an induction variable";
  case Role::Reduction:
    return name + (sharing.isScalar ? " is a reduction" : " is an array reduction");
  case Role::Ordered:
    return name + " is a reduction that keeps its order";
  case Role::LastAssigned:
    return name + " takes the value of the last iteration that sets it";
  case Role::Redirected:
    return name + " points to the thread's own copy";
  case Role::Window:
    return name + " is contracted to the few rows that a thread is working on";
  case Role::Companion:
    break;
  }
  return name + " is set together with " + quoted(sharing.leader);
}

std::string describe(const analysis::Test &test, const ir::Location &loop) {
  const std::string name = quoted(test.variable);
  switch (test.kind) {
  case TestKind::Guess:
    return name.empty() || isGenerated(test.variable)
               ? "sizes are in range, and agree between callers and callees"
               : name + " has the value that the program's text gives it";
  case TestKind::Avoided:
    return place(test.where, loop) + " does not execute";
  case TestKind::Bounds:
    return "the subscripts of " + name + " stay in range";
  case TestKind::Apart:
    return test.other != nullptr ? name + " and " + quoted(test.other) + " do not overlap"
                                 : name + " and the rows that pointers lead to do not overlap";
  case TestKind::Independent:
    return "no two iterations meet in " + name;
  case TestKind::Pays:
    return "the nest is of a size at which tiles pay";
  case TestKind::Covered:
    break;
  }
  return "each iteration sets the part of " + name + " that matters";
}

const char *reasonFor(plan::Action action) {
  switch (action) {
  case plan::Action::TooSmall:
    return "it has too little work to pay for threads";
  case plan::Action::InnerPreferred:
    return "the loops inside it divide better, and run in parallel";
  case plan::Action::OuterPreferred:
    return "it runs inside a parallel loop";
  case plan::Action::MostlyOutput:
    return "it computes too little beside its input and output";
  case plan::Action::MostlyOrdered:
    return "adding its terms in their original order is most of its work";
  default:
    return "its iterations are independent";
  }
}

std::string describe(const plan::Lanes &lanes, const ir::Location &loop) {
  const std::string head =
      quoted(lanes.plan.code().index) + " at " + place(lanes.plan.loop->location, loop);
  if (lanes.plan.obstacle)
    return head + " cannot run in lanes: it has " + lanes.plan.obstacle->what;
  std::string text = formatv("{0} runs in {1} lanes", head, lanes.runs.span);
  for (const ir::Procedure *callee : lanes.form.callees)
    text += (callee == lanes.form.callees.front() ? ", through '" : ", '") + callee->name + "'";
  return text;
}

void addDetails(const plan::LoopPlan &loop, Wording &words) {
  const auto add = [](std::string text, std::vector<std::string> &list) {
    if (!llvm::is_contained(list, text))
      list.push_back(std::move(text));
  };
  if (!loop.facts->keptOutput.empty())
    add("its output is kept, and written in the original order", words.variables);
  for (const analysis::Sharing &sharing : loop.facts->sharings) {
    const bool isPlain = sharing.role == Role::Private
                             ? !sharing.readsInitial && !sharing.isLive
                             : sharing.role == Role::Companion && isGenerated(sharing.variable);
    if (!sharing.isScalar || (!loop.graph && !isPlain))
      add(describe(sharing), words.variables);
  }
  for (const analysis::Test &test : loop.facts->tests)
    add(describe(test, loop.loop->location), words.tests);
  for (const ir::Variable *variable : loop.facts->trusted)
    add(quoted(variable) + " has no dependence, on the word of the directive", words.variables);
  if (loop.facts->startsAlone)
    add("the first iteration runs alone, for a callee's first call", words.variables);
  if (!loop.facts->checks.empty())
    add("each computed subscript keeps to its declared bounds", words.tests);
  if (loop.tiling)
    llvm::append_range(words.schedule, describeTiling(loop));
  for (const auto &lanes : loop.lanes)
    add(describe(*lanes, loop.loop->location), words.schedule);
}

} // namespace

std::string describe(const plan::Race &race) {
  const ir::Location &where = race.directive;
  const std::string head = formatv("{0}:{1}: the threads of this directive race on {2}",
                                   *where.file, where.line, quoted(race.variable));
  if (!race.clause.empty())
    return head + "; it lacks " + race.clause;
  return formatv("{0}, which one iteration writes at {1} and another uses at {2}", head,
                 place(race.first, where), place(race.second, where));
}

Wording describe(const plan::LoopPlan &loop) {
  if (loop.graph) {
    Wording words{.verdict = "parallel",
                  .action = "scheduled",
                  .reason = "the statements from here to " +
                            place(loop.code().body.back().location, loop.loop->location) +
                            " run as macrotasks",
                  .schedule = describeGraph(*loop.graph)};
    addDetails(loop, words);
    return words;
  }
  if (loop.isSequence()) {
    Wording words{.verdict = "parallel",
                  .action = "chained",
                  .reason = "the statements from here to " +
                            place(loop.code().body.back().location, loop.loop->location) +
                            " run on one part of their arrays at a time"};
    addDetails(loop, words);
    return words;
  }
  const bool isChanged = loop.isChanged();
  Wording words{.verdict = !loop.obstacle    ? "parallel"
                           : loop.isPipeline ? "pipeline"
                                             : "sequential",
                .action = !isChanged                             ? "left sequential"
                          : loop.isDistributed()                 ? "distributed"
                          : !loop.obstacle                       ? "parallelized"
                          : loop.tiled.front().tiling->isChain() ? "chained"
                          : loop.isPipeline                      ? "pipelined"
                                                                 : "split",
                .reason = reasonFor(isChanged ? plan::Action::Parallelized : loop.action)};
  for (const plan::LoopPlan &version : loop.tiled)
    addDetails(version, words);
  for (const plan::LoopPlan &version : loop.lockstep)
    llvm::append_range(words.schedule, describeTiling(version));
  if (loop.obstacle) {
    std::tie(words.reason, words.advice) = explain(*loop.obstacle, loop.loop->location);
    // Its tiles come from a rewritten form, which the obstacle is not in the way of.
    if (isChanged && loop.tiled.front().rewritten)
      words.reason = "each step needs what the one before has left";
    if (loop.isPipeline)
      words.reason += isChanged ? "; tiles keep that order"
                                : "; a pipeline could keep that order, but would not pay";
    if (isChanged || isGenerated(loop.obstacle->variable))
      words.advice.clear();
    return words;
  }
  if (loop.action == plan::Action::MostlyOrdered)
    words.advice = "allow regrouping with --fp=fast";
  if (loop.facts && loop.tiled.empty())
    addDetails(loop, words);
  for (const plan::LoopPlan &version : loop.fallbacks)
    for (const std::string &line : describeTiling(version))
      words.schedule.push_back("if the tests fail: " + line);
  if (isChanged && loop.facts && llvm::any_of(loop.facts->sharings, [](const auto &sharing) {
        return sharing.role == Role::Reduction && !sharing.isScalar;
      }))
    words.reason = "apart from what they accumulate, " + words.reason;
  if (isChanged && !words.tests.empty())
    words.reason += " if the run-time tests pass";
  return words;
}

std::string place(const ir::Location &where, const ir::Location &loop) {
  if (where.file == nullptr || where.file == loop.file)
    return "line " + std::to_string(where.line);
  return *where.file + ":" + std::to_string(where.line);
}

std::string utf8(llvm::StringRef bytes) {
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

} // namespace quern::report
