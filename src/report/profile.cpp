#include "report/profile.h"

#include "report/wording.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace quern::report {
namespace {

using llvm::formatv;
using std::int64_t;

constexpr int TimelineVersion = 1;
constexpr int SampleTrack = 1;
constexpr int RunTrack = 2;
constexpr int FirstThreadTrack = 3;
constexpr std::size_t MostRows = 20;
constexpr std::size_t MostLoopsOfProcedure = 6;

std::string seconds(int64_t time) { return formatv("{0,9:F3}", static_cast<double>(time) / 1e9); }

std::string megabytes(int64_t bytes) {
  return formatv("{0,12:F3}", static_cast<double>(bytes) / 1e6);
}

std::string share(int64_t part, int64_t whole) {
  return formatv("{0,6:P0}",
                 static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1)));
}

/// Prints the costliest rows. Of two that cost the same, the one listed first stays first.
template <typename Cost, typename Print>
void printRows(llvm::raw_ostream &out, const std::vector<Cost> &costs, int64_t Cost::*time,
               const Print &print, bool isTime = true) {
  auto rows = llvm::to_vector(llvm::make_pointer_range(costs));
  std::ranges::sort(rows, {}, [&](const Cost *cost) { return std::pair(-(cost->*time), cost); });
  for (const Cost *cost : llvm::ArrayRef(rows).take_front(MostRows))
    print(*cost);
  if (costs.size() > MostRows && !isTime)
    out << formatv("  and {0} more\n", costs.size() - MostRows);
  else if (costs.size() > MostRows)
    out << formatv("  and {0} more, of at most {1} s each\n", costs.size() - MostRows,
                   llvm::StringRef(seconds(rows[MostRows]->*time)).trim());
}

void printTotals(llvm::raw_ostream &out, const Profile &profile) {
  int64_t working = 0;
  int64_t waiting = 0;
  for (const ParallelCost &cost : profile.parallel) {
    working += cost.working;
    waiting += cost.waiting;
  }
  out << formatv("{0}: {1} s on {2} thread{3}\n", profile.program,
                 llvm::StringRef(seconds(profile.elapsed)).trim(), profile.threads,
                 profile.threads == 1 ? "" : "s");
  for (const auto &[name, time] : {std::pair("parallel work", working),
                                   {"waiting", waiting},
                                   {"sequential", profile.elapsed - working - waiting}})
    out << formatv("  {0,-14}{1} s{2}\n", name, seconds(time), share(time, profile.elapsed));
}

void printParallel(llvm::raw_ostream &out, const Profile &profile) {
  out << "\nparallel loops, in seconds\n"
         "  elapsed     work  waiting    alone  imbalance      runs\n";
  printRows(out, profile.parallel, &ParallelCost::elapsed, [&](const ParallelCost &cost) {
    out << seconds(cost.elapsed) << seconds(cost.working) << seconds(cost.waiting)
        << seconds(cost.elapsed - cost.working - cost.waiting)
        << formatv("{0,11}{1,10}  {2}\n", share(cost.imbalance, cost.working + cost.imbalance),
                   cost.runs, cost.place);
  });
}

void printMessages(llvm::raw_ostream &out, const Profile &profile) {
  out << "\nmessages, in MB and seconds\n"
         "  rank        sent    received  waiting\n";
  printRows(out, profile.messages, &MessageCost::waiting, [&](const MessageCost &cost) {
    for (const auto &[rank, own] : cost.ranks)
      out << formatv("{0,6}", rank) << megabytes(own.sent) << megabytes(own.received)
          << seconds(own.waiting) << (rank == cost.ranks.begin()->first ? "  " + cost.place : "")
          << '\n';
  });
}

void printPages(llvm::raw_ostream &out, const Profile &profile) {
  out << "\npages\n"
         "   faults          MB  falsely shared\n";
  const auto print = [&](const PageCost &cost) {
    out << formatv("{0,9}{1}{2,16}  {3}\n", cost.faults, megabytes(cost.bytes), cost.falselyShared,
                   cost.place);
  };
  printRows(out, profile.pages, &PageCost::weight, print, false);
}

