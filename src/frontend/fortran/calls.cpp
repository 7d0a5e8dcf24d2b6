// Calls of the user's procedures, of elemental intrinsics and of statement functions.
#include "frontend/fortran/expressions.h"
#include "frontend/fortran/intrinsics.h"
#include "frontend/fortran/linear.h"
#include "frontend/fortran/structures.h"
#include "frontend/fortran/temporaries.h"
#include "ir/build.h"
#include "ir/clocks.h"
#include "ir/transfers.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/Twine.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;
using ir::TypeKind;
using Descriptor = Entity::Descriptor;

ExprPtr parenthesized(const ExprPtr &value) { return ir::unary(ir::UnaryOp::Parentheses, value); }

void requirePositional(const Syntax &operand) {
  if (!operand.keyword.empty())
    throw Unmodelled{"a call with a keyword argument"};
}

/// Whether the elements follow one another in memory, whatever the values of the subscripts.
bool isContiguous(const Path &path) {
  if (llvm::any_of(llvm::drop_end(path), [](const Step &step) { return step.rank() != 0; }))
    return false;
  bool isWholeSoFar = true;
  for (const Selector &selector : path.back().subscripts) {
    if (!selector.index && (!isWholeSoFar || selector.vector ||
                            (selector.step && ir::constantValue(selector.step) != 1)))
      return false;
    isWholeSoFar = isWholeSoFar && !selector.index && !selector.lower && !selector.upper;
  }
  return true;
}

bool hasCall(const Path &path) {
  return llvm::any_of(path, [](const Step &step) {
    return llvm::any_of(step.subscripts, [](const Selector &selector) {
      return selector.index && ir::hasCall(selector.index);
    });
  });
}

/// The variable itself where the view starts at its start, and otherwise the first element.
ExprPtr addressOf(const View &view, const Path &path) {
  const bool isWhole = llvm::all_of(path, [](const Step &step) {
    return step.subscripts.empty() || (step.entity.structureBytes == 0 && !step.isTabled());
  });
  return isWhole && path.back().subscripts.empty() ? ir::ref(view.variable) : view.first();
}

} // namespace

/// Collects what one call passes, under the keys by which the callee's Parameters ask for it.
class Expressions::Arguments {
public:
  explicit Arguments(Expressions &outer) : outer_(outer) {}

  Linker::Arguments collect(const Callee &callee, const Syntax &call) {
    isPureFunction_ = callee.isPure && call.type;
    std::vector<Entity> dummies;
    std::vector<std::string> names;
    names.reserve(callee.dummies.size());
    for (const Symbol *symbol : callee.dummies) {
      dummies.push_back(entityOf(symbol).value_or(Entity()));
      names.push_back(nameOf(symbol));
    }
    if (dummies.size() < call.operands.size()) {
      dummies.resize(call.operands.size());
      names.resize(call.operands.size());
    }
    const std::vector<const Syntax *> actuals = inOrder(call, names);
    for (const auto &[dummy, actual] : llvm::zip(dummies, actuals)) {
      prefix_ = std::to_string(result_.count++);
      result_.isReshaped |= dummy.isReshaped();
      if (actual != nullptr)
        addPresent(dummy, *actual, callee);
      else if (dummy.isOptional)
        addAbsent(dummy);
      else
        throw Unmodelled{"a call whose arguments do not fit"};
    }
    return std::move(result_);
  }

private:
  void add(const std::string &key, ExprPtr value, bool isLone = false) {
    result_.values.push_back({prefix_ + key, std::move(value), isLone});
  }

  /// Nothing reads what stands in for an absent argument.
  void addAbsent(const Entity &dummy) {
    add("_present", ir::logical(false));
    if (dummy.isStructure || outer_.code_.out == nullptr)
      return;
    ir::Variable &unused = outer_.variables_.temporary("q_absent", dummy.type, outer_.code_.offset);
    if (!dummy.shape.empty())
      unused.shape = {{ir::integer(1), ir::integer(1)}};
    add("", ir::ref(&unused));
    const View::Axis empty{0, nullptr, ir::integer(1), ir::integer(0)};
    addBounds("", dummy, std::vector(dummy.shape.size(), empty));
  }

