#include "report/page.h"

#include "ir/line_marker.h"
#include "report/drawing.h"
#include "report/wording.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace quern::report {
namespace {

using llvm::formatv;
using llvm::StringRef;
using llvm::json::Object;

constexpr std::size_t MostHotPlaces = 20;

constexpr const char *Head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --rule: #8884 }
body { font: 15px/1.45 system-ui, sans-serif; margin: 1.5em 2em }
h2 { margin: 1.5em 0 .4em; font-size: 1.15em; overflow-wrap: anywhere }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: .15em 1.2em .15em 0 }
tr { border-bottom: 1px solid var(--rule) }
td:first-child, .tag { white-space: nowrap }
summary { cursor: pointer }
.changed { --tone: #1f9d4d } .refused { --tone: #d9480f } .left { --tone: #868e96 }
.tag { background: var(--tone); color: #fff; border-radius: .3em; padding: 0 .45em }
section { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); column-gap: 1em }
section + section { border-top: 1px solid var(--rule) }
pre { font: 13px/1.4 ui-monospace, monospace; margin: 0; overflow-x: auto }
pre > span { display: block; min-width: fit-content; scroll-margin-top: 30vh }
pre > span::before { content: attr(data-line); display: inline-block; width: 5ch;
  margin-right: 2ch; text-align: right; color: #888 }
pre > span[class] { background: color-mix(in srgb, var(--tone) 18%, transparent) }
pre > span.conflict:not(.changed, .refused, .left) { --tone: #fab005 }
pre > span:target { outline: 2px solid #339af0; outline-offset: -2px }
article { border-left: 4px solid var(--tone); padding: .1em .7em; margin: .2em 0; overflow-x: auto }
article p, article ul { margin: .2em 0 }
details > pre { max-height: 28em; background: #8881; padding: .5em }
svg { font-size: 12px; text-anchor: middle; fill: currentColor; margin: .4em 0 }
rect { fill: #1f9d4d22; stroke: #1f9d4d } path { fill: none; stroke: currentColor }
@media (max-width: 60em) { section { grid-template-columns: minmax(0, 1fr) } }
</style>
)";

StringRef field(const Object &object, StringRef key) { return object.getString(key).value_or(""); }

Line lineOf(const Object &object) {
  return {field(object, "file").str(), *object.getInteger("line")};
}

const char *classOf(const Object &entry) {
  return field(entry, "action") != "left sequential" ? "changed"
         : field(entry, "verdict") == "parallel"     ? "left"
                                                     : "refused";
}

std::string tagOf(const Object &entry) {
  const StringRef own = classOf(entry);
  return formatv(R"(<span class="tag {0}">{1}</span>)", own,
                 own == "changed" ? field(entry, "action")
                 : own == "left"  ? "parallel, but left"
                                  : "sequential");
}

class Printer {
public:
  Printer(const Object &report, const Page &page) : page(page) {
    for (const auto &[name, text] : page.files)
      files.try_emplace(utf8(name), File{name, text});
    for (const StringRef list : {"graphs", "chains", "loops"})
      for (const llvm::json::Value &value : *report.getArray(list)) {
        const Object &entry = *value.getAsObject();
        entries.emplace(lineOf(entry), &entry);
        files[lineOf(entry).first].isShown = true;
        if (list == "loops") {
          ++counts[classOf(entry)];
          ++files[lineOf(entry).first].counts[classOf(entry)];
        }
        if (const llvm::json::Array *statements = entry.getArray("statements"))
          for (const llvm::json::Value &statement : *statements) {
            conflicts.insert(lineOf(*statement.getAsObject()));
            files[lineOf(*statement.getAsObject()).first].isShown = true;
          }
      }
    std::erase_if(files, [](const auto &file) { return !file.second.isShown; });
    for (const auto &[number, file] : llvm::enumerate(llvm::make_second_range(files)))
      file.anchor = formatv("f{0}-", number);
  }

  std::string print() {
    out << Head
        << formatv("<title>Quern: {0}</title></head><body>\n<h1>{0}</h1>\n", escapeHtml(page.title))
        << formatv("<p>Loops: {0} parallelized, {1} parallel but left as they are, {2} "
                   "sequential.</p>\n",
                   counts["changed"], counts["left"], counts["refused"]);
    printHotPlaces();
    if (!page.warnings.empty())
      out << "<h2>Warnings</h2>\n";
    for (const std::string &warning : page.warnings)
      out << "<p>" << linked(warning, "") << "</p>\n";
    printIndex();
    for (const auto &[name, file] : files)
      printFile(name, file);
    out << "</body></html>\n";
    return std::move(html);
  }

private:
  struct File {
    /// As it is, and not as JSON must have it.
    std::string name;
    StringRef text;
    bool isShown = false;
    std::string anchor;
    std::map<StringRef, int> counts;
  };

  auto entriesAt(const Line &line) const {
    return llvm::make_second_range(llvm::make_range(entries.equal_range(line)));
  }

  std::string link(const Line &line, StringRef text) const {
    return formatv(R"(<a href="#{0}{1}">{2}</a>)", files.at(line.first).anchor, line.second,
                   escapeHtml(text));
  }

  std::string link(const Line &line) const {
    return link(line, line.first + ":" + std::to_string(line.second));
  }

  /// Escapes a sentence, and makes a link of each place in it: "line 12" of `home`, or "a.f:12".
  std::string linked(StringRef sentence, const std::string &home) const {
    static const llvm::Regex number("(line |:)([0-9]+)");
    std::string text;
    for (llvm::SmallVector<StringRef> parts; number.match(sentence, &parts);) {
      const StringRef before = sentence.take_front(parts[0].begin() - sentence.begin());
      std::string file = parts[1] == ":" ? "" : home;
      for (const std::string &name : llvm::make_first_range(files))
        if (parts[1] == ":" && before.ends_with(name) && name.size() > file.size())
          file = name;
      const std::size_t start = before.size() - (parts[1] == ":" ? file.size() : 0);
      const StringRef place = sentence.slice(start, before.size() + parts[0].size());
      int line = 0;
      text += escapeHtml(before.take_front(start)) +
              (file.empty() || parts[2].getAsInteger(10, line) ? escapeHtml(place)
                                                               : link({file, line}, place));
      sentence = sentence.drop_front(start + place.size());
    }
    return text + escapeHtml(sentence);
  }

  void printHotPlaces() {
    if (page.seconds.empty())
      return;
    auto places = llvm::to_vector(llvm::make_pointer_range(page.seconds));
    std::ranges::sort(places, {},
                      [](auto *place) { return std::pair(-place->second, place->first); });
    out << "<h2>Sequential time, hottest first</h2>\n<table id=\"hot\">"
           "<tr><th>seconds<th>place<th>why\n";
    for (const auto *place : llvm::ArrayRef(places).take_front(MostHotPlaces)) {
      out << formatv("<tr><td>{0:F3}<td>{1}<td>", place->second, linked(place->first, ""));
      // Without line numbers, a profile names procedures.
      for (const auto &[line, entry] : entries)
        if (const std::string procedure = field(*entry, "procedure").str();
            place->first == formatv("{0}:{1} in {2}", line.first, line.second, procedure).str() ||
            place->first == procedure)
          out << "<div>" << tagOf(*entry) << ' '
              << (place->first == procedure ? link(line) + ": " : "")
              << linked(field(*entry, "reason"), line.first) << "</div>";
      out << '\n';
    }
    out << "</table>\n";
  }

  void printIndex() {
    constexpr std::size_t LongIndex = 40;
    out << "<h2>Files</h2>\n";
    for (const auto &[name, file] : files) {
      std::string rows;
      std::map<StringRef, int> own = file.counts;
      for (const auto &[line, entry] :
           llvm::make_range(entries.lower_bound({name, 0}), entries.upper_bound({name, INT_MAX}))) {
        rows += formatv("<tr><td>{0}<td>{1}<td>{2}<td>{3}\n", link(line),
                        escapeHtml(field(*entry, "procedure")), tagOf(*entry),
                        linked(field(*entry, "reason"), name));
      }
      out << formatv("<details{0}><summary>{1}: {2} parallelized, {3} left, {4} sequential"
                     "</summary><table>\n{5}</table></details>\n",
                     entries.size() < LongIndex ? " open" : "", link({name, 1}, name),
                     own["changed"], own["left"], own["refused"], rows);
    }
  }

  /// Each loop starts a row, with the text from there on the left and the verdict on the right.
  void printFile(const std::string &name, const File &file) {
    out << "<h2>" << escapeHtml(name) << "</h2>\n";
    const std::vector<StringRef> lines = ir::linesOf(file.text);
    const auto last = entries.upper_bound({name, INT_MAX});
    int count = std::max<int>(lines.size(), 1);
    if (last != entries.begin() && std::prev(last)->first.first == name)
      count = std::max(count, std::prev(last)->first.second);
    for (Line line{name, 1}; line.second <= count;) {
      const Line first = line;
      out << "<section><pre>";
      do {
        const auto here = entriesAt(line);
        const std::string classes = std::string(here.empty() ? "" : classOf(**here.begin())) +
                                    (conflicts.contains(line) ? " conflict" : "");
        out << formatv(R"(<span id="{0}{1}" data-line="{1}"{2}>{3}</span>)", file.anchor,
                       line.second, classes.empty() ? "" : " class=\"" + classes + "\"",
                       line.second <= std::ssize(lines) ? escapeHtml(lines[line.second - 1]) : "");
      } while (++line.second <= count && !startsRow(line, first));
      out << "</pre><div>";
      for (const auto &[place, entry] :
           llvm::make_range(entries.lower_bound(first), entries.lower_bound(line)))
        printEntry(place, *entry, file);
      out << "</div></section>\n";
    }
  }

  /// The loops at the head of a nest share a row, so that their lines stay together.
  bool startsRow(const Line &line, const Line &first) const {
    return entries.contains(line) &&
           !(entries.contains(first) && entries.contains({line.first, line.second - 1}));
  }

  void printEntry(const Line &line, const Object &entry, const File &file) {
    out << formatv(R"(<article class="{0}"><p>{1} {2}: {3}</p>)", classOf(entry), tagOf(entry),
                   link(line, "line " + std::to_string(line.second)),
                   linked(field(entry, "reason"), line.first));
    if (const llvm::json::Array *macrotasks = entry.getArray("macrotasks"))
      out << drawGraph(*macrotasks, file.anchor);
    out << "<ul>";
    const bool isChanged = classOf(entry) == StringRef("changed");
    for (const auto &[key, label] : {std::pair("schedule", ""),
                                     {"variables", ""},
                                     {"tests", "test: "},
                                     {"messages", "ranks: "}})
      for (const llvm::json::Value &item : *entry.getArray(key))
        if (isChanged)
          out << "<li>" << label << linked(*item.getAsString(), line.first);
    if (const StringRef advice = field(entry, "advice"); !advice.empty())
      out << "<li>try: " << escapeHtml(advice);
    out << "</ul>";
    if (const auto code = page.generated.find({file.name, line.second});
        isChanged && code != page.generated.end() && shown.insert(line).second)
      out << "<details><summary>generated code</summary><pre>" << escapeHtml(code->second)
          << "</pre></details>";
    out << "</article>";
  }

  const Page &page;
  std::map<std::string, File> files;
  std::multimap<Line, const Object *> entries;
  std::set<Line> conflicts;
  /// The lines whose generated code has been printed.
  std::set<Line> shown;
  std::map<StringRef, int> counts;
  std::string html;
  llvm::raw_string_ostream out{html};
};

} // namespace

std::string asHtml(StringRef jsonReport, const Page &page) {
  const llvm::json::Value report = llvm::cantFail(llvm::json::parse(jsonReport));
  return Printer(*report.getAsObject(), page).print();
}

} // namespace quern::report
