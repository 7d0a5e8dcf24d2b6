#include "frontend/fortran/associations.h"

#include "frontend/fortran/independence.h"
#include "ir/build.h"
#include "ir/temporaries.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;

constexpr const char *What = "an ASSOCIATE construct";
/// In a copy of the construct, its locals are on the stack.
constexpr std::int64_t LargestBlockLocal = 32768;

/// Whether the code has a statement that could point a pointer elsewhere.
bool mayRepoint(const ir::Block &code) {
  bool found = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    found |= stmt.as<ir::OpaqueStmt>() != nullptr;
    ir::forEachOwnExpr(stmt,
                       [&](const ExprPtr &expr) { found |= expr->as<ir::Call>() != nullptr; });
  });
  return found;
}

/// Whether it names a bound that an allocation sets, or a saved local that a recursive call may.
bool outlastsCall(const ExprPtr &value) {
  bool found = false;
  ir::forEachExpr(value, [&](const ExprPtr &part) {
    const ir::Variable *variable = part->as<ir::Ref>() ? part->as<ir::Ref>()->variable : nullptr;
    found |= variable != nullptr && variable->storage->kind == ir::StorageKind::Static &&
             (variable->origin || variable->storage->owner->kind != ir::ProcedureKind::Main);
  });
  return found;
}

/// Whether it is an array of numbers whose upper bounds are worked out on entry.
bool isAutomatic(const Entity &entity) {
  return !entity.sizedBy.empty() && !entity.shape.empty() && !entity.isStructure &&
         entity.type.kind != ir::TypeKind::Character &&
         llvm::all_of(entity.shape, [](const Entity::Bounds &bounds) { return bounds.lower == 1; });
}

/// Gives an automatic array of a BLOCK copies of its bounds, which a prelude can ask the array for.
void allocate(const Symbol *symbol, Expressions &expressions) {
  auto *array = const_cast<ir::Variable *>(expressions.variables().find(symbol));
  if (array == nullptr || !array->unmodelled.empty())
    throw Unmodelled{"a BLOCK construct"};
  for (const auto &[position, dimension] : llvm::enumerate(array->shape)) {
    if (ir::constantValue(dimension.upper))
      continue;
    const std::string number = std::to_string(position + 1);
    auto *copy = const_cast<ir::Variable *>(
        expressions.temporary(array->name + "_ubound" + number, ir::Int64));
    copy->origin = ir::Origin{"$ubound({" + array->name + "}, " + number + ", 8)"};
    expressions.variables().markStable(*copy);
    expressions.code().emit(ir::Assign{ir::ref(copy), dimension.upper});
    dimension.upper = ir::ref(copy);
  }
  expressions.code().emit(ir::allocation(*array, false).node);
}

class Selectors {
public:
  explicit Selectors(Expressions &expressions) : expressions_(expressions) {}

  Expressions::Binding bind(const Association &association) {
    const Syntax &selector = association.selector;
    if (selector.kind != Syntax::Kind::Designator)
      return valueOf(association);
    Path path = expressions_.path(selector);
    bool isSection = false;
    for (const Step &step : path) {
      hasPointer_ |= step.entity.descriptor == Entity::Descriptor::Pointer;
      isSection |= step.rank() != 0 && (&step != &path.back() || !step.subscripts.empty());
      for (const Selector &subscript : step.subscripts) {
        if (subscript.vector)
          throw Unmodelled{What};
        llvm::append_range(subscripts_, std::array{subscript.index, subscript.lower,
                                                   subscript.upper, subscript.step});
      }
    }
    if (!isSection)
      return path;
    View section = expressions_.objects().view(path);
    for (View::Axis &axis : section.axes)
      axis.lower = ir::integer(1);
    return section;
  }

  void check(const ir::Block &code) const {
    if ((hasPointer_ && mayRepoint(code)) || llvm::any_of(subscripts_, [&](const ExprPtr &value) {
          return value && (mayChange(value, code) || (mayRepoint(code) && outlastsCall(value)));
        }))
      throw Unmodelled{What};
  }

private:
  /// The copy has the associate name, by which a prelude in the construct can read it.
  ExprPtr valueOf(const Association &association) {
    const ExprPtr value = expressions_.value(association.selector);
    if (association.selector.kind >= Syntax::Kind::Partial ||
        value->as<ir::OpaqueExpr>() != nullptr || value->type.kind == ir::TypeKind::Other ||
        value->type.kind == ir::TypeKind::Character)
      throw Unmodelled{What};
    ExprPtr copy = ir::ref(expressions_.temporary(nameOf(association.name), value->type));
    expressions_.code().emit(ir::Assign{copy, value});
    return copy;
  }

  Expressions &expressions_;
  std::vector<ExprPtr> subscripts_;
  bool hasPointer_ = false;
};

} // namespace

void associate(llvm::ArrayRef<Association> associations, Expressions &expressions,
               llvm::function_ref<void()> body) {
  Code &code = expressions.code();
  Selectors selectors(expressions);
  Expressions::Bindings bindings = expressions.bindings();
  const ir::Block values = code.nested([&] {
    for (const Association &association : associations)
      bindings[association.name] = selectors.bind(association);
  });
  // A temporary in a subscript has no name that a prelude could use.
  if (values.size() != static_cast<std::size_t>(llvm::count_if(associations, [](const auto &item) {
        return item.selector.kind != Syntax::Kind::Designator;
      })))
    throw Unmodelled{What};
  const llvm::SaveAndRestore restore(expressions.bindings(), std::move(bindings));
  ir::Block block = code.nested(body);
  selectors.check(block);
  llvm::append_range(*code.out, values);
  llvm::move(block, std::back_inserter(*code.out));
}

bool enterTypeGuard(const Scope &scope, const Syntax &selector, Expressions &expressions) {
  const Symbol *alias = &scope != &expressions.variables().scope() ? aliasIn(scope) : nullptr;
  if (!entityOf(alias))
    throw Unmodelled{"a SELECT TYPE construct for something other than one structure"};
  expressions.variables().addBlock(scope, expressions.code().offset);
  const bool keepsName = selector.kind == Syntax::Kind::Designator && selector.parts.size() == 1 &&
                         selector.parts.front().subscripts.empty() &&
                         nameOf(selector.parts.front().symbol) == nameOf(alias);
  return !keepsName && hidesName(alias);
}

bool enterBlock(const Scope &scope, Expressions &expressions) {
  const ScopeFacts facts = factsOf(scope);
  const auto isFixed = [](const Symbol *symbol) {
    const std::optional<Entity> entity = entityOf(symbol);
    return entity && entity->descriptor == Entity::Descriptor::None && entity->obstacle.empty() &&
           (entity->isConstant || !entity->isSaved) &&
           (isAutomatic(*entity) ||
            (entity->sizedBy.empty() && entity->bytes <= LargestBlockLocal));
  };
  if (&scope == &expressions.variables().scope() || facts.usesModules ||
      !facts.setUpOnEntry.empty() || !facts.unmodelled.empty() ||
      !facts.association.equivalences.empty() || !llvm::all_of(facts.entities, isFixed))
    throw Unmodelled{"a BLOCK construct"};
  expressions.variables().addBlock(scope, expressions.code().offset);
  for (const Symbol *symbol : facts.entities)
    if (isAutomatic(entityOf(symbol).value_or(Entity())))
      allocate(symbol, expressions);
  return llvm::any_of(facts.entities, hidesName);
}

} // namespace quern::frontend
