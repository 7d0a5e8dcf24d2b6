// Ways for code outside a loop's callees to reach the memory that the loop uses.
#pragma once

#include "analysis/symbolic/values.h"
#include "ir/program.h"

namespace quern::analysis {

/// What a Pointee variable that the analysis made stands for.
struct Pointee {
  /// An atom of depth 0 that holds its address. Absent for rows.
  std::optional<AtomId> address;
  /// For the rows that the elements of an array of pointers lead to, that array.
  const ir::Variable *table = nullptr;
  /// The variables of the Refs that lead to it.
  std::vector<const ir::Variable *> labels;
};

using Pointees = std::map<const ir::Variable *, Pointee>;

/// The variables by which the program's text knows `variable`.
std::vector<const ir::Variable *> namesInText(const ir::Variable &variable,
                                              const Pointees &pointees);

/// Rows are laid out this many bytes apart, by their position in the table. Whether the real ones
/// overlap is tested when the loop starts.
inline constexpr std::int64_t RowStride = std::int64_t{1} << 40;

class Names {
public:
  /// The variables that it makes go into `pool`.
  Names(const ir::Procedure &host, const ir::Block &body, ir::Pool &pool);

  /// A variable that the host can name, or a member of COMMON, with the address and type of
  /// `variable`; null if there is none. Two members of COMMON that this returns never overlap.
  const ir::Variable *find(const ir::Variable &variable);

  /// A Fortran name for an integer in C's view of a COMMON block; null if there can be none.
  const ir::Variable *member(const ir::Variable &view, const Poly &offset, ir::Type type);

  /// Stands for a block that the loop allocates.
  const ir::Variable *newBlock();

  /// The array that stands for `target`. The first `label` lends it a name and a type.
  const ir::Variable *variableFor(const Pointee &target, const ir::Variable &label,
                                  const std::string &name);
  [[nodiscard]] const Pointees &pointees() const { return pointees_; }
  [[nodiscard]] bool isRows(const ir::Variable &variable) const;

private:
  const ir::Procedure &host_;
  ir::Pool &pool_;
  /// The members of COMMON and the imported variables that have been handed out.
  std::vector<const ir::Variable *> chosen_;
  Pointees pointees_;
};

/// Whether any procedure can reach `variable`, through the module that it belongs to.
inline bool isImportable(const ir::Variable &variable) {
  return variable.origin && !variable.origin->module.empty() && variable.origin->operands.empty();
}

/// Whether `host` can reach a module's variable that it does not name. C needs its own name for it.
inline bool canImport(const ir::Procedure &host, const ir::Variable &variable) {
  const ir::Storage &storage = *variable.storage;
  return host.source->language == ir::Language::C
             ? storage.kind == ir::StorageKind::Module && variable.name == storage.name
             : isImportable(variable);
}

/// The locals that each iteration of `loop` makes for itself.
std::set<const ir::Storage *> iterationLocals(const ir::Procedure &host, const ir::Loop &loop);

} // namespace quern::analysis
