#include "driver/isolation.h"

#include "driver/support/record.h"
#include "driver/support/supervision.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::driver {
namespace {

/// Prints the record of warnings in the first field, and returns the other fields.
Words afterWarnings(Words fields) {
  for (const std::string &warning : decodeRecord(fields.front()))
    warn(warning);
  fields.erase(fields.begin());
  return fields;
}

std::string reportOf(const std::function<compiler::Explanation()> &explain) {
  Words fields = runIsolated([&] {
    compiler::Explanation explanation = explain();
    return Words{encodeRecord(explanation.warnings), explanation.report};
  });
  return afterWarnings(fields).front();
}

} // namespace

compiler::Translations translateIsolated(const compiler::Input &input) {
  Words records = runIsolated([&] {
    compiler::Translations translations = compiler::translate(input);
    Words changes;
    for (const compiler::Change &change : translations.changes)
      changes.push_back(
          encodeRecord({std::to_string(change.source), change.place, change.isLoop ? "loop" : "",
                        change.restsOnHint ? "hint" : ""}));
    Words fields{encodeRecord(translations.warnings), encodeRecord(changes),
                 translations.hasLoops ? "loops" : ""};
    for (const compiler::Translation &file : translations.files) {
      Words added;
      for (const compiler::Addition &one : file.added)
        added.push_back(encodeRecord({one.suffix, one.text, encodeRecord(one.flags)}));
      fields.push_back(
          encodeRecord({std::to_string(file.source), file.rewritten, encodeRecord(added),
                        encodeRecord(file.flags), file.isElided ? "elided" : ""}));
    }
    return fields;
  });
  records = afterWarnings(records);
  compiler::Translations translations{.hasLoops = !records[1].empty()};
  for (const std::string &record : decodeRecord(records[0])) {
    Words fields = decodeRecord(record, 4);
    translations.changes.push_back(
        {std::stoul(fields[0]), fields[1], !fields[2].empty(), !fields[3].empty()});
  }
  for (const std::string &record : llvm::drop_begin(records, 2)) {
    Words fields = decodeRecord(record, 5);
    std::vector<compiler::Addition> added;
    for (const std::string &one : decodeRecord(fields[2])) {
      Words parts = decodeRecord(one, 3);
      added.push_back({parts[0], parts[1], decodeRecord(parts[2])});
    }
    translations.files.push_back(
        {std::stoul(fields[0]), fields[1], added, decodeRecord(fields[3]), !fields[4].empty()});
  }
  return translations;
}

std::string explainIsolated(const compiler::Input &input, compiler::ReportFormat format) {
  return reportOf([&] { return compiler::explain(input, format); });
}

std::string explainIsolated(const compiler::Input &input, const report::Page &page) {
  return reportOf([&] { return compiler::explain(input, page); });
}

std::vector<report::LoopSummary> summarizeLoopsIsolated(const compiler::Input &input) {
  Words records = runIsolated([&] {
    Words fields;
    for (const report::LoopSummary &loop : compiler::summarizeLoops(input))
      fields.push_back(encodeRecord({loop.file, std::to_string(loop.line),
                                     std::to_string(loop.lastLine), loop.procedure, loop.symbol,
                                     loop.reason, loop.advice, encodeRecord(loop.stems)}));
    return fields;
  });
  std::vector<report::LoopSummary> loops;
  for (const std::string &record : records) {
    Words fields = decodeRecord(record, 8);
    loops.push_back({fields[0], std::stoi(fields[1]), std::stoi(fields[2]), fields[3], fields[4],
                     fields[5], fields[6], decodeRecord(fields[7])});
  }
  return loops;
}

} // namespace quern::driver
