#include "driver/host/host.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

namespace quern::driver {
namespace {

bool isProgram(const fs::path &path) {
  return isFile(path) && llvm::sys::fs::can_execute(path.string());
}

bool isWrapper(const fs::path &path) {
  return isCompilerName(path.filename()) &&
         (sameFile(path, ownExecutable()) || isFile(path.parent_path() / wrapperFolderMark));
}

/// `cc` and `f95` are links, whose targets tell what they are.
Family familyOf(const fs::path &path) {
  for (std::string name : {path.filename(), fs::canonical(path).filename()}) {
    llvm::StringRef text = name;
    if (text.contains("flang"))
      return Family::Flang;
    if (text.contains("clang"))
      return Family::Clang;
    if (text.contains("gfortran") || text.contains("gcc") || text.contains("g++"))
      return Family::Gnu;
  }
  return Family::Other;
}

} // namespace

bool isCompilerName(const std::string &name) {
  static const llvm::Regex pattern(R"(^([a-z0-9_]+-([a-z0-9_]+-)?linux-([a-z0-9_]+-)?)?)"
                                   R"((gfortran|f77|f95|gcc|g\+\+|cc|c\+\+|)"
                                   R"(clang|clang\+\+|flang|flang-new)(-?[0-9][0-9.]*)?$)");
  return pattern.match(name);
}

Words searchPath() {
  std::string path = environment("PATH");
  Words folders;
  for (llvm::StringRef folder : llvm::split(path.empty() ? "/usr/bin:/bin" : path.c_str(), ':'))
    if (!isFile(fs::path(folder.str()) / wrapperFolderMark))
      folders.push_back(folder.empty() ? "." : folder.str());
  return folders;
}

std::string findProgram(const std::string &word) {
  fs::path given = word;
  if (given.has_parent_path() && !isWrapper(given)) {
    if (isProgram(given))
      return fs::absolute(given);
  } else {
    for (const std::string &folder : searchPath())
      if (fs::path path = folder / given.filename(); isProgram(path) && !isWrapper(path))
        return fs::absolute(path);
  }
  throw Failure("cannot find the program '" + word + "'");
}

Host findHost(const std::string &word) {
  std::string path = findProgram(word);
  return {path, familyOf(path)};
}

} // namespace quern::driver
