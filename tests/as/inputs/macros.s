# Macros, repetitions, conditions and includes.
        .macro save first:req, second=%rbx, rest:vararg
        push \first; push \second
        .ifnb \rest
        save \rest
        .endif
        .endm
        save %rax
        SAVE %r8 %r9, %r10,, %r12
        save second=%rcx, first=%rdx

        .macro function name, size
\name\()_start: add\size $1 + 2, 8(%rsp)
.Lagain\@: jnz .Lagain\@
        .endm
        function f q
        function g, b

        .macro count_down from
        .if \from == 0
        .exitm
        .endif
        .byte \from
        count_down "(\from - 1)"
        .endm
        count_down 4
        .purgem count_down
        .macro count_down a b
        .ascii "\a|\b"
        .endm
        count_down 1 + 2 3
        count_down (1 + 2), "x, y"

        .macro define name
        .macro \name value
        .long \value
        .endm
        .endm
        define put
        put 5

        i = 0
        .rept 3
        .rept i; nop; .endr
1:      movdqa 16 * i(%rdi), %xmm0
        jz 1b; jmp 1f
        .set i, i + 1
        .endr
1:      .irp reg, ax, bx
        inc %r\reg
        .endr
        .irpc n, 0123
        .if \n == 0
        .byte 10
        .elseif \n == 1
        .ifdef nowhere; .error "not here"; .else; .byte 11; .endif
        .elseif \n == 2
        .byte 12 /* .endif */
        .else
        .byte 13 # .endif
        .endif
        pxor %xmm\n, %xmm1\n
        .endr
        .ifc a, a; .byte 1; .endif
        .ifnc %rax, %rbx; .byte 2; .endif
        .ifeqs "a", "b"; .byte 3; .endif
        .ifle -1; .byte 4; .endif

        counter = %rcx
        mov 8(counter, counter, 2), counter
        .eqv twice, 2 * i
        i = 20
        .byte twice

        .altmacro
        .macro numbered n
        pxor %xmm\n, %xmm0
        .endm
        numbered %(i - 9)
        .noaltmacro

        .include "included.inc"
        .incbin "included.inc", 2, 5
