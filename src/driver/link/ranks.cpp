#include "driver/link/ranks.h"

#include "driver/host/command.h"
#include "driver/host/host.h"
#include "driver/support/process.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::driver {
namespace {

constexpr const char *cxxLibrary = "-l:libstdc++.so.6";

/// Returns what it prints.
std::string runMpicc(const Words &arguments) {
  const std::string named = environment("MPICC");
  const std::string mpicc = findProgram(named.empty() ? "mpicc" : named);
  Outcome outcome = capture(Words{mpicc} + arguments);
  if (outcome.status != 0)
    throw Failure(mpicc + " failed (" + outcome.firstError() + ")");
  return outcome.out;
}

} // namespace

bool settleTarget(const std::set<std::string> &symbols, plan::Options &options) {
  if (options.target.value_or(plan::Target::Threads) == plan::Target::Threads)
    return false;
  const auto names = [&](std::initializer_list<llvm::StringRef> patterns) {
    return llvm::any_of(symbols, [&](const std::string &name) { return matches(name, patterns); });
  };
  const auto keepToThreads = [&](const std::string &why) {
    warn("the program gets threads only, since it " + why);
    options.target = plan::Target::Threads;
  };
  if (names({"MPI_Init", "MPI_Init_thread", "mpi_init_*"})) {
    keepToThreads("calls MPI itself");
    return false;
  }
  // Such a thread might read a page while the runtime has it open.
  if (names({"pthread_create", "thrd_create", "_ZNSt6thread15_M_start*"}))
    keepToThreads("starts threads of its own");
  else if (options.target == plan::Target::Mpi &&
           names({"fetestexcept", "fegetexceptflag", "__ieee_exceptions_MOD_ieee_get_flag*"}))
    keepToThreads("tests floating-point exceptions");
  return true;
}

Words rankLinkFlags() {
  return {"-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc",
          "-Wl,--wrap=posix_memalign", cxxLibrary, "-ldl"};
}

Words elisionLinkFlags(const std::vector<compiler::Translation> &translations) {
  if (llvm::none_of(translations, std::mem_fn(&compiler::Translation::isElided)))
    return {};
  return {"-Wl,--wrap=omp_get_max_threads,--wrap=omp_get_max_threads_"};
}

void addOutside(const std::set<std::string> &symbols, bool isShared, ir::Outside &outside) {
  outside.symbols.insert(symbols.begin(), symbols.end());
  if (!isShared && llvm::any_of(symbols, [](const std::string &name) {
        return matches(name, {"GOMP_*", "__kmpc_*"});
      }))
    outside.symbols.insert(compiler::ForeignOpenMp);
}

fs::path compileForRanks(const fs::path &source) {
  fs::path object = scratchFolder() / ("quern-" + source.stem().string() + ".o");
  runMpicc({"-O2", "-fPIC", "-fno-common", "-c", source, "-o", object});
  return object;
}

Additions rankRuntime() {
  Additions additions = transportWith("lib/libquern_mpi.a");
  additions.last = additions.last + rankLinkFlags();
  return additions;
}

Additions transportWith(const fs::path &library) {
  const fs::path transport = compileForRanks(installedFile("share/quern/runtime/mpi/transport.c"));
  const std::string shown = runMpicc({"-show", transport});
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(shown, words);
  Additions additions{{"-Wl,--whole-archive", installedFile("lib/libquern_runtime.a"),
                       installedFile(library), "-Wl,--no-whole-archive", transport},
                      {cxxLibrary, "-ldl"}};
  for (const llvm::StringRef word : words)
    if (matches(word, {"-L*", "-l*", "-Wl,*", "-shared"}))
      additions.last.push_back(word.str());
  return additions;
}

} // namespace quern::driver
