#include "follower.h"

#include "../threads/pages.h"
#include "heap.h"
#include "transport.h"
#include "worker.h"

namespace quern::runtime::mpi {

void follow(const Cluster &cluster) {
  const FloatState own = readFloatState();
  Ledger ledger;
  Worker worker(cluster.mirror, cluster, ledger, nullptr);
  Post post(cluster);
  std::map<std::uint64_t, Order> kept;
  for (Brief brief;;) {
    const double start = ledger.cause.isProfiled ? seconds() : 0;
    const char *const fresh = post.receive(brief);
    kept.erase(kept.begin(), kept.lower_bound(std::max<std::uint64_t>(brief.head.oldestPlan, 1)));
    if (fresh != nullptr)
      decode(fresh, kept[brief.head.plan]);
    const auto found = kept.find(brief.head.plan);
    if (found == kept.end())
      continue;
    const Order &order = found->second;
    ledger.cause = brief.head.cause;
    if (order.head.action == Action::Finish)
      break;
    ledger.add(0, 0, start > 0 ? seconds() - start : 0);
    if (order.head.action == Action::Undo) {
      worker.undo();
      continue;
    }
    const Lease results(order.relayed().end);
    if (!results)
      fail("there is no memory for the results of a loop");
    boundMirroredBlocks(cluster.mirror, order.hulls);
    worker.work(brief, order, results.data());
    adoptFloatState(own);
    post.reply(order, results.data(), ledger);
  }
  cluster.await();
  ledger.gather(cluster);
  quern_mpi_finish();
}

} // namespace quern::runtime::mpi
