#include "lower/threads/job.h"

#include "ir/hosts.h"
#include "ir/walk.h"

namespace quern::lower {

ir::Procedure &Job::addProcedure(const std::string &suffix, std::string comment) const {
  ir::Procedure &procedure = pool.procedures.emplace_back();
  procedure.name = name + suffix;
  procedure.comment = std::move(comment);
  added.push_back(&procedure);
  return procedure;
}

ir::Variable *Job::addVariable(std::string variableName, ir::Type type, ir::StorageKind kind,
                               std::vector<ir::Dimension> shape) const {
  ir::Storage &storage = pool.storages.emplace_back(ir::Storage{kind});
  return &pool.variables.emplace_back(
      ir::Variable{std::move(variableName), type, std::move(shape), &storage});
}

ir::ExprPtr renameHead(const ir::ExprPtr &expr, VariableMap map) {
  const auto *ref = expr->as<ir::Ref>();
  return ref != nullptr && !ref->base ? ir::ref(map(*ref->variable), ref->subscripts) : expr;
}

ir::ExprPtr rename(const ir::ExprPtr &expr, VariableMap map) {
  if (!expr)
    return expr;
  const ir::ExprPtr copy =
      ir::mapOperands(expr, [&](const ir::ExprPtr &operand) { return rename(operand, map); });
  return renameHead(copy, map);
}

std::vector<ir::Dimension> rename(std::vector<ir::Dimension> shape, VariableMap map) {
  for (ir::Dimension &dimension : shape)
    dimension = {rename(dimension.lower, map), rename(dimension.upper, map)};
  return shape;
}

std::vector<ir::Dimension> openEnded(std::vector<ir::Dimension> shape) {
  // A last bound that is too small would let the host compiler cut loops short.
  if (!shape.empty())
    shape.back().upper = nullptr;
  return shape;
}

std::vector<ir::Dimension> shapeInBody(const ir::Variable &array, const Job &job) {
  const bool keepsBound = ir::hasDialect(*job.plan.host->source, ir::ChecksBounds) && job.isCut() &&
                          !job.plan.spreadWork && !array.origin && array.isArray() &&
                          ir::constantValue(array.shape.back().upper);
  return keepsBound ? array.shape : openEnded(array.shape);
}

ir::Stmt callStatement(std::string name, std::vector<ir::ExprPtr> arguments) {
  return ir::statement(
      ir::CallStmt{ir::make({}, ir::Call{std::move(name), nullptr, std::move(arguments)})});
}

ir::Stmt countedLoop(const ir::Variable *index, ir::ExprPtr first, ir::ExprPtr last,
                     ir::Block body) {
  return ir::statement(
      ir::Loop{index, std::move(first), std::move(last), ir::integer(1), std::move(body)});
}

} // namespace quern::lower
