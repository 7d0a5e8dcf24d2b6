#include "analysis/execution/names.h"

#include "analysis/execution/trace.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

void forEachVariable(const ir::Block &code, llvm::function_ref<void(const ir::Variable &)> visit) {
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      if (const auto *ref = expr->as<ir::Ref>())
        visit(*ref->variable);
    });
  });
}

/// Whether it is C's name for a COMMON block.
bool isViewFromC(const ir::Variable &variable) {
  const ir::Storage &storage = *variable.storage;
  return storage.kind == ir::StorageKind::Common && storage.source == nullptr &&
         variable.name == storage.name + "_";
}

} // namespace

std::vector<const ir::Variable *> namesInText(const ir::Variable &variable,
                                              const Pointees &pointees) {
  const auto found = pointees.find(&variable);
  return found != pointees.end() ? found->second.labels : std::vector{&variable};
}

Names::Names(const ir::Procedure &host, const ir::Block &body, ir::Pool &pool)
    : host_(host), pool_(pool) {
  // The loop's own names for COMMON come first.
  forEachVariable(body, [&](const ir::Variable &variable) {
    if (variable.storage->kind == ir::StorageKind::Common)
      find(variable);
  });
}

const ir::Variable *Names::find(const ir::Variable &variable) {
  const ir::Storage &storage = *variable.storage;
  if (storage.kind == ir::StorageKind::Pointee)
    return pointees_.contains(&variable) && !isRows(variable) ? &variable : nullptr;
  const auto serves = [&](const ir::Variable *other) {
    return other->storage == &storage && other->offset == variable.offset &&
           other->type == variable.type && other->isArray() == variable.isArray() &&
           other->unmodelled.empty();
  };
  const bool isC = host_.source->language == ir::Language::C;
  if (storage.kind == ir::StorageKind::Common) {
    if (!isC && (storage.source != nullptr || isViewFromC(variable)))
      return nullptr;
    if (storage.isLocalToFile && storage.source != host_.source)
      return nullptr;
  } else {
    if (llvm::is_contained(host_.variables, &variable))
      return &variable;
    if (const auto own = llvm::find_if(host_.variables, serves); own != host_.variables.end())
      return *own;
    if (!canImport(host_, variable))
      return nullptr;
  }
  const Extent extent = Extent::of(variable);
  for (const ir::Variable *known : chosen_)
    if (Extent::of(*known).overlaps(extent))
      return serves(known) ? known : nullptr;
  return chosen_.emplace_back(&variable);
}

const ir::Variable *Names::member(const ir::Variable &view, const Poly &offset, ir::Type type) {
  const std::int64_t start = offset.constant().value_or(-1);
  if (!isViewFromC(view) || type.kind != ir::TypeKind::Integer || start < 0 ||
      start % type.bytes != 0 || start + type.bytes > view.storage->bytes)
    return nullptr;
  return find(pool_.variables.emplace_back(
      ir::Variable{view.name + std::to_string(start), type, {}, view.storage, start}));
}

const ir::Variable *Names::newBlock() {
  ir::Storage &storage = pool_.storages.emplace_back(ir::Storage{.escapes = true});
  return &pool_.variables.emplace_back(
      ir::Variable{"allocated", {ir::TypeKind::Other, 1}, {{ir::integer(0), nullptr}}, &storage});
}

const ir::Variable *Names::variableFor(const Pointee &target, const ir::Variable &label,
                                       const std::string &name) {
  for (auto &[variable, known] : pointees_)
    if (known.address == target.address && known.table == target.table) {
      if (!llvm::is_contained(known.labels, &label))
        known.labels.push_back(&label);
      return variable;
    }
  ir::Storage &storage = pool_.storages.emplace_back(ir::Storage{ir::StorageKind::Pointee});
  const ir::Variable &variable = pool_.variables.emplace_back(
      ir::Variable{name, label.type, {{ir::integer(0), nullptr}}, &storage});
  pointees_.emplace(&variable, Pointee{target.address, target.table, {&label}});
  return &variable;
}

bool Names::isRows(const ir::Variable &variable) const {
  const auto found = pointees_.find(&variable);
  return found != pointees_.end() && found->second.table != nullptr;
}

std::set<const ir::Storage *> iterationLocals(const ir::Procedure &host, const ir::Loop &loop) {
  std::set<const ir::Storage *> locals;
  if (!loop.site)
    return locals;
  const auto add = [&](const ir::Variable &variable) {
    if (variable.bornAt >= loop.site->begin && variable.bornAt < loop.site->end &&
        variable.storage->kind == ir::StorageKind::Automatic)
      locals.insert(variable.storage);
  };
  llvm::for_each(llvm::make_pointee_range(host.variables), add);
  // A rewritten loop may have more.
  add(*loop.index);
  forEachVariable(loop.body, add);
  for (const ir::Block *around : {&loop.site->before, &loop.site->after})
    forEachVariable(*around, [&](const ir::Variable &variable) { locals.erase(variable.storage); });
  return locals;
}

} // namespace quern::analysis
