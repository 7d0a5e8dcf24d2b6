#include "frontend/c/loops.h"

#include "frontend/c/values.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace quern::frontend::c {
namespace {

using ir::BinaryOp;
using ir::IntrinsicOp;
using ir::TypeKind;

std::vector<ir::LabelId> jumpsOf(const ir::Stmt &stmt) {
  if (const auto *jump = stmt.as<ir::Goto>())
    return {jump->target};
  const auto *opaque = stmt.as<ir::OpaqueStmt>();
  return opaque != nullptr ? opaque->jumps : std::vector<ir::LabelId>();
}

/// Whether a jump or a return can end the loop.
bool hasExit(const ir::Block &body) {
  std::set<ir::LabelId> labels;
  std::set<ir::LabelId> targets;
  bool returns = false;
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
    if (const auto *label = stmt.as<ir::Label>())
      labels.insert(label->id);
    for (const ir::LabelId target : jumpsOf(stmt))
      targets.insert(target);
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    returns |= stmt.as<ir::Return>() != nullptr || (opaque != nullptr && opaque->mayReturn);
  });
  return returns || !std::ranges::includes(labels, targets);
}

/// The named scalar that `stmt` assigns, if it does only that.
const ir::Variable *assigned(const ir::Stmt &stmt) {
  const auto *assign = stmt.as<ir::Assign>();
  return assign != nullptr && !mayHaveEffects(assign->value) ? plainVariable(assign->target)
                                                             : nullptr;
}

/// Whether `code` sets, by name, a scalar that `expr` names.
bool setsPartOf(const ir::Block &code, const ir::ExprPtr &expr) {
  bool found = false;
  const auto noteWrite = [&](const ir::ExprPtr &target) {
    found |= plainVariable(target) != nullptr && ir::mentions(expr, plainVariable(target));
  };
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>())
      noteWrite(assign->target);
    else if (const auto *loop = stmt.as<ir::Loop>())
      noteWrite(ir::ref(loop->index));
    else if (const auto *opaque = stmt.as<ir::OpaqueStmt>())
      llvm::for_each(opaque->writes, noteWrite);
  });
  return found;
}

/// Whether `expr` reads only addresses, and local scalars that nothing in `code` can change.
bool isInvariant(const ir::ExprPtr &expr, const ir::Block &code) {
  const auto isFixed = [&](const ir::ExprPtr &part) { return isInvariant(part, code); };
  if (const auto *taken = expr->as<ir::Unary>(); taken && taken->op == ir::UnaryOp::Address)
    return llvm::all_of(ir::operands(*taken->operand), isFixed);
  if (!expr->as<ir::Ref>())
    return !mayHaveEffects(expr) && llvm::all_of(ir::operands(*expr), isFixed);
  const ir::Variable *variable = plainVariable(expr);
  return variable != nullptr && !variable->storage->escapes &&
         (variable->storage->kind == ir::StorageKind::Automatic ||
          variable->storage->kind == ir::StorageKind::Dummy) &&
         !setsPartOf(code, expr);
}

/// Whether no statement reads what it, or a later one, assigns.
bool isIdempotent(llvm::ArrayRef<ir::Stmt> code) {
  if (!llvm::all_of(code, assigned))
    return false;
  for (; !code.empty(); code = code.drop_front())
    for (const ir::Stmt &later : code)
      if (ir::mentions(code.front().as<ir::Assign>()->value, assigned(later)))
        return false;
  return true;
}

/// The last assignment to `index` in `code`, if it can be moved to the end.
std::optional<std::size_t> findMovable(llvm::ArrayRef<ir::Stmt> code, const ir::Variable *index) {
  for (std::size_t at = code.size(); at-- > 0;) {
    if (assigned(code[at]) == nullptr)
      break;
    const ir::ExprPtr &value = code[at].as<ir::Assign>()->value;
    if (assigned(code[at]) == index) {
      const bool commutes = llvm::none_of(code.drop_front(at + 1), [&](const ir::Stmt &later) {
        return ir::mentions(value, assigned(later));
      });
      return commutes ? std::optional(at) : std::nullopt;
    }
    if (ir::mentions(value, index))
      break;
  }
  return std::nullopt;
}

/// A test read as `index op bound`. The bound has the type in which they are compared.
struct Test {
  const ir::Variable *index;
  BinaryOp op;
  ir::ExprPtr bound;
};

