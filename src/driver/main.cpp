// The `quern` command. Through a link it is also `quern-gfortran`, or a compiler on a build's PATH.

#include "driver/calibrate/calibrate.h"
#include "driver/check/check.h"
#include "driver/explain/explain.h"
#include "driver/files/file_set.h"
#include "driver/files/translate.h"
#include "driver/launch/build.h"
#include "driver/launch/launcher.h"
#include "driver/options.h"
#include "driver/profile/profile.h"

#include <llvm/Support/raw_ostream.h>

namespace quern::driver {
namespace {

constexpr const char *usage = R"(Quern makes a whole Fortran or C program run in parallel.

usage:
  quern [OPTIONS] make|cmake|ANY-BUILD ARGS...  run a build with the compilers on PATH wrapped
  quern [OPTIONS] gfortran|gcc|flang|clang ARGS...
                                                run one compiler: make FC="quern gfortran"
  quern-gfortran ARGS...   quern-gcc ARGS...    the same as one word
  quern translate [OPTIONS] FILES... -o DIR     write parallel source and a Makefile
  quern explain [--format=text|json|html] [--timeline=FILE] [OPTIONS] FILES...|PROGRAM
                                                say what becomes of each loop, and why
  quern check [OPTIONS] FILES...|PROGRAM [-- ARGS]
                                                run it sequentially and in parallel, and compare
  quern profile [--timeline=FILE] PROGRAM [-- ARGS]
                                                run it, and say where the time went
  quern calibrate                               measure this machine for the cost model

FILES take gfortran's and gcc's own -I, -D, -std, -fopenmp, form and kind flags.
A compile_commands.json among them gives the sources and their flags.

options, which QUERN_FLAGS may also hold:
  --target=openmp    run on the threads of one machine; OMP_NUM_THREADS sets how many
  --target=mpi       run on the ranks that mpirun starts, with threads in each
  --target=dsm       likewise on a memory that they share, for any OpenMP program
  --fp=reproducible  regroup double-precision sums in fixed blocks, so that the result is the same
                     on any number of threads (the default)
  --fp=strict        regroup nothing
  --fp=fast          regroup any sum (the default with -ffast-math or -Ofast)
  --min-work=N       the least estimated work to run in parallel; 0 takes every legal loop
  --barrier=counter|flags
                     how the threads of a loop tell that they are done
  --localize=off     make no chains and no time tiles, to show what they gain
  --lockstep=off     start and join the threads for each loop of a time step, likewise
  --lanes=off|always run no iterations as the lanes of vectors, or all that legally can

options of check:
  --tolerance=X      the relative difference that real numbers may have (1e-9)
  --absolute-tolerance=X
                     a difference that they may have besides (0)
  --ignore=REGEX     leave out the lines that match
  --ignore-file=FILE leave out that file
  --ranks=N          how many ranks mpirun starts (2)

  --help             print this text
  --version          print Quern's version
)";

int dispatch(llvm::StringRef name, Words words) {
  plan::Options options = optionsFromEnvironment();
  name.consume_front("quern-");
  if (isCompilerName(name.str()))
    return launchCompiler(parseCommand(findHost(name.str()), words), options);

  while (!words.empty() && parseOption(words.front(), options))
    words.erase(words.begin());
  if (words.empty()) {
    llvm::errs() << usage;
    return 2;
  }
  const std::string &verb = words.front();
  Words rest(words.begin() + 1, words.end());
  bool asksForHelp = matches(verb, {"explain", "translate", "check", "profile", "calibrate"}) &&
                     hasFlag(Words(rest.begin(), std::ranges::find(rest, "--")), {"--help", "-h"});
  if (matches(verb, {"--help", "-h", "help"}) || asksForHelp)
    llvm::outs() << usage;
  else if (verb == "--version")
    llvm::outs() << "quern " QUERN_VERSION "\n";
  else if (verb.starts_with('-'))
    throw Failure("unknown option '" + verb + "'; see quern --help");
  else if (verb == "check")
    return checkProgram(rest, options);
  else if (verb == "calibrate")
    calibrateMachine(rest);
  else if (verb == "profile")
    return profileProgram(rest);
  else if (verb == "explain")
    explain(rest, options);
  else if (verb == "translate") {
    Command command = parseFiles(rest, options);
    translateFiles(command, options);
  } else if (isCompilerName(fs::path(verb).filename()))
    return launchCompiler(parseCommand(findHost(verb), rest), options);
  else
    return runBuild(words, options);
  return 0;
}

} // namespace
} // namespace quern::driver

int main(int argc, char **argv) {
  using namespace quern::driver;
  try {
    return dispatch(fs::path(argv[0]).filename().native(), Words(argv + 1, argv + argc));
  } catch (const Rejection &rejection) {
    return rejection.status;
  } catch (const std::exception &error) {
    llvm::errs() << "quern: error: " << error.what() << "\n";
    return 2;
  }
}
