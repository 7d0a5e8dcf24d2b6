#include "driver/launch/launcher.h"

#include "driver/calibrate/calibration.h"
#include "driver/host/flags.h"
#include "driver/isolation.h"
#include "driver/launch/build.h"
#include "driver/link/link_record.h"
#include "driver/link/object_file.h"
#include "driver/link/recompile.h"
#include "driver/link/relink.h"
#include "driver/link/shared_memory.h"
#include "driver/link/whole_program.h"
#include "driver/sources/c_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>

namespace quern::driver {
namespace {

constexpr std::chrono::minutes pruningInterval{1};

[[noreturn]] void passThrough(const Words &command) {
  execute(command);
  throw Failure("cannot run " + command[0] + ": " + std::strerror(errno));
}

template <typename Work> void orStaySequential(const std::string &name, Work work) {
  try {
    work();
  } catch (const std::exception &error) {
    warn(name + " stays sequential: " + error.what());
  }
}

bool readsAnySource(const Command &command) {
  return llvm::any_of(command.inputs, [&](const InputFile &input) { return command.reads(input); });
}

/// A guess from the sources' own text, without what they include.
bool seemsToHaveLoop(const Command &command) {
  return llvm::any_of(command.inputs, [&](const InputFile &input) {
    return command.reads(input) &&
           (input.isFortran() || input.path == "-" || mentionsLoop(readFile(input.path)));
  });
}

bool mayHaveLoop(const Command &command) {
  return llvm::any_of(command.inputs, [&](const InputFile &input) {
    return command.reads(input) && takeSnapshot(command, input).mayHaveLoop();
  });
}

void snapshotAndMark(const Command &command, const InputFile &input, const fs::path &object) {
  const Unfinished unfinished(object);
  orStaySequential(input.path, [&] {
    Snapshot snapshot = takeSnapshot(command, input);
    try {
      const std::string code = readFile(object);
      const auto [named, defined] = symbolsOf({code, object.native()});
      snapshot.symbols = named;
      requireModelled(snapshot);
      Cache cache;
      cache.prune(pruningInterval);
      markObject(object, rememberSource(snapshot, defined, cache));
    } catch (const Failure &) {
      // A configure script takes any message about its probe for a failure.
      if (snapshot.mayHaveLoop())
        throw;
    }
  });
}

int compileStep(const Command &command) {
  if (int status = run(command.original))
    return status;
  noteStep(Step::Compile);
  // Of several sources with one name, the last leaves its object.
  std::map<fs::path, const InputFile *> sources;
  for (const InputFile &input : command.inputs)
    if (input.isSource())
      sources[command.output.empty() ? fs::path(input.path).filename().replace_extension(".o")
                                     : fs::path(command.output)] = &input;
  for (const auto &[object, input] : sources)
    if (command.reads(*input) && isFile(object))
      snapshotAndMark(command, *input, object);
  return 0;
}

/// A link that has run, and whose inputs are all files that still exist.
struct PlainLink {
  Command command;
  Outcome outcome;
};

/// Does in steps what a command does that compiles and links, so as to keep its objects. The
/// outcome holds what all the steps printed.
PlainLink linkInSteps(const Command &command, const fs::path &program) {
  PlainLink link{command};
  auto step = [&](const Words &words) {
    Outcome outcome = capture(words);
    link.outcome = {outcome.status, link.outcome.out + outcome.out, link.outcome.err + outcome.err};
    return outcome.status == 0;
  };
  for (const InputFile &source : command.inputs) {
    if (!source.isSource())
      continue;
    fs::path object = scratchFolder() / fs::path(source.path).filename().replace_extension(".o");
    link.command.arguments[source.position] = object;
    if (!step(compileStepOf(command, source, object)))
      return link;
    if (command.reads(source))
      snapshotAndMark(command, source, object);
  }
  if (command.host.family == Family::Clang || command.host.family == Family::Flang)
    link.command.arguments.emplace_back("-Qunused-arguments");
  step(Words{command.host.path} + link.command.arguments + Words{traceFlag, "-o", program});
  return link;
}

/// Compiles the translations and links with them. Drops the changes whose files do not compile.
/// Returns whether there was anything to link.
bool linkTranslations(const Command &link, const LinkInputs &inputs, const LinkedProgram &program,
                      compiler::Translations &whole, Additions runtime, const fs::path &file) {
  std::vector<compiler::Translation> &translations = whole.files;
  if (!runtime.compileFlags.empty())
    addUntranslated(program, translations);
  std::erase_if(translations, [&](const auto &file) { return !program.objects[file.source]; });
  std::vector<Replacement> replacements;
  const auto compiled = recompile(translations, program.snapshots, runtime.compileFlags, Cache());
  if (!runtime.compileFlags.empty())
    runtime.last = runtime.last + pageLinkFlags(inputs, program, compiled);
  replacements.reserve(compiled.size());
  for (const auto &[source, objects] : compiled)
    replacements.push_back({program.objects[source], objects});
  if (llvm::any_of(translations, [&](const compiler::Translation &translation) {
        return translation.isElided && !compiled.contains(translation.source);
      }))
    throw Failure("one of its files must keep its OpenMP directives");
  std::erase_if(whole.changes, [&](const auto &own) { return !compiled.contains(own.source); });
  runtime.last = runtime.last + elisionLinkFlags(translations);
  if (replacements.empty() && runtime.first.empty())
    return false;
  relink(link, inputs, replacements, runtime, file);
  return true;
}

/// A configure script's probe, which has no loops, gets no line.
void summarize(const compiler::Translations &whole, const fs::path &file) {
  if (isQuiet() || !whole.hasLoops)
    return;
  const std::size_t loops = llvm::count_if(whole.changes, std::mem_fn(&compiler::Change::isLoop));
  const std::size_t groups = whole.changes.size() - loops;
  llvm::errs() << "quern: " + file.string() + ": parallelized " + counted(loops, "loop") +
                      (groups > 0 ? " and " + counted(groups, "group") + " of statements" : "") +
                      "; `quern explain` says which and why\n";
}

/// `link` is `command` with objects for its sources. Returns whether it has linked again.
bool parallelize(const Command &command, const Command &link, const LinkInputs &inputs,
                 const plan::Options &options, const Additions &runtime, const fs::path &file) {
  noteStep(Step::Analysis);
  Cache cache;
  LinkedProgram program = gatherProgram(link, inputs, cache);
  if (program.snapshots.empty())
    return false;
  program.options = calibrated(options);
  const bool hasWork = !runtime.compileFlags.empty() ||
                       llvm::any_of(program.snapshots, std::mem_fn(&Snapshot::mayHaveLoop));
  bool isRelinked = false;
  if (hasWork)
    orStaySequential(file, [&] {
      compiler::Translations translations = translateIsolated(program.input());
      isRelinked = linkTranslations(link, inputs, program, translations, runtime, file);
      summarize(translations, file);
    });
  try {
    rememberProgram(file, program, cache);
    rememberLink(file, command, link, cache);
  } catch (const Failure &failure) {
    warn("explain and check will not know " + file.string() + ": " + failure.what());
  }
  if (hasWork)
    cache.prune();
  return isRelinked;
}

/// What the program needs in order to run on ranks, if it is to. Otherwise the target is threads.
Additions runtimeFor(const Command &link, const fs::path &program, plan::Options &options) {
  if (options.target.value_or(plan::Target::Threads) == plan::Target::Threads)
    return {};
  try {
    if (!hasFlag(link.flags, {"-shared"}) && isFile(program) &&
        settleTarget(symbolsOf({readFile(program), program.native()}).named, options))
      return options.target == plan::Target::Dsm ? sharedMemoryRuntime(program, options)
                                                 : rankRuntime();
  } catch (const Failure &failure) {
    warn(program.string() + " gets threads only, and is not for mpirun: " + failure.what());
  }
  options.target = plan::Target::Threads;
  return {};
}

int linkStep(const Command &command, plan::Options options, const fs::path &program) {
  const Unfinished unfinished(program);
  // Side files are named after the whole command, so only that command can write them. A program
  // without loops, such as a configure script's probe, needs no objects.
  bool inSteps = (seemsToHaveLoop(command) ||
                  (options.target == plan::Target::Dsm && hasFlag(command.flags, {"-fopenmp"}) &&
                   readsAnySource(command))) &&
                 selectFlags(command.flags, writesSideFiles).empty();
  PlainLink link = inSteps ? linkInSteps(command, program)
                           : PlainLink{command, capture(command.original + Words{traceFlag})};
  if (link.outcome.status != 0)
    return run(command.original);
  noteStep(Step::Link);
  llvm::errs() << link.outcome.err;

  const Additions runtime = runtimeFor(command, program, options);
  bool isRelinked = false;
  orStaySequential(program, [&] {
    LinkInputs inputs;
    inputs.addTrace(link.outcome.out);
    bool wantsTrace = hasFlag(linkerArguments(command.flags),
                              {"-t", "--trace", "-M", "--print-map", "--verbose"});
    llvm::outs() << (wantsTrace ? link.outcome.out : inputs.otherOutput());
    llvm::outs().flush();
    if (!inSteps && std::ranges::any_of(command.inputs, &InputFile::isSource) &&
        (hasMarkedObject(inputs) || mayHaveLoop(command))) {
      if (auto flag = unmodelledFlag({}, command.flags))
        throw Failure("Quern does not support " + *flag);
      link = linkInSteps(command, scratchFolder() / program.filename());
      if (link.outcome.status != 0)
        throw Failure("it cannot be built in steps (" + link.outcome.firstError() + ")");
      inputs = {};
      inputs.addTrace(link.outcome.out);
    }
    if (!inSteps && readsAnySource(command))
      noteStep(Step::Analysis);
    if (isFile(program) && hasMarkedObject(inputs))
      isRelinked = parallelize(command, link.command, inputs, options, runtime, program);
  });
  // Otherwise each rank would run all of it.
  if (!runtime.first.empty() && !isRelinked)
    orStaySequential(program, [&] { relink(command, {}, {}, runtime, program); });
  return 0;
}

/// Each source must be there to be read twice, and none may be overwritten.
bool isOrdinary(const Command &command, const fs::path &output) {
  return llvm::all_of(command.inputs, [&](const InputFile &input) {
    return (input.path == "-" || isFile(input.path)) && !sameFile(input.path, output);
  });
}

/// The result is an object, and two of those could not each hold the runtime.
bool isPartialLink(const Command &command) {
  return hasFlag(command.flags, {"-r"}) ||
         hasFlag(linkerArguments(command.flags), {"-r", "-i", "--relocatable"});
}

} // namespace

std::vector<compiler::Change> linkExperiment(const Command &link, const LinkInputs &inputs,
                                             plan::Options options, const Experiment &experiment,
                                             const fs::path &file) {
  Additions runtime = runtimeFor(link, file, options);
  runtime.last = runtime.last + experiment.linkFlags;
  LinkedProgram program = gatherProgram(link, inputs, Cache());
  program.options = options;
  compiler::Input input = program.input();
  input.variant = experiment.variant;
  compiler::Translations translations = translateIsolated(input);
  const std::vector<compiler::Change> changes = translations.changes;
  for (Snapshot &snapshot : program.snapshots)
    snapshot.flags = snapshot.flags + experiment.compileFlags;
  if (!experiment.compileFlags.empty())
    addUntranslated(program, translations.files);
  linkTranslations(link, inputs, program, translations, runtime, file);
  return changes;
}

int launchCompiler(const Command &command, const plan::Options &options) {
  // What the compiler itself starts, and a wrapper such as ccache, must not come back here.
  bool nested = !environment("QUERN_ACTIVE").empty();
  setenv("QUERN_ACTIVE", "1", 1);
  setenv("PATH", llvm::join(searchPath(), ":").c_str(), 1);

  bool links = command.stage == Stage::Link;
  fs::path output = links && command.output.empty() ? "a.out" : command.output;
  bool involved =
      links ? !isPartialLink(command) : command.stage == Stage::Compile && readsAnySource(command);
  if (nested || !involved || !isOrdinary(command, output))
    passThrough(command.original);

  if (llvm::any_of(command.inputs, [](const InputFile &input) { return input.path == "-"; }))
    savedStandardInput();
  return links ? linkStep(command, options, output) : compileStep(command);
}

} // namespace quern::driver
