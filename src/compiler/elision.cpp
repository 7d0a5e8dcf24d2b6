#include "compiler/elision.h"

#include "compiler/sections.h"
#include "frontend/directives.h"
#include "ir/line_marker.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::compiler {
namespace {

using llvm::StringRef;

bool definesModule(const ir::Source &source) {
  return source.language == ir::Language::Fortran &&
         llvm::any_of(ir::linesOf(source.text), [](StringRef line) {
           return line.ltrim().starts_with_insensitive("module");
         });
}

/// Finds the directives that the study has not seen, or that cannot go.
void checkDirectives(const ir::Source &source, ir::Program &program, plan::Elision &elision) {
  for (const auto &[where, text, next, line] :
       frontend::findDirectives(source, "omp", program.fileNames)) {
    const auto is = [&](StringRef word) { return StringRef(text).starts_with_insensitive(word); };
    const auto refuse = [&](const char *clause) {
      if (elision.obstacle.empty())
        elision = {clause, where};
    };
    // Each thread's own is used as work space, of which no clause tells.
    for (auto &[place, hint] : elision.loops)
      hint.isIndependent &= !is("threadprivate");
    // Other files were compiled against the module file.
    if (is("threadprivate") && definesModule(source))
      refuse("a module has THREADPRIVATE data");
    else if (!is("threadprivate") && !is("end") && !is("declare simd") && !is("section") &&
             !elision.constructs.contains({*where.file, where.line}))
      refuse("this directive is not analysed");
  }
}

} // namespace

void Elided::addHints(const ir::Program &program, analysis::Hints &hints) const {
  auto waiting = study.loops;
  for (const ir::Procedure &procedure : program.procedures)
    ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
      if (stmt.as<ir::Loop>() == nullptr || stmt.location.file == nullptr)
        return;
      if (auto found = waiting.extract({*stmt.location.file, stmt.location.line}))
        hints.loops.try_emplace(&stmt, std::move(found.mapped()));
    });
}

bool Elided::pays(const plan::Plan &plan) const {
  std::set<const ir::Stmt *> inShared;
  bool losesAny = false;
  for (const plan::LoopPlan &loop : plan)
    if (study.shared.contains({*loop.loop->location.file, loop.loop->location.line})) {
      losesAny |= loop.obstacle.has_value();
      if (loop.action == plan::Action::OuterPreferred)
        return true;
      ir::forEachStmt(*loop.loop, [&](const ir::Stmt &stmt) { inShared.insert(&stmt); });
    }
  return llvm::any_of(plan, [&](const plan::LoopPlan &loop) {
    return loop.isLaunched() && loop.isDistributed() && (!losesAny || inShared.contains(loop.loop));
  });
}

Elided elideOpenMp(Input &input, Read read, std::vector<std::string> &warnings) {
  ir::Program program;
  if (llvm::none_of(input.sources, [&](const ir::Source &source) {
        return source.openmp && !frontend::findDirectives(source, "omp", program.fileNames).empty();
      }))
    return {};
  plan::Elision elision;
  if (input.outside.symbols.contains(ForeignOpenMp) || !read(input, program))
    elision.obstacle = "a part of the program that Quern cannot read may have some";
  else
    elision = plan::studyElision(program);
  for (const ir::Source &source : input.sources)
    if (source.openmp)
      checkDirectives(source, program, elision);
  if (!elision.obstacle.empty()) {
    const ir::Location &where = elision.where;
    warnings.push_back(
        (where.file != nullptr ? *where.file + ":" + std::to_string(where.line) + ": " : "") +
        "all OpenMP constructs run on the threads of rank 0, since " + elision.obstacle);
    return {};
  }
  Elided elided{.study = std::move(elision)};
  for (auto [position, source] : llvm::enumerate(input.sources)) {
    if (!source.openmp)
      continue;
    const std::string before =
        std::exchange(source.text, withSectionsAsLoops(source, elided.study.sections));
    source.text = frontend::withoutOpenMp(source);
    if (source.text != before)
      elided.sources.insert(position);
  }
  return elided;
}

} // namespace quern::compiler
