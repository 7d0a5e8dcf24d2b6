#include "compiler/hints.h"

#include "frontend/directives.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace quern::compiler {
namespace {

using llvm::StringRef;

class Reader {
public:
  Reader(const ir::Source &source, const ir::Program &program, analysis::Hints &hints)
      : isC_(source.language == ir::Language::C), hints_(hints) {
    for (const ir::Procedure &procedure : program.procedures)
      if (procedure.source == &source)
        procedures_.push_back(&procedure);
    for (const ir::Procedure &procedure : program.procedures)
      if (procedure.source != nullptr && procedure.source->language == source.language)
        llvm::append_range(everywhere_, procedure.variables);
  }

  /// Returns what is wrong with it, if anything.
  std::string read(const frontend::Directive &directive) {
    const std::string text = isC_ ? directive.text : StringRef(directive.text).lower();
    if (text == "independent" || text == "sequential")
      return markLoops(directive.next, text == "sequential");
    llvm::SmallVector<StringRef> parts;
    std::size_t dimension = 0;
    if (llvm::Regex(R"(^distribute *\( *([A-Za-z_][A-Za-z0-9_$]*) *, *([0-9]+) *\)$)")
            .match(text, &parts) &&
        llvm::to_integer(parts[2], dimension, 10))
      return markArray(directive.location, parts[1], dimension);
    return "'" + directive.text +
           "' is not independent, sequential or distribute(ARRAY, DIMENSION)";
  }

private:
  std::string markLoops(const ir::Location &where, bool isSequential) {
    bool isFound = false;
    for (const ir::Procedure *procedure : procedures_)
      markLoops(procedure->body, where, isSequential, isFound);
    return isFound ? "" : "no loop or array statement starts on the next line";
  }

  void markLoops(const ir::Block &block, const ir::Location &where, bool isSequential,
                 bool &isFound) {
    for (const ir::Stmt &stmt : block) {
      const bool isIt = (stmt.as<ir::Loop>() != nullptr || stmt.as<ir::While>() != nullptr) &&
                        stmt.location.file == where.file && stmt.location.line == where.line;
      if (isIt) {
        analysis::LoopHint &hint = hints_.loops[&stmt];
        (isSequential ? hint.isSequential : hint.isIndependent) = true;
        isFound = true;
      }
      // Of several loops on one line, only the outermost is said to be independent.
      if (!isIt || isSequential)
        for (const ir::Block *inner : ir::blocks(stmt))
          markLoops(*inner, where, isSequential, isFound);
      if (const auto *opaque = stmt.as<ir::OpaqueStmt>(); opaque != nullptr && opaque->construct)
        markLoops(opaque->construct->body, where, isSequential, isFound);
    }
  }

  std::string markArray(const ir::Location &where, StringRef name, std::size_t dimension) {
    const ir::Procedure *host = nullptr;
    for (const ir::Procedure *procedure : procedures_)
      if (procedure->location.file == where.file && procedure->location.line <= where.line &&
          (host == nullptr || host->location.line < procedure->location.line))
        host = procedure;
    const auto isIt = [&](const ir::Variable *variable) {
      return variable->name == name && variable->isArray();
    };
    std::vector<const ir::Variable *> arrays;
    if (host != nullptr)
      llvm::copy_if(host->variables, std::back_inserter(arrays), isIt);
    if (arrays.empty())
      llvm::copy_if(everywhere_, std::back_inserter(arrays), [&](const ir::Variable *variable) {
        return isIt(variable) && variable->storage->owner == nullptr;
      });
    if (arrays.empty())
      return "no statement uses an array '" + name.str() + "' that is declared here";
    for (const ir::Variable *array : arrays) {
      const std::size_t rank = array->shape.size();
      if (dimension < 1 || dimension > rank)
        return "'" + name.str() + "' has no dimension " + std::to_string(dimension);
      hints_.distributed[array] = isC_ ? rank - dimension : dimension - 1;
    }
    return {};
  }

  bool isC_;
  analysis::Hints &hints_;
  std::vector<const ir::Procedure *> procedures_;
  std::vector<const ir::Variable *> everywhere_;
};

} // namespace

analysis::Hints readHints(const std::vector<ir::Source> &sources, ir::Program &program,
                          std::vector<std::string> &warnings) {
  analysis::Hints hints;
  for (const ir::Source &source : sources) {
    const auto directives = frontend::findDirectives(source, "quern", program.fileNames);
    if (directives.empty())
      continue;
    Reader reader(source, program, hints);
    for (const frontend::Directive &directive : directives) {
      const std::string fault = reader.read(directive);
      const std::string warning = *directive.location.file + ":" +
                                  std::to_string(directive.location.line) +
                                  ": this hint is ignored: " + fault;
      if (!fault.empty() && !llvm::is_contained(warnings, warning))
        warnings.push_back(warning);
    }
  }
  return hints;
}

} // namespace quern::compiler
