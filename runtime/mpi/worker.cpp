#include "worker.h"

#include "../threads/faults.h"
#include "../threads/trial.h"

#include <cstring>

namespace quern::runtime::mpi {
namespace {

/// While it lives, the pointers that a loop reads lead into this rank's mirror.
class Relocation {
public:
  Relocation(Order &order, const Space &mirror) {
    const auto isPointer = [&](int64_t address) {
      return std::binary_search(order.pointers.begin(), order.pointers.end(), address);
    };
    for (Argument &argument : order.arguments) {
      if (argument.sharing != Sharing::Value) {
        argument.address = mirror.relocate(argument.address);
        continue;
      }
      if (isPointer(argument.address))
        argument.offset = mirror.relocate(argument.offset);
      argument.address = reinterpret_cast<int64_t>(&argument.offset);
    }
    for (const int64_t address : order.pointers) {
      char *const place = mirror.at(address);
      int64_t value = 0;
      std::memcpy(&value, place, sizeof value);
      if (const int64_t relocated = mirror.relocate(value); relocated != value) {
        originals.emplace_back(place, value);
        std::memcpy(place, &relocated, sizeof relocated);
      }
    }
  }

  ~Relocation() {
    for (const auto &[place, value] : originals)
      std::memcpy(place, &value, sizeof value);
  }

  Relocation(const Relocation &) = delete;
  Relocation &operator=(const Relocation &) = delete;

private:
  std::vector<std::pair<char *, int64_t>> originals;
};

} // namespace

Reply Worker::run(Order &order, char *areas) {
  const Order::Head &head = order.head;
  saved = order.saves;
  copies.clear();
  for (const Range range : saved)
    copies.insert(copies.end(), memory.at(range.begin), memory.at(range.begin) + range.size());
  const bool mayStop = (head.flags & MayStop) != 0;
  if (mayStop)
    deferFaults();
  Trial trial(nullptr, 0, 0);
  trial.abandonsAtReports = true;
  const auto body = reinterpret_cast<Body>(memory.at(reinterpret_cast<int64_t>(head.body)));
  const auto count = static_cast<int64_t>(order.arguments.size());
  const auto phaseCount = static_cast<int64_t>(order.phases.size());
  const Relocation relocation(order, memory);
  const Argument *const arguments = order.arguments.data();
  const bool hasRun = phaseCount > 0
                          ? quern_tile_(body, body, &phaseCount, order.phases.data(), &head.flags,
                                        &count, arguments) != 0
                          : runKeepingAreas(layOut(body, nullptr, arguments, count, head.share,
                                                   mayStop ? &trial : nullptr),
                                            head.flags, areas);
  if (!hasRun)
    fail("there is no memory for the private arrays of a loop");
  return {!trial.finish(), readFloatState().raised};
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
