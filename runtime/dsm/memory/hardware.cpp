#include "hardware.h"

#include "../library/calls.h"
#include "../node.h"

#include <sched.h>

namespace quern::runtime::dsm {
namespace {

class Hardware final : public Memory {
public:
  /// Each process opens a stack, or more of the heap, when it first comes to it. So a stray access
  /// elsewhere still faults.
  bool resolve(const mpi::Fault & /*fault*/, Range area) override {
    reach(area);
    return true;
  }

  void reach(Range area) override { space.protect(area, true, true); }

  void hold(bool isWaiting) override {
    constexpr unsigned LooksPerYield = 16;
    static thread_local unsigned looks = 0;
    if (isWaiting && ++looks % LooksPerYield == 0)
      sched_yield();
  }
  void letGo() override {}
  void giveWay(bool /*isIdle*/) override {}

  void start(const Start &start, const Needs & /*needs*/) override {
    for (int rank = 1; rank < roster->ranks() && roster->firstOf(rank) < start.threads; ++rank) {
      node().doors[rank].start = start;
      node().doors[rank].bell.add();
    }
  }

  Start awaitStart() override {
    Door &door = node().doors[roster->job.rank];
    door.bell.await(roster->job.isCrowded, starts++);
    return door.start;
  }

  bool meet(const void * /*site*/, bool isAtEnd) override { return isAtEnd; }
  std::uint64_t claim(std::uint64_t first, std::uint64_t end) override {
    return node().team.claim(first, end);
  }

  void forward(Call &call) override {
    static thread_local Line *line = nullptr;
    if (line == nullptr) {
      const std::uint32_t number = node().lineCount.fetch_add(1);
      if (number >= node().lines.size())
        fail("too many threads do input or output");
      line = &node().lines[number];
      node().errands.add();
    }
    const std::uint32_t answers = line->answers.count();
    line->ask(&call);
    line->answers.await(true, answers);
  }
  void answer(Line &line) override { line.answers.add(); }

  void serve() override {
    if (roster->job.rank != 0) {
      awaitEnd();
      return;
    }
    for (std::uint32_t served = 0;;) {
      const std::uint32_t seen = node().errands.count();
      if (isEnding)
        return;
      while (served < std::min<std::size_t>(node().lineCount, node().lines.size()))
        startProxy(node().lines[served++]);
      node().errands.sleep(seen);
    }
  }

  void end() override {
    isEnding = true;
    node().errands.add();
  }

  [[nodiscard]] double secondsLost() const override { return 0; }

private:
  std::uint32_t starts = 0;
  std::atomic<bool> isEnding{false};
};

} // namespace

Memory *makeHardwareMemory() { return new Hardware; }

} // namespace quern::runtime::dsm
