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
  case runtime::Use::Indexes:
    return "It finds subscripts in " + name + ".";
  }
  return {};
}

void describeSpan(const analysis::Span &span, Launcher &launcher, ir::Block &code) {
  constexpr std::int64_t NoLimit = std::int64_t{1} << 47;
  const auto call = [&](const char *name, std::initializer_list<analysis::Poly> values) {
    std::vector<ir::ExprPtr> arguments;
    for (const analysis::Poly &value : values)
      arguments.push_back(launcher.value(value));
    code.push_back(callStatement(name, arguments));
  };
  const auto &[stride, low, high, limits, through] = span;
  call("quern_within", {stride, low.start, low.slope, high.start, high.slope});
  if (low.across != 0 || high.across != 0 || (limits && (span.moves() || stride == 0)))
    call("quern_across", {low.across, high.across, limits ? limits->first : -NoLimit,
                          limits ? limits->second : NoLimit});
  if (through)
    call("quern_through",
         {static_cast<std::int64_t>(through->source), through->factor, through->isGather ? 1 : 0});
}

} // namespace

ir::Block describeRegions(llvm::ArrayRef<analysis::Box> regions, Launcher &launcher) {
  ir::Block code{ir::statement(
      ir::Comment{"The runtime works out the messages from these regions. See quern_types.h."})};
  for (const analysis::Box &region : regions) {
    code.push_back(ir::statement(ir::Comment{explain(region)}));
    code.push_back(callStatement("quern_uses", {ir::integer(static_cast<std::int64_t>(region.use)),
                                                launcher.addressOf(*region.variable),
                                                launcher.value(region.firstByte),
                                                launcher.value(region.lastByte)}));
    for (const analysis::Span &span : region.spans)
      describeSpan(span, launcher, code);
  }
  return code;
}

ir::ExprPtr describeDomain(const analysis::Footprint &footprint, Launcher &launcher) {
  std::vector<ir::ExprPtr> entries;
  entries.reserve(footprint.domain.size());
  for (const analysis::Poly &entry : footprint.domain)
    entries.push_back(launcher.value(entry));
  return ir::ref(launcher.table("domain", 2, entries));
}

} // namespace quern::lower
