// Statements, branches, jumps and calls.
#include "analysis/execution/machine.h"
#include "analysis/program/clocks.h"
#include "ir/relays.h"
#include "ir/temporaries.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::analysis {
namespace {

constexpr double CallCost = 5;
constexpr double RandomCost = 20;
constexpr double RecursionCost = 100;
/// In a search for constants, a callee of more statements than this is only summarized.
constexpr std::int64_t LargestHelper = 300;

/// What a model takes a constant argument for. See Source::isModel.
std::optional<std::int64_t> optionCode(const ir::ExprPtr &argument) {
  if (const auto *text = argument->as<ir::StringLiteral>(); text != nullptr && !text->value.empty())
    return llvm::toUpper(text->value.front()) & INT8_MAX;
  if (const auto *number = argument->as<ir::RealLiteral>())
    return std::strtod(number->digits.c_str(), nullptr) == 0 ? 0 : 1;
  const auto *ref = argument->as<ir::Ref>();
  if (ref != nullptr && ref->variable->storage->kind == ir::StorageKind::Constant &&
      ref->variable->initial.size() == 1)
    return optionCode(ref->variable->initial.front());
  return std::nullopt;
}

} // namespace

std::set<ir::LabelId> labelsIn(llvm::ArrayRef<ir::Stmt> code) {
  std::set<ir::LabelId> labels;
  for (const ir::Stmt &top : code)
    ir::forEachStmt(top, [&](const ir::Stmt &stmt) {
      if (const auto *label = stmt.as<ir::Label>())
        labels.insert(label->id);
    });
  return labels;
}

void Machine::assume(const Poly &condition) {
  if (condition == 0 || llvm::is_contained(path_->guard, negate(condition)))
    path_.reset();
  else if (condition != 1 && !llvm::is_contained(path_->guard, condition))
    path_->guard.push_back(condition);
}

std::optional<Machine::Path> Machine::join(std::optional<Path> a, std::optional<Path> b) {
  if (!a || !b)
    return a ? std::move(a) : std::move(b);
  const auto [restOfA, restOfB] = std::ranges::mismatch(a->guard, b->guard);
  const auto all = [&](auto begin, auto end) {
    Poly result = 1;
    for (const Poly &condition : llvm::make_range(begin, end))
      result = values_.both(result, condition);
    return result;
  };
  const Poly cameByA = all(restOfA, a->guard.end());
  const Poly cameByB = all(restOfB, b->guard.end());
  a->guard.erase(restOfA, a->guard.end());
  if (const Poly either = values_.either(cameByA, cameByB); either != 1)
    a->guard.push_back(either);
  for (auto cell = a->cells.begin(); cell != a->cells.end();) {
    const auto other = b->cells.find(cell->first);
    if (other == b->cells.end() || other->second.type != cell->second.type) {
      cell = a->cells.erase(cell);
      continue;
    }
    Poly &value = cell->second.value;
    value = cell->second.type.kind == ir::TypeKind::Pointer
                ? selectPointer(cameByA, value, other->second.value)
                : values_.select(cameByA, value, other->second.value);
    ++cell;
  }
  return a;
}

void Machine::jump(ir::LabelId label) {
  if (!path_)
    return;
  if (frames_.size() == 1 && labels_ != nullptr && label != DoneLabel &&
      !labels_->contains(label)) {
    const Code report = reportAt(label, frames_.front().procedure->body);
    if (report.empty() || !stmt_->as<ir::Goto>() || reporting_ != 0 || !approach_.followsReports) {
      effect(ObstacleKind::Exit, {});
    } else if (isRecording()) {
      trace_.distantReports.emplace(stmt_, report);
      executeReport(report);
    }
    mayHaveEnded_ = true;
    path_.reset();
    return;
  }
  arrive(label);
  path_->jump = ++jumps_;
  frames_.back().waiting.emplace(label, *std::exchange(path_, std::nullopt));
}

void Machine::jumpIf(const Poly &condition, ir::LabelId label) {
  if (!path_)
    return;
  const Path before = *path_;
  assume(condition);
  jump(label);
  path_ = before;
  assume(negate(condition));
}

