// From addresses in a program's file to its loops and procedures.
#pragma once

#include "driver/support/system.h"
#include "report/profile.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <map>

namespace quern::driver {

class Places {
public:
  Places(fs::path program, const std::vector<report::LoopSummary> &loops);

  /// The loop or region for which the procedure at this address was made, or else its symbol or
  /// address.
  std::string ofBody(std::uint64_t address);
  /// The line of an instruction with its procedure, or else only that. 0 stands for a library.
  std::string ofLine(std::uint64_t address);
  /// The static variable at this address.
  std::string ofData(std::uint64_t address);

  struct Code {
    /// Its procedure's symbol, or "" if there is none.
    std::string symbol;
    /// The loops around it, innermost first. Without line numbers, its procedure if that has loops.
    /// Their times are 0.
    std::vector<report::SequentialCost> within;
  };
  const Code &ofCode(std::uint64_t address);

private:
  llvm::DIInliningInfo lookUp(std::uint64_t address);
  std::vector<const report::LoopSummary *> loopsAround(const llvm::DILineInfo &frame) const;

  fs::path program;
  const std::vector<report::LoopSummary> &loops;
  /// By the last component of the path.
  llvm::StringMap<std::vector<const report::LoopSummary *>> loopsOfFile;
  llvm::symbolize::LLVMSymbolizer symbolizer;
  std::map<std::uint64_t, Code> known;
};

} // namespace quern::driver
