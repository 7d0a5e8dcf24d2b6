#include "plan/nests/processor.h"

#include "ir/hosts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <unistd.h>

namespace quern::plan {
namespace {

using Features = llvm::StringMap<bool>;

Features featuresOf(llvm::StringRef processor) {
  // Asking the processor is slow in a virtual machine.
  static const Features native = llvm::sys::getHostCPUFeatures();
  if (processor == "native")
    return native;
  llvm::SmallVector<llvm::StringRef> names;
  if (llvm::X86::parseArchX86(processor) != llvm::X86::CK_None)
    llvm::X86::getFeaturesForCPU(processor, names);
  Features features;
  for (const llvm::StringRef name : names)
    features[name] = true;
  return features;
}

/// A flag for one extension overrides -march, wherever it stands.
Features enabledBy(llvm::ArrayRef<llvm::StringRef> flags) {
  Features features;
  for (llvm::StringRef flag : flags)
    if (flag.consume_front("-march="))
      features = featuresOf(flag);
  for (llvm::StringRef flag : flags) {
    const bool isOn = !flag.consume_front("-mno-") && flag.consume_front("-m");
    if (!llvm::is_contained({"avx", "avx2", "fma", "avx512f", "avx512vl", "avx512dq", "avx512bw"},
                            flag))
      continue;
    features[flag] = isOn;
    llvm::X86::updateImpliedFeatures(flag, isOn, features);
  }
  return features;
}

/// Whether the flags ask for speed, and leave open on what.
bool leavesProcessorOpen(llvm::ArrayRef<llvm::StringRef> flags) {
  llvm::StringRef level;
  for (const llvm::StringRef flag : flags)
    if (flag.starts_with("-O"))
      level = flag;
    else if (flag.starts_with("-m") && !llvm::Regex("^-m(64$|tune=|cmodel=)").match(flag))
      return false;
  return llvm::is_contained({"-O2", "-O3", "-Ofast"}, level);
}

/// The sets that quern_vector_bytes tests for.
std::vector<std::string> widestExtensions() {
  const Features features = featuresOf("native");
  for (const std::vector<std::string> &names :
       {std::vector<std::string>{"avx512f", "avx512vl", "avx512dq", "avx512bw"}, {"avx2"}})
    if (llvm::all_of(names, [&](const std::string &name) { return features.lookup(name); }))
      return names;
  return {};
}

std::int64_t cacheBytes(int name, std::int64_t usual) {
  const std::int64_t bytes = sysconf(name);
  return bytes > 0 ? bytes : usual;
}

} // namespace

Processor processorOf(const ir::Source &source) {
  llvm::SmallVector<llvm::StringRef> flags;
  llvm::SplitString(source.codeFlags, flags);
  Processor target{.firstCache = cacheBytes(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
                   .secondCache = cacheBytes(_SC_LEVEL2_CACHE_SIZE, 512 << 10)};
  if (llvm::Triple(llvm::sys::getProcessTriple()).isX86()) {
    Features features = enabledBy(flags);
    if (leavesProcessorOpen(flags) && !ir::hasDialect(source, ir::FlangHost))
      target.extensions = widestExtensions();
    for (const std::string &name : target.extensions)
      features[name] = features["avx"] = true;
    target.vectorBytes = features.lookup("avx512f") ? 64 : features.lookup("avx") ? 32 : 16;
    target.vectorRegisters = features.lookup("avx512f") ? 32 : 16;
  } else {
    target.vectorRegisters = 32;
  }
  // Added C shares the user's file, and so its flags.
  target.allowsSimd =
      source.language != ir::Language::C || source.openmp ||
      llvm::is_contained(flags, "-fopenmp-simd") ||
      !llvm::Regex("^ *# *pragma +omp.*(simd|loop|declare|scan)", llvm::Regex::Newline)
           .match(source.text);
  return target;
}

} // namespace quern::plan
