#include "frontend/c/parsed_file.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/Tooling.h>

namespace quern::frontend::c {
namespace {

std::vector<std::string> argumentsFor(const ir::Source &source) {
  std::vector<std::string> arguments{
      "-xc", "-std=gnu17", "-undef", "-nostdinc", "-Wno-everything", "-Wsystem-headers",
      "-Wimplicit-function-declaration", "-Wno-error=implicit-function-declaration",
      "-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics", "-fbracket-depth=4096",
      // What GCC knows and Clang does not, as glibc's headers use it.
      "-D_Float32=float", "-D_Float64=double", "-D_Float32x=double", "-D_Float64x=long double",
      "-D_Float128=__float128", "-D__malloc__(...)=__malloc__"};
  llvm::append_range(arguments, source.dialect);
  arguments.emplace_back("-fno-trigraphs");
  if (source.openmp)
    arguments.emplace_back("-fopenmp=libomp");
  return arguments;
}

/// A feature that changes what GCC makes of the text, and that Clang passes over in silence.
std::string findIgnoredFeature(const ir::Source &source) {
  for (const char *flag : {"-fsingle-precision-constant", "-funsigned-bitfields"})
    if (llvm::is_contained(source.dialect, flag))
      return flag;
  for (const char *word : {"scalar_storage_order", "#pragma redefine_extname"})
    if (llvm::StringRef(source.text).contains(word))
      return word;
  return {};
}

} // namespace

class ParsedFile::Listener : public clang::DiagnosticConsumer {
public:
  explicit Listener(ParsedFile &file) : file_(file) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    // Clang takes a builtin that only GCC has for a function that returns int.
    const bool isError = level >= clang::DiagnosticsEngine::Error ||
                         diagnostic.getID() == clang::diag::warn_builtin_unknown;
    if (!isError || !file_.failure_.empty())
      return;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid()) {
      file_.failure_ = text.str();
      return;
    }
    const clang::SourceManager &sources = diagnostic.getSourceManager();
    const clang::SourceLocation at = sources.getExpansionLoc(diagnostic.getLocation());
    const clang::PresumedLoc place = sources.getPresumedLoc(at);
    std::string message =
        (llvm::Twine(place.getFilename()) + ":" + llvm::Twine(place.getLine()) + ": " + text).str();
    if (level == clang::DiagnosticsEngine::Fatal)
      file_.failure_ = std::move(message);
    else
      file_.errors_.push_back(
          {sources.getFileOffset(at), sources.isInSystemHeader(at), std::move(message)});
  }

private:
  ParsedFile &file_;
};

ParsedFile::ParsedFile(const ir::Source &source) : listener_(std::make_unique<Listener>(*this)) {
  if (const std::string feature = findIgnoredFeature(source); !feature.empty()) {
    failure_ = "'" + feature + "' is not supported";
    return;
  }
  unit_ = clang::tooling::buildASTFromCodeWithArgs(
      source.text, argumentsFor(source), "preprocessed.c", "quern",
      std::make_shared<clang::PCHContainerOperations>(),
      clang::tooling::getClangStripDependencyFileAdjuster(), {}, listener_.get());
  if (!unit_ && failure_.empty())
    failure_ = "Clang cannot parse it";
}

ParsedFile::~ParsedFile() = default;

clang::ASTContext &ParsedFile::context() const { return unit_->getASTContext(); }

} // namespace quern::frontend::c
