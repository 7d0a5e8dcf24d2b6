#include "frontend/fortran/structures.h"

#include "frontend/fortran/elementals.h"
#include "frontend/fortran/independence.h"
#include "frontend/fortran/temporaries.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;
using Positions = Elements::Positions;

constexpr const char *What = "an operation on a whole structure";
/// Flang may round differently from gfortran, but a value this short is not the result of rounding.
constexpr std::size_t LongestTrustedDigits = 7;

Entity plainComponent(const Symbol *symbol) {
  std::optional<Entity> component = entityOf(symbol);
  if (!component || !component->obstacle.empty() ||
      component->descriptor != Entity::Descriptor::None ||
      (component->isStructure && (!component->shape.empty() || component->bindsAssignment)))
    throw Unmodelled{What};
  return std::move(*component);
}

/// Calls `visit` with the path extended to each of its parts.
void forEachLeaf(Path path, llvm::function_ref<void(const Path &)> visit) {
  if (!path.back().entity.isStructure) {
    visit(path);
    return;
  }
  const std::vector<const Symbol *> components = componentsOf(path.back().entity);
  path.emplace_back();
  for (const Symbol *component : components) {
    path.back() = {plainComponent(component)};
    forEachLeaf(path, visit);
  }
}

View temporaryFor(const Entity &leaf, Expressions &expressions) {
  std::vector<ExprPtr> extents;
  for (const Entity::Bounds &bounds : leaf.shape) {
    if (!bounds.lower || !bounds.upper)
      throw Unmodelled{What};
    extents.push_back(ir::integer(*bounds.upper - *bounds.lower + 1));
  }
  return newTemporary("q_" + leaf.name, leaf.type, extents, expressions);
}

/// The value of a part of a constant, or its default value.
Elements constantAt(const Path &path) {
  std::vector<const Symbol *> names;
  for (const Step &step : path)
    if (step.subscripts.empty())
      names.push_back(step.entity.declared);
  const std::vector<ExprPtr> values = foldedValuesAlong(names);
  bool isTrusted = !values.empty() && names.size() == path.size();
  for (const ExprPtr &value : values)
    ir::forEachExpr(value, [&](const ExprPtr &part) {
      const auto *real = part->as<ir::RealLiteral>();
      isTrusted = isTrusted && (real == nullptr || real->digits.size() <= LongestTrustedDigits);
    });
  if (!isTrusted)
    throw Unmodelled{"a constant whose exact value is not known"};
  return {{}, [values](Positions positions) {
            if (llvm::all_of(values, [&](const ExprPtr &one) { return ir::alike(one, values[0]); }))
              return values.front();
            const auto place =
                positions.size() == 1 ? ir::constantValue(positions[0]) : std::nullopt;
            if (!place)
              throw Unmodelled{"a large constant component"};
            return values.at(*place);
          }};
}

Leaf leafWith(std::string key, const Entity &entity, const Elements &values,
              Expressions &expressions) {
  Leaf leaf{std::move(key), temporaryFor(entity, expressions)};
  copyInto(leaf.view, values, expressions);
  return leaf;
}

Leaves constructed(const Syntax &constructor, const Entity &structure, Expressions &expressions) {
  std::vector<Entity> components;
  std::vector<std::string> names;
  for (const Symbol *symbol : componentsOf(structure))
    names.push_back(components.emplace_back(plainComponent(symbol)).name);
  const std::vector<const Syntax *> operands = inOrder(constructor, names);
  Leaves leaves;
  for (const auto &[component, operand] : llvm::zip(components, operands)) {
    const Path path{{component}};
    const std::string key = Objects::keyOf(path, 0);
    if (component.isParent)
      throw Unmodelled{constructor.what};
    if (operand == nullptr) {
      forEachLeaf(path, [&](const Path &leaf) {
        leaves.push_back(
            leafWith(Objects::keyOf(leaf, 0), leaf.back().entity, constantAt(leaf), expressions));
      });
    } else if (component.isStructure) {
      for (Leaf &leaf : structureValue(*operand, component, expressions))
        leaves.push_back({key + leaf.key, std::move(leaf.view)});
    } else {
      leaves.push_back(leafWith(key, component, expressions.elements(*operand), expressions));
    }
  }
  return leaves;
}

