// A source file as the host compiler saw it, with the flags that decide what it means.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace quern::ir {

/// Sizes in bytes of the types that are declared without a kind.
struct DefaultKinds {
  int integer = 4;
  int real = 4;
  int doublePrecision = 8;
};

enum class Language : std::uint8_t { Fortran, C };

struct Source {
  /// The name that the user gave, for messages and reports.
  std::string path;
  /// Self-contained text: preprocessed by the host compiler if it would do so, with INCLUDE lines
  /// expanded. Line markers (`# 12 "file"`) lead back to the user's files.
  std::string text;
  bool fixedForm = false;
  /// The last significant column of fixed form, or 0 for no limit.
  int fixedColumns = 72;
  DefaultKinds kinds;
  /// Local variables larger than this are static, except in recursive procedures. It is -1 when
  /// all are (`-fno-automatic`), and the largest value when none is (`-frecursive`, `-fopenmp`).
  std::int64_t stackVariableLimit = 65536;
  bool openmp = false;
  bool fastMath = false;
  bool backslashEscapes = false;
  /// Signed arithmetic wraps round (`-fwrapv`).
  bool wrapsIntegers = false;
  /// False when the host compiler adds static state to each procedure (`-fcheck=recursion`).
  bool reentrant = true;
  /// The flags that shape machine code. Code is copied only between files that agree on them.
  std::string codeFlags;
  Language language = Language::Fortran;
  /// It only says what a library's routines read and write, and is never compiled. A dummy of its
  /// that is a 1-byte integer holds the first letter of a string, in upper case, or else is 0 for
  /// a number that is 0, where those are constants.
  bool isModel = false;
  /// For C, the flags that change what the preprocessed text means: -std=, -funsigned-char,
  /// -fwrapv.
  std::vector<std::string> dialect;
  /// The symbols that its object file defines or refers to, if they are known.
  std::vector<std::string> symbols;
};

/// A line in one of the user's files. Line 0 marks code that Quern made.
struct Location {
  const std::string *file = nullptr;
  int line = 0;
};

} // namespace quern::ir
