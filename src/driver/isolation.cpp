#include "driver/isolation.h"

#include "driver/support/record.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace quern::driver {
namespace {

unsigned timeLimit() {
  unsigned seconds = 0;
  return llvm::to_integer(environment("QUERN_TIME_LIMIT"), seconds, 10) ? seconds : 600;
}

/// Takes the largest stack that the process's limits allow. Pages cost nothing until touched.
void runOnLargeStack(std::function<void()> work) {
  auto start = [](void *function) -> void * {
    (*static_cast<std::function<void()> *>(function))();
    return nullptr;
  };
  for (std::size_t megabytes : {2048, 256, 32}) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, megabytes << 20);
    if (pthread_t thread; pthread_create(&thread, &attributes, start, &work) == 0) {
      pthread_join(thread, nullptr);
      return;
    }
  }
  work();
}

[[noreturn]] void beChild(const std::function<Words()> &work, const fs::path &result,
                          const fs::path &log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGALRM})
    std::signal(signal, SIG_DFL);
  if (environment("QUERN_DEBUG").empty()) {
    int file = open(log.c_str(), O_WRONLY);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    alarm(timeLimit());
  }
  runOnLargeStack([&] {
    try {
      writeFile(result, encodeRecord(work()));
    } catch (const std::exception &error) {
      llvm::errs() << error.what() << "\n";
    }
  });
  _exit(0);
}

/// Prints the record of warnings in the first field, and returns the other fields.
Words afterWarnings(Words fields) {
  for (const std::string &warning : decodeRecord(fields.front()))
    warn(warning);
  fields.erase(fields.begin());
  return fields;
}

} // namespace

Words runIsolated(const std::function<Words()> &work) {
  fs::path folder = scratchFolder(), result = folder / "result", log = folder / "log";
  writeFile(log, "");
  pid_t child = fork();
  if (child < 0)
    throw Failure(std::string("cannot start the analysis: ") + std::strerror(errno));
  if (child == 0)
    beChild(work, result, log);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;

  std::string printed = readFile(log);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    throw Failure("the analysis ran past QUERN_TIME_LIMIT, " + std::to_string(timeLimit()) + " s");
  if (!isFile(result)) {
    std::string cause = llvm::StringRef(printed).trim().split('\n').first.str();
    if (cause.empty() && WIFSIGNALED(status))
      cause = strsignal(WTERMSIG(status));
    throw Failure("internal error in the analysis (" + cause + ")");
  }
  llvm::errs() << printed;
  return decodeRecord(readFile(result));
}

std::vector<compiler::Translation> translateIsolated(const compiler::Input &input) {
  Words records = runIsolated([&] {
    compiler::Translations translations = compiler::translate(input);
    Words fields{encodeRecord(translations.warnings)};
    for (const compiler::Translation &file : translations.files)
      fields.push_back(encodeRecord({std::to_string(file.source), file.rewritten, file.added,
                                     encodeRecord(file.flags), file.isElided ? "elided" : ""}));
    return fields;
  });
  std::vector<compiler::Translation> files;
  for (const std::string &record : afterWarnings(records)) {
    Words fields = decodeRecord(record, 5);
    files.push_back(
        {std::stoul(fields[0]), fields[1], fields[2], decodeRecord(fields[3]), !fields[4].empty()});
  }
  return files;
}

std::string explainIsolated(const compiler::Input &input, compiler::ReportFormat format) {
  Words fields = runIsolated([&] {
    compiler::Explanation explanation = compiler::explain(input, format);
    return Words{encodeRecord(explanation.warnings), explanation.report};
  });
  return afterWarnings(fields).front();
}

std::vector<report::LoopSummary> summarizeLoopsIsolated(const compiler::Input &input) {
  Words records = runIsolated([&] {
    Words fields;
    for (const report::LoopSummary &loop : compiler::summarizeLoops(input))
      fields.push_back(encodeRecord({loop.file, std::to_string(loop.line),
                                     std::to_string(loop.lastLine), loop.procedure, loop.symbol,
                                     loop.reason, loop.advice, encodeRecord(loop.stems)}));
    return fields;
  });
  std::vector<report::LoopSummary> loops;
  for (const std::string &record : records) {
    Words fields = decodeRecord(record, 8);
    loops.push_back({fields[0], std::stoi(fields[1]), std::stoi(fields[2]), fields[3], fields[4],
                     fields[5], fields[6], decodeRecord(fields[7])});
  }
  return loops;
}

} // namespace quern::driver
