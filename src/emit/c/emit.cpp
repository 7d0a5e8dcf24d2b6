#include "emit/c/emit.h"

#include "emit/c/procedures.h"
#include "ir/line_marker.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace quern::emit {
namespace {

using llvm::StringRef;

/// Whole lines, and where they go in the source's text.
struct Insertion {
  std::size_t offset;
  std::string lines;
};

std::size_t lineStart(StringRef text, std::size_t offset) {
  return text.take_front(offset).rfind('\n') + 1;
}

/// Whether the line is a pragma that must stand right before its loop.
bool isLoopPragma(StringRef line) {
  if (!line.consume_front("#pragma"))
    return false;
  line = line.ltrim();
  line.consume_front("GCC ");
  line.consume_front("no");
  return llvm::any_of(
      llvm::ArrayRef<StringRef>{"ivdep", "unroll", "vector", "clang loop", "omp simd", "quern"},
      [&](StringRef word) { return line.starts_with(word); });
}

/// Where lines go that precede the statement at `offset` and its pragmas.
std::size_t before(StringRef text, std::size_t offset) {
  std::size_t start = lineStart(text, offset);
  if (!text.slice(start, offset).trim().empty())
    return offset;
  for (std::size_t end = start; end > 0;) {
    const std::size_t previous = lineStart(text, end - 1);
    const StringRef line = text.slice(previous, end).trim();
    if (isLoopPragma(line))
      start = previous;
    else if (!line.empty() && !ir::parseMarker(line))
      break;
    end = previous;
  }
  return start;
}

/// Where lines go that follow the statement that ends at `offset`.
std::size_t after(StringRef text, std::size_t offset) {
  const std::size_t next = text.find_first_not_of(" \t\r", offset);
  return next != StringRef::npos && text[next] == '\n' ? next + 1 : offset;
}

/// The host compiler takes the names of the file and its folder from the first two lines.
std::size_t afterHeading(StringRef text) {
  const auto [first, rest] = text.split('\n');
  if (!ir::parseMarker(first))
    return 0;
  const StringRef second = rest.split('\n').first;
  return std::min(text.size(),
                  first.size() + 1 + (second.ends_with("//\"") ? second.size() + 1 : 0));
}

/// A loop and its prelude become one statement: `{ prelude; loop; skip:; }`. Statements that
/// declare variables stay in their block, and a jump past them gives those their values.
std::vector<Insertion> wrapLoops(StringRef text, const std::vector<ir::Prelude> &preludes,
                                 c::Unit &unit) {
  const auto siteOf = [](const ir::Prelude *prelude) -> const ir::LoopSite & {
    return *prelude->loop->as<ir::Loop>()->site;
  };
  std::vector<const ir::Prelude *> outerFirst;
  llvm::append_range(outerFirst, llvm::make_pointer_range(preludes));
  std::ranges::sort(outerFirst, {}, [&](auto *prelude) {
    return std::pair(siteOf(prelude).begin, text.size() - siteOf(prelude).end);
  });

  std::vector<Insertion> openings;
  std::vector<Insertion> closings;
  for (const ir::Prelude *prelude : outerFirst) {
    const ir::LoopSite &site = siteOf(prelude);
    const std::string margin = text.substr(lineStart(text, site.begin))
                                   .take_while([](char c) { return c == ' ' || c == '\t'; })
                                   .str();
    const std::string skip = unit.reserve("quern_skip_" + std::to_string(openings.size() + 1));
    c::Lines opening(margin);
    c::Lines closing(margin);
    if (prelude->skipsDeclarations) {
      closing.open("if (0)");
      closing.add(skip + ":");
      for (const ir::Stmt &stmt : site.after) {
        const ir::Variable &holder = *stmt.as<ir::Assign>()->target->as<ir::Ref>()->variable;
        const ir::Variable &declared = *stmt.as<ir::Assign>()->value->as<ir::Ref>()->variable;
        opening.add(c::declarator(unit.type(holder.type), holder.name) + ";");
        closing.add(declared.name + " = " + holder.name + ";");
      }
      closing.close();
    } else {
      opening.open("");
      closing.add(skip + ":; }");
    }
    c::printPrelude(*prelude, skip, unit, opening);
    openings.push_back({before(text, site.begin), opening.text()});
    closings.insert(closings.begin(), {after(text, site.end), closing.text()});
  }
  // At one offset, a loop ends before the next begins.
  llvm::append_range(closings, openings);
  return closings;
}

/// The text, with blanks for the `const` of each number that a jump past it must assign.
std::string withoutConsts(std::string text, const std::vector<ir::Prelude> &preludes) {
  const llvm::Regex qualifier("[^[:alnum:]_](const|__const|__const__)[^[:alnum:]_]");
  for (const ir::Prelude &prelude : preludes)
    for (const ir::Stmt &stmt : prelude.loop->as<ir::Loop>()->site->after) {
      const auto *ref =
          prelude.skipsDeclarations ? stmt.as<ir::Assign>()->value->as<ir::Ref>() : nullptr;
      if (ref == nullptr || ref->variable->type.kind == ir::TypeKind::Pointer)
        continue;
      const StringRef earlier = StringRef(text).take_front(*ref->variable->bornAt);
      const StringRef head = earlier.substr(earlier.find_last_of(";{}")).split('=').first;
      if (llvm::SmallVector<StringRef> found; qualifier.match(head, &found))
        text.replace(found[1].data() - text.data(), found[1].size(), found[1].size(), ' ');
    }
  return text;
}

/// Each insertion is followed by a marker, so that the text keeps its line numbers.
std::string splice(const ir::Source &source, StringRef text,
                   const std::vector<Insertion> &insertions) {
  std::map<std::size_t, std::string> inOrder;
  for (const auto &[offset, lines] : insertions)
    inOrder[offset] += lines;
  std::string out;
  ir::LineMarker place{1, source.path};
  std::size_t cursor = 0;
  for (const auto &[offset, lines] : inOrder) {
    out += text.slice(cursor, offset);
    for (std::size_t end = text.find('\n', cursor); end < offset; end = text.find('\n', end + 1)) {
      const auto marker = ir::parseMarker(text.slice(lineStart(text, end), end));
      if (!marker)
        ++place.line;
      else if (!marker->file.ends_with("//"))
        place = *marker;
    }
    cursor = offset;
    if (!out.empty() && out.back() != '\n')
      out += '\n';
    out += lines + place.text();
  }
  out += text.substr(cursor);
  return out.ends_with('\n') ? out : out + "\n";
}

std::set<const ir::Procedure *> launchersOf(const ir::Edits &edits, const c::Unit &unit) {
  std::set<const ir::Procedure *> launchers;
  for (const ir::Prelude &prelude : edits.preludes)
    ir::forEachStmt(prelude.body, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        if (const auto *call = expr->as<ir::Call>())
          launchers.insert(unit.added(call->name));
      });
    });
  return launchers;
}

