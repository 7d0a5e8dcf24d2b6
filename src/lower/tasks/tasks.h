// The body that runs one macrotask of a graph, and the table that describes them all.
#pragma once

#include "lower/threads/chunk.h"

namespace quern::lower {

ir::Block writeTasks(const plan::TaskGraph &graph, Chunk &chunk, Copier &copier);

/// The members of a runtime::Task for each.
std::vector<ir::ExprPtr> describeTasks(const plan::TaskGraph &graph, const Chunk &chunk);

} // namespace quern::lower
