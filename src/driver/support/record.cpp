#include "driver/support/record.h"

#include <llvm/ADT/StringRef.h>

namespace quern::driver {

std::string encodeRecord(const Words &fields) {
  std::string bytes;
  for (const std::string &field : fields)
    bytes.append(std::to_string(field.size())).append(":").append(field);
  return bytes;
}

Words decodeRecord(std::string_view bytes, std::optional<std::size_t> count) {
  Words fields;
  for (llvm::StringRef rest = bytes; !rest.empty();) {
    std::size_t size = 0;
    if (rest.consumeInteger(10, size) || !rest.consume_front(":") || size > rest.size())
      throw Failure("a stored record is damaged");
    fields.push_back(rest.take_front(size).str());
    rest = rest.drop_front(size);
  }
  if (count && fields.size() != *count)
    throw Failure("a stored record is damaged");
  return fields;
}

} // namespace quern::driver
