// Gives jumps a structure, so that what differs between lanes is always a whole statement.
//
//      if (x < 0) goto 10               if (x < 0) then
//      y = sqrt(x)              =>      else
//   10 continue                           y = sqrt(x)
#include "ir/build.h"
#include "ir/walk.h"
#include "plan/lanes/form.h"

namespace quern::plan {
namespace {

std::ptrdiff_t countJumps(llvm::ArrayRef<ir::Stmt> code, std::optional<ir::LabelId> label = {}) {
  std::ptrdiff_t count = 0;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    const auto *jump = stmt.as<ir::Goto>();
    count += jump != nullptr && label.value_or(jump->target) == jump->target ? 1 : 0;
  });
  return count;
}

bool isLabel(const ir::Stmt &stmt) { return stmt.as<ir::Label>() != nullptr; }

bool endsWithJump(const ir::Block &code, ir::LabelId label) {
  return !code.empty() && code.back().as<ir::Goto>() != nullptr &&
         code.back().as<ir::Goto>()->target == label;
}

/// `code` has no labels of its own, and `label` follows it.
void removeSkips(ir::Block &code, ir::LabelId label) {
  if (endsWithJump(code, label))
    code.pop_back();
  for (auto stmt = code.begin(); stmt != code.end(); ++stmt) {
    auto *branch = std::get_if<ir::If>(&stmt->node);
    if (branch == nullptr)
      continue;
    const bool skipsThen = endsWithJump(branch->then, label);
    if (!skipsThen && !endsWithJump(branch->otherwise, label) && stmt + 1 != code.end())
      continue;
    std::move(stmt + 1, code.end(),
              std::back_inserter(skipsThen ? branch->otherwise : branch->then));
    code.erase(stmt + 1, code.end());
    removeSkips(branch->then, label);
    removeSkips(branch->otherwise, label);
    return;
  }
}

/// Returns how many jumps lead to the labels in and under `code`.
std::ptrdiff_t structure(ir::Block &code) {
  ir::Block result;
  for (ir::Stmt &stmt : code) {
    if (const auto *label = stmt.as<ir::Label>()) {
      const auto start = std::ranges::find_if(result.rbegin(), result.rend(), isLabel).base();
      ir::Block before(std::make_move_iterator(start), std::make_move_iterator(result.end()));
      result.erase(start, result.end());
      removeSkips(before, label->id);
      llvm::move(before, std::back_inserter(result));
      const llvm::ArrayRef<ir::Stmt> later(&stmt, code.data() + code.size());
      if (countJumps(result, label->id) + countJumps(later, label->id) == 0)
        continue;
    }
    result.push_back(std::move(stmt));
  }
  std::ptrdiff_t count = 0;
  // For each statement, the last that must be enclosed with it.
  std::vector<std::size_t> reach(result.size());
  for (const auto [position, stmt] : llvm::enumerate(result)) {
    for (ir::Block *block : blocksOf(stmt))
      count += structure(*block);
    if (const auto *label = stmt.as<ir::Label>())
      for (const auto [from, other] : llvm::enumerate(result))
        if (const std::ptrdiff_t jumps = countJumps(other, label->id); jumps > 0) {
          count += jumps;
          std::size_t &last = reach[std::min(from, position)];
          last = std::max({last, from, position});
        }
  }
  code.clear();
  for (std::size_t first = 0, last = 0; first < result.size(); first = ++last) {
    ir::Block part;
    for (std::size_t next = first; next <= last; ++next) {
      last = std::max(last, reach[next]);
      part.push_back(std::move(result[next]));
    }
    code.push_back(part.size() == 1 ? std::move(part[0])
                                    : ir::when(ir::logical(true), std::move(part)));
  }
  return count;
}

} // namespace

void structureJumps(ir::Block &body) {
  if (const std::ptrdiff_t enclosed = structure(body); enclosed != countJumps(body))
    refuseLanes("a jump into a block or out of the loop");
}

} // namespace quern::plan
