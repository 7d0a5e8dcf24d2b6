// The life of every rank but the leader.
#pragma once

#include "cluster.h"

namespace quern::runtime::mpi {

/// Carries out orders until it is told to finish, and ends MPI.
void follow(const Cluster &cluster);

} // namespace quern::runtime::mpi
