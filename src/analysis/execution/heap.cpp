// Blocks that an iteration allocates and frees. Only pointers that come straight from the
// allocation lead to one, so it is as private as a local variable.
#include "analysis/execution/machine.h"
#include "ir/build.h"

namespace quern::analysis {
namespace {

constexpr double AllocationCost = 30;

void dropEffects(Step &step, const std::set<const ir::Variable *> &freed) {
  std::erase_if(step.effects,
                [&](const Obstacle &effect) { return freed.contains(effect.variable); });
  for (Step &inner : step.body)
    dropEffects(inner, freed);
}

} // namespace

bool managesHeap(const ir::Call &call) {
  static const std::map<std::string, std::size_t> arguments{
      {"malloc", 1}, {"calloc", 2}, {"aligned_alloc", 2}, {"free", 1}};
  const auto found = arguments.find(call.name);
  return call.target == nullptr && call.byValue && found != arguments.end() &&
         found->second == call.arguments.size();
}

Poly Machine::manageHeap(const ir::Call &call) {
  charge(AllocationCost);
  Poly argument;
  for (const ir::ExprPtr &expr : call.arguments)
    argument = evaluate(expr);
  if (call.name == "free") {
    const auto base = argument.atom();
    const auto block = base ? blocks_.find(*base) : blocks_.end();
    if (block != blocks_.end())
      freed_.insert(block->second);
    else if (argument != 0)
      effect(ObstacleKind::UnknownCall, call.name);
    return {};
  }
  const ir::Variable *block = names_->newBlock();
  iterationLocals_.insert(block->storage);
  // Blocks that outlive the loop would be scattered over the threads' heaps.
  if (isRecording())
    currentStep().effects.push_back({.kind = ObstacleKind::Effect,
                                     .what = "an allocation that the iteration does not free",
                                     .variable = block,
                                     .first = stmt_->location});
  Poly address = values_.intern(
      {.kind = AtomKind::Address, .variable = block, .type = ir::Pointer, .depth = depth_});
  blocks_.emplace(address.atom().value_or(0), block);
  return address;
}

void Machine::settleHeap() { dropEffects(trace_.loop, freed_); }

} // namespace quern::analysis
