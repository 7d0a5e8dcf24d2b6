#include "lower/tiles/writer.h"

#include "ir/walk.h"

namespace quern::lower {
std::vector<ir::Dimension> fromZero(std::initializer_list<std::int64_t> extents) {
  std::vector<ir::Dimension> shape;
  for (const std::int64_t extent : extents)
    shape.push_back({ir::integer(0), extent > 0 ? ir::integer(extent - 1) : nullptr});
  return shape;
}

NestWriter::NestWriter(Chunk &chunk)
    : chunk(chunk), tiling(*chunk.job.plan.tiling), values(*chunk.job.facts.values),
      copier(chunk.job) {
  copier.nameVariables(chunk.job.loop().body, chunk);
}

void NestWriter::define(analysis::AtomId atom, const ir::Variable &variable) {
  chunk.adopt(variable);
  atoms_[atom] = ir::ref(&variable);
}

ir::ExprPtr NestWriter::adapt(const ir::ExprPtr &expr, Scope &scope) {
  return rename(expr, [&](const ir::Variable &own) { return scope.variable(own); });
}

Formulas NestWriter::formulas(const Path &path, Scope &scope) {
  return {values, [this, &path, &scope](analysis::AtomId id) {
            if (const auto level = llvm::find(tiling.coordinates, id);
                level != tiling.coordinates.end())
              return ir::ref(scope.variable(
                  *tiling.structure.loops[path[level - tiling.coordinates.begin()]].index()));
            if (!atoms_.contains(id)) {
              const ir::Variable *source = values[id].variable;
              atoms_[id] = chunk.before((source != nullptr ? source->name : "value") + "_start",
                                        chunk.launcher.leaf(id));
              if (const auto *passed = atoms_[id]->as<ir::Ref>())
                chunk.adopt(*passed->variable);
            }
            return adapt(atoms_[id], scope);
          }};
}

ir::ExprPtr NestWriter::integer(const analysis::Poly &value, const Path &path, Scope &scope) {
  return formulas(path, scope).integer(value);
}

ir::ExprPtr NestWriter::logical(const analysis::Poly &value, const Path &path, Scope &scope) {
  return formulas(path, scope).logical(value);
}

ir::ExprPtr NestWriter::withCells(const ir::ExprPtr &expr, const std::set<analysis::WebId> &webs,
                                  Scope &scope) {
  if (const auto *ref = expr->as<ir::Ref>())
    for (const auto &[web, cell] : cells)
      if (webs.contains(web) &&
          ref->variable == scope.variable(*tiling.structure.webs[web].variable))
        return tiling.structure.webs[web].scope == 0 && chunk.job.plan.isSequence()
                   ? adapt(cell, scope)
                   : cell;
  return ir::mapOperands(expr,
                         [&](const ir::ExprPtr &part) { return withCells(part, webs, scope); });
}

ir::ExprPtr NestWriter::copy(const ir::ExprPtr &expr, const std::set<analysis::WebId> &webs,
                             Scope &scope) {
  return withCells(copier.copy(expr, scope), webs, scope);
}

void NestWriter::copy(const analysis::Node &node, Scope &scope, ir::Block &into) {
  copier.replacement = [&](const ir::Ref &ref, Scope &inner) {
    const auto found =
        node.units.empty() ? replacements.end() : replacements.find({*node.units.begin(), &ref});
    return found != replacements.end() ? found->second(inner) : nullptr;
  };
  ir::Block copied = copier.copy(*node.stmt, false, scope);
  copier.replacement = nullptr;
  // A node may be copied more than once, and its jumps stay inside it.
  std::map<ir::LabelId, ir::LabelId> labels;
  const auto renumber = [&](ir::LabelId &label) {
    label = labels.try_emplace(label, ++lastLabel_).first->second;
  };
  ir::editEachStmt(copied, [&](ir::Stmt &stmt) {
    stmt = ir::mapOperands(std::move(stmt), [&](const ir::ExprPtr &operand) {
      return withCells(operand, node.webs, scope);
    });
    if (auto *label = std::get_if<ir::Label>(&stmt.node))
      renumber(label->id);
    else if (auto *jump = std::get_if<ir::Goto>(&stmt.node))
      renumber(jump->target);
  });
  llvm::append_range(into, copied);
}

ir::ExprPtr NestWriter::keep(const std::string &name, const ir::ExprPtr &value,
                             ir::Block &into) const {
  ir::ExprPtr local = ir::ref(chunk.local(name, value->type));
  into.push_back(ir::assign(local, value));
  return local;
}

} // namespace quern::lower
