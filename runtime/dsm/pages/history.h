// Which pages this rank lacked after each barrier of the program, so that next time it can ask for
// them at the barrier. A phase is known by the barrier that starts it and the one before.
//
// Pages that come ahead cause no fault, so at first and now and then they are put on trial: they
// stay closed, and those that are not touched are forgotten.
#pragma once

#include "table.h"

#include <unordered_map>

namespace quern::runtime::dsm {

class History {
public:
  struct Phase {
    Ranges used;
    /// The long runs among them that it wrote.
    Ranges written;
    /// Those that have yet to come ahead for the first time.
    Ranges untried;
    unsigned deliveries = 0;
  };

  explicit History(Table &table) : table(table) {}

  /// Ends a phase, whose `writes` have been found, and returns what is known of the next.
  const Phase &enter(const void *site, const Ranges &writes);
  void note(Range pages) { faults.push_back(pages); }
  /// For pages that have come ahead. Returns those that it has put on trial.
  const Ranges &putOnTrial(const Ranges &pages);

private:
  void leave(const Ranges &writes);

  Table &table;
  std::unordered_map<std::uint64_t, Phase> phases;
  Phase first;
  Phase *current = &first;
  const void *lastSite = nullptr;
  Ranges faults;
  Ranges onTrial;
};

} // namespace quern::runtime::dsm
