#include "compiler/compiler.h"

#include "compiler/elision.h"
#include "compiler/excerpts.h"
#include "compiler/hints.h"
#include "compiler/library_models.h"
#include "compiler/variant.h"
#include "emit/c/emit.h"
#include "emit/fortran/emit.h"
#include "frontend/c/frontend.h"
#include "frontend/fortran/frontend.h"
#include "ir/part.h"
#include "ir/walk.h"
#include "lower/lower.h"
#include "normalize/dispatch.h"
#include "normalize/languages.h"
#include "normalize/skips.h"
#include "normalize/updates.h"
#include "plan/callees.h"
#include "plan/limits.h"
#include "plan/plan.h"
#include "report/report.h"
#include "report/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>

namespace quern::compiler {
namespace {

/// The IR may not show a call from one language to the other, so the symbols that both name count
/// as outside.
void addSharedSymbols(const std::vector<ir::Source> &sources, ir::Outside &outside) {
  std::map<ir::Language, std::set<std::string>> symbols;
  for (const ir::Source &source : sources) {
    symbols[source.language].insert(source.symbols.begin(), source.symbols.end());
    outside.open |= source.symbols.empty() && !source.isModel;
  }
  llvm::set_intersect(symbols[ir::Language::C], symbols[ir::Language::Fortran]);
  outside.symbols.merge(symbols[ir::Language::C]);
}

std::vector<std::string> flagsFor(const ir::Source &source, const ir::Edits &edits) {
  bool hasLanes = false;
  bool hasBases = false;
  bool hasRoots = false;
  for (const ir::Procedure *procedure : edits.added)
    ir::forEachStmt(procedure->body, [&](const ir::Stmt &stmt) {
      hasLanes |= stmt.as<ir::Loop>() != nullptr && stmt.as<ir::Loop>()->lanes > 0;
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        hasBases |= expr->as<ir::Ref>() != nullptr && expr->as<ir::Ref>()->base;
        hasRoots |= expr->as<ir::Intrinsic>() != nullptr &&
                    expr->as<ir::Intrinsic>()->spelling.starts_with("sqrt");
      });
    });
  std::vector<std::string> flags;
  if (hasLanes)
    flags.emplace_back("-fopenmp-simd");
  // Wider vectors can fuse a multiplication with an addition, which the others cannot.
  if (!edits.wide.procedures.empty() && source.language == ir::Language::Fortran)
    flags.emplace_back("-ffp-contract=off");
  if (hasBases && source.language == ir::Language::Fortran)
    flags.emplace_back("-fcray-pointer");
  // It is an intrinsic only if the program cannot see errno, and setting that keeps it scalar.
  // A format's %m prints it.
  if (hasRoots && source.language == ir::Language::C &&
      !llvm::StringRef(source.text).contains("%m"))
    flags.emplace_back("-fno-math-errno");
  return flags;
}

/// gfortran takes its instruction set for a whole file.
std::vector<Addition> additionsFor(const ir::Edits &edits) {
  std::vector<const ir::Procedure *> plain = edits.added;
  std::erase_if(plain, [&](auto *one) { return llvm::is_contained(edits.wide.procedures, one); });
  std::vector<Addition> files{{"_quern", emit::printProcedures(plain)}};
  if (edits.wide.procedures.empty())
    return files;
  files.push_back({"_quern_wide", emit::printProcedures(edits.wide.procedures)});
  for (const std::string &name : edits.wide.extensions)
    files.back().flags.push_back("-m" + name);
  return files;
}

Input withModels(Input input) {
  if (auto models = libraryModels(input.sources))
    input.sources.push_back(std::move(*models));
  return input;
}

/// Returns a warning for each source that cannot be read.
std::vector<std::string> read(const Input &input, ir::Program &program) {
  program.outside = input.outside;
  std::vector<std::string> warnings;
  const auto leaveOut = [&](const frontend::Unreadable &file) {
    warnings.push_back(file.source->path + " stays sequential: " + file.cause);
    program.outside.symbols.insert(file.source->symbols.begin(), file.source->symbols.end());
    program.outside.open |= file.source->symbols.empty();
  };
  const auto isC = [](const ir::Source &source) { return source.language == ir::Language::C; };
  const bool isMixed = llvm::any_of(input.sources, isC) && !llvm::all_of(input.sources, isC);
  if (isMixed)
    addSharedSymbols(input.sources, program.outside);
  const auto regrouping = [&](const ir::Source &source) {
    return input.options.regroupedBytes(source);
  };
  llvm::for_each(frontend::readFortran(input.sources, program, regrouping), leaveOut);
  frontend::readC(input.sources, program, [&](const std::vector<frontend::Unreadable> &unreadable) {
    llvm::for_each(unreadable, leaveOut);
    normalize::narrowDispatchers(program);
    if (isMixed)
      normalize::joinLanguages(program);
  });
  for (ir::Procedure &procedure : program.procedures)
    if (plan::isTooLong(procedure)) {
      procedure.unmodelled = "over " + std::to_string(plan::MostStatements) + " statements";
      procedure.frozen = procedure.unmodelled;
      warnings.push_back(*procedure.location.file + ":" + std::to_string(procedure.location.line) +
                         ": this procedure stays sequential: it has " + procedure.unmodelled);
    }
  normalize::structureSkips(program);
  normalize::revealUpdates(program);
  return warnings;
}

