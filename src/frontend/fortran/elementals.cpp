#include "frontend/fortran/elementals.h"

#include "frontend/fortran/temporaries.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;
using Kind = Syntax::Kind;
using Positions = Elements::Positions;

constexpr const char *What = "an elemental operation that may need a temporary array";

Syntax given(const ExprPtr &value) {
  Syntax result{Kind::Literal};
  result.literal = value;
  result.type = value->type;
  return result;
}

bool isStructure(const Syntax &syntax) {
  return syntax.type && syntax.type->kind == ir::TypeKind::Other;
}

Path pathOf(const Syntax &designator, Expressions &expressions) {
  Path path;
  expressions.code().nested([&] { path = expressions.path(designator); });
  return path;
}

bool isSame(const ExprPtr &a, const ExprPtr &b) { return a && b ? ir::alike(a, b) : a == b; }

/// Whether the paths lead into the same element at each position.
bool keepInStep(const Path &a, const Path &b) {
  const auto selectsAlike = [](const Selector &x, const Selector &y) {
    return !x.vector && !y.vector && isSame(x.index, y.index) && isSame(x.lower, y.lower) &&
           isSame(x.upper, y.upper) && isSame(x.step, y.step);
  };
  for (const auto &[x, y] : llvm::zip(a, b)) {
    if (x.entity.declared != y.entity.declared ||
        !llvm::equal(x.subscripts, y.subscripts, selectsAlike))
      return false;
    if (x.rank() != 0)
      return true;
  }
  return false;
}

class Scalarizer {
public:
  Scalarizer(llvm::ArrayRef<const Syntax *> assigned, Expressions &expressions)
      : expressions_(expressions) {
    for (const Syntax *designator : assigned)
      if (expressions.variables().sharesStorage(
              targets_.emplace_back(pathOf(*designator, expressions)).front().entity))
        throw Unmodelled{What};
  }

  Scalarized any(const Syntax &syntax) {
    if (syntax.kind == Kind::Designator)
      return designator(syntax);
    const bool isParenthesized = syntax.kind == Kind::Unary && isStructure(syntax);
    if (syntax.rank != 0 && (isParenthesized || isElementalOnArrays(syntax, expressions_)))
      return operation(syntax);
    if (isStructure(syntax)) {
      requireApart(syntax, true);
      if (syntax.rank != 0)
        throw Unmodelled{"an operation on arrays of structures"};
      return {{}, [&syntax](Positions) { return syntax; }};
    }
    requireApart(syntax, false);
    const Elements values = expressions_.elements(syntax);
    return {values.extents, [at = values.at](Positions positions) { return given(at(positions)); }};
  }

  Scalarized operation(const Syntax &syntax) {
    if (llvm::any_of(syntax.operands, optionalNamedBy))
      throw Unmodelled{"an elemental call with an optional argument"};
    if (syntax.kind == Kind::Call && syntax.type)
      requireBlind(syntax);
    std::vector<Scalarized> operands;
    Scalarized result;
    for (const Syntax &operand : syntax.operands)
      if (operands.push_back(any(operand)); result.extents.empty())
        result.extents = operands.back().extents;
    result.at = [&syntax, operands](Positions positions) {
      Syntax element = syntax;
      element.rank = 0;
      element.source = nullptr;
      for (const auto &[slot, original, operand] :
           llvm::zip(element.operands, syntax.operands, operands)) {
        slot = operand.at(positions);
        slot.keyword = original.keyword;
      }
      return element;
    };
    return result;
  }

private:
  /// A function must not see what earlier elements were assigned.
  void requireBlind(const Syntax &call) const {
    const std::optional<Callee> callee = calleeOf(call.symbol);
    if (callee && callee->kind == Callee::Kind::PureIntrinsic)
      return;
    const auto isInReach = [&](const Path &target) {
      return callee->symbol.empty() || !target.front().entity.moduleSymbol.empty() ||
             llvm::any_of(target, [](const Step &step) {
               return step.entity.isTarget || step.entity.descriptor == Entity::Descriptor::Pointer;
             });
    };
    if (!callee || !callee->isPure || llvm::any_of(targets_, isInReach))
      throw Unmodelled{What};
  }

  /// `isRepeated` says that it is evaluated for each element, although it should be only once.
  void requireApart(const Syntax &syntax, bool isRepeated) const {
    if (syntax.kind >= Kind::Partial || (isRepeated && syntax.kind == Kind::Call))
      throw Unmodelled{What};
    if (syntax.kind == Kind::Call && syntax.rank != 0)
      requireBlind(syntax);
    for (const Syntax &operand : syntax.operands)
      requireApart(operand, isRepeated);
    if (syntax.kind != Kind::Designator || targets_.empty())
      return;
    requireSubscriptsApart(syntax);
    const Path path = pathOf(syntax, expressions_);
    if (llvm::any_of(targets_, [&](const Path &target) { return mayCoincide(target, path); }))
      throw Unmodelled{What};
  }

