// What a piece of Clang's tree names, and how, whether or not the IR can model it.
#pragma once

#include <cstdint>
#include <vector>

namespace clang {
class DeclRefExpr;
class Expr;
class FunctionDecl;
class LabelDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace quern::frontend::c {

enum class Access : std::uint8_t {
  Read,
  Write,   ///< It may also be read.
  Lent,    ///< Its address goes to a function that does not keep it.
  Address, ///< Its address becomes a value.
};

struct VariableUse {
  const clang::VarDecl *variable;
  Access access;
  const clang::DeclRefExpr *place;
};

struct FunctionUse {
  const clang::FunctionDecl *function;
  /// Otherwise its address is taken.
  bool isCalled;
};

struct Uses {
  std::vector<VariableUse> variables;
  std::vector<FunctionUse> functions;
  std::vector<const clang::VarDecl *> declared;
  std::vector<const clang::LabelDecl *> labels;
  std::vector<const clang::LabelDecl *> gotos;
  /// It may touch memory that it does not name, through a pointer or a call.
  bool isIndirect = false;
  /// A `break` or `continue` leaves it.
  bool breaks = false;
  bool continues = false;
  bool returns = false;
  bool hasComputedGoto = false;
  /// It has an operator that orders its operands, or statements of its own.
  bool isSequenced = false;
};

Uses findUses(const clang::Stmt *stmt);
/// A pointer as it was before any conversions to `void *`.
const clang::Expr *asTyped(const clang::Expr *pointer);
bool isOpenMP(const clang::Stmt *stmt);

} // namespace quern::frontend::c
