#include "fixture.h"

namespace quern::test {
namespace {

class Expressions : public Frontend {
protected:
  [[nodiscard]] const ir::Expr &valueOf(std::size_t statement) const {
    return *procedure("main").body.at(statement).as<ir::Assign>()->value;
  }
  [[nodiscard]] ir::IntrinsicOp operationOf(std::size_t statement) const {
    return valueOf(statement).as<ir::Intrinsic>()->op;
  }
};

TEST_F(Expressions, KeepTheUsersOrderParenthesesAndDigits) {
  readFree("x = (1.10 + 2.5D-3) * 3 - y**2\nend");
  EXPECT_EQ(body(), "x=[[([1.10_4+2.5e-3_8])*3]-[y**2]];");
  EXPECT_EQ(valueOf(0).type, (ir::Type{ir::TypeKind::Real, 8}));
}

TEST_F(Expressions, FollowTheDefaultKinds) {
  add("a.f90", "x = 1.0\ni = 3000000000\nx = 1d0\nend").kinds = {8, 8, 16};
  readAll();
  EXPECT_EQ(body(), "x=1.0_8; i=3000000000; x=1e0_16;");
  EXPECT_EQ(declaration("i"), "i8 static");
}

TEST_F(Expressions, PromoteRealAndComplexOperands) {
  readFree("complex z\nz = (1, -2.5) * 1d0\nend");
  EXPECT_EQ(body(), "z=[[1.0_4,-2.5_4]*1e0_8];");
  EXPECT_EQ(valueOf(0).type, (ir::Type{ir::TypeKind::Complex, 16}));
}

TEST_F(Expressions, ClassifyIntrinsics) {
  readFree("complex z\nx = amax1(x, y)\ni = mod(i, 2)\nx = exp(y)\nx = sqrt(y)\nx = abs(z)\n"
           "x = amax0(i, j)\nend");
  EXPECT_EQ(operationOf(0), ir::IntrinsicOp::Max);
  EXPECT_EQ(operationOf(1), ir::IntrinsicOp::Remainder);
  EXPECT_EQ(operationOf(2), ir::IntrinsicOp::Library);
  EXPECT_EQ(operationOf(3), ir::IntrinsicOp::Other);
  EXPECT_EQ(operationOf(4), ir::IntrinsicOp::Library);
  EXPECT_EQ(operationOf(5), ir::IntrinsicOp::Other);
}

TEST_F(Expressions, MakeIntrinsicArgumentsPositional) {
  readFree("complex z\nx = real(i, kind=8)\ni = nint(x, kind=8)\nz = cmplx(x, kind=8)\n"
           "x = max(x, 1d0)\nx = atan2(x=x, y=y)\nend");
  EXPECT_EQ(body(), "x=r8(i); i=nint(x,8); z=cmplx(x,0,8); x=max(r8(x),1e0_8); "
                    "x=<a call with a keyword argument>(x,y);");
}

TEST_F(Expressions, FoldInquiriesButNotRealFunctions) {
  readFree(
      "real a(4, 5)\ni = size(a) + kind(x) + selected_real_kind(3)\nx = tiny(a) + sin(1.)\nend");
  EXPECT_EQ(body(), "i=[[20+4]+4]; x=[1.1754944e-38_4+sin(1._4)];");
}

TEST_F(Expressions, ExpandStatementFunctions) {
  readFree("f(p, q) = p * q + c + i\ng(p) = int(p)\nx = f(y + 1, z) + g(x)\nx = f(h(y), z)\nend");
  EXPECT_EQ(body(), "x=[([[[([y+1])*(z)]+c]+i])+(r4(i4((x))))]; "
                    "opaque<a statement function> reads(x,c,i,y,z,?h) writes(x,y);");
}

TEST_F(Expressions, WithoutEffectsAreOpaqueInPlace) {
  readFree("character(4) s\nreal a(9)\nif (s(1:i) == 'a') x = 2 * findloc(a(j:), 0., 1)\nend");
  EXPECT_EQ(body(), "if [<a substring>(s,i)=='a'] {x=[2*<the intrinsic findloc>(a,j)];}");
}

TEST_F(Expressions, OfWholeArraysBecomeLoops) {
  readFree("real a(9), b(0:8)\na = b + a(2)\nend");
  EXPECT_EQ(body(), "q_value=a(2); do q_i1=0,8,1 {a([q_i1+1])=[b(q_i1)+q_value];}");
}

TEST_F(Expressions, ThatReadWhatTheyAssignGoThroughATemporaryArray) {
  readFree("real a(9)\na(2:) = a(:8)\nend");
  EXPECT_EQ(body(), "do q_i1=0,7,1 {q_values([q_i1+1])=a([q_i1+1]);} "
                    "do q_i1=0,7,1 {a([q_i1+2])=q_values([q_i1+1]);}");
}

TEST_F(Expressions, OfStringsAreExactOrOpaque) {
  readFree("subroutine s(t)\ncharacter(*) t\ncharacter(*), parameter :: c = 'xy'\n"
           "character(4) u\nu = 'It''s'\nu = c\nu = 'a\\n'\nu = t\nt = u\nend");
  EXPECT_EQ(body("s"), "u='It's'; u=c; u=<a string with special characters>(); "
                       "u=<a string of assumed length>(t); "
                       "opaque<a string of assumed length> reads(t,u) writes(t);");
  EXPECT_EQ(declaration("t", "s"), "c0 dummy");
  EXPECT_EQ(declaration("c", "s"), "c2 constant = 'xy'");
}

TEST_F(Expressions, MayNestVeryDeeply) {
  readFree("x = " + std::string(3000, '(') + "y" + std::string(3000, ')') + "\nend");
  EXPECT_EQ(procedure("main").body.size(), 1U);
}

} // namespace
} // namespace quern::test
