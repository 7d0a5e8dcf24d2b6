#include "../../threads/loop.h"
#include "../roster.h"
#include "division.h"

namespace quern::runtime {

bool runOnRanks(Body body, Body merge, const Argument *arguments, std::int64_t count,
                const LoopShape &shape, std::int64_t skipped, Trial *trial) {
  using namespace dsm;
  if (!mayDivide(body, shape))
    return false;
  const Cuts cuts = chooseCuts(shape, roster->total());
  if (cuts.chunksPerRound == 1)
    return false;
  const int64_t flags = shape.flags;
  Loop round = layOut(body, merge, arguments, count, {cuts, skipped}, trial);
  const SharedBlock areas = sharedBlock(round.chunkBytes * cuts.chunksPerRound);
  const auto runChunks = [&round, flags, start = areas.get()](Range chunks) {
    Loop own = round;
    own.share.first = chunks.begin;
    own.share.end = chunks.end;
    own.share.holdsLast = chunks.end == own.share.cuts.chunks ? 1 : 0;
    // A report of an error may hand rank 0 a private variable to print.
    const SharedBlock buffers =
        sharedBlock((flags & MayStop) != 0 ? own.scratchBytes + own.privateBytes : 0);
    if (!runKeepingAreas(own, flags, start + ((chunks.begin - round.share.first) * own.chunkBytes),
                         buffers.get()))
      fail("there is no memory for the private arrays of a loop");
  };
  for (Share &share = round.share; share.first < cuts.chunks; share.first = share.end) {
    share.end = std::min(share.first + cuts.chunksPerRound, cuts.chunks);
    Division division(reinterpret_cast<const void *>(body), {share.first, share.end}, flags);
    division.run([&](int64_t piece) { runChunks(division.chunksOf(piece)); },
                 needsOf(division, cuts, skipped));
    mergeAreas(round, areas.get());
  }
  return true;
}

} // namespace quern::runtime
