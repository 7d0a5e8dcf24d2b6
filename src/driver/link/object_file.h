// What Quern reads from and writes to ELF files.
//
// A marked object has a section `.quern`, which linkers drop, with the text
// `quern 1 KEY FINGERPRINT`. KEY names a snapshot in the cache. FINGERPRINT covers the object's
// code, data and symbols, so the mark is void once a tool has changed those.
#pragma once

#include "driver/support/system.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <set>

namespace quern::driver {

/// The value, or a Failure with LLVM's message.
template <typename T> T valueOf(llvm::Expected<T> expected) {
  if (!expected)
    throw Failure(llvm::toString(expected.takeError()));
  return std::move(*expected);
}

void markObject(const fs::path &path, const std::string &key);

/// The key in a valid mark.
std::optional<std::string> snapshotKey(llvm::MemoryBufferRef object);

struct Symbols {
  /// Every global symbol that the file defines or refers to.
  std::set<std::string> named;
  /// Those that no other object may define: neither weak nor common.
  std::set<std::string> defined;
};

/// For an object, with or without link-time optimization, or a shared library.
Symbols symbolsOf(llvm::MemoryBufferRef file);

bool isLinkedProgram(const std::string &path);

/// Identifies a linked program, also after it is moved or stripped.
std::string programKey(const fs::path &path);

} // namespace quern::driver
