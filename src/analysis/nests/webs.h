// Splits the uses of a private variable into those that share values.
//
//   do i = 1, n
//     do j = 1, i - 1
//       w = a(i, j); do k ...; w = w - ...; end do; a(i, j) = w      one web, in the first j loop
//     end do
//     w = 1 / a(i, i); do j ...; a(i, j) = a(i, j) * w; end do       another, in the i loop
//   end do
#pragma once

#include "analysis/regions/roots.h"

namespace quern::analysis {

struct RootWeb {
  /// The root, with the web's uses alone.
  Root root;
  const Step *scope = nullptr;
};

/// Whether the uses of a shaped root read only what they have written, in an iteration of `loop`.
bool isPrivateTo(const Step &loop, const Root &root, Domains &domains);

/// `root` must be private to the loop under study. Only loops that `isOpen` part webs or are
/// scopes.
std::vector<RootWeb> findWebs(const Root &root, Domains &domains,
                              llvm::function_ref<bool(const Site *)> isOpen);

} // namespace quern::analysis
