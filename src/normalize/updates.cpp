#include "normalize/updates.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <map>

namespace quern::normalize {
namespace {

using namespace ir;
using Code = llvm::ArrayRef<Stmt>;
using Counts = std::map<const Variable *, int>;

constexpr std::int64_t MostTrips = 16;
constexpr int MostNodes = 200;
constexpr int MostStatements = 1000;

/// Thrown at code that does not come to a few formulas.
struct NoFormula {};

void require(bool condition) {
  if (!condition)
    throw NoFormula();
}

std::int64_t constantIn(const ExprPtr &expr) {
  if (const auto value = constantValue(expr))
    return *value;
  throw NoFormula();
}

const Variable &variableOf(const ExprPtr &place) { return *place->as<Ref>()->variable; }

void forEachExprIn(Code code, llvm::function_ref<void(const ExprPtr &)> visit) {
  forEachStmt(code, [&](const Stmt &stmt) { forEachOwnExpr(stmt, visit); });
}

Counts countUses(Code code) {
  Counts uses;
  forEachExprIn(code, [&](const ExprPtr &expr) {
    if (const auto *named = expr->as<Ref>())
      ++uses[named->variable];
  });
  return uses;
}

bool contains(const ExprPtr &expr, const ExprPtr &wanted) {
  bool found = false;
  forEachExpr(expr, [&](const ExprPtr &part) { found |= alike(part, wanted); });
  return found;
}

/// Runs statements on expressions, to find what they assign in terms of the values before them.
class Evaluator {
public:
  Evaluator(const Procedure &host, std::set<const Variable *> temporaries)
      : frames_{{&host}}, temporaries_(std::move(temporaries)) {}

  void run(Code code) {
    for (const Stmt &stmt : code) {
      require(++statements_ <= MostStatements);
      if (const auto *assignment = stmt.as<Assign>()) {
        const ExprPtr value = evaluate(assignment->value);
        write(placeOf(assignment->target), value);
      } else if (const auto *call = stmt.as<CallStmt>()) {
        enter(*call->call->as<Call>());
      } else {
        require(stmt.as<Loop>() != nullptr);
        unroll(*stmt.as<Loop>());
      }
    }
  }

  /// To the host's variables, in order.
  std::vector<Assign> writes;
  std::set<const Procedure *> callees;
  /// The host's variables that subscripts read.
  std::set<const Variable *> inSubscripts;

private:
  struct Frame {
    const Procedure *procedure = nullptr;
    /// A place, or a value in parentheses.
    std::map<const Variable *, ExprPtr> arguments;
  };
  using Cell = std::pair<const Variable *, std::vector<std::int64_t>>;

  [[nodiscard]] bool isLocal(const Variable &variable) const {
    return temporaries_.contains(&variable) || (variable.storage->kind == StorageKind::Automatic &&
                                                callees.contains(variable.storage->owner));
  }

  Cell cellOf(const Ref &place) {
    const Variable *&only = namesOfBlocks_[place.variable->storage];
    require((only == nullptr || only == place.variable) &&
            place.subscripts.size() == place.variable->shape.size());
    only = place.variable;
    Cell cell{place.variable, {}};
    llvm::transform(place.subscripts, std::back_inserter(cell.second), constantIn);
    return cell;
  }

  /// The element `offset` after the first of an array that was passed.
  static ExprPtr elementOf(const ExprPtr &passed, std::int64_t offset) {
    require(passed->as<Ref>() != nullptr && variableOf(passed).isArray());
    const Variable &array = variableOf(passed);
    std::vector<ExprPtr> subscripts = passed->as<Ref>()->subscripts;
    if (subscripts.empty() && array.shape.size() == 1)
      subscripts.push_back(array.shape.front().lower);
    require(!subscripts.empty());
    const std::int64_t first = constantIn(subscripts.front()) + offset;
    require(offset >= 0 && first <= constantIn(array.shape.front().upper));
    subscripts.front() = integer(first);
    return ref(&array, std::move(subscripts));
  }

  /// What a Ref stands for, in terms of the host's variables and the locals of callees.
  ExprPtr placeOf(const ExprPtr &expr) {
    const Variable &variable = variableOf(expr);
    require(variable.unmodelled.empty() && variable.type.kind != TypeKind::Character);
    ++subscriptDepth_;
    ExprPtr place =
        mapOperands(expr, [&](const ExprPtr &subscript) { return evaluate(subscript); });
    --subscriptDepth_;
    const auto passed = frames_.back().arguments.find(&variable);
    if (passed == frames_.back().arguments.end()) {
      require(frames_.size() == 1 || variable.storage->kind == StorageKind::Constant ||
              (isLocal(variable) && variable.storage->owner == frames_.back().procedure));
      return place;
    }
    const std::vector<ExprPtr> &subscripts = place->as<Ref>()->subscripts;
    if (subscripts.empty())
      return passed->second;
    require(subscripts.size() == 1);
    return elementOf(passed->second,
                     constantIn(subscripts[0]) - constantIn(variable.shape[0].lower));
  }

