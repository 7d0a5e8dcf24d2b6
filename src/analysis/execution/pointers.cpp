// Pointers. The value of one is an atom that says which memory it leads to, plus an offset.
#include "analysis/execution/machine.h"
#include "ir/relays.h"
#include "ir/walk.h"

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
  if (ir::isBorrowed(*ref.variable->storage) &&
      graph_.summary(*frames_.back().procedure).written.contains(ref.variable))
    lent_.insert(variable->storage);
  // An address that cannot be taken before the loop starts counts as one that varies.
  const bool named = names_ != nullptr && !belongsToCall(*variable->storage) &&
                     names_->find(*variable) == variable;
  return place.offset() + values_.intern({.kind = AtomKind::Address,
                                          .variable = variable,
                                          .type = pointer,
                                          .depth = named ? 0 : 1,
                                          .lower = 1});
}

Poly Machine::addressOf(const ir::ExprPtr &procedure) {
  const ir::ProcedureRef &named = *procedure->as<ir::ProcedureRef>();
  const auto [entry, added] =
      procedures_.try_emplace({named.target, named.target != nullptr ? "" : named.name});
  const ir::Source &source = *frames_.front().procedure->source;
  const bool isC = procedure->type.kind == ir::TypeKind::Pointer;
  // One that no test can name counts as one that varies.
  if (added && isC == (source.language == ir::Language::C) && ir::isAddressable(named, source))
    entry->second = values_.fresh(
        {.kind = AtomKind::Given, .expr = procedure, .type = procedure->type, .lower = 1});
  else if (added)
    entry->second = values_.fresh({.type = procedure->type, .depth = 1, .lower = 1});
  return entry->second;
}

bool Machine::isProcedure(const Poly &value) const {
  return llvm::any_of(procedures_, [&](const auto &entry) {
    return entry.first.first != nullptr && entry.second == value;
  });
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

  // Tests that are written in Fortran cannot follow a pointer.
  const bool canTest = atom != nullptr && names_ != nullptr &&
                       frames_.front().procedure->source->language == ir::Language::C;
  if (atom != nullptr && atom->kind == AtomKind::Address) {
    place.variable = atom->variable;
  } else if (canTest && atom->depth == 0) {
    // A callee has the same name for what each of its callers passes.
    const bool isNamed = frames_.size() > 1 && atom->kind == AtomKind::Load &&
                         atom->variable->type == atom->type && !atom->variable->isArray();
    place.variable = names_->variableFor({.address = base}, *ref.variable,
                                         (isNamed ? atom->variable : ref.variable)->name);
  } else if (canTest && atom->kind == AtomKind::Load &&
             divide(atom->operands.front(), 8).remainder == 0) {
    place.variable =
        names_->variableFor({.table = atom->variable}, *ref.variable, ref.variable->name);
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
