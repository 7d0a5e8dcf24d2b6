// The table forms of components, which ir/tables.h describes.
#include "ir/tables.h"

#include "frontend/fortran/records.h"
#include "frontend/fortran/route.h"
#include "frontend/fortran/syntax.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

constexpr std::int64_t Word = 8;
constexpr const char *NoTable = "a component that has no table";

bool hasDescriptor(const Step &step) { return step.entity.descriptor != Entity::Descriptor::None; }

/// The bytes from the start of one structure at `from` to the component at `to`.
std::int64_t offsetAlong(const Step &from, const Step &to) {
  std::int64_t offset = 0;
  for (const Step *step = &from; step != &to; ++step)
    offset += offsetIn(step->entity, (step + 1)->entity);
  return offset;
}

ir::ExprPtr wordOf(View table, std::int64_t word) {
  table.subscripts.front() = ir::integer(word);
  return table.first();
}

void setForm(const ir::Variable *variable, const ir::ExprPtr &first) {
  // Outside an array of structures that own memory, the variable is its own form.
  if (first->as<ir::Ref>()->variable != variable)
    ir::setTableForm(const_cast<ir::Variable &>(*variable), first);
}

} // namespace

bool Objects::isTable(const Path &part) {
  return hasDescriptor(part.back()) &&
         llvm::any_of(llvm::drop_end(part), std::mem_fn(&Step::isTabled));
}

View Objects::part(const Path &path) {
  if (calleeOf(path.back().entity.used))
    return {procedureAt(path)};
  return isTable(path)
             ? table(path, *llvm::find_if(path, std::mem_fn(&Step::isTabled)), path.back())
             : view(path);
}

View Objects::table(const Path &path, const Step &tabled, const Step &described) {
  const Entity &array = described.entity;
  const ir::Variable *root = variables_.find(path.front().entity.used);
  const bool isDirect = std::all_of(&tabled + 1, &described,
                                    [](const Step &step) { return step.entity.shape.empty(); });
  if (root == nullptr || !isDirect || array.shape.empty() || array.isPolymorphic ||
      !array.obstacle.empty() || tabled.entity.isPolymorphic)
    throw Unmodelled{NoTable};
  const Path outer(path.data(), &tabled + 1);
  Route route = start(path.front().entity, *root);
  route.tabled = &outer.back();
  const std::vector<const Step *> ranked = follow(route, outer);
  const std::string key = keyOf(Path(path.data(), &described + 1), outer.size());
  route.key += key;
  route.name += "%" + array.name;

  const ir::Variable *words = find(route, "");
  const std::int64_t first = -offsetAlong(tabled, described) / Word;
  if (words == nullptr) {
    const Level &level = route.levels.back();
    ir::Variable variable{
        route.name,
        ir::Int64,
        {{ir::integer(first), ir::integer(first + (level.elementBytes / Word) - 1)}}};
    llvm::append_range(variable.shape, level.dimensions);
    variable.storage = &storageOf(route, "", ir::constantBytes(variable).value_or(0));
    variable.initialUnknown = true;
    variable.origin = route.origin;
    ir::markTable(variable, {static_cast<std::int64_t>(array.shape.size()),
                             array.isStructure ? array.structureBytes : array.type.bytes,
                             array.descriptor == Entity::Descriptor::Pointer});
    words = &add(route, "", std::move(variable));
  }
  View result = viewOf(*words, route, outer, ranked);
  result.subscripts.front() = ir::integer(first);
  return result;
}

void Objects::addTableForms(const Path &path, const ir::Variable &variable) {
  // The form is of the first element, in the last array that has operands.
  Path whole = path;
  const auto tabled =
      llvm::find_if(llvm::reverse(whole), std::mem_fn(&Step::ownsMemory)).base() - 1;
  for (auto step = tabled + 1; step != whole.end(); ++step)
    step->subscripts.clear();
  const auto described = std::find_if(tabled + 1, whole.end(), hasDescriptor);
  try {
    if (described == whole.end()) {
      setForm(&variable, view(whole, &*tabled).first());
      return;
    }
    const std::int64_t bytes = variable.type.bytes;
    const std::int64_t offset = offsetAlong(*described, whole.back());
    if (offset % bytes != 0 || bytes > 2 * Word || !variable.unmodelled.empty())
      return;
    const View words = table(whole, *tabled, *described);
    const auto bounds = llvm::ArrayRef(variable.shape).take_back(described->entity.shape.size());
    for (const auto &[dimension, limits] : llvm::enumerate(bounds)) {
      setForm(limits.lower->as<ir::Ref>()->variable, wordOf(words, lowerBoundWord(dimension)));
      setForm(limits.upper->as<ir::Ref>()->variable, wordOf(words, upperBoundWord(dimension)));
    }
    ir::Program &program = linker_.program();
    const ir::Variable &label = program.variables.emplace_back(
        ir::Variable{variable.name,
                     variable.type,
                     {},
                     &program.storages.emplace_back(ir::Storage{ir::StorageKind::Pointee})});
    setForm(&variable, ir::make(variable.type, ir::Ref{&label,
                                                       {ir::integer(offset / bytes)},
                                                       wordOf(words, 0),
                                                       {ir::integer(bytes)}}));
  } catch (const Unmodelled &) { // NOLINT(*-empty-catch): the variable then has no table form.
  }
}

} // namespace quern::frontend
