// A private view of the file system. It starts as the real one, and takes all changes into a folder
// of its own, where a file's path is the real one with that folder in front.
#pragma once

#include "driver/support/system.h"

#include <set>

namespace quern::driver {

class Layer {
public:
  /// What a system call does to the file that it names.
  enum class Use : std::uint8_t { Reads, Changes, Truncates, Creates, Moves, Removes };

  /// Files in `exempt` stay where they are, as do devices and the kernel's own.
  explicit Layer(fs::path exempt) : exempt(std::move(exempt)) {}

  /// The path with which to make that call. `followsLink` is for its last component.
  fs::path prepare(const fs::path &absolute, Use use, bool followsLink);

  /// Where the file is now, if it exists at all.
  fs::path locate(const fs::path &path) const;
  /// The regular files that differ from the real ones, or are gone.
  std::set<fs::path> changedFiles() const;

private:
  bool isExempt(const fs::path &path) const;
  bool isOwn(const fs::path &path) const;
  fs::path resolve(fs::path path, bool followsLink) const;
  void take(const fs::path &path, bool keepsContents);

  fs::path exempt;
  fs::path folder = fs::canonical(scratchFolder());
  /// These paths, and all below them, lead into `folder`.
  std::set<fs::path> own;
};

} // namespace quern::driver
