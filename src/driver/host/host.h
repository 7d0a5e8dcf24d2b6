// Finding the user's real compilers behind Quern's wrappers.
#pragma once

#include "driver/support/system.h"

namespace quern::driver {

enum class Family : std::uint8_t {
  Gnu, ///< gfortran, gcc or g++. Each of them compiles Fortran and C.
  Clang,
  Flang,
  Other, ///< Only its link steps count, which may take in the objects of the others.
};

struct Host {
  std::string path;
  Family family = Family::Gnu;
};

/// The file that marks a folder of wrappers.
inline constexpr const char *wrapperFolderMark = ".quern-wrappers";

/// Whether a file name is a compiler's, such as `cc` or `x86_64-linux-gnu-gfortran-12`.
bool isCompilerName(const std::string &name);

/// The folders of PATH, without those of wrappers.
Words searchPath();

/// The program that a shell would run for this word if there were no wrappers.
std::string findProgram(const std::string &word);

Host findHost(const std::string &word);

} // namespace quern::driver
