#include "frontend/fortran/assignments.h"

#include "frontend/fortran/conformance.h"
#include "frontend/fortran/elementals.h"
#include "frontend/fortran/independence.h"
#include "frontend/fortran/linear.h"
#include "frontend/fortran/products.h"
#include "frontend/fortran/sites.h"
#include "frontend/fortran/structures.h"
#include "frontend/fortran/temporaries.h"
#include "ir/build.h"
#include "ir/hosts.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::TypeKind;
using Form = AssignmentSyntax::Kind;
using Positions = Elements::Positions;
using Overlap = Objects::Overlap;

constexpr const char *NeedsTemporary =
    "an array assignment that may change its own subscripts or bounds";

/// Whether a loop does about as little for each element as copying it would.
bool isCheap(const ir::Stmt &nest) {
  constexpr int MostOperations = 12;
  int operations = 0;
  forEachExprIn(nest, [&](const ExprPtr &expr) {
    const auto *function = expr->as<ir::Intrinsic>();
    if (function != nullptr && function->op == ir::IntrinsicOp::Library)
      operations += MostOperations;
    if (expr->type.kind != TypeKind::Integer && (function != nullptr || expr->as<ir::Binary>()))
      ++operations;
  });
  return operations <= MostOperations;
}

class Assignments {
public:
  explicit Assignments(Expressions &expressions)
      : expressions_(expressions), code_(expressions.code()) {}

  void translate(const AssignmentSyntax &syntax, const std::optional<ir::LoopSite> &site) {
    ir::Block block = code_.nested([&] { any(syntax); });
    if (keepsShape_)
      addShapeGuard(block);
    if (site && !isStructure_)
      addSites(block, *site);
    llvm::move(block, std::back_inserter(*code_.out));
  }

private:
  /// Emits the assignment of the element at some position.
  using Action = std::function<void(Positions)>;
  /// Whether the WHEREs around select an element. Null outside any.
  using Mask = std::function<ExprPtr(Positions)>;

  /// It goes as early as the temporaries that it reads allow.
  void addShapeGuard(ir::Block &block) const {
    const auto givesExtent = [&](const ir::Stmt &top) {
      bool gives = false;
      ir::forEachStmt(top, [&](const ir::Stmt &stmt) {
        const auto *assign = stmt.as<ir::Assign>();
        const ir::Variable *target = assign ? assign->target->as<ir::Ref>()->variable : nullptr;
        gives |= target != nullptr && target->bornAt == code_.offset &&
                 ir::mentions(keepsShape_, target);
      });
      return gives;
    };
    const ExprPtr whole = ir::ref(reshaped_);
    ir::OpaqueStmt reallocation{otherShape_, {whole}, {whole}};
    block.insert(
        llvm::find_if(llvm::reverse(block), givesExtent).base(),
        {code_.location, ir::If{keepsShape_, {}, {{code_.location, std::move(reallocation)}}}});
  }

  /// Keeps what `emit` emits only if it returns true.
  bool attempt(llvm::function_ref<bool()> emit) {
    const std::size_t targets = targets_.size();
    const ExprPtr keepsShape = keepsShape_;
    bool isKept = false;
    ir::Block block = code_.nested([&] { isKept = emit(); });
    if (isKept) {
      llvm::move(block, std::back_inserter(*code_.out));
    } else {
      targets_.resize(targets);
      keepsShape_ = keepsShape;
    }
    return isKept;
  }

  void any(const AssignmentSyntax &syntax) {
    const bool isPlain = syntax.kind == Form::Plain;
    if (syntax.kind == Form::Forall) {
      forall(syntax);
    } else if (isPlain && syntax.procedure != nullptr) {
      defined(syntax);
    } else if (isPlain && syntax.value.type && syntax.value.type->kind == TypeKind::Other) {
      structure(syntax);
    } else if (!isPlain || isArray(syntax.target)) {
      arrays(syntax);
    } else {
      const ExprPtr target = expressions_.scalar(syntax.target);
      assign(target, expressions_.value(syntax.value));
    }
  }

