// Runs IR on symbolic values. It serves this folder alone: trace.h and constants.h are its faces.
#pragma once

#include "analysis/execution/trace.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {

class Machine {
public:
  /// Told what is constant at each loop and each call in the procedure's own text.
  struct Observer {
    llvm::function_ref<void(const ir::Stmt &, const Guesses &)> loop;
    llvm::function_ref<void(const ir::Procedure &, const Guesses &)> call;
  };

  Machine(const CallGraph &graph, const ir::Procedure &host, Values &values);

  // A machine does one of these, once.
  Trace traceLoop(const ir::Stmt &loop, const Guesses &guesses, const Approach &approach,
                  Names &names);
  Trace traceCall(const Approach &approach, Names &names);
  void observe(const Guesses &onEntry, const Observer &observer);

private:
  using Code = llvm::ArrayRef<ir::Stmt>;
  using CellKey = Guesses::key_type;

  /// An integer or logical scalar in memory, at a constant address.
  struct Cell {
    Poly value;
    ir::Type type;
  };
  /// The state along one way through the code.
  struct Path {
    std::map<CellKey, Cell> cells;
    std::vector<Poly> guard;
    /// For a path that waits at a label, when it last jumped there.
    int jump = 0;
  };
  /// The stride of each dimension, and its lower bound as `index`.
  using Shape = llvm::SmallVector<Subscript, 2>;
  struct Frame {
    const ir::Procedure *procedure = nullptr;
    const ir::Stmt *callSite = nullptr;
    /// As in an Access.
    int call = 0;
    int depth = 0;
    std::map<const ir::Storage *, Place> arguments;
    std::map<const ir::Variable *, Shape> shapes;
    std::map<ir::LabelId, Path> waiting;
    /// The start of the latest output statement.
    const ir::Output *output = nullptr;
  };
  /// How a loop goes round.
  struct Iteration {
    Code body;
    /// Absent if the loop ends only by a jump.
    std::optional<Poly> trips;
    /// Runs at the start of each iteration, and is given its number.
    llvm::function_ref<void(const Poly &)> head;
    /// Runs at the end of each iteration.
    llvm::function_ref<void()> tail;
    /// What the head, the body and the tail may write.
    Summary summary;
    /// As in Step.
    Poly first;
    Poly stride;
  };
  /// A scalar that grows by `slope * t + constant` in iteration t.
  struct Progression {
    Place place;
    ir::Type type;
    Poly start;
    Poly constant;
    Poly slope;
  };
  struct Recurrences {
    std::vector<Progression> progressions;
    /// Some other recurrence would be known in each iteration if the loop were unrolled.
    bool unroll = false;
  };

  static constexpr ir::LabelId ReturnLabel = -1;
  /// Where a path goes that ends the innermost loop normally.
  static constexpr ir::LabelId DoneLabel = -2;

  static bool isTracked(ir::Type type) {
    return type.kind == ir::TypeKind::Integer || type.kind == ir::TypeKind::Logical ||
           type.kind == ir::TypeKind::Unsigned || type.kind == ir::TypeKind::Pointer;
  }

  // memory.cpp
  Place placeOf(const ir::Variable &variable);
  Place placeOf(const ir::Ref &ref);
  const Shape &shapeOf(const ir::Variable &variable);
  void matchActual(const ir::Variable &dummy, Shape &shape);
  [[nodiscard]] bool belongsToCall(const ir::Storage &storage) const;
  [[nodiscard]] bool isModified(const ir::Variable &variable) const;
  static std::optional<CellKey> keyOf(const Place &place);
  Poly read(const ir::ExprPtr &ref);
  Poly contents(const Place &place, ir::Type type);
  Poly initialContents(const Place &place, ir::Type type);
  void checkOrigin(const ir::Variable &variable);
  Poly constantContents(const Place &place, ir::Type type);
  void store(const Place &place, ir::Type type, const Poly &value);
  void write(const Place &place, ir::Type type, const Poly &value, const ir::Ref *ref = nullptr);
  void forget(const Extent &extent);
  Extent extentOf(const ir::Variable &written);
  void forget(const Summary &summary);
  void touchAll(const ir::ExprPtr &expr, bool writes);
  [[nodiscard]] Guesses constants() const;

