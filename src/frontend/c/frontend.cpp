#include "frontend/c/frontend.h"

#include "frontend/c/file.h"
#include "ir/part.h"

#include <llvm/Support/thread.h>

namespace quern::frontend {

std::vector<Unreadable> readC(const std::vector<ir::Source> &sources, ir::Program &program,
                              llvm::function_ref<void(const std::vector<Unreadable> &)> link) {
  // Parsing and translating both recurse on the depth of an expression.
  constexpr unsigned StackBytes = 1U << 30U;
  std::vector<Unreadable> unreadable;
  llvm::thread(std::optional(StackBytes), [&] {
    c::Linker linker(program);
    for (const ir::Source &source : sources) {
      if (source.language != ir::Language::C)
        continue;
      const ir::Part part(source.path);
      if (part.isLeftOut) {
        unreadable.push_back({&source, ir::LeftOut});
        continue;
      }
      const c::ParsedFile file(source);
      std::string cause =
          file.failure().empty() ? c::translateFile(file, source, linker) : file.failure();
      if (!cause.empty())
        unreadable.push_back({&source, std::move(cause)});
    }
    linker.finish();
    if (link)
      link(unreadable);
    linker.settleOrder();
  }).join();
  return unreadable;
}

} // namespace quern::frontend
