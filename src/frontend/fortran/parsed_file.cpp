#include "frontend/fortran/parsed_file.h"

#include "frontend/fortran/intrinsic_modules.h"
#include "frontend/fortran/intrinsics.h"

#include <flang/Parser/parsing.h>
#include <flang/Semantics/semantics.h>
#include <flang/Support/default-kinds.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace quern::frontend {
namespace {

namespace common = Fortran::common;
namespace fs = llvm::sys::fs;
namespace semantics = Fortran::semantics;

/// Flang looks for modules in the working folder first, where `.mod` files are gfortran's.
constexpr const char *ModuleSuffix = ".quern-module";
constexpr const char *IntrinsicFolder = "/intrinsic";
/// Later versions forbid forms that gfortran accepts, such as a reduction with `-`.
constexpr unsigned OpenMpVersion = 50;

/// Parts of the messages for errors that gfortran accepts, and that leave every name resolved.
/// Where one leaves an expression without a type, its statement becomes opaque.
constexpr std::array ToleratedErrors{
    "than lower bound",
    "than upper bound",
    "has an implicit interface that is distinct from another reference",
    "If the procedure's interface were explicit",
    "is not compatible with its local procedure declaration",
    "should not be referenced via the implicit interface",
    "Multiple initialization of COMMON block",
    "DATA statement",
    "BOZ",
    // Hollerith data in a numeric variable.
    ") and CHARACTER(KIND=1)",
    // With -fdec, logical operators on integers.
    "must be LOGICAL",
    "Cannot redefine DO variable",
    "in format expression",
    "edit descriptor",
    // From the intrinsic modules, which also serve kinds that gfortran lacks.
    "is not an enabled type for this target",
};

bool isTolerated(llvm::StringRef message) {
  // Under IMPLICIT NONE, Flang wants a type for each GNU intrinsic that it lacks.
  if (message.consume_front("No explicit type declared for '"))
    return isGnuIntrinsic(message.split('\'').first, false);
  return llvm::any_of(ToleratedErrors, [&](const char *part) { return message.contains(part); });
}

common::LanguageFeatureControl featuresOf(const ir::Source &source) {
  using Feature = common::LanguageFeature;
  common::LanguageFeatureControl features;
  features.Enable(Feature::BackslashEscapes, source.backslashEscapes);
  features.Enable(Feature::XOROperator);
  features.Enable(Feature::ClassicCComments, false);
  features.Enable(Feature::OpenMP, source.openmp);
  features.DisableAllWarnings();
  return features;
}

common::IntrinsicTypeDefaultKinds kindsOf(const ir::Source &source) {
  common::IntrinsicTypeDefaultKinds kinds;
  kinds.set_defaultIntegerKind(source.kinds.integer)
      .set_defaultLogicalKind(source.kinds.integer)
      .set_sizeIntegerKind(source.kinds.integer)
      .set_defaultRealKind(source.kinds.real)
      .set_doublePrecisionKind(source.kinds.doublePrecision);
  return kinds;
}

int longestLine(llvm::StringRef text) {
  std::size_t longest = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    longest = std::max(longest, line.size());
  return static_cast<int>(longest);
}

bool writeFile(const std::string &path, const std::string &text) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (error)
    return false;
  out << text;
  out.close();
  const bool written = !out.has_error();
  out.clear_error();
  return written;
}

} // namespace

Workspace::Workspace() {
  llvm::SmallString<128> path;
  if (fs::createUniqueDirectory("quern-flang", path))
    return;
  path_ = path.str();
  provideIntrinsicModules(path_ + IntrinsicFolder, ModuleSuffix);
}

Workspace::~Workspace() {
  if (!path_.empty())
    std::ignore = fs::remove_directories(path_);
}

bool Workspace::hasModule(const std::string &name) const {
  const std::string file = "/" + name + ModuleSuffix;
  return fs::exists(path_ + file) || fs::exists(path_ + IntrinsicFolder + file);
}

struct ParsedFile::Flang {
  explicit Flang(const ir::Source &source) : features(featuresOf(source)), kinds(kindsOf(source)) {
    language.OpenMPVersion = OpenMpVersion;
  }

  [[nodiscard]] std::optional<std::size_t>
  offsetOf(const std::optional<parser::ProvenanceRange> &range) const {
    std::size_t offset = 0;
    if (range && sources.IsValid(range->start()) &&
        sources.GetSourceFile(range->start(), &offset) == file)
      return offset;
    return std::nullopt;
  }

