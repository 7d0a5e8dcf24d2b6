#include "driver/check/comparison.h"
#include "driver/check/tracer.h"

#include <gmock/gmock.h>

namespace quern::driver {
namespace {

using Size = Difference::Size;

Run printing(const std::string &text) {
  const fs::path folder = scratchFolder();
  writeFile(folder / "out", text);
  writeFile(folder / "err", "");
  return {0, {{standardOutput, folder / "out"}, {standardError, folder / "err"}}};
}

Size sizeOf(const std::string &a, const std::string &b, const Tolerance &tolerance = {}) {
  return Comparison(printing(a), tolerance).with(printing(b)).size;
}

template <typename Number> std::string bytesOf(Number number) {
  return std::string(4, '\0') + std::string(reinterpret_cast<char *>(&number), sizeof number);
}

TEST(Comparison, OnlyRealNumbersHaveATolerance) {
  EXPECT_EQ(sizeOf("x 1.5\n", "x 1.5\n"), Size::None);
  EXPECT_EQ(sizeOf("x=0.1000000000001D+01", "x=0.9999999999999D+00"), Size::Tolerated);
  EXPECT_EQ(sizeOf(" 0.1000000000001-120", " 0.1000000000002-120"), Size::Tolerated);
  EXPECT_EQ(sizeOf(" 0.1000000000001-120", " 0.1000000000001-121"), Size::Large);
  EXPECT_EQ(sizeOf("2.346", "2.345"), Size::Plausible);
  EXPECT_EQ(sizeOf("2.347", "2.345"), Size::Large);
  EXPECT_EQ(sizeOf("100000000000001", "100000000000002"), Size::Large);
  EXPECT_EQ(sizeOf("1 23", "12 3"), Size::Large);
  EXPECT_EQ(sizeOf("1.0", "NaN"), Size::Large);
  EXPECT_EQ(sizeOf("a\n", "a\nb\n"), Size::Large);
  EXPECT_EQ(sizeOf(" 1.00e-17", "-3.00e-17"), Size::Large);
  EXPECT_EQ(sizeOf(" 1.00e-17", "-3.00e-17", {.absolute = 1e-15}), Size::Tolerated);
}

TEST(Comparison, BytesMayBeRealNumbers) {
  EXPECT_EQ(sizeOf(bytesOf(1.0), bytesOf(1 - 1e-15)), Size::Plausible);
  EXPECT_EQ(sizeOf(bytesOf(1.0), bytesOf(1.001)), Size::Large);
  EXPECT_EQ(sizeOf(bytesOf(7), bytesOf(8)), Size::Large);
}

TEST(Comparison, RefusesAProgramThatNeverRepeatsItself) {
  Comparison comparison(printing("0.1\n0.2\n"), {});
  EXPECT_THROW(comparison.leaveOutVarying(printing("0.7\n0.8\n")), Failure);
}

TEST(Layer, TakesEveryChange) {
  const fs::path real = fs::canonical(scratchFolder()), kept = scratchFolder();
  fs::create_directory(real / "old");
  for (const char *name : {"a", "b", "old/c"})
    writeFile(real / name, "mine\n");
  Layer layer(kept);
  const std::string script = R"(cd "$0" && set -e
    mkdir new; ln -s ../a new/link; echo more >> new/link; ln b hard; echo other > hard
    mv old new/moved; test ! -e old; cd new; cat ../a ../b moved/c; rm -r moved ../b; exit 5)";
  EXPECT_EQ(
      runInLayer({{"/bin/sh", "-c", script, real}, {}, "/dev/null", kept / "out", kept / "err"},
                 layer),
      5);
  EXPECT_EQ(readFile(kept / "out") + readFile(kept / "err"), "mine\nmore\nother\nmine\n");
  EXPECT_THAT(layer.changedFiles(),
              testing::ElementsAre(real / "a", real / "b", real / "hard", real / "old/c"));
  EXPECT_EQ(readFile(real / "a") + readFile(real / "b") + readFile(real / "old/c"),
            "mine\nmine\nmine\n");
  EXPECT_EQ(std::distance(fs::directory_iterator(real), {}), 3);
}

TEST(Layer, EndsARunThatTakesTooLong) {
  const fs::path kept = scratchFolder();
  Layer layer(kept);
  EXPECT_EQ(
      runInLayer({{"/bin/sleep", "100"}, {}, "/dev/null", kept / "out", kept / "err", 1}, layer),
      std::nullopt);
}

} // namespace
} // namespace quern::driver