void Machine::arrive(ir::LabelId label) {
  if (auto waiting = frames_.back().waiting.extract(label))
    path_ = join(std::move(waiting.mapped()), std::move(path_));
}

void Machine::execute(Code code) {
  if (!path_)
    return;
  const auto &waiting = frames_.back().waiting;
  for (const ir::Stmt &stmt : code)
    if (const auto *label = stmt.as<ir::Label>(); label && waiting.contains(label->id))
      throw Obstacle{
          .kind = ObstacleKind::Unsupported, .what = "a jump into a block", .first = stmt.location};
  executeFromAnywhere(code);
}

void Machine::executeFromAnywhere(Code code) {
  const auto &waiting = frames_.back().waiting;
  const bool hasOneEntry =
      path_ && llvm::none_of(code, [&](const ir::Stmt &stmt) {
        return stmt.as<ir::Label>() && waiting.contains(stmt.as<ir::Label>()->id);
      });
  const std::vector<Poly> guard = hasOneEntry ? path_->guard : std::vector<Poly>{};
  const int jumpsBefore = jumps_;
  while (!code.empty()) {
    std::size_t length = 1;
    if (const auto *label = code.front().as<ir::Label>()) {
      arrive(label->id);
      length = executeCycle(code);
    } else if (path_) {
      execute(code.front());
    }
    code = code.drop_front(length);
    // With no jump outstanding, every path that entered the block is here, or has ended the run.
    if (path_ && hasOneEntry &&
        llvm::none_of(waiting, [&](const auto &entry) { return entry.second.jump > jumpsBefore; }))
      path_->guard = guard;
  }
}

void Machine::execute(const ir::Stmt &stmt) {
  if (--fuel_ < 0)
    throw TooComplex();
  const llvm::SaveAndRestore current(stmt_, &stmt);
  const llvm::SaveAndRestore site(site_, addSite(stmt));
  if (isRecording())
    currentStep().statements.push_back(&stmt);
  const llvm::SaveAndRestore outerUpdate(update_);
  if (isRecording() && (update_ == nullptr || (update_->assignment != &stmt &&
                                               !llvm::is_contained(update_->companions, &stmt)))) {
    auto update = asUpdate(stmt);
    // A call with effects may be skipped once the target has settled the result.
    if (update && (update->op == UpdateOp::And || update->op == UpdateOp::Or) &&
        graph_.summarize(stmt).written.size() > 1)
      update.reset();
    update_ = update ? &trace_.updates.emplace_back(std::move(*update)) : nullptr;
  }
  std::visit(ir::Overloaded{[&](const ir::CallStmt &node) { evaluate(node.call); },
                            [&](const ir::Goto &node) { jump(node.target); },
                            [&](const ir::Return &) { jump(ReturnLabel); },
                            [](const ir::Label &) {}, [](const ir::Comment &) {},
                            [&](const auto &node) { execute(node); }},
             stmt.node);
}

void Machine::execute(const ir::Assign &assign) {
  const ir::Ref &target = *assign.target->as<ir::Ref>();
  if (ir::allocatedBy(*stmt_) != nullptr)
    for (Frame &frame : frames_)
      frame.shapes.erase(target.variable);
  const Poly value = evaluateAs(assign.value, assign.target->type);
  const Place place = placeOf(target);
  charge(target.subscripts.empty() && !target.base ? 0.25 : 1);
  write(place, assign.target->type, value, &target);
}

void Machine::execute(const ir::Stop &stop) {
  const bool isOpen = stop.code && stop.code->type == ir::Type{ir::TypeKind::Character, 0} &&
                      !stop.code->as<ir::StringLiteral>();
  if (reporting_ == 0 || (frames_.size() == 1 && isOpen) ||
      (stop.routine == "exit" && graph_.hasExitHandlers()))
    effect(ObstacleKind::Effect,
           stop.routine.empty() ? "a STOP statement" : "a call of '" + stop.routine + "'");
  if (stop.code)
    evaluate(stop.code);
  mayHaveEnded_ = true;
  path_.reset();
}

void Machine::executeReport(Code code) {
  const llvm::SaveAndRestore reporting(reporting_, frames_.size());
  execute(code);
}

