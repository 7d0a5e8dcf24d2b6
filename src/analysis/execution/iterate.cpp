// Loops. A body is executed once, for a symbolic iteration, after all that it may write has been
// forgotten, but for the scalars whose value in any iteration can be worked out.
#include "analysis/execution/machine.h"
#include "ir/build.h"
#include "ir/tables.h"
#include "ir/temporaries.h"
#include "ir/walk.h"

#include <llvm/Support/SaveAndRestore.h>

namespace quern::analysis {
namespace {

constexpr std::int64_t MostUnrolled = 40;

void forEachJump(const ir::Stmt &top, llvm::function_ref<void(ir::LabelId)> visit) {
  ir::forEachStmt(top, [&](const ir::Stmt &stmt) {
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    if (const auto *jump = stmt.as<ir::Goto>())
      visit(jump->target);
    if (opaque != nullptr)
      llvm::for_each(opaque->jumps, visit);
    if (stmt.as<ir::Return>() || (opaque != nullptr && opaque->mayReturn))
      visit(-1);
  });
}

bool mayLeave(llvm::ArrayRef<ir::Stmt> body) {
  const std::set<ir::LabelId> labels = labelsIn(body);
  bool leaves = false;
  for (const ir::Stmt &stmt : body)
    forEachJump(stmt, [&](ir::LabelId target) { leaves |= !labels.contains(target); });
  return leaves;
}

/// For code that starts with a label, how far the jumps back to it reach, together with those back
/// to the labels on the way. 1 if there are none.
std::size_t cycleLength(llvm::ArrayRef<ir::Stmt> code) {
  std::map<ir::LabelId, std::size_t> positions;
  std::size_t length = 1;
  for (const auto [position, stmt] : llvm::enumerate(code)) {
    if (const auto *label = stmt.as<ir::Label>())
      positions.emplace(label->id, position);
    forEachJump(stmt, [&](ir::LabelId target) {
      if (const auto found = positions.find(target);
          found != positions.end() && found->second < length)
        length = position + 1;
    });
  }
  return length;
}

/// Whether its step is a variable that also bounds what an iteration does, as the size of a block.
bool stepsByBlocks(const ir::Loop &loop) {
  const auto *negated = loop.step->as<ir::Unary>();
  const auto *size = (negated != nullptr ? negated->operand : loop.step)->as<ir::Ref>();
  bool found = false;
  ir::forEachStmt(size != nullptr ? llvm::ArrayRef(loop.body) : llvm::ArrayRef<ir::Stmt>(),
                  [&](const ir::Stmt &stmt) {
                    const auto *assign = stmt.as<ir::Assign>();
                    if (assign != nullptr ? ir::isIntegral(assign->target->type)
                                          : stmt.as<ir::Loop>() || stmt.as<ir::CallStmt>())
                      found |= llvm::any_of(ir::operands(stmt), [&](const ir::ExprPtr &operand) {
                        return ir::mentions(operand, size->variable);
                      });
                  });
  return found;
}

bool onlyCounts(const ir::Block &body) {
  return llvm::all_of(body, [](const ir::Stmt &stmt) {
    const auto *assign = stmt.as<ir::Assign>();
    return assign != nullptr && ir::isIntegral(assign->target->type) && !ir::hasCall(assign->value);
  });
}

} // namespace

void Machine::fixShapes(Code body) {
  std::set<const ir::Variable *> allocated;
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) { allocated.insert(ir::allocatedBy(stmt)); });
  const auto fix = [&](const ir::ExprPtr &expr) {
    const auto *ref = expr->as<ir::Ref>();
    if (ref == nullptr || ref->base || !ref->variable->isArray() ||
        !ref->variable->unmodelled.empty() || allocated.contains(ref->variable) ||
        (approach_.readsTables && ir::tableFormOf(*ref->variable)))
      return;
    for (const Subscript &dimension : shapeOf(*ref->variable))
      if (labels_ != nullptr &&
          values_.depth(dimension.stride) + values_.depth(dimension.index) > 0)
        throw Obstacle{.kind = ObstacleKind::Unsupported,
                       .what =
                           "'" + ref->variable->name + "', whose bounds cannot be computed again",
                       .first = stmt_->location};
  };
  for (const ir::Stmt &top : body)
    ir::forEachStmt(top, [&](const ir::Stmt &stmt) { ir::forEachOwnExpr(stmt, fix); });
}