  void addPresent(const Entity &dummy, const Syntax &actual, const Callee &callee) {
    const std::optional<Entity> passedOn = optionalNamedBy(actual);
    const bool isSubstituted = outer_.substitutes_.count(&actual) != 0;
    if (dummy.isOptional)
      add("_present", passedOn ? ir::ref(outer_.objects_.presence(*passedOn)) : ir::logical(true));
    if (actual.rank != 0 && !isSubstituted && callee.isElemental)
      throw Unmodelled{"an elemental call on arrays"};
    if (actual.kind == Syntax::Kind::Partial)
      throw Unmodelled{actual.what};
    if (!isSubstituted && isPassedAsCopy(dummy, actual)) {
      addCopy(dummy, actual);
      return;
    }
    if (actual.kind == Syntax::Kind::Designator && !isSubstituted && !dummy.isValue) {
      addDesignator(dummy, actual);
      return;
    }
    ExprPtr value = outer_.value(actual);
    if (value->type.kind == TypeKind::Other || dummy.descriptor != Descriptor::None ||
        (dummy.isOptional && actual.kind == Syntax::Kind::Designator))
      throw Unmodelled{"a call with an argument of a rare type"};
    add("", value->as<ir::Ref>() != nullptr ? parenthesized(value) : value);
    result_.values.back().isValue = dummy.isValue;
  }

  void addProcedure(const Callee &passed, const Symbol *name) {
    result_.isReshaped = true;
    const ir::Variable *address = outer_.variables_.procedureAddress(name);
    if (address == nullptr && passed.kind == Callee::Kind::Indirect)
      throw Unmodelled{"a call that passes on an optional procedure"};
    add("_procedure", address != nullptr ? parenthesized(ir::ref(address))
                                         : outer_.linker_.procedureRef(
                                               passed.name, outer_.targetOf(passed), ir::Int64));
  }

  /// Whether it is an array or a structure that goes in a temporary.
  bool isPassedAsCopy(const Entity &dummy, const Syntax &actual) {
    if ((actual.rank == 0 && !dummy.isStructure) || dummy.descriptor == Descriptor::Allocatable ||
        dummy.descriptor == Descriptor::Pointer)
      return false;
    if (actual.kind != Syntax::Kind::Designator)
      return true;
    const std::optional<Entity> root = entityOf(actual.parts.front().symbol);
    if (!root || outer_.code_.out == nullptr)
      return false;
    if (dummy.isStructure)
      return root->isConstant;
    // Where gfortran passes the section itself, nothing may change it during the call.
    if (!dummy.isIntentIn || dummy.isOptional ||
        (dummy.descriptor == Descriptor::AssumedShape && !isPureFunction_))
      return false;
    bool isScattered = false;
    outer_.code_.nested([&] { isScattered = !isContiguous(outer_.path(actual)); });
    return isScattered;
  }

  void addCopy(const Entity &dummy, const Syntax &actual) {
    if (dummy.isStructure) {
      for (const Leaf &leaf : structureValue(actual, dummy, outer_))
        add(leaf.key, ir::ref(leaf.view.variable));
      return;
    }
    const View copy = stored(outer_.elements(actual), actual.type.value_or(ir::Type()), outer_);
    add("", ir::ref(copy.variable));
    addBounds("", dummy, copy.axes);
  }

  void addDesignator(const Entity &dummy, const Syntax &actual) {
    const Symbol *name = actual.parts.empty() ? nullptr : actual.parts.front().symbol;
    if (const auto passed = calleeOf(name); passed && actual.parts.size() == 1) {
      addProcedure(*passed, name);
      return;
    }
    const auto bound = outer_.bindings_.find(name);
    if (bound != outer_.bindings_.end() && !std::holds_alternative<Path>(bound->second)) {
      add("", outer_.scalar(actual), true);
      return;
    }
    const Path path = outer_.path(actual);
    const Step &last = path.back();
    const Descriptor given = last.subscripts.empty() ? last.entity.descriptor : Descriptor::None;
    const bool mayBeNull = given == Descriptor::Allocatable || given == Descriptor::Pointer;
    if (dummy.descriptor == Descriptor::Allocatable || dummy.descriptor == Descriptor::Pointer
            ? given != dummy.descriptor
            : dummy.isOptional && mayBeNull)
      throw Unmodelled{"a call with an argument that may be absent or become a pointer"};
    if (!isContiguous(path))
      throw Unmodelled{"a call with a section that is not contiguous"};
    if (last.entity.isStructure) {
      addStructure(dummy, path);
      return;
    }
    if (path.size() == 1 && last.subscripts.empty() && dummy.descriptor == Descriptor::None) {
      const ir::Variable *variable = outer_.variables_.find(last.entity.used);
      if (variable == nullptr)
        throw Unmodelled{"a name that is not a variable"};
      add("", ir::ref(variable));
      return;
    }
    const View view = outer_.objects_.view(path);
    add("", addressOf(view, path), path.size() > 1 && last.entity.shape.empty());
    addBounds("", dummy, view.axes);
  }

