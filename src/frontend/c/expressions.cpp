// Operators, conversions, assignments and calls.
#include "frontend/c/library.h"
#include "frontend/c/translator.h"
#include "frontend/c/values.h"
#include "ir/walk.h"

namespace quern::frontend::c {

using namespace clang;
using ir::BinaryOp;
using ir::IntrinsicOp;

namespace {

ir::ExprPtr opaqueAddress(std::string what) {
  return ir::make(ir::Pointer, ir::OpaqueExpr{std::move(what)});
}

ir::ExprPtr stringLiteral(const std::string &text) {
  return ir::make({ir::TypeKind::Character, std::ssize(text)}, ir::StringLiteral{text});
}

/// The text of a narrow string literal, or of `__func__`.
std::optional<std::string> textOf(const Expr *expr, const FunctionDecl &function) {
  expr = expr->IgnoreParenImpCasts();
  if (isa<PredefinedExpr>(expr))
    return function.getNameAsString();
  const auto *literal = dyn_cast<clang::StringLiteral>(expr);
  if (literal == nullptr || literal->getCharByteWidth() != 1)
    return std::nullopt;
  return literal->getString().str();
}

} // namespace

ir::Type Translator::scalarType(QualType type) {
  const ir::Type result = symbols_.type(type);
  if (result.kind == ir::TypeKind::Other)
    throw Unsupported{"a value of type '" + type.getUnqualifiedType().getAsString() + "'"};
  return result;
}

ir::ExprPtr Translator::constant(const Expr *expr) {
  ir::ExprPtr known = symbols_.constant(expr);
  if (!known)
    throw Unsupported{"an unusual constant"};
  return known;
}

ir::ExprPtr Translator::value(const Expr *expr) {
  expr = expr->IgnoreParens();
  scalarType(expr->getType());
  if (const auto *node = dyn_cast<CastExpr>(expr))
    return conversion(node);
  if (const auto *node = dyn_cast<UnaryOperator>(expr))
    return unary(node);
  if (const auto *node = dyn_cast<BinaryOperator>(expr))
    return binary(node);
  if (const auto *node = dyn_cast<ConditionalOperator>(expr))
    return choice(node, nullptr);
  if (const auto *node = dyn_cast<CallExpr>(expr))
    return call(node, true);
  if (const auto *node = dyn_cast<StmtExpr>(expr))
    return statementValue(node, true);
  if (const auto *node = dyn_cast<ConstantExpr>(expr))
    return value(node->getSubExpr());
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr);
  if (size != nullptr && size->getKind() == UETT_SizeOf &&
      size->getTypeOfArgument()->isVariableArrayType() &&
      (size->isArgumentType() || !size->getArgumentExpr()->HasSideEffects(context_)))
    return convertScalar(sizeOf(size->getTypeOfArgument()), scalarType(expr->getType()));
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, UnaryExprOrTypeTraitExpr, OffsetOfExpr,
          DeclRefExpr>(expr))
    return constant(expr);
  throw Unsupported{"an unusual expression"};
}

ir::ExprPtr Translator::condition(const Expr *expr) { return truth(value(expr)); }

std::vector<ir::ExprPtr> Translator::values(ArrayRef<const Expr *> operands) {
  Builder::Operands unsequenced(builder_);
  std::vector<ir::ExprPtr> results;
  for (const Expr *operand : operands)
    unsequenced.add({results.emplace_back(value(operand))});
  unsequenced.finish();
  return results;
}

