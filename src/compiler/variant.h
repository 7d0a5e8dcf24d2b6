// What a plan changes, and builds that make only some of those changes.
#pragma once

#include "compiler/compiler.h"
#include "plan/plan.h"

namespace quern::compiler {

std::string placeOf(const plan::LoopPlan &loop);

/// By file and line.
std::vector<Change> changesOf(const plan::Plan &plan, const Input &input);

/// Takes the versions that the variant does not want out of the plan, for as long as it lasts.
class Restriction {
public:
  Restriction(plan::Plan &plan, const Variant &variant);
  ~Restriction();
  Restriction(const Restriction &) = delete;
  Restriction &operator=(const Restriction &) = delete;

private:
  struct Withheld {
    plan::LoopPlan *loop;
    plan::Action action;
    std::vector<plan::LoopPlan> tiled;
  };

  std::deque<Withheld> withheld_;
};

} // namespace quern::compiler
