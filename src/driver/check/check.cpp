#include "driver/check/check.h"

#include "driver/check/assertions.h"
#include "driver/check/comparison.h"
#include "driver/files/file_set.h"
#include "driver/options.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/raw_ostream.h>

namespace quern::driver {
namespace {

using llvm::StringRef;
using Size = Difference::Size;

enum Status : std::uint8_t { Agrees = 0, Fault = 1, Regrouped = 3 };

/// A race need not show in every run.
constexpr int triesForFault = 3;

struct Request {
  Tolerance tolerance;
  int ranks = 2;
  /// FILES or PROGRAM, and Quern's options.
  Words subject;
  Words arguments;
};

double parseTolerance(StringRef name, StringRef value) {
  double number = 0;
  if (!llvm::to_float(value, number) || !(number >= 0))
    throw Failure(name.str() + " takes a number such as 1e-6, not '" + value.str() + "'");
  return number;
}

std::string parsePattern(StringRef value) {
  if (std::string error; !llvm::Regex(value).isValid(error))
    throw Failure("--ignore takes a regular expression, not '" + value.str() + "': " + error);
  return value.str();
}

Request parseRequest(const Words &words) {
  Request request;
  const auto dashes = std::ranges::find(words, "--");
  for (const std::string &word : llvm::make_range(words.begin(), dashes)) {
    const auto [name, value] = StringRef(word).split('=');
    if (name == "--tolerance")
      request.tolerance.relative = parseTolerance(name, value);
    else if (name == "--absolute-tolerance")
      request.tolerance.absolute = parseTolerance(name, value);
    else if (name == "--ignore")
      request.tolerance.ignored.push_back(parsePattern(value));
    else if (name == "--ignore-file")
      request.tolerance.ignoredFiles.push_back(shortened(fs::weakly_canonical(value.str())));
    else if (name != "--ranks")
      request.subject.push_back(word);
    else if (!llvm::to_integer(value, request.ranks, 10) || request.ranks < 1)
      throw Failure("--ranks takes a whole number from 1 up, not '" + value.str() + "'");
  }
  if (dashes != words.end())
    request.arguments.assign(dashes + 1, words.end());
  return request;
}

Team teamFor(const plan::Options &options, int ranks) {
  const bool usesRanks = options.target.value_or(plan::Target::Threads) != plan::Target::Threads;
  const int cores = static_cast<int>(llvm::hardware_concurrency().compute_thread_count());
  const int asked = std::atoi(environment("OMP_NUM_THREADS").c_str()); // NOLINT(bugprone-*)
  return {usesRanks ? ranks : 0, asked > 0 ? asked : usesRanks ? 1 : std::max(cores, 2)};
}

std::string describe(Team team) {
  return (team.ranks > 0 ? counted(team.ranks, "rank") + " of " : "") +
         counted(team.threads, "thread");
}

class Checker {
public:
  Checker(const fs::path &program, const Request &request, const plan::Options &given)
      : tolerance(request.tolerance), builds(program),
        options(parseOptions(spell(given), builds.program().options)),
        parallel(spell(options) == spell(builds.program().options) ? program
                                                                   : builds.link(options).file),
        team(teamFor(options, request.ranks)), runner(Words{program} + request.arguments),
        comparison(runner.run(builds.plain(), {}), tolerance) {}

  Status check() {
    announce("sequential", comparison.expected());
    const Run run = runParallel(parallel);
    announce("parallel, on " + describe(team), run);
    if (comparison.with(run).size != Size::None)
      leaveOutVarying();
    const Difference difference = comparison.with(run);
    const bool hintsHold = testAssertions(builds, options, runner);
    if (difference.size != Size::None)
      print(difference);
    if (!hintsHold)
      return conclude(Fault, "a hint is false; remove it, or mend its loop");
    if (difference.size == Size::None)
      return conclude(Agrees, "the results are identical");
    return accountFor(difference, run);
  }

private:
  static void announce(const std::string &name, const Run &run) {
    llvm::outs() << llvm::formatv("{0}: {1} after {2:F2} s, {3} written\n", name,
                                  run.status ? "exit status " + std::to_string(*run.status)
                                             : "stopped",
                                  run.seconds, counted(run.originals.size(), "file"));
    llvm::outs().flush();
  }

  static Status conclude(Status status, const std::string &why) {
    llvm::outs() << (status == Agrees ? "PASSED: " : "FAILED: ") << why << "\n";
    return status;
  }

