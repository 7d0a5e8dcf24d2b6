#include "frontend/c/symbols.h"

#include "frontend/c/file.h"
#include "frontend/c/library.h"
#include "frontend/c/translator.h"
#include "frontend/c/values.h"
#include "ir/walk.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace quern::frontend::c {

using namespace clang;

namespace {

/// The most elements that Variable::initial lists.
constexpr std::int64_t LargestTable = 256;

template <typename... Attributes> bool hasAny(const Decl *declaration) {
  return llvm::any_of(declaration->redecls(),
                      [](const Decl *other) { return (other->hasAttr<Attributes>() || ...); });
}

std::string whyUnmodelled(const VarDecl *declaration, QualType element) {
  if (declaration->getTLSKind() != VarDecl::TLS_None ||
      hasAny<OMPThreadPrivateDeclAttr>(declaration))
    return "a thread-local variable";
  if (element.isVolatileQualified() || element->isAtomicType())
    return "a volatile or atomic variable";
  if (hasAny<AliasAttr, WeakAttr, WeakRefAttr>(declaration))
    return "a weak variable or an alias";
  if (declaration->getStorageClass() == SC_Register && declaration->hasAttr<AsmLabelAttr>())
    return "a variable in a named register";
  return {};
}

/// Whether its body may be used in place of a definition in another file.
bool isOnlyInline(const FunctionDecl *function) {
  const FunctionDecl *definition = function->getDefinition();
  return definition != nullptr && definition->doesThisDeclarationHaveABody() &&
         definition->isInlined() && definition->isExternallyVisible() &&
         !definition->isInlineDefinitionExternallyVisible();
}

std::set<StringRef> wordsIn(StringRef text) {
  const auto isLetter = [](char letter) { return isAsciiIdentifierContinue(letter, true); };
  std::set<StringRef> words;
  for (text = text.drop_until(isLetter); !text.empty();
       text = text.drop_while(isLetter).drop_until(isLetter))
    words.insert(text.take_while(isLetter));
  return words;
}

class FileTranslator {
public:
  FileTranslator(const ParsedFile &file, const ir::Source &source, Linker &linker)
      : file_(file), symbols_(file.context(), source, linker), linker_(linker) {
    for (const Decl *declaration : file.context().getTranslationUnitDecl()->decls())
      if (const auto *named = dyn_cast<NamedDecl>(declaration); named && named->getIdentifier()) {
        declarations_.push_back(named);
        if (named->isInvalidDecl())
          invalid_.insert(named->getName());
      }
  }

  /// The first error that no function's body or system header accounts for.
  std::string findFatalError() {
    std::map<std::size_t, const FunctionDecl *> byEnd;
    for (const NamedDecl *declaration : declarations_)
      if (const auto *function = dyn_cast<FunctionDecl>(declaration);
          function && function->doesThisDeclarationHaveABody())
        byEnd[symbols_.offset(function->getEndLoc())] = function;
    for (const ParseError &error : file_.errors()) {
      const auto holder = byEnd.lower_bound(error.offset);
      if (holder != byEnd.end() && symbols_.offset(holder->second->getBeginLoc()) <= error.offset)
        faulty_.insert(holder->second);
      else if (!error.isInSystemHeader)
        return error.message;
    }
    for (const NamedDecl *declaration : declarations_)
      if (const auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->hasInit())
        if (variable->isInvalidDecl() || variable->getInit()->containsErrors())
          return "Clang cannot read the initializer of '" + variable->getNameAsString() + "'";
    return {};
  }

