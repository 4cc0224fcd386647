/* Program headers by hand. */
ENTRY(_start)
PHDRS
{
    headers PT_PHDR PHDRS;
    text    PT_LOAD FILEHDR PHDRS FLAGS(5);
    rodata  PT_LOAD FLAGS((1 << 2));
    data    PT_LOAD AT(0x900000);
}

SECTIONS
{
    . = 0x200000 + SIZEOF_HEADERS;
    .text : { *(.text*) } :text
    . += CONSTANT(MAXPAGESIZE);
    .rodata : SUBALIGN(32) { *(.rodata*) KEEP(*(.vectors .commands.*)) } :rodata
    . = ALIGN(CONSTANT(MAXPAGESIZE));
    .data : AT(0x900000) { *(.data*) } :data
    .bss : { *(.bss* COMMON) }
    stack_top = ALIGN(., 64) + MAX(ALIGNOF(.bss), 0x100);
}
