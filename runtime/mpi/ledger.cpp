#include "ledger.h"

#include "../profile/attach.h"
#include "../profile/timers.h"

#include <algorithm>

namespace quern::runtime::mpi {

Cause causeAt(const void *code, bool isLoop) {
  if (!profile::isOn)
    return {0, isLoop};
  static const profile::Image image = profile::programImage();
  const auto address = reinterpret_cast<std::uint64_t>(code);
  return {image.holds(address) ? address - image.bias : 0, isLoop, true};
}

void Ledger::add(int64_t sent, int64_t received, double secondsWaited) {
  if (!cause.isProfiled)
    return;
  profile::Traffic &entry = entries[{cause.address, cause.isLoop}];
  entry.sent += sent;
  entry.received += received;
  entry.waiting += static_cast<int64_t>(secondsWaited * 1e9);
}

void Ledger::gather(const Job &job) {
  if (!cause.isProfiled)
    return;
  std::vector<profile::Traffic> all;
  all.reserve(entries.size());
  for (const auto &[key, entry] : entries)
    all.push_back({key.first, key.second, job.rank, entry.sent, entry.received, entry.waiting});
  collect(all, job);
  if (job.rank != 0)
    return;
  if (profile::Record *record = profile::attach()) {
    record->trafficCount = std::min(all.size(), record->traffic.size());
    std::copy_n(all.begin(), record->trafficCount, record->traffic.begin());
  }
}

} // namespace quern::runtime::mpi
