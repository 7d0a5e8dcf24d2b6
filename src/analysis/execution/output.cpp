// Output statements, reads of the clock, and transfers to and from strings.
//
//   print *, i, x(i)             Kept: it reads i and x(i) here, and is written out later in order.
//   write (label, '(i4)') i      Only computation: it reads i, and writes all of `label`.
#include "analysis/execution/machine.h"
#include "analysis/program/clocks.h"
#include "ir/transfers.h"
#include "ir/walk.h"

namespace quern::analysis {
namespace {

using ir::OutputKind;

/// The work that pays for keeping one value and fetching it again.
constexpr double WorkPerKeptValue = 40;
/// Formatting costs so much more than keeping that output which may well be rare needs less.
constexpr double RareOutputShare = 0.125;
/// The work that pays for a transfer to or from a string, for which threads contend in the library.
constexpr double WorkPerStringTransfer = 4000;

bool usesString(const ir::Output &output) {
  return output.unit && output.unit->type.kind == ir::TypeKind::Character;
}

/// The length of such a string cannot be passed to the threads.
bool namesOpenString(const ir::Stmt &stmt) {
  bool found = false;
  ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
    found |= expr->as<ir::Ref>() != nullptr && expr->type == ir::Type{ir::TypeKind::Character, 0};
  });
  return found;
}

/// Whether the value has a known size, or can be made again from values that have.
bool hasSize(const ir::ExprPtr &value) {
  return value->type.bytes != 0 || value->as<ir::StringLiteral>() != nullptr ||
         (value->as<ir::Intrinsic>() != nullptr && llvm::all_of(ir::operands(*value), hasSize));
}

/// A call in the middle of a list could start another statement before this one is whole.
bool callsInList(const ir::Stmt &head) {
  bool found = false;
  for (const ir::Stmt *part = &head + 1;
       !part->as<ir::Output>() || part->as<ir::Output>()->kind != OutputKind::Tail; ++part)
    ir::forEachStmt(*part, [&](const ir::Stmt &stmt) {
      found |= llvm::any_of(ir::operands(stmt), ir::hasCall);
    });
  return found;
}

} // namespace

void Machine::order(const std::string &what, bool readsClock) {
  if (!isRecording())
    return;
  currentStep().isOrdered = true;
  currentStep().readsClock |= readsClock;
  if (!path_->guard.empty())
    effect(ObstacleKind::Output, what);
}

Poly Machine::readClock(const ir::Call &call, ir::Type result) {
  order("a read of the clock", true);
  for (const ir::ExprPtr &argument : call.arguments)
    if (!call.byValue && argument->as<ir::Ref>() == nullptr)
      evaluate(argument);
  for (const ir::ExprPtr &target : clockTargets(call))
    touchAll(target, true);
  return isTracked(result) ? unknown(result) : Poly();
}

void Machine::execute(const ir::Output &output) {
  if (ir::readsClock(output)) {
    if (approach_.ordersEffects)
      order("a read of the clock", true);
    else
      effect(ObstacleKind::Effect, "a call of the intrinsic " + output.routine);
    for (const ir::ExprPtr &target : output.items)
      write(placeOf(*target->as<ir::Ref>()), target->type,
            isTracked(target->type) ? unknown(target->type) : Poly());
    return;
  }
  const bool continues = output.kind == OutputKind::Items || output.kind == OutputKind::Tail;
  if (!continues)
    frames_.back().output = &output;
  const ir::Output &head = frames_.back().output != nullptr ? *frames_.back().output : output;
  if (frames_.size() == 1 && namesOpenString(*stmt_))
    effect(ObstacleKind::Effect, "output of a string of varying length");
  if (usesString(head)) {
    transfer(output, head);
    return;
  }
  if (reporting_ == 0)
    keep(output);
  for (const ir::ExprPtr &operand : ir::operands(*stmt_))
    evaluate(operand);
}

void Machine::keep(const ir::Output &output) {
  const auto values = ir::operands(*stmt_);
  if (approach_.ordersEffects && !graph_.hasMemoryStreams()) {
    order("an output statement", false);
  } else if (!approach_.keepsOutput) {
    effect(ObstacleKind::Output, "an output statement");
  } else if (output.kind == OutputKind::Close) {
    effect(ObstacleKind::Effect, "a CLOSE statement");
  } else if (!llvm::all_of(values, hasSize)) {
    effect(ObstacleKind::Effect, "output of a string of varying length");
  } else if (output.kind == OutputKind::Head && callsInList(*stmt_)) {
    effect(ObstacleKind::Effect, "an output list with both a loop and a call");
  } else if (graph_.hasMemoryStreams()) {
    effect(ObstacleKind::Effect, "output that may go to the program's own memory");
  } else if (isRecording()) {
    if (output.kind != OutputKind::Items && output.kind != OutputKind::Tail)
      trace_.keptOutput.insert(stmt_);
    const bool formats = output.routine.empty() || output.routine.ends_with("printf");
    currentStep().overhead += WorkPerKeptValue * static_cast<double>(values.size() + 1) *
                              (formats && !path_->guard.empty() ? RareOutputShare : 1);
  }
}

void Machine::transfer(const ir::Output &output, const ir::Output &head) {
  if (output.format)
    evaluate(output.format);
  if (&output == &head && isRecording() && reporting_ == 0)
    currentStep().overhead += WorkPerStringTransfer;
  const auto assign = [&](const ir::ExprPtr &target) {
    const ir::Type type = target->type;
    write(placeOf(*target->as<ir::Ref>()), type, isTracked(type) ? unknown(type) : Poly());
  };
  if (output.routine != ir::ReadsString) {
    for (const ir::ExprPtr &item : output.items)
      evaluate(item);
    if (output.kind == OutputKind::Write || output.kind == OutputKind::Tail)
      assign(head.unit);
    return;
  }
  evaluate(output.unit);
  for (const ir::ExprPtr &item : output.items) {
    // List-directed input may hold no value for an item.
    const Poly happens = output.format ? Poly(1) : values_.unknownLogical(std::max(depth_, 1));
    std::optional<Path> skipped = path_;
    assume(happens);
    assign(item);
    std::swap(path_, skipped);
    assume(negate(happens));
    path_ = join(std::move(skipped), std::move(path_));
  }
}

} // namespace quern::analysis
