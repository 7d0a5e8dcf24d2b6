#include "support.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::emit::test {
namespace {

using namespace ir;
using enum BinaryOp;
using testing::HasSubstr;
using testing::Not;

class Procedures : public EmitTest {
protected:
  /// Checks what `main` prints when it is linked with `subject`, whatever the default kinds.
  void expectOutput(const std::string &main, const std::string &expected) {
    const std::string text = printProcedures({&subject}) + main + "\nend\n";
    SCOPED_TRACE(text);
    for (const llvm::StringRef line : llvm::split(text, '\n'))
      EXPECT_LE(line.size(), 100U);
    EXPECT_EQ(run("t.f90", text), expected);
    EXPECT_EQ(run("t.f90", text, "-fdefault-integer-8 -fdefault-real-8 -fbackslash"), expected);
    EXPECT_EQ(runWithFlang("t.f90", text).value_or(expected), expected);
  }

  Procedure subject{"subject"};
};

TEST_F(Procedures, DeclareWhatTheyNeedInOrder) {
  Variable *two = variable("two", Int32, StorageKind::Constant);
  two->initial = {int32(2)};
  Variable *table = variable("table", Real64, StorageKind::Constant, {ref(two), int32(2)});
  table->initial = {real(1.5), ref(two), real(-3), real(4)};
  Variable *calls = variable("calls", Int32, StorageKind::Static);
  calls->initial = {int32(10)};
  Variable *n = variable("n", Int32, StorageKind::Dummy);
  Variable *a = variable("a", Real64, StorageKind::Dummy, {ref(n), nullptr});
  Variable *title = variable("title", {TypeKind::Character, 0}, StorageKind::Dummy);
  Variable *work = variable("work", Real64, StorageKind::Automatic, {ref(n)});
  work->shape[0].lower = int32(-1);
  subject.dummies = {a, title, n};
  subject.body = {assign(ref(calls), binary(Add, ref(calls), int32(1))),
                  assign(ref(work, {int32(-1)}), binary(Multiply, ref(a, {int32(1), int32(2)}),
                                                        ref(table, {int32(1), int32(2)}))),
                  print("(a, i3, f6.1)", {ref(title), ref(calls), ref(work, {int32(-1)})})};
  expectOutput("real(8) :: a(4) = [1, 2, 3, 4]\n"
               "call subject(a, 'one', 2_4)\ncall subject(a, 'three', 3_4)",
               "one 11  -9.0\nthree 12 -12.0\n");
}

TEST_F(Procedures, PlaceCommonVariablesAtTheirOffsets) {
  Variable *late = variable("late", Real64, StorageKind::Common);
  Variable *early = variable("early", Int32);
  *late->storage = {StorageKind::Common, "late", 40};
  late->offset = 24;
  early->storage = late->storage;
  early->offset = 4;
  Variable *blank = variable("blank", Int32, StorageKind::Common);
  blank->offset = 4;
  subject.body = {assign(ref(late), real(7)), assign(ref(early), int32(8)),
                  assign(ref(blank), int32(9))};
  expectOutput("integer(4) :: i(2), j(2)\nreal(8) :: x(4)\ncommon /late/ i, x // j\n"
               "call subject\nprint '(f3.1, 2i2)', x(3), i(2), j(2)",
               "7.0 8 9\n");
}

TEST_F(Procedures, RenameVariablesThatClash) {
  const std::string lengthy(70, 'x');
  ExprPtr sum = int32(0);
  for (const std::string &name : std::vector<std::string>{
           "i", "I", "i_2", "max", "subject", "twice", "a%b", "1st", "", lengthy, lengthy}) {
    const ExprPtr term = ref(variable(name, Int32));
    subject.body.push_back(assign(term, int32(static_cast<std::int64_t>(subject.body.size()))));
    sum = binary(Add, sum, term);
  }
  subject.result = variable("subject", Int32);
  subject.body.push_back(assign(
      ref(subject.result), call("twice", Int32, {intrinsic(IntrinsicOp::Max, {sum, int32(0)})})));
  expectOutput("integer(4) function twice(i)\ninteger(4) :: i\ntwice = 2*i\nend\n"
               "integer(4) :: subject\nprint '(i0)', subject()",
               "110\n");
}

TEST_F(Procedures, KeepEveryByteOfAString) {
  const std::string value =
      "it's \"a\\n\" & ! \t\xe9" + std::string(150, ' ') + std::string(99, '\'');
  subject.body = {print("(a)", {string(value)}), print("(a)", {string("")})};
  expectOutput("call subject", value + "\n\n");
}

TEST_F(Procedures, UseStructuredJumpsWhereTheyCan) {
  const Variable *i = variable("i", Int32);
  const auto is = [&](int value) { return binary(Equal, ref(i), int32(value)); };
  const auto jump = [](LabelId label) { return Block{statement(Goto{label})}; };
  const Stmt chain =
      statement(If{is(2), jump(1), {statement(If{is(4), jump(2), {print("(i0)", {ref(i)})}})}});
  subject.comment = "Shows how jumps are printed.";
  subject.body = {loop(i, int32(1), int32(9), {chain, statement(Label{1})}), statement(Label{2}),
                  statement(While{logical(true), {when(is(4), jump(3))}}),
                  statement(Stop{int32(1), true}), statement(Label{3})};
  EXPECT_EQ(printProcedures({&subject}), R"(! Shows how jumps are printed.
recursive subroutine subject()
  implicit none
  integer(4) :: i
  do i = 1, 9
    if (i == 2) then
      cycle
    else if (i == 4) then
      exit
    else
      write (*, '(i0)') i
    end if
  end do
  do
    if (i == 4) goto 1
  end do
  error stop 1
1 continue
end subroutine subject
)");
  expectOutput("call subject", "1\n3\n");
}

TEST_F(Procedures, PointAtTheUsersLines) {
  const std::string file = "dir/user.f";
  Variable *i = variable("i", Int32, StorageKind::Dummy);
  const Variable *a = variable("a", Int32, StorageKind::Automatic, {int32(2)});
  subject.dummies = {i};
  for (const int line : {40, 41, 77}) {
    subject.body.push_back(assign(ref(a, {line == 77 ? ref(i) : int32(1)}), int32(0)));
    subject.body.back().location = {&file, line};
  }
  const std::string text = printProcedures({&subject});
  EXPECT_THAT(text, Not(HasSubstr("# 41")));
  EXPECT_THAT(run("t.f90", text + "call subject(3)\nend\n", "-fcheck=bounds -fno-backtrace"),
              HasSubstr("At line 77 of file dir/user.f"));
}

} // namespace
} // namespace quern::emit::test