void Machine::retest(const ir::Loop &loop, const Summary &body, llvm::ArrayRef<Poly> expected) {
  const bool scatters = llvm::any_of(body.written, [](const ir::Variable *variable) {
    return variable->storage->kind == ir::StorageKind::Pointee;
  });
  const auto mayChange = [&](const ir::ExprPtr &bound) {
    bool changes = false;
    ir::forEachExpr(bound, [&](const ir::ExprPtr &part) {
      if (const auto *ref = part->as<ir::Ref>()) {
        const ir::Storage *storage = ref->variable->storage;
        changes |= (scatters && storage->escapes) ||
                   llvm::any_of(body.written, [&](const ir::Variable *written) {
                     return written->storage == storage ||
                            (ref->base && (scatters || written->storage->escapes));
                   });
      }
    });
    return changes;
  };
  const auto holds = [&](const ir::ExprPtr &bound, const Poly &value) {
    return (evaluate(bound) == value || !mayChange(bound)) && !ir::mentions(bound, loop.index);
  };
  const ir::Type type = loop.index->type;
  const Place index = placeOf(*loop.index);
  if ((contents(index, type) != expected[0] && mayChange(ir::ref(loop.index))) ||
      (loop.retests && (!holds(loop.upper, expected[1]) || !holds(loop.step, expected[2]))))
    throw Obstacle{.kind = ObstacleKind::Uncounted, .first = stmt_->location};
}

void Machine::execute(const ir::Loop &loop) {
  const ir::Type type = loop.index->type;
  if (observer_ != nullptr && !probing_ && frames_.size() == 1)
    observer_->loop(*stmt_, constants());
  const bool studied = depth_ == 0;
  if (studied && llvm::any_of(ir::operands(*stmt_), ir::hasCall))
    throw Obstacle{.kind = ObstacleKind::Unsupported,
                   .what = "a call in its bounds",
                   .first = stmt_->location};
  const auto bound = [&](const ir::ExprPtr &expr) {
    const bool isWide = loop.retests && &expr == &loop.upper;
    const Poly value = evaluateAs(expr, isWide ? expr->type : type);
    return studied && values_.depth(value) > 0 ? unknown(expr) : value;
  };
  const Poly lower = bound(loop.lower);
  const Poly upper = bound(loop.upper);
  const Poly step = bound(loop.step);
  const std::int64_t stride = step.constant().value_or(0);
  // Rounding down and truncating differ only where both give no iterations.
  const Poly trips = stride > 0   ? values_.floor(upper - lower, stride) + 1
                     : stride < 0 ? values_.floor(lower - upper, -stride) + 1
                                  : values_.quotient(upper - lower + step, step);
  if (studied) {
    trace_.lower = lower;
    trace_.step = step;
  }
  const Place index = placeOf(ir::Ref{loop.index});
  write(index, type, lower);
  if (!studied && trips.constant().value_or(1) <= 0)
    return;

  // The product of a counter and a block's size would say nothing about the order of blocks. So an
  // atom stands for the index, with the sign that makes it rise.
  const bool isBlocked = !step.constant() && labels_ != nullptr && !approach_.hasSites &&
                         values_.depth(step) == 0 && path_->guard.empty() && stepsByBlocks(loop);
  const std::int64_t sign = isBlocked && step.terms().back().coefficient < 0 ? -1 : 1;
  if (isBlocked && isRecording())
    trace_.assumed.push_back(values_.atLeast(step * sign, 1));

  Poly current;
  const auto head = [&](const Poly &number) {
    if (studied) {
      record(index, type, true);
      fixShapes(loop.body);
    }
    current = lower + step * number;
    if (isBlocked && isRecording()) {
      const Poly rising = values_.unknown(depth_, lower * sign, upper * sign);
      if (studied)
        trace_.inductions.push_back({nullptr, current, rising.atom(), step * sign});
      current = rising * sign;
    }
    store(index, type, current);
    charge(0.5);
  };
  const Summary body = graph_.summarize(loop.body);
  const auto tail = [&] {
    if (path_ && isRecording())
      retest(loop, body, {current, upper, step});
  };
  Summary summary = body;
  summary.written.insert(loop.index);
  iterate({loop.body, trips, head, tail, std::move(summary), lower, step});
  // A long procedure would pile up the last values of indices that its loops declare.
  if (path_ && observer_ != nullptr && loop.site && loop.index->bornAt >= loop.site->begin)
    path_->cells.erase({loop.index->storage, loop.index->offset});
  else if (path_)
    store(index, type, lower + step * values_.max(trips, 0));
}

