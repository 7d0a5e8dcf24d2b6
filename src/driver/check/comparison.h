// How far the results of two runs are apart.
#pragma once

#include "driver/check/runs.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace quern::driver {

struct Tolerance {
  double relative = 1e-9;
  double absolute = 0;
  /// For lines that do not count.
  Words ignored;
  Words ignoredFiles;
};

struct Difference {
  enum class Size : std::uint8_t {
    None,
    /// Only real numbers differ, within the tolerance.
    Tolerated,
    /// Rounding could explain it: a last printed digit, or bytes that may be such real numbers.
    Plausible,
    Large,
  };

  Size size = Size::None;
  /// The greatest between two real numbers.
  double relative = 0;
  /// Of the first difference of this size: what differs, and how it reads in each run.
  std::string what;
  std::string expected;
  std::string found;
};

/// Whether a line seems to tell a time, a date or a speed.
bool seemsTimed(llvm::StringRef line);

/// Compares runs with a sequential one.
class Comparison {
public:
  Comparison(Run expected, const Tolerance &tolerance);

  const Run &expected() const { return baseline; }

  /// From now on leaves out the lines in which a second sequential run differs, and returns them.
  /// Fails if that leaves too little.
  Words leaveOutVarying(const Run &again);

  Difference between(const Run &expected, const Run &found) const;
  Difference with(const Run &run) const { return between(baseline, run); }

private:
  struct Line {
    std::size_t number;
    llvm::StringRef text;
  };

  std::vector<Line> linesOf(const std::string &name, llvm::StringRef text) const;
  void compareText(const std::string &name, llvm::StringRef expected, llvm::StringRef found,
                   Difference &worst) const;

  Run baseline;
  Tolerance tolerance;
  std::vector<llvm::Regex> ignored;
  /// By output, positions among the lines that are not ignored.
  std::set<std::pair<std::string, std::size_t>> varying;
};

} // namespace quern::driver
