// One run of one loop on the ranks, as the leader directs it.
#pragma once

#include "plan.h"

#include <optional>

namespace quern::runtime::mpi {

class Spread {
public:
  Spread(Leader &leader, const Launch &launch, Footprint &footprint);

  /// Gives nothing if the leader should run it alone, and false if it ran nothing for lack of
  /// memory or was abandoned and undone.
  std::optional<bool> run();
  /// Learns from the leader's having run `part` of it, from 0 to 1, in `spent` seconds.
  void time(double spent, double part);

private:
  [[nodiscard]] bool isShort() const;
  bool staysUnseen();
  bool mayLeave();
  [[nodiscard]] Brief describe() const;
  bool carryOut(const Plan &plan, const Brief &brief);
  bool collect(const Plan &plan, char *results);

  Leader &leader;
  const Launch &launch;
  Footprint &footprint;
  Cause cause;
  /// The seconds that one thread takes for one operation.
  double *pace = nullptr;
};

} // namespace quern::runtime::mpi
