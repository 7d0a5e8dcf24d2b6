// The files that went into a link, from the linker's own trace.
#pragma once

#include "driver/support/system.h"

#include <llvm/Support/MemoryBuffer.h>

#include <map>

namespace quern::driver {

/// Has GNU ld, gold, lld and mold print each object and archive member that they use.
inline constexpr const char *traceFlag = "-Wl,-t,-t";

/// An object, an archive member or a shared library.
struct LinkInput {
  /// The file itself, or the archive.
  fs::path file;
  /// The position in the archive.
  std::optional<std::size_t> member;
  std::string name;
  llvm::MemoryBufferRef contents;
  /// False for a member that has the name of one in use, and may or may not be that one.
  bool certain = true;
  bool shared = false;
};

class LinkInputs {
public:
  /// Takes in the standard output of a link.
  void addTrace(const std::string &trace);
  /// Takes in a file, or every member if it is an archive.
  void addWhole(const fs::path &file);

  const std::vector<LinkInput> &all() const { return inputs; }
  /// Every member of an archive, whether in use or not.
  const std::vector<LinkInput> &members(const fs::path &archive) const;
  /// The lines of the output that were not part of the trace.
  const std::string &otherOutput() const { return otherLines; }
  /// An object that the compiler made for the link and has since removed.
  const std::optional<std::string> &vanished() const { return vanishedObject; }

private:
  bool addTraceLine(llvm::StringRef line);
  bool addMember(llvm::StringRef archive, llvm::StringRef name);
  void addFile(const fs::path &file);
  void resolveMembers();
  llvm::MemoryBufferRef open(const fs::path &file);

  std::vector<LinkInput> inputs;
  std::map<fs::path, std::unique_ptr<llvm::MemoryBuffer>> buffers;
  std::map<fs::path, std::vector<LinkInput>> archives;
  /// How often the trace names each member of each archive.
  std::map<std::pair<fs::path, std::string>, std::size_t> mentions;
  /// For a member of a thin archive, which GNU ld names by its own path: the archive and its name.
  std::map<fs::path, std::pair<fs::path, std::string>> thinMembers;
  std::string otherLines;
  std::optional<std::string> vanishedObject;
};

} // namespace quern::driver
