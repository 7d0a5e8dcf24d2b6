// A test fixture that reads C from strings.
#pragma once

#include "../frontend/describe.h"
#include "frontend/c/frontend.h"
#include "ir/walk.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace quern::test {

class FrontendC : public testing::Test {
protected:
  ir::Source &add(const std::string &text) {
    return sources.emplace_back(
        ir::Source{.path = "a.c", .text = text, .language = ir::Language::C});
  }

  /// Returns the cause for each file that could not be read.
  std::vector<std::string> readAdded() {
    std::vector<std::string> causes;
    for (const frontend::Unreadable &file : frontend::readC(sources, program))
      causes.push_back(file.cause);
    return causes;
  }

  void read(const std::string &text) {
    add(text);
    EXPECT_THAT(readAdded(), testing::IsEmpty());
  }

  /// Reads `statements` as the body of `f`, in a program of their own, and describes the result.
  std::string translate(const std::string &statements) {
    program = {};
    sources.clear();
    read("typedef unsigned long size_t; double g[4][5]; struct S { int n; double v[3]; } s, t[9];\n"
         "int pure(int x) { return x; } int counter; int next(void) { return counter++; }\n"
         "double sqrt(double); void *memset(void *, int, size_t);\n"
         "void f(int i, int j, int n, unsigned u, size_t z, double x, double *p, double *q) {\n" +
         statements + "\n}");
    return body();
  }

  [[nodiscard]] const ir::Procedure &procedure(const std::string &name = "f") const {
    for (const ir::Procedure &candidate : program.procedures)
      if (candidate.name == name)
        return candidate;
    throw std::out_of_range("no procedure " + name);
  }

  [[nodiscard]] const ir::Variable &variable(const std::string &name,
                                             const std::string &owner = "f") const {
    for (const ir::Variable *candidate : procedure(owner).variables)
      if (candidate->name == name)
        return *candidate;
    throw std::out_of_range("no variable " + name);
  }

  [[nodiscard]] std::string body(const std::string &name = "f") const {
    return describe(procedure(name).body);
  }

  std::vector<ir::Source> sources;
  ir::Program program;
};

} // namespace quern::test