std::optional<Test> asTest(ir::ExprPtr counter, BinaryOp op, const ir::ExprPtr &bound) {
  const auto *widened = counter->as<ir::Unary>();
  if (widened != nullptr && widened->op == ir::UnaryOp::Convert && isIntegral(counter->type) &&
      isIntegral(widened->operand->type) &&
      (counter->type.bytes > widened->operand->type.bytes ||
       (counter->type.bytes == widened->operand->type.bytes &&
        counter->type.kind == TypeKind::Unsigned)))
    counter = widened->operand;
  const ir::Variable *index = plainVariable(counter);
  if (index == nullptr || index->type.bytes < 4 || mayHaveEffects(bound) ||
      ir::mentions(bound, index))
    return std::nullopt;
  return Test{index, op, bound};
}

std::vector<Test> readingsOf(const ir::ExprPtr &condition) {
  static const std::map<BinaryOp, BinaryOp> mirrored{{BinaryOp::Less, BinaryOp::Greater},
                                                     {BinaryOp::LessEqual, BinaryOp::GreaterEqual},
                                                     {BinaryOp::Greater, BinaryOp::Less},
                                                     {BinaryOp::GreaterEqual, BinaryOp::LessEqual},
                                                     {BinaryOp::NotEqual, BinaryOp::NotEqual}};
  std::vector<Test> readings;
  if (const auto *node = condition->as<ir::Binary>(); node && mirrored.contains(node->op))
    for (const auto &test : {asTest(node->left, node->op, node->right),
                             asTest(node->right, mirrored.at(node->op), node->left)})
      if (test)
        readings.push_back(*test);
  return readings;
}

/// The amount that `value` adds to the index; null if it is not known to go the way that `test`
/// ends. `isPlain` says that the test alone ends the loop, and the advance alone moves the index.
ir::ExprPtr stepOf(const ir::ExprPtr &value, const Test &test, const ir::Block &body,
                   bool isPlain) {
  const auto *sum = value->as<ir::Binary>();
  if (sum == nullptr || (sum->op != BinaryOp::Add && sum->op != BinaryOp::Subtract))
    return nullptr;
  const bool adds = sum->op == BinaryOp::Add;
  const bool swapped = adds && plainVariable(sum->right) == test.index;
  const ir::ExprPtr &amount = swapped ? sum->left : sum->right;
  if ((!swapped && plainVariable(sum->left) != test.index) || ir::mentions(amount, test.index))
    return nullptr;
  const bool rises = test.op == BinaryOp::Less || test.op == BinaryOp::LessEqual;
  const ir::Type type{TypeKind::Integer, test.index->type.bytes};
  if (const auto known = literalValue(amount)) {
    if (*known == 0 || !llvm::isInt<31>(*known))
      return nullptr;
    const std::int64_t step = adds ? *known : -*known;
    return test.op == BinaryOp::NotEqual || rises == (step > 0) ? ir::integer(step, type) : nullptr;
  }
  const bool goesEitherWay = test.op == BinaryOp::NotEqual;
  if (!isPlain || test.index->type != type || (adds != rises && !goesEitherWay) ||
      !isInvariant(amount, body))
    return nullptr;
  // With an amount below 1, a loop that goes one way either does not start or does not end.
  const ir::ExprPtr size =
      goesEitherWay ? amount : ir::intrinsic(IntrinsicOp::Max, {amount, ir::integer(1, type)});
  return adds ? size : ir::unary(ir::UnaryOp::Negate, size);
}

/// Counts the iterations of `p < end` or `p != end`. It may add to the code `before` the loop.
bool boundPointer(ir::Loop &loop, const Test &test, ir::Block &before, Builder &builder) {
  const std::int64_t bytes = literalValue(loop.step).value_or(0);
  if (bytes <= 0 || test.op == BinaryOp::Greater || test.op == BinaryOp::GreaterEqual)
    return false;
  // Only the analysis can tell whether a bound in memory changes, so it is tested each time round.
  loop.retests = !isInvariant(test.bound, loop.body);
  ir::ExprPtr start = ir::ref(test.index);
  if (loop.retests) {
    start = builder.temporary(ir::Pointer);
    before.push_back({builder.position.location, ir::Assign{start, ir::ref(test.index)}});
  }
  const ir::ExprPtr distance = ir::binary(BinaryOp::Subtract, convertScalar(test.bound, ir::Int64),
                                          convertScalar(start, ir::Int64));
  const ir::ExprPtr room = shifted(distance, test.op == BinaryOp::LessEqual ? bytes : bytes - 1);
  loop.index = plainVariable(builder.temporary(ir::Int64));
  loop.lower = ir::integer(0);
  loop.upper = shifted(ir::binary(BinaryOp::Divide, room, ir::integer(bytes)), -1);
  loop.step = ir::integer(1);
  return true;
}