  void translate() {
    for (const NamedDecl *declaration : declarations_) {
      if (const auto *alias = declaration->getAttr<AliasAttr>())
        exposeName(alias->getAliasee());
      if (const auto *indirect = declaration->getAttr<IFuncAttr>())
        exposeName(indirect->getResolver());
      if (declaration->hasAttr<UsedAttr>() || declaration->hasAttr<SectionAttr>() ||
          declaration->hasAttr<ConstructorAttr>() || declaration->hasAttr<DestructorAttr>())
        expose(declaration);
      const auto *variable = dyn_cast<VarDecl>(declaration);
      if (variable != nullptr && !variable->isInvalidDecl() &&
          variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly) {
        symbols_.variable(variable, nullptr);
        symbols_.note(findUses(variable->getInit()), nullptr);
      }
      const auto *function = dyn_cast<FunctionDecl>(declaration);
      if (function != nullptr && function->doesThisDeclarationHaveABody() &&
          (!function->isInlined() || symbols_.symbol(function).file == nullptr) &&
          (function->isExternallyVisible() || symbols_.isUsers(function)))
        symbols_.need(function);
    }
    while (const FunctionDecl *function = symbols_.nextNeeded())
      translate(function);
  }

private:
  void expose(const NamedDecl *declaration) {
    linker_.escape(symbols_.symbol(declaration));
    if (const auto *function = dyn_cast<FunctionDecl>(declaration))
      symbols_.need(function);
  }

  void exposeName(StringRef name) {
    linker_.escape({name.str()});
    linker_.mention({name.str()});
    for (const NamedDecl *declaration : declarations_)
      if (declaration->getName() == name && isa<VarDecl, FunctionDecl>(declaration))
        expose(declaration);
  }

  /// Clang drops what it cannot read, so only the words of the text tell what the function uses.
  bool standIn(const FunctionDecl *function, ir::Procedure &procedure) {
    if (!faulty_.contains(function) && invalid_.empty())
      return false;
    const std::set<StringRef> words = wordsIn(StringRef(symbols_.source.text)
                                                  .slice(symbols_.offset(function->getBeginLoc()),
                                                         symbols_.offset(function->getEndLoc())));
    if (!faulty_.contains(function) &&
        llvm::none_of(invalid_, [&](StringRef name) { return words.contains(name); }))
      return false;
    for (const StringRef word : words)
      exposeName(word);
    procedure.unmodelled = procedure.frozen = "code that Clang cannot read";
    procedure.body.push_back(
        {procedure.location,
         ir::OpaqueStmt{procedure.unmodelled, {ir::make({}, ir::ProcedureRef{procedure.name})}}});
    return true;
  }

  void translate(const FunctionDecl *function) {
    const Symbol symbol = symbols_.symbol(function);
    ir::Procedure &procedure = linker_.program().procedures.emplace_back(
        ir::Procedure{.name = function->getNameAsString(),
                      .symbol = symbol.name,
                      .source = &symbols_.source,
                      .location = symbols_.location(function->getLocation()),
                      .isLocalToFile = symbol.file != nullptr,
                      .takesValues = true});
    if (isOnlyInline(function))
      linker_.escape({symbol.name});
    const bool isReadable = !standIn(function, procedure);
    linker_.define(symbol, procedure,
                   isReadable && !function->isVariadic() && !hasAny<WeakAttr>(function));
    if (!isReadable)
      return;

    const Uses uses = findUses(function->getBody());
    for (const ParmVarDecl *parameter : function->parameters())
      procedure.dummies.push_back(&symbols_.variable(parameter, &procedure));
    symbols_.note(uses, &procedure);
    for (const VarDecl *local : uses.declared)
      if (const auto *cleanup = local->getAttr<CleanupAttr>()) {
        expose(cleanup->getFunctionDecl());
        symbols_.variable(local, &procedure).storage->escapes = true;
        procedure.unmodelled = "a cleanup attribute";
      }
    if (uses.hasComputedGoto)
      procedure.unmodelled = "a computed goto";
    for (const FunctionUse &use : uses.functions)
      if (returnsTwice(use.function->getName()) || hasAny<ReturnsTwiceAttr>(use.function))
        procedure.unmodelled = "a call of setjmp or its like";
    // A copy of its loops would not be compiled for the processor that it asks for.
    procedure.frozen = hasAny<TargetAttr, TargetClonesAttr>(function)
                           ? "a function with a target attribute"
                           : procedure.unmodelled;
    Translator(symbols_, *function, uses, procedure).translateBody();
  }

  const ParsedFile &file_;
  Symbols symbols_;
  Linker &linker_;
  std::vector<const NamedDecl *> declarations_;
  std::set<const NamedDecl *> faulty_;
  std::set<StringRef> invalid_;
};

} // namespace

