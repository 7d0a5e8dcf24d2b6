#include "frontend/fortran/intrinsic_modules.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace quern::frontend {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

constexpr unsigned ChecksumDigits = 16;

/// The FNV-1a hash, by which Flang checks all that follows the first line of a module file.
std::uint64_t checksumOf(StringRef text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text.bytes())
    hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

std::string withGnuKinds(StringRef text) {
  std::string result;
  bool takesSimpleLock = false;
  while (!text.empty()) {
    StringRef line;
    std::tie(line, text) = text.split('\n');
    // It has the checksum of the module that is needed.
    if (line.starts_with("!need$") && line.ends_with("omp_lib_kinds"))
      continue;
    if (line.ends_with("::omp_lock_kind=8_4"))
      line = "integer(4),parameter::omp_lock_kind=4_4";
    else if (line.ends_with("::omp_depend_kind=8_4"))
      line = "integer(4),parameter::omp_depend_kind=16_4";
    else if (takesSimpleLock && line == "integer(8)::svar")
      line = "integer(4)::svar";
    if (line.starts_with("subroutine ") || line.starts_with("function "))
      takesSimpleLock = line.contains("_lock") && !line.contains("_nest_");
    result += line;
    result += '\n';
  }
  return result;
}

std::error_code copyWithGnuKinds(const std::string &from, const std::string &to) {
  const auto file = llvm::MemoryBuffer::getFile(from);
  if (!file)
    return file.getError();
  const auto [header, rest] = (*file)->getBuffer().split('\n');
  const std::string text = withGnuKinds(rest);
  std::error_code error;
  llvm::raw_fd_ostream out(to, error);
  if (error)
    return error;
  out << header.drop_back(ChecksumDigits)
      << llvm::format_hex_no_prefix(checksumOf(text), ChecksumDigits) << '\n'
      << text;
  out.close();
  error = out.error();
  out.clear_error();
  return error;
}

} // namespace

void provideIntrinsicModules(const std::string &folder, const std::string &suffix) {
  std::error_code error = fs::create_directory(folder);
  for (fs::directory_iterator entry(QUERN_INTRINSIC_MODULES, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string &path = entry->path();
    if (llvm::sys::path::extension(path) != ".mod")
      continue;
    const StringRef name = llvm::sys::path::stem(path);
    const std::string copy = (folder + "/" + name + suffix).str();
    error =
        name.starts_with("omp_lib") ? copyWithGnuKinds(path, copy) : fs::create_link(path, copy);
  }
}

} // namespace quern::frontend
