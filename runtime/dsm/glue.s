# The start of a file that the link completes with a line for each function that the program takes
# from a library. It is linked after the rest of the runtime, and before the user's objects.

  .section .note.GNU-stack, "", @progbits

# What follows these is the user's, and is shared.
  .data
  .balign 4096
  .globl quern_dsm_data
quern_dsm_data:
  .zero 64
  .bss
  .balign 4096
  .globl quern_dsm_zeroed_data, quern_dsm_critical, quern_dsm_atomic
quern_dsm_zeroed_data:
quern_dsm_critical:
  .zero 64
quern_dsm_atomic:
  .zero 64

# Gives the function an address in the program, where pointers to it mean the same on every rank.
.macro anchor name
  .text
  mov $\name, %eax
.endm

# Sends its calls through library/calls.cpp. Unless `always`, rank 0 may skip that.
.macro divert name, manner, always
  .text
  .globl __wrap_\name
  .type __wrap_\name, @function
__wrap_\name:
  .cfi_startproc
  .ifeq \always
  cmpb $0, quern_dsm_diverts(%rip)
  je __real_\name
  .endif
  movq $__real_\name, %fs:quern_dsm_function@tpoff
  movl $\manner, %fs:quern_dsm_manner@tpoff
  jmp quern_dsm_divert
  .cfi_endproc
.endm
