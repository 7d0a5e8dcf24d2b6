// Files, messages and the environment.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace quern::driver {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

/// Its message is for the user. In a build it becomes a warning, and elsewhere an error.
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The host compiler refused the program, and has said why.
struct Rejection {
  int status;
};

inline Words operator+(Words left, const Words &right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// A message that starts with "FILE:LINE: ", or whose cause does, is printed in GCC's form.
void warn(const std::string &message);

/// Whether the user wants no summaries and no progress.
bool isQuiet();

/// Writes to standard output, and fails if it cannot all be written.
void printWhole(std::string_view text);

/// "1 loop", "2 loops".
std::string counted(std::size_t count, const std::string &noun);

/// The value of a variable, or "" if it is not set.
std::string environment(const char *name);

std::string readFile(const fs::path &path);

/// Replaces the file in one step. A file that was there passes on its permissions.
void writeFile(const fs::path &path, std::string_view contents);

bool isFile(const fs::path &path);
bool sameFile(const fs::path &a, const fs::path &b);
/// By their names alone.
bool isWithin(const fs::path &path, const fs::path &folder);

/// From the working folder, if it lies in there.
std::string shortened(const fs::path &path);

/// 32 hexadecimal digits.
std::string hashOf(std::string_view bytes);

/// A new private folder. It is removed when Quern ends, unless QUERN_DEBUG is set.
fs::path scratchFolder();

/// While it lasts, a signal that ends Quern removes the file, which a build would take for done.
class Unfinished {
public:
  explicit Unfinished(const fs::path &file);
  ~Unfinished();
  Unfinished(const Unfinished &) = delete;
  Unfinished &operator=(const Unfinished &) = delete;

private:
  fs::path file;
  const char *outer;
};

fs::path ownExecutable();

/// A file that ships with Quern, by its path from the folder above `bin`.
fs::path installedFile(const fs::path &relative);

} // namespace quern::driver
