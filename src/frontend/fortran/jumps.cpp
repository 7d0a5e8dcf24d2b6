#include "frontend/fortran/jumps.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace quern::frontend {
namespace {

/// The statements around a place, each with the block of it that holds the place.
using Path = std::vector<std::pair<ir::Stmt *, const ir::Block *>>;

void forEachPlace(ir::Block &block, Path &path, llvm::function_ref<void(ir::Stmt &)> visit) {
  for (ir::Stmt &stmt : block) {
    visit(stmt);
    for (const ir::Block *inner : ir::blocks(stmt)) {
      path.emplace_back(&stmt, inner);
      forEachPlace(const_cast<ir::Block &>(*inner), path, visit);
      path.pop_back();
    }
  }
}

std::vector<ir::LabelId> targetsOf(const ir::Stmt &stmt) {
  if (const auto *jump = stmt.as<ir::Goto>())
    return {jump->target};
  const auto *opaque = stmt.as<ir::OpaqueStmt>();
  return opaque != nullptr ? opaque->jumps : std::vector<ir::LabelId>();
}

void dropSite(ir::Stmt &stmt) {
  if (auto *loop = std::get_if<ir::Loop>(&stmt.node))
    loop->site.reset();
}

void removeLabels(ir::Block &block, const std::set<ir::LabelId> &used) {
  llvm::erase_if(block, [&](const ir::Stmt &stmt) {
    const auto *label = stmt.as<ir::Label>();
    return label != nullptr && used.count(label->id) == 0;
  });
  for (ir::Stmt &stmt : block)
    for (const ir::Block *inner : ir::blocks(stmt))
      removeLabels(const_cast<ir::Block &>(*inner), used);
}

void settle(ir::Block &body) {
  Path path;
  std::map<ir::LabelId, Path> labels;
  forEachPlace(body, path, [&](ir::Stmt &stmt) {
    if (const auto *label = stmt.as<ir::Label>())
      labels[label->id] = path;
  });

  std::set<ir::LabelId> used;
  forEachPlace(body, path, [&](ir::Stmt &stmt) {
    for (const ir::LabelId target : targetsOf(stmt)) {
      used.insert(target);
      const Path &destination = labels.at(target);
      const auto entered =
          std::mismatch(destination.begin(), destination.end(), path.begin(), path.end()).first;
      for (const auto &step : llvm::make_range(entered, destination.end()))
        dropSite(*step.first);
      if (entered != destination.end() && stmt.as<ir::Goto>() != nullptr)
        stmt.node = ir::OpaqueStmt{"a jump into a construct", {}, {}, {target}};
    }
  });
  removeLabels(body, used);
}

} // namespace

void settleJumps(ir::Procedure &procedure) { settle(procedure.body); }

bool settleInnerJumps(ir::Block &body) {
  std::set<ir::LabelId> labels;
  std::set<ir::LabelId> targets;
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
    if (const auto *label = stmt.as<ir::Label>())
      labels.insert(label->id);
    for (const ir::LabelId target : targetsOf(stmt))
      targets.insert(target);
  });
  if (!std::includes(labels.begin(), labels.end(), targets.begin(), targets.end()))
    return false;
  settle(body);
  return true;
}

} // namespace quern::frontend
