#include "driver/check/runs.h"

#include "driver/check/tracer.h"
#include "driver/host/host.h"
#include "driver/support/process.h"

#include <llvm/Support/Process.h>

namespace quern::driver {
namespace {

/// A rank on another host would be outside the layer. The shell parts the program's standard error
/// from mpirun's.
Words onRanks(int ranks, const fs::path &errors) {
  const std::string named = environment("MPIRUN"), count = std::to_string(ranks);
  return {findProgram(named.empty() ? "mpirun" : named),
          "-host",
          "localhost:" + count,
          "-n",
          count,
          "/bin/sh",
          "-c",
          R"(exec "$@" 2>>"$0")",
          errors};
}

} // namespace

Runner::Runner(Words command)
    : command(std::move(command)),
      input(llvm::sys::Process::StandardInIsUserInput() ? "/dev/null" : savedStandardInput()) {}

Run Runner::run(const fs::path &build, Team team, unsigned seconds,
                const std::map<std::string, std::string> &environment) const {
  fs::remove_all(temporary);
  fs::create_directory(temporary);
  Layer layer(temporary);
  const fs::path program = fs::canonical(command.front());
  if (!sameFile(build, program)) {
    const fs::path stand = layer.prepare(program, Layer::Use::Removes, true);
    fs::remove(stand);
    fs::copy_file(build, stand);
  }

  const fs::path kept = scratchFolder(), rankErrors = temporary / "quern-errors";
  TracedCommand traced{team.ranks > 0 ? onRanks(team.ranks, rankErrors) + command : command,
                       environment,
                       input,
                       kept / "out",
                       kept / "err",
                       seconds};
  traced.environment.insert({{"OMP_NUM_THREADS", std::to_string(team.threads)},
                             {"TMPDIR", temporary},
                             {"OMPI_MCA_hwloc_base_binding_policy", "none"}});
  const auto start = std::chrono::steady_clock::now();
  Run run{runInLayer(traced, layer), {{standardOutput, traced.out}, {standardError, traced.err}}};
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (team.ranks > 0 && !isFile(rankErrors))
    throw Failure(traced.words.front() + " started no ranks:\n" + readFile(traced.err));
  if (team.ranks > 0)
    fs::rename(rankErrors, traced.err);

  for (const fs::path &file : layer.changedFiles()) {
    // MPI leaves its own files there when a program fails.
    if (file == program || isWithin(file, "/dev/shm"))
      continue;
    const std::string name = shortened(file);
    run.outputs[name] = isFile(layer.locate(file)) ? layer.locate(file) : "";
    run.originals[name] = isFile(file) ? file : "";
  }
  return run;
}

} // namespace quern::driver
