#include "frontend/fortran/frontend.h"

#include "frontend/fortran/units.h"
#include "ir/part.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/thread.h>

namespace quern::frontend {
namespace {

/// Flang's parser uses tens of kilobytes of stack for each level of parentheses.
constexpr unsigned StackBytes = 1U << 30U;

/// Reads each file after those that define its modules. Only one file's tree is held at a time,
/// so a file that has to do with modules is parsed twice: first just to learn which.
class Reader {
public:
  Reader(ir::Program &program, Regrouping regrouping) : linker_(program, std::move(regrouping)) {}

  std::vector<Unreadable> readAll(const std::vector<ir::Source> &sources) {
    for (const ir::Source &source : sources)
      if (source.language == ir::Language::Fortran)
        read(source, true);
    for (const ir::Source &source : sources)
      readDeferred(source);
    linker_.finish(hasAllTypes());
    llvm::sort(unreadable_,
               [](const Unreadable &a, const Unreadable &b) { return a.source < b.source; });
    return std::move(unreadable_);
  }

private:
  /// gfortran gives each type of a module a table of its bindings.
  bool hasAllTypes() {
    const ir::Outside &outside = linker_.program().outside;
    return unreadable_.empty() && !outside.open &&
           llvm::none_of(outside.symbols,
                         [](llvm::StringRef symbol) { return symbol.contains("__vtab_"); });
  }

  void read(const ir::Source &source, bool mayDefer) {
    const ir::Part part(source.path);
    if (part.isLeftOut) {
      unreadable_.push_back({&source, ir::LeftOut});
      return;
    }
    const SourceText text(source, linker_.program().fileNames);
    ParsedFile file(text, workspace_);
    std::string cause = file.parse();
    if (cause.empty()) {
      const Outline found = outline(file.tree());
      if (mayDefer && !(found.modulesDefined.empty() && found.modulesUsed.empty())) {
        defer(source, found);
        return;
      }
      cause = checkModules(found);
      if (cause.empty())
        cause = file.analyse();
      if (cause.empty())
        translateUnits(file, found, linker_);
    }
    if (!cause.empty())
      unreadable_.push_back({&source, std::move(cause)});
  }

  void defer(const ir::Source &source, const Outline &found) {
    deferred_[&source] = found.modulesUsed;
    for (const std::string &module : found.modulesDefined)
      definers_[module].push_back(&source);
  }

  void readDeferred(const ir::Source &source) {
    const auto entry = deferred_.extract(&source);
    if (entry.empty())
      return;
    for (const std::string &module : entry.mapped())
      for (const ir::Source *definer : definers_[module])
        readDeferred(*definer);
    read(source, false);
  }

  std::string checkModules(const Outline &found) {
    for (const std::string &module : found.modulesDefined)
      if (definers_[module].size() > 1)
        return "the module '" + module + "' is defined in more than one file";
    for (const std::string &module : found.modulesUsed)
      if (found.modulesDefined.count(module) == 0 && !workspace_.hasModule(module))
        return "the module '" + module + "' is in no file that could be read";
    return {};
  }

  Workspace workspace_;
  Linker linker_;
  /// The files that are still to be read, with the modules that they use.
  std::map<const ir::Source *, std::set<std::string>> deferred_;
  std::map<std::string, std::vector<const ir::Source *>> definers_;
  std::vector<Unreadable> unreadable_;
};

} // namespace

std::vector<Unreadable> readFortran(const std::vector<ir::Source> &sources, ir::Program &program,
                                    Regrouping regrouping) {
  std::vector<Unreadable> unreadable;
  llvm::thread(std::optional(StackBytes), [&] {
    unreadable = Reader(program, std::move(regrouping)).readAll(sources);
  }).join();
  return unreadable;
}

} // namespace quern::frontend
