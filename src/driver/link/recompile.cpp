#include "driver/link/recompile.h"

#include "driver/host/flags.h"
#include "driver/host/flang.h"
#include "driver/host/host.h"
#include "driver/sources/modules.h"
#include "driver/support/progress.h"
#include "driver/support/record.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/TargetParser/Host.h>

namespace quern::driver {
namespace {

struct Job {
  std::size_t source;
  std::string name;
  std::string text;
  Words flags;
  fs::path object;
  std::string error;
};

std::string describeProcessor() {
  Words features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    if (feature.second)
      features.push_back(feature.first().str());
  std::ranges::sort(features);
  return encodeRecord(features);
}

/// Covers the processor too, which `-march=native` depends on.
std::string objectKey(const Job &job, const Snapshot &snapshot) {
  static const std::string processor = describeProcessor();
  auto installed = fs::last_write_time(snapshot.compiler).time_since_epoch().count();
  return hashOf(encodeRecord({snapshot.encode(), std::to_string(installed), processor,
                              encodeRecord(job.flags), job.text}));
}

/// A short loop that straddles two cache lines may run at half its speed, which would cost as much
/// as a second thread gains. GCC counts the head of a loop that is entered midway as a jump.
Words alignmentFlags(const Snapshot &snapshot) {
  return findHost(snapshot.compiler).family == Family::Gnu
             ? Words{"-falign-loops=32", "-falign-jumps=32"}
             : Words{};
}

void compile(Job job, const Snapshot &snapshot, const Cache &cache) {
  job.flags = alignmentFlags(snapshot) + job.flags;
  std::string key = objectKey(job, snapshot);
  if (auto object = cache.load("object", key)) {
    writeFile(job.object, *object);
    return;
  }
  Outcome outcome =
      compileText(snapshot, job.name, job.text, job.flags + Words{"-w", "-c", "-o", job.object});
  if (outcome.status != 0)
    throw Failure(outcome.firstError());
  cache.store("object", key, readFile(job.object));
}

/// A prelude may import a variable from a module that only the loop's callees use.
Snapshot withModulesFor(const Job &job, const std::vector<Snapshot> &snapshots) {
  Snapshot own = snapshots[job.source];
  if (!own.input.isFortran() || job.name != own.input.path)
    return own;
  ir::Source source = own.source();
  source.text = job.text;
  for (const std::string &name : scanModules(source).used)
    for (const Snapshot &other : snapshots)
      if (other.modules.contains(name) && !own.madeModules.contains(name))
        own.modules.try_emplace(name, other.modules.at(name));
  return own;
}

std::vector<Job> jobsFor(const std::vector<compiler::Translation> &translations,
                         const std::vector<Snapshot> &snapshots, const Words &flags) {
  std::vector<Job> jobs;
  for (const compiler::Translation &file : translations) {
    const Snapshot &snapshot = snapshots[file.source];
    fs::path folder = scratchFolder();
    std::string stem = fs::path(snapshot.input.path).stem();
    jobs.push_back({file.source, snapshot.input.path, file.rewritten,
                    rewrittenFlags(snapshot.source(), snapshot.flags) + flags +
                        (file.added.empty() ? file.flags : Words{}),
                    folder / (stem + ".o")});
    for (const compiler::Addition &added : file.added)
      jobs.push_back({file.source, stem + added.suffix + ".f90", added.text,
                      addedFlags(snapshot.flags) + file.flags + added.flags,
                      folder / (stem + added.suffix + ".o")});
  }
  return jobs;
}

} // namespace

std::map<std::size_t, std::vector<fs::path>>
recompile(const std::vector<compiler::Translation> &translations,
          const std::vector<Snapshot> &snapshots, const Words &flags, const Cache &cache) {
  std::vector<Job> jobs = jobsFor(translations, snapshots, flags);
  std::vector<Job *> largestFirst;
  llvm::append_range(largestFirst, llvm::make_pointer_range(jobs));
  std::ranges::sort(largestFirst, std::greater(), [](Job *job) { return job->text.size(); });
  llvm::DefaultThreadPool pool;
  std::atomic<std::size_t> done = 0;
  for (Job *job : largestFirst)
    pool.async([&, job] {
      try {
        compile(*job, withModulesFor(*job, snapshots), cache);
      } catch (const std::exception &error) {
        job->error = error.what();
      }
      ++done;
    });
  const auto end = std::async(std::launch::async, [&] { pool.wait(); });
  while (end.wait_for(progressInterval) == std::future_status::timeout)
    showProgress("compiled " + std::to_string(done) + " of " + counted(jobs.size(), "file"));
  clearProgress();

  std::map<std::size_t, std::vector<fs::path>> objects;
  for (const Job &job : jobs)
    objects[job.source].push_back(job.object);
  for (const Job &job : jobs)
    if (!job.error.empty() && objects.erase(job.source))
      warn(snapshots[job.source].input.path +
           " stays sequential: its parallel form does not compile (" + job.error + ")");
  return objects;
}

Words compileStepOf(const Command &command, const InputFile &source, const fs::path &object) {
  const Words flags = selectFlags(
      command.flags, [](auto flag) { return !isLinkerFlag(flag) && !writesSideFiles(flag); });
  return forItsCompiler(Words{command.host.path} + flags + Words{"-c", "-o", object} +
                        source.words());
}

} // namespace quern::driver