  bool isArray(const Syntax &designator) {
    bool result = false;
    code_.nested([&] { result = !expressions_.view(designator).axes.empty(); });
    return result;
  }

  void assign(const ExprPtr &target, const ExprPtr &value) {
    if (!isAssignable(target->type, value->type) || target->as<ir::Ref>() == nullptr)
      throw Unmodelled{"an assignment between unlike types"};
    targets_.push_back(target);
    code_.emit(ir::Assign{target, value});
  }

  void structures(const AssignmentSyntax &syntax, const Path &whole) {
    const std::vector<Path> leaves = Objects::leavesOf(whole);
    if (depth_ > 0 || leaves.empty())
      throw Unmodelled{"an operation on arrays of structures"};
    const Scalarized target = scalarize(syntax.target, &syntax.target, expressions_);
    const Scalarized values = scalarize(syntax.value, &syntax.target, expressions_);
    View sample = expressions_.objects().view(leaves.front());
    sample.axes.erase(sample.axes.begin(),
                      sample.axes.end() - static_cast<std::ptrdiff_t>(target.extents.size()));
    checkShape(syntax, sample, values.extents);
    expressions_.forEachPosition(target.extents, [&](Positions at) {
      assignStructure(expressions_.path(target.at(at)), values.at(at), expressions_);
    });
  }

  void structure(const AssignmentSyntax &syntax) {
    Path whole;
    code_.nested([&] { whole = expressions_.path(syntax.target); });
    if (!isScalar(whole)) {
      structures(syntax, whole);
      return;
    }
    isStructure_ = true;
    const std::size_t start = code_.out->size();
    assignStructure(expressions_.path(syntax.target), syntax.value, expressions_);
    ir::forEachStmt(llvm::ArrayRef(*code_.out).drop_front(start), [&](const ir::Stmt &stmt) {
      const auto *assign = stmt.as<ir::Assign>();
      if (assign != nullptr && assign->target->as<ir::Ref>()->variable->origin)
        targets_.push_back(assign->target);
    });
  }

  void defined(const AssignmentSyntax &syntax) {
    constexpr const char *What = "an assignment through a procedure";
    const std::optional<Callee> callee = calleeOf(syntax.procedure);
    Path target;
    code_.nested([&] { target = expressions_.path(syntax.target); });
    if (depth_ > 0 || !callee || !syntax.value.type)
      throw Unmodelled{What};
    if (callee->isElemental && !isScalar(target)) {
      callOnEachElement({Syntax::Kind::Call, {}, {syntax.target, syntax.value}, syntax.procedure},
                        expressions_);
      return;
    }
    Syntax right = syntax.value;
    if (right.kind == Syntax::Kind::Designator) {
      Path source;
      code_.nested([&] { source = expressions_.path(right); });
      // The right side is passed as if in parentheses, which gfortran does only for numbers.
      if (right.type->kind != TypeKind::Other && right.rank == 0)
        right = {Syntax::Kind::Unary, What, {syntax.value}};
      else if (mayCoincide(target, source))
        throw Unmodelled{What};
    }
    isStructure_ = true;
    expressions_.callSubroutine({Syntax::Kind::Call, {}, {syntax.target, right}, syntax.procedure});
  }

  // Arrays.

  /// Inside a FORALL, a conflict is left in `isTangled_` for the outermost one to deal with.
  void arrays(const AssignmentSyntax &syntax, const Mask &control = nullptr) {
    const llvm::SaveAndRestore assigned(expressions_.assigned());
    const std::size_t others = expressions_.assigned().size();
    code_.nested([&] { noteTargets(syntax); });
    const bool isSingle = expressions_.assigned().size() == others + 1;
    if (depth_ == 0 && callsIntrinsic(syntax.value, "matmul") &&
        attempt([&] { return multiplyInPlace(syntax); }))
      return;
    bool isCostly = false;
    const bool isFused = attempt([&] {
      const std::size_t firstTarget = targets_.size();
      std::vector<ExprPtr> extents;
      const Action action = prepare(syntax, extents);
      // What is worked out ahead of a later statement would miss the effect of an earlier one.
      if (!isSingle && !code_.out->empty())
        return false;
      forEachSelected(extents, control, action);
      const Conflict conflict = lastConflict(firstTarget);
      isCostly = conflict == Conflict::Shifted && isCheap(code_.out->back());
      return conflict == Conflict::None;
    });
    if (isFused)
      return;
    if (isInForall_)
      isTangled_ = true;
    else if (syntax.kind == Form::Plain)
      assignThroughTemporary(syntax, control, isCostly);
    else
      whereInStages(syntax, control);
  }

