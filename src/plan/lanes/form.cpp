#include "plan/lanes/form.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/SetOperations.h>

namespace quern::plan {
namespace {

using Scalars = std::set<const ir::Variable *>;

ir::Variable *addVariable(ir::Pool &pool, const std::string &name, ir::Type type) {
  return &pool.variables.emplace_back(ir::Variable{name, type, {}, &pool.storages.emplace_back()});
}

void findExposed(llvm::ArrayRef<ir::Stmt> code, Scalars &set, Scalars &exposed) {
  const Scalars atStart = set;
  for (const ir::Stmt &stmt : code) {
    forEachScalarRead(stmt, [&](const ir::Variable *read) {
      if (!set.contains(read))
        exposed.insert(read);
    });
    if (const ir::Variable *target = scalarSetBy(stmt))
      set.insert(target);
    if (stmt.as<ir::Label>() != nullptr)
      set = atStart;
    std::vector<Scalars> after;
    for (const ir::Block *block : ir::blocks(stmt))
      findExposed(*block, after.emplace_back(set), exposed);
    if (stmt.as<ir::If>() != nullptr)
      set = llvm::set_intersection(after.front(), after.back());
  }
}

} // namespace

const ir::Variable *Form::addScalar(const std::string &name, ir::Type type) {
  return *scalars.insert(addVariable(pool, name, type)).first;
}

ir::Variable *Form::addArray(const std::string &name, ir::Type type, Room room) {
  ir::Variable *array = addVariable(pool, name, type);
  array->shape = {{ir::integer(0), nullptr}};
  arrays.insert({array, std::move(room)});
  return array;
}

const ir::Variable *Form::addList(const std::string &name, int last) {
  ir::Variable *list = addVariable(pool, name, ir::Int64);
  list->shape = {{ir::integer(0), ir::integer(last)}};
  return *tables.insert(list).first;
}

void refuseLanes(std::string what) {
  throw analysis::Obstacle{.kind = analysis::ObstacleKind::Unsupported, .what = std::move(what)};
}

Scalars exposedScalars(llvm::ArrayRef<ir::Stmt> code) {
  Scalars set;
  Scalars exposed;
  findExposed(code, set, exposed);
  return exposed;
}

const ir::Variable *scalarSetBy(const ir::Stmt &stmt) {
  if (const auto *assign = stmt.as<ir::Assign>())
    return scalarOf(assign->target);
  return stmt.as<ir::Loop>() != nullptr ? stmt.as<ir::Loop>()->index : nullptr;
}

void forEachScalarRead(const ir::Stmt &stmt, llvm::function_ref<void(const ir::Variable *)> visit) {
  const bool setsScalar = stmt.as<ir::Assign>() != nullptr && scalarSetBy(stmt) != nullptr;
  const auto operands = ir::operands(stmt);
  for (const ir::ExprPtr &operand : llvm::drop_begin(operands, setsScalar ? 1 : 0))
    ir::forEachExpr(operand, [&](const ir::ExprPtr &part) {
      if (const ir::Variable *scalar = scalarOf(part))
        visit(scalar);
    });
}

bool isFatal(const ir::Block &code) {
  return code.size() == 1 &&
         (code[0].as<ir::OpaqueStmt>() != nullptr || code[0].as<ir::CallStmt>() != nullptr);
}

bool hasJumps(llvm::ArrayRef<ir::Stmt> code) {
  bool found = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    found |= stmt.as<ir::Goto>() != nullptr || stmt.as<ir::Label>() != nullptr;
  });
  return found;
}

llvm::SmallVector<ir::Block *, 2> blocksOf(ir::Stmt &stmt) {
  if (auto *branch = std::get_if<ir::If>(&stmt.node))
    return {&branch->then, &branch->otherwise};
  if (auto *loop = std::get_if<ir::Loop>(&stmt.node))
    return {&loop->body};
  if (auto *repeat = std::get_if<ir::While>(&stmt.node))
    return {&repeat->body};
  return {};
}

} // namespace quern::plan
