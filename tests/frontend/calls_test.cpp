#include "fixture.h"

namespace quern::test {
namespace {

using Calls = Frontend;

TEST_F(Calls, ResolveAcrossFiles) {
  add("a.f90", "real a(3)\ncall s(a, a(2), (x), f(x))\ncall missing\nend");
  add("b.f90", "subroutine s(a, b, c, d)\nend\nfunction f(x)\nf = x\nend");
  readAll();
  EXPECT_EQ(body(), "@s(a,a(2),(x),@f(x)); ?missing();");
  EXPECT_EQ(procedure("s").symbol, "s_");
  EXPECT_FALSE(procedure("s").escapes);
}

TEST_F(Calls, ThatDisagreeWithTheirTargetLetItEscape) {
  add("a.f90", "call s(1, 2)\nx = f(x)\ncall twice\nend\nsubroutine twice\nend");
  add("b.f90", "subroutine s(i)\nend\nreal(8) function f(x)\nf = x\nend\nsubroutine twice\nend");
  readAll();
  EXPECT_EQ(body(), "?s(1,2); x=?f(x); ?twice();");
  for (const char *name : {"s", "f", "twice"})
    EXPECT_TRUE(procedure(name).escapes) << name;
}

TEST_F(Calls, ResolveGenericNamesAndOperators) {
  readFree(R"(
module m
  interface put
    module procedure put_integer, put_real
  end interface
  interface operator(==)
    module procedure same
  end interface
contains
  subroutine put_integer(i)
  end subroutine
  subroutine put_real(x)
  end subroutine
  logical function same(a, b)
    logical, intent(in) :: a, b
    same = a .eqv. b
  end function
end module
use m
logical l
call put(x)
l = l == l
end)");
  EXPECT_EQ(body(), "@put_real(x); l=@same(l,l);");
  EXPECT_EQ(procedure("put_real").symbol, "__m_MOD_put_real");
  EXPECT_TRUE(procedure("same").escapes);
}

TEST_F(Calls, OfImpureIntrinsicsAreNeverPure) {
  readFree("x = getpid()\ncall cpu_time(t)\nend");
  EXPECT_EQ(body(), "opaque<a call of the intrinsic getpid> reads(x,?getpid) writes(x); "
                    "cpu_time(t);");
}

TEST_F(Calls, OfGnuIntrinsicsNeedNoDeclaration) {
  readFree("implicit none\ninteger n\nn = iargc()\nn = 2\nend");
  EXPECT_THAT(body(), testing::EndsWith("writes(n); n=2;"));
}

TEST_F(Calls, ReachANamesakeOfAnIntrinsicOnlyIfItIsDeclared) {
  readFree("subroutine hidden\nx = dsind(1d0)\nend\n"
           "subroutine declared\nexternal dsind\nx = dsind(1d0)\ncall scale(x)\nend\n"
           "function dsind(d)\nreal(8) d\ndsind = d\nend\nsubroutine scale(x)\nend");
  EXPECT_EQ(body("hidden"), "opaque<a call of the intrinsic dsind> reads(x,@dsind) writes(x);");
  EXPECT_EQ(body("declared"), "x=@dsind(1e0_8); @scale(x);");
}

TEST_F(Calls, ThatDoMoreThanPassAddressesAreOpaque) {
  readFree("subroutine s(p, a)\nreal a(9)\ncall p(x)\ncall t(a(2:n:2))\ncall t(%val(i))\n"
           "call t(*10)\n10 end");
  EXPECT_EQ(body("s"), "@p((p),x); "
                       "opaque<a call with a section that is not contiguous> reads(a,n,?t) "
                       "writes(a); "
                       "opaque<a call with %VAL or %REF> reads(i,?t) writes(i); "
                       "q_value=?t(); if [q_value==1] {goto L10;} L10:");
  EXPECT_EQ(procedure("s").unmodelled, "");
  EXPECT_EQ(procedure("s").dummies.size(), 2U);
}

TEST_F(Calls, PassOnlyTheComponentsAndBoundsThatAreUsed) {
  readFree(R"(module m
type t
  real x, unused
  real, allocatable :: a(:)
end type
contains
subroutine outer(s)
  type(t) s
  call inner(s)
end subroutine
subroutine inner(s)
  type(t) s
  s%a(1) = s%x
end subroutine
end module)");
  EXPECT_TRUE(procedure("inner").isReshaped);
  EXPECT_EQ(body("outer"), "@inner(s%a,(s%a_lbound1),(s%a_ubound1),s%x);");
  EXPECT_EQ(procedure("outer").dummies.size(), 4U);
}

TEST_F(Calls, OfAnEntryPickItsPartOfTheBody) {
  readFree("call e(1)\nend\nsubroutine s\nn = 5\nentry e(m)\nk = m\nend");
  EXPECT_EQ(body(), "@e(1);");
  EXPECT_EQ(body("e"), "@s(1,m);");
}

TEST_F(Calls, OfAnEntryWithADescriptorHaveNoTarget) {
  readFree("call e\nend\nsubroutine s(a)\nreal a(:)\nn = 5\nentry e\nk = 1\nend");
  EXPECT_EQ(body(), "?e();");
  EXPECT_EQ(body("s"), "opaque<an ENTRY statement> reads() writes() L100000; n=5; L100000: k=1;");
  EXPECT_EQ(procedure("s").frozen, "an ENTRY statement");
  EXPECT_TRUE(procedure("s").escapes);
}

TEST_F(Calls, InDeclarationsLetTheCalleeEscape) {
  readFree("module m\ncontains\npure integer function f(n)\nintent(in) n\nf = n\nend function\n"
           "subroutine s(n) bind(c, name='Work')\nreal a(f(n))\nend subroutine\nend module");
  EXPECT_TRUE(procedure("f").escapes);
  EXPECT_EQ(procedure("f").frozen, "a PURE procedure");
  EXPECT_EQ(procedure("s").unmodelled, "a call in a declaration");
  EXPECT_EQ(procedure("s").symbol, "Work");
  EXPECT_TRUE(procedure("s").escapes);
}

} // namespace
} // namespace quern::test
