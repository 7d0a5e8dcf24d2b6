#include "lower/threads/chunk.h"

#include "plan/outlining.h"

namespace quern::lower {

using analysis::Role;
using ir::StorageKind;

Chunk::Chunk(const Job &job, Launcher &launcher)
    : job(job), launcher(launcher), first(job.addVariable("first", ir::Int64, StorageKind::Dummy)),
      last(job.addVariable("last", ir::Int64, StorageKind::Dummy)), dummies{first, last} {}

const ir::Variable *Chunk::dummy(const std::string &name, ir::Type type,
                                 std::vector<ir::Dimension> shape) {
  return dummies.emplace_back(job.addVariable(name, type, StorageKind::Dummy, std::move(shape)));
}

const ir::Variable *Chunk::local(const std::string &name, ir::Type type) const {
  return job.addVariable(name, type, StorageKind::Automatic);
}

const ir::Variable *Chunk::variable(const ir::Variable &original) {
  if (original.storage->kind == StorageKind::Constant)
    return &original;
  const std::pair key{original.storage, original.offset};
  if (!names_.contains(key))
    names_.emplace(key, declare(original));
  return names_.at(key);
}

const ir::Variable *Chunk::declare(const ir::Variable &original) {
  for (const auto &[guessed, value] : job.facts.constants)
    if (guessed == &original) {
      ir::Variable *constant = job.addVariable(original.name, original.type, StorageKind::Constant);
      constant->initial = {ir::integer(value, original.type)};
      return constant;
    }
  const analysis::Sharing *sharing = plan::sharingOf(original, job.facts);
  if (sharing != nullptr && sharing->isScalar)
    return local(sharing->variable->name, sharing->variable->type);
  if (sharing == nullptr && original.storage->kind == StorageKind::Common)
    return &original;

  // A callee's view of the memory may have bounds that mean nothing here.
  const ir::Variable *own = plan::hostVariable(original, *job.plan.host);
  const ir::Variable &view = own != nullptr ? *own : original;
  auto shape =
      rename(openEnded(view.shape), [&](const ir::Variable &bound) { return variable(bound); });
  if (sharing != nullptr) {
    // The host's own declaration tells the launcher's caller which bounds to check.
    if (original.storage->kind != StorageKind::Common)
      launcher.variable(view);
    launcher.pass(launcher.variable(*sharing->variable),
                  sharing->role == Role::Reduction ? runtime::Sharing::Partial
                  : sharing->readsInitial          ? runtime::Sharing::PrivateCopy
                                                   : runtime::Sharing::Private,
                  sharing->firstByte, sharing->lastByte - sharing->firstByte + 1);
  } else if (own == nullptr) {
    launcher.pass(nullptr, runtime::Sharing::Scratch, 0, original.storage->bytes);
  } else {
    launcher.pass(launcher.variable(view));
  }
  return dummy(view.name, view.type, std::move(shape));
}

void Chunk::add(const ir::Stmt &original, ir::Stmt copy, ir::Block &into) {
  const auto found = rewrites.find(&original);
  if (found == rewrites.end())
    into.push_back(std::move(copy));
  else
    llvm::append_range(into, found->second(std::move(copy)));
}

const ir::Variable *Chunk::original(const ir::Variable &variable) {
  launcher.pass(launcher.variable(variable));
  return dummy(variable.name + "_shared", variable.type);
}

ir::ExprPtr Chunk::before(const std::string &name, const ir::ExprPtr &value) {
  if (value->as<ir::IntLiteral>() != nullptr)
    return value;
  launcher.pass(launcher.snapshot(name, value));
  return ir::ref(dummy(name, value->type));
}

ir::ExprPtr Chunk::before(const std::string &name, const analysis::Poly &value) {
  return before(name, launcher.value(value));
}

const ir::Variable *Chunk::partial(const std::string &name, ir::Type type) {
  launcher.pass(nullptr, runtime::Sharing::Partial, 0, type.bytes);
  return dummy(name, type);
}

const ir::Variable *Chunk::terms(const std::string &name, ir::Type type) {
  launcher.pass(nullptr, runtime::Sharing::Terms, 0, type.bytes);
  return dummy(name, type, {{ir::integer(1), nullptr}});
}

} // namespace quern::lower
