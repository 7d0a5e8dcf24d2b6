#include "driver/support/cache.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace quern::driver {
namespace {

/// Changes with the layout of any entry.
constexpr const char *formatVersion = "v1";

std::vector<fs::path> candidateFolders() {
  if (std::string chosen = environment("QUERN_CACHE_DIR"); !chosen.empty())
    return {fs::absolute(chosen) / formatVersion};
  std::vector<fs::path> folders;
  if (llvm::SmallString<128> home; llvm::sys::path::cache_directory(home))
    folders.push_back(fs::absolute(home.str().str()) / "quern" / formatVersion);
  folders.emplace_back("/tmp/quern-cache-" + std::to_string(geteuid()) + "-" + formatVersion);
  return folders;
}

bool makePrivate(const fs::path &folder) {
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && chmod(folder.c_str(), S_IRWXU) == 0;
}

} // namespace

Cache::Cache() {
  std::vector<fs::path> folders = candidateFolders();
  auto usable = std::ranges::find_if(folders, makePrivate);
  if (usable == folders.end())
    throw Failure("cannot make the private cache folder " + folders.front().string());
  root = *usable;
}

/// LLVM prunes only the files with this prefix.
fs::path Cache::entry(const std::string &kind, const std::string &key) const {
  return root / ("llvmcache-" + kind + "-" + key);
}

std::optional<std::string> Cache::load(const std::string &kind, const std::string &key) const {
  fs::path path = entry(kind, key);
  auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer)
    return std::nullopt;
  auto [checksum, contents] = (*buffer)->getBuffer().split('\n');
  if (checksum != hashOf(contents))
    return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return contents.str();
}

void Cache::store(const std::string &kind, const std::string &key,
                  const std::string &contents) const {
  writeFile(entry(kind, key), hashOf(contents) + "\n" + contents);
}

void Cache::prune(std::chrono::seconds interval) const {
  std::string size = llvm::StringRef(environment("QUERN_CACHE_SIZE")).lower();
  auto policy = llvm::parseCachePruningPolicy("prune_after=0s:cache_size=0%:cache_size_bytes=" +
                                              (size.empty() ? "1g" : size));
  if (policy) {
    policy->Interval = interval;
    llvm::pruneCache(root.string(), *policy);
  } else {
    llvm::consumeError(policy.takeError());
    warn("QUERN_CACHE_SIZE=" + size + " is not a size such as 500m or 2g");
  }
}

} // namespace quern::driver
