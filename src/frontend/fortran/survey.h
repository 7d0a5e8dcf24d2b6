// One walk over a part of the parse tree, which lists all that the part names and declares.
#pragma once

#include "frontend/fortran/flang_fwd.h"

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace quern::frontend {

/// What executable code does, without regard to order or conditions.
struct Mentions {
  /// An EXIT or CYCLE that may leave the part.
  struct Leave {
    /// Empty for the nearest loop.
    std::string construct;
    bool isCycle = false;
  };
  /// A variable, or a part of one, that is passed to a procedure.
  struct Argument {
    const Symbol *procedure = nullptr;
    const Symbol *variable = nullptr;
  };

  std::vector<const Symbol *> named;
  /// Where each of them is written.
  std::vector<const parser::Name *> names;
  /// Those that may be defined, other than as arguments.
  std::set<const Symbol *> defined;
  std::vector<Argument> arguments;
  /// Expressions that lie in no other, and assignments: either may call a procedure unnamed.
  std::vector<const parser::Expr *> expressions;
  std::vector<const parser::AssignmentStmt *> assignments;
  /// The operands of %LOC.
  std::vector<const Symbol *> addressed;

  /// The cooked text of each statement, label included.
  std::vector<std::string_view> statements;
  std::set<SourceLabel> labels;
  std::set<SourceLabel> jumps;
  std::set<SourceLabel> assignedLabels;
  std::vector<Leave> leaves;
  bool hasAssignedGoto = false;
  bool mayReturn = false;
};

/// The source forms of declarations, which Flang's symbols keep only folded.
struct Declarations {
  struct Bounds {
    const parser::Expr *lower = nullptr;
    const parser::Expr *upper = nullptr;
  };
  struct Initializer {
    const parser::Expr *whole = nullptr;
    /// The items of an array constructor that has no type and no implied DO.
    std::vector<const parser::Expr *> elements;
    std::string_view text;
  };

  std::map<const Symbol *, std::vector<Bounds>> shapes;
  std::map<const Symbol *, Initializer> initializers;
  /// For each variable in a DATA statement, the names among the values beside it.
  std::map<const Symbol *, std::vector<const Symbol *>> dataValues;
  /// The names in bounds, lengths and initial values.
  std::vector<const Symbol *> evaluated;
  std::map<std::string, const parser::Expr *> statementFunctions;
  /// The cooked text of each FORMAT statement.
  std::map<SourceLabel, std::string_view> formats;
};

struct Survey : Mentions, Declarations {};

Survey survey(const parser::Expr &expr);
Survey survey(const parser::ActionStmt &statement);
Survey survey(const parser::ExecutableConstruct &construct);
Survey survey(const parser::OpenMPConstruct &construct);
Survey survey(const parser::OmpClause &clause);

/// A program unit or a procedure inside one.
struct Unit {
  /// The cooked text of its first statement, which a main program may lack, and of its last.
  std::string_view first;
  std::string_view end;
  const parser::SpecificationPart *specification = nullptr;
  /// Null in a module or BLOCK DATA.
  const parser::ExecutionPart *execution = nullptr;
  std::vector<Unit> contained;
};

/// Covers the unit's own statements, and not those of the units it contains.
Survey survey(const Unit &unit);

/// What can be known about a file before its semantic analysis.
struct Outline {
  std::vector<Unit> units;
  /// A submodule is named "ancestor-name".
  std::set<std::string> modulesDefined;
  std::set<std::string> modulesUsed;
  /// The END DO statements of labelled DO loops, in order. Semantic analysis drops their text.
  std::multimap<SourceLabel, std::string_view> endDos;

  /// The one that ends the loop whose DO statement is `start`.
  [[nodiscard]] std::string_view endDoAfter(std::string_view start, SourceLabel label) const;
};

Outline outline(const parser::Program &program);

/// Splits the cooked text of a statement into its label, or 0, and the rest.
std::pair<SourceLabel, std::string_view> splitLabel(std::string_view statement);

} // namespace quern::frontend
