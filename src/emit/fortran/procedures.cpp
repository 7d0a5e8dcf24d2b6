// Prints the procedures that Quern adds to a program.
#include "emit/fortran/emit.h"

#include "emit/fortran/declarations.h"
#include "emit/fortran/expressions.h"
#include "emit/fortran/statements.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace quern::emit {
namespace {

using namespace ir;
using Variables = std::vector<const Variable *>;

class ProcedurePrinter {
public:
  explicit ProcedurePrinter(const Procedure &procedure) : procedure(procedure) {
    LineWriter draft;
    printBlock(procedure.body, "return", scope, draft);
    aimPointers(draft);
    collectVariables();
    layOutCommonBlocks();
    declareVariables(draft);

    scope.reserve(procedure.name);
    for (const std::string &name : llvm::make_first_range(commonBlocks))
      scope.reserve(name);
    for (const Variable *variable : variables)
      scope.rename(variable);
  }

  void print(LineWriter &out) {
    const std::string kind = procedure.result != nullptr ? "function " : "subroutine ";
    std::string header =
        "recursive " + kind + procedure.name + "(" + names(procedure.dummies) + ")";
    if (procedure.result != nullptr)
      header += " result(" + scope.variable(procedure.result) + ")";

    out.comment(procedure.comment);
    out.locate(procedure.location);
    out.statement(header);
    out.indent();
    if (!scope.pointers().empty())
      out.statement("use, intrinsic :: iso_c_binding, only: quern_aim => c_f_procpointer, "
                    "quern_null => c_null_funptr");
    out.statement("implicit none");
    declareProcedures(
        scope,
        [&](llvm::StringRef name, const auto &) {
          return !name.equals_insensitive(procedure.name);
        },
        out);
    declareVariables(out);
    mapMemory(out);
    aimPointers(out);
    printBlock(procedure.body, "return", scope, out);
    out.outdent();
    out.statement("end " + kind + procedure.name);
  }

private:
  [[nodiscard]] bool isDummy(const Variable *variable) const {
    return variable == procedure.result || llvm::is_contained(procedure.dummies, variable);
  }

  void aimPointers(LineWriter &out) {
    for (const auto &[name, pointer] : scope.pointers())
      out.statement("call quern_aim(" + scope.intrinsic("transfer") + "(" +
                    scope.variable(pointer.first) + ", quern_null), " + name + ")");
  }

  /// A Cray pointee can be passed like any array. Its pointer is not null, which the host compiler
  /// would take to lead nowhere, nor a known constant, which would keep loops from being
  /// vectorized.
  void mapMemory(LineWriter &out) const {
    for (const auto &[name, type] : scope.memories()) {
      out.statement(printType(type) + " :: " + name + "(-1:*)");
      out.statement(llvm::formatv("pointer ({0}_at, {0})", name).str());
    }
    if (scope.memories().empty())
      return;
    out.statement("integer(8), volatile :: quern_zero");
    out.statement("quern_zero = 0");
    for (const auto &[name, type] : scope.memories())
      out.statement(name + "_at = quern_zero - " + std::to_string(type.bytes));
  }

  void collectVariables() {
    Variables used = procedure.dummies;
    if (procedure.result != nullptr)
      used.push_back(procedure.result);
    llvm::append_range(used, scope.variables());
    variables = inDependencyOrder(used);
  }

  void layOutCommonBlocks() {
    std::map<std::string, Variables> members;
    for (const Variable *variable : variables)
      if (variable->storage->kind == StorageKind::Common && !isDummy(variable))
        members[variable->storage->name].push_back(variable);
    for (auto &[name, used] : members) {
      llvm::sort(used, [](auto *a, auto *b) { return a->offset < b->offset; });
      Variables &block = commonBlocks[name];
      Storage *storage = used.front()->storage;
      std::int64_t end = 0;
      for (const Variable *variable : used) {
        pad(block, storage, variable->offset - end);
        block.push_back(variable);
        end = variable->offset + constantBytes(*variable).value_or(0);
      }
      pad(block, storage, storage->bytes - end);
    }
  }

  void pad(Variables &block, Storage *storage, std::int64_t bytes) {
    if (bytes <= 0)
      return;
    padding.push_back({"unused", {TypeKind::Integer, 1}, {{integer(1), integer(bytes)}}, storage});
    block.push_back(&padding.back());
    variables.push_back(&padding.back());
  }

  void declareVariables(LineWriter &out) {
    for (const Variable *variable : variables)
      declareVariable(*variable, isDummy(variable), scope, out);
    for (const auto &[name, block] : commonBlocks)
      out.statement("common /" + name + "/ " + names(block));
  }

  std::string names(const Variables &list) {
    return llvm::join(
        llvm::map_range(list, [&](const Variable *variable) { return scope.variable(variable); }),
        ", ");
  }

  const Procedure &procedure;
  Scope scope;
  /// In the order of their declarations.
  Variables variables;
  std::map<std::string, Variables> commonBlocks;
  std::deque<Variable> padding;
};

} // namespace

std::string printProcedures(const std::vector<const Procedure *> &procedures) {
  LineWriter out;
  for (const Procedure *procedure : procedures) {
    if (!out.text().empty())
      out.blankLine();
    ProcedurePrinter(*procedure).print(out);
  }
  return out.text();
}

} // namespace quern::emit
