// Lets the tests of a launcher look at arrays that lie on other ranks.
#include "../threads/inspect.h"
#include "../threads/pages.h"
#include "../threads/team.h"
#include "watches.h"

namespace quern::runtime {
namespace {

using mpi::Leader;
using mpi::Range;
using mpi::Ranges;

struct Finding {
  Question question;
  /// See watchOf.
  std::uint64_t watch;
  Inspection answer;
};

/// It is never destroyed, since the program's destructors may still run loops.
auto &findings = *new std::vector<Finding>;

} // namespace

bool isReadableOnRanks(const char *begin, std::size_t bytes) {
  const auto start = reinterpret_cast<std::int64_t>(begin);
  Ranges inArrays;
  Ranges others;
  const Range range{start, start + static_cast<std::int64_t>(bytes)};
  if (!Leader::divideIfActive(range, inArrays, others) || inArrays.empty())
    return false;
  return std::all_of(others.begin(), others.end(),
                     [](Range part) { return isReadable(toPointer(part.begin), part.size()); });
}

Inspection inspectOnRanks(const Question &question) {
  constexpr std::size_t MostFindings = 64;
  Leader *const leader = Leader::get();
  const Range bytes{question.address, question.address + (question.count * question.width)};
  if (leader == nullptr || !leadsTeam() || leader->isInLoop || bytes.empty())
    return inspect(question);
  {
    const Leader::Lock lock(*leader);
    const std::uint64_t watch = watchOf(bytes, *leader);
    for (const Finding &finding : findings)
      if (finding.watch == watch && finding.question == question)
        return finding.answer;
  }
  const Inspection answer = inspect(question);
  const Leader::Lock lock(*leader);
  if (const std::uint64_t watch = answer.valid != 0 ? startWatching(bytes, *leader) : 0) {
    if (findings.size() == MostFindings)
      findings.erase(findings.begin());
    findings.push_back({question, watch, answer});
  }
  return answer;
}

} // namespace quern::runtime
