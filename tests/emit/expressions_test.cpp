#include "support.h"

namespace quern::emit::test {
namespace {

using namespace ir;
using enum BinaryOp;

class Expressions : public EmitTest {
protected:
  static ExprPtr negate(const ExprPtr &operand) { return unary(UnaryOp::Negate, operand); }
  static std::string asArgument(const ExprPtr &expr) { return printExpr(call("f", Int32, {expr})); }

  ExprPtr a = ref(variable("a", Real64));
  ExprPtr b = ref(variable("b", Real64));
  ExprPtr c = ref(variable("c", Real64));
  ExprPtr i = ref(variable("i", Int32));
  ExprPtr n = ref(variable("n", Int64));
  ExprPtr p = ref(variable("p", Logical));
  Variable *array = variable("v", Real64, StorageKind::Automatic, {int32(9)});
};

TEST_F(Expressions, KeepTheirGrouping) {
  EXPECT_EQ(printExpr(binary(Add, binary(Add, a, b), c)), "a + b + c");
  EXPECT_EQ(printExpr(binary(Add, a, binary(Add, b, c))), "a + (b + c)");
  EXPECT_EQ(printExpr(binary(Multiply, a, binary(Divide, b, c))), "a*(b/c)");
  EXPECT_EQ(printExpr(binary(Power, a, binary(Power, b, c))), "a**b**c");
  EXPECT_EQ(printExpr(binary(Power, binary(Power, a, b), c)), "(a**b)**c");
  EXPECT_EQ(printExpr(binary(Add, unary(UnaryOp::Parentheses, binary(Multiply, a, b)), c)),
            "(a*b) + c");
  EXPECT_EQ(printExpr(binary(And, binary(Or, p, p), unary(UnaryOp::Not, binary(Less, a, b)))),
            "(p .or. p) .and. .not. a < b");
  EXPECT_EQ(printExpr(unary(UnaryOp::Not, unary(UnaryOp::Not, p))), ".not. (.not. p)");
}

TEST_F(Expressions, NeverPutASignAfterAnOperator) {
  EXPECT_EQ(printExpr(negate(binary(Multiply, a, b))), "-a*b");
  EXPECT_EQ(printExpr(binary(Multiply, negate(a), b)), "(-a)*b");
  EXPECT_EQ(printExpr(binary(Subtract, a, negate(b))), "a - (-b)");
  EXPECT_EQ(printExpr(binary(Power, real(-2), int32(-1))), "(-2.0_8)**(-1)");
  EXPECT_EQ(printExpr(binary(Less, a, negate(b))), "a < -b");
}

TEST_F(Expressions, GiveKindsWhereTheyMatter) {
  EXPECT_EQ(asArgument(binary(Add, i, int32(1))), "f(i + 1_4)");
  EXPECT_EQ(asArgument(ref(array, {binary(Add, i, int32(1))})), "f(v(i + 1))");
  EXPECT_EQ(asArgument(binary(Add, n, integer(1))), "f(n + 1)");
  EXPECT_EQ(asArgument(logical(true)), "f(.true._4)");
  EXPECT_EQ(asArgument(unary(UnaryOp::Parentheses, a)), "f((a))");
  EXPECT_EQ(printExpr(binary(Multiply, integer(8), i)), "8_8*i");
  EXPECT_EQ(printExpr(binary(Multiply, integer(100000), integer(100000))), "100000_8*100000_8");
  EXPECT_EQ(printExpr(intrinsic(IntrinsicOp::Max, {i, int32(0)})), "max(i, 0_4)");
  EXPECT_EQ(printExpr(integer(std::int64_t{1} << 40)), "1099511627776_8");
}

TEST_F(Expressions, SpellTheLeastIntegers) {
  EXPECT_EQ(printExpr(int32(INT32_MIN)), "-2147483647_4 - 1_4");
  EXPECT_EQ(printExpr(binary(Subtract, n, integer(INT64_MIN))),
            "n - (-9223372036854775807_8 - 1_8)");
}

TEST_F(Expressions, ConvertWithKinds) {
  const Type complex{TypeKind::Complex, 16};
  EXPECT_EQ(printExpr(convert(a, Int32)), "int(a, 4)");
  EXPECT_EQ(printExpr(convert(i, complex)), "cmplx(i, kind=8)");
  EXPECT_EQ(printExpr(convert(p, Int32)), "merge(1_4, 0_4, p)");
  EXPECT_EQ(printExpr(convert(i, Logical)), "logical(i /= 0, 4)");
  EXPECT_EQ(printExpr(make(complex, Binary{MakeComplex, real(1), negate(real(2))})),
            "(1.0_8, -2.0_8)");
  EXPECT_EQ(printExpr(make(complex, Binary{MakeComplex, a, b})), "cmplx(a, b, kind=8)");
}

TEST_F(Expressions, NameIntrinsics) {
  EXPECT_EQ(printExpr(make(Real64, Intrinsic{IntrinsicOp::Abs, "dabs", {a}})), "dabs(a)");
  EXPECT_EQ(printExpr(make(Real32, Intrinsic{IntrinsicOp::Huge})), "huge(0.0_4)");
  EXPECT_EQ(printExpr(make(Int64, Intrinsic{IntrinsicOp::UpperBound, "", {ref(array), int32(1)}})),
            "ubound(v, 1, kind=8)");
  EXPECT_EQ(printExpr(unary(UnaryOp::Address, ref(array))), "loc(v)");
}

} // namespace
} // namespace quern::emit::test
