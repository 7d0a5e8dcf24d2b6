#include "leader.h"

#include "../threads/pages.h"
#include "traffic.h"
#include "transport.h"

#include <cerrno>
#include <cstring>
#include <numeric>
#include <pthread.h>
#include <utility>

namespace quern::runtime::mpi {
namespace {

constexpr int64_t FarthestAhead = int64_t{1} << 20;

/// It is never destroyed, since the program's destructors may still fault.
Leader *instance = nullptr;
bool isActive = false;
bool isOver = false;
thread_local int depth = 0;

/// Keeps the runtime's own calls of the C library from coming back to it.
struct Inside {
  Inside() { ++depth; }
  ~Inside() { --depth; }
  Inside(const Inside &) = delete;
  Inside &operator=(const Inside &) = delete;
};

void recallAll() {
  if (Leader *leader = Leader::get())
    leader->claim(Everything, Access::Write);
}

void leaveToParent() {
  instance = nullptr;
  isActive = false;
}

} // namespace

Leader::Lock::Lock(Leader &leader, Cause cause)
    : leader(leader), savedError(errno), floatState(readFloatState()),
      start(cause.isLoop ? 0 : seconds()) {
  ++depth;
  leader.mutex.lock();
  leader.ledger.cause = cause;
}

Leader::Lock::~Lock() {
  if (start != 0)
    leader.governor.pay(seconds() - start);
  leader.mutex.unlock();
  --depth;
  adoptFloatState(floatState);
  errno = savedError;
}

Leader *Leader::get() { return isActive && depth == 0 ? instance : nullptr; }

bool Leader::divideIfActive(Range range, Ranges &inside, Ranges &outside) {
  const Inside nested;
  if (isActive)
    instance->arrays.divide(range, inside, outside);
  return isActive;
}

void Leader::start(Cluster cluster) {
  instance = new Leader(std::move(cluster));
  isActive = instance->cluster.isReady;
  pthread_atfork(recallAll, nullptr, leaveToParent);
}

void Leader::finish() {
  // Leaving without MPI's consent ends the other ranks too.
  if (instance == nullptr || instance->isInLoop || depth > 0 || std::exchange(isOver, true))
    return;
  const Lock lock(*instance);
  std::vector<int> all(instance->cluster.ranks() - 1);
  std::iota(all.begin(), all.end(), 1);
  instance->command(Action::Finish, all);
  instance->guard.open({Everything}, Access::Write);
  instance->ledger.gather(instance->cluster);
  isActive = false;
  quern_mpi_finish();
}

void Leader::allocate(Range block) {
  const Inside inside;
  arrays.allocate(block);
}

void Leader::release(int64_t address, bool keepsContents) {
  if (const Inside inside; !arrays.isBlock(address))
    return;
  const Lock lock(*this);
  const Range block = arrays.release(address);
  const Range pages = block.inward(pageBytes());
  if (keepsContents) {
    Ranges away;
    directory.visit(pages, [&](Range part, const Copies &copies) {
      if (!copies.isHeldBy(0))
        away.push_back(part.outward(pageBytes()));
    });
    recall(away, Access::Read);
  }
  directory.write(0, block);
  guard.set(pages, Access::Write);
}

void Leader::claim(Range range, Access access) {
  const Inside inside;
  if (const Ranges pages = arrays.within(range.outward(pageBytes())); !pages.empty()) {
    const Lock lock(*this);
    recall(pages, access);
  }
}

Range Leader::readAhead(int64_t address, Access access) {
  const Range page = Range{address, address + 1}.outward(pageBytes());
  for (Stream &stream : streams) {
    const int64_t bytes = std::min(2 * stream.pages.size(), FarthestAhead);
    if (stream.access == access && stream.pages.end == page.begin)
      return stream.pages = {page.begin, page.begin + bytes};
    if (stream.access == access && stream.pages.begin == page.end)
      return stream.pages = {page.end - bytes, page.end};
  }
  streams[nextStream++ % streams.size()] = {page, access};
  return page;
}

bool Leader::resolveFault(int64_t address, const void *instruction) {
  if (const Inside inside; arrays.within({address, address + 1}).empty())
    return false;
  const Lock lock(*this, causeAt(instruction, false));
  // Another thread has just resolved it, unless the program is trying to execute its data.
  if (guard.at(address) == Access::Write)
    return toPointer(address) != instruction;
  const Access access = guard.at(address) == Access::None ? Access::Read : Access::Write;
  // All that a loop uses is open, so this is a load whose value it will not use. The followers may
  // be waiting for the leader, and could not answer.
  if (isInLoop) {
    guard.set(strays.emplace_back(Range{address, address + 1}.outward(pageBytes())), access);
    return true;
  }
  if (guard.isFragmented())
    for (const Range pages : arrays.within(Everything))
      guard.set(pages, Access::None);
  recall(arrays.within(readAhead(address, access)), access);
  return true;
}

void Leader::recall(const Ranges &pages, Access access) {
  Moves moves;
  int64_t batch = 0;
  for (const Range whole : pages)
    for (int64_t start = whole.begin; start < whole.end; start += FarthestAhead) {
      const Range range = whole & Range{start, start + FarthestAhead};
      directory.read(0, range, moves);
      if (access == Access::Write)
        directory.write(0, range);
      batch += range.size();
      if (batch >= FarthestAhead) {
        fetch(moves);
        batch = 0;
      }
    }
  fetch(moves);
  guard.set(allowedIn(pages, directory, access));
}

/// Other threads may be running, so the pages stay closed until they are up to date.
void Leader::fetch(Moves &moves) {
  if (moves.empty())
    return;
  std::vector<Order> orders(cluster.threads.size());
  addParcels(moves, orders, &Order::parcels);
  post.send({{nullptr, 0, {}, {}, ledger.cause}}, encodeFollowers(orders));
  std::map<int64_t, int64_t> offsets;
  Ranges all;
  int64_t bytes = 0;
  for (const Parcel &parcel : orders[0].parcels)
    for (const Range range : parcel.ranges) {
      offsets.emplace(range.begin, std::exchange(bytes, bytes + range.size()));
      all.push_back(range);
    }
  const Lease buffer(bytes);
  if (!buffer)
    fail("there is no memory for a message");
  const auto locate = [&](int64_t address) { return buffer.data() + offsets[address]; };
  const Port port{cluster, ledger, locate};
  Exchange(orders[0].parcels, DataTag, port).finish();
  cluster.await();
  if (!writeProtected(all, buffer.data()))
    fail("cannot write to /proc/self/mem");
  bytesRecalled += static_cast<double>(bytes);
  moves.clear();
}

double Leader::returns() { return bytesRecalled / static_cast<double>(1 + arrays.bytes()); }

void Leader::gatherAll() {
  recall(arrays.within(Everything), Access::Write);
  directory.write(0, Everything);
}

bool Leader::hasChanged(Range range) const {
  return std::memcmp(toPointer(range.begin), cluster.mirror.at(range.begin), range.size()) != 0;
}

void Leader::compare(Range range, Comparisons &found) {
  directory.edit(range, [&](Range part, Copies &copies) {
    if (!copies.isLeadersAlone() && found.emplace_back(part, hasChanged(part)).second)
      copies = {};
  });
}

void Leader::command(Action action, const std::vector<int> &ranks) {
  Orders orders;
  for (const int rank : ranks)
    orders[rank] = encode(Order{{action}});
  post.send({{nullptr, 0, {}, {}, ledger.cause}}, orders);
  cluster.await();
}

void Leader::closeStrays() {
  for (const Range page : std::exchange(strays, {}))
    guard.set(page, Access::None);
}

} // namespace quern::runtime::mpi
