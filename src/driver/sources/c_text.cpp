#include "driver/sources/c_text.h"

#include "ir/line_marker.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::driver {

using llvm::StringRef;

bool mentionsLoop(StringRef text) {
  auto isWordPart = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  // The expansion of a system header's macro is marked like the header, but has the user's file.
  std::string usersFile;
  bool isUsers = true;
  for (StringRef line : ir::linesOf(text)) {
    if (auto marker = ir::parseMarker(line)) {
      if (!marker->isSystem)
        usersFile = marker->file;
      isUsers = marker->file == usersFile;
      continue;
    }
    while (isUsers && !line.empty()) {
      line = line.drop_until(isWordPart);
      StringRef word = line.take_while(isWordPart);
      line = line.drop_front(word.size());
      StringRef rest = text.substr(line.begin() - text.begin()).ltrim();
      if ((word == "for" || word == "while") && rest.starts_with("(") && !rest.starts_with("(0)"))
        return true;
    }
  }
  return false;
}

} // namespace quern::driver