  // checks.cpp
  /// What stands for one subscript of `ref`, which lies at `place`, given its `value`.
  Poly checked(const ir::Ref &ref, std::size_t dimension, const Place &place, Poly value);

  // record.cpp
  [[nodiscard]] bool isRecording() const { return steps_ != nullptr && !probing_; }
  Step &currentStep();
  Site *addSite(const ir::Stmt &stmt);
  Step &addStep();
  Access *record(const Place &place, ir::Type type, bool writes);
  void charge(double operations);
  void effect(ObstacleKind kind, std::string what);

  // evaluate.cpp
  Poly evaluate(const ir::ExprPtr &expr);
  /// For an operand that the host compiler may skip.
  Poly evaluateMaybe(const ir::ExprPtr &expr);
  Poly evaluateAs(const ir::ExprPtr &expr, ir::Type type);
  Poly evaluate(const ir::ExprPtr &expr, const ir::Unary &node);
  Poly evaluate(const ir::ExprPtr &expr, const ir::Binary &node);
  Poly evaluate(const ir::ExprPtr &expr, const ir::Intrinsic &node);
  Poly compare(ir::BinaryOp op, const Poly &left, const Poly &right);
  Poly power(const ir::ExprPtr &expr, const Poly &base, const Poly &exponent);
  Poly evaluateBits(const ir::ExprPtr &expr, ir::IntrinsicOp op, const Poly &left,
                    const Poly &right);

  // integers.cpp
  static Interval rangeOf(ir::Type type);
  Poly unknown(ir::Type type, const Interval &range = {});
  /// The value of an expression that is not modelled. It is Given if it does not vary.
  Poly unknown(const ir::ExprPtr &expr, const Interval &range = {});
  [[nodiscard]] bool isInvariant(const ir::ExprPtr &expr) const;
  [[nodiscard]] bool isWithin(const Poly &value, std::int64_t least, std::int64_t greatest) const;
  /// The number that the program has for `expr`, where `value` is what it would be unbounded.
  Poly exact(const Poly &value, const ir::ExprPtr &expr);
  /// `value`, if it can stand for `expr` in further arithmetic.
  Poly fitted(const Poly &value, const ir::ExprPtr &expr);

  // pointers.cpp
  [[nodiscard]] std::optional<AtomId> baseOf(const Poly &pointer) const;
  Poly selectPointer(const Poly &condition, const Poly &a, const Poly &b);
  Poly addressOf(const ir::Ref &ref);
  Place pointedTo(const ir::Ref &ref);
  void observeAddress(const Poly &value);
  Poly addressOf(const ir::ExprPtr &procedure);
  [[nodiscard]] bool isProcedure(const Poly &value) const;

  // tables.cpp
  /// `ref` has a base that is a word of a table.
  Place rowOf(const ir::Ref &ref);
  [[nodiscard]] bool isInTable(const Place &place) const;
  /// Any place in the same row.
  Place somewhereIn(const Place &row, ir::Type type);
  /// Whether a test can show that the branch, which allocates an array, is never taken.
  bool assumeOfEach(const ir::If &branch, const Poly &condition);

  // output.cpp
  void execute(const ir::Output &output);
  void keep(const ir::Output &output);
  void order(const std::string &what, bool readsClock);
  Poly readClock(const ir::Call &call, ir::Type result);
  void transfer(const ir::Output &output, const ir::Output &head);

  // heap.cpp
  Poly manageHeap(const ir::Call &call);
  /// Takes back the effects of the allocations that have turned out to be freed.
  void settleHeap();

