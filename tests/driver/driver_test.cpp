#include "driver/host/flags.h"
#include "driver/sources/modules.h"
#include "driver/sources/source_text.h"
#include "driver/support/record.h"
#include "driver/support/supervision.h"
#include "ir/part.h"

#include <gmock/gmock.h>

#include <csignal>
#include <limits>
#include <unistd.h>

namespace quern::driver {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

Command parse(const Words &words) { return parseCommand(findHost("gfortran"), words); }

ir::Source describe(const Words &words) {
  Command command = parse(words);
  return describeSource(command.inputs.front(), command.flags);
}

TEST(Command, ValuesAreNotInputs) {
  Command command = parse({"-I", "a.f", "-include", "b.f", "c.f", "-o", "d.f", "-Xlinker", "-E"});
  ASSERT_EQ(command.inputs.size(), 1U);
  EXPECT_EQ(command.output, "d.f");
  EXPECT_EQ(command.stage, Stage::Link);
  EXPECT_THAT(compileFlags(command.flags), ElementsAre("-Ia.f", "-include", "b.f"));
}

TEST(Flags, Form) {
  EXPECT_TRUE(describe({"a.FOR"}).fixedForm);
  EXPECT_FALSE(describe({"a.f03"}).fixedForm);
  EXPECT_FALSE(describe({"-ffixed-form", "-ffree-form", "a.f"}).fixedForm);
  EXPECT_TRUE(describe({"-x", "f95", "a.f"}).fixedForm);
  EXPECT_TRUE(describe({"-x", "f77", "a.f90"}).fixedForm);
  EXPECT_EQ(describe({"-ffixed-line-length-132", "a.f"}).fixedColumns, 132);
  EXPECT_EQ(describe({"-ffixed-line-length-none", "a.f"}).fixedColumns, 0);
}

TEST(Flags, DefaultRealWidensDoublePrecision) {
  EXPECT_EQ(describe({"-fdefault-real-8", "a.f"}).kinds.doublePrecision, 16);
  EXPECT_EQ(describe({"-fdefault-real-8", "-fdefault-double-8", "a.f"}).kinds.doublePrecision, 8);
  EXPECT_EQ(describe({"-fdefault-integer-8", "a.f"}).kinds.integer, 8);
}

TEST(Flags, Storage) {
  auto limit = [](const Words &flags) { return describe(flags + Words{"a.f"}).stackVariableLimit; };
  constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(limit({}), 65536);
  EXPECT_EQ(limit({"-fopenmp"}), unlimited);
  EXPECT_EQ(limit({"-fmax-stack-var-size=8", "-fopenmp"}), 8);
  EXPECT_EQ(limit({"-frecursive", "-fmax-stack-var-size=8"}), unlimited);
  EXPECT_EQ(limit({"-fno-automatic", "-frecursive"}), -1);
}

TEST(Flags, LaterOnesWin) {
  EXPECT_TRUE(describe({"-O2", "-Ofast", "a.f"}).fastMath);
  EXPECT_FALSE(describe({"-Ofast", "-O2", "a.f"}).fastMath);
  EXPECT_FALSE(describe({"-fno-fast-math", "-Ofast", "a.f"}).fastMath);
  EXPECT_TRUE(describe({"-fno-wrapv", "-fwrapv", "a.c"}).wrapsIntegers);
  EXPECT_TRUE(describe({"-fno-strict-overflow", "a.c"}).wrapsIntegers);
  EXPECT_FALSE(describe({"-fwrapv", "-fno-wrapv", "a.c"}).wrapsIntegers);
  EXPECT_FALSE(describe({"-fcheck=bounds,all", "a.f"}).reentrant);
  EXPECT_TRUE(describe({"-fcheck=all", "-fcheck=no-recursion", "a.f"}).reentrant);
}

TEST(Flags, CodeFlagsIgnoreWhatLeavesCodeAlone) {
  EXPECT_EQ(describe({"-O3", "-g", "-Wall", "-I", "x", "-DX", "-Jm", "-std=f95", "-ffixed-form",
                      "-MD", "-MF", "a.d", "-march=native", "-c", "a.f", "-o", "a.o"})
                .codeFlags,
            "-O3 -march=native");
}

TEST(Modules, FreeForm) {
  ModuleFiles files = scanModules({.text = "MODULE A ! use no\n"
                                           "use b, only: x; use, non_intrinsic :: c\n"
                                           "use &\n ! comment\n & d\n"
                                           "user = 1; print *, ';use e'\n"
                                           "submodule (p:q) r\n"});
  EXPECT_THAT(files.used, ElementsAre("b.mod", "c.mod", "d.mod", "p@q.smod"));
  EXPECT_THAT(files.defined, ElementsAre("a.mod", "a.smod", "p@r.smod"));
}

TEST(Modules, FixedForm) {
  ModuleFiles files = scanModules({.text = "c     use no\n"
                                           "      u se lo\n"
                                           "     &ng\n"
                                           "\tuse tab\n"
                                           "      use cut" +
                                           std::string(59, ' ') + "00000010\n",
                                   .fixedForm = true});
  EXPECT_THAT(files.used, ElementsAre("cut.mod", "long.mod", "tab.mod"));
  EXPECT_THAT(files.defined, IsEmpty());
}

TEST(Modules, ProvidersComeFirst) {
  EXPECT_THAT(moduleOrder({{2}, {}, {1}}), ElementsAre(1, 2, 0));
  EXPECT_THAT(moduleOrder({{1}, {0}}), ElementsAre(1, 0));
}

class Inclusions : public testing::Test {
protected:
  void SetUp() override {
    fs::current_path(scratchFolder());
    writeFile("a.f", "      include 'outer.h' ! why\r\n     include 'continued'\n      end");
    writeFile("outer.h", "      real x\n      IN CLUDE \"inner.h\"\n");
    writeFile("inner.h", "      real y");
    source = readSourceText(findHost("gfortran"), {"a.f", "f77"}, {});
  }

