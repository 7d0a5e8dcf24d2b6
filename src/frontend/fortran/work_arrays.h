// Local allocatable arrays that live from one statement of a block to another.
//
//   allocate (w(0:n))          w_lbound1 = 0; w_ubound1 = n; allocation of w
//   ...                        ...
//   deallocate (w)
//
// Between the two, the name stands for a variable of its own, like an automatic array of a BLOCK.
// So each iteration of a loop around them has its own. The life of an array that a procedure's
// outermost block allocates, also by assigning to it, may last until the procedure returns.
// Whatever else allocates or frees the array in that time is opaque, and a prelude asks the array
// itself for its bounds.
#pragma once

#include "frontend/fortran/expressions.h"
#include "frontend/fortran/parse_tree.h"

namespace quern::frontend {

class WorkArrays {
public:
  /// For the statements of one block of `unit`.
  WorkArrays(const parser::Block &block, const Unit &unit, const ParsedFile &file,
             Expressions &expressions)
      : block_(block), unit_(unit), file_(file), expressions_(expressions) {}
  ~WorkArrays();
  WorkArrays(const WorkArrays &) = delete;
  WorkArrays &operator=(const WorkArrays &) = delete;

  enum class Outcome : std::uint8_t {
    /// The statement has nothing to do with them.
    Other,
    /// It starts or ends lives, and must still be translated.
    Declares,
    Translated,
  };
  /// Takes each action statement of the block in turn, once it has begun.
  Outcome translate(parser::Block::const_iterator position);

private:
  using Position = parser::Block::const_iterator;
  struct Life {
    Entity array;
    /// The statement that frees it, or the end of the block.
    Position end;
    /// What its name stands for at other times.
    ir::Variable *outer = nullptr;
  };

  const Survey &surveyOf(Position position);
  /// Absent unless the array is one whose life can start at this statement.
  std::optional<Life> lifeFrom(Position start, const Symbol *symbol);
  [[nodiscard]] bool isOwn(const Entity &array) const;
  bool hasOneWayThrough(Position start, Position end);
  /// Whether no other statements could leave the array allocated when that life starts.
  bool isOnlyLife(Position start, const Life &life);
  void begin(Life life, llvm::ArrayRef<ir::Dimension> bounds);
  bool allocate(Position position, const parser::AllocateStmt &statement);
  bool allocate(Position position, const parser::AssignmentStmt &statement);
  Outcome deallocate(Position position, const parser::DeallocateStmt &statement);
  /// Sets STAT= to 0. Unless `isSure` is null or true, an opaque statement may then set it again.
  void succeed(const parser::StatVariable &status, const ir::ExprPtr &isSure);

  const parser::Block &block_;
  const Unit &unit_;
  const ParsedFile &file_;
  Expressions &expressions_;
  std::vector<Life> lives_;
  std::map<const parser::ExecutionPartConstruct *, Survey> surveys_;
};

} // namespace quern::frontend
