#include "lower/ranks/regions.h"

namespace quern::lower {
namespace {

std::string explain(const analysis::Box &region) {
  const std::string name = region.variable->name;
  switch (region.use) {
  case runtime::Use::Reads:
    return "It reads " + name + ".";
  case runtime::Use::Follows:
    return "It follows a pointer in " + name + ".";
  case runtime::Use::Writes:
    return "It may write " + name + ".";
  case runtime::Use::Fills:
    return "It overwrites " + name + ".";
  case runtime::Use::Leaves:
    return "Its last iteration leaves " + name + ".";
  }
  return {};
}

} // namespace

ir::Block describeRegions(llvm::ArrayRef<analysis::Box> regions, Launcher &launcher) {
  ir::Block code{ir::statement(
      ir::Comment{"The runtime works out the messages from these regions. See quern_runtime.h."})};
  for (const analysis::Box &region : regions) {
    code.push_back(ir::statement(ir::Comment{explain(region)}));
    code.push_back(callStatement("quern_uses", {ir::integer(static_cast<std::int64_t>(region.use)),
                                                launcher.addressOf(*region.variable),
                                                launcher.value(region.firstByte),
                                                launcher.value(region.lastByte)}));
    for (const auto &[stride, low, high] : region.spans)
      code.push_back(
          callStatement("quern_within", {launcher.value(stride), launcher.value(low.start),
                                         launcher.value(low.slope), launcher.value(high.start),
                                         launcher.value(high.slope)}));
  }
  return code;
}

} // namespace quern::lower