void Machine::executeBranch(const ir::Block &block, const Poly &condition) {
  assume(condition);
  if (path_ && reporting_ == 0 && approach_.followsReports && isRecording() && isReport(block)) {
    trace_.reports.insert(&block);
    executeReport(block);
  } else {
    execute(block);
  }
}

void Machine::execute(const ir::If &branch) {
  Poly condition = evaluate(branch.condition);
  if (branch.condition->type.kind != ir::TypeKind::Logical)
    condition = values_.unknownLogical(depth_);
  if (assumeOfEach(branch, condition))
    return;
  std::optional<Path> before = path_;
  executeBranch(branch.then, condition);
  std::optional<Path> taken = std::exchange(path_, std::move(before));
  executeBranch(branch.otherwise, negate(condition));
  path_ = join(std::move(taken), std::move(path_));
}

void Machine::execute(const ir::OpaqueStmt &opaque) {
  // A report can call such a procedure as it is, so that its text need not be printed.
  const ir::Procedure &procedure = *frames_.back().procedure;
  if (!opaque.isOutput || reporting_ == 0 || frames_.size() == reporting_ ||
      procedure.kind != ir::ProcedureKind::External || procedure.isReshaped)
    effect(ObstacleKind::Effect, opaque.what);
  for (const ir::ExprPtr &operand : opaque.reads)
    touchAll(operand, false);
  for (const ir::ExprPtr &operand : opaque.writes)
    touchAll(operand, true);
  forget(graph_.summarize(*stmt_));
  for (const ir::LabelId label : opaque.jumps)
    jumpIf(values_.unknownLogical(depth_), label);
  if (opaque.mayReturn)
    jumpIf(values_.unknownLogical(depth_), ReturnLabel);
}

bool Machine::isWorthInlining(const ir::Procedure &callee) const {
  const Summary &summary = graph_.summary(callee);
  return summary.size <= LargestHelper &&
         llvm::any_of(summary.written, [&](const ir::Variable *variable) {
           return isTracked(variable->type) &&
                  (variable == callee.result ||
                   variable->storage->kind != ir::StorageKind::Automatic);
         });
}

void Machine::announce(const ir::Call &call) {
  Guesses guesses = constants();
  std::erase_if(guesses, [&](const auto &guess) {
    const ir::Storage &storage = *guess.first.first;
    return storage.owner != nullptr && call.target->kind != ir::ProcedureKind::Internal;
  });
  for (const auto [dummy, argument] : llvm::zip(call.target->dummies, call.arguments))
    if (isTracked(dummy->type) && dummy->type == argument->type && !dummy->isArray() &&
        !ir::hasCall(argument))
      if (const auto value = evaluate(argument).constant())
        guesses[{dummy->storage, 0}] = *value;
  observer_->call(*call.target, guesses);
}

bool Machine::callSelfContained(const ir::Procedure &callee) {
  const std::vector<const ir::Stmt *> statements = graph_.selfContainedCode(callee);
  if (isRecording()) {
    llvm::append_range(currentStep().statements, statements);
    currentStep().recurses = true;
  }
  charge(RecursionCost);
  return !statements.empty();
}

Poly Machine::drawRandom(const ir::Call &call, ir::Type result) {
  if (!approach_.hasSites)
    effect(ObstacleKind::Random, {});
  else if (isRecording())
    currentStep().drawsRandom = true;
  charge(RandomCost);
  for (const ir::ExprPtr &argument : call.arguments)
    write(placeOf(*argument->as<ir::Ref>()), argument->type, {});
  return isTracked(result) ? unknown(result) : Poly();
}

