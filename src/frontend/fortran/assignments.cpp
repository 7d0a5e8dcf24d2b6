#include "frontend/fortran/assignments.h"

#include "frontend/fortran/linear.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::StorageKind;
using ir::TypeKind;
using Form = AssignmentSyntax::Kind;
using Positions = Elements::Positions;
using Overlap = Objects::Overlap;

constexpr const char *NeedsTemporary = "an array assignment that may need a temporary array";

void forEachExprIn(llvm::ArrayRef<ir::Stmt> code, llvm::function_ref<void(const ExprPtr &)> visit) {
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) { ir::forEachOwnExpr(stmt, visit); });
}

/// Whether a procedure may reach the variable without being passed it.
bool isReachable(const ir::Variable &variable) {
  const ir::Storage &storage = *variable.storage;
  return storage.kind != StorageKind::Constant && (storage.owner == nullptr || storage.escapes);
}

/// Whether a prelude can hold the statements, and they do nothing but compute.
bool isCopyable(llvm::ArrayRef<ir::Stmt> code) {
  bool copyable = true;
  forEachExprIn(code, [&](const ExprPtr &expr) {
    const auto *named = expr->as<ir::Ref>();
    copyable = copyable && !expr->as<ir::Call>() && !expr->as<ir::OpaqueExpr>() &&
               (named == nullptr || named->variable->unmodelled.empty());
  });
  return copyable;
}

/// Checks that no iteration of a nest touches an element that another one assigns.
class Independence {
public:
  Independence(const ir::Stmt &nest, const Objects &objects) : nest_(nest), objects_(objects) {
    ir::forEachStmt(nest, [&](const ir::Stmt &stmt) {
      if (const auto *loop = stmt.as<ir::Loop>())
        varying_.insert(loop->index);
      if (const auto *assign = stmt.as<ir::Assign>())
        varying_.insert(assign->target->as<ir::Ref>()->variable);
    });
  }

  void check(const ir::Ref &target) const {
    forEachExprIn(nest_, [&](const ExprPtr &expr) {
      if (const auto *other = expr->as<ir::Ref>(); other && !isApart(target, *other))
        throw Unmodelled{NeedsTemporary};
      const auto *call = expr->as<ir::Call>();
      // A callee may read on from an element that it is passed.
      const auto leadsToTarget = [&](const ExprPtr &argument) {
        const auto *passed = argument->as<ir::Ref>();
        return passed && objects_.overlap(*passed->variable, *target.variable) != Overlap::None;
      };
      if (call != nullptr &&
          (isReachable(*target.variable) || llvm::any_of(call->arguments, leadsToTarget)))
        throw Unmodelled{NeedsTemporary};
    });
  }

private:
  [[nodiscard]] bool isFixed(const ExprPtr &subscript) const {
    return llvm::none_of(
        varying_, [&](const ir::Variable *variable) { return ir::mentions(subscript, variable); });
  }

  /// Whether `other` is never an element that `target` is in another iteration.
  [[nodiscard]] bool isApart(const ir::Ref &target, const ir::Ref &other) const {
    const Overlap overlap = objects_.overlap(*target.variable, *other.variable);
    if (overlap != Overlap::SameSubscripts || &target == &other)
      return overlap != Overlap::Unknown;
    if (target.subscripts.empty() || target.subscripts.size() != other.subscripts.size())
      return false;
    bool isSameOrFixed = true;
    for (const auto &[a, b] : llvm::zip(target.subscripts, other.subscripts)) {
      const bool areFixed = isFixed(a) && isFixed(b);
      const auto gap = distance(a, b);
      if (areFixed && gap.value_or(0) != 0)
        return true;
      isSameOrFixed = isSameOrFixed && (areFixed || gap == 0);
    }
    return isSameOrFixed;
  }

  const ir::Stmt &nest_;
  const Objects &objects_;
  std::set<const ir::Variable *> varying_;
};

class Assignments {
public:
  explicit Assignments(Expressions &expressions)
      : expressions_(expressions), code_(expressions.code()) {}

  void translate(const AssignmentSyntax &syntax, std::optional<ir::LoopSite> site) {
    ir::Block block = code_.nested([&] { any(syntax); });
    const auto isLoop = [](const ir::Stmt &stmt) { return stmt.as<ir::Loop>() != nullptr; };
    if (site && llvm::count_if(block, isLoop) == 1) {
      const auto loop = llvm::find_if(block, isLoop);
      site->before.insert(site->before.end(), block.begin(), loop);
      site->after.assign(std::next(loop), block.end());
      if (keepsShape_)
        site->before.push_back(unlessReshaped({}));
      if (isCopyable(site->before) && isCopyable(site->after) && !isStructure_)
        std::get<ir::Loop>(loop->node).site = std::move(site);
    }
    if (keepsShape_)
      block.back() = unlessReshaped({block.back()});
    llvm::move(block, std::back_inserter(*code_.out));
  }

private:
  /// Emits the assignment of the element at some position.
  using Action = std::function<void(Positions)>;

