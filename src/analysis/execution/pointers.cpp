// Pointers. The value of one is an atom that says which memory it leads to, plus an offset.
#include "analysis/execution/machine.h"

#include <numeric>

namespace quern::analysis {

std::optional<AtomId> Machine::baseOf(const Poly &pointer) const {
  const Poly bases = pointer.filter([&](const Poly::Term &term) {
    return llvm::any_of(term.monomial,
                        [&](AtomId id) { return values_[id].type.kind == ir::TypeKind::Pointer; });
  });
  return bases.atom();
}

Poly Machine::selectPointer(const Poly &condition, const Poly &a, const Poly &b) {
  if (a == b)
    return a;
  if (const auto base = baseOf(a); base && base == baseOf(b))
    return b + values_.select(condition, a - b, 0);
  if (const auto known = condition.constant())
    return *known != 0 ? a : b;
  return values_.intern({.kind = AtomKind::Select,
                         .operands = {condition, a, b},
                         .type = {ir::TypeKind::Pointer, 8}});
}

Poly Machine::addressOf(const ir::Ref &ref) {
  const Place place = placeOf(ref);
  const ir::Variable *variable = place.variable;
  const ir::Type pointer{ir::TypeKind::Pointer, 8};
  if (variable->storage->kind == ir::StorageKind::Pointee)
    return unknown(pointer);
  // An address that cannot be taken before the loop starts counts as one that varies.
  const bool named = names_ != nullptr && !belongsToCall(*variable->storage) &&
                     names_->find(*variable) == variable;
  return place.offset() + values_.intern({.kind = AtomKind::Address,
                                          .variable = variable,
                                          .type = pointer,
                                          .depth = named ? 0 : 1,
                                          .lower = 1});
}

Place Machine::pointedTo(const ir::Ref &ref) {
  const Poly pointer = evaluate(ref.base);
  Place place{ref.variable, {}};
  for (const auto [subscript, stride] : llvm::zip(ref.subscripts, ref.strides))
    place.subscripts.push_back({evaluate(stride), evaluate(subscript)});
  const std::optional<AtomId> base = baseOf(pointer);
  const Atom *atom = base ? &values_[*base] : nullptr;
  if (const Poly offset = base ? pointer - Poly::of(*base) : Poly(); offset != 0) {
    std::int64_t unit = std::max<std::int64_t>(ref.variable->type.bytes, 1);
    for (const Poly::Term &term : offset.terms())
      unit = std::gcd(unit, term.coefficient);
    place.subscripts.insert(place.subscripts.begin(), {unit, divide(offset, unit).quotient});
  }

  if (atom != nullptr && atom->kind == AtomKind::Address) {
    place.variable = atom->variable;
  } else if (atom != nullptr && names_ != nullptr && atom->depth == 0) {
    place.variable = names_->variableFor({.address = base}, *ref.variable);
  } else if (atom != nullptr && atom->kind == AtomKind::Load &&
             divide(atom->operands.front(), 8).remainder == 0) {
    place.variable = names_->variableFor({.table = atom->variable}, *ref.variable);
    place.subscripts.push_back({RowStride, divide(atom->operands.front(), 8).quotient});
  } else {
    effect(ObstacleKind::Unsupported,
           "'" + ref.variable->name + "', reached by a pointer that the analysis cannot follow");
    place.subscripts.push_back({1, values_.unknown(std::max(depth_, 1))});
  }
  return place;
}

void Machine::observeAddress(const Poly &value) {
  values_.anyAtom(value, [&](AtomId id) {
    if (values_[id].type.kind == ir::TypeKind::Pointer)
      trace_.observedPointers.insert(id);
    return false;
  });
}

} // namespace quern::analysis