  void forEachSelected(llvm::ArrayRef<ExprPtr> extents, const Mask &mask,
                       llvm::function_ref<void(Positions)> action) {
    expressions_.forEachPosition(extents, [&](Positions at) { ifSelected(mask, at, action); });
  }

  void ifSelected(const Mask &mask, Positions at, llvm::function_ref<void(Positions)> action) {
    if (mask)
      code_.emit(ir::If{mask(at), code_.nested([&] { action(at); })});
    else
      action(at);
  }

  [[nodiscard]] Conflict lastConflict(std::size_t firstTarget) const {
    const Conflict conflict =
        findConflict(code_.out->back(), llvm::ArrayRef(targets_).drop_front(firstTarget),
                     expressions_.objects());
    // gfortran makes no temporary for this, so what it computes depends on its order.
    if (conflict == Conflict::Hidden && isInForall_)
      throw Unmodelled{"a FORALL whose function may read what it assigns"};
    return conflict;
  }

  void requireNoConflict(std::size_t firstTarget) const {
    if (lastConflict(firstTarget) != Conflict::None)
      throw Unmodelled{NeedsTemporary};
  }

  void store(const ExprPtr &temporary, const ExprPtr &value) {
    if (!isAssignable(temporary->type, value->type))
      throw Unmodelled{"an assignment between unlike types"};
    code_.emit(ir::Assign{temporary, value});
  }

  bool multiplyInPlace(const AssignmentSyntax &syntax) {
    const View target = targetOf(syntax);
    const Product product(syntax.value, expressions_);
    if (product.isSmall() || target.variable->type != syntax.value.type)
      return false;
    checkShape(syntax, target, product.extents());
    std::set<ExprPtr> own;
    product.emit([&](Positions at) { return *own.insert(target.element(at)).first; });
    bool isApart = true;
    forEachExprIn(code_.out->back(), [&](const ExprPtr &expr) {
      if (const auto *named = expr->as<ir::Ref>(); named != nullptr && own.count(expr) == 0)
        isApart &=
            expressions_.objects().overlap(*named->variable, *target.variable) == Overlap::None;
    });
    return isApart;
  }

  void assignThroughTemporary(const AssignmentSyntax &syntax, const Mask &control, bool isCostly) {
    const View target = targetOf(syntax);
    const Elements values = expressions_.elements(syntax.value);
    checkShape(syntax, target, values.extents);
    const std::vector<ExprPtr> extents = extentsOf(target);
    const View kept =
        newTemporary("q_values", target.variable->type, extents, expressions_, isCostly);
    forEachSelected(extents, control,
                    [&](Positions at) { store(kept.element(at), values.at(at)); });
    const std::size_t firstTarget = targets_.size();
    forEachSelected(extents, control,
                    [&](Positions at) { assign(target.element(at), kept.element(at)); });
    requireNoConflict(firstTarget);
  }

  /// Keeps the mask, and gives each statement loops of its own.
  void whereInStages(const AssignmentSyntax &syntax, const Mask &control) {
    const Elements mask = expressions_.elements(syntax.mask);
    const View kept = newTemporary("q_mask", {TypeKind::Logical, 1}, mask.extents, expressions_);
    expressions_.forEachPosition(mask.extents, [&](Positions at) {
      if (control)
        store(kept.element(at), ir::logical(false));
      ifSelected(control, at, [&](Positions) { store(kept.element(at), mask.at(at)); });
    });
    const llvm::SaveAndRestore inside(depth_, depth_ + 1);
    for (const AssignmentSyntax &inner : syntax.body)
      arrays(inner, elementsIn(kept).at);
    for (const AssignmentSyntax &inner : syntax.otherwise)
      arrays(inner, [&](Positions at) {
        return joined(BinaryOp::And, control ? control(at) : nullptr,
                      ir::unary(ir::UnaryOp::Not, kept.element(at)));
      });
  }

