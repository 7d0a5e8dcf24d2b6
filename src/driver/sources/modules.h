// Which module files a source needs and which it makes, found without parsing it.
#pragma once

#include "ir/source.h"

#include <set>
#include <vector>

namespace quern::driver {

/// File names as gfortran has them: `m.mod`, `m.smod` and `m@sub.smod`. Either set may hold names
/// of files that do not exist.
struct ModuleFiles {
  std::set<std::string> used;
  std::set<std::string> defined;
};

ModuleFiles scanModules(const ir::Source &source);

/// Every name in the source, in lower case, among words that are none.
std::set<std::string> possibleNames(const ir::Source &source);

/// For each source, the others that make a module file that it uses.
std::vector<std::set<std::size_t>> moduleProviders(const std::vector<ModuleFiles> &sources);

/// Positions of all sources, each after its providers as far as cycles allow.
std::vector<std::size_t> moduleOrder(const std::vector<std::set<std::size_t>> &providers);

} // namespace quern::driver
