// The life of every rank but the leader.
#pragma once

#include "cluster.h"

namespace quern::runtime::mpi {

/// Carries out orders, and ends the process when it is told to.
[[noreturn]] void follow(const Cluster &cluster);

} // namespace quern::runtime::mpi
