// How a program was linked, so that it can be linked again in other ways.
#pragma once

#include "driver/host/command.h"
#include "driver/support/cache.h"

namespace quern::driver {

struct LinkRecord {
  struct Argument {
    std::string word;
    /// For a marked object, its snapshot's.
    std::string key;
  };

  fs::path folder;
  std::string host;
  std::vector<Argument> arguments;
};

/// `link` is the user's `command`, with objects in the places of its sources.
void rememberLink(const fs::path &program, const Command &command, const Command &link,
                  const Cache &cache);

LinkRecord recallLink(const fs::path &program, const Cache &cache);

/// For the record's folder. A marked object that has changed or gone is made from its snapshot.
Command restoreLink(const LinkRecord &record, const Cache &cache);

} // namespace quern::driver
