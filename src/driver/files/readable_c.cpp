#include "driver/files/readable_c.h"

#include "driver/sources/source_text.h"
#include "driver/support/process.h"
#include "ir/line_marker.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

namespace quern::driver {
namespace {

using llvm::StringRef;

constexpr const char *notice =
    "/* Quern wrote the parallel loops for the macros, types and sizes as they were then. After a\n"
    "   change to any of them, translate the original again. */\n";

/// What becomes of one line of the user's file.
struct Change {
  std::string before;
  /// Its preprocessed text, with what was added in the middle of it.
  std::string expanded;
  std::string after;
  bool isSplit = false;
};

struct Changes {
  std::map<int, Change> lines;
  std::string ending;
};

std::string withoutMarkers(llvm::ArrayRef<StringRef> lines) {
  std::string text;
  for (StringRef line : lines)
    if (!ir::parseMarker(line) &&
        !(line.trim().empty() && (text.empty() || text.ends_with("\n\n"))))
      text.append(line).append("\n");
  return text;
}

/// Walks the two texts side by side. Added lines end with a marker, and may split a line. Gives
/// nothing if any are in an included file.
std::optional<Changes> findChanges(StringRef original, StringRef rewritten) {
  const std::vector<StringRef> all = ir::linesOf(rewritten);
  llvm::ArrayRef<StringRef> rest = all;
  const std::optional<std::string> file = firstFileName(original);
  Changes changes;
  ir::LineMarker place;
  for (StringRef line : ir::linesOf(original)) {
    auto marker = ir::parseMarker(line);
    Change &change = changes.lines[place.file == file ? std::max(place.line, 1) : 0];
    auto keep = [&](StringRef part) {
      if (marker || part.trim().empty())
        return;
      change.isSplit |= !change.after.empty();
      change.expanded += std::exchange(change.after, "") + part.str() + "\n";
    };
    while (!rest.empty() && rest.front() != line) {
      if (place.file != file)
        return std::nullopt;
      if (!rest.front().empty() && line.consume_front(rest.front()))
        keep(rest.consume_front());
      auto added =
          rest.take_until([](StringRef next) { return ir::parseMarker(next).has_value(); });
      (change.expanded.empty() ? change.before : change.after) += withoutMarkers(added);
      rest = rest.drop_front(std::min(added.size() + 1, rest.size()));
    }
    if (rest.empty())
      return std::nullopt;
    keep(rest.consume_front());
    place = marker.value_or(ir::LineMarker{place.line + 1, place.file});
  }
  changes.ending = withoutMarkers(rest);
  return changes;
}

/// With `keepsNumbers`, each line of the user's keeps its __LINE__.
std::string apply(Changes changes, StringRef file, bool keepsNumbers) {
  auto renumber = [&](int line) {
    return keepsNumbers ? "#line " + llvm::itostr(line) + "\n" : "";
  };
  std::string text = notice;
  int number = 0;
  for (StringRef line : ir::linesOf(file)) {
    const Change &change = changes.lines[++number];
    if (!change.before.empty())
      text += change.before + renumber(number);
    text += change.isSplit ? change.expanded : line.str() + "\n";
    text += change.after;
    if (change.isSplit || !change.after.empty())
      text += renumber(number + 1);
  }
  return text + changes.lines[number + 1].before + "\n" + changes.ending;
}

/// Lines that stop the build once a macro of the user's that stood for an integer has another
/// value.
std::string macroGuards(const Host &host, const InputFile &input, const Words &flags) {
  const std::string text = capture(Words{host.path, "-E", "-dD", "-w"} + flags + input.words()).out;
  std::map<StringRef, StringRef> values;
  bool isUsers = false;
  for (StringRef line : ir::linesOf(text)) {
    if (auto marker = ir::parseMarker(line))
      isUsers = !marker->isSystem && marker->file != "<built-in>";
    if (!line.consume_front("#define ") && !line.consume_front("#undef "))
      continue;
    auto [name, value] = line.rtrim().split(' ');
    values.erase(name);
    if (std::int64_t number = 0; isUsers && !name.contains('(') && !name.starts_with("_") &&
                                 llvm::to_integer(value.trim("()"), number))
      values[name] = value;
  }
  std::string guards;
  for (auto [name, value] : values)
    guards += llvm::formatv("#if {0} != {1}\n#error {0} has changed: translate the original again\n"
                            "#endif\n",
                            name, value);
  return guards.empty() ? "" : "\n" + guards;
}

/// The preprocessed text without markers and blanks, or nothing if there is an error.
std::optional<std::string> essence(const Host &host, const std::string &text, const Words &flags) {
  fs::path file = scratchFolder() / "quern-text.c";
  writeFile(file, text);
  try {
    std::string result = withoutMarkers(ir::linesOf(preprocess(host, {file, "c"}, flags)));
    std::erase_if(result, llvm::isSpace);
    return result;
  } catch (const Failure &) {
    return std::nullopt;
  }
}

} // namespace

CText readableC(const Host &host, const InputFile &input, const Words &flags,
                const std::string &original, const std::string &rewritten) {
  fs::path trial = scratchFolder() / "quern-text.i";
  writeFile(trial, rewritten);
  if (Outcome outcome = capture(Words{host.path, "-fsyntax-only", "-w", trial} + flags);
      outcome.status != 0)
    throw Failure("its parallel form does not compile (" + outcome.firstError() + ")");

  if (auto changes = input.language == "c" ? findChanges(original, rewritten) : std::nullopt) {
    const auto wanted = essence(host, rewritten, {"-fpreprocessed"});
    const std::string guards = macroGuards(host, input, flags);
    const Words search{"-iquote" + fs::absolute(input.path).parent_path().string()};
    for (bool keepsNumbers : {false, true}) {
      std::string text = apply(*changes, readFile(input.path), keepsNumbers) + guards;
      if (wanted &&
          essence(host, ir::LineMarker{1, input.path}.text() + text, search + flags) == wanted)
        return {text};
    }
  }
  return {withoutMarkers(ir::linesOf(rewritten)), true};
}

} // namespace quern::driver
