#include "driver/host/flang.h"

#include "driver/host/command.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Regex.h>

namespace quern::driver {

using llvm::StringRef;

bool isFlang(const std::string &compiler) {
  return isFile(compiler) && findHost(compiler).family == Family::Flang;
}

/// Flang needs no flag for these extensions, and knows fixed form by the file's suffix.
Words forItsCompiler(const Words &command) {
  if (!isFlang(command.front()))
    return command;
  Words words;
  for (const std::string &word : command)
    if (word.starts_with("f77") && words.back() == "-x")
      words.pop_back();
    else if (!matches(word, {"-ffree-line-length-*", "-fallow-argument-mismatch", "-std=legacy",
                             "-fcray-pointer", "-fdebug-prefix-map=*"}))
      words.push_back(word);
  return words;
}

std::optional<std::string> gnuSymbolFor(StringRef symbol) {
  if (!symbol.starts_with("_Q") || symbol.starts_with("_QM__fortran"))
    return std::nullopt;
  if (symbol.contains("EXdtX"))
    return "__vtab_" + symbol.str();
  static const llvm::Regex entity("^_QM([^A-Z]+)(S([^A-Z]+))*[EP]([^A-Z]+)$");
  llvm::SmallVector<StringRef> parts;
  if (!entity.match(symbol, &parts))
    return std::nullopt;
  return ("__" + parts[1] + (parts[3].empty() ? "" : ".") + parts[3] + "_MOD_" + parts[4]).str();
}

} // namespace quern::driver
