// Prints IR in a short form that tests compare with.
#pragma once

#include "ir/program.h"

namespace quern::test {

std::string describe(const ir::ExprPtr &expr);
/// Statements on one line, each ended by a semicolon or a brace.
std::string describe(const ir::Block &block);
/// "r8(1:n) common c+16", then the initial value and any doubts.
std::string describe(const ir::Variable &variable);

/// The directive and its clauses: "parallel do reduction(+:s) private(i)".
std::string describe(const ir::Construct &construct);

} // namespace quern::test
