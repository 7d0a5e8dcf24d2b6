// Expressions and array statements as the user wrote them, in a form that needs no Flang headers.
#pragma once

#include "frontend/fortran/parsed_file.h"

namespace Fortran::parser {
struct CallStmt;
struct ConcurrentHeader;
struct ForallConstruct;
struct ForallStmt;
struct Variable;
struct WhereConstruct;
struct WhereStmt;
} // namespace Fortran::parser

namespace quern::frontend {

/// Thrown at something that the IR has no exact form for. It is caught at the nearest expression
/// that has no effects, or else at the statement, which then becomes opaque.
struct Unmodelled {
  /// A noun phrase: "a substring".
  std::string what;
};

struct Syntax {
  enum class Kind : std::uint8_t {
    Literal,    ///< `literal`. A complex one has two `parts`, which may name constants.
    Designator, ///< `parts`.
    Plus,       ///< A sign before one operand.
    Unary,
    Binary,
    Call,      ///< Of `symbol`, which is the specific procedure, also for an operator or a binding.
    Structure, ///< A structure constructor.
    List,      ///< An array constructor.
    ImpliedDo, ///< Over `symbol`. The operands are its two bounds, its step and its items.
    Triplet,   ///< A subscript with three operands.
    Absent,    ///< An operand that was left out.
    Partial,   ///< A designator that has no `parts`: a substring, or one with a cosubscript.
    Rare,      ///< Anything else; `what` describes it.
  };
  /// One name in a designator, or on the way to the procedure pointer component that a Call calls.
  struct Part {
    const Symbol *symbol = nullptr;
    std::vector<Syntax> subscripts;
  };

  Kind kind = Kind::Absent;
  std::string what;
  std::vector<Syntax> operands;
  const Symbol *symbol = nullptr;
  std::vector<Part> parts;
  ir::ExprPtr literal;
  ir::UnaryOp unary = ir::UnaryOp::Parentheses;
  ir::BinaryOp binary = ir::BinaryOp::Add;
  /// The keyword before it, as an argument.
  std::string keyword;
  /// Null where the source has no such expression.
  const parser::Expr *source = nullptr;
  /// The type of its elements. Absent if Flang found none.
  std::optional<ir::Type> type;
  int rank = 0;
};

/// An assignment, a WHERE or a FORALL, or one branch of a WHERE.
struct AssignmentSyntax {
  enum class Kind : std::uint8_t { Plain, Where, Forall };
  struct Index {
    const Symbol *symbol = nullptr;
    Syntax lower;
    Syntax upper;
    Syntax step;
  };

  Kind kind = Kind::Plain;
  Syntax target;
  Syntax value;
  /// The procedure of a defined assignment.
  const Symbol *procedure = nullptr;
  std::vector<Index> indices;
  Syntax mask;
  std::vector<AssignmentSyntax> body;
  std::vector<AssignmentSyntax> otherwise;
};

Syntax syntaxOf(const parser::Expr &expr, const ParsedFile &file);
Syntax syntaxOf(const parser::Variable &variable, const ParsedFile &file);
Syntax syntaxOf(const parser::CallStmt &call, const ParsedFile &file);

// These throw Unmodelled at a pointer assignment.
AssignmentSyntax syntaxOf(const parser::AssignmentStmt &statement, const ParsedFile &file);
AssignmentSyntax syntaxOf(const parser::WhereStmt &statement, const ParsedFile &file);
AssignmentSyntax syntaxOf(const parser::WhereConstruct &construct, const ParsedFile &file);
AssignmentSyntax syntaxOf(const parser::ForallStmt &statement, const ParsedFile &file);
AssignmentSyntax syntaxOf(const parser::ForallConstruct &construct, const ParsedFile &file);
/// A FORALL without a body.
AssignmentSyntax syntaxOf(const parser::ConcurrentHeader &header, const ParsedFile &file);

} // namespace quern::frontend
