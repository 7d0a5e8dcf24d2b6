#include "frontend/fortran/objects.h"

#include "frontend/fortran/linear.h"
#include "frontend/fortran/records.h"
#include "frontend/fortran/route.h"
#include "ir/build.h"
#include "ir/hosts.h"
#include "ir/relays.h"
#include "ir/tables.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::frontend {

using ir::ExprPtr;
using ir::StorageKind;
using ir::TypeKind;
using Descriptor = Entity::Descriptor;

namespace {

constexpr std::size_t MostLeaves = 256;
constexpr const char *OwningSection = "a section of an array of structures that own memory";

bool isNumberOrLogical(ir::Type type) {
  return type.kind != TypeKind::Other && type.kind != TypeKind::Character;
}

/// Whether a prelude can evaluate the subscript, wherever the loop would have.
bool isHarmless(const ExprPtr &expr) {
  if (const auto *named = expr->as<ir::Ref>())
    return !named->variable->isArray() && named->variable->unmodelled.empty();
  if (const auto *node = expr->as<ir::Binary>(); node && node->op > ir::BinaryOp::Multiply)
    return false;
  return (expr->as<ir::IntLiteral>() || expr->as<ir::Unary>() || expr->as<ir::Binary>()) &&
         llvm::all_of(ir::operands(*expr), isHarmless);
}

std::string boundOf(const std::string &what, const std::string &array, std::size_t dimension) {
  return "$" + what + "(" + array + ", " + std::to_string(dimension + 1) + ", 8)";
}

/// "(f(0), f(1), ...)"
std::string listOf(std::size_t count, llvm::function_ref<std::string(std::size_t)> item) {
  std::vector<std::string> items(count);
  for (std::size_t i = 0; i < count; ++i)
    items[i] = item(i);
  return "(" + llvm::join(items, ", ") + ")";
}

/// Whether the first `dimensions` of an array that is not empty have no gaps. gfortran's
/// IS_CONTIGUOUS is true of a pointer to one component in an array of structures, and of any
/// result.
std::string isPacked(const std::string &array, std::size_t rank, std::size_t dimensions,
                     std::int64_t bytes) {
  const auto address = [&](std::size_t atEnd) {
    return "$loc(" + array +
           listOf(rank,
                  [&](auto i) { return boundOf(i < atEnd ? "ubound" : "lbound", array, i); }) +
           ")";
  };
  std::string size = "$size(" + array + ", kind=8)";
  for (std::size_t i = dimensions; i < rank; ++i)
    size += "/" + boundOf("size", array, i);
  return address(dimensions) + " - " + address(0) + " == " + std::to_string(bytes) + "*(" + size +
         " - 1)";
}

bool followsPointer(const ir::Origin &origin) {
  return llvm::any_of(origin.preconditions,
                      [](llvm::StringRef text) { return text.starts_with("$associated"); });
}

/// The size of a polymorphic object cannot be had without following a pointer.
std::string isReadable(const std::string &object, const Entity &entity) {
  return "?($loc(" + object + "), " +
         (entity.isPolymorphic ? "1_8" : "$storage_size(" + object + ", 8)/8") + ") /= 0";
}

bool isInModule(const Entity &entity, const ir::Variable &variable) {
  return !entity.moduleSymbol.empty() && variable.storage->kind != StorageKind::Common;
}

ExprPtr extentOf(const ir::Dimension &dimension) {
  return dimension.upper ? countOf(dimension.lower, dimension.upper, ir::integer(1)) : nullptr;
}

/// Widens a dimension so that the next one has the given stride, in bytes.
void widen(std::vector<ir::Dimension> &shape, std::int64_t leafBytes, std::int64_t wanted) {
  std::int64_t stride = leafBytes;
  for (std::size_t i = 0; i + 1 < shape.size(); ++i)
    stride *= ir::constantValue(extentOf(shape[i])).value_or(0);
  if (stride <= 0 || wanted % stride != 0)
    throw Unmodelled{"a component at irregular intervals"};
  if (shape.empty())
    shape.push_back({ir::integer(1)});
  shape.back().upper = plus(shape.back().lower, ir::integer((wanted / stride) - 1));
}

bool needsBounds(const Step &step) {
  return step.subscripts.empty() || llvm::any_of(step.subscripts, [](const Selector &selector) {
           return !selector.index && !selector.vector && (!selector.lower || !selector.upper);
         });
}

/// With `hasTables`, it enters one array of structures that own memory, up to their descriptors.
void addLeaves(Path &path, bool hasTables, std::vector<Path> &leaves) {
  if (!path.back().entity.isStructure || (hasTables && Objects::isTable(path))) {
    leaves.push_back(path);
    return;
  }
  for (const Symbol *symbol : componentsOf(path.back().entity)) {
    const std::optional<Entity> component = entityOf(symbol);
    if (!component || leaves.size() > MostLeaves)
      continue;
    if (calleeOf(symbol)) {
      if (hasTables)
        leaves.emplace_back(path).push_back({*component});
      continue;
    }
    const bool isDirect = component->shape.empty() && component->descriptor == Descriptor::None;
    const bool startsTable = hasTables && !component->shape.empty() && !component->isPolymorphic &&
                             llvm::none_of(path, std::mem_fn(&Step::isTabled));
    if (component->isStructure ? !isDirect && component->structureBytes == 0 && !startsTable
                               : !isNumberOrLogical(component->type))
      continue;
    path.push_back({*component});
    addLeaves(path, hasTables, leaves);
    path.pop_back();
  }
}

} // namespace

