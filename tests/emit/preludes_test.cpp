#include "support.h"

namespace quern::emit::test {
namespace {

using namespace ir;
using testing::HasSubstr;

class Preludes : public EmitTest {
protected:
  void setSource(const std::string &path, const std::string &text) {
    source.path = path;
    source.fixedForm = path.ends_with(".f");
    source.text = text;
  }

  /// For the loop that starts with the text `first` and ends with the next `last`.
  Prelude &add(const std::string &first, const std::string &last, Block body,
               bool sharesEnd = false) {
    const std::size_t begin = source.text.find(first);
    Loop marked;
    marked.site = {begin, source.text.find(last, begin) + last.size(), sharesEnd};
    return preludes.emplace_back(
        Prelude{nullptr, &loops.emplace_back(statement(marked)), {}, std::move(body)});
  }

  static Block skip(const std::string &message) {
    return {print("(a)", {string(message)}), statement(Return{})};
  }

  void expectOutput(const std::string &expected) {
    const std::string text = insertPreludes(source, preludes);
    SCOPED_TRACE(text);
    EXPECT_EQ(run(source.path, text), expected);
    EXPECT_EQ(runWithFlang(source.path, text).value_or(expected), expected);
  }

  Source source;
  std::deque<Stmt> loops;
  std::vector<Prelude> preludes;
};

TEST_F(Preludes, LeaveTheRestOfTheTextAlone) {
  setSource("t.f", "# 7 \"user.f\"\n"
                   "      real a(9)\n"
                   "   20 do 10 i = 1, 9 ! why\n"
                   "   10 a(i) = 0 ! because\n"
                   "90001 end\n");
  Variable *local = variable("a", Int64);
  add("do 10", "= 0",
      {assign(ref(local), call("quern_run", Int64, {})),
       when(binary(BinaryOp::Equal, ref(local), integer(1)), {statement(Return{})})})
      .locals = {local};
  EXPECT_EQ(insertPreludes(source, preludes), R"(# 7 "user.f"
      real a(9)
   20 continue
      block
        integer(8), external :: quern_run
        integer(8) :: a_2
        a_2 = quern_run()
        if (a_2 == 1) goto 90002
      end block
# 8 "user.f"
      do 10 i = 1, 9 ! why
   10 a(i) = 0 ! because
90002 continue
# 10 "user.f"
90001 end
)");
}

TEST_F(Preludes, RunOnAJumpToTheLoop) {
  setSource("t.f", "      goto 20\n"
                   "      stop 1\n"
                   "20\tdo 10 i = 1," +
                       std::string(53, ' ') +
                       "2SEQ00030\n"
                       "10    print *," +
                       std::string(57, ' ') +
                       "iSEQ00040\n"
                       "      end\n");
  add("do 10", "  i", skip("prelude"));
  expectOutput("prelude\n");
}

TEST_F(Preludes, NestInLoopsThatShareTheirEnd) {
  setSource("t.f", "      do 10 i = 1, 3\n"
                   "      do 10 j = 1, 1\n"
                   "      do 10 k = 1, 1\n"
                   "   10 print '(i1)',\n"
                   "     &  i\n"
                   "      end");
  const Variable *i = variable("i", Int32);
  const Variable *m = variable("m", Int32);
  const auto skipAt = [&](int value) {
    return when(binary(BinaryOp::Equal, ref(i), int32(value)), skip("skipped"));
  };
  add("do 10 k", "&  i", {loop(m, int32(1), int32(2), {skipAt(2)})}, true).locals = {m};
  add("do 10 j", "&  i", {skipAt(1)}, true);
  add("do 10 i", "&  i", {when(logical(false), skip("never"))});
  expectOutput("skipped\nskipped\n3\n");
}

TEST_F(Preludes, SplitLinesOfSeveralStatements) {
  setSource("t.f90", "n = 1; do i = 1, 2; n = 0; enddo; do j = 1, 2; n = 0; enddo; 5 do k = 1, 2\n"
                     "n = 0; end do; &\n"
                     "  print '(i1)', n ! still 1\n"
                     "6 &\n"
                     "  do l = 1, 2; n = 0; end do ! last\n"
                     "n = n + 1; if (n == 2) goto 6\n"
                     "end\n");
  add("do i", "enddo", skip("i"));
  add("do j", "enddo", skip("j"));
  add("do k", "end do", skip("k"));
  add("do l", "end do", skip("l"));
  expectOutput("i\nj\nk\n1\nl\nl\n");
}

TEST_F(Preludes, StayWithinTheColumnLimit) {
  setSource("t.f", "   20" + std::string(62, ' ') +
                       "do\n"
                       "     & i = 1, 2\n"
                       "      end do\n"
                       "      end\n");
  const Variable *local = variable(std::string(63, 'x'), Int32);
  const std::string message = "a" + std::string(200, ' ') + "z";
  add("do\n", "end do",
      {statement(Comment{std::string(40, 'c') + " " + std::string(40, 'c')}),
       assign(ref(local), int32(4)), print("(a, i1)", {string(message), ref(local)})})
      .locals = {local};
  expectOutput(message + "4\n");
}

TEST_F(Preludes, ReachImplicitVariablesAndThoseNamedLikeIntrinsics) {
  setSource("t.f90", "max = 3\ndo i = 1, 2\nend do\nprint '(i1)', i\nend\n");
  const ExprPtr larger = intrinsic(IntrinsicOp::Max, {ref(variable("max", Int32)), int32(7)});
  add("do i", "end do", {assign(ref(variable("i", Int32)), larger), statement(Return{})});
  expectOutput("7\n");
}

TEST_F(Preludes, KeepADirectiveNextToItsLoop) {
  setSource("t.f90", "n = 0\n!GCC$ unroll 2\ndo i = 1, 2\nend do\nend\n");
  add("do i", "end do", skip("prelude"));
  EXPECT_EQ(run("t.f90", insertPreludes(source, preludes)), "prelude\n");
}

TEST_F(Preludes, KeepLineNumbers) {
  setSource("t.f90", "integer a(2)\ndo i = 1, 2\nend do; a(i) = 0\nend\n");
  add("do i", "end do", {when(logical(false), skip("never"))});
  EXPECT_THAT(run("other.f90", insertPreludes(source, preludes), "-fcheck=bounds -fno-backtrace"),
              HasSubstr("At line 3 of file t.f90"));
}

} // namespace
} // namespace quern::emit::test