  SourceText source;
};

TEST_F(Inclusions, AreExpandedBetweenMarkers) {
  EXPECT_EQ(source.text, "# 1 \"a.f\"\n"
                         "# 1 \"outer.h\"\n      real x\n"
                         "# 1 \"inner.h\"\n      real y\n"
                         "# 3 \"outer.h\"\n"
                         "# 2 \"a.f\"\n     include 'continued'\n      end\n");
}

TEST_F(Inclusions, FoldBackWhereUnchanged) {
  EXPECT_EQ(foldInclusions(source.text, source.inclusions),
            "      include 'outer.h' ! why\n     include 'continued'\n      end\n");
  source.text.replace(source.text.find("real x"), 6, "real z");
  EXPECT_EQ(foldInclusions(source.text, source.inclusions),
            "      real z\n      IN CLUDE \"inner.h\"\n     include 'continued'\n      end\n");
}

TEST_F(Inclusions, FoldBackEachTime) {
  const std::string twice = "      include 'outer.h' ! 1\n      include 'outer.h' ! 2\n";
  writeFile("a.f", twice);
  source = readSourceText(findHost("gfortran"), {"a.f", "f77"}, {});
  EXPECT_EQ(foldInclusions(source.text, source.inclusions), twice);
}

TEST(Record, HoldsAnyBytes) {
  Words fields{"", "12:3", std::string("\0\xff", 2)};
  EXPECT_EQ(decodeRecord(encodeRecord(fields)), fields);
  EXPECT_THROW(decodeRecord("5:abc"), Failure);
}

TEST(Isolation, GivesALargeStack) {
  auto work = [] {
    std::array<volatile char, 24 << 20> large{};
    return Words{std::to_string(large.size() + large.back())};
  };
  EXPECT_THAT(runIsolated(work), ElementsAre("25165824"));
}

TEST(Isolation, ReportsCrashesAndHangs) {
  auto failsWith = [](const char *text) { return ThrowsMessage<Failure>(HasSubstr(text)); };
  EXPECT_THAT([] { runIsolated([] { return Words(std::raise(SIGSEGV)); }); }, failsWith("Segm"));
  EXPECT_THAT([] { runIsolated([]() -> Words { throw std::logic_error("odd"); }); },
              failsWith("odd"));
  setenv("QUERN_TIME_LIMIT", "1", 1);
  EXPECT_THAT([] { runIsolated([] { return Words(pause()); }); }, failsWith("ran past"));
}

TEST(Isolation, LeavesOutOnlyThePartsThatFail) {
  setenv("QUERN_TIME_LIMIT", "20", 1);
  setenv("QUERN_MEMORY_LIMIT", "300", 1);
  const auto work = [] {
    Words done;
    for (const std::string name : {"first", "crashes", "throws", "spins", "grows", "last"}) {
      const ir::Part part(name);
      if (part.isLeftOut)
        continue;
      if (name == "crashes")
        std::raise(SIGSEGV);
      if (name == "throws")
        throw std::logic_error("odd");
      for (Words hoard; name == "spins" || name == "grows"; getppid())
        hoard.resize(hoard.size() + (name == "grows" ? 1 : 0), std::string(1 << 16, 'x'));
      done.push_back(name);
    }
    return done;
  };
  testing::internal::CaptureStderr();
  EXPECT_THAT(runIsolated(work), ElementsAre("first", "last"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex(".*crashes stays.*Segm.*throws stays.*odd.*"
                                    "spins stays.* 1 s.*grows stays.* 300 MB\n"));
}

} // namespace
} // namespace quern::driver
