// Objects in memory: where they lie, how large they are, and their initial values.
#include "frontend/c/translator.h"
#include "frontend/c/values.h"
#include "ir/walk.h"

#include <clang/AST/RecordLayout.h>

namespace quern::frontend::c {

using namespace clang;

namespace {

/// The most elements that an initializer sets one by one.
constexpr unsigned LongestInitializer = 256;

const Expr *decayed(const Expr *pointer) {
  const auto *conversion = dyn_cast<CastExpr>(pointer->IgnoreParens());
  return conversion != nullptr && conversion->getCastKind() == CK_ArrayToPointerDecay
             ? conversion->getSubExpr()
             : nullptr;
}

/// The variables and fields by which the source reaches an object, without the subscripts.
std::string nameOf(const Expr *expr) {
  expr = expr->IgnoreParenCasts();
  if (const auto *name = dyn_cast<DeclRefExpr>(expr))
    return name->getDecl()->getNameAsString();
  if (const auto *member = dyn_cast<MemberExpr>(expr))
    return nameOf(member->getBase()) + (member->isArrow() ? "->" : ".") +
           member->getMemberDecl()->getNameAsString();
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr))
    return nameOf(element->getBase());
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return nameOf(unary->getSubExpr());
  if (const auto *binary = dyn_cast<BinaryOperator>(expr))
    return nameOf(binary->getLHS()->getType()->isPointerType() ? binary->getLHS()
                                                               : binary->getRHS());
  return "memory";
}

void listScalarTypes(QualType type, const ASTContext &context, std::set<const Type *> &types) {
  type = context.getBaseElementType(type).getCanonicalType();
  if (const RecordDecl *record = type->getAsRecordDecl())
    for (const FieldDecl *field : record->fields())
      listScalarTypes(field->getType(), context, types);
  else
    types.insert(type.getTypePtr());
}

std::vector<ir::ExprPtr> operandsOf(const Place &place) {
  std::vector<ir::ExprPtr> operands = place.subscripts;
  if (place.base)
    operands.push_back(place.base);
  return operands;
}

ir::ExprPtr addressOf(const ir::ExprPtr &ref) {
  return ir::make(ir::Pointer, ir::Unary{ir::UnaryOp::Address, ref});
}

ir::ExprPtr startOf(const Place &place) {
  return ir::binary(ir::BinaryOp::Add, place.base, ir::integer(place.offset));
}

/// Whether a number of bytes is plainly a multiple of `size`.
bool isMultiple(const Expr *bytes, std::int64_t size, const Symbols &symbols) {
  if (const ir::ExprPtr known = symbols.constant(bytes))
    return literalValue(known).value_or(1) % size == 0;
  bytes = bytes->IgnoreParenImpCasts();
  if (const auto *measure = dyn_cast<UnaryExprOrTypeTraitExpr>(bytes))
    return symbols.type(symbols.context.getBaseElementType(measure->getTypeOfArgument())).bytes ==
           size;
  const auto *product = dyn_cast<BinaryOperator>(bytes);
  return size == 1 || (product != nullptr && product->getOpcode() == BO_Mul &&
                       (isMultiple(product->getLHS(), size, symbols) ||
                        isMultiple(product->getRHS(), size, symbols)));
}

/// `bytes / size` as an ir::Int64, where `size` divides it.
ir::ExprPtr countOf(const ir::ExprPtr &bytes, std::int64_t size) {
  if (const auto known = literalValue(bytes))
    return ir::integer(*known / size);
  const auto *widened = bytes->as<ir::Unary>();
  if (widened != nullptr && widened->op == ir::UnaryOp::Convert &&
      widened->operand->type == ir::Int64)
    return countOf(widened->operand, size);
  if (const auto *product = bytes->as<ir::Binary>();
      product && product->op == ir::BinaryOp::Multiply)
    for (const auto &[count, unit] :
         {std::pair(product->left, product->right), std::pair(product->right, product->left)})
      if (const auto known = literalValue(unit); known && *known % size == 0)
        return scaled(count, ir::integer(*known / size));
  return ir::binary(ir::BinaryOp::Divide, convertScalar(bytes, ir::Int64), ir::integer(size));
}

/// The same place, with a base even if it is a named structure or an array of them.
Place withBase(Place place) {
  if (place.named != nullptr)
    place.base = addressOf(ir::ref(std::exchange(place.named, nullptr)));
  return place;
}

} // namespace

Place Translator::place(const VarDecl *declaration) {
  const ir::Variable &variable = symbols_.variable(declaration, &procedure_);
  if (!variable.unmodelled.empty())
    throw Unsupported{variable.unmodelled};
  return {.named = &variable, .name = variable.name};
}