std::size_t Step::rank() const {
  if (subscripts.empty())
    return entity.shape.size();
  return llvm::count_if(subscripts, [](const Selector &selector) { return !selector.index; });
}

// Views.

ExprPtr View::Axis::size() const {
  if (!extent)
    throw Unmodelled{"the size of an assumed-size array"};
  if (const auto known = ir::constantValue(extent))
    return ir::integer(std::max<std::int64_t>(*known, 0));
  return isCounted ? extent : ir::intrinsic(ir::IntrinsicOp::Max, {extent, ir::integer(0)});
}

ExprPtr View::element(llvm::ArrayRef<ExprPtr> positions) const {
  std::vector<ExprPtr> all = subscripts;
  for (const auto &[axis, position] : llvm::zip_equal(axes, positions))
    all[axis.dimension] = axis.at(position);
  return ir::ref(variable, std::move(all));
}

ExprPtr View::first() const { return element(std::vector(axes.size(), ir::integer(0))); }

void View::select(std::size_t from, llvm::ArrayRef<Selector> selectors) {
  for (const Selector &selector : selectors) {
    Axis &axis = axes.at(from);
    const auto at = [old = axis](const ExprPtr &index) {
      return old.at ? old.at(minus(index, old.lower)) : index;
    };
    if (selector.index) {
      subscripts[axis.dimension] = at(selector.index);
      axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(from));
      continue;
    }
    if (selector.vector) {
      axis.at = [at, pick = selector.vector](const ExprPtr &place) { return at(pick(place)); };
      axis.extent = selector.upper;
    } else {
      if (!selector.upper && !axis.extent)
        throw Unmodelled{"a section of an assumed-size array"};
      const ExprPtr one = ir::integer(1);
      const ExprPtr lower = selector.lower ? selector.lower : axis.lower;
      const ExprPtr step = selector.step ? selector.step : one;
      axis.extent = countOf(
          lower, selector.upper ? selector.upper : minus(plus(axis.lower, axis.extent), one), step);
      axis.at = [=](const ExprPtr &place) { return at(plus(lower, times(place, step))); };
    }
    axis.isCounted = axis.isCounted && !selector.lower && !selector.upper && !selector.step;
    axis.lower = ir::integer(1);
    ++from;
  }
}

// Following a path.

Objects::Route Objects::start(const Entity &root, const ir::Variable &variable) {
  Route route{root, &variable, {}, root.name, {"{" + root.name + "}"}};
  if (isInModule(root, variable) && root.isImportable) {
    route.origin.module = root.module;
    route.origin.imported = root.declaredName;
  }
  route.isTarget = root.isTarget;
  // Callers may pass the same TARGET twice.
  route.isPointer = (root.isTarget && root.isDummy) || root.isAlias;
  if (root.isOptional)
    route.origin.preconditions.push_back("$present(" + route.origin.text + ")");
  return route;
}

