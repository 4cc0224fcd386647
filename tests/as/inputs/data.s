# Data, sections and symbols.
        .file "data.c"
        .data
start:  .byte 1, -1, 'a, '\n', 255
        .short 0x1234; .long end - start, outside + 4, outside - .
        .quad start, . - start, (end - start) << 2, 1f
        .octa 0x0123456789abcdef0011223344556677, -1
        .float 1.5, -0.0, 0f2e3; .double 0.1, inf; .tfloat 3.25
        .ascii "a\tb\101\x41\"\\", "c" "d"; .asciz "e"; .string16 "f"
        .uleb128 300, end - start; .sleb128 -65, start - end
        .fill 3, 2, 0x1234; .fill 2, 8, -1; .skip 300, 7; .zero size
        .balign 2; .balignw 16, 0x5566
1:      .org . + 3, 9
end:    size = 5
"a name": .long "a name"

        .text 1
        ret
        .text
        .nops 30; .p2align 8
        .pushsection .rodata.str1.1, "aMS", @progbits, 1
.Ltext: .string "text"
        .section .rodata.cst8, "aM", @progbits, 8
.Lnumber: .quad 1
        .previous
        .string "more"
        .popsection
        lea .Ltext(%rip), %rax; mov $.Ltext, %eax; mov $.Ltext + 1, %eax; mov .Lnumber, %rax
        .subsection 2
        int3
        .section .text.f, "axG", @progbits, f, comdat
        .weak f
f:      ret
        .section .data.f, "aw?"
        .quad f
        .section .text.f, "ax", @progbits, unique, 1
        nop
        .section .patches, "ao", @progbits, f
        .section .kept, "awR"
        .section .note.sample, "a"
        .section .init_array.00100, "aw"
        .section .tbss, "awT", @nobits
threaded: .zero 1000

        .text
        .globl visible, declared, constant; .hidden visible; .protected alias
        .type visible, @function
visible: call visible; jmp visible; call local; jmp weak; call weak_reference; call versioned
        .size visible, . - visible
local:  .weak weak
weak:   .globl alias
        alias = visible
        constant = 42
        .weakref weak_reference, perhaps
        .comm shared, 24; .comm aligned, 4, 64; .lcomm private, 6; .local mine; .comm mine, 8, 8
        .symver visible, visible@@V2
        .symver local, old@V1
        .symver versioned, versioned@V1

        mov outside@GOTPCREL(%rip), %rax; call *outside@GOTPCREL(%rip); cmpq $0, outside@GOTPCREL(%rip)
        movabs $outside@GOT, %rax; movabs $local@GOTOFF, %rax; movabs $outside@PLTOFF, %rax; mov $outside@SIZE, %eax
        lea _GLOBAL_OFFSET_TABLE_(%rip), %rbx
        mov %fs:threaded@tpoff, %eax; add threaded@gottpoff(%rip), %rax; lea threaded@dtpoff(%rax), %rax
        data16 lea threaded@tlsgd(%rip), %rdi; lea threaded@tlsdesc(%rip), %rax; call *threaded@tlscall(%rax)
        movb $1, outside(%rip); movb $outside, %al; lea 0xd76aa478(%rax, %rbx), %eax
        .reloc ., R_X86_64_NONE, outside
        {vex3} vpor %xmm1, %xmm2, %xmm3; {evex} vaddps %xmm1, %xmm2, %xmm3; {load} mov %eax, %ebx; {disp32} jmp local
        lock; incl (%rax); rep stosq; notrack jmp *%rax; loop .; jrcxz .
        .ident "sample"
