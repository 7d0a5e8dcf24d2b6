// The user's OpenMP constructs, as opaque statements that also tell what is in them.
#pragma once

#include "frontend/fortran/expressions.h"

#include <list>

namespace Fortran::parser {
struct ExecutionPartConstruct;
} // namespace Fortran::parser

namespace quern::frontend {

/// Flang gives a construct its own symbol for each variable that it shares or copies. This makes
/// the names in the unit stand for the original variables again.
void useOriginalVariables(const Unit &unit);

/// The cooked text of the directive. Empty for a first section that has none.
std::string_view directiveOf(const parser::OpenMPConstruct &construct);
/// Emits `whole`, which has the effects of the statements in `construct`, with its Construct.
void emitConstruct(
    const parser::OpenMPConstruct &construct, ir::OpaqueStmt whole, Expressions &expressions,
    llvm::function_ref<void(const std::list<parser::ExecutionPartConstruct> &)> translateBlock,
    llvm::function_ref<void(const parser::OpenMPConstruct &)> translateSection);

} // namespace quern::frontend
