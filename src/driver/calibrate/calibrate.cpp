#include "driver/calibrate/calibrate.h"

#include "driver/calibrate/measure.h"
#include "driver/options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

namespace quern::driver {

void calibrateMachine(const Words &arguments) {
  if (!arguments.empty())
    throw Failure("quern calibrate takes no arguments; OMP_NUM_THREADS sets the threads");
  const Calibration found = measureMachine();
  storeCalibration(found);
  const auto show = [](const char *what, double figure, const char *unit = "ns") {
    llvm::outs() << llvm::formatv("{0,-44}{1,10:F1} {2}\n", what, figure, unit);
  };
  llvm::outs() << llvm::formatv("threads: {0:F0}\n", found.threads);
  if (found.threads > 1) {
    show("fork and join, with new threads", found.start);
    show("fork and join, with sleeping threads", found.wake);
    show("barrier, on a counter", found.counterBarrier);
    show("barrier, on flags", found.flagBarrier);
    show("flag between two threads", found.handOver);
    show("work sharing, from one loop to the next", found.loop);
  }
  show("miss in the first-level cache", found.firstMiss);
  show("miss in the second-level cache", found.secondMiss);
  show("miss in the last-level cache", found.thirdMiss);
  show("memory bandwidth, one thread", found.bandwidth, "GB/s");
  show("memory bandwidth, all threads", found.teamBandwidth, "GB/s");
  show("simple operations", found.operations, "per ns");
  llvm::outs() << "stored in " << calibrationFile().string() << "\n";
  if (found.wasDisturbed())
    warn("threads had to wait for processors, so builds keep their defaults; calibrate again when "
         "nothing else is running");
  if (const Words options = spell(found.complete({})); !options.empty())
    llvm::outs() << "builds now default to " << llvm::join(options, " ") << "\n";
}

} // namespace quern::driver
