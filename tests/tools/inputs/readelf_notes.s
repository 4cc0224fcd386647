# A note of each kind that real files have.
.macro note owner, type, description:vararg
    .long 2f - 1f, 4f - 3f, \type
1:  .asciz "\owner"
2:  .balign 4
3:  \description
4:  .balign 4
.endm

.text
.globl function
.type function, @function
    nop
function:
    ret
.size function, 1

.section .note.various, "a", @note
.balign 4
    note GNU, 1, .long 0, 3, 2, 0
    note GNU, 4, .asciz "gold 1.16"
    note GNU, 9, .byte 1, 2
    note Go, 4, .ascii "abc/def"
    note FDO, 0xcafe1a7e, .asciz "{\042type\042:\042deb\042}"
    note Xen, 3, .quad 0x1000
    note Linux, 0x100, .byte 0
    note an_owner_with_a_very_long_name, 1

.section .note.stapsdt, "", @note
.balign 4
    .long 8, 2f - 1f, 3
    .asciz "stapsdt"
1:  .quad function, .text, 0
    .asciz "provider", "probe", "8@%rdi"
2:  .balign 4

.section .note.gnu.property, "a", @note
.balign 8
    note GNU, 5, .long 1, 8, 0x8000, 0, 0xb0008000, 4, 1, 0, 0xc0000002, 4, 3, 0, 0xc0008002, 4, 5, 0, 0xc0010001, 4, 9, 0

.section .gnu.build.attributes, "", @note
.balign 4
    note "GA$\0013p1113", 0x100, .quad .text, .text + 2
    note "GA$\005running gcc 8.5.0 20210514", 0x100
    note "GA*GOW\000\052\005", 0x100
    note "GA*\002\003", 0x100
    note "GA+stack_clash", 0x100
    note "GA!\010", 0x101, .quad function, function + 1
    note "GA*\007\002", 0x101

.section .note.GNU-stack, "", @progbits
