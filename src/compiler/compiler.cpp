#include "compiler/compiler.h"

namespace quern::compiler {

Translations translate(const Input &) { return {}; }
Explanation explain(const Input &, ReportFormat) { return {}; }

} // namespace quern::compiler
