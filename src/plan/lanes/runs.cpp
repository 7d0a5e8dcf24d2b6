#include "plan/lanes/runs.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/Support/SaveAndRestore.h>

#include <numeric>

namespace quern::plan {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;

/// The host compiler compares each pair of a loop's accesses.
constexpr int MostAccessesInRun = 96;
/// More would not stay in registers.
constexpr std::ptrdiff_t MostPendingStores = 8;
/// Asking whether all lanes agree pays only for a branch with this many cycles of work.
constexpr double LeastCoherentCycles = 4;
constexpr std::size_t MostSelections = 4;
constexpr int MostCoherentDepth = 3;

double cyclesIn(const ir::Stmt &code) {
  double cycles = 0;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    cycles += stmt.as<ir::Loop>() != nullptr ? LeastCoherentCycles : 0;
    ir::forEachOwnExpr(stmt, [&](const ExprPtr &expr) { cycles += cyclesOf(*expr).issue; });
  });
  return cycles;
}

class Scheduler {
public:
  Scheduler(Form &form, Variation &variation, const Vectors &vectors, Runs &runs)
      : form_(form), variation_(variation), vectors_(vectors), runs_(runs) {}

  ir::Block schedule(const ir::Block &code) {
    ir::Block result;
    const llvm::SaveAndRestore target(into_, &result);
    for (const ir::Stmt &stmt : code) {
      location_ = stmt.location;
      add(stmt);
    }
    settle();
    return result;
  }

private:
  /// A shared element whose value, for each lane, is in a scalar.
  struct Held {
    ExprPtr element;
    Poly address;
    ExprPtr value;
    bool isPending = false;
  };

  /// Statements of different kinds go in different loops.
  enum class Kind : std::uint8_t {
    Single,
    /// Likewise, but of functions that the host compiler must not replace by their vector versions.
    Library,
    Vector,
    /// One vector of short integers would make it halve all the others in its loop.
    ShortVector,
  };

  Kind kindOf(const ir::Stmt &code, bool isVector) {
    const auto *assign = code.as<ir::Assign>();
    if (assign == nullptr)
      return Kind::Single;
    if (const ir::Type type = assign->target->type; isVector)
      return ir::isIntegral(type) && type.bytes * runs_.width < vectors_.bytes ? Kind::ShortVector
                                                                               : Kind::Vector;
    return callsLibrary(*assign->value) && variation_.varies(scalarOf(assign->target))
               ? Kind::Library
               : Kind::Single;
  }

  /// The lanes that take a branch: how many, and their numbers.
  struct Takers {
    ExprPtr count;
    const ir::Variable *list = nullptr;
  };

  void addLoop(ir::Block body, Kind kind) {
    const bool isVector = kind >= Kind::Vector;
    for (const ir::Variable *scalar : exposedScalars(body))
      if (variation_.varies(scalar))
        runs_.carried.insert(scalar);
    const ir::Location where = body.front().location;
    ExprPtr count = ir::integer(runs_.width);
    if (takers_ || runs_.vectors != nullptr)
      count =
          takers_ ? takers_->count : ir::binary(BinaryOp::Multiply, count, ir::ref(runs_.vectors));
    if (takers_ && !isVector)
      body.insert(body.begin(),
                  ir::assign(ir::ref(runs_.lane), ir::ref(takers_->list, {ir::ref(runs_.slot)})));
    // A test that is made again each time lets C's loop take the form that `simd` needs.
    into_->push_back(
        {where,
         ir::Loop{.index = takers_ ? runs_.slot : runs_.lane,
                  .lower = ir::integer(0),
                  .upper = form_.algebra.expression(form_.algebra.value(count) - 1),
                  .step = ir::integer(1),
                  .body = std::move(body),
                  .retests = true,
                  .lanes = isVector ? runs_.width : static_cast<int>(kind == Kind::Library)}});
  }

  void closeRun() {
    if (!inputs_.empty())
      addLoop(std::exchange(inputs_, {}), Kind::Single);
    if (!run_.empty())
      addLoop(std::exchange(run_, {}), kind_);
    named_.clear();
    accesses_ = 0;
  }

