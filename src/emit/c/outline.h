// What added code must know of a preprocessed C file, found without parsing it.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <cstdint>

namespace quern::emit::c {

enum class Linkage : std::uint8_t { External, Internal, Typedef };

struct Outline {
  llvm::StringSet<> identifiers;
  /// The variables, functions and typedefs at file scope.
  llvm::StringMap<Linkage> declared;
  /// Outside system headers there is `long long`, which the IR cannot tell from `long`.
  bool hasLongLong = false;
};

Outline outlineOf(llvm::StringRef text);

bool isIdentifierCharacter(char c);

} // namespace quern::emit::c