void Machine::execute(const ir::While &loop) {
  // Peel the iterations of a loop that only counts, for as long as its test is decided.
  if (onlyCounts(loop.body) && !ir::hasCall(loop.condition)) {
    for (std::int64_t peeled = 0; peeled < MostUnrolled; ++peeled) {
      const auto goesOn = evaluate(loop.condition).constant();
      if (goesOn == 0)
        return;
      if (!goesOn)
        break;
      execute(loop.body);
    }
  }
  const auto head = [&](const Poly &) { jumpIf(negate(evaluate(loop.condition)), DoneLabel); };
  const auto tail = [] {};
  iterate({loop.body, std::nullopt, head, tail, graph_.summarize(*stmt_)});
}

std::size_t Machine::executeCycle(Code code) {
  const auto [entry, added] = cycleLengths_.try_emplace(&code.front());
  if (added)
    entry->second = cycleLength(code);
  if (entry->second == 1)
    return 1;
  const Code body = code.slice(1, entry->second - 1);
  const ir::LabelId start = code.front().as<ir::Label>()->id;
  // A cycle that is entered in the middle is followed once to its end, and then from its start.
  std::optional<Path> leftEarly;
  if (llvm::any_of(labelsIn(body),
                   [&](ir::LabelId label) { return frames_.back().waiting.contains(label); })) {
    executeFromAnywhere(body);
    leftEarly = std::exchange(path_, std::nullopt);
    arrive(start);
  }
  const auto head = [](const Poly &) {};
  const auto tail = [&] {
    jump(DoneLabel);
    arrive(start);
  };
  if (path_)
    iterate({body, std::nullopt, head, tail, graph_.summarize(body)});
  path_ = join(std::move(leftEarly), std::move(path_));
  return entry->second;
}

std::vector<ir::LabelId> Machine::runOnce(const Iteration &iteration, const Poly &number) {
  auto &waiting = frames_.back().waiting;
  const auto refuseJumpsIn = [&, labels = labelsIn(iteration.body)] {
    if (llvm::any_of(labels, [&](ir::LabelId label) { return waiting.contains(label); }))
      throw Obstacle{.kind = ObstacleKind::Unsupported,
                     .what = "a jump into a loop or a block",
                     .first = iteration.body.front().location};
  };
  refuseJumpsIn();
  auto outer = std::exchange(waiting, {});
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  iteration.head(number);
  execute(iteration.body);
  iteration.tail();
  refuseJumpsIn();
  waiting.erase(DoneLabel);
  const auto exits = llvm::to_vector(llvm::make_first_range(waiting));
  waiting = std::move(outer);
  return {exits.begin(), exits.end()};
}

Poly Machine::valueAt(const Progression &progression, const Poly &number) {
  return progression.start + progression.constant * number +
         progression.slope * values_.floor(number * (number - 1), 2);
}