  ExprPtr read(const ExprPtr &expr) {
    ExprPtr place = placeOf(expr);
    const auto *named = place->as<Ref>();
    if (named == nullptr)
      return place;
    if (isLocal(*named->variable)) {
      const auto found = cells_.find(cellOf(*named));
      require(found != cells_.end());
      return found->second;
    }
    require(named->subscripts.size() == named->variable->shape.size());
    // Subscripts are checked once all the writes are known.
    if (subscriptDepth_ > 0)
      inSubscripts.insert(named->variable);
    else
      require(writes.empty() || named->variable->storage->kind == StorageKind::Constant);
    return place;
  }

  ExprPtr evaluate(const ExprPtr &expr) {
    require(!expr->as<OpaqueExpr>() && !expr->as<ProcedureRef>());
    ExprPtr value;
    if (expr->as<Ref>() != nullptr)
      value = read(expr);
    else if (const auto *call = expr->as<Call>())
      value = enter(*call);
    else
      value = mapOperands(expr, [&](const ExprPtr &operand) { return evaluate(operand); });
    const auto *conversion = value->as<Unary>();
    const bool widens =
        conversion != nullptr && conversion->op == UnaryOp::Convert && value->type == Int64;
    const auto known = constantValue(widens ? conversion->operand : value);
    return known ? integer(*known, value->type) : value;
  }

  void write(const ExprPtr &place, const ExprPtr &given) {
    require(place->as<Ref>() != nullptr);
    ExprPtr value = convert(given, place->type);
    int nodes = 0;
    forEachExpr(value, [&](const ExprPtr &) { ++nodes; });
    require(nodes <= MostNodes);
    if (isLocal(variableOf(place)))
      cells_[cellOf(*place->as<Ref>())] =
          value->as<Binary>() ? unary(UnaryOp::Parentheses, value) : value;
    else
      writes.push_back({place, std::move(value)});
  }

  void unroll(const Loop &loop) {
    const std::int64_t lower = constantIn(evaluate(loop.lower));
    const std::int64_t upper = constantIn(evaluate(loop.upper));
    require(constantIn(evaluate(loop.step)) == 1 && upper < lower + MostTrips &&
            isLocal(*loop.index));
    for (std::int64_t index = lower;; ++index) {
      cells_[{loop.index, {}}] = integer(index, loop.index->type);
      if (index > upper)
        break;
      run(loop.body);
    }
  }

  /// Returns the result of a function.
  ExprPtr enter(const Call &call) {
    const Procedure *callee = call.target;
    require(callee != nullptr && callee->unmodelled.empty() && !call.byValue &&
            !callee->source->isModel && callee->source->language == Language::Fortran &&
            callee->source->codeFlags == frames_.front().procedure->source->codeFlags &&
            llvm::none_of(frames_, [&](const Frame &frame) { return frame.procedure == callee; }));
    Frame frame{callee};
    for (const auto [dummy, argument] : llvm::zip(callee->dummies, call.arguments)) {
      require(dummy->type == argument->type);
      frame.arguments[dummy] =
          argument->as<Ref>() ? placeOf(argument) : unary(UnaryOp::Parentheses, evaluate(argument));
    }
    callees.insert(callee);
    frames_.push_back(std::move(frame));
    const Code body = callee->body;
    run(!body.empty() && body.back().as<Return>() ? body.drop_back() : body);
    ExprPtr result = callee->result != nullptr ? read(ref(callee->result)) : nullptr;
    frames_.pop_back();
    std::erase_if(cells_,
                  [&](const auto &cell) { return cell.first.first->storage->owner == callee; });
    return result;
  }

  std::vector<Frame> frames_;
  std::set<const Variable *> temporaries_;
  std::map<Cell, ExprPtr> cells_;
  std::map<const Storage *, const Variable *> namesOfBlocks_;
  int subscriptDepth_ = 0;
  int statements_ = 0;
};

/// Whether two places are different parts of one variable of the user's.
bool areSiblings(const ExprPtr &a, const ExprPtr &b) {
  const Variable &first = variableOf(a);
  const Variable &second = variableOf(b);
  if (&first == &second)
    return first.isArray() &&
           constantIn(a->as<Ref>()->subscripts.at(0)) != constantIn(b->as<Ref>()->subscripts.at(0));
  const auto root = [](llvm::StringRef name) { return name.split('%').first; };
  return first.storage != second.storage && root(first.name) == root(second.name);
}

bool mayAffect(const Variable &written, const Variable &read) {
  const Storage &storage = *read.storage;
  const bool isOwn = !isBorrowed(storage) && !storage.escapes && storage.owner != nullptr;
  return &storage == written.storage || (written.type == read.type && !isOwn &&
                                         (isBorrowed(storage) || isBorrowed(*written.storage)));
}

class Revealer {
public:
  Revealer(Program &program, Procedure &host)
      : program_(program), host_(host), uses_(countUses(host.body)) {}

