// Puts the plan for one loop, or a race, into words.
#pragma once

#include "plan/plan.h"
#include "plan/races.h"

namespace quern::report {

struct Wording {
  /// What is legal: "parallel", "pipeline" or "sequential".
  std::string verdict;
  /// What was done: "parallelized", "distributed", "pipelined", "split" or "left sequential".
  std::string action;
  std::string reason;
  /// What the user could change. It may be empty.
  std::string advice;
  /// How threads treat the variables that they do not simply share.
  std::vector<std::string> variables;
  /// What is tested when the loop starts.
  std::vector<std::string> tests;
  /// How the nest that it heads is restructured.
  std::vector<std::string> schedule;
};

Wording describe(const plan::LoopPlan &loop);
std::string describe(const plan::Race &race);

/// Names the file only if it is not the loop's own.
std::string place(const ir::Location &where, const ir::Location &loop);

/// A name may hold any bytes, and JSON may not.
std::string utf8(llvm::StringRef bytes);

} // namespace quern::report
