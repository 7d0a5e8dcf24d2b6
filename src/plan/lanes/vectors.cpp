#include "plan/lanes/vectors.h"

#include "ir/hosts.h"
#include "ir/walk.h"
#include "plan/nests/processor.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::plan {
namespace {

using ir::BinaryOp;
using ir::IntrinsicOp;
using ir::TypeKind;

bool isAmong(llvm::StringRef name, llvm::StringRef words) {
  return llvm::is_contained(llvm::split(words, ' '), name);
}

bool isRoot(const ir::Intrinsic &call) { return llvm::StringRef(call.spelling).contains("sqrt"); }

bool isFloating(ir::Type type) {
  return type.kind == TypeKind::Real || type.kind == TypeKind::Complex;
}

} // namespace

ir::Type partOf(ir::Type type) {
  return type.kind == TypeKind::Complex ? ir::Type{TypeKind::Real, type.bytes / 2} : type;
}

bool isOrdinary(ir::Type type) {
  return type.kind != TypeKind::Other && (partOf(type).bytes == 4 || partOf(type).bytes == 8);
}

Vectors::Vectors(const ir::Source &source, bool keepsBits)
    : isC_(source.language == ir::Language::C), isFast_(source.fastMath) {
  llvm::SmallVector<llvm::StringRef> flags;
  llvm::SplitString(source.codeFlags, flags);
  llvm::StringRef level = "-O0";
  bool isForbidden = false;
  for (const llvm::StringRef flag : flags) {
    level = flag.starts_with("-O") ? flag : level;
    isForbidden |= isAmong(flag, "-fno-tree-vectorize -fno-tree-loop-vectorize -fno-vectorize") ||
                   flag.starts_with("-fsanitize=");
  }
  const Processor target = processorOf(source);
  bytes = target.vectorBytes;
  secondCache = target.secondCache;
  isAllowed = target.allowsSimd;
  isAvailable =
      !isForbidden && isAmong(level, "-O2 -O3 -Ofast") && !ir::hasDialect(source, ir::FlangHost);
  isAutomatic = level != "-O2" || llvm::is_contained(flags, "-ftree-vectorize");
  hasLibrary_ = !keepsBits && (isFast_ || (!isC_ && isAutomatic));
}

bool Vectors::hasFunction(const ir::Intrinsic &call, ir::Type type) const {
  const bool isReal = type.kind == TypeKind::Real;
  switch (call.op) {
  case IntrinsicOp::Min:
  case IntrinsicOp::Max:
    return !isC_ || isFast_ || call.spelling.empty();
  case IntrinsicOp::Remainder:
  case IntrinsicOp::Modulo:
    return !isReal && type.bytes == 4 && ir::constantValue(call.arguments[1]);
  case IntrinsicOp::Select:
    return isHarmless(call.arguments[0]) && isHarmless(call.arguments[1]);
  case IntrinsicOp::Library:
    return hasLibrary_ && isReal &&
           isAmong(call.spelling, "exp dexp expf log dlog alog logf sin dsin sinf cos dcos cosf "
                                  "pow powf tan dtan atan datan tanh dtanh log10 dlog10 alog10");
  case IntrinsicOp::Other:
    return isRoot(call) ||
           isAmong(call.spelling, "sign dsign copysign copysignf conjg dconjg aimag "
                                  "dimag imag dreal real dble cmplx dcmplx");
  default:
    return true;
  }
}

bool Vectors::has(const ir::Expr &expr) const {
  const ir::Type type = expr.type;
  if (!isOrdinary(type) && type.kind != TypeKind::Logical)
    return false;
  if (const auto *call = expr.as<ir::Intrinsic>())
    return hasFunction(*call, type);
  const auto *unary = expr.as<ir::Unary>();
  if (unary != nullptr && unary->op == ir::UnaryOp::Address)
    return false;
  if (unary != nullptr && unary->op == ir::UnaryOp::Convert) {
    const ir::Type from = unary->operand->type;
    return isFloating(type) == isFloating(from) || (isFloating(type) ? from : type).bytes == 4;
  }
  const auto *binary = expr.as<ir::Binary>();
  if (binary == nullptr)
    return true;
  if (binary->op == BinaryOp::Power)
    return ir::constantValue(binary->right) ||
           (hasLibrary_ && type.kind == TypeKind::Real && binary->right->type == type);
  if (binary->op == BinaryOp::Divide && isFloating(type))
    return binary->right->type.kind != TypeKind::Complex;
  return binary->op != BinaryOp::Divide || (type.bytes == 4 && ir::constantValue(binary->right));
}

bool callsLibrary(const ir::Expr &expr) {
  if (const auto *binary = expr.as<ir::Binary>())
    return binary->op == BinaryOp::Power && !ir::constantValue(binary->right);
  return expr.as<ir::Intrinsic>() != nullptr &&
         expr.as<ir::Intrinsic>()->op == IntrinsicOp::Library;
}

bool isHarmless(const ir::ExprPtr &expr) {
  if (const auto *ref = expr->as<ir::Ref>())
    return !ref->base && ref->subscripts.empty();
  const auto *unary = expr->as<ir::Unary>();
  if (unary != nullptr && unary->op == ir::UnaryOp::Convert)
    return ir::operands(*unary->operand).empty() && unary->operand->as<ir::Ref>() == nullptr;
  const auto *call = expr->as<ir::Intrinsic>();
  return expr->as<ir::Binary>() == nullptr && (call == nullptr || call->op == IntrinsicOp::Abs) &&
         llvm::all_of(ir::operands(*expr), isHarmless);
}

Cycles cyclesOf(const ir::Expr &expr) {
  constexpr Cycles Simple{0.4, 3};
  constexpr Cycles Division{4.5, 13};
  constexpr Cycles Root{8.5, 20};
  constexpr Cycles Function{25, 50, 1.1};
  const bool isComplex = expr.type.kind == TypeKind::Complex;
  if (callsLibrary(expr))
    return Function;
  if (const auto *call = expr.as<ir::Intrinsic>())
    return isRoot(*call) ? Root : Simple;
  const auto *binary = expr.as<ir::Binary>();
  if (binary == nullptr || binary->op == BinaryOp::MakeComplex)
    return {};

  if (binary->op == BinaryOp::Divide)
    return isComplex ? Function : Division;
  if (!isComplex)
    return isFloating(expr.type) ? Simple : Cycles{Simple.issue / 2, 1};
  return binary->op == BinaryOp::Multiply ? Cycles{5 * Simple.issue, 2 * Simple.latency}
                                          : Cycles{2 * Simple.issue, Simple.latency};
}

} // namespace quern::plan