  void addStructure(const Entity &dummy, const Path &path) {
    const ir::Variable *whole = outer_.variables_.find(path.front().entity.used);
    if (whole == nullptr || hasCall(path))
      throw Unmodelled{"a call with a structure under a computed subscript"};
    result_.isReshaped = true;
    if (!dummy.shape.empty() && path.back().ownsMemory() && !path.back().isTabled())
      throw Unmodelled{"a call that passes an element for an array of structures that own memory"};
    add("_whole", ir::ref(whole));
    if (auto object = outer_.objects_.polymorphicAt(path))
      result_.polymorphic.emplace(prefix_, std::move(*object));
    for (const Path &leaf : Objects::partsOf(path)) {
      std::optional<View> view;
      try {
        view = outer_.objects_.part(leaf);
      } catch (const Unmodelled &) {
        // The call has no target if its callee turns out to need this part.
        continue;
      }
      const ExprPtr start = addressOf(*view, leaf);
      add(Objects::keyOf(leaf, path.size()),
          calleeOf(leaf.back().entity.used) ? parenthesized(start) : start);
      addBounds("", dummy, view->axes);
      Path part = leaf;
      if (Objects::isTable(part))
        part.pop_back();
      for (; part.size() > path.size(); part.pop_back())
        addBounds(Objects::keyOf(part, path.size()), part.back().entity, view->axes);
    }
  }

  /// An array with a descriptor has the last of the axes.
  void addBounds(const std::string &key, const Entity &array, llvm::ArrayRef<View::Axis> axes) {
    if (array.descriptor == Descriptor::None)
      return;
    if (axes.size() < array.shape.size())
      throw Unmodelled{"a call whose arguments do not fit"};
    for (const auto &[i, axis] : llvm::enumerate(axes.take_back(array.shape.size()))) {
      const std::string number = std::to_string(i + 1);
      const auto pass = [&](const char *what, const ExprPtr &value) {
        add((llvm::Twine(key) + what + number).str(),
            value->as<ir::Ref>() != nullptr ? parenthesized(value) : value);
      };
      if (array.descriptor == Descriptor::AssumedShape) {
        pass("_size", axis.size());
      } else {
        pass("_lbound", ir::convert(axis.lower, ir::Int64));
        pass("_ubound", minus(plus(axis.lower, axis.size()), ir::integer(1)));
      }
    }
  }

  Expressions &outer_;
  Linker::Arguments result_;
  std::string prefix_;
  bool isPureFunction_ = false;
};

void Expressions::callSubroutine(const Syntax &syntax) {
  const std::optional<Callee> callee = calleeOf(syntax.symbol);
  const std::string intrinsic =
      callee && callee->kind == Callee::Kind::OtherIntrinsic ? callee->name : "";
  const auto argument = [&] {
    return syntax.operands.empty() ? nullptr : bound(syntax.operands.front());
  };
  const auto isVariable = [&](const Syntax &operand) {
    constexpr std::array Keywords{"count", "count_rate", "count_max"};
    const std::size_t position = &operand - syntax.operands.data();
    const bool isInPlace = operand.keyword.empty() || operand.keyword == "time" ||
                           (position < Keywords.size() && operand.keyword == Keywords.at(position));
    return operand.kind == Syntax::Kind::Designator && isInPlace && operand.rank == 0;
  };
  if (ir::Output clock{.routine = intrinsic == "second" ? "cpu_time" : intrinsic};
      ir::readsClock(clock) && llvm::all_of(syntax.operands, isVariable)) {
    for (const Syntax &operand : syntax.operands)
      if (clock.items.emplace_back(value(operand))->as<ir::Ref>() == nullptr)
        throw Unmodelled{"a call of the intrinsic " + intrinsic};
    code_.emit(std::move(clock));
  } else if (intrinsic == "exit" || intrinsic == "abort") {
    code_.emit(ir::Stop{argument(), false, intrinsic});
  } else if (intrinsic == "flush") {
    code_.emit(ir::Output{argument(), nullptr, {}, intrinsic});
  } else {
    code_.emit(ir::CallStmt{call(syntax, std::nullopt)});
  }
}