void Translator::discard(const Expr *expr) {
  expr = expr->IgnoreParens();
  const auto *converted = dyn_cast<CastExpr>(expr);
  const auto *unary = dyn_cast<UnaryOperator>(expr);
  const auto *binary = dyn_cast<BinaryOperator>(expr);
  if (converted != nullptr && converted->getCastKind() == CK_ToVoid) {
    discard(converted->getSubExpr());
  } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
    increment(unary, false);
  } else if (binary != nullptr && binary->isAssignmentOp()) {
    assignment(binary, false);
  } else if (binary != nullptr && binary->isCommaOp()) {
    discard(binary->getLHS());
    discard(binary->getRHS());
  } else if (binary != nullptr && binary->isLogicalOp()) {
    const ir::ExprPtr test = condition(binary->getLHS());
    builder_.branch(binary->getOpcode() == BO_LAnd ? test : negation(test),
                    builder_.collect([&] { discard(binary->getRHS()); }));
  } else if (const auto *choice = dyn_cast<ConditionalOperator>(expr)) {
    const ir::ExprPtr test = condition(choice->getCond());
    builder_.branch(test, builder_.collect([&] { discard(choice->getTrueExpr()); }),
                    builder_.collect([&] { discard(choice->getFalseExpr()); }));
  } else if (const auto *called = dyn_cast<CallExpr>(expr)) {
    if (!printOrStop(called) && !fillOrCopy(called))
      call(called, false);
  } else if (const auto *statements = dyn_cast<StmtExpr>(expr)) {
    statementValue(statements, false);
  } else if (!isa<DeclRefExpr>(expr->IgnoreImpCasts()) || expr->HasSideEffects(context_)) {
    builder_.drop(value(expr));
  }
}

ir::ExprPtr Translator::conversion(const CastExpr *expr) {
  const Expr *operand = expr->getSubExpr();
  switch (expr->getCastKind()) {
  case CK_LValueToRValue:
    if (isa<DeclRefExpr>(operand->IgnoreParens()) && operand->getType().isConstQualified() &&
        operand->getType()->isIntegerType())
      if (ir::ExprPtr known = symbols_.constant(expr))
        return known;
    return access(place(operand), operand->getType());
  case CK_ArrayToPointerDecay:
    if (isa<clang::StringLiteral, PredefinedExpr>(operand->IgnoreParens()))
      return opaqueAddress("a string literal");
    return address(place(operand));
  case CK_FunctionToPointerDecay:
    return functionAddress(operand);
  case CK_FloatingCast:
    // The limits in <float.h> are long double literals.
    if (isa<FloatingLiteral>(operand->IgnoreParens()))
      return constant(expr);
    [[fallthrough]];
  case CK_NoOp:
  case CK_BitCast:
  case CK_NullToPointer:
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingToBoolean:
  case CK_PointerToBoolean:
    return convertScalar(value(operand), scalarType(expr->getType()));
  case CK_IntegralToPointer:
  case CK_PointerToIntegral:
    return convertScalar(convertScalar(value(operand), ir::Int64), scalarType(expr->getType()));
  default:
    break;
  }
  throw Unsupported{"an unusual conversion"};
}

ir::ExprPtr Translator::unary(const UnaryOperator *expr) {
  const Expr *operand = expr->getSubExpr();
  const ir::Type type = scalarType(expr->getType());
  if (expr->isIncrementDecrementOp())
    return increment(expr, true);
  switch (expr->getOpcode()) {
  case UO_AddrOf:
    return operand->getType()->isFunctionType() ? functionAddress(operand)
                                                : address(place(operand));
  case UO_Plus:
    return value(operand);
  case UO_Minus: {
    const ir::ExprPtr positive = value(operand);
    if (const auto known = literalValue(positive))
      return number(-static_cast<std::uint64_t>(*known), type);
    return ir::unary(ir::UnaryOp::Negate, positive);
  }
  case UO_Not: {
    const ir::ExprPtr bits = value(operand);
    if (const auto known = literalValue(bits))
      return number(~*known, type);
    return ir::intrinsic(IntrinsicOp::BitXor, {bits, number(-1, type)});
  }
  case UO_LNot:
    return convertScalar(negation(condition(operand)), type);
  default:
    throw Unsupported{"an unusual operator"};
  }
}

