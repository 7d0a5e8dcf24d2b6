#include "follower.h"

#include "../threads/pages.h"
#include "transport.h"
#include "worker.h"

#include <new>
#include <unistd.h>

namespace quern::runtime::mpi {
namespace {

/// Gives each byte of `changes` its exclusive or with the byte of the twins that it stands for.
void foldTwins(const Ranges &twins, const Space &mirror, char *changes) {
  for (const Range range : twins) {
    const char *const memory = mirror.at(range.begin);
    changes = std::transform(memory, memory + range.size(), changes, changes, std::bit_xor<char>());
  }
}

void run(Order &order, Worker &worker, const Cluster &cluster, Ledger &ledger) {
  const int64_t bytes = order.resultBytes();
  const Lease results(bytes);
  if (!results)
    fail("there is no memory for the results of a loop");
  char *const changes = results.data() + sizeof(Reply) + order.head.areaBytes;
  std::fill(changes, results.data() + bytes, 0);
  foldTwins(order.twins, cluster.mirror, changes);
  adoptFloatState(order.head.floatState);
  new (results.data()) Reply(worker.run(order, results.data() + sizeof(Reply)));
  if (!order.hasReply())
    return;
  foldTwins(order.twins, cluster.mirror, changes);
  quern_mpi_send(0, ResultTag, results.data(), bytes);
  ledger.add(bytes, 0, cluster.await());
}

} // namespace

void follow(const Cluster &cluster) {
  const FloatState own = readFloatState();
  Worker worker(cluster.mirror);
  Ledger ledger;
  for (std::vector<char> bytes;;) {
    const double start = seconds();
    bytes.resize(cluster.awaitOrder());
    quern_mpi_receive(0, OrderTag, bytes.data(), static_cast<int64_t>(bytes.size()));
    cluster.await();
    Order order = Order::decode(bytes);
    ledger.cause = order.head.cause;
    if (order.head.action == Action::Finish)
      break;
    ledger.add(0, 0, seconds() - start);
    exchange(
        order.parcels, [&](int64_t address) { return cluster.mirror.at(address); }, cluster,
        ledger);
    if (order.head.action == Action::Run)
      run(order, worker, cluster, ledger);
    else if (order.head.action == Action::Undo)
      worker.undo();
    adoptFloatState(own);
  }
  ledger.gather(cluster);
  quern_mpi_finish();
  // The user's destructors are the leader's to run.
  _exit(EXIT_SUCCESS);
}

} // namespace quern::runtime::mpi
