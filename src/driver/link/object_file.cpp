#include "driver/link/object_file.h"

#include "driver/host/flang.h"
#include "driver/support/record.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/TargetParser/Host.h>

namespace quern::driver {
namespace {

using llvm::StringRef;
using namespace llvm::object;

constexpr StringRef markSection = ".quern";
constexpr StringRef markHeader = "quern 1 ";

std::unique_ptr<ObjectFile> openElf(llvm::MemoryBufferRef buffer) {
  return valueOf(ObjectFile::createELFObjectFile(buffer));
}

std::string symbolName(const BasicSymbolRef &symbol) {
  std::string name;
  llvm::raw_string_ostream out(name);
  if (llvm::Error error = symbol.printName(out))
    throw Failure(llvm::toString(std::move(error)));
  return name;
}

/// Debug information and the order of symbols do not count, so `strip -g` keeps a mark valid.
std::string fingerprint(const ObjectFile &object) {
  Words parts;
  for (ELFSectionRef section : object.sections()) {
    StringRef name = valueOf(section.getName());
    if ((section.getFlags() & llvm::ELF::SHF_ALLOC) || name.starts_with(".gnu.lto_"))
      parts.push_back(encodeRecord(
          {name.str(), std::to_string(section.getSize()), hashOf(valueOf(section.getContents()))}));
  }
  for (SymbolRef symbol : object.symbols())
    if (std::uint32_t flags = valueOf(symbol.getFlags()); flags & SymbolRef::SF_Global)
      parts.push_back(encodeRecord(
          {symbolName(symbol), std::to_string(flags), std::to_string(valueOf(symbol.getValue()))}));
  std::ranges::sort(parts);
  return hashOf(encodeRecord(parts));
}

void addSymbol(const BasicSymbolRef &symbol, Symbols &symbols) {
  std::uint32_t flags = valueOf(symbol.getFlags());
  if (!(flags & SymbolRef::SF_Global))
    return;
  std::string name = symbolName(symbol);
  symbols.named.insert(name);
  if (const auto alias = gnuSymbolFor(name))
    symbols.named.insert(*alias);
  if (!(flags & (SymbolRef::SF_Undefined | SymbolRef::SF_Weak | SymbolRef::SF_Common)))
    symbols.defined.insert(name);
}

/// With -flto, GCC lists symbols in a table of its own. An entry has a name, a group's name, a kind
/// (0 for a definition) and 13 more bytes.
void addLtoSymbols(StringRef table, Symbols &symbols) {
  while (!table.empty()) {
    auto [name, afterName] = table.split('\0');
    StringRef attributes = afterName.split('\0').second;
    symbols.named.insert(name.str());
    if (!attributes.empty() && attributes.front() == 0)
      symbols.defined.insert(name.str());
    table = attributes.substr(14);
  }
}

} // namespace

void markObject(const fs::path &path, const std::string &key) {
  std::string bytes = readFile(path);
  if (llvm::identify_magic(bytes) == llvm::file_magic::bitcode)
    throw Failure("Quern does not support LLVM's -flto");
  std::unique_ptr<ObjectFile> object = openElf({bytes, path.native()});
  if (object->getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    throw Failure("it is compiled for another kind of machine than Quern's runtime");

  llvm::objcopy::ConfigManager config;
  config.Common.AddSection.emplace_back(
      markSection,
      llvm::MemoryBuffer::getMemBufferCopy(markHeader.str() + key + " " + fingerprint(*object)));
  config.Common.SetSectionFlags[markSection] = {
      markSection,
      llvm::objcopy::SectionFlag(llvm::objcopy::SecExclude | llvm::objcopy::SecReadonly)};
  std::string marked;
  llvm::raw_string_ostream out(marked);
  if (llvm::Error error = llvm::objcopy::executeObjcopyOnBinary(config, *object, out))
    throw Failure(llvm::toString(std::move(error)));
  writeFile(fs::canonical(path), marked);
}

std::optional<std::string> snapshotKey(llvm::MemoryBufferRef object) {
  if (llvm::identify_magic(object.getBuffer()) != llvm::file_magic::elf_relocatable)
    return std::nullopt;
  std::unique_ptr<ObjectFile> elf = openElf(object);
  for (SectionRef section : elf->sections()) {
    if (valueOf(section.getName()) != markSection)
      continue;
    StringRef mark = valueOf(section.getContents());
    if (!mark.consume_front(markHeader))
      continue;
    auto [key, print] = mark.split(' ');
    if (llvm::all_of(key, llvm::isHexDigit) && print == fingerprint(*elf))
      return key.str();
  }
  return std::nullopt;
}

Symbols symbolsOf(llvm::MemoryBufferRef file) {
  llvm::LLVMContext context;
  auto opened =
      valueOf(SymbolicFile::createSymbolicFile(file, llvm::file_magic::unknown, &context));
  Symbols symbols;
  for (BasicSymbolRef symbol : opened->symbols())
    addSymbol(symbol, symbols);
  if (auto *elf = llvm::dyn_cast<ELFObjectFileBase>(opened.get())) {
    for (ELFSymbolRef symbol : elf->getDynamicSymbolIterators())
      addSymbol(symbol, symbols);
    for (SectionRef section : elf->sections())
      if (valueOf(section.getName()).starts_with(".gnu.lto_.symtab"))
        addLtoSymbols(valueOf(section.getContents()), symbols);
  }
  return symbols;
}

bool isLinkedProgram(const std::string &path) {
  llvm::file_magic kind;
  return !llvm::identify_magic(path, kind) &&
         (kind == llvm::file_magic::elf_executable || kind == llvm::file_magic::elf_shared_object);
}

std::string programKey(const fs::path &path) {
  std::string bytes = readFile(path);
  std::unique_ptr<ObjectFile> program = openElf({bytes, path.native()});
  Words parts;
  for (SectionRef section : program->sections())
    if (section.isText() ||
        llvm::is_contained({".rodata", ".data", ".note.gnu.build-id"}, valueOf(section.getName())))
      parts.push_back(hashOf(valueOf(section.getContents())));
  return hashOf(encodeRecord(parts));
}

} // namespace quern::driver