Leaves copied(const Path &source, const Entity &structure, Expressions &expressions) {
  if (!isScalar(source) || !source.back().entity.isStructure)
    throw Unmodelled{What};
  Leaves leaves;
  forEachLeaf({{structure}}, [&](const Path &leaf) {
    Path from = source;
    llvm::append_range(from, llvm::drop_begin(leaf));
    Elements values;
    if (source.front().entity.isConstant) {
      values = constantAt(from);
    } else {
      const View view = expressions.objects().view(from);
      if (ir::hasCall(view.first()))
        throw Unmodelled{What};
      values = elementsIn(view);
    }
    leaves.push_back(leafWith(Objects::keyOf(leaf, 1), leaf.back().entity, values, expressions));
  });
  return leaves;
}

} // namespace

Leaves newStructure(const Entity &structure, Expressions &expressions) {
  Leaves leaves;
  forEachLeaf({{structure}}, [&](const Path &leaf) {
    leaves.push_back({Objects::keyOf(leaf, 1), temporaryFor(leaf.back().entity, expressions)});
  });
  return leaves;
}

Leaves structureValue(const Syntax &value, const Entity &structure, Expressions &expressions) {
  if (value.rank != 0)
    throw Unmodelled{What};
  switch (value.kind) {
  case Syntax::Kind::Call:
    return expressions.callForResult(value);
  case Syntax::Kind::Structure:
    return constructed(value, structure, expressions);
  case Syntax::Kind::Designator:
    return copied(expressions.path(value), structure, expressions);
  default:
    if (value.kind != Syntax::Kind::Unary || value.unary != ir::UnaryOp::Parentheses)
      throw Unmodelled{What};
    return structureValue(value.operands.front(), structure, expressions);
  }
}

void assignStructure(const Path &target, const Syntax &value, Expressions &expressions) {
  const Entity &entity = target.back().entity;
  const bool mayAllocate =
      entity.descriptor == Entity::Descriptor::Allocatable && target.back().subscripts.empty();
  if (entity.structureBytes == 0 || entity.isPolymorphic || mayAllocate || !isScalar(target))
    throw Unmodelled{"an assignment of a whole structure"};
  const Leaves values = structureValue(value, entity, expressions);
  std::vector<ExprPtr> subscripts;
  ir::Block assignments = expressions.code().nested([&] {
    forEachLeaf(target, [&](const Path &path) {
      const std::string key = Objects::keyOf(path, target.size());
      const auto found = llvm::find_if(values, [&](const Leaf &leaf) { return leaf.key == key; });
      if (found == values.end())
        throw Unmodelled{What};
      const View view = expressions.objects().view(path);
      llvm::append_range(subscripts, view.subscripts);
      llvm::append_range(subscripts, view.variable->origin.value_or(ir::Origin()).operands);
      copyInto(view, elementsIn(found->view), expressions);
    });
  });
  if (llvm::any_of(subscripts,
                   [&](const ExprPtr &one) { return one && mayChange(one, assignments); }))
    throw Unmodelled{"an assignment of a whole structure"};
  llvm::move(assignments, std::back_inserter(*expressions.code().out));
}

void initialise(const Entity &variable, Expressions &expressions) {
  if (variable.structureBytes == 0 || variable.isPolymorphic || variable.isOptional ||
      !variable.shape.empty() || variable.descriptor != Entity::Descriptor::None)
    throw Unmodelled{What};
  forEachLeaf({{variable}}, [&](const Path &leaf) {
    if (llvm::any_of(leaf, [](const Step &step) { return step.entity.isInitialised; }))
      copyInto(expressions.objects().view(leaf), constantAt(leaf), expressions);
  });
}

} // namespace quern::frontend
