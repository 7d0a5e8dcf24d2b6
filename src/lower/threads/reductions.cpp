#include "lower/threads/reductions.h"

#include "ir/walk.h"
#include "plan/outlining.h"

#include <llvm/ADT/StringRef.h>

namespace quern::lower {
namespace {

using analysis::Role;
using analysis::Sharing;
using analysis::UpdateOp;
using ir::BinaryOp;
using ir::IntrinsicOp;

/// A logical that starts false in each chunk, and what the merge sees of it.
struct Flag {
  ir::ExprPtr own;
  ir::ExprPtr kept;
};

Flag addFlag(const std::string &name, Chunk &chunk) {
  Flag flag{ir::ref(chunk.local(name, ir::Logical)),
            ir::ref(chunk.partial(name + "_part", ir::Logical))};
  chunk.prologue.push_back(ir::assign(flag.own, ir::logical(false)));
  chunk.epilogue.push_back(ir::assign(flag.kept, flag.own));
  return flag;
}

/// Tells the merge whether the chunk ran one of the sharing's assignments.
ir::ExprPtr watchAssignments(const Sharing &sharing, Chunk &chunk) {
  const Flag flag = addFlag(sharing.variable->name + "_set", chunk);
  for (const ir::Stmt *assignment : sharing.assignments)
    chunk.rewrites[assignment] = [flag](ir::Stmt copy) {
      return ir::Block{std::move(copy), ir::assign(flag.own, ir::logical(true))};
    };
  return flag.kept;
}

/// Starts the chunk's own scalar at `start`, and leaves it for the merge.
ir::ExprPtr keep(const ir::Variable &variable, const ir::ExprPtr &start, Chunk &chunk) {
  const ir::ExprPtr own = ir::ref(chunk.variable(variable));
  const ir::ExprPtr part = ir::ref(chunk.partial(variable.name + "_part", variable.type));
  chunk.prologue.push_back(ir::assign(own, start));
  chunk.epilogue.push_back(ir::assign(part, own));
  return part;
}

/// A search whose test a NaN passes forgets all that came before the NaN. So a chunk starts afresh,
/// and its result stands if it met one.
void addForgetful(const Sharing &sharing, const ir::ExprPtr &total, const ir::ExprPtr &part,
                  ir::Block take, Chunk &chunk) {
  const Flag set = addFlag(sharing.variable->name + "_set", chunk);
  const Flag forgot = addFlag(sharing.variable->name + "_nan", chunk);
  const ir::ExprPtr own = ir::ref(chunk.variable(*sharing.variable));
  const auto isNaN = [](const ir::ExprPtr &value) {
    return ir::binary(BinaryOp::NotEqual, value, value);
  };
  const auto either = [](const ir::ExprPtr &a, const ir::ExprPtr &b) {
    return ir::binary(BinaryOp::Or, a, b);
  };
  chunk.rewrites[sharing.update.branch] = [=](ir::Stmt copy) {
    auto &branch = std::get<ir::If>(copy.node);
    branch.condition = either(ir::unary(ir::UnaryOp::Not, set.own), branch.condition);
    branch.then.push_back(ir::assign(set.own, ir::logical(true)));
    branch.then.push_back(ir::assign(forgot.own, either(forgot.own, isNaN(own))));
    return ir::Block{std::move(copy)};
  };
  const ir::ExprPtr wins =
      either(either(forgot.kept, isNaN(total)), ir::binary(sharing.update.comparison, part, total));
  chunk.merge.push_back(ir::when(ir::binary(BinaryOp::And, set.kept, wins), std::move(take)));
}

void addScalar(const Sharing &sharing, Chunk &chunk) {
  const ir::Variable &variable = *sharing.variable;
  const analysis::Update &update = sharing.update;
  const ir::ExprPtr total = ir::ref(chunk.original(variable));
  if (sharing.role == Role::LastAssigned) {
    const ir::ExprPtr part = keep(variable, originalValue(variable, chunk), chunk);
    chunk.merge.push_back(ir::when(watchAssignments(sharing, chunk), {ir::assign(total, part)}));
    return;
  }
  const ir::ExprPtr neutral = identity(update.op, variable.type);
  const ir::ExprPtr start = neutral ? neutral : originalValue(variable, chunk);
  const ir::ExprPtr part = keep(variable, start, chunk);
  ir::Block together;
  for (const Sharing &other : chunk.job.facts.sharings)
    if (other.role == Role::Companion &&
        plan::sharingOf(*other.leader, chunk.job.facts) == &sharing)
      together.push_back(
          ir::assign(ir::ref(chunk.original(*other.variable)),
                     keep(*other.variable, originalValue(*other.variable, chunk), chunk)));
  if (update.passesNaN) {
    together.push_back(ir::assign(total, part));
    addForgetful(sharing, total, part, std::move(together), chunk);
    return;
  }
  if (isRealSum(update, variable.type)) {
    llvm::append_range(chunk.merge, addPart(total, part, chunk));
    return;
  }
  // A tie may have changed the companions.
  const bool takesTies =
      update.comparison == BinaryOp::LessEqual || update.comparison == BinaryOp::GreaterEqual;
  chunk.merge.push_back(
      ir::when(takesTies ? watchAssignments(sharing, chunk) : differs(part, start),
               {fold(update, total, part, std::move(together))}));
}

void addArray(const Sharing &sharing, Chunk &chunk) {
  const Job &job = chunk.job;
  const ir::Variable &variable = *sharing.variable;
  const ir::Type type = variable.type;
  const auto elements = [&](const std::string &name, const analysis::Poly &bytes) {
    return chunk.before(
        variable.name + name,
        ir::binary(BinaryOp::Divide, chunk.launcher.value(bytes), ir::integer(type.bytes)));
  };
  const std::vector<ir::ExprPtr> arguments{
      ir::ref(chunk.variable(variable)), ir::ref(chunk.original(variable)),
      elements("_from", sharing.firstByte), elements("_to", sharing.lastByte + 1 - type.bytes)};

  // Each helper sees the array as one row, whatever its shape.
  const auto dummy = [&](const char *name, ir::Type own, bool isArray) {
    return job.addVariable(name, own, ir::StorageKind::Dummy,
                           std::vector<ir::Dimension>(isArray ? 1 : 0, {ir::integer(0), nullptr}));
  };
  const std::vector<const ir::Variable *> dummies{
      dummy("part", type, true), dummy("total", type, true), dummy("from", ir::Int64, false),
      dummy("to", ir::Int64, false)};
  const ir::Variable *k = chunk.local("k", ir::Int64);
  const ir::ExprPtr part = ir::ref(dummies[0], {ir::ref(k)});
  const ir::ExprPtr total = ir::ref(dummies[1], {ir::ref(k)});
  const auto forEachElement = [&](const char *verb, ir::Stmt action) {
    ir::Procedure &helper =
        job.addProcedure("_" + llvm::StringRef(verb).lower() + std::to_string(job.added.size()),
                         verb + ("s a chunk's copy of " + variable.name + "."));
    helper.dummies = dummies;
    helper.body = {countedLoop(k, ir::ref(dummies[2]), ir::ref(dummies[3]), {std::move(action)})};
    return callStatement(helper.name, arguments);
  };

  const ir::ExprPtr neutral = identity(sharing.update.op, type);
  const ir::ExprPtr start = neutral ? neutral : total;
  // The members of a record that are only read keep their values in the copy.
  const auto ifUpdated = [&](ir::Stmt action, ir::Block otherwise) {
    ir::ExprPtr test;
    for (const std::int64_t member : sharing.members) {
      const ir::ExprPtr isIt = ir::binary(
          BinaryOp::Equal,
          ir::intrinsic(IntrinsicOp::Modulo, {ir::ref(k), ir::integer(sharing.recordLength)}),
          ir::integer(member));
      test = test ? ir::binary(BinaryOp::Or, test, isIt) : isIt;
    }
    return test ? ir::statement(ir::If{test, {std::move(action)}, std::move(otherwise)}) : action;
  };
  chunk.prologue.push_back(
      forEachElement("Start", ifUpdated(ir::assign(part, start), {ir::assign(part, total)})));
  chunk.merge.push_back(forEachElement(
      "Fold", ifUpdated(ir::when(differs(part, start), {fold(sharing.update, total, part)}), {})));
}

/// Rebuilds the value of an update with each of its terms replaced by `stored(term)`. The factors
/// of a product are kept apart, so that the host compiler can still fuse it with the addition.
ir::ExprPtr replaceTerms(const ir::ExprPtr &value, const ir::Variable *target,
                         const ir::ExprPtr &total, ir::ExprMap stored) {
  if (ir::mentions(value, target))
    return value->as<ir::Ref>() != nullptr
               ? total
               : ir::mapOperands(value, [&](const ir::ExprPtr &operand) {
                   return replaceTerms(operand, target, total, stored);
                 });
  const auto *node = value->as<ir::Binary>();
  if (node != nullptr && node->op == BinaryOp::Multiply)
    return ir::mapOperands(value, stored);
  if (node != nullptr && node->op == BinaryOp::Power && ir::constantValue(node->right) == 2)
    return ir::make(value->type, ir::Binary{node->op, stored(node->left), node->right});
  return stored(value);
}

} // namespace

ir::ExprPtr identity(UpdateOp op, ir::Type type) {
  switch (op) {
  case UpdateOp::Sum:
    if (type.kind == ir::TypeKind::Real)
      return ir::unary(ir::UnaryOp::Negate, ir::real(0, type));
    [[fallthrough]];
  case UpdateOp::BitOr:
  case UpdateOp::BitXor:
    return ir::convert(ir::integer(0), type);
  case UpdateOp::Product:
    return ir::convert(ir::integer(1), type);
  case UpdateOp::BitAnd:
    return ir::convert(ir::integer(-1), type);
  case UpdateOp::And:
  case UpdateOp::Or:
    return ir::integer(op == UpdateOp::And ? 1 : 0, type);
  default:
    return nullptr;
  }
}

ir::ExprPtr originalValue(const ir::Variable &variable, Chunk &chunk) {
  return chunk.before(variable.name + "_start", ir::ref(chunk.launcher.variable(variable)));
}

ir::ExprPtr differs(const ir::ExprPtr &part, const ir::ExprPtr &start) {
  return ir::binary(part->type.kind == ir::TypeKind::Logical ? BinaryOp::NotEquivalent
                                                             : BinaryOp::NotEqual,
                    part, start);
}

ir::Block addPart(const ir::ExprPtr &total, const ir::ExprPtr &part, const Chunk &chunk) {
  const ir::ExprPtr before = ir::ref(chunk.local("sum_before", total->type));
  const ir::ExprPtr after = ir::ref(chunk.local("sum_after", total->type));
  return {ir::assign(before, total), ir::assign(after, ir::binary(BinaryOp::Add, before, part)),
          callStatement("quern_store", {total, after, before, ir::integer(total->type.bytes)})};
}

ir::Stmt fold(const analysis::Update &update, const ir::ExprPtr &total, const ir::ExprPtr &part,
              ir::Block together) {
  static const std::map<UpdateOp, BinaryOp> operators{{UpdateOp::Sum, BinaryOp::Add},
                                                      {UpdateOp::Product, BinaryOp::Multiply},
                                                      {UpdateOp::And, BinaryOp::And},
                                                      {UpdateOp::Or, BinaryOp::Or}};
  static const std::map<UpdateOp, IntrinsicOp> functions{{UpdateOp::Min, IntrinsicOp::Min},
                                                         {UpdateOp::Max, IntrinsicOp::Max},
                                                         {UpdateOp::BitAnd, IntrinsicOp::BitAnd},
                                                         {UpdateOp::BitOr, IntrinsicOp::BitOr},
                                                         {UpdateOp::BitXor, IntrinsicOp::BitXor}};
  if (operators.contains(update.op))
    return ir::assign(total, ir::binary(operators.at(update.op), total, part));
  if (functions.contains(update.op))
    return ir::assign(total, ir::intrinsic(functions.at(update.op), {total, part}));
  together.push_back(ir::assign(total, part));
  return ir::when(ir::binary(update.comparison, part, total), std::move(together));
}

void addMerged(const Sharing &sharing, Chunk &chunk) {
  (sharing.isScalar ? addScalar : addArray)(sharing, chunk);
}

void addOrdered(const Sharing &sharing, Chunk &chunk) {
  const std::string &name = sharing.variable->name;
  const ir::Variable *own = chunk.variable(*sharing.variable);
  const ir::ExprPtr total = ir::ref(chunk.original(*sharing.variable));
  const ir::Variable *count = chunk.local(name + "_count", ir::Int64);
  const ir::ExprPtr position = ir::ref(count);
  chunk.prologue.push_back(ir::assign(position, ir::integer(0)));
  chunk.iterationStart.push_back(
      ir::assign(position, ir::binary(BinaryOp::Add, position, ir::integer(1))));
  const std::size_t replay = chunk.merge.size();
  const ir::ExprPtr length = ir::binary(
      BinaryOp::Add, ir::binary(BinaryOp::Subtract, ir::ref(chunk.last), ir::ref(chunk.first)),
      ir::integer(1));
  chunk.merge.push_back(countedLoop(count, ir::integer(1), length, {}));

  // Statements are copied in the order in which an iteration runs them.
  const auto rewrite = [=, &chunk](const ir::Stmt &copy) {
    const ir::ExprPtr ran =
        ir::ref(chunk.terms(name + "_has", {ir::TypeKind::Logical, 1}), {position});
    chunk.iterationStart.push_back(ir::assign(ran, ir::logical(false)));
    ir::Block stores{ir::assign(ran, ir::logical(true))};
    const ir::ExprPtr value =
        replaceTerms(copy.as<ir::Assign>()->value, own, total, [&](const ir::ExprPtr &term) {
          ir::ExprPtr slot = ir::ref(chunk.terms(name + "_term", term->type), {position});
          stores.push_back({copy.location, ir::Assign{slot, term}});
          return slot;
        });
    std::get<ir::Loop>(chunk.merge[replay].node)
        .body.push_back(ir::when(ran, {ir::assign(total, value)}));
    return stores;
  };
  for (const ir::Stmt *assignment : sharing.assignments)
    chunk.rewrites[assignment] = rewrite;
}

} // namespace quern::lower
