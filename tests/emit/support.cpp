#include "support.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <fstream>
#include <sstream>

namespace quern::emit::test {

using namespace ir;

ExprPtr int32(std::int64_t value) { return integer(value, Int32); }

ExprPtr string(const std::string &value) {
  return make({TypeKind::Character, static_cast<std::int64_t>(value.size())}, StringLiteral{value});
}

ExprPtr call(const std::string &name, Type type, std::vector<ExprPtr> arguments) {
  return make(type, Call{name, nullptr, std::move(arguments)});
}

Stmt callStmt(const std::string &name, std::vector<ExprPtr> arguments) {
  return statement(CallStmt{call(name, {}, std::move(arguments))});
}

Stmt print(const std::string &format, std::vector<ExprPtr> items) {
  return statement(Output{nullptr, string(format), std::move(items)});
}

Stmt loop(const Variable *index, ExprPtr lower, ExprPtr upper, Block body) {
  return statement(Loop{index, std::move(lower), std::move(upper), int32(1), std::move(body)});
}

void EmitTest::SetUp() {
  llvm::SmallString<128> path;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("quern-emit-test", path));
  folder = path.str();
}

void EmitTest::TearDown() { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder)); }

Variable *EmitTest::variable(const std::string &name, Type type, StorageKind kind,
                             const std::vector<ExprPtr> &extents) {
  Variable &made = pool.variables.emplace_back(Variable{name, type});
  made.storage = &pool.storages.emplace_back(Storage{kind});
  for (const ExprPtr &extent : extents)
    made.shape.push_back({int32(1), extent});
  return &made;
}

std::string EmitTest::run(const std::string &name, const std::string &text,
                          const std::string &flags) {
  return compileAndRun("gfortran -std=legacy -w " + flags, name, text);
}

std::optional<std::string> EmitTest::runWithFlang(const std::string &name,
                                                  const std::string &text) {
  if (!llvm::sys::findProgramByName("flang-22"))
    return std::nullopt;
  return compileAndRun("flang-22 -w", name, text);
}

std::string EmitTest::compileAndRun(const std::string &compiler, const std::string &name,
                                    const std::string &text) {
  std::ofstream(folder + "/" + name) << text;
  const std::string script =
      "cd \"$0\" && { " + compiler + " " + name + " -o program && ./program; } >output 2>&1";
  llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", script, folder});
  std::ostringstream output;
  output << std::ifstream(folder + "/output").rdbuf();
  return output.str();
}

} // namespace quern::emit::test
