// What one run of a loop does, with its calls inlined and its integers made symbolic.
//
//   do j = 1, m               nest t1 < m
//     k = k + 2                 k is an induction variable: k0 + 2*t1
//     call scale(a(1, j), n)    nest t2 < n, from the callee
//   end do                        read and write a at 8*t2 + 8*lda*t1
//
// A trace takes differently named variables to be apart, and is true only if they are.
#pragma once

#include "analysis/execution/names.h"
#include "analysis/obstacle.h"
#include "analysis/program/call_graph.h"
#include "analysis/program/idioms.h"
#include "analysis/symbolic/values.h"

namespace quern::analysis {

struct Subscript {
  /// In bytes.
  Poly stride;
  /// Counted from 0.
  Poly index;
};

/// An address: the first byte of `variable`, plus the sum of stride * index.
struct Place {
  /// Never the dummy of an inlined callee, which is replaced by what was passed.
  const ir::Variable *variable = nullptr;
  llvm::SmallVector<Subscript, 2> subscripts;
  /// The block of the variable by which the text names it, which may be a dummy.
  const ir::Storage *named = nullptr;

  [[nodiscard]] Poly offset() const;
};

/// The bytes of its block that a variable is declared to have. A dummy has all of them.
struct Extent {
  const ir::Storage *storage = nullptr;
  std::int64_t begin = 0;
  std::int64_t end = 0;

  static Extent of(const ir::Variable &variable);
  [[nodiscard]] bool overlaps(const Extent &other) const {
    return storage == other.storage && begin < other.end && other.begin < end;
  }
  bool operator==(const Extent &) const = default;
};

struct Access {
  Place place;
  ir::Type type;
  bool writes = false;
  const ir::Stmt *stmt = nullptr;
  /// It stands in the loop's own text, not in a callee.
  bool inHost = false;
  /// Counts the inlined calls, from 1, and the loops around that call.
  int call = 0;
  int callDepth = 0;
  /// Set on the read and the write of an update's target, and on the writes of its companions.
  const Update *update = nullptr;
  bool isCompanion = false;
  /// The trace takes this read to give what was there when the loop began.
  bool isInitial = false;
  /// The Ref that is read or assigned, if it is that plain.
  const ir::Ref *ref = nullptr;
};

/// A statement, as reached by one chain of calls.
struct Site {
  const ir::Stmt *stmt = nullptr;
  const ir::Procedure *procedure = nullptr;
  const Site *parent = nullptr;
  std::vector<const Site *> children;
};

/// A run of statements that all execute or all do not, or else a loop.
struct Step {
  /// It executes where these logical values are true, in each iteration of these loops.
  std::vector<Poly> guard;
  std::vector<AtomId> counters;

  /// In a trace that has sites, the one statement that it is part of.
  const Site *site = nullptr;
  std::vector<const ir::Stmt *> statements;
  std::vector<Access> accesses;
  /// What would keep the loop sequential if this step executed.
  std::vector<Obstacle> effects;
  double operations = 0;
  /// In a trace that has sites, this is no effect.
  bool drawsRandom = false;
  /// It writes output or reads the clock, and the approach orders effects.
  bool isOrdered = false;
  bool readsClock = false;
  /// Its operations are only a guess at those of a procedure that calls itself.
  bool recurses = false;
  /// The operations that the loop must have, to make up for what this step loses in parallel.
  double overhead = 0;