Poly Machine::call(const ir::Call &call, ir::Type result) {
  charge(CallCost);
  if (call.drawsRandom && call.target == nullptr)
    return drawRandom(call, result);
  if (approach_.ordersEffects && readsClock(call))
    return readClock(call, result);
  if (labels_ != nullptr && managesHeap(call) &&
      (call.name == "free" || result.kind == ir::TypeKind::Pointer))
    return manageHeap(call);
  if (observer_ != nullptr && !probing_ && frames_.size() == 1 && isKnown(call))
    announce(call);
  if (isKnown(call) && ir::isDispatcher(frames_.back().procedure)) {
    trace_.targets.insert(call.target);
    if (approach_.shunned.contains(call.target))
      effect(ObstacleKind::UnknownCall, call.name);
  }
  const bool running =
      llvm::any_of(frames_, [&](const Frame &frame) { return frame.procedure == call.target; });
  if (isKnown(call) && !running && (observer_ == nullptr || isWorthInlining(*call.target)))
    return inlineCall(call, result);

  if (call.target == nullptr)
    effect(ObstacleKind::UnknownCall, call.name);
  else if (running && !callSelfContained(*call.target))
    effect(ObstacleKind::Recursion, call.name);
  else if (!running)
    effect(ObstacleKind::Unsupported,
           "'" + call.name + "', a procedure with " + call.target->unmodelled);
  Summary summary;
  graph_.summarize(call, summary);
  for (const ir::ExprPtr &argument : call.arguments) {
    touchAll(argument, false);
    if (const auto *ref = argument->as<ir::Ref>(); ref != nullptr && labels_ == nullptr &&
                                                   isRecording() &&
                                                   summary.written.contains(ref->variable))
      touchAll(argument, true);
  }
  // In a loop that runs in parallel, tests make sure that a call with unknown effects is not made.
  if (labels_ == nullptr)
    forget(summary);
  return isTracked(result) ? unknown(result) : Poly();
}

Poly Machine::inlineCall(const ir::Call &call, ir::Type result) {
  const ir::Procedure &callee = *call.target;
  if (!callee.source->reentrant)
    effect(ObstacleKind::Unsupported,
           "'" + callee.name + "', which is compiled with checks or counters that threads share");
  trace_.callsBlas |= callee.source->isModel;
  trace_.callsC |= callee.takesValues;
  Frame frame{&callee, stmt_, ++calls_, depth_};
  std::vector<std::tuple<const ir::Variable *, ir::Type, Poly>> temporaries;
  for (const auto [dummy, argument] : llvm::zip(callee.dummies, call.arguments)) {
    if (callee.source->isModel && dummy->type.bytes == 1) {
      evaluate(argument);
      const auto code = optionCode(argument);
      temporaries.emplace_back(dummy, dummy->type, code ? Poly(*code) : unknown(dummy->type));
      continue;
    }
    if (const auto *ref = argument->as<ir::Ref>(); ref != nullptr && !callee.takesValues) {
      frame.arguments.emplace(dummy->storage, placeOf(*ref));
      continue;
    }
    temporaries.emplace_back(dummy, argument->type, evaluate(argument));
    if (argument->as<ir::OpaqueExpr>() && graph_.summary(callee).written.contains(dummy))
      effect(ObstacleKind::Unsupported, argument->as<ir::OpaqueExpr>()->what + " as an argument");
  }
  const std::vector<Poly> guard = path_->guard;
  const auto forgetLocals = [&] {
    std::erase_if(path_->cells, [&](const auto &cell) {
      const ir::Storage &storage = *cell.first.first;
      return storage.owner == &callee && storage.kind != ir::StorageKind::Static;
    });
  };

  forgetLocals();
  frames_.push_back(std::move(frame));
  for (const auto &[dummy, type, value] : temporaries) {
    record({dummy, {}}, type, true);
    store({dummy, {}}, type, value);
  }
  const llvm::SaveAndRestore<const Update *> outerUpdate(update_, nullptr);
  for (const ir::Variable *variable : callee.variables)
    if (variable->isArray() && variable->unmodelled.empty() &&
        variable->storage->owner == &callee && !variable->bornAt)
      shapeOf(*variable);
  Path before = *path_;
  execute(callee.body);
  arrive(ReturnLabel);
  if (!frames_.back().waiting.empty())
    throw Obstacle{.kind = ObstacleKind::Unsupported,
                   .what = "a jump into a block of '" + callee.name + "'",
                   .first = stmt_->location};
  // The rest of a statement whose callee always stops is evaluated as if it had not.
  if (!path_)
    path_ = std::move(before);
  Poly value;
  if (callee.result != nullptr && isTracked(result))
    value = contents({callee.result, {}}, result);
  frames_.pop_back();
  forgetLocals();
  path_->guard = guard;
  return value;
}

} // namespace quern::analysis