std::string whySequential(const LoopSummary &loop) {
  return loop.isChanged()
             ? "it has a parallel form; this is the time of its tests, and of runs that "
               "failed them or had too little work"
             : loop.reason;
}

void printSequential(llvm::raw_ostream &out, const Profile &profile) {
  const llvm::indent indent(30);
  out << "\nsequential code, in seconds\n"
         "    total      own  of run\n";
  printRows(out, profile.sequential, &SequentialCost::total, [&](const SequentialCost &cost) {
    out << seconds(cost.total) << seconds(cost.own) << "  " << share(cost.total, profile.elapsed)
        << "  " << cost.place << '\n';
    for (const LoopSummary &loop : llvm::ArrayRef(cost.loops).take_front(MostLoopsOfProcedure)) {
      out << indent << (cost.isLoop ? "" : formatv("{0}:{1}: ", loop.file, loop.line).str())
          << whySequential(loop) << '\n';
      if (!loop.advice.empty())
        out << indent << "try: " << loop.advice << '\n';
    }
    if (cost.loops.size() > MostLoopsOfProcedure)
      out << indent << "and " << cost.loops.size() - MostLoopsOfProcedure << " more loops\n";
  });
}

void writeSlice(llvm::json::OStream &json, const Profile &profile, const Slice &slice) {
  const auto microseconds = [&](llvm::StringRef key, int64_t time) {
    json.attributeBegin(key);
    json.rawValue(formatv("{0:F3}", static_cast<double>(time) / 1e3).str());
    json.attributeEnd();
  };
  constexpr std::array Categories{"parallel loop", "work", "waiting", "sequential"};
  const char *category = Categories.at(static_cast<std::size_t>(slice.kind));
  const bool isSequential = slice.kind == Slice::Kind::Sequential;
  json.attribute("ph", "X");
  json.attribute("cat", category);
  json.attribute("name", isSequential ? utf8(profile.sequential[slice.cost].place)
                         : slice.kind == Slice::Kind::Wait
                             ? category
                             : utf8(profile.parallel[slice.cost].place));
  json.attribute("pid", 1);
  json.attribute("tid", isSequential                     ? SampleTrack
                        : slice.kind == Slice::Kind::Run ? RunTrack
                                                         : FirstThreadTrack + slice.thread);
  microseconds("ts", slice.begin);
  microseconds("dur", slice.end - slice.begin);
}

} // namespace

std::string asText(const Profile &profile) {
  std::string result;
  llvm::raw_string_ostream out(result);
  printTotals(out, profile);
  if (!profile.parallel.empty())
    printParallel(out, profile);
  if (!profile.messages.empty())
    printMessages(out, profile);
  if (!profile.pages.empty())
    printPages(out, profile);
  if (!profile.sequential.empty())
    printSequential(out, profile);
  out << '\n';
  for (const std::string &note : profile.notes)
    out << "note: " << note << '\n';
  return result;
}

std::string asTimeline(const Profile &profile) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::json::OStream json(out);
  const auto name = [&](const char *what, int64_t track, const std::string &text) {
    json.value(llvm::json::Object{{"ph", "M"},
                                  {"name", what},
                                  {"pid", 1},
                                  {"tid", track},
                                  {"args", llvm::json::Object{{"name", utf8(text)}}}});
  };
  json.object([&] {
    json.attributeObject("otherData", [&] {
      json.attribute("format", "quern-timeline");
      json.attribute("version", TimelineVersion);
    });
    json.attributeArray("traceEvents", [&] {
      name("process_name", SampleTrack, profile.program);
      name("thread_name", SampleTrack, "sequential code");
      name("thread_name", RunTrack, "parallel loops");
      for (int64_t thread = 0; thread < profile.threads; ++thread)
        name("thread_name", FirstThreadTrack + thread, "thread " + std::to_string(thread));
      for (const Slice &slice : profile.timeline)
        json.object([&] { writeSlice(json, profile, slice); });
    });
  });
  out << '\n';
  return result;
}

} // namespace quern::report
