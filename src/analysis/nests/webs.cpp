#include "analysis/nests/webs.h"

#include "analysis/regions/regions.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

Root restricted(const Root &root, llvm::ArrayRef<Use> uses) {
  return {root.variable, root.extent, uses.vec(), root.strides};
}

class WebFinder {
public:
  WebFinder(Domains &domains, llvm::function_ref<bool(const Site *)> isOpen)
      : domains_(domains), isOpen_(isOpen) {}

  void split(const Root &root, const Step &loop) {
    llvm::ArrayRef<Use> rest = root.uses;
    // From the end, so that what follows a cut is known to need nothing from before it.
    for (std::size_t cut = rest.size(); cut-- > 0;) {
      const Step *inner = innerLoop(rest[cut], loop);
      if (cut > 0 && inner == innerLoop(rest[cut - 1], loop) &&
          (inner != nullptr || !startsLoop(rest[cut])))
        continue;
      const Root tail = restricted(root, rest.drop_front(cut));
      if (cut > 0 && !isPrivateTo(loop, tail, domains_))
        continue;
      if (inner != nullptr && inner == innerLoop(rest.back(), loop) &&
          isPrivateTo(*inner, tail, domains_))
        split(tail, *inner);
      else
        webs.push_back({tail, &loop});
      rest = rest.take_front(cut);
    }
  }

  std::vector<RootWeb> webs;

private:
  [[nodiscard]] bool startsLoop(const Use &use) const {
    const Site *site = use.step->site;
    return site->stmt->as<ir::Loop>() != nullptr && isOpen_(site);
  }

  /// The open loop directly inside `loop` that holds the use, if any.
  const Step *innerLoop(const Use &use, const Step &loop) const {
    const std::size_t level = loop.counters.size() + 1;
    if (use.step->counters.size() <= level)
      return nullptr;
    const Step &inner = *llvm::find_if(
        loop.body, [&](const Step &step) { return step.counter == use.step->counters[level]; });
    return isOpen_(inner.site) ? &inner : nullptr;
  }

  Domains &domains_;
  llvm::function_ref<bool(const Site *)> isOpen_;
};

} // namespace

bool isPrivateTo(const Step &loop, const Root &root, Domains &domains) {
  return root.uses.front().access->writes && ((root.isScalar() && isPlainlyPrivate(root)) ||
                                              findExposed(root, loop, domains).is_empty());
}

std::vector<RootWeb> findWebs(const Root &root, Domains &domains,
                              llvm::function_ref<bool(const Site *)> isOpen) {
  WebFinder finder(domains, isOpen);
  finder.split(root, domains.trace().loop);
  return std::move(finder.webs);
}

} // namespace quern::analysis
