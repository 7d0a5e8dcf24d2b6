#include "driver/options.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace quern::driver {
namespace {

constexpr std::array<std::pair<llvm::StringRef, plan::FpMode>, 3> fpModes{{
    {"strict", plan::FpMode::Strict},
    {"reproducible", plan::FpMode::Reproducible},
    {"fast", plan::FpMode::Fast},
}};

constexpr std::array<std::pair<llvm::StringRef, plan::Target>, 3> targets{{
    {"openmp", plan::Target::Threads},
    {"mpi", plan::Target::Mpi},
    {"dsm", plan::Target::Dsm},
}};

constexpr std::array<std::pair<llvm::StringRef, plan::LaneMode>, 3> laneModes{{
    {"off", plan::LaneMode::Off},
    {"on", plan::LaneMode::On},
    {"always", plan::LaneMode::Always},
}};

plan::Target parseTarget(const std::string &value) {
  for (auto [name, target] : targets)
    if (name == value)
      return target;
  throw Failure("--target takes openmp, mpi or dsm, not '" + value + "'");
}

plan::FpMode parseFpMode(llvm::StringRef value) {
  for (auto [name, mode] : fpModes)
    if (name == value)
      return mode;
  throw Failure("--fp takes reproducible, strict or fast, not '" + value.str() + "'");
}

plan::LaneMode parseLaneMode(llvm::StringRef value) {
  for (auto [name, mode] : laneModes)
    if (name == value)
      return mode;
  throw Failure("--lanes takes on, off or always, not '" + value.str() + "'");
}

bool parseBarrier(llvm::StringRef value) {
  if (value != "counter" && value != "flags")
    throw Failure("--barrier takes counter or flags, not '" + value.str() + "'");
  return value == "flags";
}

bool parseSwitch(llvm::StringRef name, llvm::StringRef value) {
  if (value != "on" && value != "off")
    throw Failure(name.str() + " takes on or off, not '" + value.str() + "'");
  return value == "on";
}

std::int64_t parseMinWork(llvm::StringRef value) {
  std::int64_t work = 0;
  if (value.getAsInteger(10, work) || work < 0)
    throw Failure("--min-work takes a whole number from 0 up, not '" + value.str() + "'");
  return work;
}

} // namespace

bool parseOption(const std::string &word, plan::Options &options) {
  auto [name, value] = llvm::StringRef(word).split('=');
  if (name != "--target" && name != "--fp" && name != "--min-work" && name != "--barrier" &&
      name != "--localize" && name != "--lockstep" && name != "--lanes")
    return false;
  if (value.empty())
    throw Failure(name.str() + " needs a value, as in " + name.str() + "=VALUE");
  if (name == "--target")
    options.target = parseTarget(value.str());
  else if (name == "--barrier")
    options.joinsByFlags = parseBarrier(value);
  else if (name == "--fp")
    options.fp = parseFpMode(value);
  else if (name == "--localize")
    options.localizes = parseSwitch(name, value);
  else if (name == "--lockstep")
    options.usesLockstep = parseSwitch(name, value);
  else if (name == "--lanes")
    options.lanes = parseLaneMode(value);
  else
    options.minWork = parseMinWork(value);
  return true;
}

plan::Options parseOptions(const Words &words, plan::Options options) {
  for (const std::string &word : words)
    if (!parseOption(word, options))
      throw Failure("unknown option '" + word + "'");
  return options;
}

plan::Options optionsFromEnvironment() {
  std::string text = environment("QUERN_FLAGS");
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  try {
    return parseOptions(Words(words.begin(), words.end()));
  } catch (const Failure &failure) {
    throw Failure(std::string("QUERN_FLAGS: ") + failure.what());
  }
}

Words spell(const plan::Options &options) {
  Words words;
  for (auto [name, target] : targets)
    if (options.target == target)
      words.push_back("--target=" + name.str());
  for (auto [name, mode] : fpModes)
    if (options.fp == mode)
      words.push_back("--fp=" + name.str());
  if (options.minWork)
    words.push_back("--min-work=" + std::to_string(*options.minWork));
  if (options.joinsByFlags)
    words.emplace_back(*options.joinsByFlags ? "--barrier=flags" : "--barrier=counter");
  if (options.localizes)
    words.emplace_back(*options.localizes ? "--localize=on" : "--localize=off");
  if (options.usesLockstep)
    words.emplace_back(*options.usesLockstep ? "--lockstep=on" : "--lockstep=off");
  for (auto [name, mode] : laneModes)
    if (options.lanes == mode)
      words.push_back("--lanes=" + name.str());
  return words;
}

} // namespace quern::driver
