// Translates the statements with which a program reports: PRINT, WRITE, FLUSH and CLOSE; and
// transfers to and from strings.
#pragma once

#include "frontend/fortran/expressions.h"
#include "frontend/fortran/parse_tree.h"
#include "frontend/fortran/survey.h"

namespace quern::frontend {

struct OutputContext {
  const ParsedFile &file;
  const Declarations &declarations;
  Expressions &expressions;
};

// These throw Unmodelled.
void translateOutput(const parser::PrintStmt &statement, const OutputContext &context);
void translateOutput(const parser::WriteStmt &statement, const OutputContext &context);
void translateOutput(const parser::ReadStmt &statement, const OutputContext &context);
void translateOutput(const parser::FlushStmt &statement, const OutputContext &context);
void translateOutput(const parser::CloseStmt &statement, const OutputContext &context);

/// See ir::OpaqueStmt::isOutput.
bool isOutput(const parser::ActionStmt &statement, const ParsedFile &file);

} // namespace quern::frontend
