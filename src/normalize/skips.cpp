#include "normalize/skips.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <algorithm>

namespace quern::normalize {
namespace {

/// The label that `stmt` jumps to, if it is a branch that does nothing else.
std::optional<ir::LabelId> skipTarget(const ir::Stmt &stmt) {
  const auto *branch = stmt.as<ir::If>();
  if (branch == nullptr || !branch->otherwise.empty() || branch->then.size() != 1 ||
      branch->condition->type.kind != ir::TypeKind::Logical)
    return std::nullopt;
  const auto *jump = branch->then.front().as<ir::Goto>();
  return jump != nullptr ? std::optional(jump->target) : std::nullopt;
}

void structure(ir::Block &block) {
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    std::visit(ir::Overloaded{[](ir::If &node) {
                                structure(node.then);
                                structure(node.otherwise);
                              },
                              [](ir::Loop &node) { structure(node.body); },
                              [](ir::While &node) { structure(node.body); }, [](auto &) {}},
               stmt->node);
    const auto target = skipTarget(*stmt);
    if (!target)
      continue;
    const auto end = std::find_if(stmt + 1, block.end(),
                                  [](const ir::Stmt &next) { return !next.as<ir::Assign>(); });
    if (end == block.end() || !end->as<ir::Label>() || end->as<ir::Label>()->id != *target)
      continue;
    stmt->node =
        ir::If{ir::unary(ir::UnaryOp::Not, stmt->as<ir::If>()->condition), {stmt + 1, end}};
    block.erase(stmt + 1, end);
  }
}

} // namespace

void structureSkips(ir::Program &program) {
  for (ir::Procedure &procedure : program.procedures)
    structure(procedure.body);
}

} // namespace quern::normalize