  // execute.cpp
  void execute(Code code);
  /// Likewise, where paths may be waiting to enter `code` at its labels.
  void executeFromAnywhere(Code code);
  void execute(const ir::Stmt &stmt);
  void execute(const ir::Assign &assign);
  void execute(const ir::If &branch);
  void execute(const ir::OpaqueStmt &opaque);
  void execute(const ir::Stop &stop);
  void executeReport(Code code);
  void executeBranch(const ir::Block &block, const Poly &condition);
  Poly call(const ir::Call &call, ir::Type result);
  Poly drawRandom(const ir::Call &call, ir::Type result);
  Poly inlineCall(const ir::Call &call, ir::Type result);
  bool callSelfContained(const ir::Procedure &callee);
  void announce(const ir::Call &call);
  [[nodiscard]] bool isWorthInlining(const ir::Procedure &callee) const;
  void assume(const Poly &condition);
  void jump(ir::LabelId label);
  void jumpIf(const Poly &condition, ir::LabelId label);
  void arrive(ir::LabelId label);
  std::optional<Path> join(std::optional<Path> a, std::optional<Path> b);

  // iterate.cpp
  void execute(const ir::Loop &loop);
  void execute(const ir::While &loop);
  std::size_t executeCycle(Code code);
  void iterate(const Iteration &iteration);
  std::vector<ir::LabelId> runOnce(const Iteration &iteration, const Poly &number);
  Recurrences findRecurrences(const Iteration &iteration);
  Poly valueAt(const Progression &progression, const Poly &number);
  void startProgression(const Progression &progression, const Poly &counter, const Poly &trips);
  void fixShapes(Code body);
  void retest(const ir::Loop &loop, const Summary &body, llvm::ArrayRef<Poly> expected);

  const CallGraph &graph_;
  Values &values_;
  std::deque<Frame> frames_;
  int calls_ = 0;
  /// Absent where no path leads.
  std::optional<Path> path_;
  const ir::Stmt *stmt_ = nullptr;
  int depth_ = 0;
  int jumps_ = 0;
  std::int64_t fuel_;
  /// Running a loop body only to see what it does to scalars.
  bool probing_ = false;
  /// Inside a branch that prints and stops, the number of frames at its start.
  std::size_t reporting_ = 0;
  /// Some path has stopped or left the loop, which the guard does not show.
  bool mayHaveEnded_ = false;
  const Update *update_ = nullptr;
  std::map<const ir::Stmt *, std::size_t> cycleLengths_;

  const Observer *observer_ = nullptr;

  Approach approach_;
  Trace trace_;
  Site *site_ = nullptr;
  std::vector<Step> *steps_ = nullptr;
  std::vector<AtomId> counters_;
  Names *names_ = nullptr;
  const Guesses *guesses_ = nullptr;
  /// The labels in the loop under study. Null when a whole call is studied.
  const std::set<ir::LabelId> *labels_ = nullptr;
  /// All that the code under study may write.
  std::vector<Extent> modified_;
  std::set<const ir::Storage *> iterationLocals_;
  /// The variables of which the loop is sure to read some part near the start.
  std::set<const ir::Variable *> present_;
  std::vector<std::pair<ir::ExprPtr, Poly>> given_;
  /// The address of each procedure that has been named.
  std::map<std::pair<const ir::Procedure *, std::string>, Poly> procedures_;
  /// What the loop allocates, by the atom of its address, and which of that it frees.
  std::map<AtomId, const ir::Variable *> blocks_;
  std::set<const ir::Variable *> freed_;
  /// Fortran's blocks that a C function has been given to write.
  std::set<const ir::Storage *> lent_;
  /// The latest read gave what was there when the loop began.
  bool readInitial_ = false;
};

/// The labels that `code` defines, at any depth.
std::set<ir::LabelId> labelsIn(llvm::ArrayRef<ir::Stmt> code);

} // namespace quern::analysis
