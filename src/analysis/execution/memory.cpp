// Where variables lie, and what they hold.
#include "analysis/execution/machine.h"
#include "ir/tables.h"
#include "ir/walk.h"

namespace quern::analysis {

Place Machine::placeOf(const ir::Variable &variable) {
  for (const Frame &frame : llvm::reverse(frames_))
    if (const auto found = frame.arguments.find(variable.storage); found != frame.arguments.end())
      return found->second;
  return {&variable, {}};
}

const Machine::Shape &Machine::shapeOf(const ir::Variable &variable) {
  const auto owner = llvm::find_if(
      frames_, [&](const Frame &frame) { return frame.procedure == variable.storage->owner; });
  auto &shapes = (owner != frames_.end() ? *owner : frames_.front()).shapes;
  if (const auto found = shapes.find(&variable); found != shapes.end())
    return found->second;
  Shape shape;
  Poly stride =
      variable.type.bytes != 0 ? Poly(variable.type.bytes) : values_.unknown(std::max(depth_, 1));
  for (const ir::Dimension &dimension : variable.shape) {
    const Poly lower = evaluate(dimension.lower);
    shape.push_back({stride, lower});
    if (&dimension != &variable.shape.back())
      stride = stride * (evaluate(dimension.upper) - lower + 1);
    else if (variable.origin && (variable.origin->isWholeBlock || ir::tableOf(variable)) &&
             dimension.upper)
      trace_.sizes.emplace(variable.storage, stride * (evaluate(dimension.upper) - lower + 1));
  }
  if (approach_.matchesShapes)
    matchActual(variable, shape);
  return shapes.emplace(&variable, std::move(shape)).first->second;
}

void Machine::matchActual(const ir::Variable &dummy, Shape &shape) {
  const ir::Variable &actual = *placeOf(dummy).variable;
  if (&actual == &dummy || actual.type != dummy.type || actual.shape.size() < shape.size() ||
      !actual.unmodelled.empty() || actual.storage->kind == ir::StorageKind::Pointee)
    return;
  const auto assume = [&](Poly &own, const Poly &given) {
    const Poly same = values_.equal(own, given);
    if (same == 0 || values_.depth(same) > 0)
      return false;
    trace_.assumed.push_back(same);
    own = given;
    return true;
  };
  const Shape &outer = shapeOf(actual);
  for (const auto [dimension, own] : llvm::enumerate(shape)) {
    if (!assume(own.stride, outer[dimension].stride))
      return;
    // A dummy that starts at 1 may well be given an allocatable array with a halo.
    const auto *bound = actual.shape[dimension].lower->as<ir::Ref>();
    const Poly shift = bound != nullptr && bound->variable->origin && own.index.constant()
                           ? own.index - graph_.likelyLowerBound(actual, dimension)
                           : 0;
    if (placeOf(dummy).offset() == 0)
      assume(own.index, outer[dimension].index + shift);
  }
}

void Machine::checkOrigin(const ir::Variable &variable) {
  if (!variable.origin || depth_ == 0 || placeOf(variable).variable != &variable ||
      belongsToCall(*variable.storage))
    return;
  for (const ir::ExprPtr &operand : ir::subscriptsOf(*variable.origin)) {
    bool moves = frames_.size() > 1 || values_.depth(evaluate(operand)) > 0;
    ir::forEachExpr(operand, [&](const ir::ExprPtr &part) {
      moves |= part->as<ir::Ref>() != nullptr && isModified(*part->as<ir::Ref>()->variable);
    });
    // A bound is named after its array.
    const std::size_t end =
        variable.origin->text.starts_with('$') ? variable.name.rfind('_') : std::string::npos;
    if (moves)
      effect(ObstacleKind::Unsupported, "'" + variable.name.substr(0, end) + "', " + ChosenElement);
  }
}

Place Machine::placeOf(const ir::Ref &ref) {
  if (const ir::ExprPtr general = approach_.readsTables ? ir::inTables(ref) : nullptr)
    return general->as<ir::Ref>()->base ? rowOf(*general->as<ir::Ref>())
                                        : placeOf(*general->as<ir::Ref>());
  const ir::Variable &variable = *ref.variable;
  checkOrigin(variable);
  Place place = ref.base ? pointedTo(ref) : placeOf(variable);
  place.named = variable.storage;
  if (!variable.unmodelled.empty()) {
    effect(ObstacleKind::Unsupported, "'" + variable.name + "', " + variable.unmodelled);
    for (const ir::ExprPtr &subscript : ref.subscripts)
      evaluate(subscript);
    place.subscripts.push_back({variable.type.bytes, values_.unknown(std::max(depth_, 1))});
  } else if (!ref.base && !ref.subscripts.empty()) {
    // The position of a row in its table stays the last subscript.
    const int behind = names_ != nullptr && names_->isRows(*place.variable) ? 1 : 0;
    std::size_t position = 0;
    for (const auto [subscript, dimension] : llvm::zip(ref.subscripts, shapeOf(variable))) {
      const Poly value = checked(ref, position++, place, evaluate(subscript));
      place.subscripts.insert(place.subscripts.end() - behind,
                              {dimension.stride, value - dimension.index});
    }
  }
  return place;
}

bool Machine::belongsToCall(const ir::Storage &storage) const {
  if (iterationLocals_.contains(&storage))
    return true;
  return (storage.kind == ir::StorageKind::Automatic || storage.kind == ir::StorageKind::Dummy) &&
         llvm::any_of(llvm::drop_begin(frames_),
                      [&](const Frame &frame) { return frame.procedure == storage.owner; });
}

bool Machine::isModified(const ir::Variable &variable) const {
  const Extent extent = Extent::of(variable);
  return llvm::any_of(modified_, [&](const Extent &written) { return written.overlaps(extent); });
}

std::optional<Machine::CellKey> Machine::keyOf(const Place &place) {
  const auto offset = place.offset().constant();
  if (!offset)
    return std::nullopt;
  // A write to the variable at an unknown subscript forgets only its extent.
  const Extent extent = Extent::of(*place.variable);
  const std::int64_t address = place.variable->offset + *offset;
  if (address < extent.begin || address >= extent.end)
    return std::nullopt;
  return CellKey{extent.storage, address};
}

Poly Machine::read(const ir::ExprPtr &ref) {
  const ir::Ref &node = *ref->as<ir::Ref>();
  if (node.variable->isArray() && node.subscripts.empty()) {
    touchAll(ref, false);
    return unknown(ref->type);
  }
  const Place place = placeOf(node);
  charge(node.subscripts.empty() && !node.base ? 0 : 1);
  readInitial_ = false;
  Poly value = isTracked(ref->type) ? contents(place, ref->type) : Poly();
  if (Access *access = record(place, ref->type, false)) {
    access->update = update_ != nullptr && update_->read == ref.get() ? update_ : nullptr;
    access->isInitial = readInitial_;
    access->ref = &node;
  }
  return value;
}

Poly Machine::contents(const Place &place, ir::Type type) {
  const ir::Variable &variable = *place.variable;
  const ir::Storage &storage = *variable.storage;
  if (storage.kind == ir::StorageKind::Constant ||
      (storage.kind == ir::StorageKind::Static && !variable.initial.empty() &&
       !graph_.isEverWritten(storage)))
    return constantContents(place, type);

  const auto key = keyOf(place);
  if (key) {
    if (const auto found = path_->cells.find(*key); found != path_->cells.end())
      return found->second.type == type ? found->second.value : unknown(type);
  }
  if (names_ != nullptr && (depth_ == 0 || !isModified(variable)) && !belongsToCall(storage))
    return initialContents(place, type);
  Poly value = unknown(type);
  if (key)
    path_->cells.emplace(*key, Cell{value, type});
  return value;
}

Poly Machine::constantContents(const Place &place, ir::Type type) {
  const ir::Variable &variable = *place.variable;
  if (variable.type != type || variable.initial.empty())
    return unknown(type);
  llvm::ArrayRef<ir::ExprPtr> elements = variable.initial;
  if (const auto offset = place.offset().constant();
      offset && *offset >= 0 && *offset / type.bytes < std::ssize(elements))
    elements = elements[*offset / type.bytes];
  std::vector<std::int64_t> numbers;
  for (const ir::ExprPtr &element : elements) {
    const auto *literal = element->as<ir::IntLiteral>();
    if (literal == nullptr || literal->value > INT32_MAX || literal->value < INT32_MIN)
      return unknown(type);
    numbers.push_back(literal->value);
  }
  const auto [least, greatest] = std::ranges::minmax(numbers);
  if (least == greatest)
    return least;
  return unknown(type, {least, greatest});
}

Poly Machine::initialContents(const Place &place, ir::Type type) {
  // A structure or a pointer's target holds values of any type, at any offset.
  constexpr std::int64_t LargestStructure = 4096;
  const ir::Variable *named = names_->find(*place.variable);
  if (named == nullptr)
    if (const ir::Variable *member = names_->member(*place.variable, place.offset(), type))
      return initialContents({member, {}}, type);
  if (named == nullptr || !named->unmodelled.empty())
    return unknown(type);
  const bool isPointee = named->storage->kind == ir::StorageKind::Pointee;
  const Poly offset = place.offset();
  const auto known = offset.constant();
  if (!isPointee && named->type.kind != ir::TypeKind::Other &&
      (named->type != type || divide(offset, type.bytes).remainder != 0 ||
       (!named->isArray() && known != 0)))
    return unknown(type);

  const bool isNear = known && *known >= 0 && *known < LargestStructure;
  const bool certain = path_->guard.empty() && depth_ <= 1 && !mayHaveEnded_;
  if (certain && isNear)
    present_.insert(named);
  const bool declared =
      isPointee ? isNear && present_.contains(named)
                : known && *known >= 0 && *known < ir::constantBytes(*named).value_or(type.bytes);
  // A size_t is taken for a signed integer, which is tested where it can be.
  const bool isSize = type == ir::Type{ir::TypeKind::Unsigned, 8} && values_.depth(offset) == 0;
  const Interval range = isSize ? Interval{0, {}} : rangeOf(type);
  Poly load = values_.intern({.kind = AtomKind::Load,
                              .operands = {offset},
                              .variable = named,
                              .type = type,
                              .mayBeAbsent = !certain && !declared,
                              .lower = range.lower,
                              .upper = range.upper});
  readInitial_ = true;
  if (const auto key = keyOf(place); key && guesses_ != nullptr && !isModified(*named)) {
    if (const auto found = guesses_->find(*key); found != guesses_->end()) {
      trace_.guessed.emplace(load.terms().front().monomial.front(), found->second);
      return found->second;
    }
  }
  if (isSize)
    trace_.assumed.push_back(values_.intern(
        {.kind = AtomKind::NonNegative, .operands = {load}, .type = {ir::TypeKind::Logical, 4}}));
  return load;
}

void Machine::forget(const Extent &extent) {
  auto &cells = path_->cells;
  auto cell = cells.lower_bound({extent.storage, std::numeric_limits<std::int64_t>::min()});
  while (cell != cells.end() && cell->first.first == extent.storage) {
    const std::int64_t begin = cell->first.second;
    const bool hit = extent.overlaps({extent.storage, begin, begin + cell->second.type.bytes});
    cell = hit ? cells.erase(cell) : std::next(cell);
  }
}

void Machine::store(const Place &place, ir::Type type, const Poly &value) {
  const auto key = type.bytes != 0 ? keyOf(place) : std::nullopt;
  forget(key ? Extent{key->first, key->second, key->second + type.bytes}
             : Extent::of(*place.variable));
  if (key && isTracked(type))
    path_->cells.emplace(*key, Cell{value, type});
}

void Machine::write(const Place &place, ir::Type type, const Poly &value, const ir::Ref *ref) {
  if (Access *access = record(place, type, true)) {
    access->update = update_;
    access->isCompanion = update_ != nullptr && llvm::is_contained(update_->companions, stmt_);
    access->ref = ref;
  }
  if (type.kind == ir::TypeKind::Pointer && place.variable->isArray())
    observeAddress(value);
  store(place, type, value);
}

Extent Machine::extentOf(const ir::Variable &written) {
  const Place place = placeOf(written);
  const auto key = written.isArray() || written.type.bytes == 0 ? std::nullopt : keyOf(place);
  return key ? Extent{key->first, key->second, key->second + written.type.bytes}
             : Extent::of(*place.variable);
}

void Machine::forget(const Summary &summary) {
  for (const ir::Variable *variable : summary.written) {
    forget(extentOf(*variable));
    if (variable->storage->kind == ir::StorageKind::Pointee)
      std::erase_if(path_->cells, [&](const auto &cell) {
        const ir::Storage &storage = *cell.first.first;
        return storage.escapes || storage.kind == ir::StorageKind::Pointee ||
               lent_.contains(&storage);
      });
  }
}

void Machine::touchAll(const ir::ExprPtr &expr, bool writes) {
  const auto *ref = expr->as<ir::Ref>();
  if (ref == nullptr) {
    evaluate(expr);
    return;
  }
  const ir::Variable &variable = *ref->variable;
  if (!variable.unmodelled.empty())
    effect(ObstacleKind::Unsupported, "'" + variable.name + "', " + variable.unmodelled);
  for (const ir::ExprPtr &subscript : ref->subscripts)
    evaluate(subscript);
  const bool isTabled = approach_.readsTables && ir::tableFormOf(variable);
  if (!isTabled)
    checkOrigin(variable);
  Place place = isTabled ? placeOf(*ref) : ref->base ? pointedTo(*ref) : placeOf(variable);
  // An unknown subscript also keeps a write that may not happen from counting as one that does.
  if (variable.isArray() || writes)
    place.subscripts.push_back({variable.type.bytes, values_.unknown(std::max(depth_, 1))});
  record(place, variable.type, writes);
  if (writes)
    forget(Extent::of(*place.variable));
}

Guesses Machine::constants() const {
  Guesses result;
  for (const auto &[key, cell] : path_->cells)
    if (const auto value = cell.value.constant();
        value && !graph_.isVisibleOutside(*key.first) && cell.type.kind != ir::TypeKind::Pointer)
      result.emplace(key, *value);
  return result;
}

} // namespace quern::analysis
