#include "driver/check/comparison.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <cstring>

namespace quern::driver {
namespace {

using llvm::StringRef;
using Size = Difference::Size;

struct Real {
  double value;
  /// What its last digit stands for.
  double unit;
};

/// Takes a number with a point or an exponent off the front. Fortran drops the letter from an
/// exponent of three digits.
std::optional<Real> consumeReal(StringRef &text) {
  StringRef rest = text;
  const auto take = [&](std::size_t count) {
    return std::exchange(rest, rest.substr(count)).take_front(count).str();
  };
  const auto sign = [&] { return take(rest.starts_with("-") || rest.starts_with("+") ? 1 : 0); };
  const auto digits = [&] { return take(rest.take_while(llvm::isDigit).size()); };
  const std::string ownSign = sign(), whole = digits();
  const bool hasPoint = rest.consume_front(".");
  const std::string fraction = digits();
  const StringRef afterDigits = rest;
  const bool hasLetter = rest.consume_front_insensitive("e") || rest.consume_front_insensitive("d");
  const std::string exponentSign = sign(), exponent = digits();
  int power = 0;
  if (!(hasLetter || (hasPoint && exponent.size() == 3 && !rest.starts_with("."))) ||
      !llvm::to_integer(exponent, power, 10))
    rest = afterDigits;
  if ((whole + fraction).empty() || (!hasPoint && rest.size() == afterDigits.size()))
    return std::nullopt;
  text = rest;
  const std::string scale = "e" + std::to_string((exponentSign == "-" ? -power : power) -
                                                 static_cast<std::int64_t>(fraction.size()));
  return Real{std::strtod((ownSign + whole + fraction + scale).c_str(), nullptr),
              std::strtod(("1" + scale).c_str(), nullptr)};
}

/// Returns the size of the difference, and raises `relative` to it.
Size compareReals(Real a, Real b, const Tolerance &tolerance, double &relative) {
  const double gap = std::abs(a.value - b.value);
  const double scale = std::max(std::abs(a.value), std::abs(b.value));
  if (gap > 0)
    relative = std::max(relative, gap / scale);
  return !std::isfinite(gap)                                        ? Size::Large
         : gap <= (tolerance.relative * scale) + tolerance.absolute ? Size::Tolerated
         : gap < 1.5 * std::min(a.unit, b.unit)                     ? Size::Plausible
                                                                    : Size::Large;
}

/// Blanks count only as ends of numbers, since a sign or a digit may take the place of one.
Size compareLines(StringRef a, StringRef b, const Tolerance &tolerance, double &relative) {
  Size size = Size::None;
  for (a = a.ltrim(), b = b.ltrim(); !a.empty() || !b.empty(); a = a.ltrim(), b = b.ltrim()) {
    const StringRef wholeA = a, wholeB = b;
    const std::optional<Real> x = consumeReal(a), y = consumeReal(b);
    if (x && y) {
      if (wholeA.drop_back(a.size()) != wholeB.drop_back(b.size()))
        size = std::max(size, compareReals(*x, *y, tolerance, relative));
      continue;
    }
    const std::size_t length = std::max<std::size_t>(a.take_while(llvm::isDigit).size(), 1);
    if (x || y || a.take_front(length) != b.take_front(length))
      return Size::Large;
    a = a.substr(length);
    b = b.substr(length);
  }
  return size == Size::None ? Size::Large : size;
}

/// The end of a number of this type that holds the byte and is nearly the same in both, or 0.
template <typename Number>
std::size_t endOfCloseNumber(StringRef a, StringRef b, std::size_t byte, const Tolerance &tolerance,
                             double &relative) {
  for (std::size_t end = byte + 1; end <= std::min(byte + sizeof(Number), a.size()); ++end) {
    if (end < sizeof(Number))
      continue;
    Number x = 0, y = 0;
    std::memcpy(&x, a.data() + end - sizeof x, sizeof x);
    std::memcpy(&y, b.data() + end - sizeof y, sizeof y);
    if (double own = relative; std::isnormal(x) && std::isnormal(y) &&
                               compareReals({x, 0}, {y, 0}, tolerance, own) == Size::Tolerated) {
      relative = own;
      return end;
    }
  }
  return 0;
}

void note(Difference &worst, Size size, const std::string &what, StringRef expected,
          StringRef found) {
  if (size > worst.size)
    worst = {size, worst.relative, what, expected.str(), found.str()};
}

void compareBytes(const std::string &name, StringRef a, StringRef b, const Tolerance &tolerance,
                  Difference &worst) {
  if (a.size() != b.size()) {
    note(worst, Size::Large, "the size of " + name, std::to_string(a.size()),
         std::to_string(b.size()));
    return;
  }
  for (std::size_t byte = 0; byte < a.size() && worst.size != Size::Large; ++byte) {
    if (a[byte] == b[byte])
      continue;
    std::size_t end = endOfCloseNumber<double>(a, b, byte, tolerance, worst.relative);
    if (end == 0)
      end = endOfCloseNumber<float>(a, b, byte, tolerance, worst.relative);
    if (const Size size = end > 0 ? Size::Plausible : Size::Large; size > worst.size)
      note(worst, size, "byte " + std::to_string(byte + 1) + " of " + name,
           llvm::toHex(a.substr(byte, 8)), llvm::toHex(b.substr(byte, 8)));
    byte = std::max(byte + 1, end) - 1;
  }
}

/// Calls `visit` with the name of each output that differs, and what it holds after either run.
template <typename Visit> void forEachUnequal(const Run &a, const Run &b, const Visit &visit) {
  const auto contents = [](const std::string &name, const Run &run, const Run &other) {
    const fs::path &file = (run.outputs.contains(name) ? run.outputs : other.originals).at(name);
    return file.empty() ? std::nullopt : std::optional(readFile(file));
  };
  Words names{standardOutput, standardError};
  for (const Run *run : {&a, &b})
    for (const std::string &name : llvm::make_first_range(run->originals))
      if (run == &a || !a.outputs.contains(name))
        names.push_back(name);
  for (const std::string &name : names)
    if (const auto x = contents(name, a, b), y = contents(name, b, a); x != y)
      visit(name, x, y);
}

bool isText(const std::optional<std::string> &contents) {
  return contents && contents->find('\0') == std::string::npos;
}

} // namespace

bool seemsTimed(StringRef line) {
  static const llvm::Regex words(
      "time|second|elapsed|cpu|clock|wall|flop|mop|date|speed|[0-9] *(sec|[mun]?s)([^a-z]|$)|/s|"
      "[0-9]:[0-9][0-9]",
      llvm::Regex::IgnoreCase);
  return words.match(line);
}

Comparison::Comparison(Run expected, const Tolerance &tolerance)
    : baseline(std::move(expected)), tolerance(tolerance),
      ignored(tolerance.ignored.begin(), tolerance.ignored.end()) {}

std::vector<Comparison::Line> Comparison::linesOf(const std::string &name, StringRef text) const {
  // gfortran's backtrace, and its note on what the main thread has raised.
  static const llvm::Regex ofLibrary("^(#[0-9]+ +0x|\tat |Note: The following floating-point)");
  std::vector<Line> lines;
  for (std::size_t number = 0; const StringRef line : llvm::split(text, '\n'))
    if (++number;
        !(name == standardError && ofLibrary.match(line)) &&
        llvm::none_of(ignored, [&](const llvm::Regex &pattern) { return pattern.match(line); }))
      lines.push_back({number, line});
  return lines;
}

Words Comparison::leaveOutVarying(const Run &again) {
  Words found;
  forEachUnequal(baseline, again, [&](const std::string &name, const auto &a, const auto &b) {
    if (!isText(a) || !isText(b) || llvm::is_contained(tolerance.ignoredFiles, name))
      return;
    const std::vector<Line> first = linesOf(name, *a), second = linesOf(name, *b);
    Words own;
    std::size_t untimed = 0;
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
      if (first[i].text == second[i].text)
        continue;
      varying.emplace(name, i);
      untimed += seemsTimed(first[i].text) ? 0 : 1;
      own.push_back(name + ":" + std::to_string(first[i].number) + ": " + first[i].text.str());
    }
    // The last line is the empty one after the last newline.
    if (untimed > 0 && 2 * untimed + 1 >= first.size())
      throw Failure("two sequential runs differ in much of " + name + ", first at " + own.front() +
                    "\nGive the program a fixed seed, or leave lines out with --ignore=REGEX");
    llvm::append_range(found, own);
  });
  if (const Difference rest = with(again); rest.size == Size::Large)
    throw Failure("two sequential runs differ in " + rest.what + ": '" + rest.expected + "' and '" +
                  rest.found + "'");
  return found;
}

