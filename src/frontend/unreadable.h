// A file that a front end could not translate.
#pragma once

#include "ir/source.h"

namespace quern::frontend {

struct Unreadable {
  const ir::Source *source = nullptr;
  /// One line, with the place if there is one.
  std::string cause;
};

} // namespace quern::frontend