  void visit(Block &block) {
    for (Stmt &stmt : block)
      for (const Block *inner : blocks(stmt))
        visit(const_cast<Block &>(*inner));
    for (auto begin = block.begin(); begin != block.end(); ++begin) {
      if (!callsKnown(*begin))
        continue;
      const auto end = std::find_if(begin, block.end(), [&](const Stmt &stmt) {
        return stmt.location.line != begin->location.line ||
               !(stmt.as<Assign>() || stmt.as<CallStmt>() || stmt.as<Loop>());
      });
      try {
        const Block updates = rewrite({&*begin, static_cast<std::size_t>(end - begin)});
        begin = block.insert(block.erase(begin, end), updates.begin(), updates.end());
      } catch (const NoFormula &) {
        continue;
      }
    }
  }

private:
  static bool callsKnown(const Stmt &stmt) {
    const auto *assignment = stmt.as<Assign>();
    const ExprPtr value = assignment            ? assignment->value
                          : stmt.as<CallStmt>() ? stmt.as<CallStmt>()->call
                                                : nullptr;
    return value && value->as<Call>() != nullptr && value->as<Call>()->target != nullptr;
  }

  Block rewrite(Code code) {
    std::set<const Variable *> temporaries;
    bornAt_.reset();
    // One that has its value already is read like any other variable.
    for (const auto &[variable, count] : countUses(code))
      if (variable->bornAt && variable->storage->kind == StorageKind::Automatic &&
          !variable->storage->escapes && count == uses_[variable]) {
        temporaries.insert(variable);
        bornAt_ = std::max(bornAt_, variable->bornAt);
      }
    Evaluator evaluator(host_, std::move(temporaries));
    evaluator.run(code);
    check(evaluator);

    Block result;
    std::vector<Assign> writes = evaluator.writes;
    if (writes.size() > 1)
      for (Assign &write : writes)
        write.value = withSnapshots(write.value, write.target, result);
    for (Assign &write : writes)
      result.push_back(statement(std::move(write)));
    for (Stmt &stmt : result)
      stmt.location = code.front().location;
    // The user's text still calls them.
    for (const Procedure *callee : evaluator.callees)
      const_cast<Procedure *>(callee)->escapes = true;
    return result;
  }

  void check(const Evaluator &evaluator) const {
    const llvm::ArrayRef<Assign> writes = evaluator.writes;
    require(llvm::any_of(writes,
                         [](const Assign &write) { return contains(write.value, write.target); }) &&
            (writes.size() == 1 || bornAt_));
    for (const auto [position, write] : llvm::enumerate(writes)) {
      const Variable &written = variableOf(write.target);
      require(write.target->as<Ref>()->subscripts.size() == written.shape.size());
      for (const Assign &earlier : writes.take_front(position))
        require(areSiblings(earlier.target, write.target));
      for (const Variable *read : evaluator.inSubscripts)
        require(writes.size() == 1 || !mayAffect(written, *read));
    }
  }

  /// Takes all but `target` out of the value, since the writes before its own may change that.
  ExprPtr withSnapshots(const ExprPtr &value, const ExprPtr &target, Block &snapshots) {
    if (alike(value, target) || value->as<IntLiteral>() || value->as<RealLiteral>())
      return value;
    if (value->as<Ref>() == nullptr && contains(value, target))
      return mapOperands(
          value, [&](const ExprPtr &operand) { return withSnapshots(operand, target, snapshots); });
    Storage &storage = program_.storages.emplace_back(
        Storage{StorageKind::Automatic, "q_term", value->type.bytes, &host_});
    Variable &term = program_.variables.emplace_back(Variable{"q_term", value->type, {}, &storage});
    term.bornAt = bornAt_;
    host_.variables.push_back(&term);
    snapshots.push_back(assign(ref(&term), value));
    return ref(&term);
  }

  Program &program_;
  Procedure &host_;
  Counts uses_;
  /// Where the life of the current statement's temporaries starts.
  std::optional<std::size_t> bornAt_;
};

} // namespace

void revealUpdates(Program &program) {
  for (Procedure &procedure : program.procedures)
    if (procedure.source->language == Language::Fortran && !procedure.source->isModel)
      Revealer(program, procedure).visit(procedure.body);
}

} // namespace quern::normalize
