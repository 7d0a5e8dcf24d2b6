// Lets the tests of a launcher look at arrays that lie on other ranks.
#include "../threads/inspect.h"
#include "../threads/pages.h"
#include "../threads/team.h"
#include "leader.h"

namespace quern::runtime {
namespace {

using mpi::Copies;
using mpi::Leader;
using mpi::Range;
using mpi::Ranges;

struct Finding {
  Question question;
  Range bytes;
  Inspection answer;
};

/// Each holds while all its bytes are watched.
std::vector<Finding> findings;

bool isWatched(Range bytes, Leader &leader) {
  Ranges inArrays;
  Ranges others;
  leader.arrays.divide(bytes, inArrays, others);
  for (const Range range : others)
    leader.compare(range);
  bool all = true;
  leader.directory.visit(
      bytes, [&](Range /*part*/, const Copies &copies) { all = all && copies.isWatched; });
  return all;
}

void watch(Range bytes, Leader &leader) {
  // What has changed since an earlier finding was made must not seem watched to it.
  const auto isStale = [&](const Finding &finding) {
    return !(finding.bytes & bytes).empty() && !isWatched(finding.bytes, leader);
  };
  findings.erase(std::remove_if(findings.begin(), findings.end(), isStale), findings.end());
  for (const Range added : leader.arrays.add(bytes))
    leader.directory.write(0, added);
  Ranges inArrays;
  Ranges others;
  leader.arrays.divide(bytes, inArrays, others);
  for (const Range range : others) {
    leader.compare(range);
    std::copy_n(toPointer(range.begin), range.size(), leader.cluster.mirror.at(range.begin));
  }
  leader.directory.edit(bytes, [](Range /*part*/, Copies &copies) { copies.isWatched = true; });
  leader.recall(leader.arrays.within(bytes.outward(mpi::pageBytes())), mpi::Access::Read);
}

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
    for (const Finding &finding : findings)
      if (finding.question == question && isWatched(bytes, *leader))
        return finding.answer;
  }
  const Inspection answer = inspect(question);
  const Leader::Lock lock(*leader);
  if (answer.valid != 0 && (mpi::isUsersStatic(bytes) || leader->arrays.isInBlock(bytes))) {
    watch(bytes, *leader);
    if (findings.size() == MostFindings)
      findings.erase(findings.begin());
    findings.push_back({question, bytes, answer});
  }
  return answer;
}

} // namespace quern::runtime