void Objects::enter(Route &route, const Entity &entity) {
  ir::Origin &origin = route.origin;
  if (!entity.obstacle.empty())
    throw Unmodelled{entity.obstacle};
  if (entity.descriptor == Descriptor::Allocatable)
    origin.preconditions.push_back("$allocated(" + origin.text + ")");
  if (entity.descriptor == Descriptor::Pointer) {
    origin.preconditions.push_back("$associated(" + origin.text + ")");
    route.isPointer = route.mayDangle = true;
  }
  if (route.mayDangle && entity.descriptor != Descriptor::None && entity.shape.empty())
    origin.preconditions.push_back(isReadable(origin.text, entity));
  // A caller may have the result put straight into a section.
  const std::int64_t bytes = entity.isStructure ? entity.structureBytes : entity.type.bytes;
  const std::size_t rank = entity.shape.size();
  if (entity.isResult && entity.descriptor == Descriptor::None && rank != 0 && bytes != 0) {
    origin.preconditions.push_back("$size(" + origin.text + ", kind=8) > 0");
    for (std::size_t dimensions = 1; dimensions <= rank; ++dimensions)
      origin.preconditions.push_back(isPacked(origin.text, rank, dimensions, bytes));
  }
  route.array = origin.text;
}

std::vector<ir::Dimension> Objects::dimensionsOf(Route &route, const Entity &entity) {
  if (entity.descriptor == Descriptor::None && route.key.empty())
    return route.root->shape;
  std::vector<ir::Dimension> dimensions;
  for (const auto &[i, bounds] : llvm::enumerate(entity.shape)) {
    if (entity.descriptor == Descriptor::None) {
      if (!bounds.lower || !bounds.upper)
        throw Unmodelled{"a component of variable size"};
      dimensions.push_back({ir::integer(*bounds.lower), ir::integer(*bounds.upper)});
    } else if (entity.descriptor == Descriptor::AssumedShape) {
      const ExprPtr lower =
          bounds.lower ? ir::integer(*bounds.lower) : ir::ref(inquiry(route, "lbound", i));
      const ExprPtr size = ir::ref(inquiry(route, "size", i));
      dimensions.push_back({lower, minus(plus(lower, size), ir::integer(1))});
    } else {
      dimensions.push_back(
          {ir::ref(inquiry(route, "lbound", i)), ir::ref(inquiry(route, "ubound", i))});
    }
  }
  return dimensions;
}

void Objects::addLevel(Route &route, const Entity &entity, std::vector<ir::Dimension> dimensions) {
  const std::size_t rank = dimensions.size();
  const std::int64_t bytes = entity.isStructure ? entity.structureBytes : entity.type.bytes;
  const bool hasDescriptor = entity.descriptor != Descriptor::None;
  const std::string &array = route.array;
  std::vector<std::string> &needs = route.origin.preconditions;
  if (hasDescriptor)
    needs.push_back("$size(" + array + ", kind=8) > 0");
  if (hasDescriptor && entity.descriptor != Descriptor::Allocatable)
    needs.push_back("$is_contiguous(" + array + ")");
  if (entity.descriptor == Descriptor::Pointer)
    needs.push_back(isPacked(array, rank, rank, bytes));
  if (entity.isStructure) {
    needs.push_back("$storage_size(" + array + ", 8) == " + std::to_string(8 * bytes) + "_8");
    route.name += "(:)";
  }
  route.rank += rank;
  route.origin.text += listOf(rank, [&](auto i) { return "@" + std::to_string(route.rank - i); });
  route.levels.push_back({std::move(dimensions), bytes, hasDescriptor});
}

