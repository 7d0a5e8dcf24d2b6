#include "support.h"

namespace quern::emit::test {
namespace {

using namespace ir;
using enum BinaryOp;
using testing::HasSubstr;

TEST_F(EmitCTest, ALoopAndItsPreludeAreOneStatement) {
  source.text = "int printf(const char *, ...);\n"
                "int main(void) { int i = 0, k; for (k = 0; k < 3; k++)\n"
                "  if (k) for (i = 0; i < 2; i++) printf(\"s\"); else printf(\"e\");\n"
                "  printf(\"%d\", i); return 0; }";
  const auto i = ref(variable("i", Int32)), k = ref(variable("k", Int32));
  before("for (i = 0; i < 2; i++) printf(\"s\");",
         {when(binary(Equal, k, int32(2)), {print("p%d", {i}), statement(Return{})})});
  LoopSite &site = *std::get<Loop>(loops.back().node).site;
  site.before = {assign(i, int32(5))};
  site.after = {assign(i, int32(7))};
  EXPECT_EQ(run(), "essp57");
}

TEST_F(EmitCTest, PreludesNestAndDeclareWhatIsNotYetBorn) {
  const std::string inner = "for (; n; n--) { double t[n]; break; }";
  const std::string outer = "for (q = 0; q < 2; q++)\n#pragma GCC unroll 2\n  " + inner;
  source.text = "int main(void) { register int q, n = 2;\n" + outer + "\nreturn 0; }\n";
  Variable *t = variable("t", Real64, StorageKind::Automatic, {ref(variable("n", Int32))});
  t->bornAt = source.text.find("double t");
  const Variable *copy = variable("q", Int32);
  const auto last = ref(t, {int32(1)});
  before(inner, {assign(ref(copy), ref(variable("q", Int32))), assign(last, ref(copy)),
                 print("%.0f", {last}), statement(Return{})})
      .locals = {copy};
  before(outer, {print("start ", {})});
  EXPECT_EQ(run(), "start 01");
}

TEST_F(EmitCTest, BoundsOfTheHostsArraysAreThoseOfTheirDeclarations) {
  source.text = "int main(void) { int n = 3; double a[2][n]; a[1][0] = 8; n = 1;\n"
                "for (; 0;); return 0; }";
  const Variable *a =
      variable("a", Real64, StorageKind::Automatic, {ref(variable("n", Int32)), integer(2)});
  const auto upper = make(Int64, Intrinsic{IntrinsicOp::UpperBound, {}, {ref(a), integer(1)}});
  before("for (; 0;);", {print("%ld %.0f", {upper, ref(a, {int32(0), int32(1)})})});
  EXPECT_EQ(run(), "2 8");
}

TEST_F(EmitCTest, TheUsersTextKeepsItsLineNumbers) {
  source.text = "# 0 \"user.c\"\n# 40 \"other.c\"\nvoid f(void) {\nfor (;;);\nunknown; }\n";
  before("for (;;);", {statement(Comment{"one */ two"}), statement(Return{})});
  EXPECT_THAT(run(), HasSubstr("other.c:42:1: error"));
}

} // namespace
} // namespace quern::emit::test