/// Wider vectors could fuse a multiplication with an addition, which the others cannot. A flag
/// against that would reach the user's own functions. GCC heeds the attribute, and Clang the
/// pragma.
void widen(c::Function &function, llvm::ArrayRef<std::string> extensions) {
  function.prototype.insert(0, "__attribute__((__target__(\"" + llvm::join(extensions, ",") +
                                   "\"), __optimize__(\"fp-contract=off\"))) ");
  function.definition =
      "#pragma STDC FP_CONTRACT OFF\n" + function.definition + "#pragma STDC FP_CONTRACT DEFAULT\n";
}

} // namespace

std::string rewriteC(const ir::Source &source, const ir::Edits &edits) {
  c::Unit unit(source, edits);
  std::vector<Insertion> insertions = wrapLoops(source.text, edits.preludes, unit);

  const std::set<const ir::Procedure *> launchers = launchersOf(edits, unit);
  c::Lines early;
  c::Lines late;
  std::string definitions;
  for (const ir::Procedure *procedure : edits.added) {
    const bool isLauncher = launchers.contains(procedure);
    c::Function function = c::printProcedure(*procedure, isLauncher, unit);
    if (llvm::is_contained(edits.wide.procedures, procedure))
      widen(function, edits.wide.extensions);
    (isLauncher ? early : late).add(function.prototype);
    definitions += "\n" + function.definition;
  }

  for (const ir::Procedure *function : edits.exported) {
    late.comment("Quern: lets a loop in another file test a pointer for this function.");
    late.add(c::defineAlias(*function));
  }

  c::Lines top;
  top.comment("Quern: declarations for the parallel loops, whose code ends this file.");
  for (const std::string &declaration : unit.declarations())
    top.add(declaration);
  insertions.insert(insertions.begin(),
                    {afterHeading(source.text), top.text() + early.text() + "\n"});
  return splice(source, withoutConsts(source.text, edits.preludes), insertions) +
         ir::LineMarker{1, "<quern>"}.text() + "\n" + late.text() + definitions;
}

} // namespace quern::emit