  [[nodiscard]] std::string firstError(parser::Messages &messages, const SourceText &text,
                                       bool tolerant) const {
    for (const parser::Message &message : messages.messages()) {
      if (!message.IsFatal())
        continue;
      const std::string line = llvm::StringRef(message.ToString()).split('\n').first.str();
      if (tolerant && isTolerated(line))
        continue;
      const auto offset = offsetOf(message.GetProvenanceRange(cooked));
      return offset ? text.describe(*offset, line) : line;
    }
    return {};
  }

  common::LanguageFeatureControl features;
  common::IntrinsicTypeDefaultKinds kinds;
  common::LangOptions language;
  parser::AllSources sources;
  parser::AllCookedSources cooked{sources};
  parser::Parsing parsing{cooked};
  const parser::SourceFile *file = nullptr;
  std::optional<semantics::SemanticsContext> context;
};

ParsedFile::ParsedFile(const SourceText &text, const Workspace &workspace)
    : text_(text), workspace_(workspace), flang_(std::make_unique<Flang>(text.source())) {}

ParsedFile::~ParsedFile() = default;

std::string ParsedFile::parse() {
  if (!text_.obstacle().empty())
    return text_.obstacle();
  const std::string path = workspace_.path() + "/input";
  if (workspace_.path().empty() || !writeFile(path, text_.code() + "\n"))
    return "a temporary file could not be written";

  const ir::Source &source = text_.source();
  parser::Options options;
  options.isFixedForm = source.fixedForm;
  options.fixedFormColumns = source.fixedColumns > 0
                                 ? source.fixedColumns
                                 : options.fixedFormColumns + longestLine(text_.code());
  options.features = flang_->features;
  options.encoding = parser::Encoding::LATIN_1;
  flang_->sources.set_encoding(options.encoding);

  parser::Parsing &parsing = flang_->parsing;
  flang_->file = parsing.Prescan(path, options);
  if (!parsing.messages().AnyFatalError())
    parsing.Parse(llvm::nulls());
  std::string error = flang_->firstError(parsing.messages(), text_, false);
  if (error.empty() && (!parsing.parseTree() || !parsing.consumedWholeFile()))
    return text_.describe(offsetOf({parsing.finalRestingPlace(), 1}).value_or(0), "syntax error");
  return error;
}

std::string ParsedFile::analyse() {
  semantics::SemanticsContext &context =
      flang_->context.emplace(flang_->kinds, flang_->features, flang_->language, flang_->cooked);
  context.set_moduleDirectory(workspace_.path())
      .set_searchDirectories({workspace_.path()})
      .set_intrinsicModuleDirectories({workspace_.path() + IntrinsicFolder})
      .set_moduleFileSuffix(ModuleSuffix);
  // gfortran has no 16-bit reals, so SELECTED_REAL_KIND must not find any.
  for (const int kind : {2, 3}) {
    context.targetCharacteristics().DisableType(common::TypeCategory::Real, kind);
    context.targetCharacteristics().DisableType(common::TypeCategory::Complex, kind);
  }

  if (semantics::Semantics(context, *flang_->parsing.parseTree()).Perform())
    return {};
  // An error in the labels stops Flang before it resolves any name.
  const bool resolved = llvm::any_of(context.globalScope().children(), [](const Scope &scope) {
    return !scope.IsTopLevel() && !scope.IsModuleFile();
  });
  std::string error = flang_->firstError(context.messages(), text_, resolved);
  if (!error.empty())
    return error;

  // Flang writes module files only after a run without errors, such as one over no statements.
  context.messages().clear();
  parser::Program nothing{std::list<parser::ProgramUnit>{}};
  semantics::Semantics(context, nothing).Perform();
  return resolved ? "" : "semantic analysis failed";
}

const parser::Program &ParsedFile::tree() const { return *flang_->parsing.parseTree(); }

const Scope &ParsedFile::scopeOf(std::string_view cooked) const {
  return flang_->context->FindScope({cooked.data(), cooked.size()});
}

std::optional<std::size_t> ParsedFile::offsetOf(std::string_view cooked) const {
  if (cooked.empty())
    return std::nullopt;
  return flang_->offsetOf(flang_->cooked.GetProvenanceRange(parser::CharBlock(&cooked.front())));
}

ir::Location ParsedFile::locate(std::string_view cooked) const {
  for (; !cooked.empty(); cooked.remove_prefix(1))
    if (const auto offset = offsetOf(cooked))
      return text_.locate(*offset);
  return text_.locate(0);
}

bool ParsedFile::hasPlainLiterals(std::string_view cooked) const {
  if (cooked.empty() || !llvm::all_of(cooked, [](char c) { return llvm::isPrint(c) && c != '\\'; }))
    return false;
  const auto first = offsetOf(cooked);
  const auto last = offsetOf(cooked.substr(cooked.size() - 1));
  return first && last && text_.padsAlike(*first, *last);
}

} // namespace quern::frontend
