// Prints each prelude as a BLOCK construct before its loop:
//
//         block
//           integer(8), external :: quern_run
//           if (quern_run(...) /= 0) goto 90001
//         end block
//         do 10 i = 1, n
//      10 a(i) = 0
//   90001 continue
#include "emit/fortran/emit.h"

#include "emit/fortran/declarations.h"
#include "emit/fortran/expressions.h"
#include "emit/fortran/origins.h"
#include "emit/fortran/splicer.h"
#include "emit/fortran/statements.h"
#include "emit/fortran/surroundings.h"
#include "ir/variables.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::emit {
namespace {

using namespace ir;

/// Everything in a file that looks like a name or a label, in comments and strings too.
class Vocabulary {
public:
  explicit Vocabulary(const Source &source) {
    const auto inWord = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    for (llvm::StringRef rest = source.text; !rest.empty();) {
      rest = rest.drop_until(inWord);
      const llvm::StringRef word = rest.take_while(inWord);
      words.insert(word.ltrim('0').lower());
      rest = rest.drop_front(word.size());
    }
    if (source.fixedForm)
      for (const llvm::StringRef line : llvm::split(source.text, '\n'))
        addFixedFormLabel(line);
  }

  [[nodiscard]] const llvm::StringSet<> &all() const { return words; }

  std::string freshLabel() {
    constexpr int MaxLabel = 99999;
    do
      lastLabel = (lastLabel % MaxLabel) + 1;
    while (!words.insert(std::to_string(lastLabel)).second);
    return std::to_string(lastLabel);
  }

  std::string freshConstructName() {
    std::string name;
    do
      name = "quern_" + std::to_string(++lastConstruct);
    while (!words.insert(name).second);
    return name;
  }

private:
  /// Blanks may stand between its digits.
  void addFixedFormLabel(llvm::StringRef line) {
    std::string digits;
    llvm::copy_if(line.take_front(FixedMargin - 1), std::back_inserter(digits), llvm::isDigit);
    words.insert(llvm::StringRef(digits).ltrim('0'));
  }

  llvm::StringSet<> words;
  int lastLabel = 90000;
  int lastConstruct = 0;
};

bool hasReturn(const Stmt &stmt) {
  bool found = false;
  forEachStmt(stmt, [&](const Stmt &inner) { found |= inner.as<Return>() != nullptr; });
  return found;
}

bool hasReturnInLoop(const Block &block) {
  bool found = false;
  forEachStmt(block, [&](const Stmt &stmt) {
    found |= (stmt.as<Loop>() != nullptr || stmt.as<While>() != nullptr) && hasReturn(stmt);
  });
  return found;
}

class PreludePrinter {
public:
  PreludePrinter(const Prelude &prelude, Vocabulary &vocabulary)
      : prelude(prelude), origins(prelude.host, vocabulary.all(), scope) {
    scope.newLabel = [&vocabulary] { return vocabulary.freshLabel(); };
    scope.reach = [this](const Ref &ref) { return origins.reference(ref); };
    LineWriter draft;
    printGuarded(prelude.body, {}, metByLoop(), draft);
    if (hasPreconditions)
      name = vocabulary.freshConstructName();
    for (const Variable *variable : inDependencyOrder(prelude.locals)) {
      if (isLocal(variable)) {
        locals.push_back(variable);
        declareVariable(*variable, false, scope, draft);
      }
    }
    for (const Variable *variable : scope.variables()) {
      if (isLocal(variable))
        continue;
      scope.reserve(variable->name);
      if (mayBeUndeclared(*variable))
        undeclared.push_back(variable->name);
      if (scope.intrinsics().contains(llvm::StringRef(variable->name).lower()))
        hidden.push_back(variable);
    }
    for (const Variable *variable : llvm::concat<const Variable *const>(locals, hidden))
      scope.rename(variable, vocabulary.all());
  }

  void print(llvm::StringRef leave, LineWriter &out) {
    // These must be named ahead of the BLOCK.
    if (!undeclared.empty())
      out.statement("if (.false.) print *, " + llvm::join(undeclared, ", "));
    for (const Variable *variable : hidden)
      out.statement("associate (" + scope.variable(variable) + " => " + variable->name + ")");
    out.statement(name.empty() ? "block" : name + ": block");
    out.indent();
    origins.printImports(out);
    declareProcedures(scope, isExternal, out);
    for (const Variable *variable : locals)
      declareVariable(*variable, false, scope, out);
    printGuarded(prelude.body, leave, metByLoop(), out);
    out.outdent();
    out.statement(name.empty() ? "end block" : "end block " + name);
    for (std::size_t i = 0; i < hidden.size(); ++i)
      out.statement("end associate");
  }

private:
  /// The preconditions of the scalars in the loop's bounds, which it reads whatever happens.
  std::vector<std::string> metByLoop() {
    std::vector<std::string> met;
    const std::function<void(const ExprPtr &)> visit = [&](const ExprPtr &expr) {
      const auto *ref = expr->as<Ref>();
      if (ref != nullptr && !ref->variable->isArray() && ref->variable->storage->escapes)
        origins.addPreconditions(expr, met);
      else if (expr->as<Unary>() != nullptr || expr->as<Binary>() != nullptr)
        llvm::for_each(operands(*expr), visit);
    };
    if (prelude.loop->as<Loop>()->site->before.empty())
      llvm::for_each(operands(*prelude.loop), visit);
    return met;
  }