void Objects::addOperands(Route &route, const Step &step) {
  ir::Origin &origin = route.origin;
  if (step.rank() != 0)
    throw Unmodelled{OwningSection};
  origin.text += listOf(step.subscripts.size(), [&](std::size_t i) {
    const ExprPtr &index = step.subscripts[i].index;
    if (!isHarmless(index))
      throw Unmodelled{"a component under a computed subscript"};
    // No Ref to the component names them, so their values must count as needed everywhere.
    ir::forEachExpr(index, [](const ExprPtr &part) {
      if (const auto *named = part->as<ir::Ref>();
          named != nullptr && named->variable->storage->kind != StorageKind::Constant)
        named->variable->storage->escape();
    });
    origin.operands.push_back(index);
    const std::string mark = "#" + std::to_string(origin.operands.size());
    origin.preconditions.push_back(mark + " >= " + boundOf("lbound", route.array, i));
    if (!step.entity.shape[i].isAssumedSize)
      origin.preconditions.push_back(mark + " <= " + boundOf("ubound", route.array, i));
    return mark;
  });
  if (route.mayDangle)
    origin.preconditions.push_back(isReadable(origin.text, step.entity));
  route.name += "(...)";
}

void Objects::describe(const Entity &entity, ir::Variable &variable) {
  if (!variable.unmodelled.empty() || variable.storage->kind == StorageKind::Constant)
    return;
  Route route = start(entity, variable);
  const llvm::SaveAndRestore passed(makesParameters_, true);
  enter(route, entity);
  if (entity.descriptor != Descriptor::None && !entity.shape.empty()) {
    variable.shape = dimensionsOf(route, entity);
    addLevel(route, entity, variable.shape);
  }
  traits_[&variable] = {&variable, {}, route.isPointer, route.isTarget};
  route.origin.isWholeBlock = entity.descriptor == Descriptor::Allocatable;
  if (!route.origin.preconditions.empty() || !route.origin.module.empty())
    variable.origin = route.origin;
  offer(route, variable);
}

std::vector<const Step *> Objects::follow(Route &route, const Path &path) {
  std::vector<const Step *> ranked;
  if (route.rootEntity.isConstant || variables_.sharesStorage(route.rootEntity))
    throw Unmodelled{"a component of a constant or of a variable that shares its memory"};
  for (const Step &step : path) {
    const Entity &entity = step.entity;
    if (entity.isParent)
      continue;
    if (&step != &path.front()) {
      if (route.key.empty() && route.rootEntity.isPolymorphic && !entity.publicType.empty())
        route.extension = {entity.module, entity.publicType};
      if (!entity.isImportable)
        route.extension.reset();
      route.key += "%" + entity.qualifiedName;
      route.name += "%" + entity.name;
      route.origin.text += "%" + entity.name;
      if (!entity.isImportable)
        route.origin.module.clear();
      if (!entity.isImportable && entity.module != variables_.module())
        route.unmodelled = "a private component";
    }
    if (llvm::is_contained(ranked, route.tabled) &&
        (entity.descriptor != Descriptor::None || step.ownsMemory()))
      throw Unmodelled{OwningSection};
    enter(route, entity);
    if (entity.shape.empty())
      continue;
    if (step.ownsMemory() && (&step != route.tabled || entity.isPolymorphic)) {
      addOperands(route, step);
      continue;
    }
    if (route.key.empty() && entity.descriptor == Descriptor::None &&
        !variables_.hasStableStrides(*route.root))
      throw Unmodelled{"an array of structures whose bounds may change"};
    if (&step == route.tabled && variables_.procedure() != nullptr &&
        ir::hasDialect(*variables_.procedure()->source, ir::FlangHost))
      throw Unmodelled{OwningSection};
    Entity sized = entity;
    if (&step == route.tabled)
      sized.structureBytes = recordBytes(entity);
    addLevel(route, sized, dimensionsOf(route, entity));
    ranked.push_back(&step);
  }
  return ranked;
}

std::optional<Downcasts::Object> Objects::polymorphicAt(const Path &path) {
  const ir::Variable *root = variables_.find(path.front().entity.used);
  if (root == nullptr || !path.back().entity.isPolymorphic)
    return std::nullopt;
  Route route = start(path.front().entity, *root);
  try {
    if (!follow(route, path).empty() || !route.unmodelled.empty())
      return std::nullopt;
  } catch (const Unmodelled &) {
    return std::nullopt;
  }
  return Downcasts::Object{variables_.procedure(), route.name, route.origin};
}

View Objects::view(const Path &path) {
  const auto tabled = llvm::find_if(path, std::mem_fn(&Step::isTabled));
  return view(path, tabled != path.end() ? &*tabled : nullptr);
}

