#include "emit/c/unit.h"

#include "emit/c/lines.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

namespace quern::emit::c {
namespace {

using ir::TypeKind;
using llvm::StringRef;

/// With the names that compilers define as macros.
bool isKeyword(StringRef name) {
  static const llvm::StringSet<> keywords(
      llvm::from_range,
      llvm::split(
          "alignas alignof asm auto bool break case char const constexpr continue default do "
          "double "
          "else enum extern false float for goto if inline int linux long nullptr register "
          "restrict "
          "return short signed sizeof static static_assert struct switch thread_local true typedef "
          "typeof typeof_unqual union unix unsigned void volatile while",
          ' '));
  return keywords.contains(name);
}

const char *integerName(std::int64_t bytes) {
  static const std::map<std::int64_t, const char *> names{
      {1, "char"}, {2, "short"}, {4, "int"}, {8, "long"}, {16, "__int128"}};
  return names.contains(bytes) ? names.at(bytes) : "long";
}

const char *realName(std::int64_t bytes) {
  return bytes == 2 ? "_Float16" : bytes == 4 ? "float" : bytes == 8 ? "double" : "long double";
}

std::string aliasOf(const ir::Procedure &function) {
  const ir::Source &home = *function.source;
  return "quern_" + function.name + "_" +
         llvm::utohexstr(llvm::xxh3_64bits(home.path + home.text), true);
}

} // namespace

std::string defineAlias(const ir::Procedure &function) {
  return llvm::formatv(
      "extern __typeof__({0}) {1} __attribute__((__alias__({2}), __visibility__(\"hidden\")));",
      function.name, aliasOf(function), stringLiteral(function.symbol));
}

std::string freshName(StringRef wish, llvm::function_ref<bool(StringRef)> isTaken) {
  std::string stem;
  for (const char c : wish)
    if (llvm::isAlnum(c) || (!stem.empty() && (c == '_' || stem.back() != '_')))
      stem += llvm::isAlnum(c) ? c : '_';
  if (stem.empty() || llvm::isDigit(stem.front()))
    stem.insert(0, "v");
  std::string name = stem;
  for (int attempt = 2; isKeyword(name) || isTaken(name); ++attempt)
    name = stem + "_" + std::to_string(attempt);
  return name;
}

std::string declarator(const std::string &type, const std::string &name) {
  return type.ends_with('*') ? type + name : type + " " + name;
}

Unit::Unit(const ir::Source &source, const ir::Edits &edits)
    : source_(source), outline_(outlineOf(source.text)) {
  for (const ir::Procedure *procedure : edits.added) {
    added_[procedure->name] = procedure;
    procedureNames_[procedure] = reserve(procedure->name);
    ir::forEachStmt(procedure->body, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        const auto *call = expr->as<ir::Call>();
        callsUser_ |= call != nullptr && call->target != nullptr && call->target->source != nullptr;
      });
    });
  }
}

std::string Unit::type(ir::Type type) {
  switch (type.kind) {
  case TypeKind::Integer:
    return type.bytes == 1 ? "signed char" : integerName(type.bytes);
  case TypeKind::Unsigned:
    return type.bytes == 4 ? "unsigned" : std::string("unsigned ") + integerName(type.bytes);
  case TypeKind::Logical:
    return type.bytes == 1 ? "_Bool" : integerName(type.bytes);
  case TypeKind::Real:
    return realName(type.bytes);
  case TypeKind::Complex:
    return std::string("_Complex ") + realName(type.bytes / 2);
  case TypeKind::Pointer:
    return "void *";
  case TypeKind::Character:
  case TypeKind::Other:
    break;
  }
  if (type.bytes == 0 || type == ir::Type{TypeKind::Character, 1})
    return "char";
  const std::string wish = "quern_bytes" + std::to_string(type.bytes);
  return declare(wish, wish, [&](const std::string &name) {
    return llvm::formatv("typedef struct __attribute__((__may_alias__)) {{ char bytes[{0}]; } {1};",
                         type.bytes, name);
  });
}

