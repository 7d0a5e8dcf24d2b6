#include "frontend/fortran/records.h"

#include "frontend/fortran/syntax.h"

#include <llvm/Support/MathExtras.h>

namespace quern::frontend {
namespace {

constexpr std::int64_t Word = 8;

struct Layout {
  std::int64_t bytes = 0;
  std::int64_t alignment = 1;
  /// For a structure, by the symbol that declares each component.
  std::map<const Symbol *, std::int64_t> offsets;
};

[[noreturn]] void refuse() { throw Unmodelled{"a structure of unknown layout"}; }

std::int64_t aligned(std::int64_t offset, std::int64_t alignment) {
  return llvm::divideCeilSigned(offset, alignment) * alignment;
}

Layout layoutOfType(const Entity &structure);

Layout layoutOfComponent(const Entity &component) {
  if (component.descriptor != Entity::Descriptor::None) {
    const auto rank = static_cast<std::int64_t>(component.shape.size());
    // A polymorphic one also has the address of its type's table, and if unlimited, a length.
    const std::int64_t extra = !component.isPolymorphic ? 0 : component.isStructure ? 1 : 2;
    return {Word * ((rank == 0 ? 1 : upperBoundWord(rank - 1) + 1) + extra), Word};
  }
  const ir::Type type = component.type;
  Layout layout{type.bytes, type.kind == ir::TypeKind::Character ? 1
                            : type.kind == ir::TypeKind::Complex ? type.bytes / 2
                                                                 : type.bytes};
  if (component.isStructure)
    layout = layoutOfType(component);
  else if (type.kind == ir::TypeKind::Other)
    refuse();
  for (const Entity::Bounds &bounds : component.shape) {
    if (!bounds.lower || !bounds.upper)
      refuse();
    layout.bytes *= std::max<std::int64_t>(*bounds.upper - *bounds.lower + 1, 0);
  }
  return layout;
}

Layout layoutOfType(const Entity &structure) {
  Layout whole;
  // The lengths of strings that have descriptors come last.
  std::int64_t lengths = 0;
  for (const Symbol *symbol : componentsOf(structure)) {
    const std::optional<Entity> component = entityOf(symbol);
    if (!component)
      refuse();
    const Layout part = layoutOfComponent(*component);
    const std::int64_t offset = aligned(whole.bytes, part.alignment);
    whole.offsets[component->declared] = offset;
    if (component->isParent)
      whole.offsets.insert(part.offsets.begin(), part.offsets.end());
    whole.bytes = offset + part.bytes;
    whole.alignment = std::max(whole.alignment, part.alignment);
    if (component->type == ir::Type{ir::TypeKind::Character, 0} &&
        component->descriptor != Entity::Descriptor::None)
      ++lengths;
  }
  whole.bytes = aligned(whole.bytes, whole.alignment) + (Word * lengths);
  return whole;
}

} // namespace

std::int64_t recordBytes(const Entity &structure) { return layoutOfType(structure).bytes; }

std::int64_t offsetIn(const Entity &structure, const Entity &component) {
  const Layout layout = layoutOfType(structure);
  const auto found = layout.offsets.find(component.declared);
  if (found == layout.offsets.end())
    refuse();
  return found->second;
}

} // namespace quern::frontend
