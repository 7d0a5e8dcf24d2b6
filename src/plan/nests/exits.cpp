#include "plan/nests/exits.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

using Code = llvm::ArrayRef<ir::Stmt>;

/// The labels that stand right after the statement, wherever in `block` that is.
std::set<ir::LabelId> labelsAfter(const ir::Stmt &stmt, Code block) {
  std::set<ir::LabelId> labels;
  for (const auto [position, other] : llvm::enumerate(block)) {
    for (const ir::Block *inner : ir::blocks(other))
      labels.merge(labelsAfter(stmt, *inner));
    for (Code rest = block.drop_front(position + 1);
         &other == &stmt && !rest.empty() && rest.front().as<ir::Label>() != nullptr;
         rest = rest.drop_front())
      labels.insert(rest.front().as<ir::Label>()->id);
  }
  return labels;
}

/// Whether a launcher would evaluate nothing for its sake, which the exit might be guarding.
bool isStraight(const ir::Stmt &top) {
  bool straight = true;
  ir::forEachStmt(top, [&](const ir::Stmt &stmt) {
    straight &= stmt.as<ir::Loop>() == nullptr && stmt.as<ir::While>() == nullptr &&
                llvm::none_of(ir::operands(stmt), ir::hasCall);
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      straight &= expr->as<ir::Ref>() == nullptr || !expr->as<ir::Ref>()->base;
    });
  });
  return straight;
}

const ir::Variable *disarm(ir::Block &code, std::size_t position, std::size_t bornAt,
                           const ir::Procedure &host, ir::Pool &pool) {
  ir::Storage &storage =
      pool.storages.emplace_back(ir::Storage{.bytes = ir::Logical.bytes, .owner = &host});
  const ir::Variable *stops = &pool.variables.emplace_back(
      ir::Variable{.name = "stops", .type = ir::Logical, .storage = &storage, .bornAt = bornAt});
  ir::Stmt &exit = code[position];
  ir::If test = std::get<ir::If>(std::move(exit.node));
  exit.node = ir::Assign{ir::ref(stops), ir::convert(test.condition, ir::Logical)};
  test.condition = ir::ref(stops);
  test.then.pop_back();
  if (!test.then.empty() || !test.otherwise.empty())
    code.insert(code.begin() + position + 1, {exit.location, std::move(test)});
  return stops;
}

} // namespace

bool isExit(const ir::Stmt &stmt) {
  const auto *branch = stmt.as<ir::If>();
  const ir::Stmt *last =
      branch != nullptr && !branch->then.empty() ? &branch->then.back() : nullptr;
  return last != nullptr &&
         (last->as<ir::Goto>() || last->as<ir::Return>() || last->as<ir::Stop>());
}

const ir::Variable *disarmExit(ir::Block &code, std::size_t position, const ir::Procedure &host,
                               ir::Pool &pool) {
  return disarm(code, position, code.front().span.value_or(ir::Span{}).begin, host, pool);
}

std::shared_ptr<const Rewritten> withoutExit(const ir::Stmt &stmt, const ir::Procedure &host,
                                             ir::Pool &pool) {
  const ir::Loop &loop = *stmt.as<ir::Loop>();
  const std::set<ir::LabelId> ends = labelsAfter(stmt, host.body);
  const Code earlier = Code(loop.body).take_until([&](const ir::Stmt &inner) {
    const auto *branch = inner.as<ir::If>();
    const auto *jump =
        branch != nullptr && !branch->then.empty() ? branch->then.back().as<ir::Goto>() : nullptr;
    return jump != nullptr && ends.contains(jump->target);
  });
  const Code rest = Code(loop.body).drop_front(earlier.size());
  // A jump past the test would leave `stops` unset.
  bool hasLabel = false;
  ir::forEachStmt(rest,
                  [&](const ir::Stmt &inner) { hasLabel |= inner.as<ir::Label>() != nullptr; });
  if (rest.empty() || hasLabel || !llvm::all_of(rest, isStraight))
    return nullptr;

  Rewritten result{stmt};
  ir::Block &body = std::get<ir::Loop>(result.loop.node).body;
  body.resize(earlier.size() + 1);
  llvm::append_range(std::get<ir::If>(body.back().node).otherwise, rest.drop_front());
  result.stops = disarm(body, earlier.size(), loop.site->begin, host, pool);
  return std::make_shared<const Rewritten>(std::move(result));
}

} // namespace quern::plan