  /// Whether the loop can still run from its start after `stmt`.
  [[nodiscard]] bool isHarmless(const Stmt &stmt) const {
    if (const auto *assign = stmt.as<Assign>())
      return isLocal(assign->target->as<Ref>()->variable) && !hasCall(assign->value);
    if (const auto *call = stmt.as<CallStmt>())
      return call->call->as<Call>()->arguments.empty();
    return stmt.as<Comment>() != nullptr;
  }

  /// Tests each precondition as late as it can, so that a small loop skips most.
  void printGuarded(const Block &block, llvm::StringRef leave, std::vector<std::string> met,
                    LineWriter &out) {
    int selections = 0;
    for (llvm::ArrayRef rest(block); !rest.empty(); rest = rest.drop_front()) {
      const Stmt &stmt = rest.front();
      const auto *gate = stmt.as<If>();
      const bool descends = rest.size() == 1 && gate != nullptr && gate->otherwise.empty() &&
                            !hasCall(gate->condition) && hasOrigin(gate->then);
      const std::size_t known = met.size();
      const auto add = [&](const Stmt &part) {
        for (const ExprPtr &operand : operands(part))
          origins.addPreconditions(operand, met);
      };
      if (descends || isHarmless(stmt))
        add(stmt);
      else
        forEachStmt(rest, add);
      hasPreconditions |= met.size() > known;
      for (const std::string &condition : llvm::drop_begin(met, known))
        selections += static_cast<int>(Origins::printTest(condition, name, out));
      if (!descends) {
        printBlock({stmt}, leave, scope, out);
        continue;
      }
      out.statement("if (" + printExpr(gate->condition, Need::Value, scope) + ") then");
      out.indent();
      printGuarded(gate->then, leave, met, out);
      out.outdent();
      out.statement("end if");
    }
    for (; selections > 0; --selections) {
      out.outdent();
      out.statement("end select");
    }
  }

  static bool hasOrigin(const Block &block) {
    bool found = false;
    forEachStmt(block, [&](const Stmt &stmt) {
      forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
        found |= expr->as<Ref>() != nullptr && expr->as<Ref>()->variable->origin;
      });
    });
    return found;
  }

  static bool isExternal(const std::string & /*name*/, const Scope::External &external) {
    return external.target == nullptr || external.target->kind == ProcedureKind::External;
  }

  [[nodiscard]] bool isLocal(const Variable *variable) const {
    return llvm::is_contained(prelude.locals, variable);
  }

  const Prelude &prelude;
  Scope scope;
  Origins origins;
  /// That of the BLOCK construct, if a precondition may leave it.
  std::string name;
  bool hasPreconditions = false;
  std::vector<const Variable *> locals;
  /// The host's variables that the prelude may be the first to name.
  std::vector<std::string> undeclared;
  /// The host's variables that have the name of an intrinsic that the prelude uses.
  std::vector<const Variable *> hidden;
};

/// At one offset, the end of a loop comes before the start of the next.
enum class Side : std::uint8_t { AfterLoop, BeforeLoop };
using Insertions = std::map<std::pair<std::size_t, Side>, std::string>;

void addInsertions(const Prelude &prelude, const Splicer &splicer, Vocabulary &vocabulary,
                   Insertions &insertions) {
  const LoopSite &site = *prelude.loop->as<Loop>()->site;
  const Layout layout = splicer.layoutAt(site.begin);
  PreludePrinter printer(prelude, vocabulary);
  LineWriter before(layout);
  if (llvm::none_of(prelude.body, hasReturn) ||
      (site.sharesEnd && !hasReturnInLoop(prelude.body))) {
    printer.print("cycle", before);
  } else if (site.sharesEnd) {
    // A CYCLE in place of the Return would belong to a loop of the prelude's.
    const std::string skip = vocabulary.freshLabel();
    const std::string run = vocabulary.freshLabel();
    printer.print("goto " + skip, before);
    before.statement("goto " + run);
    before.statement("cycle", skip);
    before.statement("continue", run);
  } else {
    const std::string skip = vocabulary.freshLabel();
    printer.print("goto " + skip, before);
    LineWriter after(layout);
    after.statement("continue", skip);
    insertions[{site.end, Side::AfterLoop}] += after.text();
  }
  insertions[{site.begin, Side::BeforeLoop}] += before.text();
}

} // namespace

std::string insertPreludes(const Source &source, const std::vector<Prelude> &preludes) {
  Splicer splicer(source);
  Vocabulary vocabulary(source);
  Insertions insertions;
  // Of two sites that start together, the longer comes first.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const Prelude *>> bySite;
  for (const Prelude &prelude : preludes) {
    const LoopSite &site = *prelude.loop->as<Loop>()->site;
    bySite[{site.begin, source.text.size() - site.end}].push_back(&prelude);
  }
  for (const auto &[begin, together] : bySite)
    addInsertions(withSurroundings(together), splicer, vocabulary, insertions);
  for (const auto &[place, lines] : insertions) {
    if (place.second == Side::BeforeLoop)
      splicer.insertBefore(place.first, lines);
    else
      splicer.insertAfter(place.first, lines);
  }
  return std::move(splicer).finish();
}

} // namespace quern::emit
