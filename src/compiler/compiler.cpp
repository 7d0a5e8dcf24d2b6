#include "compiler/compiler.h"

#include "compiler/library_models.h"
#include "emit/c/emit.h"
#include "emit/fortran/emit.h"
#include "frontend/c/frontend.h"
#include "frontend/fortran/frontend.h"
#include "ir/walk.h"
#include "lower/lower.h"
#include "normalize/dispatch.h"
#include "normalize/languages.h"
#include "normalize/skips.h"
#include "normalize/updates.h"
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
  for (const ir::Procedure *procedure : edits.added)
    ir::forEachStmt(procedure->body, [&](const ir::Stmt &stmt) {
      hasLanes |= stmt.as<ir::Loop>() != nullptr && stmt.as<ir::Loop>()->lanes > 0;
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        hasBases |= expr->as<ir::Ref>() != nullptr && expr->as<ir::Ref>()->base;
      });
    });
  std::vector<std::string> flags;
  if (hasLanes)
    flags.emplace_back("-fopenmp-simd");
  if (hasBases && source.language == ir::Language::Fortran)
    flags.emplace_back("-fcray-pointer");
  return flags;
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
  normalize::structureSkips(program);
  normalize::revealUpdates(program);
  return warnings;
}

int lastLineOf(const ir::Stmt &loop) {
  int last = loop.location.line;
  ir::forEachStmt(loop, [&](const ir::Stmt &stmt) {
    if (stmt.location.file == loop.location.file)
      last = std::max(last, stmt.location.line);
  });
  return last;
}

} // namespace

Translations translate(const Input &given) {
  const Input input = withModels(given);
  ir::Program program;
  Translations result{.warnings = read(input, program)};
  ir::Pool generated;
  analysis::Analysis analysis(program, generated);
  const plan::Plan plan = plan::makePlan(analysis, input.options, plan::Coverage::Candidates);
  for (const auto &[source, edits] : lower::lowerToThreads(plan, generated)) {
    const auto position = static_cast<std::size_t>(source - input.sources.data());
    if (source->language == ir::Language::C)
      result.files.push_back(
          {position, emit::rewriteC(*source, edits), {}, flagsFor(*source, edits)});
    else
      result.files.push_back({position, emit::insertPreludes(*source, edits.preludes),
                              emit::printProcedures(edits.added), flagsFor(*source, edits)});
  }
  return result;
}

Explanation explain(const Input &given, ReportFormat format) {
  const Input input = withModels(given);
  ir::Program program;
  std::vector<std::string> warnings = read(input, program);
  ir::Pool generated;
  analysis::Analysis analysis(program, generated);
  const plan::Plan plan = plan::makePlan(analysis, input.options, plan::Coverage::EveryLoop);
  for (const plan::Race &race : plan::findRaces(program, analysis))
    warnings.push_back(report::describe(race));
  return {format == ReportFormat::Json ? report::asJson(plan, analysis) : report::asText(plan),
          std::move(warnings)};
}

std::vector<report::LoopSummary> summarizeLoops(const Input &given) {
  const Input input = withModels(given);
  ir::Program program;
  read(input, program);
  ir::Pool generated;
  analysis::Analysis analysis(program, generated);
  const plan::Plan plan = plan::makePlan(analysis, input.options, plan::Coverage::EveryLoop);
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
