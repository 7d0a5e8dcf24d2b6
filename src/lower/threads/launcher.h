// The logical function that tests whether a loop may run in parallel, and if so runs it.
#pragma once

#include "lower/threads/formulas.h"
#include "lower/threads/job.h"
#include "quern_types.h"

#include <llvm/ADT/MapVector.h>

namespace quern::lower {

/// The procedures that the runtime calls. `merge` is null if chunks leave nothing to merge.
struct Chunked {
  const ir::Procedure *body = nullptr;
  const ir::Procedure *merge = nullptr;
  /// Null if chunks keep no output.
  const ir::Procedure *replay = nullptr;
  /// The result depends on where chunks are cut.
  bool regroups = false;
  /// For tiles, the members of a runtime::Phase for each phase. A null one is left unset.
  std::vector<ir::ExprPtr> phases;
  /// For a graph, those of a runtime::Task for each macrotask.
  std::vector<ir::ExprPtr> tasks;
};

class Launcher {
public:
  /// Writes the tests. What is added later runs only once they have passed.
  explicit Launcher(const Job &job);

  /// The launcher's name for a variable of the host or of COMMON.
  const ir::Variable *variable(const ir::Variable &original);
  ir::ExprPtr addressOf(const ir::Variable &original);
  ir::ExprPtr value(const analysis::Poly &value) { return formulas_.integer(value); }
  ir::ExprPtr leaf(analysis::AtomId id);
  [[nodiscard]] ir::ExprPtr work() const { return ir::ref(work_); }
  /// As an integer, which the runtime can add to others.
  ir::ExprPtr operations(const analysis::Cost &cost);
  /// A local that holds what `value` is before any iteration runs.
  const ir::Variable *snapshot(const std::string &name, const ir::ExprPtr &value);
  /// Adds an argument for the body: a variable of the user's, a snapshot, or null for a mere
  /// buffer.
  void pass(const ir::Variable *variable, runtime::Sharing sharing = runtime::Sharing::Shared,
            const analysis::Poly &offset = 0, const analysis::Poly &bytes = 0);
  /// Likewise, a scalar of which chunks of iterations only read the value.
  void passValue(const ir::Variable &variable);
  void finish(const Chunked &chunked);
  /// For lanes, makes it a subroutine that ends with `code`, and takes `first` before the rest.
  const ir::Procedure &finishWith(const ir::Variable *first, const ir::Block &code);

  /// The host's variables that it takes, in order, and its dummy for each.
  [[nodiscard]] const auto &arguments() const { return arguments_; }

  /// Whether some test depends on where a variable of the host lies.
  [[nodiscard]] bool locates(const ir::Variable &original) const {
    return located_.contains(&original);
  }
  /// A local that holds 8-byte integers, `width` to a column.
  const ir::Variable *table(const std::string &name, std::size_t width,
                            const std::vector<ir::ExprPtr> &entries);

private:
  void declineUnless(const ir::ExprPtr &condition);
  ir::ExprPtr load(const analysis::Atom &atom);
  ir::ExprPtr scan(const analysis::Atom &finding);
  ir::ExprPtr disjoint(const analysis::Atom &test);
  ir::ExprPtr separate(const analysis::Atom &test);
  ir::ExprPtr always(const analysis::Atom &test);

  const Job &job_;
  ir::Procedure &procedure_;
  Formulas formulas_;
  llvm::MapVector<const ir::Variable *, const ir::Variable *> arguments_;
  const ir::Variable *work_;
  const ir::Variable *trips_;
  std::set<const ir::Variable *> snapshots_;
  std::set<const ir::Variable *> located_;
  /// For a distributed loop, what the ranks must be sent.
  std::vector<analysis::Box> regions_;
  /// The members of a runtime::Argument for each.
  std::vector<ir::ExprPtr> passed_;
  std::map<std::tuple<const ir::Variable *, std::vector<analysis::Poly>, int>, const ir::Variable *>
      scans_;
};

} // namespace quern::lower
