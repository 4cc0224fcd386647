#include "load/host/x64_entries.h"

#include "load/host/tls.h"

bool entries_can_xsave;

static_assert(offsetof(ThreadRecord, block_count) == 0 && offsetof(ThreadRecord, blocks) == 8,
              "as entry_tls_address reads");

#define BEGIN(name) \
    ".globl " #name "\n.hidden " #name "\n.type " #name ", @function\n.p2align 4\n" #name ":\n.cfi_startproc\n"
#define END(name) ".cfi_endproc\n.size " #name ", . - " #name "\n"

// SSE, AVX and AVX-512 take 2,688 bytes in xsave's standard form, whose header at 512 must start as zeros.
// clang-format off
#define VECTORS(xsave, fxsave)               \
    "   cmpb $0, entries_can_xsave(%rip)\n"  \
    "   je 1f\n"                             \
    "   mov $0xe6, %eax\n"                   \
    "   xor %edx, %edx\n"                    \
    "   " xsave " (%rsp)\n"                  \
    "   jmp 2f\n"                            \
    "1: " fxsave " (%rsp)\n"                 \
    "2:\n"

// Keeps all that a C function may change.
#define SAVE                                 \
    "   push %rbp\n"                         \
    "   .cfi_adjust_cfa_offset 8\n"          \
    "   .cfi_rel_offset %rbp, 0\n"           \
    "   mov %rsp, %rbp\n"                    \
    "   .cfi_def_cfa_register %rbp\n"        \
    "   .irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n" \
    "   push %\\name\n"                      \
    "   .endr\n"                             \
    "   sub $2688, %rsp\n"                   \
    "   and $-64, %rsp\n"                    \
    "   .irp at, 512, 520, 528, 536, 544, 552, 560, 568\n" \
    "   movq $0, \\at(%rsp)\n"               \
    "   .endr\n"                             \
    VECTORS("xsave", "fxsave")
#define SAVED_RAX "-8(%rbp)"
#define SAVED_R11 "-72(%rbp)"

#define RESTORE                              \
    VECTORS("xrstor", "fxrstor")             \
    "   lea " SAVED_R11 ", %rsp\n"           \
    "   .irp name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n" \
    "   pop %\\name\n"                       \
    "   .endr\n"                             \
    "   .cfi_def_cfa_register %rsp\n"        \
    "   pop %rbp\n"                          \
    "   .cfi_adjust_cfa_offset -8\n"         \
    "   .cfi_restore %rbp\n"

__asm__(
    ".pushsection .text\n"

    BEGIN(entry_lazy)
    "   .cfi_adjust_cfa_offset 16\n"
    "   endbr64\n"
    SAVE
    "   mov 8(%rbp), %rdi\n"
    "   mov 16(%rbp), %rsi\n"
    "   call bind_lazily\n"
    "   mov %rax, " SAVED_R11 "\n"
    RESTORE
    "   add $16, %rsp\n"
    "   .cfi_adjust_cfa_offset -16\n"
    "   jmp *%r11\n"
    END(entry_lazy)

    // It changes only %rax and %rcx, and so serves the descriptors too.
    BEGIN(entry_tls_address)
    "   endbr64\n"
    "   mov (%rdi), %rcx\n"
    "   lea tls_distances(%rip), %rax\n"
    "   mov (%rax,%rcx,4), %eax\n"
    "   neg %rax\n"
    "   jz 3f\n"
    "   add %fs:0, %rax\n"
    "   add 8(%rdi), %rax\n"
    "   ret\n"
    "3: mov tls_record_offset(%rip), %rax\n"
    "   mov %fs:(%rax), %rax\n"
    "   test %rax, %rax\n"
    "   jz 4f\n"
    "   cmp (%rax), %rcx\n"
    "   jae 4f\n"
    "   mov 8(%rax), %rax\n"
    "   mov (%rax,%rcx,8), %rax\n"
    "   test %rax, %rax\n"
    "   jz 4f\n"
    "   add 8(%rdi), %rax\n"
    "   ret\n"
    "4:\n"
    SAVE
    "   call tls_address\n"
    "   mov %rax, " SAVED_RAX "\n"
    RESTORE
    "   ret\n"
    END(entry_tls_address)

    BEGIN(entry_static_descriptor)
    "   endbr64\n"
    "   mov 8(%rax), %rax\n"
    "   ret\n"
    END(entry_static_descriptor)

    BEGIN(entry_absent_descriptor)
    "   endbr64\n"
    "   mov 8(%rax), %rax\n"
    "   sub %fs:0, %rax\n"
    "   ret\n"
    END(entry_absent_descriptor)

    BEGIN(entry_dynamic_descriptor)
    "   endbr64\n"
    "   push %rdi\n"
    "   .cfi_adjust_cfa_offset 8\n"
    "   push %rcx\n"
    "   .cfi_adjust_cfa_offset 8\n"
    "   mov 8(%rax), %rdi\n"
    "   call entry_tls_address\n"
    "   sub %fs:0, %rax\n"
    "   pop %rcx\n"
    "   .cfi_adjust_cfa_offset -8\n"
    "   pop %rdi\n"
    "   .cfi_adjust_cfa_offset -8\n"
    "   ret\n"
    END(entry_dynamic_descriptor)

    BEGIN(entry_start_main)
    "   endbr64\n"
    "   lea lifetime_construct_program(%rip), %r11\n"
    "   test %rcx, %rcx\n"
    "   cmovz %r11, %rcx\n"
    "   jmp *__libc_start_main@GOTPCREL(%rip)\n"
    END(entry_start_main)

    BEGIN(enter_program)
    "   .cfi_undefined %rip\n"
    "   mov %rsi, %rsp\n"
    "   mov %rdi, %r11\n"
    "   .irp name, eax, ebx, ecx, esi, edi, ebp, r8d, r9d, r10d, r12d, r13d, r14d, r15d\n"
    "   xor %\\name, %\\name\n"
    "   .endr\n"
    "   jmp *%r11\n"
    END(enter_program)

    ".popsection\n");
// clang-format on
