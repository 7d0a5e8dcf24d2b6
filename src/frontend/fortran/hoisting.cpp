#include "frontend/fortran/hoisting.h"

#include "frontend/fortran/intrinsics.h"
#include "frontend/fortran/sites.h"
#include "ir/build.h"
#include "ir/verbatim.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

namespace quern::frontend {
namespace {

using Kind = Syntax::Kind;

constexpr std::size_t MostStatements = 40;

/// ANY and ALL are left out, since gfortran stops them as soon as it knows the answer.
bool isReduction(const Syntax &syntax) {
  const std::optional<Callee> callee =
      syntax.kind == Kind::Call ? calleeOf(syntax.symbol) : std::nullopt;
  return callee && callee->kind == Callee::Kind::PureIntrinsic && syntax.rank == 0 &&
         syntax.source != nullptr &&
         llvm::is_contained({"sum", "product", "maxval", "minval", "maxloc", "minloc", "count",
                             "dot_product", "norm2", "iall", "iany", "iparity"},
                            callee->name);
}

bool isString(const Syntax &syntax) {
  return syntax.type && syntax.type->kind == ir::TypeKind::Character;
}

struct Search {
  std::vector<const Syntax *> reductions;
  /// The fewest of them that one call with effects has among its arguments.
  std::size_t leastInCall = SIZE_MAX;

  void visit(const Syntax &syntax) {
    if (isReduction(syntax)) {
      reductions.push_back(&syntax);
      return;
    }
    // The items of an implied DO vary, and what is not looked into may hold any call.
    if (syntax.kind == Kind::ImpliedDo || (syntax.kind >= Kind::Partial && !isString(syntax)))
      leastInCall = 0;
    const std::size_t earlier = reductions.size();
    for (const Syntax &operand : syntax.operands)
      visit(operand);
    for (const Syntax::Part &part : syntax.parts)
      for (const Syntax &subscript : part.subscripts)
        visit(subscript);
    const std::optional<Callee> callee = calleeOf(syntax.symbol);
    if (syntax.kind == Kind::Call &&
        !(callee && (callee->isPure || callee->kind == Callee::Kind::PureIntrinsic)))
      leastInCall = std::min(leastInCall, reductions.size() - earlier);
  }
};

/// Whether the statements mean the same in a BLOCK that declares some intrinsics, beside their
/// originals.
bool canCopy(const Mentions &whole) {
  static const llvm::Regex namesOrHollerith("^[a-z0-9_]+ *:[^:]|[(,=] *[0-9]+h");
  const auto hidesIntrinsic = [](const Symbol *symbol) {
    const std::optional<Callee> callee = calleeOf(symbol);
    const std::string name = symbol != nullptr ? nameOf(symbol) : "";
    return (isPureIntrinsic(name) || name == "loc") &&
           !(callee && callee->kind == Callee::Kind::PureIntrinsic);
  };
  return whole.labels.empty() && whole.statements.size() <= MostStatements &&
         llvm::none_of(whole.named, hidesIntrinsic) &&
         llvm::none_of(whole.statements,
                       [](llvm::StringRef text) { return namesOrHollerith.match(text); });
}

} // namespace

Hoisting::Hoisting(const Syntax &syntax, TextOf textOf, Expressions &expressions)
    : expressions_(expressions) {
  Search search;
  search.visit(syntax);
  // A call that could come first might change the arrays.
  if (search.leastInCall < search.reductions.size())
    return;
  Code &code = expressions.code();
  for (const Syntax *reduction : search.reductions) {
    expressions.hoisted().erase(reduction->source);
    ir::ExprPtr result;
    ir::Block loops;
    try {
      loops = code.nested([&] { result = expressions.value(*reduction); });
    } catch (const Unmodelled &) {
      continue;
    }
    if (loops.empty())
      continue;
    llvm::move(loops, std::back_inserter(*code.out));
    expressions.hoisted().emplace(reduction->source, result);
    const std::string_view text = textOf(*reduction->source);
    results_[text.data()] = {text.size(), result};
  }
}

bool Hoisting::addSites(llvm::MutableArrayRef<ir::Stmt> code, const Mentions &whole,
                        const ir::LoopSite &site) const {
  if (!canCopy(whole))
    return false;
  std::vector<ir::ExprPtr> pieces;
  const auto addText = [&](std::string text) {
    pieces.push_back(ir::make({ir::TypeKind::Character}, ir::StringLiteral{std::move(text)}));
  };
  const std::string_view first = whole.statements.front();
  const char *next = first.data();
  for (const auto &[start, result] : results_) {
    addText({next, start});
    pieces.push_back(result.second);
    next = start + result.first;
  }
  std::string rest(next, first.data() + first.size());
  for (const std::string_view statement : llvm::drop_begin(whole.statements))
    (rest += '\n') += statement;
  addText(rest);

  std::vector<ir::ExprPtr> named;
  for (const Symbol *symbol : whole.named)
    if (const ir::Variable *variable = expressions_.variables().find(symbol);
        variable != nullptr && !variable->isArray() && !variable->origin && !variable->bornAt &&
        variable->unmodelled.empty())
      named.push_back(ir::ref(variable));
  ir::Block block = code.vec();
  block.push_back(ir::verbatim(code.front().location, std::move(pieces), std::move(named)));
  frontend::addSites(block, site);
  llvm::move(llvm::drop_end(block), code.begin());
  return true;
}

} // namespace quern::frontend
