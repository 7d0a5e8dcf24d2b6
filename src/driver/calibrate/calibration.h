// What `quern calibrate` has measured of a machine, and what the cost model makes of it.
#pragma once

#include "driver/support/system.h"
#include "plan/options.h"

namespace quern::driver {

/// Times are in nanoseconds, and rates per nanosecond. With one thread, those of the team are 0.
struct Calibration {
  double threads = 0;
  /// Starting the threads, and a region for which they must first wake.
  double start = 0;
  double wake = 0;
  /// A barrier of the whole team, on one counter and on a flag for each thread.
  double counterBarrier = 0;
  double flagBarrier = 0;
  /// From one thread to the next.
  double handOver = 0;
  /// From one parallel loop to the next, barrier included.
  double loop = 0;
  /// What a load costs more if it misses each level of cache.
  double firstMiss = 0;
  double secondMiss = 0;
  double thirdMiss = 0;
  /// Bytes of a triad, on one thread and on all.
  double bandwidth = 0;
  double teamBandwidth = 0;
  /// The cost model's operations.
  double operations = 0;

  /// Whether other processes kept threads from running, so that the team's figures are too high.
  [[nodiscard]] bool wasDisturbed() const;
  /// Fills in the options that the user has left open.
  [[nodiscard]] plan::Options complete(plan::Options options) const;
};

fs::path calibrationFile();
void storeCalibration(const Calibration &calibration);

/// Completed by the stored calibration, if there is one. One that cannot be read gets a warning.
plan::Options calibrated(const plan::Options &options);

} // namespace quern::driver
