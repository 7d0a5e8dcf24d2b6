#include "driver/link/link_record.h"

#include "driver/link/object_file.h"
#include "driver/link/recompile.h"
#include "driver/support/record.h"

#include <llvm/Support/MemoryBuffer.h>

namespace quern::driver {
namespace {

std::string keyOf(const std::string &file) {
  const auto contents = llvm::MemoryBuffer::getFile(file, false, false);
  return contents ? snapshotKey(**contents).value_or("") : "";
}

std::string loadEntry(const std::string &kind, const std::string &key, const Cache &cache) {
  if (auto entry = cache.load(kind, key))
    return *entry;
  throw Failure("the program's link is not in the cache; build it through Quern again");
}

} // namespace

void rememberLink(const fs::path &program, const Command &command, const Command &link,
                  const Cache &cache) {
  Words arguments;
  for (const auto [position, word] : llvm::enumerate(link.arguments)) {
    const auto input = std::ranges::find(command.inputs, position, &InputFile::position);
    const std::string key = input != command.inputs.end() ? keyOf(word) : "";
    const bool isCompiled = input != command.inputs.end() && input->isSource() && key.empty();
    for (const std::string &own : isCompiled ? input->words() + Words{"-x", "none"} : Words{word})
      arguments.push_back(encodeRecord({own, key}));
  }
  cache.store("link", programKey(program),
              encodeRecord({fs::current_path(), link.host.path, encodeRecord(arguments)}));
}

LinkRecord recallLink(const fs::path &program, const Cache &cache) {
  const Words fields = decodeRecord(loadEntry("link", programKey(program), cache), 3);
  LinkRecord record{fields[0], fields[1]};
  for (const std::string &argument : decodeRecord(fields[2])) {
    const Words own = decodeRecord(argument, 2);
    record.arguments.push_back({own[0], own[1]});
  }
  return record;
}

Command restoreLink(const LinkRecord &record, const Cache &cache) {
  const Host host = findHost(record.host);
  Words words;
  for (const LinkRecord::Argument &argument : record.arguments)
    words.push_back(argument.word);
  // Any other source is compiled here, so that the link takes only files that last.
  Command link = parseCommand(host, words);
  for (const InputFile &source : link.inputs)
    if (source.isSource()) {
      const std::string &object = link.arguments[source.position] = scratchFolder() / "other.o";
      const Outcome outcome = capture(compileStepOf(link, source, object));
      if (outcome.status != 0)
        throw Failure("cannot compile " + source.path + " again (" + outcome.firstError() + ")");
    }

  std::vector<Snapshot> snapshots;
  std::vector<compiler::Translation> texts;
  std::vector<const LinkRecord::Argument *> lost;
  for (const LinkRecord::Argument &argument : record.arguments)
    if (!argument.key.empty() && keyOf(argument.word) != argument.key) {
      snapshots.push_back(Snapshot::decode(loadEntry("snapshot", argument.key, cache)));
      texts.push_back({texts.size(), snapshots.back().text});
      lost.push_back(&argument);
    }
  for (const auto &[source, objects] : recompile(texts, snapshots, {}, cache)) {
    markObject(objects.front(), lost[source]->key);
    std::ranges::replace(link.arguments, lost[source]->word, objects.front().string());
  }
  return parseCommand(host, link.arguments);
}

} // namespace quern::driver
