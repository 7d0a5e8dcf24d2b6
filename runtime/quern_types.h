// The tables that generated code fills and the runtime reads. The compiler includes only this.
#pragma once

#include <cstdint>

namespace quern::runtime {

/// What a loop body gets for one of its arguments.
enum class Sharing : std::int64_t {
  /// `address` itself.
  Shared = 0,
  /// A buffer of the thread's own. The chunk that holds the last iteration gets `address` itself,
  /// and so leaves the last values there.
  Private = 1,
  /// As Private, and a thread's buffer starts as a copy.
  PrivateCopy = 2,
  /// A buffer of the thread's own, for every chunk. `address` is not used.
  Scratch = 3,
  /// A buffer of the chunk's own, which the body fills and the merge reads.
  Partial = 4,
  /// As Partial, with `bytes` for each iteration of the chunk.
  Terms = 5,
  /// As Shared, and its bytes are put back if the run is abandoned. These arguments come last, and
  /// the body need not take them.
  Saved = 6,
  /// No buffer: the body keeps its output, and `address` is the procedure that writes it out. That
  /// takes the number of a statement, and fetches its values. It comes last too, and needs MayStop.
  Journal = 7,
  /// One buffer for all the tiles of a nest. `address` is not used.
  Temporary = 8,
  /// An array that a chain fills and uses up. A tile uses its rows of `bytes`, counted from
  /// `offset`, from low[1] to high[1] + halo. Away from the seams they are in a buffer of the
  /// thread's own, unless `bytes` is 0.
  Window = 9,
  /// A scalar of 4 or 8 `bytes` that is only read, in a loop. The body may get a copy.
  Value = 10,
  /// Follows a Window whose rows have a piece in each of `bytes` lines, from line number `offset`.
  /// `address` is that of an 8-byte integer: the bytes from line to line. With a buffer, the body
  /// gets another, for the buffer's lines.
  Lines = 11,
};

/// A buffer stands for the `bytes` bytes that start `offset` (of either sign) past `address`: the
/// body gets the buffer's address less `offset`.
struct Argument {
  std::int64_t address;
  Sharing sharing;
  std::int64_t offset;
  std::int64_t bytes;
};

/// Bits that describe a loop.
enum LoopFlag : std::uint16_t {
  /// Iterations differ in cost.
  Uneven = 1,
  /// The result depends on where chunks are cut, so the cuts may not depend on the thread count.
  FixedCuts = 2,
  /// Chunks start at multiples of 64 iterations, so that vectorized library functions see the same
  /// groups of elements as in one piece.
  VectorCuts = 4,
  /// The body may call quern_await_turn_.
  MayStop = 8,
  /// The user asked for every legal loop: cut it up even where that does not pay.
  Forced = 16,
  /// The body calls BLAS or LAPACK, whose own threads must not nest in ours.
  CallsBlas = 32,
  /// The body may call quern_abandon_. It needs MayStop too.
  MayAbandon = 64,
  /// The first iteration ends before any other starts. There are at least two.
  StartsAlone = 128,
  /// The body runs its iterations eight at a time, so chunks start at multiples of that.
  Strips = 256,
  /// The body walks memory along its iterations, so chunks should be long.
  LongStrips = 512,
  /// See Region::joinsByFlags.
  JoinsByFlags = 1024,
  /// The nest's tiles serve only to give ranks blocks, where slices would be thin.
  OnlyForBlocks = 16384,
};

/// See VectorCuts.
inline constexpr std::int64_t VectorGrain = 64;

/// What quern_inspect_ finds out about an array of integers.
struct Inspection {
  /// 0 if some of it is not readable memory; the other members then mean nothing.
  std::int64_t valid;
  std::int64_t min;
  std::int64_t max;
  /// No element is less than the one before it. Found only if asked for, and otherwise 0.
  std::int64_t ascending;
  /// No two elements are equal. Found only if asked for, and otherwise 0.
  std::int64_t distinct;
};

enum InspectFlag : std::uint8_t {
  AskAscending = 1,
  AskDistinct = 2,
  /// The loop might not read all of it, so it might not all be there.
  MayBeUnmapped = 4,
  /// It has not changed since the last quern_forget_ on this thread, so an answer given since then
  /// to the same question from the same `site` still holds.
  Unchanged = 8,
};

/// Some intervals of memory: bytes `first` to `last` from each of the `count` pointers that start
/// at `address`. If `count` is -1 there is one, from `address` itself.
struct Rows {
  std::int64_t address;
  std::int64_t count;
  std::int64_t first;
  std::int64_t last;
  std::int64_t written;
};

/// `count` of gfortran's descriptors, `stride` bytes apart, of arrays with elements of `bytes`.
struct Descriptors {
  std::int64_t address;
  std::int64_t count;
  std::int64_t stride;
  /// Negative for pointers.
  std::int64_t rank;
  std::int64_t bytes;
  /// 0 or 1, or 2 if each must also be allocated: a null one keeps its old bounds.
  std::int64_t written;
};

inline constexpr int MaxAxes = 5;

enum AxisFlag : std::uint8_t {
  /// No dependence crosses it.
  Independent = 1,
  /// A tile that the body declines is halved along it.
  Splits = 2,
  /// Memory lies along it, so each cut shortens what is fetched ahead, and threads meet at it.
  Contiguous = 4,
  /// Ranks may divide it. It is the first coordinate of the regions, or else the second.
  Divided = 8,
  DividedToo = 16,
};

/// One coordinate of the points of a nest. No dependence runs against it.
struct Axis {
  /// Where the coordinate on axis 0 is t, this one lies from first + skew * t to last + skew * t.
  std::int64_t first;
  std::int64_t last;
  std::int64_t skew;
  /// The sides of tiles are multiples of `grain`, at most `most`, and if possible `least` or more.
  std::int64_t grain;
  std::int64_t least;
  std::int64_t most;
  /// AxisFlags.
  std::int64_t flags;
};

/// A chain that has an exit in it runs only if some of its rows, as a sample, rule the exit out.
enum class PhaseRole : std::int64_t {
  Plain = 0,
  /// It runs only ahead of a sample.
  Prepares = 1,
  /// It runs only after one, and declines its tile unless the exit is ruled out.
  Judges = 2,
};

/// A part of a nest, cut into tiles. One thread runs a row of tiles along axis 0.
struct Phase {
  /// The operations in all.
  std::int64_t work;
  /// The bytes used at one point of axis 0, and how many of them a row should keep in the cache.
  std::int64_t bytes;
  std::int64_t room;
  /// If 1, axes 1 and 2 run in opposite directions along the same loops, and if it has `ends`
  /// or is `sampled`, axis 3 numbers those loops. Without their skews, a point's two coordinates
  /// add up to between 0 and `seam`.
  std::int64_t isChain;
  std::int64_t seam;
  /// Points within this many of the last on axis 1 or 2 may depend on those at the other end.
  std::int64_t ends;
  std::int64_t halo;
  /// If not 0, a sample takes the points below this on axis 3.
  std::int64_t sampled;
  PhaseRole role;
  std::int64_t rank;
  Axis axes[MaxAxes]; // NOLINT(*-c-arrays)
  /// If not 0, it is a time loop in lockstep, whose steps are `grain` apart on axis 0. All threads
  /// run each tile. So many of its stages are `loops`, and none has more `folds`.
  std::int64_t stages;
  std::int64_t loops;
  std::int64_t folds;
};

inline constexpr int MaxStages = 96;
/// Whether loops of so many operations each are neither too short for threads, nor so long that a
/// fork costs nothing and chunks balance them better.
constexpr bool paysInLockstep(std::int64_t work, bool isForced) {
  return work < 400'000 && (work >= 4000 || isForced);
}
/// Further than any two iterations are apart.
inline constexpr std::int64_t Anywhere = std::int64_t{1} << 50;

enum class StageKind : std::int64_t {
  /// It runs on the thread that started the loop.
  Solo = 0,
  /// Each thread runs all of it, and writes only its own variables.
  Repeated = 1,
  /// A loop of which each thread runs a share.
  Divided = 2,
};

/// What the body of a nest gets in place of `first`. In place of `last` it gets an 8-byte integer.
/// That is 1 if the body must run the tile, and otherwise 0, which it can set to -1 to decline.
struct Tile {
  /// Counted from 1.
  std::int64_t phase;
  /// Inclusive.
  std::int64_t low[MaxAxes];  // NOLINT(*-c-arrays)
  std::int64_t high[MaxAxes]; // NOLINT(*-c-arrays)
};

inline constexpr int MaxTasks = 62;

/// A macrotask. Sets of them have a bit for each, in the order of the source.
struct Task {
  /// Its operations, and those among them that would run in parallel but cannot inside it.
  std::int64_t work;
  std::int64_t lost;
  /// It starts once each of these earlier ones has finished or is known not to run.
  std::int64_t after;
  /// If it is a branch, those that do not run if it fails, and those that do not if it holds.
  std::int64_t ifHolds;
  std::int64_t ifFails;
  /// A bit for each Private argument, in order, of which it gets the original and not a buffer.
  std::int64_t originals;
  /// If 1, it runs on the calling thread.
  std::int64_t isPinned;
};

enum class Scheduler : std::int64_t {
  /// Each thread is given its macrotasks before any starts.
  Static = 0,
  /// A thread that is free takes the most urgent of those that are ready.
  Distributed = 1,
  /// One thread hands them out, if the team can spare it. Otherwise as Distributed.
  Centralized = 2,
};

/// How a loop uses a region.
enum class Use : std::int64_t {
  Reads = 0,
  /// It is one pointer, which the loop reads.
  Follows = 1,
  /// The loop may write any of it.
  Writes = 2,
  /// Each iteration is sure to write all its part.
  Fills = 3,
  /// Only the last iteration may write it.
  Leaves = 4,
  /// It holds integers that choose parts of later regions.
  Indexes = 5,
};

inline constexpr std::int64_t MaxArguments = 254;

/// Takes (first, last, arguments...): a chunk's iterations, counted from 0 and inclusive, as
/// addresses of 8-byte integers, and then one address for each Argument.
using Body = void (*)();

} // namespace quern::runtime
