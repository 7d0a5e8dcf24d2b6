#include "fixture.h"

namespace quern::test {
namespace {

using testing::ElementsAre;

class Control : public Frontend {
protected:
  /// The text at each loop's site, with a mark if it shares its end.
  [[nodiscard]] std::vector<std::string> sites() const {
    std::vector<std::string> texts;
    ir::forEachStmt(procedure("main").body, [&](const ir::Stmt &stmt) {
      const auto *loop = stmt.as<ir::Loop>();
      if (loop == nullptr)
        return;
      const ir::LoopSite site = loop->site.value_or(ir::LoopSite());
      texts.push_back((site.sharesEnd ? "shared: " : "") +
                      sources.front().text.substr(site.begin, site.end - site.begin));
    });
    return texts;
  }
};

TEST_F(Control, ExitAndCycleBecomeJumps) {
  readFree("outer: do i = 1, n\ndo\nif (i > 1) cycle outer\nexit\nend do\nend do outer\nend");
  EXPECT_EQ(body(), "do i=1,n,1 {while 1 {if [i>1] {goto L100001;} goto L100002;} L100002: "
                    "L100001:}");
}

TEST_F(Control, LabelsStandWhereJumpsArrive) {
  readFree("1 do 2 i = 1, n\nif (i > 1) then\ngoto 3\n3 end if\nif (i > 2) goto 2\n"
           "if (i > 3) goto 1\n4 goto 5\n2 x = 1\n5 end");
  EXPECT_EQ(body(), "L1: do i=1,n,1 {if [i>1] {goto L3;} L3: if [i>2] {goto L2;} "
                    "if [i>3] {goto L1;} goto L5; L2: x=1;} L5:");
}

TEST_F(Control, SelectCaseEvaluatesItsSelectorOnce) {
  readFree("select case (k(i))\ncase (1, 3:5)\nj = 1\ncase default\nj = 2\ncase (:0)\nj = 3\n"
           "end select\nend");
  EXPECT_EQ(body(), "q_value=?k(i); if [[q_value==1]|[[q_value>=3]&"
                    "[q_value<=5]]] {j=1;} else {if [q_value<=0] {j=3;} else "
                    "{j=2;}}");
}

TEST_F(Control, OldBranchesBecomeTests) {
  readFree("1 goto (1, 2) i\n2 if (x) 1, 2, 3\n3 assign 1 to k\ngoto k\nend");
  EXPECT_EQ(body(), "L1: if [i==1] {goto L1;} if [i==2] {goto L2;} "
                    "L2: if [x<=0] {if [x<0] {goto L1;} else {goto L2;}} else {goto L3;} "
                    "L3: opaque<an ASSIGN statement> reads(k) writes(k); "
                    "opaque<an assigned GOTO> reads(k) writes() L1;");
}

TEST_F(Control, AnOpaqueConstructListsItsWaysOut) {
  readFree("subroutine s\ndo i = 1, n\nblock\ninteger, save :: k\ndo k = 1, 2\ncycle\nend do\n"
           "if (k > j) exit\ngoto 1\n1 x = k\nreturn\nend block\nend do\nend");
  EXPECT_EQ(body("s"), "do i=1,n,1 {opaque<a BLOCK construct> reads(j,x) writes(x) L100000 "
                       "returns;} L100000:");
}

TEST_F(Control, AnOpaqueConditionKeepsTheStatementsUnderIt) {
  readFree("do while (getpid() > x)\ni = 1\nend do\nend");
  EXPECT_EQ(body(), "while 1 {opaque<a call of the intrinsic getpid> reads(x,?getpid) writes(); "
                    "if <a call of the intrinsic getpid>() {} else {goto L100000;} i=1;} L100000:");
}

TEST_F(Control, OnlyPlainOutputIsModelled) {
  readFixed("      character s\n      write (6, 1) x, 'a'\n    1 format (3hA b, 'C  d',\n"
            "     & f9.2)\n      print *, i\n      write (s, *) x\n"
            "      read (*, *, end=2, iostat=k) x\n    2 stop 3\n      end\n");
  EXPECT_EQ(body(), "write(6,'(3hA b,'C  d',f9.2)') x,'a'; write(*,*) i; "
                    "write(s,*) x; "
                    "opaque<a READ statement> reads(k,x) writes(k,x) L2; L2: stop 3;");
}

TEST_F(Control, AnImpliedDoInOutputIsALoop) {
  readFree("real a(9)\nprint *, x, (a(i), i = 1, n)\nend");
  EXPECT_THAT(body(), testing::MatchesRegex(R"(write\(\*,\*\) ; x; .*\{a\(i\);\} end write;)"));
}

TEST_F(Control, ASiteRunsFromTheConstructNameToTheLastCharacter) {
  readFree("x = 0; 7 a: do i = 1, n; end do a ! done\nend");
  EXPECT_THAT(sites(), ElementsAre("a: do i = 1, n; end do a"));
}

TEST_F(Control, ASiteOfALabelledLoopEndsWithItsTerminalStatement) {
  readFixed("    5 do 1 i = 1, n\n      do 1 j = 1, n\n    1 x = x +\nc     between\n"
            "     & 2   ! after\n      do 2 k = 1, n\n    2 end do\n      end\n");
  const std::string inner = "do 1 j = 1, n\n    1 x = x +\nc     between\n     & 2";
  EXPECT_THAT(sites(), ElementsAre("do 1 i = 1, n\n      " + inner, "shared: " + inner,
                                   "do 2 k = 1, n\n    2 end do"));
}

TEST_F(Control, ALoopThatIsEnteredByAJumpHasNoSite) {
  readFree("do 1 i = 1, n\nif (i > 1) goto 1\ndo 1 j = 1, n\n1 continue\nend");
  EXPECT_EQ(body(), "do i=1,n,1 {if [i>1] {opaque<a jump into a construct> reads() writes() L1;} "
                    "do j=1,n,1 {L1:}}");
  EXPECT_THAT(sites(), ElementsAre(testing::StartsWith("do 1 i"), ""));
}

} // namespace
} // namespace quern::test
