// Statements, procedures and the whole program.
#pragma once

#include "ir/expr.h"
#include "ir/source.h"

#include <cstddef>
#include <deque>
#include <optional>
#include <set>

namespace quern::ir {

struct Stmt;
using Block = std::vector<Stmt>;
/// Unique in its procedure, and unrelated to the numbers in the source.
using LabelId = int;

/// `target` is a Ref to a scalar or an element. The value is converted to its type.
struct Assign {
  ExprPtr target;
  ExprPtr value;
};

/// `call` is a Call.
struct CallStmt {
  ExprPtr call;
};

struct If {
  ExprPtr condition;
  Block then;
  Block otherwise;
};

/// Where a loop stands in Source::text, for inserting code around it.
struct LoopSite {
  /// From the first character of the loop's first statement, after its label if it has one, to
  /// just past the last character of its last.
  std::size_t begin = 0;
  std::size_t end = 0;
  /// Its last statement also ends the loop around it.
  bool sharesEnd = false;
  /// Where the text also stands for statements around the loop, as `s = sum(a)` does, copies of
  /// them. Up to its first loop, `before` may run twice. Several loops may share one text.
  Block before;
  Block after;
};

/// A counted loop over an integer. The bounds are evaluated once, before `index` is set.
struct Loop {
  const Variable *index = nullptr;
  ExprPtr lower;
  ExprPtr upper;
  ExprPtr step;
  Block body;
  /// Absent when no code can be inserted around the loop.
  std::optional<LoopSite> site;
  /// As in C, `upper` and `step` are evaluated again each time round, and the body may set `index`.
  /// The bounds have no effects, and `upper` may have a wider type than `index`.
  bool retests = false;
  /// In code that Quern made: its iterations are the lanes of one vector, and there are this many.
  /// The scalars that it assigns are private to each.
  int lanes = 0;
};

struct While {
  ExprPtr condition;
  Block body;
};

struct Label {
  LabelId id = 0;
};

struct Goto {
  LabelId target = 0;
};

struct Return {};

enum class OutputKind : std::uint8_t {
  Write,
  /// A statement whose list has loops is a Head, which has the unit and the format, then Items,
  /// and Loops that hold only such Items and Loops, and then a Tail, all in one block.
  Head,
  Items,
  Tail,
  Flush,
  Close,
};

/// Formatted output of scalars to a file.
struct Output {
  /// An integer; null for standard output.
  ExprPtr unit;
  /// A string; null for list-directed output.
  ExprPtr format;
  std::vector<ExprPtr> items;
  /// The library routine that does it, if any. `items` are then all its arguments.
  std::string routine;
  OutputKind kind = OutputKind::Write;
  /// It ends the line.
  bool advances = true;
};

struct Stop {
  /// May be null.
  ExprPtr code;
  bool isError = false;
  /// The library routine that does it, if any. It takes `code` if there is one.
  std::string routine;
};

/// A clause of an OpenMP directive, named as OpenMP names it, in lower case.
struct Clause {
  std::string name;
  /// What it holds besides variables and expressions: a reduction's operator, a kind of schedule.
  std::string modifier;
  std::vector<const Variable *> variables;
  std::vector<ExprPtr> arguments;
};

/// One of the user's OpenMP constructs.
struct Construct {
  /// In lower case, with `do` for C's `for` too: "parallel do", "critical".
  std::string directive;
  /// Variables that OpenMP makes private by rule, such as loop indices, are in a `private` clause.
  std::vector<Clause> clauses;
  /// Its loops have sites only to say which variables are born in them.
  Block body;
};

/// A statement that the IR does not model, which may also act on the world outside the program.
/// It cannot be printed.
struct OpaqueStmt {
  /// A noun phrase: "a READ statement".
  std::string what;
  /// Refs that it may read, and a ProcedureRef for each procedure that it names.
  std::vector<ExprPtr> reads;
  /// Refs that it may write.
  std::vector<ExprPtr> writes;
  std::vector<LabelId> jumps;
  bool mayReturn = false;
  /// If it is an OpenMP construct, what is in it. The members above cover all of that, so walks
  /// over the IR do not enter it.
  std::optional<Construct> construct;
  /// It only writes to a file or to a string, and runs no procedure that `reads` does not name.
  bool isOutput = false;
};

/// A line of explanation in code that Quern made.
struct Comment {
  std::string text;
};

/// Where one of the user's statements stands in Source::text, as in LoopSite. All that it became
/// has the same.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool sharesEnd = false;
  /// The `begin` of the statement just before it in the same list, if that has a Span.
  std::optional<std::size_t> follows;
  /// The scalars that it declares for the statements after it. They can be assigned.
  std::vector<const Variable *> declared;
};

struct Stmt {
  Location location;
  std::variant<Assign, CallStmt, If, Loop, While, Label, Goto, Return, Output, Stop, OpaqueStmt,
               Comment>
      node;
  /// Absent when no code can be inserted around it, or it declares something else.
  std::optional<Span> span;

  template <typename Node> [[nodiscard]] const Node *as() const { return std::get_if<Node>(&node); }
};

enum class ProcedureKind : std::uint8_t { Main, External, Module, Internal };

struct Procedure {
  std::string name;
  /// The linker's name for it. Empty for an internal procedure.
  std::string symbol;
  ProcedureKind kind = ProcedureKind::External;
  /// Null in code that Quern made.
  const Source *source = nullptr;
  Location location;
  std::vector<const Variable *> dummies;
  /// Null in a subroutine.
  const Variable *result = nullptr;
  /// Every variable that its statements, bounds and initial values name, dummies and result too.
  /// An internal procedure shares the Variables of its host.
  std::vector<const Variable *> variables;
  Block body;
  /// Why its body does not tell what a call does, as a noun phrase: "an ENTRY statement".
  std::string unmodelled;
  /// Why no call can be added to it, as a noun phrase: "a PURE procedure".
  std::string frozen;
  /// It is named in a declaration (a binding, a generic interface, an initial target), so that
  /// there may be calls that the IR does not show.
  bool escapes = false;
  /// Only its own file can call it by name.
  bool isLocalToFile = false;
  /// Its `dummies` are values, as in C.
  bool takesValues = false;
  /// Its `dummies`, and the arguments of Calls of it, are not those of the source: bounds and
  /// components have become dummies of their own. Generated code can call only a copy of it.
  bool isReshaped = false;
  /// In code that Quern made, says what it is for.
  std::string comment;
};

/// Owns nodes, at addresses that stay put.
struct Pool {
  std::deque<Storage> storages;
  std::deque<Variable> variables;
  std::deque<Procedure> procedures;
};

/// What the linker's other inputs, which Quern cannot read, may do.
struct Outside {
  /// The symbols that they define or refer to.
  std::set<std::string> symbols;
  /// Any procedure may be called from elsewhere, as in a shared library.
  bool open = false;
};

struct Program : Pool {
  /// The names that Locations point to.
  std::set<std::string> fileNames;
  Outside outside;
};

} // namespace quern::ir
