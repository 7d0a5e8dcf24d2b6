// Builds IR by hand, prints it into a C file, and runs that.
#pragma once

#include "emit/c/emit.h"
#include "ir/build.h"

#include <gmock/gmock.h>

namespace quern::emit::test {

inline constexpr ir::Type Int32{ir::TypeKind::Integer, 4};

ir::ExprPtr int32(std::int64_t value);
ir::ExprPtr value(const ir::ExprPtr &expr);
ir::ExprPtr address(const ir::ExprPtr &ref);
ir::Stmt print(const std::string &format, std::vector<ir::ExprPtr> items);
ir::Stmt callStmt(const std::string &name, std::vector<ir::ExprPtr> arguments);

class EmitCTest : public testing::Test {
protected:
  /// `extents` are counted from subscript 0.
  ir::Variable *variable(const std::string &name, ir::Type type,
                         ir::StorageKind kind = ir::StorageKind::Automatic,
                         const std::vector<ir::ExprPtr> &extents = {});
  ir::Variable *global(const std::string &name, ir::Type type,
                       const std::vector<ir::ExprPtr> &extents = {});
  ir::ExprPtr based(ir::Type type, ir::ExprPtr base, std::vector<ir::ExprPtr> subscripts = {},
                    std::vector<ir::ExprPtr> strides = {});
  ir::Procedure &add(const std::string &name, std::vector<const ir::Variable *> dummies,
                     ir::Block body);
  /// `loop` is text that stands once in the source.
  ir::Prelude &before(const std::string &loop, ir::Block body);

  /// Rewrites the source and runs it, from gcc as C89 and from Clang as C17. Returns what it
  /// prints, or else the compiler's messages.
  std::string run();
  /// Runs the statements as a new procedure, in a program that starts with `declarations`.
  std::string runBlock(ir::Block body, const std::string &declarations = "");

  ir::Source source{.path = "user.c", .language = ir::Language::C};
  ir::Edits edits;
  ir::Pool pool;
  std::deque<ir::Stmt> loops;
  std::string rewritten;
};

} // namespace quern::emit::test