/// Makes an unsigned comparison come out the same between signed 64-bit numbers.
bool adaptToUnsigned(ir::Loop &loop, const Test &test, bool rises) {
  const auto bound = literalValue(test.bound);
  const bool isWide = test.bound->type.bytes == 8;
  const bool isSigned = test.index->type.kind == TypeKind::Integer;
  if (bound.value_or(0) < 0)
    return false;
  if (!rises)
    return !isSigned && literalValue(loop.step) == -1 &&
           (test.op == BinaryOp::GreaterEqual ? bound > 0 : bound || !isWide);
  // A bound of 2^63 or more is never reached, but a loop with an exit need not reach it.
  if (isWide && !bound && hasExit(loop.body))
    return false;
  if (literalValue(loop.lower).value_or(-1) >= 0 || (!isSigned && test.index->type.bytes == 4))
    return true;
  // A start that has wrapped round, as `i - 1` may, is above the bound and not below it.
  const bool diesWithLoop = loop.site && test.index->bornAt >= loop.site->begin;
  if (diesWithLoop && !isSigned && test.op == BinaryOp::Less) {
    loop.lower = ir::intrinsic(IntrinsicOp::Min, {loop.lower, test.bound});
    return true;
  }
  if (ir::mentions(loop.lower, test.index) || !isInvariant(loop.lower, loop.body))
    return false;
  const ir::ExprPtr starts =
      ir::binary(test.op, convertScalar(loop.lower, test.bound->type), test.bound);
  loop.upper = ir::intrinsic(IntrinsicOp::Select, {loop.upper, shifted(loop.lower, -1), starts});
  return true;
}

bool boundInteger(ir::Loop &loop, Test test, bool isPlain) {
  const bool isUnsigned = test.bound->type.kind == TypeKind::Unsigned;
  // A signed index that missed its bound would overflow.
  if (test.op == BinaryOp::NotEqual && !literalValue(loop.step)) {
    // With a step of 0 it starts at its bound, and counts as rising.
    const ir::ExprPtr step = convertScalar(loop.step, ir::Int64);
    const ir::ExprPtr isZero = ir::binary(BinaryOp::Equal, step, ir::integer(0));
    loop.upper = ir::binary(BinaryOp::Subtract, convertScalar(test.bound, ir::Int64),
                            ir::intrinsic(IntrinsicOp::Select, {ir::integer(1), step, isZero}));
    return !isUnsigned;
  }
  if (test.op == BinaryOp::NotEqual) {
    const std::int64_t step = literalValue(loop.step).value_or(0);
    const bool cannotWrap =
        step == 1 ? literalValue(loop.lower) == 0 : literalValue(test.bound) == 0;
    if (!isPlain || std::abs(step) != 1 ||
        ((isUnsigned || test.index->type.kind == TypeKind::Unsigned) && !cannotWrap))
      return false;
    test.op = step == 1 ? BinaryOp::Less : BinaryOp::Greater;
  }
  const bool rises = test.op == BinaryOp::Less || test.op == BinaryOp::LessEqual;
  loop.upper = shifted(test.bound, test.op == BinaryOp::Less      ? -1
                                   : test.op == BinaryOp::Greater ? 1
                                                                  : 0);
  return (!isUnsigned && test.index->type.kind == TypeKind::Integer) ||
         adaptToUnsigned(loop, test, rises);
}

/// Leaves `parts` as they were if it fails.
bool emitCounted(LoopParts &parts, const Test &test, Builder &builder) {
  const bool isPointer = test.index->type.kind == TypeKind::Pointer;
  const auto advance = findMovable(parts.advance, test.index);
  if (!advance || (!isPointer && !isIntegral(test.index->type)))
    return false;
  ir::Loop loop{.index = test.index,
                .lower = ir::ref(test.index),
                .body = parts.body,
                .site = parts.site,
                .retests = true};
  for (const auto [at, stmt] : llvm::enumerate(parts.advance))
    if (at != *advance)
      loop.body.push_back(stmt);
  if (setsPartOf(loop.body, parts.test))
    return false;
  const bool isPlain = !hasExit(loop.body) && isInvariant(ir::ref(test.index), loop.body);
  const ir::Stmt &increment = parts.advance[*advance];
  loop.step = stepOf(increment.as<ir::Assign>()->value, test, loop.body, isPlain);
  if (!loop.step)
    return false;

  ir::Block before = parts.start;
  if (isPointer) {
    if (!isPlain || !boundPointer(loop, test, before, builder))
      return false;
    loop.body.push_back(increment);
  } else {
    if (const auto first = findMovable(before, test.index)) {
      loop.lower = before[*first].as<ir::Assign>()->value;
      before.erase(before.begin() + *first);
    }
    if (!boundInteger(loop, test, isPlain))
      return false;
  }
  if (loop.site && isIdempotent(before))
    loop.site->before = before;
  else
    loop.site.reset();
  builder.append(std::move(before));
  builder.emit(std::move(loop));
  return true;
}

/// What the scalars that follow a counter hold, as distances from its value when a round starts.
using Offsets = std::map<const ir::Variable *, std::int64_t>;

std::optional<std::int64_t> offsetOf(const ir::ExprPtr &value, const Offsets &offsets) {
  if (const auto found = offsets.find(plainVariable(value)); found != offsets.end())
    return found->second;
  const auto *sum = value->as<ir::Binary>();
  if (sum == nullptr || (sum->op != BinaryOp::Add && sum->op != BinaryOp::Subtract))
    return std::nullopt;
  const auto start = offsetOf(sum->left, offsets);
  const auto amount = literalValue(sum->right);
  if (!start || !amount || !llvm::isInt<31>(*amount) || sum->left->type != value->type)
    return std::nullopt;
  return *start + (sum->op == BinaryOp::Add ? *amount : -*amount);
}

/// How a counter moves in one round of a loop.
struct Stepping {
  const ir::Variable *counter;
  std::int64_t step = 0;
  /// What the first test sees, less the counter's first value.
  std::int64_t tested = 0;
};

/// The test of `tested` comes after `prepared` statements of the round.
std::optional<Stepping> findStepping(const ir::Variable *counter, const ir::Block &round,
                                     std::size_t prepared, const ir::Variable *tested) {
  if (counter == nullptr || counter->type != tested->type || !isInvariant(ir::ref(counter), {}))
    return std::nullopt;
  Offsets offsets{{counter, 0}};
  std::optional<std::int64_t> seen;
  for (std::size_t at = 0; at <= round.size(); ++at) {
    if (at == prepared && offsets.contains(tested))
      seen = offsets.at(tested);
    if (at == round.size())
      break;
    const ir::Variable *target = assigned(round[at]);
    const auto offset =
        target != nullptr && target->type == counter->type && !target->storage->escapes
            ? offsetOf(round[at].as<ir::Assign>()->value, offsets)
            : std::nullopt;
    std::erase_if(offsets,
                  [&](const auto &entry) { return setsPartOf({round[at]}, ir::ref(entry.first)); });
    // No jump may pass the statement.
    if (offset && !hasExit({round.begin(), round.begin() + at}) &&
        !hasExit({round.begin() + at, round.end()}))
      offsets.emplace(target, *offset);
  }
  if (!seen || !offsets.contains(counter) || offsets.at(counter) == 0)
    return std::nullopt;
  return Stepping{counter, offsets.at(counter), *seen};
}

