// The subroutine that runs one chunk of iterations, and the one that merges what a chunk leaves,
// while they are being written. The two take the same arguments.
#pragma once

#include "lower/threads/copier.h"
#include "lower/threads/launcher.h"

namespace quern::lower {

class Chunk final : public Scope {
public:
  Chunk(const Job &job, Launcher &launcher);

  const ir::Variable *variable(const ir::Variable &original) override;
  void add(const ir::Stmt &original, ir::Stmt copy, ir::Block &into) override;

  /// A dummy that stands for the shared original of a variable.
  const ir::Variable *original(const ir::Variable &variable);
  /// What a launcher's expression gave before any iteration ran.
  ir::ExprPtr before(const std::string &name, const ir::ExprPtr &value);
  ir::ExprPtr before(const std::string &name, const analysis::Poly &value);
  /// A scalar in which the body leaves something for the merge.
  const ir::Variable *partial(const std::string &name, ir::Type type);
  /// Likewise, an array with an element for each iteration of the chunk, from 1.
  const ir::Variable *terms(const std::string &name, ir::Type type);
  /// An array that the runtime provides.
  const ir::Variable *buffer(const std::string &name, ir::Type type,
                             std::vector<ir::Dimension> shape, runtime::Sharing sharing,
                             const analysis::Poly &bytes);
  /// A dummy for what the runtime makes of a variable of the launcher's or of the user's.
  const ir::Variable *view(const std::string &name, ir::Type type, std::vector<ir::Dimension> shape,
                           const ir::Variable &original, runtime::Sharing sharing,
                           const analysis::Poly &offset, const analysis::Poly &bytes);
  /// Lets copies of callees name one of its own variables.
  void adopt(const ir::Variable &own);
  [[nodiscard]] const ir::Variable *local(const std::string &name, ir::Type type) const;

  const Job &job;
  Launcher &launcher;
  /// The numbers of the chunk's first and last iterations. For a tile, see runtime::Tile.
  const ir::Variable *first;
  const ir::Variable *last;
  std::vector<const ir::Variable *> dummies;
  /// In the order in which they are passed.
  std::vector<const analysis::Sharing *> privateArrays;

  ir::Block prologue;
  ir::Block iterationStart;
  ir::Block epilogue;
  ir::Block merge;
  /// For a statement of the user's, what takes the place of its copy.
  std::map<const ir::Stmt *, std::function<ir::Block(ir::Stmt)>> rewrites;

private:
  const ir::Variable *dummy(const std::string &name, ir::Type type,
                            std::vector<ir::Dimension> shape = {});
  const ir::Variable *declare(const ir::Variable &original);

  std::map<std::pair<const ir::Storage *, std::int64_t>, const ir::Variable *> names_;
  std::map<const ir::Variable *, const ir::Variable *> boundConstants_;
};

} // namespace quern::lower
