# Each error names its line, its column and its cause, and no object is left.
# shellcheck disable=SC2016 # the dollars are the assembler's
refused() {
    printf '%b\n' "$1" >bad.s
    if "$LATHE" as bad.s -o bad.o 2>messages || test -e bad.o; then exit 1; fi
    grep -E 'error:|note:|help:' messages
}

refused 'nop\n  mvoq %rax, %rbx'
# expect: bad.s:2:3: error: there is no instruction called 'mvoq'; did you mean 'movq'?
refused '.globel x'
# expect: bad.s:1:1: error: there is no directive called '.globel'; did you mean '.globl'?
refused 'mov %rax, %rxb'
# expect: bad.s:1:11: error: there is no register called '%rxb'
refused 'addq %eax, %rbx'
# expect: bad.s:1:6: error: the operands of 'addq' differ in size: this is a 32-bit register, and another is a 64-bit register
refused 'mov %eax,%rbx'
# expect: bad.s:1:5: error: the operands of 'mov' differ in size: this is a 32-bit register, and another is a 64-bit register
refused 'vaddps %xmm0, %ymm1, %ymm2'
# expect: bad.s:1:8: error: the operands of 'vaddps' differ in size: this is an xmm register, and another is a ymm register
refused 'mov eax, 1'
# expect: bad.s:1:5: error: here 'eax' is a symbol: write '%eax' for the register, or put '.intel_syntax noprefix' before text in Intel's syntax
refused '.intel_syntax\nmov eax, ebx'
# expect: bad.s:2:5: error: here 'eax' is a symbol: write '%eax' for the register, or add 'noprefix' to '.intel_syntax'
refused 'mov %rax'
# expect: bad.s:1:1: error: 'mov' takes 2 operands, not 1
refused 'addq $0x80000000, %rax'
# expect: bad.s:1:6: error: here 'addq' needs a 64-bit register, memory or a signed 32-bit immediate
refused 'mov 0x80000000(%rax), %rax'
# expect: bad.s:1:5: error: the displacement does not fit in 32 bits with a sign
refused 'mov (%rax,%rsp), %eax'
# expect: bad.s:1:5: error: the stack pointer cannot be an index
refused 'mov (%rax,%rbx,3), %eax'
# expect: bad.s:1:16: error: the scale of an index must be 1, 2, 4 or 8, not 3
refused 'mov %ah, %sil'
# expect: bad.s:1:1: error: ah, bh, ch and dh cannot be used in an instruction that needs a REX prefix
refused 'lock mov %eax, (%rbx)'
# expect: bad.s:1:1: error: only an instruction that reads and writes memory can be locked
refused 'vpor %xmm16, %xmm1, %xmm2'
# expect: bad.s:1:1: error: 'vpor' cannot use the vector registers from 16 up
refused 'vaddps (%rax){1to8}, %zmm1, %zmm2'
# expect: bad.s:1:1: error: 'vaddps' needs another number of copies in its broadcast
refused '.intel_syntax noprefix\ninc [rax]'
# expect: bad.s:2:5: error: 'inc' needs the size of this operand, as in 'DWORD PTR'
refused 'x: x:'
# expect: bad.s:1:4: error: 'x' is already defined
refused 'jmp 1f'
# expect: bad.s:1:5: error: there is no label '1:' after this
refused 'loop 1f\n.skip 200\n1:'
# expect: bad.s:1:6: error: the target is 200 bytes away, which does not fit in 8 bits
refused '.long a * b'
# expect: bad.s:1:9: error: this operation needs numbers, but 'a' is not defined in this file
refused '.long 1 / 0'
# expect: bad.s:1:9: error: division by zero
refused 'a = b\nb = a'
# expect: bad.s:2:5: error: this value depends on itself
refused '.data\na:\n.text\nb:\n.uleb128 a - b'
# expect: bad.s:5:10: error: this must be a number, but 'a' and 'b' are in different sections
refused '.rept later\n.endr'
# expect: bad.s:1:7: error: this must be a number that is known here, but 'later' is not defined before this
# expect: bad.s:2:1: error: there is no .rept, .irp or .irpc for this to end
refused '.if 1'
# expect: bad.s:1:1: error: this condition has no .endif
refused '.macro m'
# expect: bad.s:1:1: error: this has no .endm
refused '.macro m r\n  push \\r\n.endm\nm %eax'
# expect: bad.s:2:8: error: here 'push' needs a 64-bit register, memory, a signed 32-bit immediate, a 16-bit register, an immediate, fs or gs
# expect: bad.s:4:1: note: in this use of 'm'
# expect:   help: the assembler read: push %eax
refused '.string "open'
# expect: bad.s:1:9: error: this string has no closing quote on its line
refused '.byte 1\n.org 0'
# expect: bad.s:2:6: error: this would move backward, from offset 0x1 to 0
refused '.section .zeros, "aw", @nobits\n.byte 1'
# expect: bad.s:1:1: error: '.zeros' has no contents in the file, so it can hold only zeros
refused '.cfi_startproc'
# expect: bad.s:1:1: error: this has no .cfi_endproc
refused '.loc 1 1'
# expect: bad.s:1:6: error: no .file directive has given the number 1 to a file
refused '.code32'
# expect: bad.s:1:1: error: Lathe assembles only 64-bit code, not 32-bit code
refused '.include "absent.s"'
# expect: bad.s:1:10: error: cannot read 'absent.s': No such file or directory
refused '# 40 "other.c"\nbad'
# expect: other.c:40:1: error: there is no instruction called 'bad'
refused 'nop\0'
# expect: bad.s:1:4: error: this is not assembly text: it holds a NUL byte

# Limits
refused '.macro m\nm\n.endm\nm'
# expect: bad.s:4:1: error: macros, repetitions and includes are nested more than 1000 deep
refused '.include "bad.s"'
# expect: bad.s:1:1: error: macros, repetitions and includes are nested more than 1000 deep
refused '.rept 1000000000\nnop\n.endr'
# expect: bad.s:1:1: error: macros, repetitions and includes give more than 256 MB of text
refused '.macro m a\nm \\a\\a\n.endm\nm x'
# expect: bad.s:4:1: error: macros, repetitions and includes give more than 256 MB of text
refused ".long $(printf '%03000d' 0 | tr 0 '(')"
# expect: bad.s:1:2007: error: this expression is nested more than 2000 deep
refused '.skip 1 << 32'
# expect: bad.s:1:7: error: with this, the section is larger than 2 GB
refused 'a: .skip 1 + (b - a)\nb:'
# expect: bad.s:1:10: error: the size of this depends on itself, and never settles
