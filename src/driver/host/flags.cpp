#include "driver/host/flags.h"

#include "ir/hosts.h"

#include <llvm/ADT/StringExtras.h>

#include <limits>

namespace quern::driver {
namespace {

bool isPreprocessorFlag(llvm::StringRef flag) {
  return matches(flag, {"-I*",
                        "-J*",
                        "-D*",
                        "-U*",
                        "-A*",
                        "-i*",
                        "-cpp",
                        "-nocpp",
                        "-undef",
                        "-P",
                        "-C",
                        "-CC",
                        "-H",
                        "-nostdinc",
                        "-traditional*",
                        "-Wp,*",
                        "-Xpreprocessor",
                        "-fpreprocessed",
                        "-fintrinsic-modules-path=*",
                        "-fworking-directory"});
}

bool isDiagnosticFlag(llvm::StringRef flag) {
  return !flag.starts_with("-Wa,") &&
         matches(flag, {"-W*", "-w", "-pedantic*", "--pedantic*", "-std=*", "--std=*", "-ansi",
                        "-fmax-errors=*", "-fdiagnostics-*", "-fno-diagnostics-*",
                        "-fmessage-length=*", "-fmax-identifier-length=*",
                        "-fallow-argument-mismatch", "-fno-allow-argument-mismatch"});
}

bool isFormFlag(llvm::StringRef flag) {
  return matches(flag, {"-ffixed-form", "-ffree-form", "-ffixed-line-length-*",
                        "-ffree-line-length-*", "-fd-lines-as-*"});
}

bool isCStandard(llvm::StringRef flag) {
  if (flag.starts_with("--"))
    flag = flag.drop_front();
  return !flag.contains("++") && flag != "-std=gnu" &&
         matches(flag, {"-ansi", "-std=c*", "-std=gnu*", "-std=iso*"});
}

bool isUnmodelledInC(llvm::StringRef flag) {
  bool arithmetic =
      matches(flag, {"-ftrapv", "-fsingle-precision-constant", "-mlong-double-128", "-mno-sse",
                     "-mno-sse2", "-mgeneral-regs-only", "-msoft-float"}) ||
      (flag.starts_with("-mfpmath=") && flag != "-mfpmath=sse");
  bool layout = matches(flag, {"-funsigned-bitfields", "-fno-signed-bitfields", "-mms-bitfields",
                               "-fsso-struct=*", "-fplan9-extensions", "-fpcc-struct-return"});
  bool text = matches(flag, {"-finput-charset=*", "-fexec-charset=*", "-fwide-exec-charset=*"}) &&
              !flag.ends_with_insensitive("=utf-8");
  // These sanitizers would misjudge what the runtime, which they do not see, does.
  bool checks =
      flag.starts_with("-fsanitize=") && (flag.contains("thread") || flag.contains("memory"));
  return arithmetic || layout || text || checks ||
         matches(flag, {"-ffreestanding", "-fprofile-instr-generate*", "-fdirectives-only"});
}

/// A profile fits only the text that it was made for, and a translated file is not a whole program.
bool fitsOnlyTheOriginal(llvm::StringRef flag) {
  return matches(flag, {"-fprofile-use*", "-fbranch-probabilities", "-fauto-profile*",
                        "-fwhole-program", "-pipe"});
}

Words codeAndDebugFlags(const Words &flags) {
  return selectFlags(compileFlags(flags), [](llvm::StringRef flag) {
    return !isPreprocessorFlag(flag) && !isDiagnosticFlag(flag) && !isFormFlag(flag) &&
           !fitsOnlyTheOriginal(flag);
  });
}

/// The last of these flags to be given, or "".
std::string lastOf(const Words &flags, std::initializer_list<llvm::StringRef> patterns) {
  Words given = selectFlags(flags, [&](llvm::StringRef flag) { return matches(flag, patterns); });
  return given.empty() ? "" : given.back();
}

/// The state of a switch that is given as -fNAME or -fno-NAME.
bool isOn(const Words &flags, const std::string &name, bool byDefault = false) {
  std::string last = lastOf(flags, {"-f" + name, "-fno-" + name});
  return last.empty() ? byDefault : last == "-f" + name;
}

/// The last value given after the prefix, in which `none` is 0.
std::optional<std::int64_t> lastNumber(const Words &flags, llvm::StringRef prefix) {
  Words values = flagValues(flags, prefix);
  if (values.empty())
    return std::nullopt;
  std::int64_t number = 0;
  return llvm::to_integer(values.back(), number, 10) ? number : 0;
}

bool isFixedForm(const InputFile &input, const Words &flags) {
  if (std::string form = lastOf(flags, {"-ffixed-form", "-ffree-form"}); !form.empty())
    return form == "-ffixed-form";
  std::string suffix = llvm::StringRef(fs::path(input.path).extension()).lower();
  return input.language.starts_with("f77") || matches(suffix, {".f", ".for", ".ftn", ".fpp"});
}

ir::DefaultKinds defaultKinds(const Words &flags) {
  ir::DefaultKinds kinds;
  if (isOn(flags, "default-integer-8"))
    kinds.integer = 8;
  if (isOn(flags, "default-real-8")) {
    kinds.real = 8;
    kinds.doublePrecision = isOn(flags, "default-double-8") ? 8 : 16;
  }
  return kinds;
}

/// Each of these flags overrides those below it, in whatever order they come.
std::int64_t stackVariableLimit(const Words &flags) {
  constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
  if (!isOn(flags, "automatic", true))
    return -1;
  if (isOn(flags, "recursive"))
    return unlimited;
  if (auto limit = lastNumber(flags, "-fmax-stack-var-size="))
    return *limit;
  return isOn(flags, "openmp") ? unlimited : ir::Source{}.stackVariableLimit;
}

bool wrapsIntegers(const Words &flags) {
  return matches(
      lastOf(flags, {"-fwrapv", "-fno-wrapv", "-fstrict-overflow", "-fno-strict-overflow"}),
      {"-fwrapv", "-fno-strict-overflow"});
}

bool hasCheck(const Words &flags, const std::string &name) {
  bool checks = name == "bounds" && isOn(flags, "bounds-check");
  for (const std::string &list : flagValues(flags, "-fcheck="))
    for (llvm::StringRef check : llvm::split(list, ','))
      if (matches(check, {"all", name, "no-all", "no-" + name}))
        checks = !check.starts_with("no-");
  return checks;
}

} // namespace

bool isLinkerFlag(llvm::StringRef flag) {
  return matches(flag, {"-l*", "-L*", "-Wl,*", "-Xlinker", "-u", "-e", "-z", "-T*", "-s", "-r",
                        "-static*", "-shared*", "-rdynamic", "-pie", "-no-pie", "-nostdlib",
                        "-nostartfiles", "-nodefaultlibs", "-fuse-ld=*"});
}

bool writesSideFiles(llvm::StringRef flag) {
  return matches(flag, {"-M*", "-Wp,-M*", "-Wa,-a*", "-save-temps*", "--save-temps", "-dump*",
                        "-aux-info", "-fdump-*", "-fopt-info*", "-fstack-usage",
                        "-fcallgraph-info*", "-fsave-optimization-record", "-gsplit-dwarf",
                        "--coverage", "-coverage", "-ftest-coverage", "-fprofile-*"});
}

Words compileFlags(const Words &flags) {
  return selectFlags(flags, [](llvm::StringRef flag) {
    return !isLinkerFlag(flag) && !writesSideFiles(flag) &&
           !matches(flag, {"-v", "--verbose", "-time*", "-Q", "-ftime-report"});
  });
}

std::optional<std::string> unmodelledFlag(const InputFile &input, const Words &flags) {
  Words found = selectFlags(flags, [&](llvm::StringRef flag) {
    bool names = matches(flag, {"-fno-underscoring", "-fsecond-underscore", "-fleading-underscore",
                                "-ff2c", "-fmodule-private"});
    bool layout =
        matches(flag, {"-fno-align-commons", "-fpack-derived", "-fpack-struct*", "-fshort-enums",
                       "-m16", "-m32", "-mx32", "-mabi=ms", "-mlong-double-64", "-fsplit-stack"});
    bool kinds = matches(flag, {"-freal-4-real-*", "-freal-8-real-*", "-finteger-4-integer-8",
                                "-fdefault-real-10", "-fdefault-real-16"});
    bool language =
        matches(flag, {"-fd-lines-as-code", "-falternative-parameter-statement", "-flarge-sizes",
                       "-fno-pad-source", "-fopenacc", "-fcoarray=single", "-fcoarray=lib"});
    // Counts are tied to the object's own path and text, so a recompiled file would lose them.
    bool counts =
        matches(flag, {"--coverage", "-coverage", "-fprofile-arcs", "-fprofile-generate*"});
    return names || layout || kinds || language || counts || (input.isC() && isUnmodelledInC(flag));
  });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<std::string> shadowedDecIntrinsic(const Words &flags, const Words &symbols) {
  constexpr llvm::StringLiteral names =
      "babs iiabs jiabs kiabs bbtest bitest bjtest bktest biand iiand jiand kiand bbclr iibclr "
      "jibclr kibclr bbits iibits jibits kibits bbset iibset jibset kibset bieor iieor jieor kieor "
      "bior iior jior kior bshft iishft jishft kishft bshftc iishftc jishftc kishftc bmod imod "
      "jmod kmod bnot inot jnot knot floati floatj floatk bmvbits imvbits jmvbits kmvbits";
  if (hasFlag(flags, {"-fdec", "-fdec-intrinsic-ints"}))
    for (const llvm::StringRef name : llvm::split(names, ' '))
      if (llvm::is_contained(symbols, name.str() + "_"))
        return name.upper();
  return std::nullopt;
}

bool isDialectFlag(llvm::StringRef flag) {
  return isCStandard(flag) ||
         matches(flag,
                 {"-fsigned-char", "-funsigned-char", "-fno-signed-char", "-fno-unsigned-char",
                  "-fwrapv", "-fno-wrapv", "-fno-strict-overflow", "-fgnu89-inline",
                  "-fno-gnu89-inline", "-fms-extensions", "-fshort-wchar", "-fno-builtin*",
                  "-fmath-errno", "-fno-math-errno", "-fcommon", "-fno-common", "-fno-asm"});
}

std::optional<std::string> strictStandard(const Words &flags) {
  std::string standard = lastOf(flags, {"-std=*", "--std=*"});
  return llvm::StringRef(standard).contains("=f") ? std::optional(standard) : std::nullopt;
}

bool isPreprocessed(const InputFile &input, const Words &flags) {
  if (isOn(flags, "preprocessed"))
    return false;
  std::string choice = lastOf(flags, {"-cpp", "-nocpp"});
  return choice.empty() ? input.language.ends_with("-cpp-input") : choice == "-cpp";
}

int freeFormColumns(const Words &flags) {
  return static_cast<int>(lastNumber(flags, "-ffree-line-length-").value_or(132));
}

ir::Source describeSource(const InputFile &input, const Words &flags) {
  Words code = selectFlags(codeAndDebugFlags(flags), [](llvm::StringRef flag) {
    return !matches(flag, {"-g*", "-fdebug-prefix-map=*", "-ffile-prefix-map=*"});
  });
  // An ISO standard keeps GCC from fusing multiplications with additions.
  if (input.isC())
    code = code + selectFlags(flags, isCStandard);
  return {
      .path = input.path == "-" ? "<stdin>" : input.path,
      .fixedForm = isFixedForm(input, flags),
      .fixedColumns = static_cast<int>(lastNumber(flags, "-ffixed-line-length-").value_or(72)),
      .kinds = defaultKinds(flags),
      .stackVariableLimit = stackVariableLimit(flags),
      .openmp = isOn(flags, "openmp"),
      .fastMath = isOn(flags, "fast-math", lastOf(flags, {"-O*"}) == "-Ofast"),
      .backslashEscapes = isOn(flags, "backslash"),
      .wrapsIntegers = wrapsIntegers(flags),
      .reentrant =
          !hasCheck(flags, "recursion") && !hasFlag(flags, {"-p", "-pg", "-finstrument-func*"}),
      .codeFlags = llvm::join(code, " "),
      .language = input.isC() ? ir::Language::C : ir::Language::Fortran,
      .dialect = input.isC()                 ? selectFlags(flags, isDialectFlag)
                 : hasCheck(flags, "bounds") ? Words{ir::ChecksBounds}
                                             : Words(),
  };
}

std::vector<fs::path> includeFolders(const InputFile &input, const Words &flags) {
  std::vector<fs::path> folders{fs::path(input.path).parent_path()};
  for (llvm::StringRef prefix : {"-I", "-fintrinsic-modules-path=", "-J"})
    for (const std::string &folder : flagValues(flags, prefix))
      folders.emplace_back(folder);
  return folders;
}

Words withAbsoluteFolders(const Words &flags, const fs::path &folder) {
  Words result;
  for (llvm::StringRef flag : flags) {
    std::string prefix;
    for (const llvm::StringRef own :
         {"-I", "-J", "-isystem", "-iquote", "-idirafter", "-fintrinsic-modules-path="})
      if (prefix.empty() && flag.consume_front(own))
        prefix = own == "-J" ? "-I" : own;
    const bool isIncluded = !result.empty() && matches(result.back(), {"-include", "-imacros"}) &&
                            isFile(folder / flag.str());
    result.push_back(prefix.empty() && !isIncluded ? flag.str()
                                                   : prefix + (folder / flag.str()).string());
  }
  return result;
}

Words rewrittenFlags(const ir::Source &source, const Words &flags) {
  Words result = codeAndDebugFlags(flags);
  // Newer compilers take old C only with these warnings turned off.
  if (source.language == ir::Language::C)
    return result + selectFlags(flags, [](llvm::StringRef flag) {
             return isCStandard(flag) || flag.starts_with("-Wno-");
           });
  std::string standard = lastOf(flags, {"-std=*", "--std=*"});
  if (standard.ends_with("=legacy"))
    result.push_back(standard);
  if (standard.ends_with("=f95") && !isOn(flags, "realloc-lhs"))
    result.emplace_back("-fno-realloc-lhs");
  if (!source.fixedForm)
    result = result + Words{"-ffree-form", "-ffree-line-length-none"};
  else
    result = result + selectFlags(flags, [](auto flag) { return flag.starts_with("-fd-lines-"); }) +
             Words{"-ffixed-form", "-ffixed-line-length-" + std::to_string(source.fixedColumns)};
  return result + Words{"-fallow-argument-mismatch"};
}

Words addedFlags(const Words &flags) {
  return selectFlags(codeAndDebugFlags(flags),
                     [](llvm::StringRef flag) {
                       return !matches(flag, {"-fno-automatic", "-fmax-stack-var-size=*",
                                              "-fimplicit-none", "-fbackslash"});
                     }) +
         Words{"-std=legacy", "-fallow-argument-mismatch", "-ffree-line-length-none"};
}

Words threadLinkFlags(const Words &flags) {
  Words result{"-pthread", "-lm"};
  // Once there are threads, libgfortran calls these through weak references, which do not pull
  // them out of a static libc.
  if (hasFlag(flags, {"-static", "--static", "-static-pie"}))
    for (const char *name :
         {"cond_broadcast", "cond_destroy", "cond_init", "cond_wait", "create", "getspecific",
          "join", "key_create", "key_delete", "mutex_destroy", "mutex_init", "mutex_lock",
          "mutex_trylock", "mutex_unlock", "once", "self", "setspecific"})
      result.push_back(std::string("-Wl,-u,pthread_") + name);
  return result;
}

} // namespace quern::driver
