#include "mpi/governor.h"

#include <gtest/gtest.h>

namespace quern::runtime::mpi {
namespace {

/// How much longer 100 s of loops take, if each that is distributed takes `factor` times as long.
double slowdown(double factor, bool dataReturns) {
  constexpr double Loop = 1e-3;
  constexpr int Loops = 100'000;
  Governor governor(0);
  double now = 0;
  for (int loop = 0; loop < Loops; ++loop) {
    if (governor.rests(now, dataReturns)) {
      now += Loop;
      continue;
    }
    governor.gain(Loop / 2);
    governor.pay((factor - 0.5) * Loop);
    now += factor * Loop;
  }
  return now / (Loops * Loop);
}

TEST(Governor, BoundsALossAndLeavesAGainAlone) {
  EXPECT_LT(slowdown(7, true), 1.06);
  EXPECT_NEAR(slowdown(0.6, true), 0.6, 1e-6);
}

TEST(Governor, LetsDataSpreadOnce) {
  Governor governor(0);
  governor.pay(10);
  EXPECT_FALSE(governor.rests(10, false));
}

} // namespace
} // namespace quern::runtime::mpi
