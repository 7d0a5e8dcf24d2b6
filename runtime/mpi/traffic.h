// Chooses the messages that carry what ranks lack.
#pragma once

#include "directory.h"
#include "order.h"

namespace quern::runtime::mpi {

/// Gives each pair of ranks one parcel, in the `list` of their orders.
void addParcels(Moves &moves, std::vector<Order> &orders, Parcels Order::*list);

/// For the parts of `common` that most ranks lack. The directory then says that all hold them.
std::vector<Collective> findCollectives(const Ranges &common, int ranks, Directory &directory);

/// Takes out of `moves` those that can go on while ranks do their `early` work, and returns them.
/// A rank with none of that waits for all that it receives.
Moves takeLate(Moves &moves, const std::map<int, Usage> &early);

} // namespace quern::runtime::mpi