Callee Expressions::calleeIn(const Syntax &call) {
  if (call.kind != Syntax::Kind::Call)
    throw Unmodelled{call.what};
  std::optional<Callee> callee = calleeOf(call.symbol);
  if (!callee || (callee->kind == Callee::Kind::Indirect && call.parts.empty() &&
                  variables_.procedureAddress(call.symbol) == nullptr))
    throw Unmodelled{"an indirect call"};
  if (callee->kind == Callee::Kind::OtherIntrinsic)
    throw Unmodelled{"a call of the intrinsic " + callee->name};
  if (!callee->obstacle.empty())
    throw Unmodelled{"a call with " + callee->obstacle};
  return std::move(*callee);
}

Leaves Expressions::callForResult(const Syntax &syntax) {
  const Callee callee = calleeIn(syntax);
  const std::optional<Entity> result = entityOf(callee.result);
  if (!result || code_.out == nullptr)
    throw Unmodelled{"a call of " + callee.name + " whose result is not a number"};
  Linker::Arguments arguments = Arguments(*this).collect(callee, syntax);
  for (Linker::Arguments::Value &argument : arguments.values)
    if (argument.value->as<ir::Ref>() == nullptr && ir::hasCall(argument.value))
      argument.value = snapshot(argument.value);
  std::vector<ExprPtr> extents;
  for (const auto &[dimension, bounds] : llvm::enumerate(result->shape))
    extents.push_back(bounds.lower && bounds.upper
                          ? ir::integer(*bounds.upper - *bounds.lower + 1)
                          : linker_.resultExtent(targetOf(callee), arguments, dimension));
  Leaves leaves =
      result->isStructure
          ? newStructure(*result, *this)
          : Leaves{{"", newTemporary("q_" + callee.name, result->type, extents, *this)}};
  const std::string position = std::to_string(arguments.count++);
  for (const Leaf &leaf : leaves)
    arguments.values.push_back({position + leaf.key, ir::ref(leaf.view.variable)});
  arguments.isReshaped = arguments.hasResult = true;
  code_.emit(ir::CallStmt{link(callee, syntax, std::nullopt, std::move(arguments))});
  return leaves;
}

ExprPtr Expressions::impureIntrinsic(const Syntax &syntax, std::optional<ir::Type> type) {
  const std::optional<Callee> callee =
      syntax.kind == Syntax::Kind::Call ? calleeOf(syntax.symbol) : std::nullopt;
  if (!callee || callee->kind != Callee::Kind::OtherIntrinsic)
    return nullptr;
  if (type && llvm::is_contained(
                  {"second", "secnds", "etime", "dtime", "mclock", "mclock8", "time", "time8"},
                  callee->name)) {
    ir::Call clock{ir::IntrinsicClock.str() + callee->name};
    for (const Syntax &operand : syntax.operands) {
      const bool isWhole = operand.kind == Syntax::Kind::Designator && operand.parts.size() == 1 &&
                           path(operand).back().subscripts.empty();
      const ir::Variable *array =
          isWhole ? variables_.find(path(operand).back().entity.used) : nullptr;
      if (operand.rank > 0 && (array == nullptr || array->origin || array->shape.size() != 1 ||
                               ir::constantValue(array->shape.front().lower) != 1))
        return nullptr;
      clock.arguments.push_back(operand.rank > 0 ? ir::ref(array) : parenthesized(value(operand)));
    }
    return ir::make(*type, clock);
  }
  ir::Call draw{.name = callee->name, .drawsRandom = true};
  if (draw.name == "rand" && type == ir::Type{TypeKind::Real, 4} && syntax.operands.empty())
    return ir::make(*type, draw);
  if (draw.name != "random_number" || syntax.operands.size() != 1 || syntax.operands[0].rank != 0)
    return nullptr;
  draw.arguments = {value(syntax.operands[0])};
  return draw.arguments[0]->as<ir::Ref>() != nullptr ? ir::make({}, draw) : nullptr;
}