std::string Unit::looseType(ir::Type type) {
  std::string plain = this->type(type);
  if (type.kind == TypeKind::Other || type.kind == TypeKind::Character)
    return plain;
  const std::string wish = "quern_any_" + (type.kind == TypeKind::Pointer ? "pointer" : plain);
  return declare(wish, wish, [&](const std::string &name) {
    return "typedef " + declarator(plain, name) + " __attribute__((__may_alias__));";
  });
}

std::string Unit::accessType(ir::Type type) {
  const bool isLong =
      type.bytes == 8 && (type.kind == TypeKind::Integer || type.kind == TypeKind::Unsigned);
  return isLong && outline_.hasLongLong && callsUser_ ? looseType(type) : this->type(type);
}

const ir::Procedure *Unit::added(StringRef name) const { return added_.lookup(name); }

const std::string &Unit::nameOf(const ir::Procedure &added) const {
  return procedureNames_.at(&added);
}

std::optional<std::string> Unit::ownName(const std::string &name, const ir::Source *home) {
  if (home != nullptr)
    return home == &source_ ? name
                            : refuse("a use of " + name + ", which is static in " + home->path);
  const auto found = outline_.declared.find(name);
  if (found == outline_.declared.end() || found->second == Linkage::Typedef)
    return std::nullopt;
  // The assembler would bind even an asm label to the static one.
  return found->second == Linkage::External ? name
                                            : refuse("a use of " + name + ", which a static hides");
}

std::string Unit::function(const std::string &symbol, const std::string &result,
                           const std::string &parameters) {
  // Under its own name, a function of the C library is still built into the host compiler.
  return declare(result + " " + symbol + "(" + parameters + ")", symbol,
                 [&](const std::string &name) {
                   return "extern " + declarator(result, name) + "(" + parameters + ")" +
                          (name == symbol ? "" : " __asm__(" + stringLiteral(symbol) + ")") + ";";
                 });
}

std::optional<std::string> Unit::alias(const ir::Procedure &function) {
  if (!function.isLocalToFile || function.source == &source_)
    return std::nullopt;
  const std::string symbol = aliasOf(function);
  return declare(symbol, symbol, [](const std::string &name) {
    return "extern void " + name + "(void) __attribute__((__weak__, __visibility__(\"hidden\")));";
  });
}

std::string Unit::bytes(const std::string &symbol) {
  return declare(symbol + "[]", "quern_" + symbol, [&](const std::string &name) {
    return "extern char " + name + "[] __asm__(" + stringLiteral(symbol) + ");";
  });
}

std::string Unit::helper(const std::string &verb, ir::Type type, std::size_t operands,
                         const std::string &formula) {
  const std::string result = this->type(type);
  const std::string wish = "quern_" + verb + "_" + result;
  return declare(wish, wish, [&](const std::string &name) {
    return "static __inline__ " + declarator(result, name) + "(" + declarator(result, "a") +
           (operands == 2 ? ", " + declarator(result, "b") : "") + ") { return " + formula + "; }";
  });
}

std::string Unit::reserve(StringRef wish) {
  std::string name = freshName(wish, [&](StringRef candidate) {
    return outline_.identifiers.contains(candidate) || reserved_.contains(candidate);
  });
  reserved_.insert(name);
  return name;
}

std::string Unit::refuse(const std::string &what) {
  declare(what, "quern_refusal", [&](const std::string &) {
    return "_Static_assert(0, " + stringLiteral("Quern cannot write " + what) + ");";
  });
  return "0";
}

std::string Unit::declare(const std::string &key, StringRef wish,
                          llvm::function_ref<std::string(const std::string &)> make) {
  const auto [entry, isNew] = declared_.try_emplace(key);
  if (isNew) {
    entry->second = reserve(wish);
    declarations_.push_back(make(entry->second));
  }
  return entry->second;
}

} // namespace quern::emit::c
