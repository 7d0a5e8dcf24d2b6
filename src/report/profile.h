// Prints where a run's time went. Times are in nanoseconds.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace quern::report {

/// What a profile needs of the plan for one loop.
struct LoopSummary {
  std::string file;
  int line = 0;
  /// That of its last statement.
  int lastLine = 0;
  std::string procedure;
  /// The linker's name for the procedure, or else its own.
  std::string symbol;
  std::string reason;
  std::string advice;
  /// How the names of the procedures that were made for it start.
  std::vector<std::string> stems;

  [[nodiscard]] bool isChanged() const { return !stems.empty(); }
};

/// The runs of a parallel loop. See runtime::profile::Site.
struct ParallelCost {
  std::string place;
  std::int64_t runs = 0;
  std::int64_t elapsed = 0;
  std::int64_t working = 0;
  std::int64_t waiting = 0;
  std::int64_t imbalance = 0;
};

/// The sequential time in a loop, or in a procedure where no loop can be told.
struct SequentialCost {
  std::string place;
  /// With all that it contains and calls, and without what is listed apart.
  std::int64_t total = 0;
  std::int64_t own = 0;
  /// The loop itself, or those of a procedure without line numbers.
  std::vector<LoopSummary> loops;
  bool isLoop = false;
};

/// The messages for one loop, or for sequential code.
struct MessageCost {
  struct Rank {
    std::int64_t sent = 0;
    std::int64_t received = 0;
    std::int64_t waiting = 0;
  };

  std::string place;
  std::map<int, Rank> ranks;
  /// Of all ranks.
  std::int64_t waiting = 0;
};

/// What the pages of one variable cost at one place, on all ranks.
struct PageCost {
  /// The variable, and then the code.
  std::string place;
  std::int64_t faults = 0;
  std::int64_t bytes = 0;
  std::int64_t falselyShared = 0;
  /// What they are listed by.
  std::int64_t weight = 0;
};

/// A stretch of the timeline, from the start of the program.
struct Slice {
  enum class Kind : std::uint8_t { Run, Work, Wait, Sequential };
  Kind kind;
  int thread;
  /// A position in Profile::sequential or Profile::parallel, as its kind says.
  std::size_t cost;
  std::int64_t begin;
  std::int64_t end;
};

struct Profile {
  std::string program;
  std::int64_t elapsed = 0;
  std::int64_t threads = 1;
  std::vector<ParallelCost> parallel;
  std::vector<SequentialCost> sequential;
  std::vector<MessageCost> messages;
  std::vector<PageCost> pages;
  std::vector<Slice> timeline;
  /// What it lacks, and how to get that.
  std::vector<std::string> notes;
};

std::string asText(const Profile &profile);

/// In the JSON trace event format, which Perfetto opens.
std::string asTimeline(const Profile &profile);

} // namespace quern::report
