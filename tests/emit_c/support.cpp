#include "support.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <filesystem>
#include <fstream>

namespace quern::emit::test {

using namespace ir;

ExprPtr int32(std::int64_t value) { return integer(value, Int32); }

ExprPtr value(const ExprPtr &expr) { return unary(UnaryOp::Parentheses, expr); }

ExprPtr address(const ExprPtr &ref) { return make(Pointer, Unary{UnaryOp::Address, ref}); }

Stmt print(const std::string &format, std::vector<ExprPtr> items) {
  items.insert(items.begin(), make(Pointer, StringLiteral{format}));
  return statement(Output{.items = std::move(items), .routine = "printf"});
}

Stmt callStmt(const std::string &name, std::vector<ExprPtr> arguments) {
  return statement(CallStmt{make({}, Call{name, nullptr, std::move(arguments)})});
}

Variable *EmitCTest::variable(const std::string &name, Type type, StorageKind kind,
                              const std::vector<ExprPtr> &extents) {
  Variable &result = pool.variables.emplace_back(
      Variable{name, type, {}, &pool.storages.emplace_back(Storage{kind})});
  for (const ExprPtr &extent : extents)
    result.shape.push_back(
        {integer(0),
         extent ? binary(BinaryOp::Subtract, extent, integer(1, extent->type)) : extent});
  return &result;
}

Variable *EmitCTest::global(const std::string &name, Type type,
                            const std::vector<ExprPtr> &extents) {
  Variable *result = variable(name, type, StorageKind::Common, extents);
  result->storage->name = name;
  result->storage->source = &source;
  return result;
}

ExprPtr EmitCTest::based(Type type, ExprPtr base, std::vector<ExprPtr> subscripts,
                         std::vector<ExprPtr> strides) {
  return make(type, Ref{variable("pointee", type, StorageKind::Pointee), std::move(subscripts),
                        std::move(base), std::move(strides)});
}

Procedure &EmitCTest::add(const std::string &name, std::vector<const Variable *> dummies,
                          Block body) {
  Procedure &procedure = pool.procedures.emplace_back(
      Procedure{.name = name, .dummies = std::move(dummies), .body = std::move(body)});
  edits.added.push_back(&procedure);
  return procedure;
}

Prelude &EmitCTest::before(const std::string &loop, Block body) {
  const std::size_t begin = source.text.find(loop);
  EXPECT_NE(begin, std::string::npos);
  loops.push_back(statement(Loop{.site = LoopSite{begin, begin + loop.size()}}));
  return edits.preludes.emplace_back(Prelude{.loop = &loops.back(), .body = std::move(body)});
}

std::string EmitCTest::run() {
  rewritten = rewriteC(source, edits);
  llvm::SmallString<128> unique;
  EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("quern-emit", unique));
  const std::filesystem::path folder = unique.c_str();
  std::ofstream(folder / "text.i") << rewritten;
  const auto runWith = [&](const std::string &compiler) {
    const std::string script =
        "cd \"$0\" && (" + compiler +
        " -O2 -w text.i -lm -o program && timeout 20 ./program) >output 2>&1";
    llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", script, unique});
    return (*llvm::MemoryBuffer::getFile((folder / "output").string()))->getBuffer().str();
  };
  std::string output = runWith("gcc -std=c89");
  if (output.find("error") == std::string::npos)
    EXPECT_EQ(runWith(QUERN_CLANG " -std=c17"), output) << rewritten;
  std::filesystem::remove_all(folder);
  return output;
}

std::string EmitCTest::runBlock(Block body, const std::string &declarations) {
  source.text = declarations + "\nint main(void) { for (; 0;); return 0; }\n";
  add("quern_test", {}, std::move(body));
  before("for (; 0;);", {callStmt("quern_test", {})});
  return run();
}

} // namespace quern::emit::test
