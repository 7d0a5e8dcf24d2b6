#include "driver/link/link_inputs.h"

#include "driver/host/command.h"
#include "driver/link/object_file.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>

namespace quern::driver {
namespace {

using llvm::StringRef;

/// These call into a program only through the addresses that it hands them.
bool isLanguageRuntime(const fs::path &library) {
  return matches(library.filename().native(),
                 {"libc.so*", "libm.so*", "libmvec.so*", "libgfortran.so*", "libquadmath.so*",
                  "libgcc_s.so*", "libgomp.so*", "libpthread.so*", "libstdc++.so*", "ld-linux*"});
}

} // namespace

llvm::MemoryBufferRef LinkInputs::open(const fs::path &file) {
  std::unique_ptr<llvm::MemoryBuffer> &buffer = buffers[file];
  if (!buffer) {
    auto opened = llvm::MemoryBuffer::getFile(file.string(), false, false);
    if (!opened)
      throw Failure("cannot read " + file.string() + ": " + opened.getError().message());
    buffer = std::move(*opened);
  }
  return *buffer;
}

void LinkInputs::addFile(const fs::path &file) {
  fs::path path = fs::canonical(file);
  if (auto thin = thinMembers.find(path); thin != thinMembers.end()) {
    ++mentions[thin->second];
    return;
  }
  if (buffers.contains(path))
    return;
  llvm::MemoryBufferRef contents = open(path);
  llvm::file_magic kind = llvm::identify_magic(contents.getBuffer());
  if (kind == llvm::file_magic::elf_relocatable || kind == llvm::file_magic::bitcode)
    inputs.push_back({.file = path, .name = file, .contents = contents});
  else if (kind == llvm::file_magic::elf_shared_object && !isLanguageRuntime(file))
    inputs.push_back({.file = path, .name = file, .contents = contents, .shared = true});
  if (kind != llvm::file_magic::archive)
    return;

  auto archive = valueOf(llvm::object::Archive::create(contents));
  std::vector<LinkInput> &members = archives[path];
  std::vector<llvm::object::Archive::Child> children;
  llvm::Error error = llvm::Error::success();
  for (const auto &child : archive->children(error))
    children.push_back(child);
  if (error)
    throw Failure(file.string() + ": " + llvm::toString(std::move(error)));
  for (const auto &child : children) {
    LinkInput member{
        .file = path, .member = members.size(), .name = valueOf(child.getName()).str()};
    if (archive->isThin()) {
      fs::path own = fs::canonical(valueOf(child.getFullName()));
      member.contents = open(own);
      thinMembers[own] = {path, member.name};
    } else {
      member.contents = valueOf(child.getMemoryBufferRef());
    }
    members.push_back(member);
  }
}

bool LinkInputs::addMember(StringRef archive, StringRef name) {
  if (!isFile(archive.str()))
    return false;
  addFile(archive.str());
  fs::path path = fs::canonical(archive.str());
  if (!archives.contains(path))
    return false;
  if (llvm::any_of(archives[path], [&](const LinkInput &member) { return member.name == name; })) {
    ++mentions[{path, name.str()}];
    return true;
  }
  if (!isFile(name.str()))
    return false;
  addFile(name.str());
  return true;
}

/// A member is `(ARCHIVE)NAME` to GNU ld, and `ARCHIVE(NAME)` to the others. Either part may hold
/// parentheses of its own.
bool LinkInputs::addTraceLine(StringRef line) {
  line.consume_front("trace: ");
  if (isFile(line.str())) {
    addFile(line.str());
    return true;
  }
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (line.front() == '(' && line[i] == ')' && addMember(line.slice(1, i), line.substr(i + 1)))
      return true;
    if (line.back() == ')' && line[i] == '(' &&
        addMember(line.take_front(i), line.substr(i + 1).drop_back()))
      return true;
  }
  // Link-time optimization makes these out of objects that the trace has already named.
  if (line.ends_with(".ltrans.o") || line.ends_with(".debug.temp.o") || line.ends_with(".lto.o"))
    return true;
  if (!line.ends_with(".o") || !(line.starts_with("/") || line.starts_with("(")))
    return false;
  vanishedObject = line;
  return true;
}

void LinkInputs::resolveMembers() {
  for (const auto &[mention, count] : mentions) {
    const auto &[archive, name] = mention;
    std::vector<LinkInput> namesakes;
    std::ranges::copy_if(archives[archive], std::back_inserter(namesakes),
                         [&](const LinkInput &member) { return member.name == name; });
    for (LinkInput &member : namesakes) {
      member.certain = count >= namesakes.size();
      inputs.push_back(member);
    }
  }
  mentions.clear();
}

void LinkInputs::addTrace(const std::string &trace) {
  for (StringRef rest = trace; !rest.empty();) {
    auto [line, after] = rest.split('\n');
    if (!addTraceLine(line))
      otherLines.append(line).append("\n");
    rest = after;
  }
  resolveMembers();
}

void LinkInputs::addWhole(const fs::path &file) {
  addFile(file);
  if (auto archive = archives.find(fs::canonical(file)); archive != archives.end())
    llvm::append_range(inputs, archive->second);
}

const std::vector<LinkInput> &LinkInputs::members(const fs::path &archive) const {
  return archives.at(archive);
}

} // namespace quern::driver
