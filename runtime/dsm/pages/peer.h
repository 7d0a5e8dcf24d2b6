// What the parts of the page protocol on one rank all use.
#pragma once

#include "history.h"
#include "post.h"
#include "subscriptions.h"
#include "tally.h"

namespace quern::runtime::dsm {

struct Peer {
  int rank;
  Tally &tally;
  Table table;
  Post post;
  Subscriptions subscriptions;
  History history{table};
};

} // namespace quern::runtime::dsm