Place Translator::place(const Expr *expr) {
  expr = expr->IgnoreParens();
  if (const auto *name = dyn_cast<DeclRefExpr>(expr); name && isa<VarDecl>(name->getDecl()))
    return place(cast<VarDecl>(name->getDecl()));
  Place result;
  const auto *unary = dyn_cast<UnaryOperator>(expr);
  if (const auto *subscripted = dyn_cast<ArraySubscriptExpr>(expr))
    result = element(subscripted->getBase(), subscripted->getIdx());
  else if (const auto *part = dyn_cast<MemberExpr>(expr))
    result = member(part->isArrow() ? pointee(part->getBase()) : place(part->getBase()),
                    cast<FieldDecl>(part->getMemberDecl()));
  else if (unary != nullptr && unary->getOpcode() == UO_Deref)
    result = pointee(unary->getSubExpr());
  else
    throw Unsupported{"an object without a name"};
  result.name = nameOf(expr);
  return result;
}

Place Translator::pointee(const Expr *pointer) {
  if (const Expr *array = decayed(pointer))
    return element(place(array), pointer->getType()->getPointeeType(), ir::integer(0));
  const auto *sum = dyn_cast<BinaryOperator>(pointer->IgnoreParens());
  if (sum != nullptr && sum->getOpcode() == BO_Add && sum->getLHS()->getType()->isPointerType())
    return element(sum->getLHS(), sum->getRHS());
  return {.base = value(pointer)};
}

Place Translator::element(const Expr *pointer, const Expr *index) {
  if (!pointer->getType()->isPointerType())
    throw Unsupported{"a vector"};
  Builder::Operands operands(builder_);
  const Expr *array = decayed(pointer);
  Place start = array != nullptr ? place(array) : Place{.base = value(pointer)};
  operands.add(operandsOf(start));
  const ir::ExprPtr subscript = value(index);
  operands.add({subscript});
  operands.finish();
  return element(std::move(start), pointer->getType()->getPointeeType(),
                 isIntegral(subscript->type) ? subscript : convertScalar(subscript, Int32));
}

Place Translator::element(Place array, QualType type, ir::ExprPtr index) {
  if (array.named == nullptr || !array.named->isArray()) {
    array = withBase(std::move(array));
    array.strides.push_back(sizeOf(type));
  }
  array.subscripts.push_back(std::move(index));
  return array;
}

Place Translator::member(Place record, const FieldDecl *field) {
  if (field->isBitField())
    throw Unsupported{"a bit-field"};
  const RecordDecl *parent = field->getParent();
  if (parent->isUnion()) {
    std::set<const Type *> types;
    listScalarTypes(context_.getCanonicalTagType(parent), context_, types);
    if (types.size() > 1)
      throw Unsupported{"a union of different types"};
  }
  const ASTRecordLayout &layout = context_.getASTRecordLayout(parent);
  const CharUnits offset =
      context_.toCharUnitsFromBits(layout.getFieldOffset(field->getFieldIndex()));
  if (layout.getAlignment().alignmentAtOffset(offset) <
      context_.getTypeAlignInChars(context_.getBaseElementType(field->getType())))
    throw Unsupported{"a packed structure"};
  record = withBase(std::move(record));
  record.offset += offset.getQuantity();
  return record;
}

ir::ExprPtr Translator::address(const Place &place) {
  if (place.named != nullptr) {
    std::vector<ir::ExprPtr> subscripts = place.subscripts;
    if (!subscripts.empty())
      subscripts.resize(place.named->shape.size(), ir::integer(0));
    std::ranges::reverse(subscripts);
    place.named->storage->escapes = true;
    return addressOf(ir::ref(place.named, std::move(subscripts)));
  }
  ir::ExprPtr sum = startOf(place);
  for (const auto [subscript, stride] : llvm::zip(place.subscripts, place.strides))
    sum = ir::binary(ir::BinaryOp::Add, sum, scaled(subscript, stride));
  return sum;
}

ir::ExprPtr Translator::access(const Place &place, QualType type) {
  if (type.isVolatileQualified())
    throw Unsupported{"a volatile access"};
  const ir::Type held = type->isRecordType() ? symbols_.type(type) : scalarType(type);
  if (held.bytes == 0)
    throw Unsupported{"an empty structure"};
  const std::vector<ir::ExprPtr> subscripts(place.subscripts.rbegin(), place.subscripts.rend());
  if (place.named != nullptr)
    return ir::ref(place.named, subscripts);
  if (context_.getTypeAlign(type) < context_.getTypeAlign(type.getCanonicalType()))
    throw Unsupported{"an unaligned access"};
  return ir::make(held, ir::Ref{builder_.pointee(place.name, held),
                                subscripts,
                                startOf(place),
                                {place.strides.rbegin(), place.strides.rend()}});
}

