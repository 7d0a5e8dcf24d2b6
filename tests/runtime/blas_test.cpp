#include "support.h"

#include <algorithm>
#include <array>

namespace {
int blasThreads = 8;
}

extern "C" {
int openblas_get_num_threads() { return blasThreads; }
void openblas_set_num_threads(int threads) { blasThreads = threads; }
}

namespace quern::runtime::test {
namespace {

TEST(Blas, HasOneThreadOnlyWhileALoopThatCallsItRuns) {
  std::array<int, 100> seen{};
  const auto look = [](Bound first, Bound last, int *threads) {
    std::fill(threads + first, threads + last + 1, blasThreads);
  };
  run({seen.size(), Forced | CallsBlas}, {shared(seen.data())}, look);
  EXPECT_EQ(std::ranges::count(seen, 1), 100);
  run({seen.size()}, {shared(seen.data())}, look);
  EXPECT_EQ(std::ranges::count(seen, 8), 100);
}

} // namespace
} // namespace quern::runtime::test
