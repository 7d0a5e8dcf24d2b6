#include "support.h"

#include <climits>

namespace quern::emit::test {
namespace {

using namespace ir;
using enum BinaryOp;
using testing::HasSubstr;
using testing::Not;

constexpr Type Byte{TypeKind::Unsigned, 1};
constexpr Type Unsigned32{TypeKind::Unsigned, 4};
constexpr Type Real32{TypeKind::Real, 4};

TEST_F(EmitCTest, IntegersKeepTheirWidths) {
  const auto wide = [](const ExprPtr &expr) { return convert(expr, Int64); };
  EXPECT_EQ(
      runBlock({print("%d %u %ld %ld %d %d %d|",
                      {binary(Add, integer(200, Byte), integer(100, Byte)),
                       binary(Subtract, integer(0, Unsigned32), integer(1, Unsigned32)),
                       binary(Multiply, wide(value(int32(INT_MAX))), wide(value(int32(2)))),
                       intrinsic(IntrinsicOp::ShiftLeft, {integer(1), int32(40)}), int32(INT_MIN),
                       unary(UnaryOp::Negate, int32(-3)),
                       binary(Subtract, int32(1), binary(Subtract, int32(2), int32(3)))}),
                print("%d %d %d %d %d",
                      {intrinsic(IntrinsicOp::Remainder, {int32(-7), int32(3)}),
                       intrinsic(IntrinsicOp::Modulo, {int32(-7), int32(3)}),
                       intrinsic(IntrinsicOp::Max, {int32(1), int32(9), int32(4)}),
                       intrinsic(IntrinsicOp::Abs, {int32(-5)}), convert(real(0.5), Logical)})}),
      "44 4294967295 4294967294 1099511627776 -2147483648 3 2|-1 2 9 5 1");
}

TEST_F(EmitCTest, RealsKeepTheirPrecision) {
  const auto half = binary(Divide, convert(int32(1), Real64), convert(int32(2), Real64));
  EXPECT_EQ(runBlock({print("%.10f %.1f %.1f",
                            {convert(make(Real32, RealLiteral{"0.1"}), Real64), half,
                             make(Real64, Intrinsic{IntrinsicOp::Library, "sqrt", {real(9)}})})}),
            "0.1000000015 0.5 3.0");
}

TEST_F(EmitCTest, CountedLoopsEvaluateBoundsOnceAndDoNotOverflow) {
  const Variable *i = variable("i", Int32), *n = variable("for", Int32), *s = variable("i", Int32);
  const Stmt show = print("%d ", {ref(i)});
  EXPECT_EQ(
      runBlock({assign(ref(n), int32(INT_MAX)),
                statement(Loop{i, int32(INT_MAX - 1), ref(n), int32(1), {show}}),
                assign(ref(n), int32(1)), assign(ref(s), int32(-4)),
                statement(Loop{i, int32(10), ref(n), ref(s), {show, assign(ref(n), int32(9))}}),
                show, statement(Loop{i, int32(10), ref(n), int32(3), {show}}), show}),
      "2147483646 2147483647 10 6 2 -2 10 ");
}

TEST_F(EmitCTest, RetestingLoopsReadAsTheUserWroteThem) {
  const Variable *i = variable("i", Int32), *n = variable("n", Int32);
  const auto jumpIf = [&](int at, LabelId label) {
    return when(binary(Equal, ref(i), int32(at)), {statement(Goto{label})});
  };
  const Block body{jumpIf(1, 1), jumpIf(4, 2), assign(ref(n), int32(9)), print("%d", {ref(i)}),
                   statement(Label{1})};
  const auto upper = binary(Subtract, convert(ref(n), Int64), integer(1));
  EXPECT_EQ(runBlock({assign(ref(n), int32(1)),
                      statement(Loop{i, int32(0), upper, int32(1), body, {}, true}),
                      statement(Label{2})}),
            "023");
  EXPECT_THAT(rewritten, HasSubstr("for (i = 0; i < n; i++) {"));
  EXPECT_THAT(rewritten, Not(HasSubstr("goto")));
}

TEST_F(EmitCTest, PointersStructuresAndGlobals) {
  constexpr Type Pair{TypeKind::Other, 16};
  const Variable *p = global("p", Pointer), *pairs = global("pairs", Pair, {integer(2)});
  const Variable *grid = global("grid", Real64, {integer(3), integer(2)});
  const Variable *own = variable("grid", Pair), *environment = global("environ", Pointer);
  const auto second = based(Real64, binary(Add, address(ref(own)), integer(8)));
  EXPECT_EQ(runBlock({assign(ref(own), ref(pairs, {int32(1)})), assign(ref(p), address(ref(grid))),
                      assign(based(Real64, ref(p), {int32(2), int32(1)}, {integer(8), integer(24)}),
                             second),
                      print("%.1f %d", {ref(grid, {int32(2), int32(1)}),
                                        binary(NotEqual, ref(environment), integer(0, Pointer))})},
                     "struct { int n; double x; } pairs[2] = {{1, 1.5}, {2, 2.5}};\n"
                     "double (*p)[3], grid[2][3];"),
            "2.5 1");
}

TEST_F(EmitCTest, ArgumentsGoByAddressOrByValue) {
  Variable *n = variable("n", Int32, StorageKind::Dummy);
  Variable *sum = variable("sum", Int32, StorageKind::Dummy);
  Procedure &clone =
      add("quern_clone", {n, sum},
          {assign(ref(sum), binary(Add, ref(sum), ref(n))), assign(ref(n), int32(0))});
  clone.takesValues = true;
  n->storage->owner = &clone;

  const Variable *rows = variable("rows", Int32, StorageKind::Dummy);
  const Variable *a = variable("a", Int32, StorageKind::Dummy, {ref(rows), nullptr});
  const Variable *work = variable("work", Int32, StorageKind::Automatic, {ref(rows)});
  const auto last = ref(work, {int32(1)});
  add("quern_show", {rows, a},
      {assign(ref(rows), int32(7)), assign(last, ref(a, {int32(0), int32(1)})),
       print("%d ", {last})});

  Variable *table = variable("table", Int32, StorageKind::Static, {integer(3)});
  table->initial = {int32(4), int32(5), int32(6)};
  const Variable *x = variable("x", Int32), *y = variable("y", Int32);
  const Call add{"quern_clone", &clone, {value(ref(x)), ref(y)}, true};
  const auto twice = make(Int32, Call{"twice", nullptr, {value(ref(y))}, true});
  EXPECT_EQ(runBlock({callStmt("quern_show", {int32(2), ref(table)}), assign(ref(x), int32(3)),
                      assign(ref(y), int32(4)), statement(CallStmt{make({}, add)}),
                      print("%d %d", {ref(x), twice})},
                     "int twice(n) int n; { return 2 * n; }"),
            "6 3 14");
}

TEST_F(EmitCTest, AGlobalThatAStaticHidesDoesNotCompile) {
  EXPECT_THAT(runBlock({print("%d", {ref(global("n", Int32))})}, "static int m, n = 1;"),
              HasSubstr("a use of n, which a static hides"));
}

} // namespace
} // namespace quern::emit::test