/// How many tests pass before one fails, or a negative number for none. Null if that is not known.
ir::ExprPtr countPasses(const Test &test, const Stepping &stepping) {
  const ir::Type type = stepping.counter->type;
  const bool rises = stepping.step > 0;
  const std::int64_t size = std::abs(stepping.step);
  const bool isInclusive = test.op == BinaryOp::LessEqual || test.op == BinaryOp::GreaterEqual;
  if (test.op == BinaryOp::NotEqual
          ? size != 1 && type.kind != TypeKind::Pointer
          : rises != (test.op == BinaryOp::Less || test.op == BinaryOp::LessEqual))
    return nullptr;
  const auto count = [&](const ir::ExprPtr &from, std::int64_t offset) {
    const ir::ExprPtr start = convertScalar(from, ir::Int64);
    const ir::ExprPtr end = convertScalar(test.bound, ir::Int64);
    const ir::ExprPtr room =
        shifted(ir::binary(BinaryOp::Subtract, rises ? end : start, rises ? start : end),
                (isInclusive ? size : size - 1) + (rises ? -offset : offset));
    return size == 1 ? room : ir::binary(BinaryOp::Divide, room, ir::integer(size));
  };
  const ir::ExprPtr counter = ir::ref(stepping.counter);
  if (type.kind != TypeKind::Unsigned)
    return test.bound->type.kind == TypeKind::Unsigned ? nullptr : count(counter, stepping.tested);

  // The counter must not wrap round on its way past the bound.
  const auto bound = literalValue(test.bound);
  const bool stopsInTime = rises ? size == 1 : bound.value_or(0) + (isInclusive ? 0 : 1) >= size;
  if (test.bound->type != type || bound.value_or(0) < 0 || !stopsInTime)
    return nullptr;
  const ir::ExprPtr first = ir::binary(stepping.tested < 0 ? BinaryOp::Subtract : BinaryOp::Add,
                                       counter, number(std::abs(stepping.tested), type));
  if (test.op == BinaryOp::NotEqual)
    return convertScalar(
        ir::binary(BinaryOp::Subtract, rises ? test.bound : first, rises ? first : test.bound),
        ir::Int64);
  if (type.bytes < 8 || (bound && !rises))
    return count(first, 0);
  return ir::intrinsic(IntrinsicOp::Select,
                       {count(first, 0), ir::integer(0), ir::binary(test.op, first, test.bound)});
}

} // namespace

bool emitStepped(const LoopParts &parts, const ir::Block &preparation, bool runsOnce,
                 Builder &builder) {
  ir::Block round = runsOnce ? parts.body : preparation;
  llvm::append_range(round, runsOnce ? preparation : parts.body);
  llvm::append_range(round, parts.advance);
  if (hasExit(round) || !llvm::all_of(preparation, assigned))
    return false;
  const std::size_t prepared = runsOnce ? round.size() : preparation.size();
  for (const Test &test : readingsOf(parts.test)) {
    std::optional<Stepping> stepping = findStepping(test.index, round, prepared, test.index);
    for (const ir::Stmt &stmt : preparation)
      if (!stepping)
        stepping = findStepping(assigned(stmt), round, prepared, test.index);
    const ir::ExprPtr passes =
        stepping && isInvariant(test.bound, round) ? countPasses(test, *stepping) : nullptr;
    if (!passes)
      continue;
    // The test that fails has been prepared too.
    const ir::Block after = runsOnce ? ir::Block() : preparation;
    ir::Loop loop{plainVariable(builder.temporary(ir::Int64)), ir::integer(0),
                  runsOnce ? ir::intrinsic(IntrinsicOp::Max, {passes, ir::integer(0)})
                           : shifted(passes, -1),
                  ir::integer(1), std::move(round)};
    if (parts.site && isIdempotent(parts.start))
      loop.site = {.begin = parts.site->begin,
                   .end = parts.site->end,
                   .before = parts.start,
                   .after = after};
    builder.append(parts.start);
    builder.emit(std::move(loop));
    builder.append(after);
    return true;
  }
  return false;
}

void emitLoop(LoopParts parts, Builder &builder) {

  if (parts.advance.empty()) {
    const auto last = llvm::find_if_not(llvm::reverse(parts.body), assigned).base();
    parts.advance.assign(last, parts.body.end());
    parts.body.erase(last, parts.body.end());
  }
  for (const Test &test : readingsOf(parts.test))
    if (emitCounted(parts, test, builder))
      return;
  if (emitStepped(parts, {}, false, builder))
    return;
  builder.append(std::move(parts.start));
  llvm::move(parts.advance, std::back_inserter(parts.body));
  builder.emit(ir::While{parts.test, std::move(parts.body)});
}

bool jumpsTo(const ir::Block &code, ir::LabelId label) {
  bool found = false;
  ir::forEachStmt(code,
                  [&](const ir::Stmt &stmt) { found |= llvm::is_contained(jumpsOf(stmt), label); });
  return found;
}

} // namespace quern::frontend::c
