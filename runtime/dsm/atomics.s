# The assembler reads this before each of the user's files. With -fno-inline-atomics, GCC still
# writes an instruction with a `lock` prefix for a flush and for the __sync functions. Each is
# bracketed here, as the calls in openmp/atomics.cpp are.

# The steps over the stack spare its red zone.
.macro quern_dsm_call entry
  lea -128(%rsp), %rsp
  call \entry
  lea 128(%rsp), %rsp
.endm

.macro lock instruction:vararg
  .ifb \instruction
  .error "a lock prefix stands apart from its instruction"
  .endif
  cmpb $0, quern_dsm_is_watched(%rip)
  jne .Lquern_watched\@
  .byte 0xf0
  \instruction
  jmp .Lquern_done\@
.Lquern_watched\@:
  quern_dsm_call quern_dsm_before_lock
  .byte 0xf0
  \instruction
  quern_dsm_call quern_dsm_after_lock
.Lquern_done\@:
.endm

.macro mfence
  lea -128(%rsp), %rsp
  pushfq
  lock orq $0, (%rsp)
  popfq
  lea 128(%rsp), %rsp
.endm
