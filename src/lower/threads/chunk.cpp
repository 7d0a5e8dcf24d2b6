#include "lower/threads/chunk.h"

#include "ir/walk.h"
#include "plan/outlining.h"

namespace quern::lower {

using analysis::Role;
using ir::StorageKind;

namespace {

/// Whether it is sure to be there, and the loop reads nothing else through its address.
bool isSteadyScalar(const ir::Variable &variable, const analysis::LoopFacts &facts) {
  const ir::Storage &storage = *variable.storage;
  if (variable.isArray() || storage.escapes || facts.written.contains(&storage))
    return false;
  return facts.scalars.contains(&storage) ||
         (!variable.origin && !ir::isBorrowed(storage) && storage.bytes == variable.type.bytes);
}

} // namespace

Chunk::Chunk(const Job &job, Launcher &launcher)
    : job(job), launcher(launcher),
      first(job.isCut() ? job.addVariable("first", ir::Int64, StorageKind::Dummy)
                        : job.addVariable(job.isTiled() ? "tile" : "task", ir::Int64,
                                          StorageKind::Dummy, {{ir::integer(1), nullptr}})),
      last(job.addVariable(job.isCut() ? "last" : "answer", ir::Int64, StorageKind::Dummy)),
      dummies{first, last} {}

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
  // As a named constant it would be folded, with errors, in branches that never run.
  if (const auto found = job.facts.constants.find(&original); found != job.facts.constants.end()) {
    const ir::Variable *known = local(original.name, original.type);
    prologue.push_back(ir::assign(ir::ref(known), ir::integer(found->second, original.type)));
    return known;
  }
  const auto inBounds = [&](const ir::Variable &bound) -> const ir::Variable * {
    const auto found = job.facts.constants.find(&bound);
    if (found == job.facts.constants.end())
      return variable(bound);
    ir::Variable *constant = job.addVariable(bound.name, bound.type, StorageKind::Constant);
    constant->initial = {ir::integer(found->second, bound.type)};
    return boundConstants_.emplace(&bound, constant).first->second;
  };
  if (job.facts.locals.contains(original.storage))
    return job.addVariable(original.name, original.type, StorageKind::Automatic,
                           rename(original.shape, inBounds));
  const analysis::Sharing *sharing = plan::sharingOf(original, job.facts);
  if (sharing != nullptr && sharing->isScalar)
    return local(sharing->variable->name, sharing->variable->type);
  if (sharing == nullptr && original.storage->kind == StorageKind::Common)
    return &original;

  // A callee's view of the memory may have bounds that mean nothing here.
  const ir::Variable *own = plan::hostVariable(original, *job.plan.host);
  const ir::Variable &view = own != nullptr ? *own : original;
  auto shape = rename(own != nullptr ? shapeInBody(view, job) : openEnded(view.shape), inBounds);
  if (sharing != nullptr) {
    // The host's own declaration tells the launcher's caller which bounds to check.
    if (own != nullptr)
      launcher.variable(view);
    privateArrays.push_back(sharing);
    launcher.pass(sharing->variable,
                  sharing->role == Role::Reduction          ? runtime::Sharing::Partial
                  : sharing->role == Role::Window           ? runtime::Sharing::Window
                  : sharing->readsInitial                   ? runtime::Sharing::PrivateCopy
                  : job.plan.spreadWork && !sharing->isLive ? runtime::Sharing::Scratch
                                                            : runtime::Sharing::Private,
                  sharing->firstByte, sharing->lastByte - sharing->firstByte + 1);
  } else if (own == nullptr) {
    launcher.pass(nullptr, runtime::Sharing::Scratch, 0, original.storage->bytes);
  } else if (isSteadyScalar(view, job.facts)) {
    launcher.passValue(view);
  } else {
    launcher.pass(&view);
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
  launcher.pass(&variable);
  const std::vector<ir::Dimension> row{{ir::integer(0), nullptr}};
  return dummy(variable.name + "_shared", variable.type,
               variable.isArray() ? row : std::vector<ir::Dimension>{});
}

ir::ExprPtr Chunk::before(const std::string &name, const ir::ExprPtr &value) {
  if (value->as<ir::IntLiteral>() != nullptr)
    return value;
  launcher.passValue(*launcher.snapshot(name, value));
  return ir::ref(dummy(name, value->type));
}

ir::ExprPtr Chunk::before(const std::string &name, const analysis::Poly &value) {
  return before(name, launcher.value(value));
}

const ir::Variable *Chunk::partial(const std::string &name, ir::Type type) {
  launcher.pass(nullptr, runtime::Sharing::Partial, 0, type.bytes);
  return dummy(name, type);
}

const ir::Variable *Chunk::buffer(const std::string &name, ir::Type type,
                                  std::vector<ir::Dimension> shape, runtime::Sharing sharing,
                                  const analysis::Poly &bytes) {
  launcher.pass(nullptr, sharing, 0, bytes);
  return dummy(name, type, std::move(shape));
}

const ir::Variable *Chunk::view(const std::string &name, ir::Type type,
                                std::vector<ir::Dimension> shape, const ir::Variable &original,
                                runtime::Sharing sharing, const analysis::Poly &offset,
                                const analysis::Poly &bytes) {
  launcher.pass(&original, sharing, offset, bytes);
  return dummy(name, type, std::move(shape));
}

void Chunk::adopt(const ir::Variable &own) { names_[{own.storage, own.offset}] = &own; }

const ir::Variable *Chunk::terms(const std::string &name, ir::Type type) {
  launcher.pass(nullptr, runtime::Sharing::Terms, 0, type.bytes);
  return dummy(name, type, {{ir::integer(1), nullptr}});
}

} // namespace quern::lower
