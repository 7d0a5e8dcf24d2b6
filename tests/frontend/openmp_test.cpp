#include "fixture.h"

namespace quern::test {
namespace {

class OpenMp : public Frontend {
protected:
  void readOpenMp(const std::string &text, const std::string &path = "a.f90") {
    add(path, text).openmp = true;
    readAll();
  }
};

ir::Construct constructOf(const ir::Stmt &stmt) {
  return stmt.as<ir::OpaqueStmt>()->construct.value();
}

TEST_F(OpenMp, CountsOnlyIfItIsEnabled) {
  readFree("!$omp parallel\n!$ k = 1\n!$omp end parallel\nend");
  EXPECT_EQ(body(), "");
}

TEST_F(OpenMp, ConditionalLinesAreCode) {
  readOpenMp("c$    k = 1\nc$   & 2\nc$x   k = 3\n  !$  k = 4\n      end", "a.f");
  EXPECT_EQ(body(), "k=12;");
}

TEST_F(OpenMp, ConstructsTellWhatIsInThem) {
  readOpenMp("integer a(9, 9), s, t\ncommon /c/ x, y\n"
             "!$omp parallel num_threads(n) default(shared) firstprivate(/c/)\n"
             "!$omp do private(t) reduction(max:s) schedule(dynamic, n)\n"
             "do i = 1, 9\ndo j = 1, 9\nt = a(j, i)\ns = t\nend do\nend do\n"
             "!$omp end do nowait\n"
             "!$omp barrier\n"
             "!$omp critical (one)\nn = 1\n!$omp end critical (one)\n"
             "!$omp end parallel\nend");
  const ir::Construct region = constructOf(procedure("main").body.front());
  EXPECT_EQ(describe(region),
            "parallel num_threads(n) default(shared) firstprivate(x,y) private(i,j)");
  ASSERT_EQ(region.body.size(), 3);
  const ir::Construct loop = constructOf(region.body[0]);
  EXPECT_EQ(region.body[0].location.line, 4);
  EXPECT_EQ(describe(loop),
            "do private(t) reduction(max:s) schedule(dynamic:n) nowait() private(i)");
  EXPECT_EQ(describe(loop.body), "do i=1,9,1 {do j=1,9,1 {t=a(j,i); s=t;}}");
  EXPECT_EQ(loop.clauses.front().variables.front(), &variable("t"));
  EXPECT_EQ(describe(constructOf(region.body[1])), "barrier");
  EXPECT_EQ(describe(constructOf(region.body[2])), "critical name(one)");
}

TEST_F(OpenMp, AThreadPrivateBlockIsUnmodelledEverywhere) {
  add("b.f90", "subroutine s\ncommon /c/ y\ny = 1\nend");
  readOpenMp("common /c/ x\n!$omp threadprivate(/c/)\nend");
  EXPECT_EQ(variable("y", "s").unmodelled, "a THREADPRIVATE variable");
}

TEST_F(OpenMp, LocksHaveTheKindsOfGfortran) {
  readOpenMp("use omp_lib\ninteger(omp_lock_kind) k\ninteger(omp_nest_lock_kind) n\n"
             "call omp_init_lock(k)\ncall omp_init_nest_lock(n)\nend");
  EXPECT_EQ(variable("k").type.bytes, 4);
  EXPECT_EQ(variable("n").type.bytes, 8);
}

} // namespace
} // namespace quern::test