ir::ExprPtr Translator::stableAccess(const Expr *expr) {
  Place target = place(expr);
  for (ir::ExprPtr &subscript : target.subscripts)
    if (ir::hasCall(subscript))
      subscript = builder_.save(subscript);
  if (target.base && ir::hasCall(target.base))
    target.base = builder_.save(target.base);
  return access(target, expr->getType());
}

ir::ExprPtr Translator::object(const Expr *expr) {
  if (!expr->getType()->isRecordType())
    return value(expr);
  const auto *read = dyn_cast<CastExpr>(expr->IgnoreParens());
  if (read == nullptr || read->getCastKind() != CK_LValueToRValue)
    throw Unsupported{"a structure as a value"};
  return access(place(read->getSubExpr()), read->getSubExpr()->getType());
}

ir::ExprPtr Translator::lengthOf(const ArrayType *array) {
  if (const auto *fixed = dyn_cast<ConstantArrayType>(array))
    return ir::integer(fixed->getSExtSize());
  const auto *varying = dyn_cast<VariableArrayType>(array);
  const Expr *length = varying != nullptr ? varying->getSizeExpr() : nullptr;
  if (length == nullptr || length->HasSideEffects(context_))
    throw Unsupported{"an array of unknown size"};
  if (const ir::ExprPtr known = symbols_.constant(length))
    return convertScalar(known, ir::Int64);

  // The type is in scope only after its declaration, so an earlier store cannot run in between.
  const std::size_t declared = symbols_.offset(length->getBeginLoc());
  const auto keepsValue = [&](const VariableUse &size) {
    const VarDecl *variable = size.variable;
    const auto changes = [&](const VariableUse &use) {
      return use.variable == variable && use.access != Access::Read &&
             (use.access == Access::Address ||
              symbols_.offset(use.place->getLocation()) > declared);
    };
    const auto hides = [&](const VarDecl *other) {
      return other != variable && other->getName() == variable->getName() &&
             symbols_.offset(other->getLocation()) > declared &&
             symbols_.offset(other->getLocation()) < builder_.position.offset;
    };
    return variable->hasLocalStorage() && variable->getDeclContext() == &function_ &&
           llvm::none_of(uses_.variables, changes) && llvm::none_of(uses_.declared, hides);
  };
  const Uses sizes = findUses(length);
  if (sizes.isIndirect || !llvm::all_of(sizes.variables, keepsValue))
    throw Unsupported{"an array whose size may have changed since its declaration"};
  ir::ExprPtr result;
  if (!builder_.collect([&] { result = value(length); }).empty())
    throw Unsupported{"an array of unknown size"};
  return convertScalar(result, ir::Int64);
}

ir::ExprPtr Translator::sizeOf(QualType type) {
  if (const ArrayType *array = context_.getAsArrayType(type))
    return scaled(lengthOf(array), sizeOf(array->getElementType()));
  if (type->isVoidType())
    return ir::integer(1);
  const std::int64_t bytes = symbols_.type(type).bytes;
  if (bytes == 0)
    throw Unsupported{"an object of unknown size"};
  return ir::integer(bytes);
}

void Translator::shapeVariableArray(const VarDecl *declaration) {
  const ir::Type type = scalarType(context_.getBaseElementType(declaration->getType()));
  std::vector<ir::Dimension> shape;
  for (const ArrayType *array = context_.getAsArrayType(declaration->getType()); array != nullptr;
       array = context_.getAsArrayType(array->getElementType()))
    shape.insert(shape.begin(), {ir::integer(0), shifted(lengthOf(array), -1)});
  ir::Variable &variable = symbols_.variable(declaration, &procedure_);
  variable.type = type;
  variable.shape = std::move(shape);
}

