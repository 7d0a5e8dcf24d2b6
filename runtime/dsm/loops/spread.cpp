#include "division.h"

namespace quern::runtime::dsm {

Needs needsOf(const Division & /*division*/, const Cuts & /*cuts*/, int64_t /*skipped*/) {
  return {};
}

} // namespace quern::runtime::dsm
