// Accesses through the descriptors in an array of structures.
//
//   do k = 1, n                  An access stays inside its block, so only the row matters: this
//     t(k)%u(j) = t(k)%v(j)      writes somewhere in row k of the table of u.
//   end do
#include "ir/tables.h"

#include "analysis/execution/machine.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {

Place Machine::rowOf(const ir::Ref &ref) {
  evaluate(ref.subscripts.front());
  const Place descriptor = placeOf(*ref.base->as<ir::Ref>());
  record(descriptor, ref.base->type, false);
  const ir::Variable *table = names_->find(*descriptor.variable);
  if (table == nullptr || !ir::tableOf(*table)) {
    effect(ObstacleKind::Unsupported,
           "'" + ref.variable->name + "', which the loop's own procedure cannot name");
    return {ref.variable, {{1, values_.unknown(std::max(depth_, 1))}}};
  }
  const ir::Dimension &words = table->shape.front();
  const std::int64_t first = ir::constantValue(words.lower).value_or(0);
  const std::int64_t bytes = 8 * (ir::constantValue(words.upper).value_or(0) - first + 1);
  const Poly position = divide(descriptor.offset() + (8 * first), bytes).quotient;
  return somewhereIn({names_->variableFor({.table = table}, *ref.variable, ref.variable->name),
                      {{RowStride, position}}},
                     ref.variable->type);
}

bool Machine::isInTable(const Place &place) const {
  return approach_.readsTables && names_->isRows(*place.variable);
}

Place Machine::somewhereIn(const Place &row, ir::Type type) {
  const std::int64_t bytes = std::max<std::int64_t>(type.bytes, 1);
  const auto position =
      llvm::find_if(row.subscripts, [](const Subscript &part) { return part.stride == RowStride; });
  return {row.variable,
          {{bytes, values_.unknown(std::max(depth_, 1), 0, RowStride / 2 / bytes)}, *position},
          row.named};
}

bool Machine::assumeOfEach(const ir::If &branch, const Poly &condition) {
  if (!approach_.readsTables || !isRecording() || counters_.empty() || !branch.then.empty() ||
      branch.otherwise.size() != 1 || !branch.otherwise.front().as<ir::OpaqueStmt>())
    return false;
  trace_.assignsRows = true;
  if (values_.depth(condition) == 0)
    return false;
  // A test can read what lies in structures at positions that follow from the counter.
  const auto isData = [&](AtomId id) {
    return values_[id].kind == AtomKind::Load && values_[id].depth > 0;
  };
  const auto isOutOfReach = [&](AtomId id) {
    const Atom &atom = values_[id];
    if (isData(id))
      return !atom.variable->origin || values_.anyAtom(atom.operands.front(), isData);
    return atom.depth > 0 && id != counters_.front() && !atom.isPiecewise();
  };
  std::vector<Poly> conditions = path_->guard;
  conditions.push_back(condition);
  if (llvm::any_of(conditions,
                   [&](const Poly &part) { return values_.anyAtom(part, isOutOfReach); }))
    return false;
  trace_.assumedOfEach.push_back(std::move(conditions));
  return true;
}

} // namespace quern::analysis
