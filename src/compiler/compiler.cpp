#include "compiler/compiler.h"

#include "emit/fortran/emit.h"
#include "frontend/fortran/frontend.h"
#include "lower/lower.h"
#include "plan/plan.h"
#include "report/report.h"

namespace quern::compiler {
namespace {

/// Returns a warning for each source that cannot be read.
std::vector<std::string> read(const Input &input, ir::Program &program) {
  program.outside = input.outside;
  std::vector<std::string> warnings;
  for (const frontend::Unreadable &file : frontend::readFortran(input.sources, program)) {
    warnings.push_back(file.source->path + " stays sequential: " + file.cause);
    program.outside.symbols.insert(file.source->symbols.begin(), file.source->symbols.end());
    program.outside.open |= file.source->symbols.empty();
  }
  return warnings;
}

} // namespace

Translations translate(const Input &input) {
  ir::Program program;
  Translations result{.warnings = read(input, program)};
  ir::Pool generated;
  const plan::Plan plan =
      plan::makePlan(program, input.options, plan::Coverage::Candidates, generated);
  for (const auto &[source, edits] : lower::lowerToThreads(plan, generated))
    result.files.push_back({static_cast<std::size_t>(source - input.sources.data()),
                            emit::insertPreludes(*source, edits.preludes),
                            emit::printProcedures(edits.added)});
  return result;
}

Explanation explain(const Input &input, ReportFormat format) {
  ir::Program program;
  std::vector<std::string> warnings = read(input, program);
  ir::Pool generated;
  const plan::Plan plan =
      plan::makePlan(program, input.options, plan::Coverage::EveryLoop, generated);
  return {format == ReportFormat::Json ? report::asJson(plan) : report::asText(plan),
          std::move(warnings)};
}

} // namespace quern::compiler
