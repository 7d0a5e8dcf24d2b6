#include "driver/foreign/stand_ins.h"

#include "driver/foreign/declarations.h"
#include "driver/sources/modules.h"

#include <llvm/ADT/StringExtras.h>

#include <deque>

namespace quern::driver {
namespace {

using foreign::ModuleFile;
using foreign::Symbol;
using llvm::StringRef;

/// Flang has its own.
bool isIntrinsicModule(StringRef name) {
  return matches(name.ltrim('_'), {"iso_c_binding", "iso_fortran_env", "ieee_arithmetic",
                                   "ieee_exceptions", "ieee_features", "omp_lib", "omp_lib_kinds"});
}

/// The text of one module, in the order that Fortran asks for.
struct Module {
  std::set<std::string> uses;
  std::string types;
  std::string rest;
  /// The declaration of each, by name.
  std::map<std::string, std::string> constants;
  /// The local name of each (home, name) that it has declared or imported.
  std::map<std::pair<std::string, std::string>, std::string> names;
};

/// Writes what the program mentions, and all that this depends on.
class Writer {
public:
  Writer(const std::set<std::string> &defined, const std::set<std::string> &mentioned)
      : defined(defined), mentioned(mentioned) {}

  /// A Failure leaves everything as it was.
  void add(const std::string &name, const ModuleFile &file) {
    Writer trial = *this;
    trial.modules[name];
    trial.addExports(name, file);
    for (; !trial.pending.empty(); trial.pending.pop_front())
      trial.define(*trial.pending.front());
    modules = std::move(trial.modules);
    symbols = std::move(trial.symbols);
  }

  std::map<std::string, Module> modules;
  /// The linker's names for what they declare.
  std::set<std::string> symbols;

private:
  bool hasSource(const std::string &module) const {
    return defined.contains(module) || isIntrinsicModule(module);
  }

  void use(const std::string &user, const std::string &module, const std::string &item) {
    modules[user].uses.insert("use " + StringRef(module).ltrim('_').str() + ", only: " + item +
                              "\n");
  }

  void addExports(const std::string &module, const ModuleFile &file) {
    std::set<std::string> generics;
    for (const foreign::Generic &generic : file.generics)
      if ((generic.name.ends_with(')') || mentioned.contains(generic.name)) &&
          addGeneric(module, generic, file))
        generics.insert(generic.name);
    for (const auto &[spelling, id] : file.exports) {
      const std::string name = StringRef(spelling).lower();
      const Symbol &symbol = file.symbol(id);
      const bool isGeneric = symbol.flavor() == "PROCEDURE" && !symbol.is("INTRINSIC") &&
                             (symbol.is("GENERIC") || generics.contains(name));
      if (mentioned.contains(name) && !isGeneric && symbol.flavor() != "MODULE" &&
          symbol.home != "(intrinsic)")
        addExport(module, name, symbol);
    }
  }

  /// Returns whether it has a procedure: the constructor of a type is listed like one.
  bool addGeneric(const std::string &module, const foreign::Generic &generic,
                  const ModuleFile &file) {
    bool hasProcedure = false;
    for (int id : generic.specifics) {
      const Symbol &specific = file.symbol(id);
      if (specific.flavor() != "PROCEDURE")
        continue;
      hasProcedure = true;
      if (hasSource(specific.home)) {
        use(module, specific.home, generic.name);
        continue;
      }
      const std::string block = "interface " + generic.name + "\nprocedure " +
                                import(module, specific, false) + "\nend interface\n";
      if (!StringRef(modules[module].rest).contains(block))
        modules[module].rest += block;
    }
    return hasProcedure;
  }

  void addExport(const std::string &module, const std::string &name, const Symbol &symbol) {
    const bool isConstant = symbol.flavor() == "PARAMETER";
    std::string source = symbol.home;
    // A constant has the value that this file gives, even if the source has changed since.
    if (isConstant && defined.contains(source)) {
      addConstant(module, name, symbol);
      return;
    }
    if (!hasSource(source) && isConstant) {
      addConstant(source, symbol.name, symbol);
    } else if (!hasSource(source) && (symbol.flavor() == "VARIABLE" || symbol.is("PROC_POINTER"))) {
      addVariable(symbol);
    } else if (!hasSource(source)) {
      pending.push_back(&symbol);
      source = hidden(source);
    }
    if (source != module)
      use(module, source, name + " => " + symbol.name);
  }

  void addConstant(const std::string &module, const std::string &name, const Symbol &constant) {
    const std::string text = declareObject(constant, name, importerOf(module));
    auto [entry, isNew] = modules[module].constants.try_emplace(name, text);
    if (isNew)
      modules[module].rest += text;
    else if (entry->second != text)
      throw Failure("another module file gives " + name + " another value");
  }

  void addVariable(const Symbol &variable) {
    const ModuleFile &file = *variable.file;
    if (llvm::any_of(file.equivalenced, [&](int id) { return &file.symbol(id) == &variable; }))
      throw Failure("Quern cannot describe " + variable.name + ", which is in an EQUIVALENCE");
    if (!modules[variable.home].names.try_emplace({variable.home, variable.name}).second)
      return;
    const std::string text = declareObject(variable, variable.name, importerOf(variable.home));
    modules[variable.home].rest += text;
    noteSymbol(variable);
    if (variable.is("IN_COMMON"))
      addCommon(variable);
  }