  void noteTargets(const AssignmentSyntax &syntax) {
    if (syntax.kind == Form::Plain)
      expressions_.assigned().push_back(expressions_.view(syntax.target).variable);
    for (const auto *branch : {&syntax.body, &syntax.otherwise})
      for (const AssignmentSyntax &inner : *branch)
        noteTargets(inner);
  }

  /// The first array that it meets gives `extents`.
  Action prepare(const AssignmentSyntax &syntax, std::vector<ExprPtr> &extents) {
    if (syntax.kind == Form::Plain)
      return preparePlain(syntax, extents);
    const Elements mask = expressions_.elements(syntax.mask);
    if (extents.empty())
      extents = mask.extents;
    const llvm::SaveAndRestore inside(depth_, depth_ + 1);
    const auto prepareAll = [&](const std::vector<AssignmentSyntax> &branch) {
      std::vector<Action> actions;
      actions.reserve(branch.size());
      for (const AssignmentSyntax &inner : branch)
        actions.push_back(prepare(inner, extents));
      return actions;
    };
    return [this, mask, then = prepareAll(syntax.body),
            otherwise = prepareAll(syntax.otherwise)](Positions positions) {
      const auto run = [&](const std::vector<Action> &actions) {
        return code_.nested([&] {
          for (const Action &action : actions)
            action(positions);
        });
      };
      code_.emit(ir::If{mask.at(positions), run(then), run(otherwise)});
    };
  }

  View targetOf(const AssignmentSyntax &syntax) {
    View target = expressions_.view(syntax.target);
    if (!target.variable->unmodelled.empty())
      throw Unmodelled{target.variable->unmodelled};
    if (syntax.procedure != nullptr || target.variable->type.kind == TypeKind::Character)
      throw Unmodelled{"an assignment of arrays that are not numbers"};
    for (ExprPtr &subscript : target.subscripts)
      subscript = expressions_.invariant(subscript);
    return target;
  }

  void checkShape(const AssignmentSyntax &syntax, const View &target,
                  llvm::ArrayRef<ExprPtr> extents) {
    if (!extents.empty() && extents.size() != target.axes.size())
      throw Unmodelled{"an assignment between unlike shapes"};
    if (depth_ > 0 && !isInForall_)
      checkConformance(extentsOf(target), extents, expressions_);
    if (depth_ > 0 || extents.empty())
      return;
    const bool isChecked = ir::hasDialect(expressions_.source(), ir::ChecksBounds);
    const auto isConstant = [](const ExprPtr &extent) {
      return ir::constantValue(extent).has_value();
    };
    if (isAllocatable(syntax.target))
      otherShape_ = "an assignment that allocates its array";
    // Where the two sides disagree, gfortran takes its count from one whose shape is constant.
    else if (isChecked ||
             (syntax.value.kind != Syntax::Kind::List && llvm::all_of(extents, isConstant)))
      otherShape_ = "an assignment between arrays of different shapes";
    else
      return;
    requireShape(target, extents);
  }

  Action preparePlain(const AssignmentSyntax &syntax, std::vector<ExprPtr> &extents) {
    const View target = targetOf(syntax);
    const Elements values = expressions_.elements(syntax.value);
    checkShape(syntax, target, values.extents);
    checkConformance(extents, extentsOf(target), expressions_);
    if (extents.empty())
      extents = extentsOf(target);
    return [this, target, values](Positions positions) {
      const ExprPtr value = values.at(positions);
      assign(target.element(positions), value);
    };
  }