  void requireSubscriptsApart(const Syntax &designator) const {
    for (const Syntax::Part &part : designator.parts)
      for (const Syntax &subscript : part.subscripts)
        requireApart(subscript, true);
  }

  Scalarized designator(const Syntax &syntax) {
    requireSubscriptsApart(syntax);
    const Path path = expressions_.path(syntax);
    for (const Path &target : targets_)
      if (mayCoincide(target, path) && !keepInStep(target, path))
        throw Unmodelled{What};
    const auto ranked = llvm::find_if(path, [](const Step &step) { return step.rank() != 0; });
    if (ranked == path.end())
      return {{}, [&syntax](Positions) { return syntax; }};

    // An array of structures has the last axes of any of its parts.
    const std::vector<Path> leaves = Objects::leavesOf(path);
    const std::size_t fromEnd = path.end() - ranked;
    if (leaves.empty() || fromEnd > syntax.parts.size())
      throw Unmodelled{What};
    View section = expressions_.objects().view(leaves.front());
    section.axes.erase(section.axes.begin(),
                       section.axes.end() - static_cast<std::ptrdiff_t>(ranked->rank()));
    return {extentsOf(section), [&syntax, fromEnd, axes = section.axes](Positions positions) {
              Syntax element = syntax;
              element.rank = 0;
              element.source = nullptr;
              std::vector<Syntax> &subscripts =
                  element.parts[element.parts.size() - fromEnd].subscripts;
              if (subscripts.empty())
                subscripts.assign(axes.size(), {Kind::Triplet});
              std::size_t next = 0;
              for (Syntax &subscript : subscripts)
                if (subscript.kind == Kind::Triplet || subscript.rank != 0) {
                  subscript = given(axes[next].at(positions[next]));
                  ++next;
                }
              return element;
            }};
  }

  Expressions &expressions_;
  std::vector<Path> targets_;
};

} // namespace

Scalarized scalarize(const Syntax &syntax, llvm::ArrayRef<const Syntax *> assigned,
                     Expressions &expressions) {
  return Scalarizer(assigned, expressions).any(syntax);
}

bool isElementalOnArrays(const Syntax &call, Expressions &expressions) {
  const std::optional<Callee> callee =
      call.kind == Kind::Call ? calleeOf(call.symbol) : std::nullopt;
  // A variable that is not an expression in the source has no rank of its own.
  return callee && callee->kind == Callee::Kind::Direct && callee->isElemental &&
         llvm::any_of(call.operands, [&](const Syntax &operand) {
           return operand.rank != 0 ||
                  (operand.kind == Kind::Designator && operand.source == nullptr &&
                   !isScalar(pathOf(operand, expressions)));
         });
}

void callOnEachElement(const Syntax &call, Expressions &expressions) {
  const Callee callee = calleeOf(call.symbol).value_or(Callee());
  std::vector<Entity> dummies;
  std::vector<std::string> names;
  names.reserve(callee.dummies.size());
  for (const Symbol *symbol : callee.dummies)
    names.push_back(dummies.emplace_back(entityOf(symbol).value_or(Entity())).declaredName);
  const std::vector<const Syntax *> actuals = inOrder(call, names);
  std::vector<const Syntax *> assigned;
  for (const auto &[dummy, actual] : llvm::zip(dummies, actuals))
    if (actual != nullptr && !dummy.isIntentIn && !dummy.isValue)
      assigned.push_back(actual);
  const Scalarized each = Scalarizer(assigned, expressions).operation(call);
  expressions.forEachPosition(each.extents,
                              [&](Positions at) { expressions.callSubroutine(each.at(at)); });
}

bool isScalar(const Path &path) {
  return llvm::all_of(path, [](const Step &step) { return step.rank() == 0; });
}

bool mayCoincide(const Path &a, const Path &b) {
  const auto isPointer = [](const Step &step) {
    return step.entity.descriptor == Entity::Descriptor::Pointer ||
           (step.entity.isTarget && step.entity.isDummy);
  };
  const auto mayLead = [&](const Path &from, const Path &to) {
    return (from.front().entity.isAlias && to.front().entity.isStructure) ||
           (llvm::any_of(from, isPointer) &&
            (to.front().entity.isTarget || llvm::any_of(to, isPointer)));
  };
  const auto namesIn = [](const Path &path) {
    std::vector<const Symbol *> names;
    for (const Step &step : path)
      if (!step.entity.isParent)
        names.push_back(step.entity.declared);
    return names;
  };
  const std::vector<const Symbol *> first = namesIn(a);
  const std::vector<const Symbol *> second = namesIn(b);
  return mayLead(a, b) || mayLead(b, a) ||
         llvm::all_of(llvm::zip(first, second),
                      [](const auto &pair) { return std::get<0>(pair) == std::get<1>(pair); });
}

} // namespace quern::frontend
