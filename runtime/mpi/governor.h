// Keeps a program whose data goes back and forth from running much slower than on the leader alone.
#pragma once

namespace quern::runtime::mpi {

/// All figures are in seconds.
class Governor {
public:
  explicit Governor(double now) : start(now) {}

  /// The ranks have done work that would have taken the leader this long.
  void gain(double saved) { balance += saved; }
  /// That, or getting data back, has taken this long.
  void pay(double spent) { balance -= spent; }

  /// Of the present attempt.
  [[nodiscard]] double loss() const { return -balance; }

  /// Whether loops should stay on the leader. Once they have lost too much, they do so for many
  /// times that loss. `isFutile` tells such a loss from the price of spreading the data once.
  bool rests(double now, bool isFutile) {
    constexpr double LeastLoss = 0.02;
    constexpr double Tolerance = 0.05;
    constexpr double RestPerLoss = 20;
    if (now < start)
      balance = 0;
    else if (isFutile && -balance > LeastLoss + (Tolerance * (now - start))) {
      start = now - (RestPerLoss * balance);
      balance = 0;
    }
    return now < start;
  }

private:
  /// Of the present attempt, which may lie ahead.
  double start;
  double balance = 0;
};

} // namespace quern::runtime::mpi