  static bool isAllocatable(const Syntax &designator) {
    const Syntax::Part &last = designator.parts.back();
    const std::optional<Entity> entity = entityOf(last.symbol);
    return entity && entity->descriptor == Entity::Descriptor::Allocatable &&
           last.subscripts.empty();
  }

  void requireShape(const View &target, llvm::ArrayRef<ExprPtr> extents) {
    reshaped_ = target.variable;
    if (const ExprPtr agree = haveOneShape(extentsOf(target), extents))
      keepsShape_ = joined(BinaryOp::And, keepsShape_, agree);
  }

  // FORALL.

  /// Emits one nest over the indices and the mask of a FORALL. `body` gets their positions.
  using Nest = llvm::function_ref<void(llvm::function_ref<void(Positions)> body)>;

  /// All the statements share one nest if no iteration depends on another.
  void forall(const AssignmentSyntax &syntax) {
    const bool isOutermost = !isInForall_;
    const llvm::SaveAndRestore inside(depth_, depth_ + 1);
    const llvm::SaveAndRestore inForall(isInForall_, true);
    const bool isFused = attemptNest([&] {
      forEachIndex(syntax, expressions_, [&] {
        for (const AssignmentSyntax &inner : syntax.body)
          any(inner);
      });
    });
    if (!isFused && isOutermost)
      forallInStages(syntax);
    else if (!isFused)
      isTangled_ = true;
  }

  bool attemptNest(llvm::function_ref<void()> emit) {
    const llvm::SaveAndRestore tangled(isTangled_, false);
    return attempt([&] {
      const std::size_t firstTarget = targets_.size();
      emit();
      return !isTangled_ && lastConflict(firstTarget) == Conflict::None;
    });
  }

  void forallInStages(const AssignmentSyntax &syntax) {
    AssignmentSyntax header{Form::Forall};
    header.indices = syntax.indices;
    std::vector<ExprPtr> lowers;
    std::vector<ExprPtr> steps;
    std::vector<ExprPtr> extents;
    const ir::Block bounds = code_.nested([&] {
      for (const AssignmentSyntax::Index &index : header.indices) {
        const ExprPtr step = expressions_.bound(index.step);
        lowers.push_back(expressions_.bound(index.lower));
        steps.push_back(step ? ir::convert(step, ir::Int64) : ir::integer(1));
        extents.push_back(countOf(lowers.back(), expressions_.bound(index.upper), steps.back()));
      }
    });
    Mask mask;
    const auto nest = [&](llvm::function_ref<void(Positions)> body) {
      forEachIndex(header, expressions_, [&] {
        std::vector<ExprPtr> at;
        for (const auto &[index, lower, step] : llvm::zip(header.indices, lowers, steps)) {
          const ExprPtr current = std::get<ExprPtr>(expressions_.bindings().at(index.symbol));
          at.push_back(ir::binary(BinaryOp::Divide, minus(current, lower), step));
        }
        ifSelected(mask, at, body);
      });
    };
    if (syntax.mask.kind != Syntax::Kind::Absent) {
      const View kept = newTemporary("q_mask", {TypeKind::Logical, 1}, extents, expressions_);
      nest([&](Positions at) { store(kept.element(at), expressions_.value(syntax.mask)); });
      mask = elementsIn(kept).at;
    }
    for (const AssignmentSyntax &inner : syntax.body)
      if (!attemptNest([&] { nest([&](Positions) { any(inner); }); }))
        forallThroughTemporary(inner, extents, nest);
    const auto changes = [&](const ExprPtr &limit) { return mayChange(limit, *code_.out); };
    if (!bounds.empty() || llvm::any_of(llvm::concat<ExprPtr>(lowers, steps, extents), changes))
      throw Unmodelled{NeedsTemporary};
  }