ir::ExprPtr Translator::arithmetic(BinaryOperatorKind op, ir::ExprPtr left, ir::ExprPtr right,
                                   QualType pointer) {
  static const std::map<BinaryOperatorKind, BinaryOp> operators{
      {BO_Add, BinaryOp::Add},        {BO_Sub, BinaryOp::Subtract}, {BO_Mul, BinaryOp::Multiply},
      {BO_Div, BinaryOp::Divide},     {BO_LT, BinaryOp::Less},      {BO_LE, BinaryOp::LessEqual},
      {BO_EQ, BinaryOp::Equal},       {BO_NE, BinaryOp::NotEqual},  {BO_GT, BinaryOp::Greater},
      {BO_GE, BinaryOp::GreaterEqual}};
  static const std::map<BinaryOperatorKind, IntrinsicOp> intrinsics{
      {BO_Rem, IntrinsicOp::Remainder}, {BO_And, IntrinsicOp::BitAnd},
      {BO_Or, IntrinsicOp::BitOr},      {BO_Xor, IntrinsicOp::BitXor},
      {BO_Shl, IntrinsicOp::ShiftLeft}, {BO_Shr, IntrinsicOp::ShiftRight}};
  if (op == BO_Add && right->type == ir::Pointer)
    std::swap(left, right);
  if (left->type == ir::Pointer && BinaryOperator::isAdditiveOp(op)) {
    const ir::ExprPtr bytes = sizeOf(pointer->getPointeeType());
    if (right->type != ir::Pointer)
      return ir::binary(BinaryOp::Add, left,
                        scaled(right, op == BO_Add ? bytes : scaled(ir::integer(-1), bytes)));
    return ir::binary(BinaryOp::Divide,
                      ir::binary(BinaryOp::Subtract, convertScalar(left, ir::Int64),
                                 convertScalar(right, ir::Int64)),
                      bytes);
  }
  right = convertScalar(right, left->type);
  return operators.contains(op) ? ir::binary(operators.at(op), left, right)
                                : ir::intrinsic(intrinsics.at(op), {left, right});
}

ir::ExprPtr Translator::binary(const BinaryOperator *expr) {
  const ir::Type type = scalarType(expr->getType());
  if (expr->isAssignmentOp())
    return assignment(expr, true);
  if (expr->isLogicalOp())
    return convertScalar(logical(expr), type);
  if (expr->isCommaOp()) {
    discard(expr->getLHS());
    return value(expr->getRHS());
  }
  const std::vector<ir::ExprPtr> operands = values({expr->getLHS(), expr->getRHS()});
  if (llvm::all_of(operands, literalValue))
    if (ir::ExprPtr known = symbols_.constant(expr))
      return known;
  const Expr *pointer = operands[0]->type == ir::Pointer ? expr->getLHS() : expr->getRHS();
  return convertScalar(arithmetic(expr->getOpcode(), operands[0], operands[1], pointer->getType()),
                       type);
}

ir::ExprPtr Translator::logical(const BinaryOperator *expr) {
  const bool isAnd = expr->getOpcode() == BO_LAnd;
  const ir::ExprPtr left = condition(expr->getLHS());
  ir::ExprPtr right;
  ir::Block code = builder_.collect([&] { right = condition(expr->getRHS()); });
  if (code.empty() && isCheap(right) && !ir::hasCall(left))
    return ir::binary(isAnd ? BinaryOp::And : BinaryOp::Or, left, right);
  ir::ExprPtr result = builder_.temporary(ir::Logical);
  builder_.emit(ir::Assign{result, left});
  code.push_back({builder_.position.location, ir::Assign{result, right}});
  builder_.branch(isAnd ? result : negation(result), std::move(code));
  return result;
}

ir::ExprPtr Translator::choice(const ConditionalOperator *expr, const ir::ExprPtr &target) {
  const ir::ExprPtr test = condition(expr->getCond());
  if (const auto known = literalValue(test))
    return value(*known != 0 ? expr->getTrueExpr() : expr->getFalseExpr());
  ir::ExprPtr a;
  ir::ExprPtr b;
  ir::Block then = builder_.collect([&] { a = value(expr->getTrueExpr()); });
  ir::Block otherwise = builder_.collect([&] { b = value(expr->getFalseExpr()); });
  ir::ExprPtr selected = then.empty() && otherwise.empty() ? selection(test, a, b) : nullptr;
  const bool keepsTarget = target && (ir::alike(a, target) || ir::alike(b, target));
  if (selected && (!keepsTarget || selected->as<ir::Intrinsic>()->op != IntrinsicOp::Select))
    return selected;
  const ir::ExprPtr result = keepsTarget ? target : builder_.temporary(a->type);
  if (!ir::alike(a, result))
    then.push_back({builder_.position.location, ir::Assign{result, a}});
  if (!ir::alike(b, result))
    otherwise.push_back({builder_.position.location, ir::Assign{result, b}});
  builder_.branch(test, std::move(then), std::move(otherwise));
  return keepsTarget ? nullptr : result;
}

