#include "fixture.h"

#include <filesystem>
#include <fstream>

namespace quern::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using Files = Frontend;

TEST_F(Files, LocationsFollowLineMarkers) {
  readFree("x = 1\n# 7 \"inner.h\" 1\n\ny = &\n# 20 \"inner.h\"\n  2\n# 3 \"a.f90\" 2\nz = 3\nend");
  std::vector<std::string> places;
  for (const ir::Stmt &stmt : procedure("main").body)
    places.push_back(*stmt.location.file + ":" + std::to_string(stmt.location.line));
  EXPECT_THAT(places, ElementsAre("a.f90:1", "inner.h:8", "a.f90:3"));
}

TEST_F(Files, FixedFormStopsAtTheMargin) {
  const std::string wide = "      x = 1" + std::string(61, ' ') + "+ 2\n";
  add("a.f", wide + "\tx = 1" + std::string(61, ' ') + "+ 2\r\n\ty =\r\n\t1 3\r\n      end");
  add("b.f", "      subroutine s\n" + wide + "      end").fixedColumns = 0;
  readAll();
  EXPECT_EQ(body(), "x=1; x=1; y=3;");
  EXPECT_EQ(body("s"), "x=[1+2];");
}

TEST_F(Files, WithErrorsAddNothing) {
  add("syntax.f90", "subroutine a\nx = = 1\nend");
  add("meaning.f90", "subroutine b\nend\nsubroutine c\nimplicit none\nx = 1\nend");
  add("label.f90", "subroutine d\ngoto 1\nend");
  add("user.f90", "use absent\nend");
  add("empty.f90", "");
  EXPECT_THAT(read(), ElementsAre(StartsWith("syntax.f90:2: "), StartsWith("meaning.f90:5: "),
                                  StartsWith("label.f90:2: "),
                                  "the module 'absent' is in no file that could be read"));
  EXPECT_TRUE(program.procedures.empty());
}

TEST_F(Files, MayBreakRulesThatGfortranDoesNotEnforce) {
  add("a.f90", "use m\nk = 1\nend");
  add("b.f90", "module m\ninteger k\nend module\nsubroutine s\ncommon a(1), b(5)\n"
               "data i /X'00FF'/\na(2) = sin(a(3))\ncall t(1)\ncall t(1.0, 2)\nj = 4habcd\nend");
  readAll();
  EXPECT_EQ(body("s"), "a(2)=sin(a(3)); ?t(1); ?t(1.0_4,2); "
                       "opaque<an assignment between unlike types> reads(j) writes(j);");
  EXPECT_EQ(declaration("k"), "i4 module");
}

TEST_F(Files, AreReadInTheOrderOfTheirModules) {
  add("a.f90", "use b\nuse ieee_arithmetic\nuse iso_fortran_env\nx = c + output_unit\nend");
  add("s.f90", "submodule (c0) body\ncontains\nmodule subroutine s\nend subroutine\nend submodule");
  add("b.f90", "module b\nuse c0\nend module");
  add("c.f90", "module c0\nreal c\ninterface\nmodule subroutine s\nend subroutine\n"
               "end interface\nend module");
  readAll();
  EXPECT_EQ(body(), "x=[c+output_unit];");
  EXPECT_EQ(procedure("s").symbol, "__c0_MOD_s");
}

TEST_F(Files, ThatDefineOneModuleAreAllRefused) {
  add("a.f90", "module m\ninteger, parameter :: n = 1\nend module");
  add("b.f90", "module m\ninteger, parameter :: n = 2\nend module");
  add("c.f90", "use m\nend");
  EXPECT_EQ(read().size(), 3U);
}

TEST_F(Files, InTheWorkingFolderAreIgnored) {
  const std::filesystem::path stray = "stray_module.mod";
  std::ofstream(stray) << "not Flang's";
  add("a.f90", "module stray_module\nreal x\nend module");
  add("b.f90", "use stray_module\nx = 1\nend");
  readAll();
  std::filesystem::remove(stray);
}

} // namespace
} // namespace quern::test
