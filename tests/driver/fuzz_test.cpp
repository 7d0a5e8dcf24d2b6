// Seeded damage to what Quern parses itself. QUERN_FUZZ_FACTOR makes a longer hunt.
#include "driver/foreign/stand_ins.h"
#include "driver/host/flags.h"
#include "driver/sources/modules.h"
#include "driver/support/record.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace quern::driver {
namespace {

using llvm::StringRef;

constexpr const char *Library = R"(module library
  integer, parameter :: sizes(2) = [3, 4]
  character(len=*), parameter :: word = "it's"
  complex, parameter :: unit = (0, 1.5)
  type base
    real, allocatable :: x(:)
    type(base), pointer :: next => null()
  contains
    procedure :: grow
  end type
  type, extends(base) :: more
    character(len=4) :: name = 'none'
  end type
  type(more) :: one
  common /shared/ first, second(3)
  interface operator(+)
    module procedure add
  end interface
contains
  subroutine grow(self, n, visit)
    class(base) :: self
    integer, optional :: n
    procedure(add) :: visit
  end subroutine
  function add(a, b)
    type(base), intent(in) :: a, b
    real :: add(size(a%x))
  end function
end module
)";

class Fuzz : public testing::Test {
protected:
  static int rounds(int quick) {
    int factor = 1;
    return quick * (llvm::to_integer(environment("QUERN_FUZZ_FACTOR"), factor) ? factor : 1);
  }

  std::size_t below(std::size_t limit) { return random() % limit; }

  /// Changes a few of its words, so that most of its structure stays.
  std::string mutated(StringRef text) {
    static const Words oddities{"",   "(", ")", "()", "'",    "\"", "-1", "0",  "99999999999",
                                "\n", "&", "!", "#",  "\xff", "\t", ",",  "''", {'\0'}};
    Words words;
    while (!text.empty()) {
      const std::size_t size = std::max<std::size_t>(text.take_while(llvm::isAlnum).size(), 1);
      words.push_back(std::exchange(text, text.substr(size)).take_front(size).str());
    }
    for (std::size_t changes = 1 + below(3); changes > 0 && !words.empty(); --changes) {
      std::string &word = words[below(words.size())];
      const std::string &other = words[below(words.size())];
      if (below(3) == 0)
        word = oddities[below(oddities.size())];
      else if (llvm::isDigit(word[0]))
        word = std::to_string(below(30));
      else if (below(4) == 0 || (llvm::isAlpha(word[0]) && llvm::isAlpha(other[0])))
        word = other;
    }
    return llvm::join(words, "");
  }

  std::mt19937 random{1}; // NOLINT(*-random-generator-seed)
};

TEST_F(Fuzz, SnapshotsAreReadOrRefused) {
  const Snapshot whole{"/usr/bin/gfortran",
                       "/home",
                       {"a.f90", "f95"},
                       {"-O2", "-I.", "-ffixed-line-length-80", "-fopenmp", "-Xlinker", "-E"},
                       std::string("# 1 \"a.f90\"\n\tuse other\n") + Library,
                       {{"other.mod", "bytes"}},
                       {{"library.mod", "hash"}},
                       {"main"}};
  int accepted = 0;
  for (int round = 0; round < rounds(2000); ++round) {
    Words fields = decodeRecord(whole.encode());
    std::string &field = fields[below(fields.size())];
    field = mutated(field);
    try {
      const Snapshot read =
          Snapshot::decode(round % 4 == 0 ? mutated(whole.encode()) : encodeRecord(fields));
      ASSERT_EQ(Snapshot::decode(read.encode()).encode(), read.encode());
      ir::Source source = read.source();
      source.fixedForm = round % 2 == 0;
      ASSERT_LE(scanModules(source).defined.size(), 8U);
      rewrittenFlags(source, read.flags);
      ++accepted;
    } catch (const Failure &failure) {
      ASSERT_STREQ(failure.what(), "a stored record is damaged");
    }
  }
  EXPECT_GT(accepted, rounds(1000));
}

TEST_F(Fuzz, ModuleFilesAreDescribedOrRefused) {
  const fs::path folder = scratchFolder();
  writeFile(folder / "library.f90", Library);
  ASSERT_EQ(capture({findProgram("gfortran"), "-fsyntax-only", "library.f90"}, folder).status, 0);
  const std::string gzip = findProgram("gzip");
  const std::string text = capture({gzip, "-dc", folder / "library.mod"}).out;
  Snapshot user{.input = {"user.f90", "f95"},
                .text = "use library\nprint *, sizes, word, unit, one, first, grow, add\nend\n"};
  int described = 0;
  for (int round = 0; round < rounds(150); ++round) {
    writeFile(folder / "text", mutated(text));
    user.modules["library.mod"] = capture({gzip, "-1c", folder / "text"}).out;
    compiler::Input input{{user.source()}};
    testing::internal::CaptureStderr();
    addStandIns({user}, input);
    const bool isRefused =
        StringRef(testing::internal::GetCapturedStderr()).contains("cannot be read");
    ASSERT_EQ(isRefused, input.sources.size() == 1) << "round " << round;
    described += isRefused ? 0 : 1;
  }
  EXPECT_GT(described, rounds(30));
}

TEST_F(Fuzz, HintsNeverCostALoop) {
  const Words hints{"independent", "distribute(a, 1)", "distribute ( a , 2 )", "sequential"};
  for (int round = 0; round < rounds(20); ++round) {
    const bool isC = round % 2 == 0;
    std::string lines;
    for (int i = 0; i < 20; ++i) {
      std::string hint = mutated(hints[below(hints.size())]);
      std::erase(hint, '\n');
      lines += (isC ? "#pragma quern " : "!$quern ") + hint + "\n";
    }
    ir::Source source{.path = "hinted", .language = isC ? ir::Language::C : ir::Language::Fortran};
    const Words code = isC ? Words{"float a[90000];\nvoid f(void) {\n",
                                   "a[0] = 1;\nfor (int i = 0; i < 90000; i++) a[i] += i;\n}\n", ""}
                           : Words{"real a(90000)\n", "a(1) = 1\na = a + 1\nprint *, a\nend\n", ""};
    source.text = llvm::join(code, lines);
    const compiler::Translations result = compiler::translate({{source}, {.open = true}});
    EXPECT_EQ(result.changes.size(), 1U) << source.text;
    EXPECT_THAT(result.warnings, testing::Each(testing::HasSubstr("this hint is ignored")));
    EXPECT_GT(result.warnings.size(), 10U);
  }
}

} // namespace
} // namespace quern::driver
