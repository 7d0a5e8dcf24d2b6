#include "driver/explain/explain.h"

#include "driver/files/file_set.h"
#include "driver/isolation.h"
#include "driver/link/whole_program.h"
#include "driver/options.h"
#include "ir/line_marker.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace quern::driver {
namespace {

using llvm::StringRef;

struct Subject {
  compiler::Input input;
  /// Where the compiler ran, for each source that does not take the working folder.
  std::vector<fs::path> folders;
  /// A file that is newer than this may not be what was compiled.
  fs::file_time_type date = fs::file_time_type::max();
};

Subject loadProgram(const std::string &file, const plan::Options &options) {
  const WholeProgram program = recallProgram(file, Cache());
  Subject subject{program.input(), {}, fs::last_write_time(file)};
  subject.input.options = parseOptions(spell(options), program.options);
  for (const Snapshot &snapshot : program.snapshots)
    subject.folders.emplace_back(snapshot.folder);
  return subject;
}

/// The user's own files, with their comments and macros, or else what the compiler saw of them.
std::map<std::string, std::string> textsOf(const Subject &subject) {
  std::map<std::string, std::string> texts;
  for (const auto [position, source] : llvm::enumerate(subject.input.sources)) {
    std::map<std::string, std::map<int, std::string>> files;
    ir::forEachLine(source.text, source.path, [&](const ir::LineMarker &place, StringRef line) {
      if (!texts.contains(place.file))
        files[place.file][place.line] += line;
    });
    for (const auto &[name, lines] : files) {
      const fs::path file =
          (position < subject.folders.size() ? subject.folders[position] : ".") / fs::path(name);
      std::string &text = texts[name];
      if (isFile(file) && fs::last_write_time(file) <= subject.date) {
        text = readFile(file);
        continue;
      }
      for (int at = 1; const auto &[number, line] : lines)
        text += std::string(std::max(number - std::exchange(at, number), 0), '\n') + line;
    }
  }
  return texts;
}

/// From a timeline of `quern profile`.
std::map<std::string, double> sequentialSeconds(const fs::path &file) {
  const auto timeline = llvm::expectedToOptional(llvm::json::parse(readFile(file)));
  const llvm::json::Object *whole = timeline ? timeline->getAsObject() : nullptr;
  const llvm::json::Array *events = whole != nullptr ? whole->getArray("traceEvents") : nullptr;
  if (events == nullptr)
    throw Failure(file.string() + " is not a timeline that quern profile wrote");
  std::map<std::string, double> seconds;
  for (const llvm::json::Value &value : *events)
    if (const llvm::json::Object *event = value.getAsObject();
        event != nullptr && event->getString("cat") == "sequential")
      seconds[event->getString("name").value_or("").str()] +=
          event->getNumber("dur").value_or(0) / 1e6;
  return seconds;
}

/// The last that `quern profile` has written here since the program was linked, if any.
fs::path newestTimeline(const fs::path &program) {
  fs::path newest = program;
  for (const fs::path &file : fs::directory_iterator("."))
    if (file.filename().native().starts_with(program.filename().native() + ".timeline") &&
        isFile(file) && fs::last_write_time(file) >= fs::last_write_time(newest))
      newest = file;
  return newest == program ? "" : newest;
}

} // namespace

void explain(const Words &words, plan::Options options) {
  StringRef format = "text";
  fs::path timeline;
  Words rest;
  for (StringRef word : words)
    if (word.consume_front("--format="))
      format = word;
    else if (word.consume_front("--timeline="))
      timeline = word.str();
    else
      rest.push_back(word.str());
  if (!matches(format, {"text", "json", "html"}))
    throw Failure("--format takes text, json or html, not '" + format.str() + "'");
  if (!timeline.empty() && format != "html")
    throw Failure("--timeline is for --format=html");

  const Command command = parseFiles(rest, options);
  const std::optional<std::string> program = linkedProgramOf(command);
  const Subject subject =
      program ? loadProgram(*program, options) : Subject{loadFiles(command, options).input};
  if (format != "html") {
    printWhole(explainIsolated(subject.input, format == "json" ? compiler::ReportFormat::Json
                                                               : compiler::ReportFormat::Text));
    return;
  }
  report::Page page{.title = command.inputs.front().path, .files = textsOf(subject)};
  if (command.inputs.size() > 1)
    page.title += " and " + counted(command.inputs.size() - 1, "more file");
  if (timeline.empty() && program)
    timeline = newestTimeline(*program);
  if (!timeline.empty())
    page.seconds = sequentialSeconds(timeline);
  printWhole(explainIsolated(subject.input, page));
}

} // namespace quern::driver
