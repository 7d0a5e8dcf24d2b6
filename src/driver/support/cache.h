// The user's private store of snapshots, recompiled objects and records of linked programs. Any
// number of processes may use it at once, and any entry may vanish at any time.
#pragma once

#include "driver/support/system.h"

namespace quern::driver {

class Cache {
public:
  /// Makes the folder if need be. Fails if it cannot be the user's alone.
  Cache();

  const fs::path &folder() const { return root; }

  /// Nothing, if the entry is missing or damaged.
  std::optional<std::string> load(const std::string &kind, const std::string &key) const;
  void store(const std::string &kind, const std::string &key, const std::string &contents) const;

  /// Drops the entries that were used longest ago, down to the size limit, unless that was done
  /// within the interval.
  void prune(std::chrono::seconds interval = {}) const;

private:
  fs::path entry(const std::string &kind, const std::string &key) const;

  fs::path root;
};

} // namespace quern::driver
