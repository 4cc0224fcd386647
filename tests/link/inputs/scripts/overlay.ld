/* Two sections that take turns at one address. */
ENTRY(_start)
SECTIONS
{
    .text 0x10000 : { *(.text*) *(.rodata*) KEEP(*(.vectors)) }
    OVERLAY 0x20000 : AT(0x30000)
    {
        .one { KEEP(*(.commands.10)) QUAD(__load_start_two) QUAD(__load_stop_two) }
        .two { KEEP(*(.commands.20)) }
    }
    stack_top = .;
    .data : AT(0x40000) { *(.data*) }
    .bss : { *(.bss* COMMON) }
    /DISCARD/ : { *(.eh_frame) }
}