std::size_t Symbols::offset(SourceLocation at) const {
  const SourceManager &sources = context.getSourceManager();
  return sources.getFileOffset(sources.getExpansionLoc(at));
}

std::size_t Symbols::endOffset(SourceLocation at) const {
  return offset(at) +
         Lexer::MeasureTokenLength(at, context.getSourceManager(), context.getLangOpts());
}

ir::Location Symbols::location(SourceLocation at) const {
  const PresumedLoc place = context.getSourceManager().getPresumedLoc(at);
  const bool isMarked = place.isValid() && place.getFileID().isInvalid();
  return {&*linker.program().fileNames.insert(isMarked ? place.getFilename() : source.path).first,
          place.isValid() ? static_cast<int>(place.getLine()) : 1};
}

ir::Type Symbols::type(QualType type) const {
  if (type->isIncompleteType() || type->isFunctionType() || !type->isConstantSizeType())
    return {};
  const std::int64_t bytes = context.getTypeSizeInChars(type).getQuantity();
  if (type->isPointerType() && bytes == 8)
    return ir::Pointer;
  if (type->isBooleanType())
    return {ir::TypeKind::Logical, bytes};
  if (type->isIntegerType() && !type->isBitIntType() && bytes <= 8)
    return {type->isSignedIntegerOrEnumerationType() ? ir::TypeKind::Integer
                                                     : ir::TypeKind::Unsigned,
            bytes};
  const bool isReal = type->isSpecificBuiltinType(BuiltinType::Float) ||
                      type->isSpecificBuiltinType(BuiltinType::Double);
  return {isReal ? ir::TypeKind::Real : ir::TypeKind::Other, bytes};
}

ir::ExprPtr Symbols::constant(const Expr *expr) const {
  const ir::Type result = type(expr->getType());
  Expr::EvalResult known;
  if (result.kind == ir::TypeKind::Other || expr->containsErrors() ||
      !expr->EvaluateAsRValue(known, context) || known.HasSideEffects || known.HasUndefinedBehavior)
    return nullptr;
  if (known.Val.isInt())
    return number(known.Val.getInt().extOrTrunc(64).getZExtValue(), result);
  if (known.Val.isFloat() && known.Val.getFloat().isFinite())
    return realLiteral(known.Val.getFloat().convertToDouble(), result);
  return nullptr;
}

Symbol Symbols::symbol(const NamedDecl *declaration) const {
  const auto *label = declaration->getMostRecentDecl()->getAttr<AsmLabelAttr>();
  const auto *function = dyn_cast<FunctionDecl>(declaration);
  const bool isLocal = !declaration->isExternallyVisible() ||
                       (function != nullptr && isOnlyInline(function) && isUsers(function));
  return {label != nullptr ? label->getLabel().str() : declaration->getNameAsString(),
          isLocal ? &source : nullptr};
}

bool Symbols::isUsers(const FunctionDecl *function) const {
  const FunctionDecl *definition = function->getDefinition();
  return definition != nullptr &&
         !context.getSourceManager().isInSystemHeader(definition->getLocation());
}

bool Symbols::hasPlainAddress(const FunctionDecl *function) {
  return !function->isVariadic() && !isOnlyInline(function) &&
         !hasAny<WeakAttr, WeakRefAttr, AliasAttr, IFuncAttr>(function);
}

void Symbols::need(const FunctionDecl *function) {
  const FunctionDecl *definition = function->getDefinition();
  if (definition != nullptr && definition->doesThisDeclarationHaveABody() &&
      (isUsers(definition) || !isOnlyInline(definition)) && needed_.insert(definition).second)
    pending_.push_back(definition);
}

const FunctionDecl *Symbols::nextNeeded() {
  if (pending_.empty())
    return nullptr;
  const FunctionDecl *next = pending_.front();
  pending_.pop_front();
  return next;
}

