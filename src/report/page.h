// Prints the JSON report as one HTML page, which needs no other file and runs no script.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>
#include <vector>

namespace quern::report {

/// A file's name and a line of it.
using Line = std::pair<std::string, int>;

struct Page {
  std::string title;
  /// The text of each file, by its name in the report.
  std::map<std::string, std::string> files;
  /// What Quern writes for the loops that start on each line.
  std::map<Line, std::string> generated;
  /// The sequential seconds at each place of a profile, if there is one.
  std::map<std::string, double> seconds;
  std::vector<std::string> warnings;
};

std::string asHtml(llvm::StringRef jsonReport, const Page &page);

} // namespace quern::report
