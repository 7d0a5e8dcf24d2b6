#include "driver/profile/profile.h"

#include "driver/isolation.h"
#include "driver/link/object_file.h"
#include "driver/link/whole_program.h"
#include "driver/profile/costs.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>

namespace quern::driver {
namespace {

struct Request {
  /// The program's name and its arguments.
  Words command;
  /// Empty for a name of Quern's choice.
  fs::path timeline;
};

Request parseRequest(const Words &words) {
  Request request;
  const auto dashes = std::ranges::find(words, "--");
  for (llvm::StringRef word : llvm::make_range(words.begin(), dashes))
    if (word.starts_with("--timeline=") && word != "--timeline=")
      request.timeline = word.split('=').second.str();
    else if (!request.command.empty())
      throw Failure("the program's arguments go after '--': quern profile PROGRAM -- ARGS");
    else if (word.starts_with("-"))
      throw Failure("unknown option '" + word.str() + "'; see quern --help");
    else
      request.command.push_back(word.str());
  if (request.command.empty())
    throw Failure("no program to profile; see quern --help");
  if (dashes != words.end())
    request.command.insert(request.command.end(), dashes + 1, words.end());
  return request;
}

/// As for `explain`, a name means a file in the working folder if there is one.
fs::path findExecutable(const std::string &name) {
  const auto onPath = llvm::sys::findProgramByName(name);
  const std::string path = isFile(name) || !onPath ? name : *onPath;
  if (!isFile(path))
    throw Failure("cannot find the program " + name);
  if (!isLinkedProgram(path))
    throw Failure(name + " is not a linked program");
  return fs::absolute(path);
}

bool isTaken(const fs::path &path) { return fs::exists(fs::symlink_status(path)); }

void checkTimeline(const fs::path &path) {
  if (isTaken(path))
    throw Failure(path.string() + " exists; remove it, or name another timeline");
  if (!llvm::sys::fs::can_write(fs::absolute(path).parent_path().string()))
    throw Failure("cannot write " + path.string() + ": its folder is missing or read-only");
}

/// Never replaces a file: if the name is taken, it takes a numbered one.
fs::path saveTimeline(const fs::path &wanted, const std::string &text) {
  fs::path path = wanted;
  for (int number = 2; isTaken(path); ++number)
    path.replace_filename(wanted.stem().string() + "-" + std::to_string(number) +
                          wanted.extension().string());
  writeFile(path, text);
  return path;
}

std::vector<report::LoopSummary> recallLoops(const fs::path &program, Words &notes) {
  try {
    return summarizeLoopsIsolated(recallProgram(program, Cache()).input());
  } catch (const Failure &failure) {
    notes.push_back(std::string("there are no loops or reasons, because ") + failure.what());
    return {};
  }
}

void noteGaps(const Recording &recording, const std::vector<report::LoopSummary> &loops,
              report::Profile &profile) {
  if (recording.signal != 0)
    profile.notes.push_back(std::string("a signal ended the program: ") +
                            strsignal(recording.signal));
  if (!recording.record->hasRuns && std::ranges::any_of(loops, &report::LoopSummary::isChanged))
    profile.notes.emplace_back(
        "the program timed no parallel loops; link it again with this version of Quern");
  if (!recording.record->hasSamples)
    profile.notes.emplace_back(
        "sequential code was not sampled, which needs a program that is linked without -static");
  if (llvm::any_of(profile.sequential,
                   [](const auto &cost) { return !cost.isLoop && !cost.loops.empty(); }))
    profile.notes.emplace_back("compile with -g to divide a procedure's time among its loops");
}

} // namespace

int profileProgram(const Words &words) {
  Request request = parseRequest(words);
  const fs::path program = findExecutable(request.command.front());
  if (request.timeline.empty())
    request.timeline = program.filename().string() + ".timeline.json";
  else
    checkTimeline(request.timeline);

  const Recording recording = recordRun(program, request.command);
  if (recording.record->isFollower)
    return recording.status;
  Words notes;
  const std::vector<report::LoopSummary> loops = recallLoops(program, notes);
  Places places(program, loops);
  report::Profile profile = addUp(recording, places);
  profile.program = request.command.front();
  llvm::append_range(profile.notes, notes);
  noteGaps(recording, loops, profile);
  llvm::errs() << '\n' << report::asText(profile);
  try {
    const fs::path saved = saveTimeline(request.timeline, report::asTimeline(profile));
    llvm::errs() << "timeline: " << saved.string() << '\n';
  } catch (const Failure &failure) {
    warn(failure.what());
  }
  return recording.status;
}

} // namespace quern::driver