  void print(const Difference &difference) const {
    llvm::outs() << "the runs differ in " << difference.what
                 << "\n    sequential: " << difference.expected
                 << "\n    parallel:   " << difference.found << "\n";
    if (difference.size == Size::Large && seemsTimed(difference.expected))
      llvm::outs() << "if that line tells a time, leave it out with --ignore=REGEX\n";
    llvm::outs().flush();
  }

  void leaveOutVarying() {
    constexpr std::size_t mostShown = 10;
    const Words lines = comparison.leaveOutVarying(runner.run(builds.plain(), {}));
    if (!lines.empty())
      llvm::outs() << "left out, since two sequential runs differ there: "
                   << counted(lines.size(), "line") << "\n";
    for (const std::string &line : llvm::ArrayRef(lines).take_front(mostShown))
      llvm::outs() << "    " << line << "\n";
  }

  Run runParallel(const fs::path &build, std::optional<Team> own = std::nullopt) const {
    return runner.run(build, own.value_or(team),
                      60 + static_cast<unsigned>(30 * comparison.expected().seconds));
  }

  /// Regrouping is gone under --fp=strict, and unlike a race it does not depend on the team.
  Status accountFor(const Difference &difference, const Run &run) {
    plan::Options strict = options;
    strict.fp = plan::FpMode::Strict;
    const Size whenStrict = options.fp == strict.fp
                                ? difference.size
                                : comparison.with(runParallel(builds.link(strict).file)).size;
    const std::string amount =
        llvm::formatv("real numbers differ by at most {0:e1} (--tolerance={1:e1})",
                      difference.relative, tolerance.relative);
    if (difference.size != Size::Large && whenStrict == Size::None)
      return conclude(Agrees,
                      "sums were regrouped, and " + amount +
                          (difference.size == Size::Plausible ? " or in a last digit" : "") +
                          "; with --fp=strict the results are identical");
    if (difference.size == Size::Tolerated && whenStrict == Size::Tolerated)
      return conclude(Agrees, amount + ", and also differ with --fp=strict; -ffp-contract=off "
                                       "keeps the host compiler from rounding otherwise");
    if (whenStrict <= Size::Tolerated &&
        comparison.between(run, runParallel(parallel, Team{std::min(team.ranks, 1)})).size ==
            Size::None) {
      narrow(options, difference.size, "warning: regrouping this loop's sums changes the results");
      return conclude(Regrouped, "regrouped sums move the results beyond the tolerance. That is "
                                 "not a fault: with --fp=strict they agree");
    }
    narrow(whenStrict > Size::Tolerated ? strict : options, Size::Plausible,
           "error: the parallel form of this code changes the results");
    return conclude(Fault, "the results differ, and regrouped sums do not explain it");
  }

  /// Halves the list of changes, down to the first with which the results are this far off.
  void narrow(const plan::Options &chosen, Size least, const std::string &verdict) const {
    const auto differs = [&](const fs::path &build) {
      return llvm::any_of(llvm::seq(triesForFault),
                          [&](int) { return comparison.with(runParallel(build)).size >= least; });
    };
    const auto [unchanged, changes] = builds.link(chosen, {{.only = compiler::Places()}});
    if (differs(unchanged)) {
      llvm::outs() << "they also differ with no loop in parallel\n";
      return;
    }
    const auto differsWith = [&](const compiler::Change *first, const compiler::Change *last) {
      compiler::Variant variant{.only = compiler::Places()};
      for (const compiler::Change &change : llvm::make_range(first, last + 1))
        variant.only->insert(change.place);
      return differs(builds.link(chosen, {variant}).file);
    };
    const auto culprit = llvm::partition_point(
        changes, [&](const auto &change) { return !differsWith(changes.data(), &change); });
    if (culprit == changes.end()) {
      llvm::outs() << "the difference did not come again, so it may be a race\n";
      return;
    }
    const bool isAlone = culprit == changes.begin() || differsWith(&*culprit, &*culprit);
    llvm::outs() << shortened(culprit->place) << ": " << verdict
                 << (isAlone ? "" : ", together with loops before it") << "\n"
                 << shortened(culprit->place)
                 << ": note: the hint `sequential` before a loop keeps it as it is\n";
  }

  const Tolerance &tolerance;
  const Builds builds;
  const plan::Options options;
  const fs::path parallel;
  const Team team;
  const Runner runner;
  Comparison comparison;
};

} // namespace

int checkProgram(const Words &words, plan::Options options) {
  const Request request = parseRequest(words);
  const Command command = parseFiles(request.subject, options);
  if (const std::optional<std::string> program = linkedProgramOf(command))
    return Checker(fs::path(".") / *program, request, options).check();
  return Checker(buildFiles(command, options), request, {}).check();
}

} // namespace quern::driver
