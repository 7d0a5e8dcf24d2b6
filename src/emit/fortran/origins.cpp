#include "emit/fortran/origins.h"

#include "emit/fortran/expressions.h"
#include "ir/build.h"
#include "ir/tables.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::emit {

std::string Origins::reference(const ir::Ref &ref) {
  const ir::Origin &origin = *ref.variable->origin;
  std::string text = expand(origin.text, ref);
  if (!ref.subscripts.empty() && !llvm::is_contained(origin.text, '@'))
    text += "(" + printList(ref.subscripts, Need::Value, scope) + ")";
  return text;
}

void Origins::addPreconditions(const ir::ExprPtr &expr, std::vector<std::string> &conditions) {
  for (const ir::ExprPtr &operand : ir::operands(*expr))
    addPreconditions(operand, conditions);
  const auto *ref = expr->as<ir::Ref>();
  if (ref == nullptr || !ref->variable->origin)
    return;
  for (const ir::ExprPtr &operand : ir::subscriptsOf(*ref->variable->origin))
    addPreconditions(operand, conditions);
  for (const std::string &condition : ref->variable->origin->preconditions)
    if (std::string text = expand(condition, {ref->variable});
        !llvm::is_contained(conditions, text))
      conditions.push_back(std::move(text));
}

void Origins::printImports(LineWriter &out) const {
  for (const auto &[imported, name] : imports)
    out.statement("use " + imported.first + ", only: " + name + " => " + imported.second);
}

std::string Origins::expand(llvm::StringRef text, const ir::Ref &ref) {
  const ir::Variable &variable = *ref.variable;
  std::string result;
  while (!text.empty()) {
    const char mark = text.front();
    text = text.drop_front();
    std::size_t number = 0;
    if (mark == '{') {
      const auto [name, rest] = text.split('}');
      result += root(variable, name);
      text = rest;
    } else if (mark == '$' && (result.empty() || !llvm::isAlnum(result.back()))) {
      const llvm::StringRef name = text.take_until([](char c) { return c == '('; });
      result += scope.intrinsic(name);
      text = text.drop_front(name.size());
    } else if (mark == '[') {
      const auto [cast, rest] = text.split(']');
      const bool isTest = result.empty() && rest.empty();
      result += downcast(cast, ref, isTest);
      text = rest;
    } else if (mark == '&') {
      text = text.split(';').second;
    } else if (mark == '?') {
      result += scope.external("quern_readable", {ir::Int64});
    } else if (mark == '#' && !text.consumeInteger(10, number)) {
      result += printExpr(variable.origin->operands.at(number - 1), Need::Value, scope);
    } else if (mark == '@' && !text.consumeInteger(10, number)) {
      const std::size_t dimension = variable.shape.size() - number;
      result += printExpr(ref.subscripts.empty() ? variable.shape.at(dimension).lower
                                                 : ref.subscripts.at(dimension),
                          Need::Value, scope);
    } else {
      result += mark;
    }
  }
  return result;
}

std::string Origins::root(const ir::Variable &variable, llvm::StringRef name) {
  const ir::Origin &origin = *variable.origin;
  if (origin.module.empty() || host == nullptr || llvm::is_contained(host->variables, &variable))
    return name.str();
  return import(origin.module, origin.imported);
}

std::string Origins::downcast(llvm::StringRef cast, const ir::Ref &ref, bool isTest) {
  const auto [module, rest] = cast.split(':');
  const auto [type, text] = rest.split(':');
  const std::string object = expand(text, ref);
  std::string &alias = aliases[{object, type.str()}];
  for (std::size_t number = aliases.size(); alias.empty() || taken.contains(alias); ++number)
    alias = "q_object" + std::to_string(number);
  scope.reserve(alias);
  if (!isTest)
    return alias;
  return "select type (" + alias + " => " + object + ")\nclass is (" +
         (module.empty() ? type.str() : import(module.str(), type.str())) + ")";
}

bool Origins::printTest(const std::string &condition, const std::string &construct,
                        LineWriter &out) {
  const auto [select, guard] = llvm::StringRef(condition).split('\n');
  if (guard.empty()) {
    out.statement("if (.not. " + condition + ") exit " + construct);
    return false;
  }
  out.statement(select.str());
  out.statement("class default");
  out.indent();
  out.statement("exit " + construct);
  out.outdent();
  out.statement(guard.str());
  out.indent();
  return true;
}

std::string Origins::import(const std::string &module, const std::string &name) {
  std::string &local = imports[{module, name}];
  for (std::size_t number = imports.size(); local.empty() || taken.contains(local); ++number)
    local = "q_" + name.substr(0, MaxNameLength / 2) + "_" + std::to_string(number);
  scope.reserve(local);
  return local;
}

} // namespace quern::emit
