// The text of a source as the host compiler reads it, with all that it includes.
#pragma once

#include "driver/host/command.h"

#include <set>

namespace quern::driver {

/// An INCLUDE line, and the text that stands for it.
struct Inclusion {
  std::string line;
  std::string expansion;
};

struct SourceText {
  /// As ir::Source::text.
  std::string text;

  std::vector<Inclusion> inclusions;
  /// The files that went into a Fortran text, beside the source itself.
  std::set<fs::path> includedFiles;
};

std::string preprocess(const Host &host, const InputFile &input, const Words &flags);

SourceText readSourceText(const Host &host, const InputFile &input, const Words &flags);

/// The name in the line marker that starts a text.
std::optional<std::string> firstFileName(llvm::StringRef text);

/// The files that the preprocessor includes in a source in any language.
std::set<fs::path> preprocessorInputs(const Host &host, const InputFile &input, const Words &flags);

/// A rewritten text as a person wants to read it: with no line markers, and with an INCLUDE line
/// for each expansion that is unchanged.
std::string foldInclusions(std::string rewritten, const std::vector<Inclusion> &inclusions);

} // namespace quern::driver
