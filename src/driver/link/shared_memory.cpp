#include "driver/link/shared_memory.h"

#include "driver/link/library_calls.h"
#include "driver/link/object_file.h"
#include "dsm/library/manners.h"

#include <llvm/Object/ELFObjectFile.h>

namespace quern::driver {
namespace {

using llvm::StringRef;

constexpr const char *runtimeLibrary = "lib/libquern_dsm.a";
constexpr const char *fitForPages = "-Wl,--defsym=quern_dsm_is_fit_for_pages=1";

/// What a linked program takes from shared libraries.
struct Imports {
  bool isForX86 = false;
  Words libraries;
  std::set<std::string> functions;
};

Imports importsOf(llvm::MemoryBufferRef program) {
  using namespace llvm::object;
  const auto opened = valueOf(ObjectFile::createObjectFile(program));
  const auto *elf = llvm::dyn_cast<ELF64LEObjectFile>(opened.get());
  if (elf == nullptr || elf->getArch() != llvm::Triple::x86_64)
    return {};
  Imports imports{true};
  for (const ELFSymbolRef symbol : elf->getDynamicSymbolIterators())
    if ((valueOf(symbol.getFlags()) & (SymbolRef::SF_Undefined | SymbolRef::SF_Weak)) ==
            SymbolRef::SF_Undefined &&
        symbol.getELFType() != llvm::ELF::STT_TLS)
      imports.functions.insert(valueOf(symbol.getName()).str());
  const auto &file = elf->getELFFile();
  for (const auto &section : valueOf(file.sections()))
    if (section.sh_type == llvm::ELF::SHT_DYNAMIC)
      for (const auto &entry : valueOf(file.dynamicEntries()))
        if (entry.getTag() == llvm::ELF::DT_NEEDED)
          imports.libraries.emplace_back(
              valueOf(file.getLinkAsStrtab(section)).substr(entry.getVal()).data());
  return imports;
}

std::set<std::string> runtimeSymbols() {
  LinkInputs library;
  library.addWhole(installedFile(runtimeLibrary));
  std::set<std::string> defined;
  for (const LinkInput &member : library.all())
    defined.merge(symbolsOf(member.contents).defined);
  return defined;
}

/// Completes "since it ...".
std::optional<std::string> obstacleIn(const Imports &imports, const Symbols &symbols) {
  if (!imports.isForX86)
    return "is not for x86-64";
  if (imports.libraries.empty() || symbols.defined.contains("_gfortran_set_args"))
    return "has the C or Fortran library linked statically";
  if (symbols.defined.contains("malloc"))
    return "has its own malloc";
  const std::set<std::string> provided = runtimeSymbols();
  for (const std::string &name : imports.functions) {
    if (matches(name, {"__kmpc_*"}))
      return "uses Clang's OpenMP, and not GCC's";
    if (matches(name, {"GOMP_*", "GOACC_*", "omp_*"}) && !provided.contains(name))
      return "uses OpenMP beyond the host constructs of version 4.5 (" + name + ")";
    // They make threads, processes, memory or code that other ranks would not know of, or look
    // inside a stream or lock that is one rank's own.
    if (matches(name, {"pthread_create",
                       "pthread_mutex_*",
                       "pthread_rwlock_*",
                       "pthread_spin_*",
                       "pthread_cond_*",
                       "pthread_key_create",
                       "pthread_once",
                       "thrd_*",
                       "mtx_*",
                       "sem_*",
                       "fork",
                       "vfork",
                       "daemon",
                       "mmap*",
                       "mprotect",
                       "shmat",
                       "sbrk",
                       "dlopen",
                       "sigaltstack",
                       "makecontext",
                       "__uflow",
                       "__overflow",
                       "mcount",
                       "__fentry__"}))
      return "calls " + name;
    // They build a structure in the process's own heap.
    if (matches(name, {"glob", "glob64", "scandir*", "wordexp", "regcomp", "tsearch", "hcreate*",
                       "iconv_open", "newlocale"}))
      return "calls " + name + ", whose result would not be shared";
  }
  for (const std::string &library : imports.libraries)
    if (!matches(library,
                 {"libc.so*", "libm.so*", "libmvec.so*", "libgfortran.so*", "libgomp.so*",
                  "libquadmath.so*", "libgcc_s.so*", "libpthread.so*", "librt.so*", "libdl.so*",
                  "ld-linux*", "libblas.so*", "libcblas.so*", "liblapack*", "libopenblas*"}))
      return "uses " + library + ", whose data would not be shared";
  return std::nullopt;
}

/// The link's part of runtime/dsm/glue.s.
Additions glueFor(const std::set<std::string> &functions) {
  using namespace runtime::dsm;
  Additions glue{{scratchFolder() / "glue.s"}};
  std::string text = readFile(installedFile("share/quern/runtime/dsm/glue.s"));
  for (const std::string &name : functions) {
    const unsigned manner = mannerOf(name);
    const bool isAlways = (manner & ~(OnRankZero | UsesUnits | Transfers)) != 0;
    text += manner == 0
                ? "anchor " + name + "\n"
                : "divert " + name + ", " + std::to_string(manner) + (isAlways ? ", 1\n" : ", 0\n");
    if (manner != 0)
      glue.last.push_back("-Wl,--wrap=" + name);
  }
  writeFile(glue.first.front(), text);
  glue.first = {compileForRanks(glue.first.front())};
  return glue;
}

} // namespace

Additions sharedMemoryRuntime(const fs::path &program, plan::Options &options) {
  const std::string contents = readFile(program);
  const Imports imports = importsOf({contents, program.native()});
  if (const auto obstacle = obstacleIn(imports, symbolsOf({contents, program.native()}))) {
    warn("the program gets threads only, since it " + *obstacle);
    options.target = plan::Target::Threads;
    return rankRuntime();
  }
  Additions additions = transportWith(runtimeLibrary);
  const Additions glue = glueFor(imports.functions);
  additions.first = additions.first + glue.first;
  additions.last = additions.last + glue.last + Words{"-no-pie", "-Wl,--wrap=__libc_start_main"};
  if (llvm::any_of(imports.functions, [](StringRef name) {
        return matches(name, {"signal", "sigaction", "__sysv_signal", "_gfortran_signal*",
                              "_gfortran_alarm*"});
      }))
    additions.last.emplace_back("-Wl,--defsym=quern_dsm_handles_signals=1");
  if (llvm::any_of(imports.functions,
                   [](StringRef name) { return name.starts_with("GOMP_parallel"); }))
    additions.compileFlags = {"-fno-inline-atomics", "-fno-lto", "-Xassembler",
                              installedFile("share/quern/runtime/dsm/atomics.s")};
  else
    additions.last.emplace_back(fitForPages);
  return additions;
}

void addUntranslated(const LinkedProgram &program,
                     std::vector<compiler::Translation> &translations) {
  for (const auto [position, snapshot] : llvm::enumerate(program.snapshots))
    if (std::ranges::count(translations, position, &compiler::Translation::source) == 0)
      translations.push_back({position, snapshot.text});
}

Words pageLinkFlags(const LinkInputs &inputs, const LinkedProgram &program,
                    const std::map<std::size_t, std::vector<fs::path>> &recompiled) {
  for (const LinkInput &input : inputs.all()) {
    const auto position =
        static_cast<std::size_t>(llvm::find(program.objects, &input) - program.objects.begin());
    std::string why;
    if (recompiled.contains(position)) {
      // These are neither calls nor instructions with a `lock` prefix.
      for (const StringRef word : {"__sync_lock_", "__atomic_test_and_set", "xchg"})
        if (program.snapshots[position].input.isC() &&
            StringRef(program.snapshots[position].text).contains(word))
          why = program.snapshots[position].input.path + " uses " + word.rtrim('_').str();
    } else if (const Symbols own = symbolsOf(input.contents);
               !input.shared && (!matches(input.file.native(), {"/usr/lib*", "/lib*"}) ||
                                 llvm::any_of(own.named, [](StringRef name) {
                                   return name.starts_with("GOMP_");
                                 }))) {
      why = input.name + " cannot be compiled again";
    }
    if (!why.empty()) {
      warn("the program's ranks work only on the first host, since " + why);
      return {};
    }
  }
  return {fitForPages};
}

} // namespace quern::driver
