#include "frontend/fortran/intrinsics.h"

#include "ir/build.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::IntrinsicOp;
using ir::TypeKind;

// Each list is of names with a blank on both sides.

constexpr llvm::StringLiteral Conversions = " dble dfloat float idint ifix int real sngl ";

/// Elemental functions that call the mathematical library.
constexpr llvm::StringLiteral LibraryFunctions =
    " acos acosd acosh algama alog alog10 asin asind asinh atan atan2 atan2d atand atanh besj0 "
    "besj1 besjn bessel_j0 bessel_j1 bessel_jn bessel_y0 bessel_y1 bessel_yn besy0 besy1 besyn "
    "cabs ccos ccotan cdabs cdcos cdexp cdlog cdsin cdsqrt cexp clog cos cosd cosh cotan cotand "
    "csin csqrt dacos dacosd dacosh dasin dasind dasinh datan datan2 datan2d datand datanh dbesj0 "
    "dbesj1 dbesjn dbesy0 dbesy1 dbesyn dcos dcosd dcosh dcotan dcotand derf derfc dexp dgamma "
    "dlgama dlog dlog10 dsin dsind dsinh dtan dtand dtanh erf erfc erfc_scaled exp gamma hypot "
    "lgamma log log10 log_gamma sin sind sinh tan tand tanh zabs zcos zcotan zexp zlog zsin zsqrt ";

constexpr llvm::StringLiteral OtherElementals =
    " achar aimag aint amax0 amin0 and anint bge bgt ble blt btest ceiling char cmplx complex "
    "conjg dcmplx dconjg ddim dim dimag dint dnint dprod dreal dshiftl dshiftr dsign dsqrt "
    "exponent floor fraction iachar ibclr ibits ibset ichar idim idnint imag imagpart index int2 "
    "int8 is_iostat_end is_iostat_eor ishft ishftc isign isnan leadz len_trim lge lgt lle llt "
    "lnblnk logical long lshift maskl maskr max1 merge_bits min1 nearest nint not or popcnt poppar "
    "realpart rrspacing rshift scale scan set_exponent shifta shiftl shiftr short sign spacing "
    "sqrt trailz verify xor ";

constexpr llvm::StringLiteral NumericInquiries = " epsilon huge tiny ";

/// Pure functions of arrays, strings and types, which move values and compute no new real ones.
constexpr llvm::StringLiteral Rearrangements =
    " adjustl adjustr all allocated any associated bit_size count cshift digits eoshift "
    "extends_type_of findloc iall iany iparity is_contiguous kind lbound len maxexponent maxloc "
    "maxval minexponent minloc minval new_line null pack parity precision present radix range rank "
    "repeat reshape same_type_as selected_char_kind selected_int_kind selected_real_kind shape "
    "size spread transfer transpose trim ubound unpack ";

constexpr llvm::StringLiteral Reductions = " dot_product matmul norm2 product sum ";

constexpr llvm::StringLiteral ImpureFunctions =
    " access chdir chmod command_argument_count ctime dtime etime failed_images fdate fget fgetc "
    "fnum fput fputc fstat ftell get_team getcwd getgid getpid getuid hostnm iargc ierrno "
    "image_index image_status irand isatty kill lcobound link loc lstat malloc mclock mclock8 "
    "num_images ran rand rename secnds second signal sizeof stat stopped_images storage_size "
    "symlnk system team_number this_image time time8 ttynam ucobound umask unlink ";

constexpr llvm::StringLiteral Subroutines =
    " abort alarm atomic_add atomic_and atomic_cas atomic_define atomic_fetch_add atomic_fetch_and "
    "atomic_fetch_or atomic_fetch_xor atomic_or atomic_ref atomic_xor backtrace chdir chmod "
    "co_broadcast co_max co_min co_reduce co_sum cpu_time ctime date_and_time dtime etime "
    "event_query execute_command_line exit fdate fget fgetc flush fput fputc free fseek fstat "
    "ftell gerror get_command get_command_argument get_environment_variable getarg getcwd getenv "
    "getlog gmtime hostnm idate itime kill link lstat ltime move_alloc mvbits perror random_init "
    "random_number random_seed rename second signal sleep srand stat symlnk system system_clock "
    "ttynam umask unlink ";

struct Operation {
  IntrinsicOp op;
  llvm::StringLiteral names;
};

constexpr std::array<Operation, 9> Operations{{
    {IntrinsicOp::Min, " amin1 dmin1 min min0 "},
    {IntrinsicOp::Max, " amax1 dmax1 max max0 "},
    {IntrinsicOp::Abs, " abs dabs iabs "},
    {IntrinsicOp::Remainder, " amod dmod mod "},
    {IntrinsicOp::Modulo, " modulo "},
    {IntrinsicOp::BitAnd, " iand "},
    {IntrinsicOp::BitOr, " ior "},
    {IntrinsicOp::BitXor, " ieor "},
    {IntrinsicOp::Select, " merge "},
}};

