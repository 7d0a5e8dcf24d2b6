#include "emit/fortran/surroundings.h"

#include "ir/build.h"
#include "ir/temporaries.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::emit {
namespace {

using namespace ir;

const LoopSite &siteOf(const Prelude &prelude) { return *prelude.loop->as<Loop>()->site; }

/// The end of a prelude, from where the user's text runs.
constexpr LabelId End = 0;

/// The site's statements are what the text means only if such a condition holds.
bool isGuard(const Stmt &stmt) { return stmt.as<If>() != nullptr && stmt.as<If>()->then.empty(); }

Block replaceReturns(Block block, llvm::function_ref<Block()> replacement) {
  Block result;
  for (Stmt &stmt : block) {
    for (const Block *inner : blocks(stmt))
      const_cast<Block &>(*inner) = replaceReturns(*inner, replacement);
    if (stmt.as<Return>() != nullptr)
      llvm::append_range(result, replacement());
    else
      result.push_back(std::move(stmt));
  }
  return result;
}

bool uses(const Stmt &top, const Variable *variable) {
  bool found = false;
  forEachStmt(top, [&](const Stmt &stmt) {
    for (const ExprPtr &operand : operands(stmt))
      found |= mentions(operand, variable);
  });
  return found;
}

/// Moves each allocation under the tests that decide whether its array is needed.
void sinkAllocations(Block &block) {
  for (auto i = std::ssize(block) - 1; i >= 0; --i) {
    const Variable *array = allocatedBy(block[i]);
    const auto isUser = [&](const Stmt &stmt) { return uses(stmt, array); };
    const auto rest = llvm::drop_begin(block, i + 1);
    if (array == nullptr || llvm::count_if(rest, isUser) != 1)
      continue;
    auto *branch = std::get_if<If>(&llvm::find_if(rest, isUser)->node);
    if (branch == nullptr || !branch->otherwise.empty() || mentions(branch->condition, array))
      continue;
    branch->then.insert(branch->then.begin(), block[i]);
    block.erase(block.begin() + i);
  }
  for (Stmt &stmt : block)
    if (auto *branch = std::get_if<If>(&stmt.node))
      sinkAllocations(branch->then);
}

class Joiner {
public:
  explicit Joiner(llvm::ArrayRef<const Prelude *> preludes) : preludes_(preludes) {}

  Prelude join() {
    const Prelude &first = **llvm::min_element(preludes_, [](const Prelude *a, const Prelude *b) {
      return siteOf(*a).before.size() < siteOf(*b).before.size();
    });
    const LoopSite &site = siteOf(first);
    Prelude result{first.host, first.loop};
    if (llvm::any_of(site.before, [](const Stmt &stmt) { return stmt.as<Loop>() != nullptr; })) {
      Block rest{*first.loop};
      llvm::append_range(rest, site.after);
      result.body = finish(rest);
    } else {
      result.body = replaceReturns(first.body, [&] { return finish(site.after); });
    }
    for (const Stmt &stmt : llvm::reverse(site.before)) {
      if (isGuard(stmt))
        result.body = {{{}, If{stmt.as<If>()->condition, std::move(result.body)}}};
      else
        result.body.insert(result.body.begin(), stmt);
    }
    sinkAllocations(result.body);
    if (llvm::any_of(site.after, isGuard))
      result.body.push_back(statement(Label{End}));
    for (const Prelude *prelude : preludes_)
      llvm::append_range(result.locals, prelude->locals);
    addTemporaries(result);
    return result;
  }

private:
  /// Runs the statements, each loop in parallel if it can, and skips the user's text.
  Block finish(const Block &statements) {
    Block result;
    for (const Stmt &stmt : statements) {
      if (isGuard(stmt)) {
        result.push_back(
            when(unary(UnaryOp::Not, stmt.as<If>()->condition), {statement(Goto{End})}));
        continue;
      }
      const auto *const *own = llvm::find_if(preludes_, [&](const Prelude *prelude) {
        return stmt.as<Loop>() && stmt.as<Loop>()->index == prelude->loop->as<Loop>()->index;
      });
      if (own == preludes_.end()) {
        result.push_back(stmt);
        continue;
      }
      const LabelId done = ++labels_;
      llvm::append_range(
          result, replaceReturns((*own)->body, [&] { return Block{statement(Goto{done})}; }));
      result.push_back(stmt);
      result.push_back(statement(Label{done}));
    }
    result.push_back(statement(Return{}));
    return result;
  }

  static void addTemporaries(Prelude &prelude) {
    const LoopSite &site = siteOf(prelude);
    const auto declare = [&](const Variable *variable) {
      if (variable->bornAt >= site.begin && variable->bornAt < site.end &&
          !llvm::is_contained(prelude.locals, variable))
        prelude.locals.push_back(variable);
    };
    forEachStmt(prelude.body, [&](const Stmt &stmt) {
      if (const auto *loop = stmt.as<Loop>())
        declare(loop->index);
      forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
        if (const auto *named = expr->as<Ref>())
          declare(named->variable);
      });
    });
  }

  llvm::ArrayRef<const Prelude *> preludes_;
  LabelId labels_ = End;
};

} // namespace

Prelude withSurroundings(llvm::ArrayRef<const Prelude *> preludes) {
  return Joiner(preludes).join();
}

} // namespace quern::emit
