// What GCC calls for an atomic construct or a reduction, given -fno-inline-atomics. Every memory
// order is taken as the strongest.
#include "../memory/memory.h"

// They keep every register and flag, for the sake of atomics.s. XSAVE needs a header of zeros, and
// 2696 bytes for the registers up to those of AVX-512.
asm(R"(
  .macro keeping entry, function
  .text
  .globl \entry
  .type \entry, @function
\entry:
  pushfq
  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
  push %\register
  .endr
  mov %rsp, %rbp
  sub $2752, %rsp
  and $-64, %rsp
  .irp offset, 512, 520, 528, 536, 544, 552, 560, 568
  movq $0, \offset(%rsp)
  .endr
  mov $0xe7, %eax
  xor %edx, %edx
  xsave (%rsp)
  call \function
  mov $0xe7, %eax
  xor %edx, %edx
  xrstor (%rsp)
  mov %rbp, %rsp
  .irp register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
  pop %\register
  .endr
  popfq
  ret
  .endm
  keeping quern_dsm_before_lock, quern_dsm_hold
  keeping quern_dsm_after_lock, quern_dsm_let_go
)");

namespace quern::runtime::dsm {

extern "C" {
/// Most are flushes, and many of those are in a loop that waits.
void quern_dsm_hold() { memory->hold(true); }
void quern_dsm_let_go() { memory->letGo(); }
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier)
#define QUERN_ATOMIC(Result, name, bytes, parameters, operation, isWaiting)                        \
  Result atomic_##name##bytes parameters asm("__atomic_" #name "_" #bytes);                        \
  Result atomic_##name##bytes parameters {                                                         \
    return atomically([&] { return operation; }, isWaiting);                                       \
  }
#define QUERN_UPDATE(Word, name, bytes)                                                            \
  QUERN_ATOMIC(Word, name, bytes, (Word * place, Word value),                                      \
               __atomic_##name(place, value, __ATOMIC_SEQ_CST), false)
#define QUERN_UPDATES(Word, name, bytes)                                                           \
  QUERN_UPDATE(Word, fetch_##name, bytes)                                                          \
  QUERN_UPDATE(Word, name##_fetch, bytes)
#define QUERN_ATOMICS(Word, bytes)                                                                 \
  QUERN_ATOMIC(Word, load, bytes, (const Word *place), __atomic_load_n(place, __ATOMIC_SEQ_CST),   \
               true)                                                                               \
  QUERN_ATOMIC(int, store, bytes, (Word * place, Word value, int order),                           \
               (order == __ATOMIC_SEQ_CST ? __atomic_store_n(place, value, __ATOMIC_SEQ_CST)       \
                                          : __atomic_store_n(place, value, __ATOMIC_RELEASE),      \
                0),                                                                                \
               false)                                                                              \
  QUERN_ATOMIC(Word, exchange, bytes, (Word * place, Word value),                                  \
               __atomic_exchange_n(place, value, __ATOMIC_SEQ_CST), false)                         \
  QUERN_ATOMIC(bool, compare_exchange, bytes, (Word * place, Word * expected, Word value),         \
               __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST,        \
                                           __ATOMIC_SEQ_CST),                                      \
               false)                                                                              \
  QUERN_UPDATES(Word, add, bytes)                                                                  \
  QUERN_UPDATES(Word, sub, bytes)                                                                  \
  QUERN_UPDATES(Word, and, bytes)                                                                  \
  QUERN_UPDATES(Word, nand, bytes)                                                                 \
  QUERN_UPDATES(Word, or, bytes)                                                                   \
  QUERN_UPDATES(Word, xor, bytes)

QUERN_ATOMICS(std::uint8_t, 1)
QUERN_ATOMICS(std::uint16_t, 2)
QUERN_ATOMICS(std::uint32_t, 4)
QUERN_ATOMICS(std::uint64_t, 8)
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)

} // namespace quern::runtime::dsm
