#include "memory.h"

#include "../../threads/machine.h"
#include "../../threads/turn.h"

#include <ctime>

namespace quern::runtime {
namespace dsm {

Memory *memory = nullptr;
bool quern_dsm_is_paged = false;
bool quern_dsm_is_watched = false;

void pause(Patience &patience) {
  static constexpr timespec Nap{0, 20'000};
  memory->giveWay(true);
  if (!patience.pass())
    nanosleep(&Nap, nullptr);
}

} // namespace dsm

bool isReadableOnRanks(const char *begin, std::size_t bytes) {
  const std::int64_t address = dsm::addressOf(begin);
  return dsm::space.has(address) && bytes < static_cast<std::size_t>(dsm::Heap.size()) &&
         dsm::space.areaOf(address + static_cast<std::int64_t>(bytes) - (bytes > 0 ? 1 : 0))
             .covers({address, address + static_cast<std::int64_t>(bytes)});
}

void hearFromRanks() {
  dsm::memory->giveWay(true);
  dsm::flush();
}

} // namespace quern::runtime
