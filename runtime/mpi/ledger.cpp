#include "ledger.h"

#include "../profile/attach.h"
#include "../profile/timers.h"

#include <algorithm>

namespace quern::runtime::mpi {

Cause causeAt(const void *code, bool isLoop) {
  if (!profile::isOn)
    return {};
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
  const auto own = static_cast<int64_t>(all.size());
  std::vector<int64_t> counts(job.threads.size());
  quern_mpi_share(&own, sizeof own, counts.data());
  constexpr int64_t Bytes = sizeof(profile::Traffic);
  if (job.rank != 0) {
    quern_mpi_send(0, ResultTag, all.data(), own * Bytes);
    job.await();
    return;
  }
  for (int rank = 1; rank < static_cast<int>(counts.size()); ++rank) {
    all.resize(all.size() + counts[rank]);
    quern_mpi_receive(rank, ResultTag, all.data() + all.size() - counts[rank],
                      counts[rank] * Bytes);
    job.await();
  }
  if (profile::Record *record = profile::attach()) {
    record->trafficCount = std::min(all.size(), record->traffic.size());
    std::copy_n(all.begin(), record->trafficCount, record->traffic.begin());
  }
}

} // namespace quern::runtime::mpi
