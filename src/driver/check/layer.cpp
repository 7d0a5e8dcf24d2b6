#include "driver/check/layer.h"

#include <deque>

namespace quern::driver {
namespace {

/// What cannot be looked at counts as missing. The call itself will say why.
fs::file_status statusOf(const fs::path &path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored);
}

} // namespace

bool Layer::isExempt(const fs::path &path) const {
  return isWithin(path, exempt) || isWithin(path, "/proc") || isWithin(path, "/sys") ||
         (isWithin(path, "/dev") && !isWithin(path, "/dev/shm"));
}

bool Layer::isOwn(const fs::path &path) const {
  return own.contains(path) || (path.has_relative_path() && isOwn(path.parent_path()));
}

fs::path Layer::locate(const fs::path &path) const {
  return isOwn(path) ? folder / path.relative_path() : path;
}

/// A link may lie in either place, and lead to the other.
fs::path Layer::resolve(fs::path path, bool followsLink) const {
  constexpr int mostLinks = 40;
  if (isWithin(path, folder))
    path = path.native().substr(folder.native().size());
  std::deque<fs::path> rest(path.begin(), path.end());
  fs::path resolved = "/";
  for (int links = 0; !rest.empty();) {
    const fs::path name = rest.front();
    rest.pop_front();
    if (name.empty() || name == ".")
      continue;
    const fs::path next = name == ".." ? resolved.parent_path() : resolved / name;
    if (isExempt(next) || (rest.empty() && !followsLink) || !is_symlink(statusOf(locate(next)))) {
      resolved = next;
      continue;
    }
    if (++links > mostLinks)
      throw fs::filesystem_error("",
                                 std::make_error_code(std::errc::too_many_symbolic_link_levels));
    const fs::path target = fs::read_symlink(locate(next));
    rest.insert(rest.begin(), target.begin(), target.end());
  }
  return resolved;
}

void Layer::take(const fs::path &path, bool keepsContents) {
  if (isOwn(path))
    return;
  const fs::path copy = folder / path.relative_path();
  const fs::file_status status = statusOf(path);
  fs::create_directories(is_directory(status) ? copy : copy.parent_path());
  if (is_directory(status)) {
    for (const fs::path &entry : fs::directory_iterator(path))
      take(entry, keepsContents);
  } else if (is_symlink(status)) {
    fs::copy_symlink(path, copy);
  } else if (is_regular_file(status) && keepsContents) {
    fs::copy_file(path, copy);
  } else if (exists(status)) {
    writeFile(copy, "");
    fs::permissions(copy, status.permissions());
  }
  own.insert(path);
}

fs::path Layer::prepare(const fs::path &absolute, Use use, bool followsLink) {
  const fs::path path = resolve(absolute, followsLink);
  if (use == Use::Reads || isExempt(path) || isOwn(path))
    return locate(path);
  const fs::file_status status = statusOf(path);
  const bool isAffected = !exists(status) ? is_directory(statusOf(path.parent_path()))
                          : use == Use::Moves || use == Use::Removes
                              ? true
                              : use != Use::Creates && is_regular_file(status);
  if (isAffected)
    take(path, use == Use::Changes || use == Use::Moves);
  return locate(path);
}

std::set<fs::path> Layer::changedFiles() const {
  std::set<fs::path> paths = own;
  for (const fs::path &copy :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied))
    paths.insert("/" / copy.lexically_relative(folder));
  std::erase_if(paths, [&](const fs::path &path) {
    const bool was = is_regular_file(statusOf(path)), is = is_regular_file(statusOf(locate(path)));
    return was == is && (!is || readFile(path) == readFile(locate(path)));
  });
  return paths;
}

} // namespace quern::driver
