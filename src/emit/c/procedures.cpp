#include "emit/c/procedures.h"

#include "emit/c/places.h"
#include "emit/c/statements.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::emit::c {
namespace {

using namespace ir;

constexpr std::int64_t CacheLine = 64;

/// Declares the locals of a scope, each after those that its bounds name.
class Declarer {
public:
  Declarer(Scope &scope, Lines &out) : scope_(scope), out_(out) {}

  /// A declaration may use further variables.
  void declareAll() {
    for (std::size_t known = 0; known < scope_.variables().size();) {
      const std::vector<const Variable *> variables = scope_.variables();
      for (; known < variables.size(); ++known)
        declare(*variables[known]);
    }
  }

private:
  void declare(const Variable &variable) {
    if (scope_.binding(variable) != Binding::Local || !declared_.insert(&variable).second)
      return;
    const StorageKind kind = variable.storage->kind;
    const bool isTable = kind == StorageKind::Static || kind == StorageKind::Constant;
    std::string text = scope_.use(variable).name;
    for (std::size_t dimension = variable.shape.size(); dimension-- > 0;)
      text += "[" + size(extentOf(variable, dimension, scope_)) + "]";
    text = declarator(scope_.unit.type(variable.type), isTable ? "const " + text : text);
    if (variable.type.kind == TypeKind::Other)
      text += variable.type.bytes < CacheLine ? " __attribute__((__aligned__(16)))"
                                              : " __attribute__((__aligned__(64)))";
    if (const ExprPtr value = scope_.entryValue(variable))
      text += " = " + printOnEntry(value);
    else if (isTable)
      text = "static " + text + " = " + table(variable);
    else if (scope_.isPrelude() && !variable.isArray() && variable.bornAt)
      text += variable.type.kind == TypeKind::Other ? " = {0}" : " = 0";
    out_.add(text + ";");
  }

  std::string printOnEntry(const ExprPtr &value) {
    forEachExpr(value, [&](const ExprPtr &part) {
      const auto *ref = part->as<Ref>();
      if (ref == nullptr || ref->base || scope_.binding(*ref->variable) != Binding::Local)
        return;
      const Variable &variable = *ref->variable;
      if (variable.storage->kind == StorageKind::Automatic && !scope_.entryValue(variable))
        scope_.unit.refuse("a bound that depends on " + variable.name + ", which is set later");
      if (variable.isArray() || variable.storage->kind != StorageKind::Constant)
        declare(variable);
    });
    return printAs(value, Int64, scope_);
  }

  std::string size(const ExprPtr &extent) {
    if (const auto known = constantValue(extent))
      return std::to_string(std::max<std::int64_t>(*known, 1));
    return printOnEntry(intrinsic(IntrinsicOp::Max, {extent, integer(1)}));
  }

  std::string table(const Variable &variable) {
    if (variable.initialUnknown ||
        (!variable.isArray() && scope_.use(variable).mayChange && variable.initial.empty()))
      return scope_.unit.refuse("the first value of " + variable.name);
    std::vector<std::string> values;
    values.reserve(variable.initial.size());
    for (const ExprPtr &value : variable.initial)
      values.push_back(printAs(value, variable.type, scope_));
    return "{" + (values.empty() ? "0" : llvm::join(values, ", ")) + "}";
  }

  Scope &scope_;
  Lines &out_;
  std::set<const Variable *> declared_;
};

/// Prints once in vain, so that the scope knows what the code uses.
void learn(llvm::ArrayRef<Stmt> body, const Exit &exit, Scope &scope) {
  Lines ignored;
  printBlock(body, exit, scope, ignored);
  Declarer(scope, ignored).declareAll();
  scope.settle();
}

/// Whether no other name in the procedure can reach the memory of a dummy.
bool isRestricted(const Variable &dummy, const Scope &scope) {
  return !scope.hasIndirection && !dummy.storage->escapes;
}

} // namespace

Function printProcedure(const Procedure &procedure, bool isLauncher, Unit &unit) {
  Scope scope(unit, procedure);
  scope.crossesRows = isLauncher;
  if (procedure.result != nullptr)
    scope.use(*procedure.result);
  learn(procedure.body, {}, scope);

  std::vector<std::string> types;
  std::vector<std::string> parameters;
  std::vector<std::string> copies;
  for (const Variable *dummy : procedure.dummies) {
    const bool isCopied = scope.isCopied(*dummy);
    const bool isUsed = llvm::is_contained(scope.variables(), dummy);
    const std::string name = isUsed ? scope.use(*dummy).name : scope.fresh(dummy->name);
    const std::string parameter = isCopied ? scope.fresh(name + "_at") : name;
    const bool isValue = scope.binding(*dummy) == Binding::Value;
    types.push_back(isValue ? unit.type(dummy->type)
                            : declarator(unit.accessType(dummy->type), "*"));
    const bool restricts =
        !isValue && !isCopied && isUsed && !isLauncher && isRestricted(*dummy, scope);
    parameters.push_back(
        declarator(types.back(), restricts ? "__restrict__ " + parameter : parameter));
    if (isCopied)
      copies.push_back(declarator(unit.type(dummy->type), name) + " = *" + parameter + ";");
  }
  const std::string head =
      "static " + declarator(procedure.result ? unit.type(procedure.result->type) : "void",
                             unit.nameOf(procedure));
  const auto list = [](const std::vector<std::string> &items) {
    return "(" + (items.empty() ? "void" : llvm::join(items, ", ")) + ")";
  };

  Lines out;
  if (!procedure.comment.empty())
    out.comment(procedure.comment);
  out.locate(procedure.location);
  out.open(head + list(parameters));
  for (const std::string &copy : copies)
    out.add(copy);
  Declarer(scope, out).declareAll();
  const Exit exit{procedure.result ? "return " + scope.use(*procedure.result).name + ";"
                                   : "return;"};
  printBlock(procedure.body, exit, scope, out);
  if (procedure.result && (procedure.body.empty() || !procedure.body.back().as<Return>()))
    out.add(exit.leave);
  out.close();
  // Inlined, a launcher would meet the user's accesses, whose types may differ from its own.
  return {head + list(types) + (isLauncher ? " __attribute__((__noinline__));" : ";"), out.text()};
}

void printPrelude(const Prelude &prelude, const std::string &skip, Unit &unit, Lines &out) {
  const LoopSite &site = *prelude.loop->as<Loop>()->site;
  Block body = site.before;
  llvm::append_range(body, prelude.body);
  const Exit exit{"goto " + skip + ";", site.after};
  Scope scope(unit, prelude);
  scope.crossesRows = true;
  learn(body, exit, scope);
  // No jump may enter the scope of an array of variable length, so the locals end before the label.
  const bool declares = !scope.variables().empty();
  if (declares)
    out.open("");
  Declarer(scope, out).declareAll();
  printBlock(body, exit, scope, out);
  if (declares)
    out.close();
}

} // namespace quern::emit::c
