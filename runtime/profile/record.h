// The memory that a profiled program shares with `quern profile`. Its size is fixed, and it is
// always up to date, so it survives any end of the program.
//
// Times are nanoseconds of the monotonic clock. Addresses are those in the program's file.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <ctime>

namespace quern::runtime::profile {

/// Holds the path of the record.
inline constexpr const char *RecordVariable = "QUERN_PROFILE_RECORD";
/// Programs keep the runtime that they were linked with, so any change of layout needs a new one.
inline constexpr std::int64_t RecordVersion = 2;

/// The totals of all runs of one loop body.
struct Site {
  /// 0 in a free entry.
  std::uint64_t body;
  std::int64_t runs;
  std::int64_t elapsed;
  /// Parts of `elapsed`, as means over the team. In the rest, the main thread ran alone.
  std::int64_t working;
  std::int64_t waiting;
  /// The part of `waiting` that an even division of the work would save.
  std::int64_t imbalance;
};

inline constexpr int MaxFrames = 31;

/// Where the main thread was found, outside parallel loops.
struct Stack {
  /// Processor time. 0 in a free entry.
  std::int64_t time;
  /// Only those in the program's own file, innermost first. Zeros follow.
  std::array<std::uint64_t, MaxFrames> frames;
};

/// The messages of one rank for one loop body, or for the faults of one instruction.
struct Traffic {
  std::uint64_t address;
  bool isLoop;
  int rank;
  std::int64_t sent;
  std::int64_t received;
  std::int64_t waiting;
};

enum class Storage : std::uint8_t { Static, Heap, Stack };

/// What the faults of one instruction on one variable have cost one rank of a paged memory.
struct PageCost {
  /// 0 for code outside the program's file.
  std::uint64_t instruction;
  /// An address in it, the call that allocated it or 0, or the rank whose stack it is on.
  std::uint64_t variable;
  Storage storage;
  std::int64_t faults = 0;
  /// Received, also ahead of later faults.
  std::int64_t bytes = 0;
  std::int64_t falselyShared = 0;
};

enum class SpanKind : std::uint8_t { Unwritten, Run, Work, Wait, Sample };

struct Span {
  std::int64_t begin;
  std::int64_t end;
  /// A position in Record::stacks for a Sample, and otherwise in Record::sites.
  std::uint32_t subject;
  std::uint16_t thread;
  SpanKind kind;
};

/// It starts as zeros. Sites and stacks are hash tables.
struct Record {
  // These three are the same in every version, and Quern sets them.
  std::int64_t version;
  std::uint64_t programDevice;
  std::uint64_t programInode;

  /// Each has one writer: the first process of the program to set it.
  std::atomic<bool> hasRuns;
  std::atomic<bool> hasSamples;
  /// The size of the team, or 0 if it never ran.
  std::int64_t threads;

  /// When the run in progress began, and its present round on the team, or else 0.
  std::atomic<std::int64_t> runBegin;
  std::int64_t roundBegin;
  std::uint32_t runningSite;

  std::array<Site, 1U << 14U> sites;
  std::array<Stack, 1U << 16U> stacks;
  std::atomic<std::uint32_t> spanCount;
  std::array<Span, 1U << 18U> spans;

  /// The process is an MPI rank other than 0, whose figures are in that rank's record.
  bool isFollower;
  std::size_t trafficCount;
  std::array<Traffic, 1U << 18U> traffic;
  std::size_t pageCostCount;
  std::array<PageCost, 1U << 17U> pageCosts;

  /// Drops it if the timeline is full.
  void add(const Span &span) {
    if (spanCount.load(std::memory_order_relaxed) >= spans.size())
      return;
    if (const auto index = spanCount.fetch_add(1, std::memory_order_relaxed); index < spans.size())
      spans[index] = span;
  }
};

inline std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

} // namespace quern::runtime::profile
