// A test fixture that reads Fortran from strings.
#pragma once

#include "describe.h"
#include "frontend/fortran/frontend.h"
#include "ir/walk.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace quern::test {

class Frontend : public testing::Test {
protected:
  /// The name decides the form, as it does for gfortran.
  ir::Source &add(const std::string &path, const std::string &text) {
    return sources.emplace_back(ir::Source{path, text, path.back() == 'f'});
  }

  /// Returns the cause for each file that could not be read.
  std::vector<std::string> read() {
    std::vector<std::string> causes;
    for (const frontend::Unreadable &file : frontend::readFortran(sources, program))
      causes.push_back(file.cause);
    return causes;
  }

  void readAll() { EXPECT_THAT(read(), testing::IsEmpty()); }
  void readFree(const std::string &text) {
    add("a.f90", text);
    readAll();
  }
  void readFixed(const std::string &text) {
    add("a.f", text);
    readAll();
  }

  [[nodiscard]] const ir::Procedure &procedure(const std::string &name) const {
    for (const ir::Procedure &candidate : program.procedures)
      if (candidate.name == name)
        return candidate;
    throw std::out_of_range("no procedure " + name);
  }

  [[nodiscard]] const ir::Variable &variable(const std::string &name,
                                             const std::string &owner = "main") const {
    for (const ir::Variable *candidate : procedure(owner).variables)
      if (candidate->name == name)
        return *candidate;
    throw std::out_of_range("no variable " + name);
  }

  [[nodiscard]] std::string body(const std::string &name = "main") const {
    return describe(procedure(name).body);
  }
  [[nodiscard]] std::string declaration(const std::string &name,
                                        const std::string &owner = "main") const {
    return describe(variable(name, owner));
  }

  std::vector<ir::Source> sources;
  ir::Program program;
};

} // namespace quern::test
