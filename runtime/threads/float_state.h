// The floating-point environment, read from the registers: <fenv.h> costs more than a whole fork.
#pragma once

#include <cstdint>

namespace quern::runtime {

struct FloatState {
  /// Rounding, traps and the treatment of denormals.
  std::uint64_t control = 0;
  /// The exceptions that have been raised.
  std::uint64_t raised = 0;
};

#if defined(__x86_64__)

inline constexpr std::uint32_t ExceptionBits = 0x3f;

/// `control` is MXCSR with the x87 control word above it. Both units place exceptions alike.
inline FloatState readFloatState() {
  std::uint32_t sse = 0;
  std::uint16_t x87Control = 0;
  std::uint16_t x87Status = 0;
  asm volatile("stmxcsr %0; fnstcw %1; fnstsw %2" : "=m"(sse), "=m"(x87Control), "=a"(x87Status));
  return {(std::uint64_t{x87Control} << 32) | (sse & ~ExceptionBits),
          (sse | x87Status) & ExceptionBits};
}

inline void writeFloatState(FloatState state) {
  const auto sse = static_cast<std::uint32_t>(state.control | state.raised);
  const auto x87Control = static_cast<std::uint16_t>(state.control >> 32);
  asm volatile("fnclex; fldcw %0; ldmxcsr %1" : : "m"(x87Control), "m"(sse));
}

#elif defined(__aarch64__)

inline FloatState readFloatState() {
  FloatState state;
  asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(state.control), "=r"(state.raised));
  return state;
}

inline void writeFloatState(FloatState state) {
  asm volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(state.control), "r"(state.raised));
}

#else
#error "The Quern runtime supports x86-64 and AArch64."
#endif

/// Writing is slow, and seldom needed.
inline void adoptFloatState(FloatState wanted) {
  const FloatState current = readFloatState();
  if (current.control != wanted.control || current.raised != wanted.raised)
    writeFloatState(wanted);
}

} // namespace quern::runtime