View Objects::view(const Path &path, const Step *tabled) {
  const Entity &rootEntity = path.front().entity;
  const ir::Variable *root = variables_.find(rootEntity.used);
  if (root == nullptr)
    throw Unmodelled{"a name that is not a variable"};
  if (path.back().entity.isStructure)
    throw Unmodelled{"an operation on a whole structure"};

  std::vector<const Step *> ranked;
  Route route = start(rootEntity, *root);
  route.tabled = tabled;
  if (path.size() == 1) {
    if (root->isArray()) {
      route.levels.push_back({root->shape, 0, rootEntity.descriptor != Descriptor::None});
      ranked.push_back(&path.front());
    }
  } else {
    ranked = follow(route, path);
  }

  if (path.size() == 1)
    return viewOf(*root, route, path, ranked);
  const bool isNew = find(route, "") == nullptr;
  const ir::Variable &variable = leaf(route, path.back().entity);
  if (isNew && tabled == nullptr && !route.origin.operands.empty())
    addTableForms(path, variable);
  return viewOf(variable, route, path, ranked);
}

View Objects::viewOf(const ir::Variable &variable, const Route &route, const Path &path,
                     llvm::ArrayRef<const Step *> ranked) {
  View result{&variable};
  result.subscripts.assign(result.variable->shape.size(), ir::integer(1));
  std::size_t first = result.subscripts.size();
  for (const auto &[level, step] : llvm::zip_equal(route.levels, ranked)) {
    first -= level.dimensions.size();
    View inner{result.variable, std::move(result.subscripts)};
    Level bounded = level;
    if (step == &path.front() && !level.hasDescriptor && needsBounds(*step))
      bounded.dimensions = variables_.boundsOnEntry(*route.root);
    addAxes(inner, bounded, first);
    if (!step->subscripts.empty() && step->subscripts.size() != inner.axes.size())
      throw Unmodelled{"an array with too few or too many subscripts"};
    inner.select(0, step->subscripts);
    for (View::Axis &axis : inner.axes)
      if (!axis.at)
        axis.at = [lower = axis.lower](const ExprPtr &place) { return plus(place, lower); };
    llvm::append_range(inner.axes, result.axes);
    result = std::move(inner);
  }
  return result;
}

void Objects::addAxes(View &view, const Level &level, std::size_t first) {
  for (const ir::Dimension &dimension : level.dimensions)
    view.axes.push_back(
        {first++, nullptr, dimension.lower, extentOf(dimension), level.hasDescriptor});
}

// Making variables.

void Objects::offer(const Route &route, const ir::Variable &variable) {
  const Entity &root = route.rootEntity;
  if (isInModule(root, *route.root) && root.module == variables_.module())
    linker_.addModulePart(variable, root.module, root.name);
}

ir::Variable *Objects::find(const Route &route, const std::string &suffix) {
  for (ir::Variable *known : made_[{route.root, route.key + suffix}])
    if (llvm::equal(ir::subscriptsOf(*known->origin), route.origin.operands, ir::alike))
      return known;
  return nullptr;
}

ir::Variable &Objects::add(const Route &route, const std::string &suffix, ir::Variable variable) {
  variable.bornAt = route.root->bornAt;
  variable.unmodelled = route.unmodelled;
  ir::Variable &added = linker_.program().variables.emplace_back(std::move(variable));
  made_[{route.root, route.key + suffix}].push_back(&added);
  if (route.origin.operands.empty())
    offer(route, added);
  if (route.origin.operands.empty() && route.extension && !route.rootEntity.isOptional)
    linker_.downcasts().addPart(added, *route.extension);
  return added;
}

