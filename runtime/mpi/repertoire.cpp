#include "repertoire.h"

#include "watches.h"

#include <cstddef>
#include <list>
#include <string>
#include <unordered_map>

namespace quern::runtime::mpi {
namespace {

constexpr std::size_t MostBytes = std::size_t{1} << 25;
/// They differ in which of the leader's variables have changed.
constexpr std::size_t MostForOneKey = 4;
/// A loop is placed again if its time proves this much more, or less.
constexpr double Surprise = 2;

/// It is never destroyed, since the program's destructors may still run loops.
auto &plans = *new std::unordered_map<std::string, std::list<Plan>>;
std::size_t keptBytes = 0;
std::uint64_t oldest = 1;
std::uint64_t newest = 0;

template <typename Plain> void add(std::string &key, const Plain *values, std::size_t count = 1) {
  static_assert(std::has_unique_object_representations_v<Plain>);
  key.append(reinterpret_cast<const char *>(values), count * sizeof(Plain));
}

/// Everything that a plan depends on, but the loop's time and memory outside the arrays.
void describe(const Launch &launch, const Footprint &footprint, Leader &leader, std::string &key) {
  key.clear();
  const auto number = [&](auto value) { add(key, &value); };
  number(launch.body);
  for (const int64_t value :
       {launch.shape.trips, launch.shape.work, launch.shape.flags, launch.breadth})
    number(value);
  add(key, launch.arguments, launch.count);
  // The axes beyond a phase's rank are not set.
  for (const Phase &phase : launch.phases)
    key.append(reinterpret_cast<const char *>(&phase),
               offsetof(Phase, axes) + (phase.rank * sizeof(Axis)));
  for (const Region &region : footprint.regions) {
    number(region.address);
    number(region.hull);
    number(region.use);
    add(key, region.spans.data(), region.spans.size());
    if (region.use == Use::Indexes && !region.hull.empty())
      number(watchForValues(region.hull, leader));
  }
  number(leader.arrays.fingerprint());
  number(leader.directory.fingerprint());
}

bool fits(const Plan &plan, const Leader &leader) {
  return std::all_of(plan.comparisons.begin(), plan.comparisons.end(), [&](const auto &found) {
    return leader.hasChanged(found.first) == found.second;
  });
}

} // namespace

const Plan &planFor(const Launch &launch, const Footprint &footprint, double seconds,
                    Leader &leader) {
  static std::string &key = *new std::string;
  describe(launch, footprint, leader, key);
  if (keptBytes > MostBytes) {
    plans.clear();
    keptBytes = 0;
    oldest = newest + 1;
  }
  std::list<Plan> &alike = plans[key];
  alike.remove_if([](const Plan &plan) { return plan.change == nullptr; });
  const auto known = std::find_if(alike.begin(), alike.end(),
                                  [&](const Plan &plan) { return fits(plan, leader); });
  if (known != alike.end()) {
    const bool isTimely =
        seconds <= Surprise * known->seconds && known->seconds <= Surprise * seconds;
    if (((launch.shape.flags & Forced) != 0 || isTimely) && endures(known->regret)) {
      leader.directory.repeat(known->change);
      known->orders.clear();
      return *known;
    }
    alike.erase(known);
  }
  if (alike.size() == MostForOneKey)
    alike.pop_front();
  Plan &plan = alike.emplace_back(makePlan(launch, footprint, seconds, leader));
  plan.number = plan.change != nullptr ? ++newest : 0;
  keptBytes += key.size() + plan.size();
  return plan;
}

std::uint64_t oldestPlan() { return oldest; }

} // namespace quern::runtime::mpi
