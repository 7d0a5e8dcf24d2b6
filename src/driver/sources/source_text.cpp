#include "driver/sources/source_text.h"

#include "driver/host/flags.h"
#include "driver/host/flang.h"
#include "driver/support/process.h"
#include "ir/line_marker.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <map>

namespace quern::driver {
namespace {

using llvm::StringRef;

class Reader {
public:
  Reader(const Host &host, const InputFile &input, const Words &flags)
      : host(host), source(describeSource(input, flags)), folders(includeFolders(input, flags)),
        columns(source.fixedForm               ? source.fixedColumns
                : host.family == Family::Flang ? 0
                                               : freeFormColumns(flags)) {}

  SourceText read(const std::string &contents) {
    append(contents, source.path, 0);
    return std::move(result);
  }

private:
  void append(std::string contents, const std::string &name, int depth) {
    if (contents.starts_with("\xEF\xBB\xBF"))
      contents.erase(0, 3);
    // gfortran skips these wherever they stand.
    std::erase_if(contents, [](char c) { return c == '\r' || c == '\0'; });
    ir::LineMarker next{1, name};
    bool needsMarker = true;
    for (StringRef line : ir::linesOf(contents)) {
      if (auto marker = ir::parseMarker(line)) {
        next = {marker->line, host.family == Family::Flang
                                  ? llvm::sys::path::remove_leading_dotslash(marker->file).str()
                                  : marker->file};
        needsMarker = true;
        if (next.file != source.path && !next.namesNoFile() && isFile(next.file))
          result.includedFiles.insert(next.file);
        continue;
      }
      if (next.namesNoFile())
        continue;
      if (std::exchange(needsMarker, false))
        result.text += next.text();
      ++next.line;
      if (auto included = includedName(line)) {
        include(line, *included, depth);
        result.text += next.text();
      } else {
        appendLine(line);
      }
    }
  }

  /// Leaves out what gfortran ignores and another reader would not: a directive that no
  /// preprocessor has seen, and code past the last column of free form.
  void appendLine(StringRef line) {
    if (line.starts_with("#"))
      result.text += '!';
    else if (!source.fixedForm && !significant(line).contains('!') &&
             !line.substr(columns).ltrim().starts_with("!"))
      line = significant(line);
    result.text.append(line).append("\n");
  }

  void include(StringRef line, const std::string &name, int depth) {
    constexpr int deepest = 200;
    if (depth > deepest)
      throw Failure(name + " includes itself");
    fs::path file = find(name);
    result.includedFiles.insert(file);
    std::size_t start = result.text.size();
    append(readFile(file), file, depth + 1);
    if (result.text.size() == start)
      result.text += ir::LineMarker{1, file}.text();
    result.inclusions.push_back({line.str() + "\n", result.text.substr(start)});
  }

  fs::path find(const std::string &name) const {
    for (const fs::path &folder : folders)
      if (isFile(folder / name))
        return folder / name;
    std::string own = capture({host.path, "-print-file-name=finclude/" + name}).out;
    if (fs::path file = StringRef(own).rtrim().str(); file.is_absolute() && isFile(file))
      return file;
    throw Failure("cannot find the included file '" + name + "'");
  }

  StringRef significant(StringRef line) const { return columns ? line.take_front(columns) : line; }

  std::optional<std::string> includedName(StringRef line) const {
    StringRef rest = significant(line);
    if (source.openmp && !source.fixedForm && rest.ltrim().starts_with("!$ "))
      rest = rest.ltrim().drop_front(2);
    else if (source.openmp && source.fixedForm && rest.substr(1).starts_with("$ ") &&
             StringRef("!cC*").contains(rest.front()))
      rest = rest.drop_front(2);
    rest = rest.ltrim();
    bool continues = source.fixedForm && rest.data() == line.data() + 5 && line[0] != '\t';
    if (continues)
      return std::nullopt;
    for (StringRef letter : {"i", "n", "c", "l", "u", "d", "e"}) {
      if (!rest.consume_front_insensitive(letter))
        return std::nullopt;
      if (source.fixedForm)
        rest = rest.ltrim();
    }
    rest = rest.ltrim();
    if (!rest.starts_with("'") && !rest.starts_with("\""))
      return std::nullopt;
    std::size_t end = rest.find(rest.front(), 1);
    if (end == StringRef::npos)
      return std::nullopt;
    StringRef after = rest.substr(end + 1).ltrim();
    if (!after.empty() && after.front() != '!')
      return std::nullopt;
    return rest.slice(1, end).str();
  }

  const Host &host;
  ir::Source source;
  std::vector<fs::path> folders;
  int columns;
  SourceText result;
};

bool isDirective(StringRef line) { return line.ltrim().starts_with("#") && !ir::parseMarker(line); }

} // namespace

std::string preprocess(const Host &host, const InputFile &input, const Words &flags) {
  Words kept = selectFlags(compileFlags(flags), [&](StringRef flag) {
    return !matches(flag, {"-P", "-Wp,-P", "-g*", "-d*"}) &&
           (input.isFortran() || !matches(flag, {"-C", "-CC", "-fpch-preprocess"}));
  });
  Outcome outcome = capture(forItsCompiler(Words{host.path, "-E", "-w"} + kept + input.words()));
  if (outcome.status != 0)
    throw Failure("cannot be preprocessed: " + outcome.firstError());
  return outcome.out;
}

SourceText readSourceText(const Host &host, const InputFile &input, const Words &flags) {
  bool isRaw = input.isC() ? input.language == "c" : isPreprocessed(input, flags);
  std::string contents = isRaw               ? preprocess(host, input, flags)
                         : input.path == "-" ? readFile(savedStandardInput())
                                             : readFile(input.path);
  // Flang obeys directives in any file.
  if (host.family == Family::Flang && !isRaw && llvm::any_of(ir::linesOf(contents), isDirective))
    contents = preprocess(host, input, flags);
  return input.isC() ? SourceText{contents} : Reader(host, input, flags).read(contents);
}

std::optional<std::string> firstFileName(StringRef text) {
  auto marker = ir::parseMarker(text.split('\n').first);
  return marker ? std::optional(marker->file) : std::nullopt;
}

std::set<fs::path> preprocessorInputs(const Host &host, const InputFile &input,
                                      const Words &flags) {
  std::set<fs::path> files;
  std::string text = preprocess(host, input, flags);
  for (StringRef line : ir::linesOf(text))
    if (auto marker = ir::parseMarker(line); marker && marker->file != input.path)
      if (isFile(marker->file))
        files.insert(marker->file);
  return files;
}

std::string foldInclusions(std::string rewritten, const std::vector<Inclusion> &inclusions) {
  // An expansion must be found before those within it are folded.
  std::multimap<std::size_t, const Inclusion *, std::greater<>> longestFirst;
  for (const Inclusion &inclusion : inclusions)
    longestFirst.emplace(inclusion.expansion.size(), &inclusion);
  for (auto [size, inclusion] : longestFirst)
    if (std::size_t at = rewritten.find(inclusion->expansion); at != std::string::npos)
      rewritten.replace(at, size, inclusion->line);
  std::string folded;
  for (StringRef line : ir::linesOf(rewritten))
    if (!ir::parseMarker(line))
      folded.append(line).append("\n");
  return folded;
}

} // namespace quern::driver