  void forallThroughTemporary(const AssignmentSyntax &syntax, llvm::ArrayRef<ExprPtr> indexExtents,
                              Nest nest) {
    constexpr const char *What = "a FORALL that needs a temporary of no fixed shape";
    if (syntax.kind != Form::Plain)
      throw Unmodelled{What};
    View sample;
    const ir::Block trial =
        code_.nested([&] { nest([&](Positions) { sample = targetOf(syntax); }); });
    const std::vector<ExprPtr> own = extentsOf(sample);
    if (llvm::any_of(own, [&](const ExprPtr &extent) { return mayChange(extent, trial); }))
      throw Unmodelled{What};
    const auto both = [](Positions inner, Positions outer) {
      std::vector<ExprPtr> all = inner.vec();
      llvm::append_range(all, outer);
      return all;
    };
    const View kept =
        newTemporary("q_values", sample.variable->type, both(own, indexExtents), expressions_);
    nest([&](Positions outer) {
      const Elements values = expressions_.elements(syntax.value);
      expressions_.forEachPosition(
          own, [&](Positions at) { store(kept.element(both(at, outer)), values.at(at)); });
    });
    const std::size_t firstTarget = targets_.size();
    nest([&](Positions outer) {
      const View target = targetOf(syntax);
      expressions_.forEachPosition(
          own, [&](Positions at) { assign(target.element(at), kept.element(both(at, outer))); });
    });
    requireNoConflict(firstTarget);
  }

  Expressions &expressions_;
  Code &code_;
  /// How many WHEREs and FORALLs are around.
  int depth_ = 0;
  bool isInForall_ = false;
  bool isTangled_ = false;
  std::vector<ExprPtr> targets_;
  bool isStructure_ = false;
  /// An array that is assigned, when it has the shape of its value, and what happens if not.
  const ir::Variable *reshaped_ = nullptr;
  ExprPtr keepsShape_;
  const char *otherShape_ = nullptr;
};

} // namespace

void translateAssignment(const AssignmentSyntax &syntax, const std::optional<ir::LoopSite> &site,
                         Expressions &expressions) {
  Assignments(expressions).translate(syntax, site);
}

void translateCall(const Syntax &call, const std::optional<ir::LoopSite> &site,
                   Expressions &expressions) {
  if (!isElementalOnArrays(call, expressions)) {
    expressions.callSubroutine(call);
    return;
  }
  ir::Block block = expressions.code().nested([&] { callOnEachElement(call, expressions); });
  if (site)
    addSites(block, *site);
  llvm::move(block, std::back_inserter(*expressions.code().out));
}

void forEachIndex(const AssignmentSyntax &header, Expressions &expressions,
                  llvm::function_ref<void()> body) {
  Code &code = expressions.code();
  const llvm::SaveAndRestore restore(expressions.bindings());
  std::vector<ir::Loop> loops;
  for (const AssignmentSyntax::Index &index : header.indices) {
    const std::optional<Entity> entity = entityOf(index.symbol);
    if (!entity || entity->type.kind != TypeKind::Integer)
      throw Unmodelled{"an index of a rare kind"};
    const auto limit = [&](const Syntax &syntax) {
      const ExprPtr given = expressions.bound(syntax);
      return given ? ir::convert(given, entity->type) : ir::integer(1, entity->type);
    };
    loops.push_back({expressions.temporary(entity->name, entity->type), limit(index.lower),
                     limit(index.upper), limit(index.step)});
  }
  for (const auto &[index, loop] : llvm::zip(header.indices, loops))
    expressions.bindings()[index.symbol] = ir::ref(loop.index);

  ir::Block nest = code.nested([&] {
    if (header.mask.kind == Syntax::Kind::Absent)
      body();
    else
      code.emit(ir::If{expressions.value(header.mask), code.nested(body)});
  });
  // As in gfortran, the first index varies fastest. Only the last has its bounds evaluated once.
  for (ir::Loop &loop : loops) {
    for (const ExprPtr &limit : {loop.lower, loop.upper, loop.step})
      if (&loop != &loops.back() && mayChange(limit, nest))
        throw Unmodelled{"a loop that changes its own bounds"};
    loop.body = std::exchange(nest, {});
    nest.push_back({code.location, std::move(loop)});
  }
  llvm::move(nest, std::back_inserter(*code.out));
}

} // namespace quern::frontend
