/* Code in ROM, and data that start-up code copies from there to RAM. */
MEMORY
{
    ROM (rx)  : ORIGIN = 0x08000000, LENGTH = 64K
    RAM (rwx) : org = 0x20000000, len = 8K
}
REGION_ALIAS("CODE", ROM);
ENTRY(_start)
heap_size = DEFINED(heap_size) ? heap_size : 0x200;
PROVIDE(stack_top = ORIGIN(RAM) + LENGTH(RAM));
PROVIDE(never_used = missing);

SECTIONS
{
    .vectors : { KEEP(*(.vectors)) LONG(commands_end) SHORT(0xaa55) . = 0x40; } >CODE =0xff
    .text : { FILL(0x11223344) *(.text) . = ALIGN(16); *(.text.*) } >CODE
    .commands : ALIGN(8) { commands = .; KEEP(*(SORT_BY_NAME(.commands.*))) commands_end = .; } >CODE
    .rodata : { *(EXCLUDE_FILE(*boot.o) .rodata*) . = ALIGN(4); } >CODE
    data_source = LOADADDR(.data);
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } >RAM AT>ROM
    .bss (NOLOAD) : { *(.bss*) *(COMMON) } >RAM
    .heap : { . = ALIGN(8); HIDDEN(heap = .); . += heap_size; } >RAM
    image_size = data_source + SIZEOF(.data) - ORIGIN(ROM);
    ASSERT(commands_end - commands == 16, "a command is missing")
    /DISCARD/ : { *(.eh_frame) }
}
