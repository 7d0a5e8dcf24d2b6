#include "support.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <sys/mman.h>

namespace quern::runtime::test {
namespace {

template <typename Int>
Inspection inspect(const Int *data, int64_t count, int64_t flags = AskAscending | AskDistinct) {
  const int64_t address = addressOf(data);
  const int64_t width = sizeof(Int);
  const int64_t site = 1;
  Inspection result{};
  quern_inspect_(&address, &width, &count, &flags, &site, &result);
  return result;
}

template <typename Int> void compareWithTheLibrary() {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 600; ++i) {
    std::vector<Int> values(1 + (random() % 120));
    std::iota(values.begin(), values.end(), Int{-60});
    if (i % 2 == 0)
      std::ranges::shuffle(values, random);
    if (i % 3 == 0)
      values[random() % values.size()] = values[random() % values.size()];
    const Inspection found = inspect(values.data(), std::ssize(values));
    ASSERT_EQ(found.valid, 1);
    ASSERT_EQ(found.min, std::ranges::min(values));
    ASSERT_EQ(found.max, std::ranges::max(values));
    ASSERT_EQ(found.ascending, std::ranges::is_sorted(values));
    ASSERT_EQ(found.distinct, std::set(values.begin(), values.end()).size() == values.size());
  }
}

TEST(Inspect, HandlesEachWidth) {
  compareWithTheLibrary<std::int8_t>();
  compareWithTheLibrary<std::int16_t>();
  compareWithTheLibrary<std::int32_t>();
  compareWithTheLibrary<int64_t>();
}

TEST(Inspect, ComparesAcrossThePiecesOfALargeArray) {
  std::vector<int64_t> values(8192);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_EQ(inspect(values.data(), 8192).ascending, 1);
  for (int i = 1; i < 8192; ++i) {
    std::swap(values[i - 1], values[i]);
    ASSERT_EQ(inspect(values.data(), 8192, AskAscending).ascending, 0) << i;
    std::swap(values[i - 1], values[i]);
  }
}

TEST(Inspect, TakesEmptyAndSparseArrays) {
  const std::vector<int64_t> sparse{0, INT64_MAX, INT64_MIN};
  EXPECT_EQ(inspect(sparse.data(), 0).max, -1);
  EXPECT_EQ(inspect(sparse.data(), 2).distinct, 1);
  EXPECT_EQ(inspect(sparse.data(), 3).distinct, 0);
}

TEST(Inspect, DoesNotTouchWhatCannotBeRead) {
  const int64_t page = sysconf(_SC_PAGESIZE);
  auto *data = static_cast<std::int8_t *>(
      mmap(nullptr, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(data + page, page, PROT_NONE);
  EXPECT_EQ(inspect(data + 1, page - 1, MayBeUnmapped).valid, 1);
  EXPECT_EQ(inspect(data + 1, page, MayBeUnmapped).valid, 0);
  munmap(data, 2 * page);
  EXPECT_EQ(inspect(data, 1, MayBeUnmapped).valid, 0);
}

TEST(Inspect, RemembersUntilToldToForget) {
  int value = 1;
  quern_forget_();
  EXPECT_EQ(inspect(&value, 1, Unchanged).max, 1);
  value = 2;
  EXPECT_EQ(inspect(&value, 1, Unchanged).max, 1);
  EXPECT_EQ(inspect(&value, 1, 0).max, 2);
  quern_forget_();
  EXPECT_EQ(inspect(&value, 1, Unchanged).max, 2);
}

} // namespace
} // namespace quern::runtime::test