  [[nodiscard]] ir::Stmt unlessReshaped(ir::Block then) const {
    const ExprPtr whole = ir::ref(reshaped_);
    ir::OpaqueStmt reallocation{"an assignment that allocates its array", {whole}, {whole}};
    // The other branch has the same operands.
    for (const ir::Variable *variable : operands_)
      reallocation.reads.push_back(ir::ref(variable));
    return {code_.location,
            ir::If{keepsShape_, std::move(then), {{code_.location, std::move(reallocation)}}}};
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

  void defined(const AssignmentSyntax &syntax) {
    const std::optional<Callee> callee = calleeOf(syntax.procedure);
    // The right side is passed as if in parentheses.
    if (depth_ > 0 || !callee || callee->isElemental || syntax.value.rank != 0 ||
        !syntax.value.type || syntax.value.type->kind == TypeKind::Other)
      throw Unmodelled{"an assignment through a procedure"};
    Syntax right{Syntax::Kind::Unary, "an assignment through a procedure", {syntax.value}};
    const Syntax call{Syntax::Kind::Call, {}, {syntax.target, std::move(right)}, syntax.procedure};
    expressions_.callSubroutine(call);
  }

  // Arrays.

  void arrays(const AssignmentSyntax &syntax) {
    const llvm::SaveAndRestore assigned(expressions_.assigned());
    const std::size_t others = expressions_.assigned().size();
    code_.nested([&] { noteTargets(syntax); });
    const bool isSingle = expressions_.assigned().size() == others + 1;
    const std::size_t start = code_.out->size();
    const std::size_t firstTarget = targets_.size();
    std::vector<ExprPtr> extents;
    const Action action = prepare(syntax, extents);
    // What is worked out ahead of a later statement would miss the effect of an earlier one.
    if (!isSingle && code_.out->size() != start)
      throw Unmodelled{NeedsTemporary};
    expressions_.forEachPosition(extents, action);
    checkLast(firstTarget);
    if (reshaped_ != nullptr)
      forEachExprIn(code_.out->back(), [&](const ExprPtr &expr) {
        if (const auto *named = expr->as<ir::Ref>(); named && !named->subscripts.empty())
          operands_.push_back(named->variable);
      });
  }

  void checkLast(std::size_t firstTarget) {
    const Independence independence(code_.out->back(), expressions_.objects());
    for (const ExprPtr &target : llvm::drop_begin(targets_, firstTarget))
      independence.check(*target->as<ir::Ref>());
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

  Action preparePlain(const AssignmentSyntax &syntax, std::vector<ExprPtr> &extents) {
    View target = expressions_.view(syntax.target);
    if (!target.variable->unmodelled.empty())
      throw Unmodelled{target.variable->unmodelled};
    if (syntax.procedure != nullptr || target.variable->type.kind == TypeKind::Character)
      throw Unmodelled{"an assignment of arrays that are not numbers"};
    for (ExprPtr &subscript : target.subscripts)
      subscript = expressions_.invariant(subscript);
    const Elements values = expressions_.elements(syntax.value);
    if (!values.extents.empty() && values.extents.size() != target.axes.size())
      throw Unmodelled{"an assignment between unlike shapes"};
    if (extents.empty())
      for (const View::Axis &axis : target.axes)
        extents.push_back(axis.extent ? axis.extent : axis.size());
    if (depth_ == 0 && !values.extents.empty() && isAllocatable(syntax.target))
      requireShape(target, values.extents);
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
    for (const auto &[axis, extent] : llvm::zip(target.axes, extents)) {
      if (distance(axis.extent, extent) == 0)
        continue;
      keepsShape_ =
          joined(BinaryOp::And, keepsShape_, predicate(BinaryOp::Equal, axis.extent, extent));
    }
  }

  /// All the statements share one nest, which is right if no iteration depends on another.
  void forall(const AssignmentSyntax &syntax) {
    const std::size_t firstTarget = targets_.size();
    const llvm::SaveAndRestore inside(depth_, depth_ + 1);
    forEachIndex(syntax, expressions_, [&] {
      for (const AssignmentSyntax &inner : syntax.body)
        any(inner);
    });
    checkLast(firstTarget);
  }

  // Structures.

  /// Every value is taken before any component is assigned.
  void structure(const AssignmentSyntax &syntax) {
    const Path target = expressions_.path(syntax.target);
    const Entity &entity = target.back().entity;
    const bool mayAllocate =
        entity.descriptor == Entity::Descriptor::Allocatable && target.back().subscripts.empty();
    if (entity.structureBytes == 0 || entity.isPolymorphic || mayAllocate ||
        llvm::any_of(target, [](const Step &step) { return step.rank() != 0; }))
      throw Unmodelled{"an assignment of a whole structure"};
    isStructure_ = true;
    std::vector<ir::Assign> parts;
    addParts(target, syntax.value, parts);
    ir::Block assignments = code_.nested([&] {
      for (const ir::Assign &part : parts)
        assign(part.target, part.value);
    });
    for (const ir::Assign &part : parts)
      for (const ExprPtr &subscript : part.target->as<ir::Ref>()->subscripts)
        if (mayChange(subscript, assignments))
          throw Unmodelled{"an assignment of a whole structure"};
    llvm::move(assignments, std::back_inserter(*code_.out));
  }

  static Path extended(Path path, const Symbol *component) {
    const std::optional<Entity> entity = entityOf(component);
    if (!entity)
      throw Unmodelled{"an assignment of a whole structure"};
    path.push_back({*entity});
    return path;
  }

  void addParts(const Path &target, const Syntax &value, std::vector<ir::Assign> &parts) {
    if (!target.back().entity.isStructure) {
      addLeaf(target, expressions_.elements(value), parts);
      return;
    }
    if (value.kind != Syntax::Kind::Structure) {
      addCopies(target, expressions_.path(value), parts);
      return;
    }
    std::vector<Path> components;
    std::vector<std::string> names;
    for (const Symbol *component : componentsOf(target.back().entity))
      names.push_back(components.emplace_back(extended(target, component)).back().entity.name);
    const std::vector<const Syntax *> operands = inOrder(value, names);
    for (const auto &[component, operand] : llvm::zip(components, operands)) {
      if (operand == nullptr || component.back().entity.isParent)
        throw Unmodelled{value.what};
      addParts(component, *operand, parts);
    }
  }

  void addCopies(const Path &target, const Path &source, std::vector<ir::Assign> &parts) {
    if (!target.back().entity.isStructure) {
      const View from = expressions_.objects().view(source);
      addLeaf(target, {{}, [from](Positions positions) { return from.element(positions); }}, parts);
      return;
    }
    for (const Symbol *component : componentsOf(target.back().entity))
      addCopies(extended(target, component), extended(source, component), parts);
  }

  /// Only small arrays are taken, one element at a time.
  void addLeaf(const Path &target, const Elements &values, std::vector<ir::Assign> &parts) {
    constexpr std::int64_t MostParts = 64;
    const View view = expressions_.objects().view(target);
    std::int64_t count = 1;
    if (!view.axes.empty())
      count = view.axes.size() == 1 ? ir::constantValue(view.axes[0].size()).value_or(MostParts + 1)
                                    : MostParts + 1;
    if (static_cast<std::int64_t>(parts.size()) + count > MostParts ||
        (target.back().entity.shape.size() != view.axes.size()))
      throw Unmodelled{"an assignment of a whole structure"};
    for (std::int64_t i = 0; i < count; ++i) {
      const std::vector<ExprPtr> positions(view.axes.size(), ir::integer(i));
      const ExprPtr value = values.at(positions);
      const auto *source = value->as<ir::Ref>();
      if (source != nullptr && llvm::any_of(source->subscripts, ir::hasCall))
        throw Unmodelled{"an assignment of a whole structure"};
      parts.push_back({view.element(positions), expressions_.snapshot(value)});
    }
  }

  Expressions &expressions_;
  Code &code_;
  /// How many WHEREs and FORALLs are around.
  int depth_ = 0;
  std::vector<ExprPtr> targets_;
  bool isStructure_ = false;
  /// An allocatable array that is assigned whole, when it is not allocated anew, and what is read.
  const ir::Variable *reshaped_ = nullptr;
  ExprPtr keepsShape_;
  std::vector<const ir::Variable *> operands_;
};

} // namespace

void translateAssignment(const AssignmentSyntax &syntax, std::optional<ir::LoopSite> site,
                         Expressions &expressions) {
  Assignments(expressions).translate(syntax, std::move(site));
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

bool mayChange(const ExprPtr &expr, const ir::Block &code) {
  std::set<const ir::Storage *> written;
  bool writesUnseen = false;
  const auto note = [&](const ExprPtr &target) {
    if (const auto *named = target->as<ir::Ref>()) {
      written.insert(named->variable->storage);
      const ir::Storage &storage = *named->variable->storage;
      writesUnseen |= storage.kind == StorageKind::Dummy && storage.owner == nullptr &&
                      named->variable->type.kind == TypeKind::Integer;
    }
  };
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>())
      note(assign->target);
    if (const auto *loop = stmt.as<ir::Loop>())
      written.insert(loop->index->storage);
    if (const auto *opaque = stmt.as<ir::OpaqueStmt>()) {
      llvm::for_each(opaque->writes, note);
      writesUnseen = true;
    }
  });
  forEachExprIn(code, [&](const ExprPtr &part) {
    if (const auto *call = part->as<ir::Call>()) {
      llvm::for_each(call->arguments, note);
      writesUnseen = true;
    }
  });
  bool changes = ir::hasCall(expr);
  ir::forEachExpr(expr, [&](const ExprPtr &part) {
    const auto *named = part->as<ir::Ref>();
    if (named != nullptr && named->variable->storage->kind != StorageKind::Constant)
      changes |= written.count(named->variable->storage) != 0 ||
                 (writesUnseen && isReachable(*named->variable));
  });
  return changes;
}

} // namespace quern::frontend
