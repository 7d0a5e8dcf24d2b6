#include "directory.h"

namespace quern::runtime::mpi {

void Directory::read(int rank, Range range, Moves &moves) {
  edit(range, [&](Range part, Copies &held) {
    if (held.isHeldBy(rank))
      return;
    moves[{held.writer, rank}].push_back(part);
    held.readers.set(rank);
  });
}

void Directory::write(int rank, Range range) {
  edit(range, [&](Range /*part*/, Copies &held) { held = {rank, {}, false}; });
}

std::uint64_t Directory::fingerprint() const {
  return pending.empty() ? copies.fingerprint() : pending.back()->after;
}

bool Directory::isWatched(Range range) const {
  bool all = true;
  copies.visit(range, [&](Range /*part*/, const Copies &held) { all = all && held.isWatched; });
  return all;
}

void Directory::startRecording() {
  recording = std::make_shared<Change>();
  changesWatch = false;
}

std::shared_ptr<const Directory::Change> Directory::finishRecording() {
  const std::shared_ptr<Change> change = std::move(recording);
  change->after = fingerprint();
  return changesWatch ? nullptr : change;
}

void Directory::repeat(const std::shared_ptr<const Change> &change) {
  constexpr std::size_t LongestStep = 4096;
  const auto same = std::find_if(pending.begin(), pending.end(),
                                 [&](const auto &noted) { return noted->after == change->after; });
  if (change->after == copies.fingerprint())
    pending.clear();
  else if (same != pending.end())
    pending.erase(same + 1, pending.end());
  else
    pending.push_back(change);
  if (pending.size() > LongestStep)
    settled();
}

RangeMap<Copies> &Directory::settled() {
  for (const auto &change : pending)
    for (const auto &[range, held] : change->pieces)
      copies.assign(range, held);
  pending.clear();
  return copies;
}

} // namespace quern::runtime::mpi