/// `suffix` is empty for data, and otherwise names a bound or a flag.
ir::Storage &Objects::storageOf(const Route &route, const std::string &suffix, std::int64_t bytes) {
  const Entity &root = route.rootEntity;
  const bool isData = suffix.empty();
  const bool varies = !route.origin.operands.empty();
  const ir::Storage &whole = *route.root->storage;
  ir::Storage storage{whole.kind, route.name + suffix, bytes, whole.owner, isData};
  if (root.isDummy && makesParameters_) {
    storage = {StorageKind::Dummy, storage.name, bytes, variables_.ownerOf(root), isData};
  } else if (isData && (route.isPointer || varies || root.isDummy)) {
    storage = {StorageKind::Dummy, storage.name, 0, nullptr, true};
  } else if (!isData && (varies || root.moduleSymbol.empty())) {
    // No copy of the procedure may take it for a local of its own.
    storage = {StorageKind::Static, storage.name, bytes, variables_.procedure()};
  } else if (!root.moduleSymbol.empty()) {
    storage = {StorageKind::Module, root.moduleSymbol, bytes, nullptr, isData};
  }
  if (!root.moduleSymbol.empty() && !varies)
    return linker_.moduleStorage(root.moduleSymbol + route.key + suffix, storage);
  return linker_.program().storages.emplace_back(storage);
}

const ir::Variable *Objects::inquiry(const Route &route, const std::string &what,
                                     std::size_t dimension) {
  const std::string suffix = "_" + what + std::to_string(dimension + 1);
  if (const ir::Variable *known = find(route, suffix))
    return known;
  // The lower bound of an assumed shape is the callee's own.
  const bool isOwn = what == "lbound" && route.key.empty() &&
                     route.rootEntity.descriptor == Descriptor::AssumedShape;
  const llvm::SaveAndRestore passed(makesParameters_,
                                    route.key.empty() ? !isOwn : makesParameters_);
  ir::Variable bound{route.name + suffix, ir::Int64, {}, &storageOf(route, suffix, 8)};
  bound.origin = route.origin;
  bound.origin->text = boundOf(what, route.array, dimension);
  const ir::Variable &added = add(route, suffix, std::move(bound));
  if (route.key.empty() && route.rootEntity.descriptor == Descriptor::AssumedShape)
    variables_.markStable(added);
  return &added;
}

const ir::Variable *Objects::presence(const Entity &dummy) {
  const ir::Variable *root = variables_.find(dummy.used);
  if (root == nullptr)
    throw Unmodelled{"an optional procedure"};
  Route route = start(dummy, *root);
  const std::string suffix = "_present";
  if (const ir::Variable *known = find(route, suffix))
    return known;
  const llvm::SaveAndRestore passed(makesParameters_, true);
  ir::Variable flag{route.name + suffix, ir::Logical, {}, &storageOf(route, suffix, 4)};
  flag.origin = ir::Origin{"$logical($present(" + route.origin.text + "), 4)"};
  return &add(route, suffix, std::move(flag));
}

const ir::Variable *Objects::procedureAt(const Path &path) {
  constexpr const char *What = "an indirect call";
  const Entity &pointer = path.back().entity;
  const ir::Variable *root = variables_.find(path.front().entity.used);
  if (root == nullptr || (!pointer.isImportable && pointer.module != variables_.module()))
    throw Unmodelled{What};
  Route route = start(path.front().entity, *root);
  if (!follow(route, Path(path.begin(), path.end() - 1)).empty())
    throw Unmodelled{What};
  route.key += "%" + pointer.qualifiedName;
  route.name += "%" + pointer.name;
  route.extension.reset();
  if (!pointer.isImportable)
    route.origin.module.clear();
  if (const ir::Variable *known = find(route, ""))
    return known;
  ir::Variable address{route.name, ir::Int64, {}, &storageOf(route, "_target", 8)};
  address.origin = route.origin;
  address.origin->text = "$loc(" + route.origin.text + "%" + pointer.name + ")";
  return &add(route, "", std::move(address));
}

const ir::Variable &Objects::leaf(const Route &route, const Entity &entity) {
  if (!isNumberOrLogical(entity.type))
    throw Unmodelled{"a component that is not a number"};
  if (const ir::Variable *known = find(route, ""))
    return *known;
  ir::Variable variable{route.name, entity.type};
  for (const Level &level : llvm::reverse(route.levels)) {
    if (!variable.shape.empty() || level.elementBytes != entity.type.bytes)
      widen(variable.shape, entity.type.bytes, level.elementBytes);
    llvm::append_range(variable.shape, level.dimensions);
  }
  variable.storage = &storageOf(route, "", ir::constantBytes(variable).value_or(0));
  variable.initialUnknown = variable.storage->kind == StorageKind::Static ||
                            variable.storage->kind == StorageKind::Module;
  variable.origin = route.origin;
  variable.origin->isWholeBlock =
      entity.descriptor == Descriptor::Allocatable && route.levels.size() == 1;
  const ir::Variable &added = add(route, "", std::move(variable));
  traits_[&added] = {route.root, route.key, route.isPointer, route.isTarget,
                     route.rootEntity.isAlias};
  return added;
}

