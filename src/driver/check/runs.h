// Runs of several builds of one program, all with the same name, arguments, input and files.
#pragma once

#include "driver/support/system.h"

#include <map>

namespace quern::driver {

struct Run {
  /// Nothing if it did not end.
  std::optional<int> status;
  /// The files that hold its standard output and error, and each file that it changed, by names
  /// that are fit for a message. The path is empty for one that it removed.
  std::map<std::string, fs::path> outputs;
  /// Where its other files are as it found them.
  std::map<std::string, fs::path> originals;
  double seconds = 0;
};

inline constexpr const char *standardOutput = "<stdout>";
inline constexpr const char *standardError = "<stderr>";

struct Team {
  /// 0 for a run without mpirun.
  int ranks = 0;
  int threads = 1;
};

class Runner {
public:
  /// The program's path, and its arguments. It reads Quern's standard input, unless a terminal.
  explicit Runner(Words command);

  /// Runs `build` in the program's place. No file of the user's changes.
  Run run(const fs::path &build, Team team, unsigned seconds = 0,
          const std::map<std::string, std::string> &environment = {}) const;

  /// Files in here are really written, and last until the next run starts.
  const fs::path &temporaryFolder() const { return temporary; }

private:
  Words command;
  fs::path input;
  fs::path temporary = fs::canonical(scratchFolder());
};

} // namespace quern::driver