  void addCommon(const Symbol &variable) {
    for (const foreign::Node &block : variable.file->commons.items) {
      std::vector<const Symbol *> members;
      for (int id = block[1].number(); id != 0 && members.size() < variable.file->symbols.size();
           id = members.back()->nextInCommon)
        members.push_back(&variable.file->symbol(id));
      if (!llvm::is_contained(members, &variable))
        continue;
      const std::string name = block[0].text == "__BLNK__" ? "" : block[0].text;
      Words names;
      for (const Symbol *member : members) {
        addVariable(*member);
        names.push_back(member->name);
      }
      if (members.front() != &variable)
        return;
      std::string &text = modules[variable.home].rest;
      text += "common /" + name + "/ " + llvm::join(names, ", ") + "\n";
      if (block[3].number() != 0)
        text += "bind(c, name='" + block[4].text + "') :: /" + name + "/\n";
      symbols.insert({name + "_", block[0].text, block[4].text});
      return;
    }
    throw Failure("Quern cannot find the COMMON block of " + variable.name);
  }

  void noteSymbol(const Symbol &symbol) {
    symbols.insert("__" + symbol.home + "_MOD_" + symbol.name);
    if (!symbol.label.empty())
      symbols.insert(symbol.label);
  }

  static std::string hidden(const std::string &home) { return "quern_" + home.substr(0, 57); }

  foreign::Importer importerOf(const std::string &module) {
    return
        [this, module](const Symbol &symbol, bool first) { return import(module, symbol, first); };
  }

  std::string import(const std::string &module, const Symbol &symbol, bool isNeededFirst) {
    const std::string source = hasSource(symbol.home) ? symbol.home : hidden(symbol.home);
    if (source == module && isNeededFirst)
      define(symbol);
    else if (!hasSource(symbol.home))
      pending.push_back(&symbol);
    if (source == module)
      return symbol.name;
    auto &names = modules[module].names;
    auto [entry, isNew] = names.try_emplace({source, symbol.name});
    if (isNew) {
      // The name of a parent type is also that of a component.
      const bool keepsName = module.starts_with("quern_") && symbol.file != nullptr &&
                             symbol.flavor() == "DERIVED" && isUnique(symbol);
      entry->second =
          keepsName ? symbol.name : "q" + hashOf(source + " " + symbol.name).substr(0, 12);
      use(module, source, entry->second + " => " + symbol.name);
    }
    return entry->second;
  }

  static bool isUnique(const Symbol &symbol) {
    return llvm::none_of(llvm::make_second_range(symbol.file->symbols), [&](const Symbol &other) {
      return other.name == symbol.name && other.home != symbol.home;
    });
  }

  void define(const Symbol &symbol) {
    const std::string module = hidden(symbol.home);
    if (!modules[module].names.try_emplace({symbol.home, symbol.name}).second)
      return;
    const bool isType = symbol.flavor() == "DERIVED";
    if (!isType && symbol.flavor() != "PROCEDURE")
      throw Failure("Quern cannot describe " + symbol.name + ", which is a " + symbol.flavor());
    const std::string text =
        (isType ? foreign::defineType : foreign::declareProcedure)(symbol, importerOf(module));
    (isType ? modules[module].types : modules[module].rest) += text;
  }

  const std::set<std::string> &defined;
  const std::set<std::string> &mentioned;
  /// Types and procedures that are still to be defined.
  std::deque<const Symbol *> pending;
};

/// The contents of each module file that has no source, unless snapshots disagree about them.
std::map<std::string, std::string> foreignFiles(const std::vector<Snapshot> &snapshots,
                                                const std::set<std::string> &defined) {
  std::map<std::string, std::string> files;
  std::set<std::string> disputed;
  for (const Snapshot &snapshot : snapshots)
    for (const auto &[file, contents] : snapshot.modules)
      if (std::string name = fs::path(file).stem();
          file.ends_with(".mod") && !defined.contains(name) && !isIntrinsicModule(name) &&
          files.try_emplace(name, contents).first->second != contents)
        disputed.insert(name);
  std::erase_if(files, [&](const auto &file) { return disputed.contains(file.first); });
  return files;
}

} // namespace

void addStandIns(const std::vector<Snapshot> &snapshots, compiler::Input &input) {
  if (llvm::all_of(snapshots, [](const Snapshot &snapshot) { return snapshot.modules.empty(); }))
    return;
  auto fortran = llvm::make_filter_range(input.sources, [](const ir::Source &source) {
    return source.language == ir::Language::Fortran;
  });
  std::set<std::string> defined, mentioned;
  for (const ir::Source &source : fortran)
    for (const std::string &file : scanModules(source).defined)
      defined.insert(fs::path(file).stem());
  const std::map<std::string, std::string> foreign = foreignFiles(snapshots, defined);
  if (foreign.empty())
    return;
  for (const ir::Source &source : fortran)
    mentioned.merge(possibleNames(source));

  Writer writer(defined, mentioned);
  std::set<std::string> failed;
  for (const auto &[name, contents] : foreign) {
    try {
      writer.add(name, ModuleFile(contents));
    } catch (const Failure &failure) {
      warn(name + ".mod cannot be read: " + failure.what());
      failed.insert(name);
    }
  }
  for (const auto &[name, module] : writer.modules) {
    // Another module's variable may have its home in one that must stay missing.
    const bool isUsed = llvm::any_of(snapshots, [&](const Snapshot &snapshot) {
      return snapshot.modules.contains(name + ".mod");
    });
    if (failed.contains(name) || (isUsed && !foreign.contains(name)))
      continue;
    std::string text = "module " + name + "\n" + llvm::join(module.uses, "") + module.types +
                       module.rest + "end module\n";
    if (!environment("QUERN_DEBUG").empty())
      writeFile(scratchFolder() / (name + ".f90"), text);
    input.sources.push_back({.path = name + ".mod", .text = std::move(text), .symbols = {""}});
  }
  input.outside.symbols.merge(writer.symbols);
}

} // namespace quern::driver
