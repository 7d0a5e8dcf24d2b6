#include "driver/host/command.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <algorithm>
#include <cstring>

namespace quern::driver {
namespace {

bool takesJoinableValue(llvm::StringRef flag) {
  return matches(flag, {"-o", "-x", "-I", "-J", "-D", "-U", "-L", "-l", "-B", "-MF", "-MT", "-MQ",
                        "-isystem", "-iquote", "-idirafter"});
}

bool takesValueAfterEquals(llvm::StringRef flag) {
  return matches(flag,
                 {"--param", "--sysroot", "--output", "--language", "-fintrinsic-modules-path"});
}

bool takesSeparateValue(llvm::StringRef flag) {
  return matches(flag, {"-Xlinker",     "-Xassembler",  "-Xpreprocessor",
                        "-Xclang",      "-mllvm",       "-target",
                        "-include",     "-imacros",     "-iprefix",
                        "-iwithprefix", "-isysroot",    "-iwithprefixbefore",
                        "-imultilib",   "-dumpbase",    "-dumpbase-ext",
                        "-dumpdir",     "-aux-info",    "-wrapper",
                        "-specs",       "-u",           "-e",
                        "-z",           "-T",           "-A",
                        "-MJ",          "-include-pch", "-arch"});
}

bool makesNoCode(llvm::StringRef flag) {
  return matches(flag, {"-E",
                        "-S",
                        "-M",
                        "-MM",
                        "-fsyntax-only",
                        "--version",
                        "--help*",
                        "--target-help",
                        "-###",
                        "-print-*",
                        "--print-*",
                        "-dumpversion",
                        "-dumpfullversion",
                        "-dumpmachine",
                        "-dumpspecs",
                        "-cc1*",
                        "--preprocess",
                        "--assemble",
                        "--precompile",
                        "--analyze",
                        "-emit-llvm",
                        "-emit-ast"});
}

std::string languageOfSuffix(const std::string &suffix, const Host &host) {
  const bool takesCForCxx = llvm::StringRef(fs::path(host.path).filename()).contains("++");
  if (matches(suffix, {".f", ".for", ".ftn"}))
    return "f77";
  if (matches(suffix, {".F", ".FOR", ".FTN", ".fpp", ".FPP"}))
    return "f77-cpp-input";
  if (matches(suffix, {".f90", ".f95", ".f03", ".f08"}))
    return "f95";
  if (matches(suffix, {".F90", ".F95", ".F03", ".F08"}))
    return "f95-cpp-input";
  if (suffix == ".c")
    return takesCForCxx ? "c++" : "c";
  if (suffix == ".i")
    return takesCForCxx ? "c++-cpp-output" : "cpp-output";
  if (matches(suffix, {".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"}))
    return "c++";
  if (suffix == ".ii")
    return "c++-cpp-output";
  if (suffix == ".s")
    return "assembler";
  if (matches(suffix, {".S", ".sx"}))
    return "assembler-with-cpp";
  if (matches(suffix, {".h", ".hh", ".H", ".hp", ".hxx", ".hpp", ".HPP", ".h++", ".tcc"}))
    return "c-header";
  return "";
}

/// Words that cannot be expanded stay as they are, for the host compiler to complain of.
Words expandResponseFiles(const Words &words) {
  llvm::SmallVector<const char *> expanded;
  for (const std::string &word : words)
    expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator allocator;
  llvm::cl::ExpansionContext context(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::errorToBool(context.expandResponseFiles(expanded)))
    return words;
  return {expanded.begin(), expanded.end()};
}

Stage stageOf(const Command &command, bool compileOnly) {
  auto isHeader = [](const InputFile &input) { return input.language.ends_with("header"); };
  if (!selectFlags(command.flags, makesNoCode).empty() ||
      std::ranges::any_of(command.inputs, isHeader))
    return Stage::Other;
  if (compileOnly)
    return Stage::Compile;
  bool links = !command.inputs.empty() || hasFlag(command.flags, {"-l*", "-Wl,*", "-Xlinker"});
  return links ? Stage::Link : Stage::Other;
}

} // namespace

Command parseCommand(const Host &host, const Words &words) {
  Command command{.host = host, .original = Words{host.path} + words};
  Words expanded = expandResponseFiles(words);
  std::string language = "none";
  bool compileOnly = false;
  auto addFlag = [&](const std::string &word) {
    command.arguments.push_back(word);
    command.flags.push_back(word);
  };
  for (std::size_t i = 0; i < expanded.size(); ++i) {
    std::string word = expanded[i];
    // Flang takes either.
    if (word.starts_with("-module-dir"))
      word.replace(0, std::strlen("-module-dir"), "-J");
    if (takesJoinableValue(word) || takesValueAfterEquals(word) || takesSeparateValue(word)) {
      ++i;
      if (i == expanded.size() || expanded[i].empty())
        return command;
      if (takesSeparateValue(word)) {
        addFlag(word);
        addFlag(expanded[i]);
        continue;
      }
      word += (takesValueAfterEquals(word) ? "=" : "") + expanded[i];
    }
    llvm::StringRef rest = word;
    if (word == "-" || !word.starts_with('-')) {
      command.inputs.push_back(
          {word, language == "none" ? languageOfSuffix(fs::path(word).extension(), host) : language,
           command.arguments.size()});
      command.arguments.push_back(word);
    } else if (rest.consume_front("-o") || rest.consume_front("--output=")) {
      command.output = rest;
    } else if (rest.consume_front("-x") || rest.consume_front("--language=")) {
      language = rest;
    } else if (word == "-c" || word == "--compile") {
      compileOnly = true;
    } else {
      addFlag(word);
    }
  }
  command.stage = stageOf(command, compileOnly);
  return command;
}

Words selectFlags(const Words &flags, llvm::function_ref<bool(llvm::StringRef)> keep) {
  Words kept;
  for (auto flag = flags.begin(); flag != flags.end();) {
    auto next = flag + (takesSeparateValue(*flag) && flag + 1 != flags.end() ? 2 : 1);
    if (keep(*flag))
      kept.insert(kept.end(), flag, next);
    flag = next;
  }
  return kept;
}

Words flagValues(const Words &flags, llvm::StringRef prefix) {
  Words values;
  for (llvm::StringRef flag :
       selectFlags(flags, [&](llvm::StringRef flag) { return flag.starts_with(prefix); }))
    if (flag.consume_front(prefix))
      values.push_back(flag.str());
  return values;
}

bool matches(llvm::StringRef word, std::initializer_list<llvm::StringRef> patterns) {
  return std::ranges::any_of(patterns, [&](llvm::StringRef pattern) {
    return pattern.consume_back("*") ? word.starts_with(pattern) : word == pattern;
  });
}

bool hasFlag(const Words &flags, std::initializer_list<llvm::StringRef> patterns) {
  return !selectFlags(flags, [&](llvm::StringRef flag) { return matches(flag, patterns); }).empty();
}

} // namespace quern::driver