  void append(ir::Stmt code, bool isVector) {
    const Kind kind = kindOf(code, isVector);
    if (kind != kind_ || accesses_ > MostAccessesInRun)
      closeRun();
    kind_ = kind;
    ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
      named_.insert(scalarSetBy(stmt));
      ir::forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
        named_.insert(scalarOf(expr));
        accesses_ += expr->as<ir::Ref>() != nullptr && scalarOf(expr) == nullptr ? 1 : 0;
      });
    });
    code.location = location_;
    run_.push_back(std::move(code));
  }

  /// It runs once, before the loop that is being filled, unless that may guard it or store what it
  /// reads.
  void addShared(const ir::Assign &node) {
    if (llvm::any_of(run_, [&](const ir::Stmt &stmt) {
          const auto *assign = stmt.as<ir::Assign>();
          const ir::Variable *target =
              assign != nullptr ? assign->target->as<ir::Ref>()->variable : nullptr;
          return !form_.owns(target) && !form_.reduced.contains(target);
        }))
      closeRun();
    into_->push_back({location_, node});
  }

  void storePending() {
    if (llvm::none_of(held_, std::mem_fn(&Held::isPending)))
      return;
    for (Held &held : held_)
      if (std::exchange(held.isPending, false))
        append(ir::assign(held.element, held.value), true);
    closeRun();
  }

  /// Memory then holds all that it should, and nothing else is taken to.
  void settle() {
    storePending();
    held_.clear();
    packed_.clear();
    closeRun();
  }

  ExprPtr keep(const ExprPtr &value, bool isVector, const std::string &name = "t") {
    const ExprPtr scalar = addScalar(name, value->type);
    append(ir::assign(scalar, value), isVector);
    return scalar;
  }

  ExprPtr addScalar(const std::string &name, ir::Type type) {
    const ir::Variable *scalar = variation_.addScalar(name, type);
    if (takers_)
      runs_.packed.insert(scalar);
    return ir::ref(scalar);
  }

  /// Whether a branch's vectors can have it only from a loop over single lanes.
  bool needsPacking(const ExprPtr &expr) {
    const auto *ref = expr->as<ir::Ref>();
    return takers_ && !variation_.isUniform(expr) &&
           (variation_.stride(expr) || (ref != nullptr && !runs_.packed.contains(ref->variable) &&
                                        variation_.addressStride(*ref)));
  }

  /// That loop goes before the vector loop that is being filled, which sets only packed scalars.
  ExprPtr pack(const ExprPtr &expr) {
    for (const auto &[original, scalar] : packed_)
      if (ir::alike(original, expr))
        return scalar;
    const ExprPtr scalar = addScalar(
        expr->as<ir::Ref>() != nullptr ? expr->as<ir::Ref>()->variable->name : "t", expr->type);
    if (kind_ >= Kind::Vector && !run_.empty())
      inputs_.push_back({location_, ir::Assign{scalar, expr}});
    else
      append(ir::assign(scalar, expr), false);
    return packed_.emplace_back(expr, scalar).second;
  }

  static bool mayMeet(const Held &held, const ExprPtr &element, const Poly &address) {
    const ir::Ref &a = *held.element->as<ir::Ref>();
    const ir::Ref &b = *element->as<ir::Ref>();
    if (!a.base && !b.base && a.variable != b.variable)
      return false;
    const Poly gap = held.address - address;
    std::int64_t period = 0;
    for (const Poly::Term &term : gap.terms())
      period = term.monomial.empty() ? period : std::gcd(period, term.coefficient);
    const std::int64_t size = std::max(held.element->type.bytes, element->type.bytes);
    const std::int64_t offset = std::abs(gap.constantTerm());
    return period == 0 ? offset < size
                       : offset % period < size || period - (offset % period) < size;
  }

  Held *find(const ExprPtr &element, const Poly &address) {
    const auto found = llvm::find_if(held_, [&](const Held &held) {
      return held.address == address && held.element->type == element->type;
    });
    return found != held_.end() ? &*found : nullptr;
  }

  void storeBefore(const ExprPtr &element, const Poly &address) {
    if (llvm::any_of(held_, [&](const Held &held) {
          return held.isPending && mayMeet(held, element, address);
        }))
      storePending();
  }

  ExprPtr load(const ExprPtr &element) {
    const Poly address = form_.algebra.address(element);
    if (const Held *held = find(element, address))
      return held->value;
    storeBefore(element, address);
    const ExprPtr value = keep(element, true, element->as<ir::Ref>()->variable->name);
    held_.push_back({element, address, value});
    return value;
  }

  void store(const ExprPtr &element, const ExprPtr &given) {
    const Poly address = form_.algebra.address(element);
    const ExprPtr value =
        ir::ref(variation_.addScalar(element->as<ir::Ref>()->variable->name, element->type));
    append(ir::assign(value, given), true);
    if (Held *held = find(element, address))
      held->isPending = false;
    storeBefore(element, address);
    if (llvm::count_if(held_, std::mem_fn(&Held::isPending)) == MostPendingStores)
      storePending();
    std::erase_if(held_, [&](const Held &held) { return mayMeet(held, element, address); });
    held_.push_back({element, address, value, true});
  }

  enum class Access : std::uint8_t {
    Own,     ///< The same element of each lane's own copy.
    Strided, ///< Shared elements, at equal distances.
    Single,  ///< It must be done lane by lane.
  };

  Access accessTo(const ExprPtr &element) {
    const ir::Ref &ref = *element->as<ir::Ref>();
    const Stride stride = variation_.addressStride(ref);
    if (!stride || !vectors_.has(*element) || form_.reduced.contains(ref.variable) ||
        (takers_ && !runs_.packed.contains(ref.variable)))
      return Access::Single;
    if (form_.owns(ref.variable))
      return *stride == 0 ? Access::Own : Access::Single;
    return *stride == 0 ? Access::Single : Access::Strided;
  }

  /// Computes what it can of the operands of `expr` as vectors.
  ExprPtr withOperandsKept(const ExprPtr &expr) {
    const auto *call = expr->as<ir::Intrinsic>();
    if (call != nullptr && call->op == ir::IntrinsicOp::Select) {
      settle();
      return expr;
    }
    const auto *unary = expr->as<ir::Unary>();
    const bool isAddress = unary != nullptr && unary->op == ir::UnaryOp::Address;
    return ir::mapOperands(expr, [&](const ExprPtr &operand) {
      return isAddress ? withOperandsKept(operand) : asScalar(operand);
    });
  }

  /// The same value, in a form that a loop over single lanes can use at no cost.
  ExprPtr asScalar(const ExprPtr &expr) {
    if (variation_.stride(expr) || needsPacking(expr))
      return expr;
    if (readsReduced(expr))
      return withOperandsKept(expr);
    const ExprPtr value = asVector(expr);
    return scalarOf(value) != nullptr ? value : keep(value, true);
  }

  /// The same value, in a form that a vector loop can compute.
  ExprPtr asVector(const ExprPtr &expr) {
    if (needsPacking(expr))
      return pack(expr);
    if (variation_.stride(expr) || scalarOf(expr) != nullptr) {
      // The host compiler would not move a call out of the loop.
      bool isPlain = true;
      ir::forEachExpr(expr, [&](const ExprPtr &part) {
        isPlain &= vectors_.has(*part) && !callsLibrary(*part);
      });
      if (isPlain || !variation_.isUniform(expr))
        return expr;
      const ExprPtr scalar = ir::ref(form_.addScalar("t", expr->type));
      addShared({scalar, expr});
      return scalar;
    }
    const bool isRef = expr->as<ir::Ref>() != nullptr;
    if (isRef && accessTo(expr) != Access::Single)
      return accessTo(expr) == Access::Own ? expr : load(expr);
    if (const auto *call = expr->as<ir::Intrinsic>();
        call != nullptr && call->op == ir::IntrinsicOp::Select) {
      // The side that the user's MERGE does not choose may not exist.
      const auto isMoved = [&](const ExprPtr &side) {
        return isHarmless(side) || (isSelecting_ && side->as<ir::Ref>() != nullptr);
      };
      if (isMoved(call->arguments[0]) && isMoved(call->arguments[1]))
        return ir::mapOperands(expr, [&](const ExprPtr &operand) {
          const ExprPtr value = asVector(operand);
          return isHarmless(value) || operand == call->arguments[2] ? value : keep(value, true);
        });
    } else if (!isRef && vectors_.has(*expr)) {
      return ir::mapOperands(expr, [&](const ExprPtr &operand) { return asVector(operand); });
    }
    const ExprPtr single = withOperandsKept(expr);
    if (isRef)
      storePending();
    return keep(single, false);
  }

  void addAssign(const ir::Assign &node) {
    const ir::Variable *scalar = scalarOf(node.target);
    if (form_.scalars.contains(scalar) && !variation_.varies(scalar)) {
      if (named_.contains(scalar) || !packed_.empty() ||
          llvm::any_of(held_, [&](const Held &held) { return ir::mentions(held.element, scalar); }))
        settle();
      addShared(node);
      return;
    }
    const Access access = accessTo(node.target);
    if (access == Access::Strided) {
      store(node.target, asVector(node.value));
    } else if (access == Access::Own) {
      append(ir::assign(node.target, asVector(node.value)), true);
    } else {
      const ExprPtr value = asScalar(node.value);
      const ExprPtr target = withOperandsKept(node.target);
      if (const ir::Variable *variable = target->as<ir::Ref>()->variable;
          !form_.owns(variable) && !form_.reduced.contains(variable))
        settle();
      append(ir::assign(target, value), false);
      std::erase_if(packed_, [&](const auto &entry) {
        return ir::mentions(entry.first, target->as<ir::Ref>()->variable);
      });
    }
  }

  /// Whether an assignment may as well run in the lanes for which `condition` is false, if its
  /// target then keeps its value.
  bool isSelectable(const ir::Stmt &stmt, const ExprPtr &condition) {
    const auto *assign = stmt.as<ir::Assign>();
    if (assign == nullptr)
      return false;
    const auto isCompared = [&](const ExprPtr &expr) {
      const auto *test = condition->as<ir::Binary>();
      return test != nullptr && test->op <= BinaryOp::Greater && expr->as<ir::Ref>() != nullptr &&
             (ir::alike(test->left, expr) || ir::alike(test->right, expr)) &&
             accessTo(expr) != Access::Single;
    };
    // A shared scalar may be an argument that is absent.
    bool isThere = true;
    ir::forEachExpr(assign->value, [&](const ExprPtr &part) {
      const ir::Variable *scalar = scalarOf(part);
      isThere &=
          scalar == nullptr || !ir::isBorrowed(*scalar->storage) || ir::mentions(condition, scalar);
    });
    return (variation_.varies(scalarOf(assign->target)) || isCompared(assign->target)) &&
           ((isHarmless(assign->value) && isThere) || isCompared(assign->value)) &&
           (assign->value->type == assign->target->type ||
            isHarmless(ir::convert(assign->value, assign->target->type)));
  }

  bool addSelections(const ir::If &node) {
    if (node.then.size() + node.otherwise.size() > MostSelections ||
        !llvm::all_of(llvm::concat<const ir::Stmt>(node.then, node.otherwise),
                      [&](const ir::Stmt &stmt) { return isSelectable(stmt, node.condition); }))
      return false;
    const ExprPtr taken = keep(asVector(node.condition), true, "taken");
    const llvm::SaveAndRestore selecting(isSelecting_, true);
    for (const ir::Block *side : {&node.then, &node.otherwise})
      for (const ir::Stmt &stmt : *side) {
        const ExprPtr &target = stmt.as<ir::Assign>()->target;
        std::vector<ExprPtr> operands{ir::convert(stmt.as<ir::Assign>()->value, target->type),
                                      target, taken};
        if (side == &node.otherwise)
          std::swap(operands[0], operands[1]);
        addAssign({target, ir::intrinsic(ir::IntrinsicOp::Select, operands)});
      }
    return true;
  }

  void addSingly(const ir::Stmt &stmt) {
    settle();
    append(stmt, false);
    closeRun();
  }

  /// 1 in the lanes for which it is true, and otherwise 0.
  ExprPtr countable(const ExprPtr &condition) {
    const ExprPtr taken = addScalar("taken", ir::Int64);
    addAssign({taken, ir::intrinsic(ir::IntrinsicOp::Select,
                                    {ir::integer(1), ir::integer(0), condition})});
    settle();
    return taken;
  }

  /// As asScalar, but leaves the comparisons themselves to single lanes.
  ExprPtr asTest(const ExprPtr &expr) {
    return expr->type.kind == ir::TypeKind::Logical && expr->as<ir::Binary>() != nullptr
               ? ir::mapOperands(expr, [&](const ExprPtr &operand) { return asTest(operand); })
               : asScalar(expr);
  }

  void addPacked(const ir::Stmt &stmt) {
    const ir::If &node = *stmt.as<ir::If>();
    const ExprPtr taken = countable(node.condition);
    runs_.packed.merge(variation_.scalarsWithin(stmt));
    for (const ir::Block *side : {&node.then, &node.otherwise}) {
      if (side->empty())
        continue;
      const Takers takers{ir::ref(form_.addScalar("takers", ir::Int64)),
                          form_.addList("taker", runs_.span)};
      const ExprPtr more =
          side == &node.then ? taken : ir::binary(BinaryOp::Subtract, ir::integer(1), taken);
      into_->push_back(ir::assign(takers.count, ir::integer(0)));
      append(ir::assign(ir::ref(takers.list, {takers.count}), ir::ref(runs_.lane)), false);
      append(ir::assign(takers.count, ir::binary(BinaryOp::Add, takers.count, more)), false);
      closeRun();
      const llvm::SaveAndRestore within(takers_, std::optional(takers));
      into_->push_back(
          ir::when(ir::binary(BinaryOp::Greater, takers.count, ir::integer(0)), schedule(*side)));
    }
  }

  /// Lanes mostly agree on a branch, and then go through it together.
  void addCoherent(const ir::Stmt &stmt) {
    const ir::If &node = *stmt.as<ir::If>();
    const llvm::SaveAndRestore deeper(coherentDepth_, coherentDepth_ + 1);
    const ExprPtr taken = countable(node.condition);
    const ExprPtr count = ir::ref(form_.addScalar("takers", taken->type));
    into_->push_back(ir::assign(count, ir::integer(0)));
    addSingly(ir::assign(count, ir::binary(BinaryOp::Add, count, taken)));
    ir::If choice{ir::binary(BinaryOp::And, ir::binary(BinaryOp::Greater, count, ir::integer(0)),
                             ir::binary(BinaryOp::Less, count, ir::integer(runs_.width)))};
    {
      const llvm::SaveAndRestore target(into_, &choice.then);
      addSingly(ir::statement(
          ir::If{ir::binary(BinaryOp::Greater, taken, ir::integer(0)), node.then, node.otherwise}));
    }
    choice.otherwise = {ir::statement(ir::If{ir::binary(BinaryOp::Greater, count, ir::integer(0)),
                                             schedule(node.then), schedule(node.otherwise)})};
    into_->push_back({stmt.location, std::move(choice)});
  }

  void add(const ir::Stmt &stmt) {
    const auto *branch = stmt.as<ir::If>();
    if (const auto *assign = stmt.as<ir::Assign>()) {
      addAssign(*assign);
    } else if (!variation_.diverges(stmt)) {
      settle();
      ir::Stmt copy = stmt;
      for (const auto &[own, original] : llvm::zip(blocksOf(copy), ir::blocks(stmt)))
        *own = schedule(*original);
      if (branch != nullptr && branch->condition->as<ir::IntLiteral>() != nullptr &&
          branch->condition->as<ir::IntLiteral>()->value != 0)
        llvm::move(*blocksOf(copy)[0], std::back_inserter(*into_));
      else
        into_->push_back(std::move(copy));
    } else if (branch != nullptr && branch->otherwise.empty() && isFatal(branch->then)) {
      // Nothing that the lanes hold matters after it.
      append(ir::when(asTest(branch->condition), branch->then), false);
    } else if (branch == nullptr || hasJumps(stmt) || !addSelections(*branch)) {
      if (branch == nullptr || hasJumps(stmt) || takers_ || coherentDepth_ == MostCoherentDepth ||
          cyclesIn(stmt) < LeastCoherentCycles)
        addSingly(stmt);
      else if (runs_.slot != nullptr)
        addPacked(stmt);
      else
        addCoherent(stmt);
    }
  }

  [[nodiscard]] bool readsReduced(const ExprPtr &expr) const {
    return llvm::any_of(form_.reduced, [&](auto *reduced) { return ir::mentions(expr, reduced); });
  }

  Form &form_;
  Variation &variation_;
  const Vectors &vectors_;
  Runs &runs_;
  ir::Block *into_ = nullptr;
  ir::Location location_;
  int coherentDepth_ = 0;
  bool isSelecting_ = false;
  /// The loop over the lanes that is being filled, and the scalars that it names.
  ir::Block run_;
  Kind kind_ = Kind::Vector;
  std::set<const ir::Variable *> named_;
  int accesses_ = 0;
  std::vector<Held> held_;
  /// Set inside a branch whose lanes are packed.
  std::optional<Takers> takers_;
  ir::Block inputs_;
  /// Expressions, and the packed scalars that hold them.
  std::vector<std::pair<ExprPtr, ExprPtr>> packed_;
};

} // namespace

Runs scheduleRuns(Form &form, Variation &variation, const Vectors &vectors, int width, int span) {
  Runs runs{form.addScalar("lane", ir::Int64), width, span};
  if (span != width) {
    runs.vectors = form.addScalar("vectors", ir::Int64);
    runs.slot = form.addScalar("slot", ir::Int64);
  }
  runs.code = Scheduler(form, variation, vectors, runs).schedule(form.body);
  ir::forEachStmt(runs.code, [&](const ir::Stmt &stmt) {
    if (stmt.as<ir::Loop>() != nullptr && runs.carried.contains(scalarSetBy(stmt)))
      refuseLanes("an index whose last value differs between iterations");
  });
  return runs;
}

} // namespace quern::plan
