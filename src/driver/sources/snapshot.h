// All that it takes to analyse a source and compile it again, once the user's files have changed
// or gone.
#pragma once

#include "driver/host/command.h"
#include "driver/support/process.h"
#include "ir/source.h"

#include <map>
#include <set>

namespace quern::driver {

struct Snapshot {
  std::string compiler;
  /// Where the user's command ran.
  std::string folder;
  InputFile input;
  Words flags;
  /// As ir::Source::text.
  std::string text;
  /// The contents of the module files that the source uses, by name.
  std::map<std::string, std::string> modules;
  /// The hashes of the module files that it makes, by name.
  std::map<std::string, std::string> madeModules;

  /// Those that its object defines or refers to.
  std::set<std::string> symbols;

  ir::Source source() const;

  /// False only if there is certainly no loop to run in parallel.
  bool mayHaveLoop() const;

  std::string encode() const;
  static Snapshot decode(std::string_view bytes);
};

/// Fills in the module files that a Fortran source uses and makes, as they are now.
void readModules(Snapshot &snapshot);

/// Takes it just after the command has compiled the input.
Snapshot takeSnapshot(const Command &command, const InputFile &input);

/// Fails if the source means something else under the user's flags than Quern takes it to.
void requireModelled(const Snapshot &snapshot, const std::vector<fs::path> &moduleFolders = {});

/// Runs the snapshot's compiler on a text in a private folder that holds the snapshot's modules.
/// Debug information gives the file this name.
Outcome compileText(const Snapshot &snapshot, const std::string &name, const std::string &text,
                    const Words &flags);

} // namespace quern::driver
