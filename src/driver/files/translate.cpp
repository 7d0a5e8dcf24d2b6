#include "driver/files/translate.h"

#include "driver/files/file_set.h"
#include "driver/files/makefile.h"
#include "driver/files/readable_c.h"
#include "driver/host/flags.h"
#include "driver/isolation.h"
#include "driver/link/ranks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace quern::driver {
namespace {

constexpr const char *runtimeFolder = "quern-runtime";

fs::path normal(const fs::path &path) {
  return fs::absolute(path / "").lexically_normal().parent_path();
}

/// Plans the whole folder before any of it is written.
class Output {
public:
  Output(const Command &command, const FileSet &set) : command(command), set(set) {
    root = normal(set.files.front().input.path).parent_path();
    for (const SourceFile &file : set.files)
      widenRoot(file.input.path);
    for (const SourceFile &file : set.files)
      included.push_back(usersIncludes(file));
    for (const std::set<fs::path> &files : included)
      for (const fs::path &file : files)
        widenRoot(file);
    for (const fs::path &file : originals) {
      if (std::size_t at = place(file).native().find_first_of(R"(#$%&'"()*:;<=>?[\`|)");
          at != std::string::npos)
        throw Failure("a Makefile cannot name " + place(file).string() +
                      ": rename it without the character " + place(file).native()[at]);
      contents[place(file)] = readFile(file);
    }
    for (const SourceFile &file : set.files)
      objectNames.push_back(freshName(place(file.input.path).replace_extension(), ".o"));
  }

  void plan(const std::vector<compiler::Translation> &translations) {
    // Unoptimized code is seldom what someone wants who asks for parallel code.
    Words flags = hasFlag(command.flags, {"-O*"}) ? command.flags : Words{"-O2"} + command.flags;
    flags = relocated(flags);
    if (hasFortran())
      makefile.variables = {{"FC", {"gfortran"}}, {"FFLAGS", flagsFor({"", "f95"}, flags)}};
    makefile.linker = hasFortran() ? "$(FC) $(FFLAGS)" : "$(CC) $(CFLAGS)";
    if (llvm::any_of(set.files, [](const SourceFile &file) { return !file.input.isFortran(); }))
      makefile.variables.insert(makefile.variables.end(),
                                {{"CC", {"gcc"}}, {"CFLAGS", flagsFor({"", "c"}, flags)}});
    for (std::size_t i : set.order) {
      auto translation = llvm::find_if(translations, [&](const compiler::Translation &candidate) {
        return candidate.source == set.files[i].source;
      });
      if (translation == translations.end())
        addObject(i);
      else if (set.files[i].input.isC())
        addTranslatedC(i, *translation);
      else
        addTranslated(i, *translation, set.files[i].input.flags + flags);
    }
    Words libraries = linkerInputs();
    if (set.needsRanks)
      libraries = libraries + rankLinkFlags() + elisionLinkFlags(translations);
    if (!translations.empty() || set.needsRanks) {
      addRuntime(flags);
      libraries = libraries + threadLinkFlags(flags);
    } else if (!hasFortran()) {
      libraries.emplace_back("-lm");
    }
    makefile.variables.push_back({"LDLIBS", libraries});
    makefile.product = productName();
    contents["Makefile"] = makefile.text();
  }

  void write(const fs::path &folder) const {
    for (const auto &name : llvm::make_first_range(contents))
      for (const fs::path &original : originals)
        if (sameFile(folder / name, original))
          throw Failure("-o " + folder.string() + " would overwrite the input " +
                        original.lexically_proximate(fs::current_path()).string());
    if (fs::path old = folder / "Makefile";
        isFile(old) && !readFile(old).starts_with(makefileHeader))
      throw Failure(old.string() + " was not written by Quern; choose another folder");
    for (const auto &[name, text] : contents) {
      std::error_code error;
      fs::create_directories((folder / name).parent_path(), error);
      if (error)
        throw Failure("cannot make the folder " + folder.string() + ": " + error.message());
      if (!isFile(folder / name) || readFile(folder / name) != text)
        writeFile(folder / name, text);
    }
  }

private:
  bool hasFortran() const {
    return llvm::any_of(set.files, [](const SourceFile &file) { return file.input.isFortran(); });
  }

  /// The system's headers stay where they are.
  std::set<fs::path> usersIncludes(const SourceFile &file) const {
    std::set<fs::path> files = file.text.includedFiles;
    if (!file.input.isFortran())
      files = preprocessorInputs(command.host, file.input, flagsFor(file.input, command.flags));
    std::erase_if(files, [&](const fs::path &path) {
      return matches(normal(path).native(), {"/usr/*", "/opt/*"}) && !isWithin(normal(path), root);
    });
    return files;
  }

  void widenRoot(const fs::path &file) {
    originals.insert(normal(file));
    while (!isWithin(normal(file), root))
      root = root.parent_path();
  }

  fs::path place(const fs::path &original) const {
    return normal(original).lexically_relative(root);
  }

  std::string freshName(const fs::path &stem, const std::string &suffix) {
    auto isTaken = [&](const std::string &name) {
      return madeNames.contains(name) ||
             llvm::any_of(contents, [&](const auto &file) { return isWithin(file.first, name); });
    };
    std::string name = stem.string() + suffix;
    for (int n = 2; isTaken(name); ++n)
      name = (stem.string() + "_").append(std::to_string(n)).append(suffix);
    madeNames.insert(name);
    return name;
  }

  /// Folders are searched in their copies, and where they hold modules, in their own places too.
  Words relocated(const Words &flags) const {
    Words result;
    for (llvm::StringRef flag : flags) {
      if (flag.consume_front("-I") || flag.consume_front("-J")) {
        fs::path folder = normal(flag.str());
        bool copied = isWithin(folder, root) && llvm::any_of(originals, [&](const fs::path &file) {
                        return isWithin(file, folder);
                      });
        if (copied)
          result.push_back("-I" + place(folder).string());
        if (!copied || holdsOutsideModule(folder))
          result.push_back("-I" + folder.string());
      } else {
        result.push_back(flag.str());
      }
    }
    std::set<fs::path> implicit{fs::current_path()};
    for (const SourceFile &file : set.files)
      implicit.insert(normal(file.input.path).parent_path());
    for (const fs::path &folder : implicit)
      if (holdsOutsideModule(folder))
        result.push_back("-I" + folder.string());
    return result;
  }

  bool holdsOutsideModule(const fs::path &folder) const {
    return llvm::any_of(set.outsideModules,
                        [&](const std::string &name) { return isFile(folder / name); });
  }

  Words linkerInputs() const {
    Words words;
    for (const InputFile &input : command.inputs)
      if (!input.isSource())
        words.push_back(normal(input.path));
      else if (input.language.starts_with("c++") && !llvm::is_contained(words, "-lstdc++"))
        words.emplace_back("-lstdc++");
    for (llvm::StringRef flag : selectFlags(command.flags, isLinkerFlag))
      words.push_back(flag.consume_front("-L") ? "-L" + normal(flag.str()).string() : flag.str());
    return words;
  }

  /// `extra` flags come last, and so win.
  void addObject(std::size_t i, const Words &extra = {}) {
    const InputFile &input = set.files[i].input;
    Words own = (input.flags.empty() ? Words{} : relocated(flagsFor(input, {}))) + extra;
    if (parseCommand(command.host, {input.path}).inputs.front().language != input.language)
      own = own + Words{"-x", input.language};
    Makefile::Object object{objectNames[i], place(input.path),
                            input.isFortran() ? "$(FC) $(FFLAGS)" : "$(CC) $(CFLAGS)"};
    object.compiler += own.empty() ? "" : " " + recipeWords(own);
    for (std::size_t provider : set.files[i].providers)
      object.prerequisites.push_back(objectNames[provider]);
    for (const fs::path &file : included[i])
      object.prerequisites.push_back(place(file));
    makefile.objects.push_back(object);
  }

  void addTranslatedC(std::size_t i, const compiler::Translation &translation) {
    const SourceFile &file = set.files[i];
    try {
      CText text = readableC(command.host, file.input, flagsFor(file.input, command.flags),
                             file.text.text, translation.rewritten);
      contents[place(file.input.path)] = text.text;
      const Words form = text.isPreprocessed ? Words{"-fpreprocessed"} : Words{};
      addObject(i, Words{"-w"} + form + translation.flags);
    } catch (const Failure &failure) {
      if (translation.isElided)
        throw;
      warn(file.input.path + " stays sequential: " + failure.what());
      addObject(i);
    }
  }

  void addTranslated(std::size_t i, const compiler::Translation &translation, const Words &flags) {
    const SourceFile &file = set.files[i];
    fs::path name = place(file.input.path);
    contents[name] = foldInclusions(translation.rewritten, file.text.inclusions);
    // Later flags win, so these undo the user's conformance checks and preprocessing.
    const ir::Source &source = set.input.sources[translation.source];
    Words extra{"-w", "-fallow-argument-mismatch"};
    if (strictStandard(flags))
      extra.emplace_back("-std=gnu");
    if (hasFlag(flags, {"-pedantic*", "-Wpedantic"}))
      extra.emplace_back("-Wno-pedantic");
    if (isPreprocessed(file.input, flags))
      extra.emplace_back("-nocpp");
    if (!source.fixedForm)
      extra.emplace_back("-ffree-line-length-none");
    addObject(i, extra);
    const Words own = file.input.flags.empty() ? Words{} : addedFlags(flagsFor(file.input, {}));
    for (const compiler::Addition &addition : translation.added) {
      const fs::path stem = fs::path(name).replace_extension().concat(addition.suffix);
      std::string added = freshName(stem, ".f90");
      contents[added] = foldInclusions(addition.text, {});
      makefile.objects.push_back(
          {freshName(stem, ".o"), added,
           "$(FC) $(ADDED_FFLAGS) " + recipeWords(own + translation.flags + addition.flags)});
    }
  }

  void addRuntime(const Words &flags) {
    if (hasFortran())
      makefile.variables.push_back(
          {"ADDED_FFLAGS", addedFlags(flagsFor({"", "f95"}, flags)) + Words{"-w"}});
    makefile.runtime = runtimeFolder;
    makefile.usesMpi = set.needsRanks;
    fs::path installed = installedFile("share/quern/runtime");
    for (const fs::path &file : fs::recursive_directory_iterator(installed))
      if (isFile(file) && (set.needsRanks || file.parent_path().filename() != "mpi"))
        contents[runtimeFolder / file.lexically_relative(installed)] = readFile(file);
  }

  std::string productName() {
    auto main = std::ranges::find_if(set.files, &SourceFile::definesMain);
    std::string stem = fs::path((main == set.files.end() ? set.files[0] : *main).input.path).stem();
    madeNames.insert({"clean", "Makefile", "makefile", "GNUmakefile"});
    return set.hasMain ? freshName(stem, "") : freshName("lib" + stem, ".a");
  }

  const Command &command;
  const FileSet &set;
  /// The folder that the output mirrors: the deepest that holds all the originals.
  fs::path root;
  std::set<fs::path> originals;
  /// For each source.
  std::vector<std::set<fs::path>> included;
  Words objectNames;
  std::set<std::string> madeNames;
  std::map<fs::path, std::string> contents;
  Makefile makefile;
};

} // namespace

void translateFiles(const Command &command, const plan::Options &options) {
  if (command.output.empty())
    throw Failure("translate needs a folder to write to: add -o DIR");
  if (options.target == plan::Target::Dsm)
    throw Failure(
        "--target=dsm is made by the link, and not in source: put quern before your build");
  FileSet set = loadFiles(command, options);
  if (set.files.empty())
    throw Failure("translate needs at least one source file");
  std::vector<compiler::Translation> translations;
  try {
    translations = translateIsolated(set.input).files;
  } catch (const Failure &failure) {
    warn(std::string("the program stays sequential: ") + failure.what());
  }
  Output output(command, set);
  output.plan(translations);
  output.write(command.output);
}

} // namespace quern::driver
