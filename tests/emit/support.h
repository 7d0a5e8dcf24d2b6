// Builds IR by hand, and runs printed Fortran.
#pragma once

#include "emit/fortran/emit.h"
#include "ir/build.h"

#include <gmock/gmock.h>

namespace quern::emit::test {

inline constexpr ir::Type Int32{ir::TypeKind::Integer, 4};
inline constexpr ir::Type Real32{ir::TypeKind::Real, 4};

ir::ExprPtr int32(std::int64_t value);
ir::ExprPtr string(const std::string &value);
ir::ExprPtr call(const std::string &name, ir::Type type, std::vector<ir::ExprPtr> arguments);
ir::Stmt callStmt(const std::string &name, std::vector<ir::ExprPtr> arguments);
ir::Stmt print(const std::string &format, std::vector<ir::ExprPtr> items);
ir::Stmt loop(const ir::Variable *index, ir::ExprPtr lower, ir::ExprPtr upper, ir::Block body);

class EmitTest : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  /// `extents` are upper bounds, from 1.
  ir::Variable *variable(const std::string &name, ir::Type type,
                         ir::StorageKind kind = ir::StorageKind::Automatic,
                         const std::vector<ir::ExprPtr> &extents = {});

  /// Compiles `text` as the file `name` with gfortran and returns all that the program prints, or
  /// else the compiler's messages.
  std::string run(const std::string &name, const std::string &text, const std::string &flags = "");
  /// The same with Flang, or nothing if that is not installed.
  std::optional<std::string> runWithFlang(const std::string &name, const std::string &text);

  ir::Pool pool;

private:
  std::string compileAndRun(const std::string &compiler, const std::string &name,
                            const std::string &text);

  std::string folder;
};

} // namespace quern::emit::test
