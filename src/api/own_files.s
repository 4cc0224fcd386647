# The table of own_files.c. The Makefile appends a line `own_file NAME, PATH` for each file, and then `own_files_end`.

    .macro own_file name, path
    .quad 1f, 2f, 3f - 2f
    .pushsection .rodata.names, "a"
1:  .asciz "\name"
    .popsection
    .pushsection .rodata.contents, "a"
    .balign 16
2:  .incbin "\path"
3:  .zero 128
    .popsection
    .endm

    .macro own_files_end
    .quad 0, 0, 0
    .endm

    .section .note.GNU-stack, "", @progbits
    .section .data.rel.ro, "aw"
    .balign 8
    .globl own_files
    .hidden own_files
own_files:
