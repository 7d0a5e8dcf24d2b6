#include "follower.h"

#include "../threads/pages.h"
#include "transport.h"
#include "worker.h"

namespace quern::runtime::mpi {

void follow(const Cluster &cluster) {
  const FloatState own = readFloatState();
  Ledger ledger;
  Worker worker(cluster.mirror, cluster, ledger, nullptr);
  Brief brief;
  for (Order order;;) {
    const double start = seconds();
    receiveOrder(cluster, brief, order);
    ledger.cause = brief.head.cause;
    if (order.head.action == Action::Finish)
      break;
    ledger.add(0, 0, seconds() - start);
    if (order.head.action == Action::Undo) {
      worker.undo();
      continue;
    }
    const Lease results(order.resultBytes());
    if (!results)
      fail("there is no memory for the results of a loop");
    worker.work(brief, order, results.data());
    adoptFloatState(own);
    if (order.head.hasReply) {
      quern_mpi_send(0, ResultTag, results.data(), order.resultBytes());
      ledger.add(order.resultBytes(), 0, cluster.await());
    }
  }
  ledger.gather(cluster);
  quern_mpi_finish();
}

} // namespace quern::runtime::mpi