Machine::Recurrences Machine::findRecurrences(const Iteration &iteration) {
  const llvm::SaveAndRestore restored(path_);
  const llvm::SaveAndRestore probing(probing_, true);
  std::map<AtomId, Progression> open;
  for (const ir::Variable *variable : iteration.summary.written) {
    const Place place = placeOf(*variable);
    if (isTracked(variable->type) && variable->type.kind != ir::TypeKind::Logical &&
        variable->unmodelled.empty() && variable->storage->kind != ir::StorageKind::Pointee &&
        !place.variable->isArray() && keyOf(place))
      open.emplace(*values_.fresh({.type = variable->type, .depth = depth_ + 1}).atom(),
                   Progression{place, variable->type, contents(place, variable->type)});
  }
  forget(iteration.summary);
  for (const auto &[atom, scalar] : open)
    store(scalar.place, scalar.type, Poly::of(atom));
  const Poly counter = values_.fresh(
      {.kind = AtomKind::Counter, .depth = depth_ + 1, .lower = 0, .upper = *iteration.trips - 1});
  runOnce(iteration, counter);
  if (!path_)
    return {};

  std::map<AtomId, Poly> next;
  for (const auto &[atom, scalar] : open)
    if (const auto cell = path_->cells.find(*keyOf(scalar.place)); cell != path_->cells.end())
      next.emplace(atom, cell->second.value);
  Recurrences found;
  std::map<AtomId, Poly> solved;
  for (std::size_t before = 1; before != solved.size();) {
    before = solved.size();
    for (const auto &[atom, value] : next) {
      if (solved.contains(atom))
        continue;
      Progression &scalar = open.at(atom);
      auto [slope, constant] = divide(values_.substitute(value - Poly::of(atom), solved), counter);
      if (std::max({values_.depth(slope), values_.depth(constant), values_.depth(scalar.start)}) >
          depth_)
        continue;
      scalar.slope = std::move(slope);
      scalar.constant = std::move(constant);
      solved.emplace(atom, valueAt(scalar, counter));
      found.progressions.push_back(scalar);
    }
  }
  found.unroll = llvm::any_of(next, [&](const auto &entry) {
    const auto &[atom, value] = entry;
    const auto isData = [&](AtomId id) {
      const Atom &part = values_[id];
      return part.depth > depth_ && !open.contains(id) &&
             (part.kind == AtomKind::Unknown || part.kind == AtomKind::Load);
    };
    return !solved.contains(atom) && open.at(atom).start.constant() &&
           values_.anyAtom(value, [&](AtomId id) { return id == atom; }) &&
           !values_.anyAtom(value, isData);
  });
  return found;
}

void Machine::startProgression(const Progression &progression, const Poly &counter,
                               const Poly &trips) {
  Poly value = valueAt(progression, counter);
  if (depth_ == 0) {
    Induction &induction = trace_.inductions.emplace_back(
        Induction{.variable = progression.place.variable,
                  .value = value,
                  .increment = progression.constant + progression.slope * counter});
    if (progression.slope != 0 && values_.isNonNegative(induction.increment)) {
      value =
          values_.unknown(1, progression.start, valueAt(progression, trips) - induction.increment);
      induction.running = value.atom();
    }
  }
  store(progression.place, progression.type, value);
}

void Machine::iterate(const Iteration &iteration) {
  // A jump out of the loop under study is an effect, and so does not happen.
  const bool complete = iteration.trips && (depth_ == 0 || !mayLeave(iteration.body));
  Recurrences recurrences;
  if (iteration.trips && hasRecurrence(iteration.body))
    recurrences = findRecurrences(iteration);
  const std::int64_t count = iteration.trips.value_or(0).constant().value_or(0);
  if (recurrences.unroll && depth_ > 0 && count > 0 && count <= MostUnrolled) {
    for (std::int64_t number = 0; number < count && path_; ++number) {
      iteration.head(number);
      execute(iteration.body);
      iteration.tail();
    }
    return;
  }

  const Poly trips = complete ? *iteration.trips
                              : values_.unknown(depth_, values_.min(iteration.trips.value_or(1), 1),
                                                iteration.trips);
  const Poly counter = values_.fresh(
      {.kind = AtomKind::Counter, .depth = depth_ + 1, .lower = 0, .upper = trips - 1});
  forget(iteration.summary);
  const Path after = *path_;
  std::vector<ir::LabelId> exits;
  // A probe needs only what an inner loop leaves behind.
  if (!probing_ || !complete) {
    for (const Progression &progression : recurrences.progressions)
      startProgression(progression, counter, trips);
    const llvm::SaveAndRestore outerSteps(steps_);
    const llvm::SaveAndRestore outerCounters(counters_);
    if (isRecording()) {
      Step &step = addStep();
      step.counter = counter.atom();
      step.trips = trips;
      step.first = iteration.first;
      step.stride = iteration.stride;
      steps_ = &step.body;
      counters_.push_back(*step.counter);
    }
    exits = runOnce(iteration, counter);
  }
  path_ = after;
  for (const ir::LabelId label : exits)
    jumpIf(values_.unknownLogical(depth_), label);
  if (path_ && iteration.trips)
    for (const Progression &progression : recurrences.progressions)
      store(progression.place, progression.type,
            valueAt(progression, values_.max(*iteration.trips, 0)));
}

} // namespace quern::analysis
