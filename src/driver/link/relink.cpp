#include "driver/link/relink.h"

#include "driver/host/flags.h"
#include "driver/support/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ArchiveWriter.h>

#include <deque>
#include <set>

namespace quern::driver {
namespace {

using llvm::StringRef;

fs::path copyArchive(const fs::path &archive, const LinkInputs &inputs,
                     const std::vector<Replacement> &replacements) {
  std::deque<std::string> contents;
  std::vector<llvm::NewArchiveMember> members;
  auto add = [&](StringRef bytes, const fs::path &name) {
    members.emplace_back(llvm::MemoryBufferRef(bytes, contents.emplace_back(name.filename())));
  };
  for (const LinkInput &member : inputs.members(archive)) {
    auto replacement = std::ranges::find_if(replacements, [&](const Replacement &candidate) {
      return candidate.original->file == archive && candidate.original->member == member.member;
    });
    if (replacement == replacements.end())
      add(member.contents.getBuffer(), member.name);
    else
      for (const fs::path &object : replacement->objects)
        add(contents.emplace_back(readFile(object)), object);
  }
  // Only the system's ranlib can index the objects of GCC's link-time optimization.
  fs::path copy = scratchFolder() / archive.filename();
  if (llvm::Error error =
          llvm::writeArchive(copy.string(), members, llvm::SymtabWritingMode::NoSymtab,
                             llvm::object::Archive::K_GNU, true, false))
    throw Failure(llvm::toString(std::move(error)));
  if (Outcome outcome = capture({findProgram("ranlib"), copy}); outcome.status != 0)
    throw Failure("ranlib failed (" + outcome.firstError() + ")");
  return copy;
}

/// Rewrites the words of a link command that name a replaced file.
class Substitution {
public:
  Substitution(const Command &link, const LinkInputs &inputs,
               const std::vector<Replacement> &replacements)
      : libraryFolders(flagValues(link.flags, "-L") +
                       flagValues(linkerArguments(link.flags), "-L")) {
    for (const auto &[original, objects] : replacements)
      if (!original->member)
        files[original->file] = Words(objects.begin(), objects.end());
      else if (!files.contains(original->file))
        files[original->file] = {copyArchive(original->file, inputs, replacements)};
  }

  Words apply(const Words &arguments) {
    Words result;
    bool skipValue = false;
    auto addLinkerArgument = [&](StringRef word) {
      // The build's record of what the program depends on must not name temporary files.
      if (std::exchange(skipValue, word == "--dependency-file") ||
          word.starts_with("--dependency-file"))
        return;
      for (const std::string &replaced : substitute(word))
        result.insert(result.end(), {"-Xlinker", replaced});
    };
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      StringRef word = arguments[i];
      if (word == "-Xlinker")
        addLinkerArgument(arguments[++i]);
      else if (word.consume_front("-Wl,"))
        llvm::for_each(llvm::split(word, ','), addLinkerArgument);
      else
        llvm::append_range(result, substitute(word));
    }
    for (const auto &file : llvm::make_first_range(files))
      if (!used.contains(file))
        warn(file.string() + " stays sequential: the link command does not name it directly");
    return result;
  }

private:
  Words substitute(StringRef word) {
    std::error_code missing;
    fs::path file = word.starts_with("-l") ? findArchive(word.drop_front(2))
                                           : fs::canonical(word.str(), missing);
    if (!files.contains(file))
      return {word.str()};
    used.insert(file);
    return files[file];
  }

  /// An archive that is in none of the command's folders was found in one of the system's.
  fs::path findArchive(StringRef library) const {
    std::string name = library.consume_front(":") ? library.str() : "lib" + library.str() + ".a";
    for (const fs::path folder : libraryFolders)
      if (isFile(folder / name))
        return fs::canonical(folder / name);
    for (const auto &file : llvm::make_first_range(files))
      if (file.filename() == name)
        return file;
    return {};
  }

  Words libraryFolders;
  std::map<fs::path, Words> files;
  std::set<fs::path> used;
};

} // namespace

Words linkerArguments(const Words &flags) {
  Words arguments;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    StringRef flag = flags[i];
    if (flag == "-Xlinker" && i + 1 < flags.size())
      arguments.push_back(flags[++i]);
    else if (flag.consume_front("-Wl,"))
      for (StringRef argument : llvm::split(flag, ','))
        arguments.push_back(argument.str());
  }
  return arguments;
}

void relink(const Command &link, const LinkInputs &inputs,
            const std::vector<Replacement> &replacements, const Additions &runtime,
            const fs::path &program) {
  fs::path linked = scratchFolder() / program.filename();
  Words arguments = Substitution(link, inputs, replacements).apply(link.arguments);
  std::erase(arguments, "-fwhole-program");
  Outcome outcome = capture(Words{link.host.path} + runtime.first + arguments + runtime.last +
                            Words{installedFile("lib/libquern_runtime.a"), "-w", "-o", linked} +
                            threadLinkFlags(link.flags));
  if (outcome.status != 0)
    throw Failure("its parallel form does not link (" + outcome.firstError() + ")");
  writeFile(program, readFile(linked));
}

} // namespace quern::driver
