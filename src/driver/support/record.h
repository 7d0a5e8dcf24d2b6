// The encoding of everything that Quern stores: a list of byte strings, each written as its length
// in decimal, a colon and its bytes. Records nest, and a field need not be valid UTF-8.
#pragma once

#include "driver/support/system.h"

namespace quern::driver {

std::string encodeRecord(const Words &fields);

/// Fails if the bytes are not a record, or if it has not `count` fields.
Words decodeRecord(std::string_view bytes, std::optional<std::size_t> count = std::nullopt);

} // namespace quern::driver
