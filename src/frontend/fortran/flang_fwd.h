// The Flang types that pass, by address only, through files that do not include Flang.
#pragma once

#include <cstdint>

namespace Fortran::parser {
struct ActionStmt;
struct AssignmentStmt;
struct ExecutableConstruct;
struct ExecutionPart;
struct Expr;
struct Name;
struct OmpClause;
struct OpenMPConstruct;
struct Program;
struct SpecificationPart;
} // namespace Fortran::parser

namespace Fortran::semantics {
class Scope;
class Symbol;
} // namespace Fortran::semantics

namespace quern::frontend {

namespace parser = Fortran::parser;
using Fortran::semantics::Scope;
using Fortran::semantics::Symbol;

/// A statement label as it is written in the source.
using SourceLabel = std::uint64_t;

} // namespace quern::frontend