void Translator::initialize(const Place &place, QualType type, const Expr *initial) {
  if (isa_and_nonnull<ImplicitValueInitExpr>(initial))
    initial = nullptr;
  const auto *list = dyn_cast_or_null<InitListExpr>(initial);
  const unsigned given = list != nullptr ? list->getNumInits() : 0;
  const ConstantArrayType *array = context_.getAsConstantArrayType(type);
  const RecordDecl *record = type->getAsRecordDecl();
  if (array == nullptr && (record == nullptr || (initial != nullptr && list == nullptr))) {
    const Expr *single = list == nullptr ? initial : given > 0 ? list->getInit(0) : nullptr;
    const ir::ExprPtr target = access(place, type);
    builder_.emit(ir::Assign{target, single != nullptr ? object(single) : number(0, target->type)});
    return;
  }
  if (given > LongestInitializer || (record != nullptr && record->isUnion()) ||
      (initial != nullptr && (list == nullptr || list->isStringLiteralInit())))
    throw Unsupported{"an initializer of a string, a union or a large table"};
  // A range of designators shares one expression, which is evaluated once.
  if (list != nullptr && list->HasSideEffects(context_) &&
      llvm::adjacent_find(list->inits()) != list->inits().end())
    throw Unsupported{"a range in an initializer"};

  Builder::Operands operands(builder_);
  if (record != nullptr) {
    for (const auto [at, field] : llvm::enumerate(record->fields())) {
      Place part = member(place, field);
      part.name += "." + field->getNameAsString();
      initialize(part, field->getType(), at < given ? list->getInit(at) : nullptr);
      operands.add({});
    }
    return operands.finish();
  }
  const QualType elements = array->getElementType();
  for (unsigned at = 0; at < given; ++at) {
    initialize(element(place, elements, ir::integer(at)), elements, list->getInit(at));
    operands.add({});
  }
  operands.finish();
  if (given < array->getZExtSize()) {
    const ir::ExprPtr index = builder_.temporary(ir::Int64);
    builder_.emit(ir::Loop{
        plainVariable(index), ir::integer(given), ir::integer(array->getSExtSize() - 1),
        ir::integer(1),
        builder_.collect([&] { initialize(element(place, elements, index), elements, nullptr); })});
  }
}

Place Translator::run(const Expr *pointer, const ir::ExprPtr &index) {
  const QualType pointed = pointer->getType()->getPointeeType();
  const Expr *array = pointed->isArrayType() ? nullptr : decayed(pointer);
  Place start =
      array != nullptr ? place(array) : Place{.base = value(pointer), .name = nameOf(pointer)};
  for (ir::ExprPtr &subscript : start.subscripts)
    if (!isCheap(subscript))
      subscript = builder_.save(subscript);
  if (start.base && !isCheap(start.base))
    start.base = builder_.save(start.base);
  return element(std::move(start), context_.getBaseElementType(pointed), index);
}

bool Translator::fillOrCopy(const CallExpr *expr) {
  const StringRef name = libraryName(expr);
  if ((name != "memset" && name != "memcpy") || expr->getNumArgs() != 3 ||
      llvm::any_of(expr->arguments(),
                   [&](const Expr *part) { return part->HasSideEffects(context_); }))
    return false;
  const auto elementsOf = [&](const Expr *pointer) {
    const QualType type = pointer->getType();
    return context_.getBaseElementType(type->isPointerType() ? type->getPointeeType()
                                                             : context_.VoidTy);
  };
  const Expr *target = asTyped(expr->getArg(0));
  const Expr *source = asTyped(expr->getArg(1));
  const QualType elements = elementsOf(target);
  const ir::Type type = symbols_.type(elements);
  // Bytes may be part of anything, such as the variable that says where they lie.
  if (type.kind == ir::TypeKind::Other || type.kind == ir::TypeKind::Logical ||
      type.kind == ir::TypeKind::Pointer || (type.bytes == 1 && decayed(target) == nullptr) ||
      !isMultiple(expr->getArg(2), type.bytes, symbols_))
    return false;
  const ir::ExprPtr byte = name == "memset" ? symbols_.constant(source) : nullptr;
  const std::uint64_t pattern =
      byte ? 0x0101010101010101U * (literalValue(byte).value_or(0) & 0xFF) : 0;
  if (name == "memset" ? !byte || (pattern != 0 && !isIntegral(type))
                       : !context_.hasSameUnqualifiedType(elements, elementsOf(source)))
    return false;

  const ir::ExprPtr count = countOf(value(expr->getArg(2)), type.bytes);
  const Expr *array = decayed(target);
  if (byte && pattern == 0 && array != nullptr && array->getType()->isConstantArrayType() &&
      literalValue(count) == symbols_.type(array->getType()).bytes / type.bytes &&
      isa<DeclRefExpr>(array->IgnoreParens())) {
    initialize(place(array), array->getType(), nullptr);
    return true;
  }
  const ir::ExprPtr index = builder_.temporary(ir::Int64);
  const ir::ExprPtr to = access(run(target, index), elements);
  const ir::ExprPtr from = byte ? number(pattern, type) : access(run(source, index), elements);
  builder_.emit(ir::Loop{plainVariable(index), ir::integer(0), shifted(count, -1), ir::integer(1),
                         builder_.collect([&] { builder_.emit(ir::Assign{to, from}); })});
  return true;
}

} // namespace quern::frontend::c
