#include "driver/files/makefile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace quern::driver {
namespace {

std::string escaped(llvm::StringRef text, llvm::StringRef special) {
  std::string result;
  for (char c : text) {
    if (special.contains(c))
      result += '\\';
    result.append(c == '$' ? 2 : 1, c);
  }
  return result;
}

std::string shellWord(const std::string &word) {
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("+,-./:=@_").contains(c);
  };
  if (llvm::all_of(word, isPlain))
    return word;
  return "'" + llvm::join(llvm::split(word, '\''), R"('\'')") + "'";
}

/// A backslash hides a space from make and from the shell alike.
std::string ruleWord(const std::string &name) { return escaped(name, " "); }

} // namespace

std::string recipeWords(const Words &words) {
  return escaped(llvm::join(llvm::map_range(words, shellWord), " "), "");
}

std::string Makefile::text() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << makefileHeader << " `make` builds " << product << " without Quern.\n\n";
  for (const auto &[name, value] : variables)
    out << name << (value.empty() ? " =" : " = ")
        << escaped(llvm::join(llvm::map_range(value, shellWord), " "), "#") << "\n";

  Words names;
  for (const Object &object : objects)
    names.push_back(object.name);
  const std::string transport = runtime + "/mpi/transport";
  if (usesMpi)
    out << "MPICC = mpicc\n"
        << "LDLIBS += $(filter -L% -l% -Wl% -shared,$(shell $(MPICC) -show " << transport
        << ".o))\n";
  out << "\n";
  if (!runtime.empty())
    out << "OBJECTS = $(patsubst %.cpp,%.o,$(wildcard " << runtime << "/*/*.cpp))\n";
  if (usesMpi)
    out << "# This must come after the rest of the runtime, and before your own objects.\n"
        << "OBJECTS += " << transport << ".o\n";
  out << (runtime.empty() ? "OBJECTS = " : "OBJECTS += ")
      << llvm::join(llvm::map_range(names, ruleWord), " \\\n  ") << "\n";

  std::string target = recipeWords({product});
  out << "\n" << ruleWord(product) << ": $(OBJECTS)\n\t";
  if (product.ends_with(".a"))
    out << "rm -f " << target << "\n\t$(AR) qcs " << target << " $(OBJECTS)\n";
  else
    out << linker << " -o " << target << " $(OBJECTS) $(LDLIBS)\n";

  for (const Object &object : objects)
    out << "\n"
        << ruleWord(object.name) << ": "
        << llvm::join(llvm::map_range(Words{object.source} + object.prerequisites, ruleWord), " ")
        << "\n\t" << object.compiler << " -c " << recipeWords({object.source, "-o", object.name})
        << "\n";
  if (!runtime.empty())
    out << "\n"
        << runtime << "/%.o: " << runtime << "/%.cpp\n"
        << "\t$(CXX) -std=c++17 -O2 -fPIC -fno-exceptions -fno-rtti -pthread -I" << runtime
        << " -c $< -o $@\n";
  if (usesMpi)
    out << "\n"
        << transport << ".o: " << transport << ".c\n\t$(MPICC) -O2 -fPIC -fno-common -c $< -o $@\n";

  out << "\nclean:\n\trm -f " << target << " $(OBJECTS) *.mod *.smod\n"
      << "\n.PHONY: clean\n.SUFFIXES:\n";
  return text;
}

} // namespace quern::driver