  /// For a loop, its counter, which runs from 0 to below `trips`. `trips` may be negative.
  std::optional<AtomId> counter;
  Poly trips;
  /// For a counted loop, its index is `first + stride * counter`.
  Poly first;
  Poly stride;
  std::vector<Step> body;
};

/// A scalar whose value at the start of each iteration of the loop is known.
struct Induction {
  /// Null for the loop's own index.
  const ir::Variable *variable = nullptr;
  /// In terms of the loop's counter.
  Poly value;
  /// Where `value` is not linear and never falls, the atom that stands for it in the trace, and
  /// what the iteration adds to it.
  std::optional<AtomId> running;
  Poly increment;
};

/// Constants that integer and logical scalars are expected to hold, by block and byte offset.
using Guesses = std::map<std::pair<const ir::Storage *, std::int64_t>, std::int64_t>;

/// The end of the `what` of an Obstacle that table forms may remove.
inline constexpr const char *ChosenElement = "a component of an element that the loop chooses";

/// The choices in how a loop is traced.
struct Approach {
  /// Otherwise a report is an effect like any other output.
  bool followsReports = true;
  /// Subscripts that are computed from data are taken to keep to their declared bounds.
  bool checksSubscripts = false;
  /// Output is no effect: its values are kept, and written out later in order.
  bool keepsOutput = false;
  /// A call through a pointer that reaches one of these is an effect.
  std::set<const ir::Procedure *> shunned;
  /// Components of the elements of arrays are reached in their table forms, where they have one.
  bool readsTables = false;
  /// The trace has sites, and the accesses to the locals of calls and iterations too.
  bool hasSites = false;
  /// A dummy array is taken to have the strides of the array that is passed for it, if it may, and
  /// that array to have its likely lower bounds.
  bool matchesShapes = false;
  /// Output and reads of the clock are effects only under a guard, and then of the kind Output.
  bool ordersEffects = false;
  /// Writes through pointers are taken to leave the integers and pointers that the loop reads as
  /// they are, but for these.
  std::vector<Extent> distrusted;
};

/// What a trace finds out about its loop, and that outlives the trace.
struct LoopTraits {
  /// The loop's index is `lower + step * counter`.
  Poly lower;
  Poly step;
  /// The branches that print and stop.
  std::set<const ir::Block *> reports;
  /// For a jump out of the loop to code that prints and stops, that code.
  std::map<const ir::Stmt *, llvm::ArrayRef<ir::Stmt>> distantReports;
  /// For each statement, the Refs and the dimensions whose subscripts must be checked before it.
  std::map<const ir::Stmt *, std::set<std::pair<const ir::Ref *, std::size_t>>> checks;
  /// The output statements whose values are kept. For one with a list, its Head.
  std::set<const ir::Stmt *> keptOutput;
  bool callsLibrary = false;
  bool callsBlas = false;
  /// As in its Approach.
  bool readsTables = false;
};

struct Trace : LoopTraits {
  Step loop;
  std::vector<Induction> inductions;
  /// The guesses that it relies on: a Load atom and its value.
  std::map<AtomId, std::int64_t> guessed;
  /// Other logical values of depth 0 that it takes to be true.
  std::vector<Poly> assumed;
  /// Conditions that it takes to be true in each iteration. Each is last in its list, after those
  /// that say whether the iteration comes to it.
  std::vector<std::vector<Poly>> assumedOfEach;
  /// It takes some assignment to a row not to allocate it.
  bool assignsRows = false;
  /// The size in bytes of each allocated block that it uses.
  std::map<const ir::Storage *, Poly> sizes;
  /// The pointers whose values matter, and not just the memory that they lead to.
  std::set<AtomId> observedPointers;
  bool callsC = false;
  /// What its calls through pointers may reach.
  std::set<const ir::Procedure *> targets;
  std::deque<Update> updates;
  /// For a trace of a call, it leaves out what some callee does, other than to its arguments.
  bool isPartial = false;
  /// The loop's own is the first.
  std::deque<Site> sites;
};

/// Whether it is `malloc`, `free` or one of their like, which a trace follows.
bool managesHeap(const ir::Call &call);

/// Visits a step and all under it, in order.
void forEachStep(const Step &step, llvm::function_ref<void(const Step &)> visit);

/// Throws Obstacle or TooComplex.
Trace traceLoop(const CallGraph &graph, const ir::Procedure &host, const ir::Stmt &loop,
                const Guesses &guesses, const Approach &approach, Names &names, Values &values);

/// One call of `procedure`, as a loop of one iteration.
Trace traceCall(const CallGraph &graph, const ir::Procedure &procedure, const Approach &approach,
                Names &names, Values &values);

} // namespace quern::analysis
