// The processor that a file is compiled for.
#pragma once

#include "ir/source.h"

namespace quern::plan {

struct Processor {
  /// Those of kernels: blocks of registers, and lanes.
  int vectorBytes = 16;
  int vectorRegisters = 16;
  /// The data caches of one core, on the machine that compiles.
  std::int64_t firstCache = 0;
  std::int64_t secondCache = 0;
  /// Loops can be marked as vectors without waking directives of the user's.
  bool allowsSimd = true;
  /// If the user's flags name no processor, kernels get a second copy for these extensions, which
  /// the machine that compiles has.
  std::vector<std::string> extensions;
};

Processor processorOf(const ir::Source &source);

} // namespace quern::plan
