// The whole compiler, from source text to source text. It touches none of the user's files.
#pragma once

#include "ir/program.h"
#include "plan/options.h"
#include "report/page.h"
#include "report/profile.h"

namespace quern::compiler {

using Places = std::set<std::string>;

/// Asks for a build that tests a part of the plan.
struct Variant {
  /// If given, only the changes at these places are made.
  std::optional<Places> only;
  /// Only loops that rest on a hint are changed: each to its plain parallel form, whatever its
  /// work.
  bool watchesHints = false;
};

struct Input {
  std::vector<ir::Source> sources;
  ir::Outside outside;
  plan::Options options;
  Variant variant;
};

/// Among the symbols outside, it says that an object which Quern cannot read has OpenMP constructs.
inline constexpr const char *ForeignOpenMp = "<OpenMP>";

/// A new free-form Fortran file, which uses no module and calls the runtime.
struct Addition {
  /// Ends the stem of its name.
  std::string suffix;
  std::string text;
  /// Besides those of its Translation.
  std::vector<std::string> flags;
};

/// The parallel form of one source.
struct Translation {
  /// The position in Input::sources.
  std::size_t source = 0;
  /// Takes the place of the source's text, in the same form.
  std::string rewritten;
  /// None for C.
  std::vector<Addition> added;
  /// What the code that Quern made must be compiled with, besides the source's own flags.
  std::vector<std::string> flags;
  /// Its OpenMP directives are gone, which is right only if those of all files are. Otherwise it
  /// stands alone: a program is right with any mix of original and translated files.
  bool isElided = false;
};

/// A loop, or consecutive statements, with a parallel form.
struct Change {
  std::size_t source = 0;
  /// "FILE:LINE".
  std::string place;
  bool isLoop = true;
  bool restsOnHint = false;
};

struct Translations {
  /// Only the sources that changed.
  std::vector<Translation> files;
  /// One line for each source that could not be read.
  std::vector<std::string> warnings;
  /// By file and line, whatever the variant.
  std::vector<Change> changes;
  bool hasLoops = false;
};

Translations translate(const Input &input);

enum class ReportFormat : std::uint8_t { Text, Json };

struct Explanation {
  std::string report;
  std::vector<std::string> warnings;
};

Explanation explain(const Input &input, ReportFormat format);

/// In HTML. It adds the generated code and the warnings to the page.
Explanation explain(const Input &input, report::Page page);

/// By procedure, and within one in the order of the text.
std::vector<report::LoopSummary> summarizeLoops(const Input &input);

} // namespace quern::compiler
