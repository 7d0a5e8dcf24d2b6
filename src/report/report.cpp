#include "report/report.h"

#include "report/messages.h"
#include "report/regions.h"
#include "report/tasks.h"
#include "report/wording.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace quern::report {
namespace {

std::vector<const plan::LoopPlan *> byPlace(const plan::Plan &plan) {
  std::multimap<std::pair<std::string, int>, const plan::LoopPlan *> sorted;
  for (const plan::LoopPlan &loop : plan)
    sorted.emplace(std::pair(*loop.loop->location.file, loop.loop->location.line), &loop);
  const auto loops = llvm::make_second_range(sorted);
  return {loops.begin(), loops.end()};
}

std::vector<const ir::Procedure *> byPlace(const analysis::CallGraph &graph) {
  std::multimap<std::pair<std::string, int>, const ir::Procedure *> sorted;
  for (const ir::Procedure *procedure : graph.topDown())
    if (!procedure->source->isModel && procedure->location.file != nullptr)
      sorted.emplace(std::pair(*procedure->location.file, procedure->location.line), procedure);
  const auto procedures = llvm::make_second_range(sorted);
  return {procedures.begin(), procedures.end()};
}

void writePlace(llvm::json::OStream &json, const ir::Location &where) {
  json.attribute("file", utf8(*where.file));
  json.attribute("line", where.line);
}

void writeLoop(llvm::json::OStream &json, const plan::LoopPlan &loop) {
  const Wording words = describe(loop);
  const auto list = [&](llvm::StringRef key, const std::vector<std::string> &items) {
    json.attributeArray(key, [&] {
      for (const std::string &item : items)
        json.value(utf8(item));
    });
  };
  writePlace(json, loop.loop->location);
  json.attribute("procedure", utf8(loop.host->name));
  json.attribute("verdict", words.verdict);
  json.attribute("action", words.action);
  json.attribute("reason", utf8(words.reason));
  json.attribute("advice", utf8(words.advice));
  list("variables", words.variables);
  list("tests", words.tests);
  list("schedule", words.schedule);
  list("messages", describeMessages(loop));
  if (loop.graph)
    writeGraph(json, *loop.graph);
  if (!loop.obstacle)
    return;
  if (loop.obstacle->variable != nullptr)
    json.attribute("variable", utf8(loop.obstacle->variable->name));
  json.attributeArray("statements", [&] {
    for (const ir::Location &where : {loop.obstacle->first, loop.obstacle->second})
      if (where.file != nullptr)
        json.object([&] { writePlace(json, where); });
  });
}

} // namespace

std::string asText(const plan::Plan &plan) {
  std::string result;
  llvm::raw_string_ostream out(result);
  int parallelized = 0;
  int refused = 0;
  int sequences = 0;
  for (const plan::LoopPlan *loop : byPlace(plan)) {
    const Wording words = describe(*loop);
    const ir::Location &where = loop->loop->location;
    const bool isChanged = loop->isChanged();
    out << *where.file << ':' << where.line << ": "
        << (isChanged        ? words.action
            : loop->obstacle ? "sequential"
                             : "parallel, but left as it is")
        << ": " << words.reason << '\n';
    if (isChanged || !loop->lockstep.empty()) {
      for (const std::string &line :
           llvm::concat<const std::string>(words.schedule, words.variables))
        out << "    " << line << '\n';
      for (const std::string &test : words.tests)
        out << "    test: " << test << '\n';
      for (const std::string &line : describeMessages(*loop))
        out << "    ranks: " << line << '\n';
    }
    if (!words.advice.empty())
      out << "    try: " << words.advice << '\n';
    sequences += loop->isSequence() ? 1 : 0;
    parallelized += isChanged && !loop->isSequence() ? 1 : 0;
    refused += !isChanged && loop->obstacle ? 1 : 0;
  }
  out << llvm::formatv(
      "loops: {0} parallelized, {1} parallel but left as they are, {2} sequential\n", parallelized,
      std::ssize(plan) - sequences - parallelized - refused, refused);
  return result;
}

std::string asJson(const plan::Plan &plan, analysis::Analysis &analysis) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::json::OStream json(out, 2);
  json.object([&] {
    for (const llvm::StringRef list : {"loops", "chains", "graphs"})
      json.attributeArray(list, [&] {
        for (const plan::LoopPlan *loop : byPlace(plan))
          if (list == (loop->graph ? "graphs" : loop->isSequence() ? "chains" : "loops"))
            json.object([&] { writeLoop(json, *loop); });
      });
    json.attributeArray("procedures", [&] {
      for (const ir::Procedure *procedure : byPlace(analysis.graph()))
        json.object([&] {
          writePlace(json, procedure->location);
          json.attribute("name", utf8(procedure->name));
          writeRegions(json, *procedure, analysis.regions());
        });
    });
  });
  out << '\n';
  return result;
}

} // namespace quern::report
