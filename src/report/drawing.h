// Draws a graph of macrotasks.
#pragma once

#include <llvm/Support/JSON.h>

namespace quern::report {

/// An `svg` element for the "macrotasks" of the JSON report. A box links to `anchor` and its line.
std::string drawGraph(const llvm::json::Array &macrotasks, const std::string &anchor);

/// Bytes as the text of an element or the value of an attribute. Those that are not UTF-8 are
/// taken for Latin-1.
std::string escapeHtml(llvm::StringRef bytes);

} // namespace quern::report