bool isIn(llvm::StringRef list, llvm::StringRef name) {
  return list.contains(" " + name.str() + " ");
}

std::optional<IntrinsicOp> operationOf(llvm::StringRef name) {
  for (const Operation &operation : Operations)
    if (isIn(operation.names, name))
      return operation.op;
  if (isIn(LibraryFunctions, name))
    return IntrinsicOp::Library;
  if (isIn(OtherElementals, name))
    return IntrinsicOp::Other;
  return std::nullopt;
}

/// Gives each argument the type of the result, which must be that of the widest one.
bool widen(std::vector<ir::ExprPtr> &arguments, ir::Type result) {
  const auto fits = [&](const ir::ExprPtr &argument) {
    return argument->type.kind == result.kind && argument->type.bytes <= result.bytes;
  };
  const auto isWidest = [&](const ir::ExprPtr &argument) { return argument->type == result; };
  if (result.kind == TypeKind::Character || !llvm::all_of(arguments, fits) ||
      llvm::none_of(arguments, isWidest))
    return false;
  for (ir::ExprPtr &argument : arguments)
    argument = ir::convert(argument, result);
  return true;
}

ir::ExprPtr conversion(ir::Type result, const ir::ExprPtr &value) {
  return ir::make(result, ir::Unary{ir::UnaryOp::Convert, value});
}

} // namespace

bool isElementalIntrinsic(llvm::StringRef name) {
  return operationOf(name) || isIn(Conversions, name);
}

bool isPureIntrinsic(llvm::StringRef name) {
  return isElementalIntrinsic(name) || isIn(NumericInquiries, name) || isIn(Rearrangements, name) ||
         isIn(Reductions, name);
}

bool isGnuIntrinsic(llvm::StringRef name, bool isSubroutine) {
  return isSubroutine ? isIn(Subroutines, name)
                      : isPureIntrinsic(name) || isIn(ImpureFunctions, name);
}

bool foldsExactly(llvm::StringRef name) {
  return isPureIntrinsic(name) && !isIn(LibraryFunctions, name) && !isIn(Reductions, name);
}

bool isNumericInquiry(llvm::StringRef name) { return isIn(NumericInquiries, name); }

bool isPortableConstant(llvm::StringRef name) {
  if (name.contains("fast") || name.contains("intmax") || name.contains("_kinds"))
    return false;
  return name.starts_with("c_") || name.starts_with("int") || name.starts_with("real") ||
         name.ends_with("_unit") || name == "iostat_end" || name == "iostat_eor";
}

std::optional<std::size_t> kindPosition(llvm::StringRef name) {
  if (isIn(" achar aint anint ceiling char floor iachar ichar int len_trim logical maskl maskr "
           "nint real ",
           name))
    return 1;
  return name == "cmplx" ? std::optional<std::size_t>(2) : std::nullopt;
}

ir::ExprPtr intrinsicCall(llvm::StringRef name, ir::Type result, std::vector<ir::ExprPtr> arguments,
                          bool hasKind) {
  if (arguments.empty())
    return nullptr;
  const TypeKind given = arguments.front()->type.kind;
  const bool isOrdered = given == TypeKind::Integer || given == TypeKind::Real;
  auto op = operationOf(name);
  if (isIn(Conversions, name)) {
    if (isOrdered)
      return conversion(result, arguments.front());
    op = IntrinsicOp::Other;
  }
  if (!op)
    return nullptr;

  if (given == TypeKind::Complex && (name == "abs" || name == "sqrt")) {
    op = IntrinsicOp::Library;
  } else if (op == IntrinsicOp::Select) {
    if (arguments.size() != 3 || arguments[0]->type != result || arguments[1]->type != result)
      return nullptr;
  } else if (op != IntrinsicOp::Library && op != IntrinsicOp::Other && !widen(arguments, result)) {
    return nullptr;
  }

  if (hasKind) {
    if (name == "cmplx" && arguments.size() == 1) {
      if (!isOrdered)
        return conversion(result, arguments.front());
      arguments.push_back(ir::integer(0, {TypeKind::Integer, 4}));
    }
    const std::int64_t kind = result.kind == TypeKind::Complex ? result.bytes / 2 : result.bytes;
    arguments.push_back(ir::integer(kind, {TypeKind::Integer, 4}));
  }
  return ir::make(result, ir::Intrinsic{*op, name.str(), std::move(arguments)});
}

} // namespace quern::frontend
