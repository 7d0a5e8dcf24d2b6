// What it takes to run the iterations of one loop in parallel.
#pragma once

#include "analysis/loops/cost.h"
#include "analysis/loops/footprint.h"

#include <memory>

namespace quern::analysis {

enum class Role : std::uint8_t {
  /// Each thread has its own. The last iteration leaves the final value.
  Private,
  /// Private, and set from `start` at the start of each chunk.
  Induction,
  /// Each chunk folds its updates into a copy, and the copies are merged in order.
  Reduction,
  /// Each iteration keeps its terms, and they are folded in afterwards in the original order.
  Ordered,
  /// A scalar that not every iteration sets. The last chunk that does gives the final value.
  LastAssigned,
  /// Set together with the reduction `leader`, and merged with it.
  Companion,
  /// A pointer to `leader`, which must point to the thread's own copy of it.
  Redirected,
  /// An array of which each thread of a chain holds the rows that it is working on. `firstByte` and
  /// `lastByte` are those of the first row that position 0 uses. In a run where that is empty,
  /// the threads use the array itself.
  Window,
};

/// A variable that threads do not simply share.
struct Sharing {
  Role role = Role::Private;
  /// A name that the host can reach, or a member of COMMON.
  const ir::Variable *variable = nullptr;
  Extent extent;
  bool isScalar = false;
  /// An iteration may read a value from before the loop.
  bool readsInitial = false;
  /// Its final value is needed.
  bool isLive = false;
  /// Sharing it would be a race whatever the data: iterations write one and the same part of it.
  bool isContended = false;
  /// For an array, the byte offsets that the loop stays within.
  Poly firstByte;
  Poly lastByte;
  Poly start;
  /// For Reduction and Ordered, the first update.
  Update update;
  /// For Reduction, Ordered and LastAssigned, the assignments to it that stand in the loop's own
  /// text, in order.
  std::vector<const ir::Stmt *> assignments;
  const ir::Variable *leader = nullptr;
  /// For a Reduction in an array of records whose other members are read, the elements in a record,
  /// and the positions of those that are updated. `recordLength` is otherwise 0.
  std::int64_t recordLength = 0;
  std::set<std::int64_t> members;
};

enum class TestKind : std::uint8_t {
  /// `variable` holds the constant that the analysis took it to hold.
  Guess,
  /// The statement at `where` does not execute.
  Avoided,
  /// The subscripts of `variable` keep to their dimensions, and it keeps to its own memory.
  Bounds,
  /// `variable` and `other` do not overlap harmfully.
  Apart,
  /// No two iterations conflict on `variable`.
  Independent,
  /// Each iteration writes what it reads of `variable`, and the last writes all that any does.
  Covered,
  /// The nest is of a size at which its tiles pay.
  Pays,
};

/// A logical value of depth 0 that must be true when the loop starts.
struct Test {
  TestKind kind = TestKind::Bounds;
  Poly holds;
  const ir::Variable *variable = nullptr;
  const ir::Variable *other = nullptr;
  ir::Location where;
};

/// Bytes of a variable that must be put back if a check fails, so that the loop can start again.
struct Saved {
  const ir::Variable *variable = nullptr;
  Poly firstByte;
  Poly lastByte;
};

struct LoopFacts : LoopTraits {
  /// Gives meaning to every Poly here.
  std::shared_ptr<Values> values;
  /// It runs from 0 to below `trips`.
  AtomId counter = 0;
  Poly trips;
  /// A test may be evaluated only if the loop has iterations and those before it have passed.
  std::vector<Test> tests;
  std::vector<Sharing> sharings;
  /// The first iteration must end before any other starts, since it may make a callee's first call.
  bool startsAlone = false;
  /// It is a later loop of an array statement, and rests on the tests of the first.
  bool followsFirstLoop = false;
  /// Empty if it has no checks.
  std::vector<Saved> saved;
  /// Some array is taken to cover a whole block that holds others too, for want of other bounds.
  bool coversBlock = false;
  /// Static locals of callees that hold nothing between calls. Each thread needs its own.
  std::set<const ir::Storage *> scratch;
  /// The blocks that it may write.
  std::set<const ir::Storage *> written;
  /// The blocks of which it uses one scalar and no more.
  std::set<const ir::Storage *> scalars;
  /// The locals that each iteration makes for itself.
  std::set<const ir::Storage *> locals;
  Pointees pointees;
  /// The statements, of callees too, that can execute once the tests have passed. Labels aside.
  std::set<const ir::Stmt *> executed;
  /// Scalars that the Guess tests show to be constant.
  std::map<const ir::Variable *, std::int64_t> constants;
  /// Those of which only the user's word says that iterations do not conflict on them.
  std::vector<const ir::Variable *> trusted;
  /// Found only if asked for.
  std::optional<Footprint> footprint;
  Cost cost;
  /// It does not pay in parallel unless it has this much work.
  Cost overhead;
};

} // namespace quern::analysis
