// Calls a kernel in the instruction set that the processor turns out to have.
#pragma once

#include "lower/threads/job.h"

namespace quern::lower {

/// Where the user's flags name no processor, the kernel gets a second copy for wider vectors, and
/// the statement chooses. Both give the same bits. The kernel must be complete.
ir::Stmt callKernel(const ir::Procedure &kernel, const std::vector<ir::ExprPtr> &arguments,
                    const Job &job);

} // namespace quern::lower