ir::ExprPtr Translator::store(const ir::ExprPtr &target, ir::ExprPtr stored, bool isUsed) {
  // A store to an element may change the subscripts that name it.
  const bool isNamed = plainVariable(target) != nullptr;
  if (isUsed && !isNamed && plainVariable(stored) == nullptr)
    stored = builder_.save(stored);
  builder_.emit(ir::Assign{target, stored});
  return isNamed ? target : stored;
}

ir::ExprPtr Translator::assignment(const BinaryOperator *expr, bool isUsed) {
  Builder::Operands operands(builder_);
  const ir::ExprPtr target = stableAccess(expr->getLHS());
  const auto addressing = ir::operands(*target);
  operands.add({addressing.begin(), addressing.end()});
  const auto *chosen = dyn_cast<ConditionalOperator>(expr->getRHS()->IgnoreParens());
  const auto *compound = dyn_cast<CompoundAssignOperator>(expr);
  const bool mayBranch = chosen != nullptr && compound == nullptr && !isUsed &&
                         target->type.kind != ir::TypeKind::Other;
  ir::ExprPtr right = mayBranch ? choice(chosen, target) : object(expr->getRHS());
  operands.add(right ? std::vector{right} : std::vector<ir::ExprPtr>());
  operands.finish();
  if (!right)
    return nullptr;
  if (compound != nullptr) {
    Builder::Operands update(builder_);
    update.add({target});
    update.add({right});
    update.finish();
    right = arithmetic(BinaryOperator::getOpForCompoundAssignment(expr->getOpcode()),
                       convertScalar(target, scalarType(compound->getComputationLHSType())), right,
                       expr->getType());
  }
  return store(target, convertScalar(right, target->type), isUsed);
}

ir::ExprPtr Translator::increment(const UnaryOperator *expr, bool isUsed) {
  const QualType type = expr->getSubExpr()->getType();
  ir::ExprPtr target = stableAccess(expr->getSubExpr());
  const bool keepsOld = isUsed && expr->isPostfix();
  const bool waits = keepsOld && postponed_ != nullptr && plainVariable(target) != nullptr;
  const ir::ExprPtr old = keepsOld && !waits ? builder_.save(target) : target;
  const ir::ExprPtr changed =
      convertScalar(arithmetic(expr->isIncrementOp() ? BO_Add : BO_Sub,
                               target->type.bytes < 4 ? convertScalar(target, Int32) : target,
                               ir::integer(1, Int32), type),
                    target->type);
  if (waits) {
    postponed_->push_back({builder_.position.location, ir::Assign{target, changed}});
    return target;
  }
  const ir::ExprPtr result = store(target, changed, isUsed && !keepsOld);
  return keepsOld ? old : result;
}

StringRef Translator::libraryName(const CallExpr *expr) {
  const FunctionDecl *callee = expr->getDirectCallee();
  return callee != nullptr && callee->isExternallyVisible() && !symbols_.isUsers(callee)
             ? callee->getName()
             : "";
}

ir::ExprPtr Translator::functionAddress(const Expr *function) {
  function = function->IgnoreParens();
  if (const auto *followed = dyn_cast<UnaryOperator>(function);
      followed != nullptr && followed->getOpcode() == UO_Deref)
    return value(followed->getSubExpr());
  const auto *name = dyn_cast<DeclRefExpr>(function);
  const auto *declaration = name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
  if (declaration == nullptr)
    throw Unsupported{"an unusual conversion"};
  if (!Symbols::hasPlainAddress(declaration))
    return opaqueAddress("the address of a function");
  const Symbol symbol = symbols_.symbol(declaration);
  return symbols_.linker.reference(symbol, {ir::Pointer, ir::ProcedureRef{symbol.name}});
}