/// The passes up to the plan.
struct Planned {
  Planned(const Input &given, plan::Coverage coverage, bool elides) : input(withModels(given)) {
    if (elides)
      elided = elideOpenMp(
          input, [](const Input &whole, ir::Program &into) { return read(whole, into).empty(); },
          warnings);
    llvm::append_range(warnings, read(input, program));
    std::erase_if(warnings, [](const std::string &line) { return line.ends_with(ir::LeftOut); });
    analysis::Hints hints = readHints(input.sources, program, warnings);
    elided.addHints(program, hints);
    analysis.emplace(program, std::move(hints), generated);
    plan = plan::makePlan(*analysis, input.options, coverage);
    plan::weighCallees(plan, *analysis, [&](const ir::Stmt &loop) {
      return elided.study.sections.contains({*loop.location.file, loop.location.line});
    });
  }

  Input input;
  std::vector<std::string> warnings;
  Elided elided;
  ir::Program program;
  ir::Pool generated;
  std::optional<analysis::Analysis> analysis;
  plan::Plan plan;
};

std::unique_ptr<Planned> planFor(const Input &input, plan::Coverage coverage) {
  auto planned =
      std::make_unique<Planned>(input, coverage, input.options.target == plan::Target::Mpi);
  if (planned->elided.sources.empty() || planned->elided.pays(planned->plan))
    return planned;
  planned = std::make_unique<Planned>(input, coverage, false);
  planned->warnings.emplace_back(
      "all OpenMP constructs run on the threads of rank 0, since none of their loops can be "
      "distributed; explain without -fopenmp says why");
  return planned;
}

int lastLineOf(const ir::Stmt &loop) {
  int last = loop.location.line;
  ir::forEachStmt(loop, [&](const ir::Stmt &stmt) {
    if (stmt.location.file == loop.location.file)
      last = std::max(last, stmt.location.line);
  });
  return last;
}

std::vector<Translation> emitPlan(Planned &planned, const Variant &variant) {
  const Restriction restriction(planned.plan, variant);
  const std::vector<ir::Source> &sources = planned.input.sources;
  std::vector<Translation> result;
  auto files = lower::lowerPlan(planned.plan, planned.generated);
  for (const std::size_t position : planned.elided.sources)
    files.try_emplace(&sources[position]);
  for (const auto &[source, edits] : files) {
    const auto position = static_cast<std::size_t>(source - sources.data());
    Translation &file = result.emplace_back(Translation{position,
                                                        source->text,
                                                        {},
                                                        flagsFor(*source, edits),
                                                        planned.elided.sources.contains(position)});
    if (edits.preludes.empty() && edits.exported.empty())
      continue;
    if (source->language == ir::Language::C) {
      file.rewritten = emit::rewriteC(*source, edits);
    } else {
      file.rewritten = emit::insertPreludes(*source, edits.preludes);
      file.added = additionsFor(edits);
    }
  }
  return result;
}

std::unique_ptr<Planned> planForReport(const Input &input) {
  auto planned = planFor(input, plan::Coverage::EveryLoop);
  for (const plan::Race &race : plan::findRaces(planned->program, *planned->analysis))
    planned->warnings.push_back(report::describe(race));
  return planned;
}

} // namespace

Translations translate(const Input &input) {
  const auto planned = planFor(input, plan::Coverage::Candidates);
  return {emitPlan(*planned, input.variant), planned->warnings,
          changesOf(planned->plan, planned->input), !planned->plan.empty()};
}

Explanation explain(const Input &input, ReportFormat format) {
  const auto planned = planForReport(input);
  return {format == ReportFormat::Json ? report::asJson(planned->plan, *planned->analysis)
                                       : report::asText(planned->plan),
          planned->warnings};
}

Explanation explain(const Input &input, report::Page page) {
  const auto planned = planForReport(input);
  for (const plan::LoopPlan &loop : planned->plan) {
    const report::Line line(*loop.loop->location.file, loop.loop->location.line);
    if (!loop.isChanged() || page.generated.contains(line))
      continue;
    for (const Translation &file : emitPlan(*planned, {.only = Places{placeOf(loop)}}))
      if (&planned->input.sources[file.source] == loop.host->source)
        page.generated[line] = addedLines(file, *loop.host->source);
  }
  page.warnings = planned->warnings;
  return {report::asHtml(report::asJson(planned->plan, *planned->analysis), page),
          planned->warnings};
}

std::vector<report::LoopSummary> summarizeLoops(const Input &input) {
  const auto planned = planFor(input, plan::Coverage::EveryLoop);
  const plan::Plan &plan = planned->plan;
  std::map<const ir::Stmt *, std::vector<std::string>> stems;
  for (const auto &[version, name] : lower::nameVersions(plan))
    stems[version->loop].push_back(name);
  std::vector<report::LoopSummary> loops;
  for (const plan::LoopPlan &loop : plan) {
    const report::Wording words = report::describe(loop);
    const ir::Procedure &host = *loop.host;
    loops.push_back({*loop.loop->location.file, loop.loop->location.line, lastLineOf(*loop.loop),
                     host.name, host.symbol.empty() ? host.name : host.symbol, words.reason,
                     words.advice, stems[loop.loop]});
  }
  return loops;
}

} // namespace quern::compiler
