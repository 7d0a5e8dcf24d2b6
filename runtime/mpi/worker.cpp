#include "worker.h"

#include "../threads/faults.h"
#include "../threads/trial.h"
#include "tiles.h"
#include "transport.h"

#include <cstring>
#include <new>
#include <optional>
#include <utility>

namespace quern::runtime::mpi {
namespace {

/// While it lives, the pointers that a loop reads lead into this rank's mirror.
class Relocation {
public:
  Relocation(const Brief &brief, std::vector<Argument> &arguments, const Space &mirror) {
    const auto isPointer = [&](int64_t address) {
      return std::any_of(brief.pointers.begin(), brief.pointers.end(),
                         [&](Range run) { return run.covers({address, address + 1}); });
    };
    arguments = brief.arguments;
    for (Argument &argument : arguments) {
      if (argument.sharing != Sharing::Value) {
        argument.address = mirror.relocate(argument.address);
        continue;
      }
      if (isPointer(argument.address))
        argument.offset = mirror.relocate(argument.offset);
      argument.address = reinterpret_cast<int64_t>(&argument.offset);
    }
    for (const Range run : brief.pointers)
      for (char *place = mirror.at(run.begin), *end = place + run.size(); place != end;
           place += sizeof(void *))
        redirect(place, mirror);
  }

  ~Relocation() {
    for (const auto &[place, value] : originals)
      std::memcpy(place, &value, sizeof value);
  }

  Relocation(const Relocation &) = delete;
  Relocation &operator=(const Relocation &) = delete;

private:
  void redirect(char *place, const Space &mirror) {
    int64_t value = 0;
    std::memcpy(&value, place, sizeof value);
    if (const int64_t relocated = mirror.relocate(value); relocated != value) {
      originals.emplace_back(place, value);
      std::memcpy(place, &relocated, sizeof relocated);
    }
  }

  std::vector<std::pair<char *, int64_t>> originals;
};

} // namespace

Worker::Worker(const Space &memory, const Cluster &cluster, Ledger &ledger, Leader *leader)
    : memory(memory),
      port{cluster, ledger, [&memory](int64_t address) { return memory.at(address); }},
      leader(leader) {}

template <typename Talk> void Worker::talk(const Brief &brief, const Talk &action) const {
  std::optional<Leader::Lock> lock;
  if (leader != nullptr)
    lock.emplace(*leader, brief.head.cause);
  action();
}

double Worker::work(const Brief &brief, const Order &order, char *results) {
  for (const Range range : order.dense)
    memory.preferHugePages(range);
  std::vector<Exchange> underWay;
  const auto finishAll = [&] {
    for (; !underWay.empty(); underWay.pop_back())
      underWay.back().finish();
  };
  talk(brief, [&] {
    for (const Collective &collective : order.collectives)
      port.share(collective);
    if (!order.late.empty())
      underWay.emplace_back(order.late, LateTag, port);
    Exchange(order.parcels, DataTag, port).finish();
  });
  save(order.saves);
  char *const areas = results + sizeof(Reply);
  char *const changes = areas + order.head.areaBytes;
  copyTwins(order.twins, memory, changes);

  const bool mayStop = (brief.head.flags & MayStop) != 0;
  if (mayStop)
    deferFaults();
  Trial trial(nullptr, 0, 0);
  trial.abandonsAtReports = true;
  FloatState floatState = brief.head.floatState;
  double spent = 0;
  for (const Stage &stage : order.stages) {
    if (!underWay.empty() || !stage.before.empty())
      talk(brief, [&] {
        if (!order.late.empty() && !stage.head.isEarly)
          finishAll();
        quern_mpi_advance();
        Exchange(stage.before, PipeTag, port).finish();
      });
    spent -= leader != nullptr ? seconds() : 0;
    adoptFloatState(floatState);
    run(brief, stage, mayStop ? &trial : nullptr, areas + stage.head.areasAt);
    floatState = readFloatState();
    spent += leader != nullptr ? seconds() : 0;
    if (!stage.after.empty())
      talk(brief, [&] { underWay.emplace_back(stage.after, PipeTag, port); });
  }
  if (!underWay.empty())
    talk(brief, finishAll);
  findChanges(order.twins, memory, changes);
  new (results) Reply{!trial.finish(), floatState.raised};
  return spent;
}

void Worker::run(const Brief &brief, const Stage &stage, Trial *trial, char *areas) {
  if (isEmpty(stage.head.block))
    return;
  const auto body = reinterpret_cast<Body>(memory.at(reinterpret_cast<int64_t>(brief.head.body)));
  const Relocation relocation(brief, arguments, memory);
  const auto count = static_cast<int64_t>(arguments.size());
  std::vector<Phase> phases = brief.phases;
  for (Phase &phase : phases)
    restrict(phase, stage.head.block, brief.head.origin);
  const bool hasRun =
      phases.empty()
          ? runKeepingAreas(layOut(body, nullptr, arguments.data(), count, stage.head.share, trial),
                            brief.head.flags, areas)
          : runKeepingSlots(body, phases, brief.head.flags, arguments, areas);
  if (!hasRun)
    fail("there is no memory for the private arrays of a loop");
}

void Worker::save(const Ranges &ranges) {
  saved = ranges;
  copies.clear();
  for (const Range range : saved)
    copies.insert(copies.end(), memory.at(range.begin), memory.at(range.begin) + range.size());
}

void Worker::undo() {
  const char *copy = copies.data();
  for (const Range range : saved) {
    char *const place = memory.at(range.begin);
    // What has not changed may be read-only.
    for (int64_t i = 0; i < range.size(); ++i)
      if (place[i] != copy[i])
        place[i] = copy[i];
    copy += range.size();
  }
}

} // namespace quern::runtime::mpi
