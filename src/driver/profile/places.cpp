#include "driver/profile/places.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace quern::driver {
namespace {

using llvm::StringRef;
using report::LoopSummary;

llvm::symbolize::LLVMSymbolizer::Options keepingSymbols() {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.Demangle = false;
  return options;
}

/// Drops what compilers add for a copy or a part of a procedure: `.constprop.0`, `.cold`.
StringRef symbolOf(const llvm::DILineInfo &frame) {
  return frame.FunctionName == llvm::DILineInfo::BadString
             ? ""
             : StringRef(frame.FunctionName).split('.').first;
}

StringRef outermostSymbol(const llvm::DIInliningInfo &frames) {
  const std::uint32_t count = frames.getNumberOfFrames();
  return count == 0 ? "" : symbolOf(frames.getFrame(count - 1));
}

bool isIn(const LoopSummary &loop, StringRef symbol) {
  // gfortran may inline the main program into `main`.
  return symbol == loop.symbol || (symbol == "main" && loop.symbol == "MAIN__");
}

/// How many last components two paths share. Debug information has other folders than the user's.
std::ptrdiff_t sharedEnding(StringRef a, StringRef b) {
  namespace path = llvm::sys::path;
  return std::distance(
      path::rbegin(a),
      std::mismatch(path::rbegin(a), path::rend(a), path::rbegin(b), path::rend(b)).first);
}

/// As the source has it, if it is Fortran's.
std::string plainName(StringRef symbol) {
  if (symbol == "MAIN__" || symbol == "__BLNK__")
    return symbol == "MAIN__" ? "the main program" : "blank COMMON";
  return (symbol.contains("_MOD_") ? symbol.split("_MOD_").second : symbol.rtrim('_')).str();
}

std::string describe(const llvm::DILineInfo &frame) {
  const std::string procedure =
      symbolOf(frame).empty() ? "unknown code" : plainName(symbolOf(frame));
  return frame.Line == 0 ? procedure
                         : llvm::sys::path::filename(frame.FileName).str() + ":" +
                               std::to_string(frame.Line) + " in " + procedure;
}

std::string nameOf(const LoopSummary &loop) {
  return loop.file + ":" + std::to_string(loop.line) + " in " + loop.procedure;
}

} // namespace

Places::Places(fs::path program, const std::vector<LoopSummary> &loops)
    : program(std::move(program)), loops(loops), symbolizer(keepingSymbols()) {
  for (const LoopSummary &loop : loops)
    loopsOfFile[llvm::sys::path::filename(loop.file)].push_back(&loop);
}

llvm::DIInliningInfo Places::lookUp(std::uint64_t address) {
  return llvm::expectedToOptional(symbolizer.symbolizeInlinedCode(program.string(), {address}))
      .value_or(llvm::DIInliningInfo());
}

std::string Places::ofBody(std::uint64_t address) {
  const llvm::DIInliningInfo frames = lookUp(address);
  const std::string symbol = outermostSymbol(frames).str();
  if (!symbol.empty() &&
      StringRef(frames.getFrame(frames.getNumberOfFrames() - 1).FunctionName).contains("._omp_fn."))
    return "region at " + describe(frames.getFrame(frames.getNumberOfFrames() - 1));
  std::string place = symbol.empty() ? "0x" + llvm::utohexstr(address, true) : symbol;
  std::size_t longest = 0;
  for (const LoopSummary &loop : loops)
    for (const std::string &stem : loop.stems)
      if (stem.size() > longest && StringRef(symbol).starts_with_insensitive(stem + "_")) {
        longest = stem.size();
        place = nameOf(loop);
      }
  return place;
}

std::string Places::ofLine(std::uint64_t address) {
  const llvm::DIInliningInfo frames = lookUp(address);
  if (address == 0 || frames.getNumberOfFrames() == 0)
    return "a library";
  if (outermostSymbol(frames).starts_with("_ZN5quern"))
    return "the runtime";
  // Without lines, the name of a procedure that Quern has made says less than its loop.
  return frames.getFrame(0).Line == 0 ? ofBody(address) : describe(frames.getFrame(0));
}

std::string Places::ofData(std::uint64_t address) {
  const std::string symbol =
      llvm::expectedToOptional(symbolizer.symbolizeData(program.string(), {address}))
          .value_or(llvm::DIGlobal())
          .Name;
  return symbol.empty() || symbol == llvm::DILineInfo::BadString
             ? "static data"
             : "'" + plainName(StringRef(symbol).split('.').first) + "'";
}

std::vector<const LoopSummary *> Places::loopsAround(const llvm::DILineInfo &frame) const {
  const auto candidates = loopsOfFile.lookup(llvm::sys::path::filename(frame.FileName));
  // Files may share a name, so the best match is chosen among all loops, wherever they stand.
  const auto match = [&](const LoopSummary *loop) {
    return std::pair(isIn(*loop, symbolOf(frame)), sharedEnding(loop->file, frame.FileName));
  };
  std::pair<bool, std::ptrdiff_t> best;
  for (const LoopSummary *loop : candidates)
    best = std::max(best, match(loop));
  const auto line = static_cast<int>(frame.Line);
  std::vector<const LoopSummary *> around;
  for (const LoopSummary *loop : llvm::reverse(candidates))
    if (loop->line <= line && line <= loop->lastLine && match(loop) == best)
      around.push_back(loop);
  return around;
}

const Places::Code &Places::ofCode(std::uint64_t address) {
  const auto [entry, isNew] = known.try_emplace(address);
  Code &code = entry->second;
  if (!isNew)
    return code;
  const llvm::DIInliningInfo frames = lookUp(address);
  code.symbol = outermostSymbol(frames);
  bool hasLines = false;
  for (std::uint32_t i = 0; i < frames.getNumberOfFrames(); ++i) {
    const llvm::DILineInfo &frame = frames.getFrame(i);
    hasLines |= frame.Line != 0 || frame.StartLine != 0;
    for (const LoopSummary *loop : loopsAround(frame))
      code.within.push_back({.place = nameOf(*loop), .loops = {*loop}, .isLoop = true});
  }
  if (hasLines)
    return code;
  std::vector<LoopSummary> own;
  llvm::copy_if(loops, std::back_inserter(own),
                [&](const LoopSummary &loop) { return isIn(loop, code.symbol); });
  if (!own.empty())
    code.within.push_back({.place = own.front().procedure, .loops = own});
  return code;
}

} // namespace quern::driver