void Comparison::compareText(const std::string &name, StringRef expected, StringRef found,
                             Difference &worst) const {
  const std::vector<Line> a = linesOf(name, expected), b = linesOf(name, found);
  for (std::size_t i = 0; i < std::max(a.size(), b.size()) && worst.size != Size::Large; ++i) {
    const auto textOf = [&](const std::vector<Line> &lines) {
      return i + 1 < lines.size() || (i < lines.size() && !lines[i].text.empty())
                 ? lines[i].text
                 : StringRef("(the end)");
    };
    if (textOf(a) == textOf(b) || varying.contains({name, i}))
      continue;
    note(worst, compareLines(textOf(a), textOf(b), tolerance, worst.relative),
         "line " + std::to_string((i < a.size() ? a : b)[i].number) + " of " + name, textOf(a),
         textOf(b));
  }
}

Difference Comparison::between(const Run &expected, const Run &found) const {
  Difference worst;
  const auto ending = [](const Run &own) {
    return own.status ? std::to_string(*own.status) : "it does not end";
  };
  if (found.status != expected.status)
    note(worst, Size::Large, "the exit status", ending(expected), ending(found));
  forEachUnequal(expected, found, [&](const std::string &name, const auto &a, const auto &b) {
    if (llvm::is_contained(tolerance.ignoredFiles, name))
      return;
    if (!a || !b)
      note(worst, Size::Large, "the file " + name, a ? "exists" : "is missing",
           b ? "exists" : "is missing");
    else if (isText(a) && isText(b))
      compareText(name, *a, *b, worst);
    else
      compareBytes(name, *a, *b, tolerance, worst);
  });
  return worst;
}

} // namespace quern::driver
