#include "driver/profile/costs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FormatVariadic.h>

namespace quern::driver {
namespace {

using report::Slice;
using runtime::profile::Record;
using runtime::profile::SpanKind;

/// For each entry in use in a table of the record, the position of its cost in the profile.
using Positions = std::map<std::size_t, std::size_t>;

/// Adds the cost, unless there is one for its place.
template <typename Cost> std::size_t positionOf(const Cost &cost, std::vector<Cost> &costs) {
  const std::size_t position = std::ranges::find(costs, cost.place, &Cost::place) - costs.begin();
  if (position == costs.size())
    costs.push_back(cost);
  return position;
}

Positions addRuns(const Recording &recording, Places &places, report::Profile &profile) {
  const Record &record = *recording.record;
  Positions positions;
  for (const auto [index, site] : llvm::enumerate(record.sites)) {
    if (site.body == 0)
      continue;
    positions[index] = positionOf({places.ofBody(site.body)}, profile.parallel);
    report::ParallelCost &cost = profile.parallel[positions[index]];
    cost.runs += site.runs;
    cost.elapsed += site.elapsed;
    cost.working += site.working;
    cost.waiting += site.waiting;
    cost.imbalance += site.imbalance;
    if (record.runBegin != 0 && index == record.runningSite) {
      cost.elapsed += recording.end - record.runBegin;
      cost.working += record.roundBegin != 0 ? recording.end - record.roundBegin : 0;
      profile.timeline.push_back({Slice::Kind::Run, 0, positions[index],
                                  record.runBegin - recording.begin, profile.elapsed});
      profile.notes.push_back("the program ended in the loop at " + cost.place +
                              ", whose last waits count as work");
    }
  }
  return positions;
}

Positions addSamples(const Record &record, Places &places, report::Profile &profile) {
  Positions positions;
  for (const auto [index, stack] : llvm::enumerate(record.stacks)) {
    if (stack.time == 0)
      continue;
    // Outermost first. A recursive call counts once.
    llvm::SmallSetVector<std::size_t, 8> within;
    std::optional<std::size_t> innermost;
    std::string symbol;
    for (const std::uint64_t frame : llvm::reverse(stack.frames)) {
      if (frame == 0)
        continue;
      const Places::Code &code = places.ofCode(frame);
      symbol = code.symbol;
      for (const report::SequentialCost &cost : llvm::reverse(code.within)) {
        innermost = positionOf(cost, profile.sequential);
        within.insert(*innermost);
      }
    }
    if (!innermost) {
      innermost = positionOf({symbol.empty() ? "code without a symbol" : llvm::demangle(symbol)},
                             profile.sequential);
      within.insert(*innermost);
    }
    for (const std::size_t position : within)
      profile.sequential[position].total += stack.time;
    profile.sequential[*innermost].own += stack.time;
    positions[index] = *innermost;
  }
  return positions;
}

/// Samples stand for the time before them, and those of one place that follow closely are joined.
void addSample(Slice sample, std::vector<Slice> &samples) {
  const std::int64_t length = sample.end - sample.begin;
  if (!samples.empty() && samples.back().cost == sample.cost &&
      sample.begin - samples.back().end < length / 2) {
    samples.back().end = sample.end;
    return;
  }
  sample.begin = std::max(sample.begin, samples.empty() ? 0 : samples.back().end);
  samples.push_back(sample);
}

void addTimeline(const Recording &recording, const Positions &sites, const Positions &stacks,
                 report::Profile &profile) {
  const Record &record = *recording.record;
  const auto spans = llvm::ArrayRef(record.spans).take_front(record.spanCount);
  std::vector<Slice> samples;
  for (const runtime::profile::Span &span : spans) {
    const Positions &positions = span.kind == SpanKind::Sample ? stacks : sites;
    // The program may have ended while it wrote this one.
    if (span.kind == SpanKind::Unwritten || span.end < span.begin ||
        !positions.contains(span.subject))
      continue;
    const Slice slice{span.kind == SpanKind::Run    ? Slice::Kind::Run
                      : span.kind == SpanKind::Work ? Slice::Kind::Work
                      : span.kind == SpanKind::Wait ? Slice::Kind::Wait
                                                    : Slice::Kind::Sequential,
                      span.thread, positions.at(span.subject), span.begin - recording.begin,
                      span.end - recording.begin};
    if (span.kind == SpanKind::Sample)
      addSample(slice, samples);
    else
      profile.timeline.push_back(slice);
  }
  llvm::append_range(profile.timeline, samples);
  std::ranges::sort(profile.timeline, {}, &Slice::begin);
  if (spans.size() == record.spans.size())
    profile.notes.push_back(
        llvm::formatv("the timeline is full after {0:F3} s; the tables cover the whole run",
                      static_cast<double>(spans.back().end - recording.begin) / 1e9));
}

void addMessages(const Record &record, Places &places, report::Profile &profile) {
  for (const auto &entry : llvm::ArrayRef(record.traffic).take_front(record.trafficCount)) {
    std::string place =
        record.pageCostCount > 0 ? "sequential code" : "sequential code in a library";
    if (entry.isLoop) {
      place = places.ofBody(entry.address);
    } else if (entry.address != 0) {
      const Places::Code &code = places.ofCode(entry.address);
      place = "sequential code: " + (code.within.empty() ? code.symbol : code.within.front().place);
    }
    report::MessageCost &cost = profile.messages[positionOf({place}, profile.messages)];
    report::MessageCost::Rank &own = cost.ranks[entry.rank];
    own = {own.sent + entry.sent, own.received + entry.received, own.waiting + entry.waiting};
    cost.waiting += entry.waiting;
  }
}

std::string variableOf(const runtime::profile::PageCost &entry, Places &places) {
  switch (entry.storage) {
  case runtime::profile::Storage::Static:
    return places.ofData(entry.variable);
  case runtime::profile::Storage::Stack:
    return "a stack of rank " + std::to_string(entry.variable);
  case runtime::profile::Storage::Heap:
    break;
  }
  return entry.variable != 0 ? "a block from " + places.ofLine(entry.variable) : "the heap";
}

void addPages(const Record &record, Places &places, report::Profile &profile) {
  // A fault takes about as long as moving so many bytes.
  constexpr std::int64_t BytesPerFault = 32'768;
  for (const auto &entry : llvm::ArrayRef(record.pageCosts).take_front(record.pageCostCount)) {
    const std::string place =
        variableOf(entry, places) + ", at " + places.ofLine(entry.instruction);
    report::PageCost &cost = profile.pages[positionOf({place}, profile.pages)];
    cost.faults += entry.faults;
    cost.bytes += entry.bytes;
    cost.falselyShared += entry.falselyShared;
    cost.weight += entry.bytes + (entry.faults * BytesPerFault);
  }
}

void noteUnsampledTime(report::Profile &profile) {
  std::int64_t rest = profile.elapsed;
  for (const report::ParallelCost &cost : profile.parallel)
    rest -= cost.elapsed;
  for (const report::SequentialCost &cost : profile.sequential)
    rest -= cost.own;
  constexpr std::int64_t Noise = 20'000'000;
  if (rest > std::max(profile.elapsed / 10, Noise))
    profile.notes.push_back(llvm::formatv(
        "{0:F3} s are in neither table: the main thread was asleep, or waited for input, output "
        "or a processor",
        static_cast<double>(rest) / 1e9));
}

} // namespace

report::Profile addUp(const Recording &recording, Places &places) {
  report::Profile profile{.elapsed = recording.end - recording.begin,
                          .threads = std::max<std::int64_t>(recording.record->threads, 1)};
  const Positions sites = addRuns(recording, places, profile);
  const Positions stacks = addSamples(*recording.record, places, profile);
  addMessages(*recording.record, places, profile);
  addPages(*recording.record, places, profile);
  addTimeline(recording, sites, stacks, profile);
  if (recording.record->hasSamples)
    noteUnsampledTime(profile);
  return profile;
}

} // namespace quern::driver
