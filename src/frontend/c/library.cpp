#include "frontend/c/library.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace quern::frontend::c {
namespace {

using ir::IntrinsicOp;

bool isAmong(llvm::StringRef name, llvm::StringRef words) {
  return llvm::is_contained(llvm::split(words, ' '), name);
}

/// lgamma is absent, because it writes `signgam`.
llvm::StringMap<MathFunction> listMathFunctions() {
  llvm::StringMap<MathFunction> table;
  const auto add = [&](MathFunction function, llvm::StringRef prefix, llvm::StringRef names) {
    for (const llvm::StringRef name : llvm::split(names, ' '))
      table.try_emplace((prefix + name).str(), function);
  };
  const auto addReal = [&](MathFunction function, llvm::StringRef names) {
    for (const llvm::StringRef name : llvm::split(names, ' '))
      for (const char *prefix : {"", "__builtin_"})
        add(function, prefix, (name + " " + name + "f").str());
  };
  addReal({IntrinsicOp::Abs}, "fabs");
  addReal({IntrinsicOp::Min}, "fmin");
  addReal({IntrinsicOp::Max}, "fmax");
  addReal({IntrinsicOp::Other}, "floor ceil trunc round rint nearbyint copysign");
  addReal({IntrinsicOp::Other, true},
          "sqrt fmod remainder fdim fma ldexp scalbn lround llround lrint llrint nextafter");
  addReal({IntrinsicOp::Library, true},
          "exp exp2 expm1 log log2 log10 log1p logb pow cbrt hypot sin cos tan asin acos atan "
          "atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma");
  for (const char *prefix : {"", "__builtin_"})
    add({IntrinsicOp::Abs}, prefix, "abs labs llabs");
  add({IntrinsicOp::Other}, "__builtin_",
      "inf inff nan nanf huge_val huge_valf isnan isinf isinf_sign isfinite isnormal signbit "
      "isgreater "
      "isgreaterequal isless islessequal islessgreater isunordered popcount popcountl popcountll "
      "clz clzl clzll ctz ctzl ctzll parity parityl parityll bswap16 bswap32 bswap64");
  return table;
}

} // namespace

std::optional<MathFunction> mathFunction(llvm::StringRef name) {
  static const llvm::StringMap<MathFunction> table = listMathFunctions();
  const auto found = table.find(name);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

bool revealsMathEffects(llvm::StringRef name) {
  return isAmong(name, "__errno_location perror err verr warn vwarn fetestexcept fegetexceptflag "
                       "fegetenv feholdexcept feupdateenv feenableexcept fesetround fesetenv");
}

bool returnsTwice(llvm::StringRef name) {
  return isAmong(name.ltrim('_'),
                 "setjmp sigsetjmp builtin_setjmp savectx vfork getcontext swapcontext");
}

bool drawsRandom(llvm::StringRef name) {
  return isAmong(name, "rand random drand48 lrand48 mrand48");
}

bool stops(llvm::StringRef name) { return isAmong(name, "exit _exit _Exit abort"); }

bool borrows(llvm::StringRef name) { return isAmong(name, "scanf fscanf sscanf memset memcpy"); }

std::optional<Printer> printer(llvm::StringRef name) {
  if (isAmong(name, "printf puts putchar perror __assert_fail"))
    return Printer{};
  if (isAmong(name, "fprintf fflush"))
    return Printer{0};
  if (isAmong(name, "fputs fputc putc"))
    return Printer{1};
  return std::nullopt;
}

} // namespace quern::frontend::c