ExprPtr Expressions::call(const Syntax &syntax, std::optional<ir::Type> type) {
  if (ExprPtr draw = impureIntrinsic(syntax, type))
    return draw;
  const Callee callee = calleeIn(syntax);
  if (type) {
    if (type->kind != TypeKind::Other && callee.kind == Callee::Kind::PureIntrinsic)
      return intrinsic(callee.name, syntax, *type);
    if (type->kind == TypeKind::Other || type->kind == TypeKind::Character)
      throw Unmodelled{"a call of " + callee.name + " whose result is not a number"};
    if (callee.kind == Callee::Kind::StatementFunction)
      return expansion(callee, syntax, *type);
  }
  return link(callee, syntax, type, Arguments(*this).collect(callee, syntax));
}

ExprPtr Expressions::link(const Callee &callee, const Syntax &syntax, std::optional<ir::Type> type,
                          Linker::Arguments arguments) {
  const ir::Variable *address =
      syntax.parts.empty()
          ? variables_.procedureAddress(syntax.symbol)
          : objects_.part(path({.kind = Syntax::Kind::Designator, .parts = syntax.parts})).variable;
  if (address == nullptr)
    return linker_.call(callee.name, targetOf(callee), type, std::move(arguments));
  // A dispatcher passes on only the parts of a structure that its declared type has.
  llvm::erase_if(arguments.values, [](const Linker::Arguments::Value &argument) {
    return llvm::StringRef(argument.key).drop_while(llvm::isDigit) == "_whole";
  });
  arguments.polymorphic.clear();
  if (variables_.procedure() == nullptr || llvm::any_of(arguments.values, [](const auto &argument) {
        return argument.value->type.kind == TypeKind::Other;
      }))
    throw Unmodelled{"an indirect call with a structure"};
  return linker_.indirectCall(*address, type, std::move(arguments), *variables_.procedure()->source,
                              code_.location);
}

ExprPtr Expressions::intrinsic(const std::string &name, const Syntax &syntax, ir::Type type) {
  if (type.kind == TypeKind::Integer || type.kind == TypeKind::Logical || isNumericInquiry(name))
    if (ExprPtr folded = refoldedValueOf(*syntax.source, variables_.scope()))
      return folded;
  if (ExprPtr answer = inquiry(name, syntax, type))
    return answer;
  if (!isElementalIntrinsic(name))
    return transformation(name, syntax).at({});

  const std::string what = "the intrinsic " + name;
  const auto position = kindPosition(name);
  std::vector<ExprPtr> values;
  bool hasKind = false;
  for (const Syntax &operand : syntax.operands) {
    const std::size_t required = name == "cmplx" || name == "dcmplx" ? 1 : 2;
    if (values.size() >= required && name != "merge" && optionalNamedBy(operand))
      throw Unmodelled{what + " with an optional argument"};
    if (position &&
        (operand.keyword.empty() ? values.size() == *position : operand.keyword == "kind")) {
      hasKind = true;
      continue;
    }
    requirePositional(operand);
    values.push_back(value(operand));
  }
  ExprPtr result = intrinsicCall(name, type, std::move(values), hasKind);
  if (!result)
    throw Unmodelled{what};
  return result;
}

ExprPtr Expressions::expansion(const Callee &callee, const Syntax &syntax, ir::Type type) {
  constexpr const char *What = "a statement function";
  // In an internal procedure, local names may hide those in the body of its host's function.
  const parser::Expr *body = callee.scope == &variables_.scope()
                                 ? variables_.statementFunction(*callee.scope, callee.name)
                                 : nullptr;
  if (body == nullptr || syntax.operands.size() != callee.dummies.size())
    throw Unmodelled{What};
  Bindings bindings;
  for (const auto &[dummy, operand] : llvm::zip(callee.dummies, syntax.operands)) {
    requirePositional(operand);
    const ExprPtr given = value(operand);
    const std::optional<Entity> entity = entityOf(dummy);
    if (!entity || ir::hasCall(given) || entity->type.kind == TypeKind::Character ||
        !isAssignable(entity->type, given->type))
      throw Unmodelled{What};
    bindings[dummy] = parenthesized(ir::convert(given, entity->type));
  }
  const llvm::SaveAndRestore restore(bindings_, std::move(bindings));
  const ExprPtr result = value(*body);
  if (!isAssignable(type, result->type))
    throw Unmodelled{What};
  return parenthesized(ir::convert(result, type));
}

} // namespace quern::frontend
