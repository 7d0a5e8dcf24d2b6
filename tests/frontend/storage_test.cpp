#include "fixture.h"

namespace quern::test {
namespace {

using Storage = Frontend;

constexpr const char *Locals = R"(
subroutine plain(n)
  real(8) small(8192), large(8193), sized(n)
  call use(small, large, sized, k)
end
recursive subroutine again
  real(8) large(8193), tied(8193)
  equivalence (tied, t)
  call use(large, tied)
end)";

TEST_F(Storage, OfLocalsDependsOnTheirSize) {
  readFree(Locals);
  EXPECT_EQ(declaration("small", "plain"), "r8(1:8192) automatic");
  EXPECT_EQ(declaration("large", "plain"), "r8(1:8193) static");
  EXPECT_EQ(declaration("sized", "plain"), "r8(1:n) automatic");
  EXPECT_EQ(declaration("large", "again"), "r8(1:8193) automatic");
  EXPECT_EQ(declaration("tied", "again"), "r8(1:8193) static");
}

TEST_F(Storage, IsStaticWithoutAutomaticVariables) {
  add("a.f90", Locals).stackVariableLimit = -1;
  readAll();
  EXPECT_EQ(declaration("k", "plain"), "i4 static");
  EXPECT_EQ(declaration("sized", "plain"), "r8(1:n) automatic");
  EXPECT_EQ(declaration("large", "again"), "r8(1:8193) automatic");
}

TEST_F(Storage, IsStaticIfSavedOrInitialised) {
  readFree("function f(a, n)\ndimension a(0:n, *), k(3)\nsave x\nequivalence (x, y)\n"
           "data k /2*1, 3/, z /0.1/\nf = y + z + k(1)\nend");
  EXPECT_EQ(declaration("a", "f"), "r4(0:n)(1:*) dummy");
  EXPECT_EQ(declaration("f", "f"), "r4 automatic");
  EXPECT_EQ(declaration("y", "f"), "r4 static");
  EXPECT_EQ(declaration("z", "f"), "r4 static = 0.1_4");
  EXPECT_EQ(declaration("k", "f"), "i4(1:3) static = 1,1,3");
}

TEST_F(Storage, InCommonIsPaddedAsGfortranPadsIt) {
  readFree("real(8) d, e\ncharacter(3) s\ncommon /c/ i, r(2), s, e\nequivalence (r, d)\n"
           "print *, i, r(1), d, s, e\nend\n"
           "subroutine other\ncommon /c/ a(100)\na(1) = 0\nend");
  EXPECT_EQ(declaration("r"), "r4(1:2) common c+8");
  EXPECT_EQ(declaration("d"), "r8 common c+8");
  EXPECT_EQ(declaration("s"), "c3 common c+16");
  EXPECT_EQ(declaration("e"), "r8 common c+24");
  EXPECT_EQ(variable("i").storage, variable("a", "other").storage);
  EXPECT_EQ(variable("i").storage->bytes, 400);
}

TEST_F(Storage, IsSharedByEquivalence) {
  readFree("real a(2, 3), b(0:9)\nequivalence (a(1, 2), b(5)), (b(9), x)\ncall use(a, b, x)\nend");
  EXPECT_EQ(declaration("a"), "r4(1:2)(1:3) static+12");
  EXPECT_EQ(declaration("b"), "r4(0:9) static");
  EXPECT_EQ(declaration("x"), "r4 static+36");
  EXPECT_EQ(variable("a").storage, variable("x").storage);
}

TEST_F(Storage, TakesInitialValuesFromBlockData) {
  add("a.f90", "common /c/ i, j, x\nprint *, i, j, x\nend");
  add("b.f90", "block data\ncommon /c/ k, l, m\ndata k /7/, m /1/\nend");
  readAll();
  EXPECT_EQ(declaration("i"), "i4 common c = 7");
  EXPECT_EQ(declaration("j"), "i4 common c+4");
  EXPECT_EQ(declaration("x"), "r4 common c+8 = ?");
}

TEST_F(Storage, OfRealConstantsKeepsTheirExpressions) {
  readFree("parameter (n = 2 * 3, pi = 4 * atan(1.), tau = 2 * pi)\n"
           "real, parameter :: t(2) = sin([1., 2.])\ndata x /pi/\nprint *, n, tau, t(1), x\nend");
  EXPECT_EQ(declaration("n"), "i4 constant = 6");
  EXPECT_EQ(declaration("tau"), "r4 constant = [2*pi]");
  EXPECT_EQ(declaration("pi"), "r4 constant = [4*atan(1._4)]");
  EXPECT_EQ(declaration("t"), "r4(1:2) constant = ? <a constant whose exact value is not known>");
  EXPECT_EQ(declaration("x"), "r4 static = ?");
}

TEST_F(Storage, OfAModuleIsSharedAcrossFiles) {
  add("main.f90", "use m, only: b => a, tau\nb(1) = tau\nend");
  add("m.f90", "module m\nreal a(5)\nparameter (pi = acos(-1.), tau = 2 * pi)\ncontains\n"
               "subroutine s\na(2) = 0\nend subroutine\nend module");
  readAll();
  EXPECT_EQ(declaration("b"), "r4(1:5) module");
  EXPECT_EQ(declaration("tau"), "r4 constant = [2*(acos(-1._4))]");
  EXPECT_EQ(variable("b").storage, variable("a", "s").storage);
  EXPECT_EQ(variable("b").storage->name, "__m_MOD_a");
}

TEST_F(Storage, EscapesIfItCanBeReachedWithoutItsName) {
  readFree("target t\nnamelist /g/ n\nprint *, t, n, h, p, q\ni = loc(p)\n"
           "contains\nsubroutine inner\nh = 1\nend subroutine\nend");
  for (const char *name : {"t", "n", "h", "p"})
    EXPECT_TRUE(variable(name).storage->escapes) << name;
  EXPECT_FALSE(variable("q").storage->escapes);
  EXPECT_EQ(&variable("h"), &variable("h", "inner"));
}

TEST_F(Storage, BehindADescriptorHasAnOrigin) {
  readFree("subroutine s(a, o)\nreal a(:)\noptional o\nreal, pointer :: p\nvolatile v\n"
           "real, allocatable :: b(:)\nb(1) = a(1) + o + p + v\nend");
  for (const char *name : {"a", "o", "p", "b"})
    EXPECT_TRUE(variable(name, "s").origin.has_value()) << name;
  EXPECT_EQ(variable("p", "s").storage->owner, nullptr);
  EXPECT_NE(variable("v", "s").unmodelled, "");
  EXPECT_TRUE(procedure("s").isReshaped);
  EXPECT_EQ(body("s"), "b(1)=[[[a(1)+o]+p]+v];");
}

} // namespace
} // namespace quern::test
