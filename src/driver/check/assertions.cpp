#include "driver/check/assertions.h"

#include "check/finding.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>

namespace quern::driver {
namespace {

using runtime::check::Finding;

std::vector<Finding> readFindings(const fs::path &file) {
  const std::string bytes = isFile(file) ? readFile(file) : "";
  std::vector<Finding> findings(bytes.size() / sizeof(Finding));
  std::memcpy(findings.data(), bytes.data(), findings.size() * sizeof(Finding));
  return findings;
}

Experiment watching(const std::string &place) {
  return {{compiler::Places{place}, true},
          {"-fsanitize=thread", "-O0", "-g", "-fno-lto"},
          {"-Wl,--wrap=quern_run_,--wrap=memcpy,--wrap=memmove,--wrap=memset",
           "-Wl,--wrap=free,--wrap=realloc", installedFile("lib/libquern_check.a"),
           "-l:libstdc++.so.6"}};
}

void printConflict(const std::string &place, const Finding &finding, const fs::path &program) {
  llvm::outs() << place << ": error: this loop is not independent, as its hint says it is\n";
  llvm::symbolize::LLVMSymbolizer symbolizer;
  for (const runtime::check::Access &access : {finding.earlier, finding.later}) {
    const llvm::DILineInfo line =
        llvm::expectedToOptional(symbolizer.symbolizeCode(program.string(), {access.code}))
            .value_or(llvm::DILineInfo());
    llvm::outs() << (line.Line == 0 ? place
                                    : shortened(line.FileName) + ":" + std::to_string(line.Line))
                 << ": note: iteration " << access.iteration + 1
                 << (access.writes != 0 ? " writes " : " reads ")
                 << (access.iteration == finding.earlier.iteration ? "an" : "the same")
                 << " element here\n";
  }
}

/// Returns whether it did not prove false.
bool testLoop(const std::string &place, const fs::path &program, const Runner &runner) {
  const fs::path file = runner.temporaryFolder() / "quern-findings";
  runner.run(program, {}, 0, {{runtime::check::FindingsVariable, file}});
  const std::vector<Finding> findings = readFindings(file);
  const auto conflict = llvm::find_if(findings, std::mem_fn(&Finding::isConflict));
  if (conflict != findings.end())
    printConflict(shortened(place), *conflict, program);
  else
    llvm::outs() << shortened(place)
                 << (findings.empty() ? ": warning: its hint is not tested, since this loop's "
                                        "parallel form did not run\n"
                                      : ": note: this loop's hint held\n");
  return conflict == findings.end();
}

} // namespace

bool testAssertions(const Builds &builds, const plan::Options &options, const Runner &runner) {
  if (llvm::none_of(builds.program().snapshots, [](const Snapshot &snapshot) {
        const llvm::StringRef text = snapshot.text;
        return text.contains_insensitive("quern") && text.contains_insensitive("independent");
      }))
    return true;
  plan::Options onThreads = options;
  onThreads.target = plan::Target::Threads;
  bool allHold = true;
  for (const compiler::Change &change :
       builds.link(onThreads, {{.only = compiler::Places()}}).changes) {
    if (!change.restsOnHint)
      continue;
    try {
      const fs::path program = builds.link(onThreads, watching(change.place)).file;
      allHold &= testLoop(change.place, program, runner);
    } catch (const Failure &failure) {
      llvm::outs() << shortened(change.place) << ": warning: its hint is not tested, since "
                   << failure.what() << "\n";
    }
  }
  return allHold;
}

} // namespace quern::driver
