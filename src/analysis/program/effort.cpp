#include "analysis/program/effort.h"

#include "ir/walk.h"

#include <algorithm>

namespace quern::analysis {
namespace {

/// All loops together may have this many statements, and that many more for each in the program.
constexpr std::int64_t Allowance = 150'000;
constexpr std::int64_t AllowancePerStatement = 3;
constexpr std::int64_t AlwaysTraced = 1'000;

} // namespace

std::int64_t findLargestTraced(const CallGraph &graph) {
  std::int64_t left = Allowance;
  std::vector<std::int64_t> sizes;
  for (const ir::Procedure *procedure : graph.topDown())
    ir::forEachStmt(procedure->body, [&](const ir::Stmt &stmt) {
      left += AllowancePerStatement;
      if (stmt.as<ir::Loop>() != nullptr)
        sizes.push_back(graph.summarize(stmt).size);
    });
  std::ranges::sort(sizes);
  std::int64_t largest = AlwaysTraced;
  for (const std::int64_t size : sizes) {
    if (size > left)
      break;
    left -= size;
    largest = std::max(largest, size);
  }
  return std::max(largest, left);
}

} // namespace quern::analysis
