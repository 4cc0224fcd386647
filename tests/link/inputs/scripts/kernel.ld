/* A multiboot kernel that is loaded at 1 MB and runs in the higher half. */
OUTPUT_FORMAT("elf64-x86-64")
ENTRY(_start)
OFFSET = 0xffffffff80000000;

SECTIONS
{
    . = 1M;
    .boot : { KEEP(*(.vectors)) boot.o(.text) }
    . += OFFSET;
    .text ALIGN(4K) : AT(ADDR(.text) - OFFSET) { *(.text .text.*) }
    .rodata ALIGN(4K) : AT(ADDR(.rodata) - OFFSET) { *(.rodata*) }
    .data ALIGN(4K) : AT(ADDR(.data) - OFFSET) { *(.data*) }
    .bss ALIGN(4K) : AT(ADDR(.bss) - OFFSET) {
        *(COMMON) *(.bss*)
        . = ALIGN(16) + 16K;
        stack_top = .;
    }
    kernel_size = . - OFFSET - 1M;
    /DISCARD/ : { *(.eh_frame) *(.comment) *(.note*) }
}