void Symbols::note(const Uses &uses, const ir::Procedure *owner) {
  for (const VariableUse &use : uses.variables)
    if (use.access == Access::Address ||
        (use.access == Access::Lent && !variable(use.variable, owner).isArray()))
      variable(use.variable, owner).storage->escapes = true;
  for (const FunctionUse &use : uses.functions) {
    need(use.function);
    linker.mention(symbol(use.function));
    if (use.isCalled)
      continue;
    linker.escape(symbol(use.function));
    std::vector signature{type(use.function->getReturnType())};
    for (const ParmVarDecl *parameter : use.function->parameters())
      signature.push_back(type(parameter->getType()));
    if (hasPlainAddress(use.function))
      linker.takeAddress(symbol(use.function), std::move(signature));
  }
}

bool Symbols::listValues(const Expr *initial, QualType type,
                         std::vector<ir::ExprPtr> &values) const {
  if (isa_and_nonnull<ImplicitValueInitExpr>(initial))
    initial = nullptr;
  const ConstantArrayType *array = context.getAsConstantArrayType(type);
  if (array == nullptr) {
    values.push_back(initial != nullptr ? constant(initial) : number(0, this->type(type)));
    return values.back() != nullptr;
  }
  const auto *list = dyn_cast_or_null<InitListExpr>(initial);
  if (initial != nullptr && (list == nullptr || list->isStringLiteralInit()))
    return false;
  for (unsigned at = 0; at < array->getZExtSize(); ++at)
    if (!listValues(list != nullptr && at < list->getNumInits() ? list->getInit(at) : nullptr,
                    array->getElementType(), values))
      return false;
  return true;
}

void Symbols::describe(ir::Variable &variable, const VarDecl *declaration) const {
  const QualType whole = declaration->getType();
  const QualType element = context.getBaseElementType(whole);
  variable.name = declaration->getNameAsString();
  variable.unmodelled = whyUnmodelled(declaration, element);
  variable.type = type(element);
  if (variable.type.kind == ir::TypeKind::Other || whole->isVariableArrayType()) {
    variable.type = {ir::TypeKind::Other, type(whole).bytes};
  } else {
    for (const ArrayType *array = context.getAsArrayType(whole); array != nullptr;
         array = context.getAsArrayType(array->getElementType())) {
      const auto *sized = dyn_cast<ConstantArrayType>(array);
      variable.shape.insert(
          variable.shape.begin(),
          {ir::integer(0), sized != nullptr ? ir::integer(sized->getSExtSize() - 1) : nullptr});
    }
  }
  if (!declaration->hasGlobalStorage() || declaration->hasDefinition() == VarDecl::DeclarationOnly)
    return;
  variable.initialUnknown =
      variable.type.kind == ir::TypeKind::Other ||
      ir::constantBytes(variable).value_or(INT64_MAX) > LargestTable * variable.type.bytes ||
      !listValues(declaration->getAnyInitializer(), whole, variable.initial) ||
      variable.initial.empty();
  if (variable.initialUnknown)
    variable.initial.clear();
}

ir::Variable &Symbols::variable(const VarDecl *declaration, const ir::Procedure *owner) {
  ir::Variable *&known = variables_[declaration->getCanonicalDecl()];
  if (known != nullptr)
    return *known;
  ir::Program &program = linker.program();
  ir::Variable &variable = *(known = &program.variables.emplace_back());
  const VarDecl *fullest = declaration;
  for (const VarDecl *other : declaration->redecls())
    if (!other->getType()->isIncompleteType())
      fullest = other;
  describe(variable, fullest);
  if (declaration->hasLinkage()) {
    linker.declare(symbol(declaration), variable, source);
    return variable;
  }
  const ir::StorageKind kind = isa<ParmVarDecl>(declaration)    ? ir::StorageKind::Dummy
                               : declaration->hasLocalStorage() ? ir::StorageKind::Automatic
                                                                : ir::StorageKind::Static;
  variable.storage = &program.storages.emplace_back(
      ir::Storage{.kind = kind, .bytes = ir::constantBytes(variable).value_or(0), .owner = owner});
  if (kind == ir::StorageKind::Automatic)
    variable.bornAt = offset(declaration->getLocation());
  return variable;
}

std::string translateFile(const ParsedFile &file, const ir::Source &source, Linker &linker) {
  FileTranslator translator(file, source, linker);
  std::string cause = translator.findFatalError();
  if (cause.empty())
    translator.translate();
  return cause;
}

} // namespace quern::frontend::c