// Arguments.

std::vector<Path> Objects::leavesOf(const Path &path) {
  Path growing = path;
  std::vector<Path> leaves;
  addLeaves(growing, false, leaves);
  return leaves;
}

std::vector<Path> Objects::partsOf(const Path &path) {
  Path growing = path;
  std::vector<Path> parts;
  addLeaves(growing, true, parts);
  return parts;
}

std::string Objects::keyOf(const Path &path, std::size_t from) {
  std::string key;
  for (const Step &step : llvm::drop_begin(path, from))
    if (!step.entity.isParent)
      key += "%" + step.entity.qualifiedName;
  return key;
}

std::vector<Linker::Parameter> Objects::parametersOf(const Entity &dummy, std::size_t position) {
  const std::string prefix = std::to_string(position);
  const ir::Variable *root = variables_.find(dummy.used);
  std::vector<Linker::Parameter> parameters;
  if (root == nullptr)
    return parameters;
  if (dummy.isOptional)
    presence(dummy);
  if (root->storage->kind != StorageKind::Dummy) {
    // A VALUE argument is a local variable, which starts as a copy of what is passed.
    ir::Variable &given = variables_.temporary(root->name + "_given", root->type, 0);
    given.bornAt.reset();
    given.storage->kind = StorageKind::Dummy;
    given.storage->name = ir::ByValue;
    ir::Procedure &owner = *variables_.procedure();
    owner.body.push_back({owner.location, ir::Assign{ir::ref(root), ir::ref(&given)}});
    parameters.push_back({prefix, &given, true});
  } else if (!dummy.isStructure) {
    parameters.push_back({prefix, root, true});
  } else {
    const llvm::SaveAndRestore passed(makesParameters_, true);
    for (const Path &path : partsOf({{dummy}})) {
      try {
        part(path);
      } catch (const Unmodelled &) {
        continue;
      }
    }
  }
  for (auto entry = made_.lower_bound({root, ""});
       entry != made_.end() && entry->first.first == root; ++entry)
    for (const ir::Variable *part : entry->second)
      if (part->storage->kind == StorageKind::Dummy && part->storage->owner != nullptr)
        parameters.push_back({prefix + entry->first.second, part, false});
  return parameters;
}

Objects::Overlap Objects::overlap(const ir::Variable &a, const ir::Variable &b) const {
  if (&a == &b)
    return Overlap::SameSubscripts;
  if (!a.unmodelled.empty() || !b.unmodelled.empty())
    return Overlap::Unknown;
  const auto endsBefore = [](const ir::Variable &first, const ir::Variable &second) {
    const auto bytes = ir::constantBytes(first);
    return bytes && first.offset + *bytes <= second.offset;
  };
  if (a.storage == b.storage)
    return endsBefore(a, b) || endsBefore(b, a) ? Overlap::None : Overlap::Unknown;
  const auto first = traits_.find(&a);
  const auto second = traits_.find(&b);
  if (first == traits_.end() || second == traits_.end())
    return Overlap::None;
  const Traits &one = first->second;
  const Traits &other = second->second;
  // The selector behind an alias need not be a target.
  if ((one.isAlias || other.isAlias) && a.type == b.type && one.root != other.root &&
      !one.key.empty() && !other.key.empty())
    return Overlap::Unknown;
  const bool areSiblings = one.isAlias && one.root == other.root && a.origin && b.origin &&
                           !followsPointer(*a.origin) && !followsPointer(*b.origin);
  if (a.type == b.type && !areSiblings &&
      ((one.isPointer && (other.isPointer || other.isTarget)) || (other.isPointer && one.isTarget)))
    return Overlap::Unknown;
  return one.root->storage == other.root->storage && one.key == other.key ? Overlap::SameSubscripts
                                                                          : Overlap::None;
}

} // namespace quern::frontend