ir::ExprPtr Translator::indirectCall(const CallExpr *expr, bool isUsed) {
  const QualType pointee = expr->getCallee()->getType()->getPointeeType();
  const auto *signature = pointee.isNull() ? nullptr : pointee->getAs<FunctionType>();
  const auto *prototype = dyn_cast_or_null<FunctionProtoType>(signature);
  if (signature == nullptr || signature->getCallConv() != CC_C ||
      (prototype != nullptr && prototype->isVariadic()))
    throw Unsupported{"a call through a pointer to an unusual function"};
  const ir::Type result = expr->getType()->isVoidType() ? ir::Type() : scalarType(expr->getType());
  std::vector<const Expr *> operands{expr->getCallee()};
  llvm::append_range(operands, expr->arguments());
  ir::Call call{.name = "pointer", .arguments = values(operands), .byValue = true};
  if (const auto *pointer = call.arguments.front()->as<ir::Ref>())
    call.name = pointer->variable->name;
  llvm::transform(call.arguments, call.arguments.begin(), byValue);
  ir::ExprPtr made = symbols_.linker.indirectCall({isUsed ? result : ir::Type(), std::move(call)},
                                                  symbols_.source, builder_.position.location);
  if (!isUsed)
    builder_.emit(ir::CallStmt{made});
  return made;
}

ir::ExprPtr Translator::call(const CallExpr *expr, bool isUsed) {
  const FunctionDecl *callee = expr->getDirectCallee();
  if (callee == nullptr || !isa<DeclRefExpr>(expr->getCallee()->IgnoreParenImpCasts()))
    return indirectCall(expr, isUsed);
  const StringRef name = libraryName(expr);
  const auto math = callee->getBuiltinID() != 0 ? mathFunction(name) : std::nullopt;
  if (name == "__builtin_prefetch") {
    discard(expr->getArg(0));
    return nullptr;
  }
  const bool isHint = name == "__builtin_expect" || name == "__builtin_assume_aligned";
  if (name.starts_with("__builtin_") && !math && !isHint)
    throw Unsupported{"a call of '" + name.str() + "'"};
  const bool isNan = math && name.starts_with("__builtin_nan");
  if (isNan && textOf(expr->getArg(0), function_) != "")
    throw Unsupported{"a NaN with a payload"};
  std::vector<ir::ExprPtr> arguments =
      isNan ? std::vector{stringLiteral("")} : values({expr->getArgs(), expr->getNumArgs()});
  if (math || isHint) {
    const ir::Type type = scalarType(expr->getType());
    if (isHint)
      for (const ir::ExprPtr &hint : llvm::drop_begin(arguments))
        builder_.drop(hint);
    ir::ExprPtr result =
        isHint ? convertScalar(arguments.front(), type)
               : symbols_.linker.mathCall({type, ir::Intrinsic{math->op, name.str(), arguments}});
    if (!isUsed)
      builder_.drop(result);
    return result;
  }
  llvm::transform(arguments, arguments.begin(), byValue);
  ir::ExprPtr result = symbols_.linker.reference(
      symbols_.symbol(callee), {isUsed ? scalarType(expr->getType()) : ir::Type(),
                                ir::Call{callee->getNameAsString(), nullptr, std::move(arguments),
                                         true, expr->getNumArgs() == 0 && drawsRandom(name)}});
  if (!isUsed)
    builder_.emit(ir::CallStmt{result});
  return result;
}

bool Translator::printOrStop(const CallExpr *expr) {
  const std::string name = libraryName(expr).str();
  if (stops(name) && expr->getNumArgs() <= 1) {
    builder_.emit(ir::Stop{.code = expr->getNumArgs() == 1 ? value(expr->getArg(0)) : nullptr,
                           .routine = name});
    return true;
  }
  const std::optional<Printer> known = printer(name);
  if (!known)
    return false;
  for (const auto [at, argument] : llvm::enumerate(expr->arguments()))
    if (at != known->stream && argument->getType()->isPointerType() && !textOf(argument, function_))
      return false;
  ir::Output output{.routine = name};
  Builder::Operands operands(builder_);
  for (const Expr *argument : expr->arguments()) {
    const auto text = textOf(argument, function_);

    operands.add({output.items.emplace_back(text ? stringLiteral(*text) : value(argument))});
  }
  operands.finish();
  builder_.emit(std::move(output));
  if (name == "__assert_fail")
    builder_.emit(ir::Stop{.routine = "abort"});
  return true;
}

} // namespace quern::frontend::c
