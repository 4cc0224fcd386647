// The script for a link that has none of its own but places sections, by -Ttext, -N or INSERT. Those who do that
// count on the order and the paging of GNU ld's default, which this follows.
#include "link/script/parse.h"

#define FAMILY(name) name " : { *(" name " " name ".*) }\n"
#define ALONE(name) name " : { KEEP(*(" name ")) }\n"
#define ARRAY(name, old)                                                                                         \
    name " : { KEEP(*(SORT_BY_INIT_PRIORITY(" name ".*) SORT_BY_INIT_PRIORITY(" old ".*))) KEEP(*(" name " " old \
         ")) }\n"

// clang-format off
#define LOADER_TABLES \
    ALONE(".interp") ALONE(".note.gnu.build-id") ALONE(".hash") ALONE(".gnu.hash") ALONE(".dynsym") ALONE(".dynstr") \
    ALONE(".gnu.version") ALONE(".gnu.version_d") ALONE(".gnu.version_r") ALONE(".rela.dyn") \
    ".rela.plt : { *(.rela.plt .rela.iplt) }\n"
#define CODE \
    ALONE(".init") ALONE(".plt") ALONE(".plt.sec") \
    ".text : { *(.text.unlikely .text.unlikely.*) *(.text.exit .text.exit.*) *(.text.startup .text.startup.*)\n" \
    "  *(.text.hot .text.hot.*) *(.text .text.* .gnu.linkonce.t.*) }\n" \
    ALONE(".fini") "PROVIDE(__etext = .); PROVIDE(_etext = .); PROVIDE(etext = .);\n"
#define CONSTANTS FAMILY(".rodata") ALONE(".eh_frame_hdr") ALONE(".eh_frame") FAMILY(".gcc_except_table")
#define RELOCATED_CONSTANTS \
    FAMILY(".tdata") ".tbss : { *(.tbss .tbss.*) *(.tcommon) }\n" \
    ALONE(".preinit_array") ARRAY(".init_array", ".ctors") ARRAY(".fini_array", ".dtors") \
    ".data.rel.ro : { *(.data.rel.ro.local*) *(.data.rel.ro .data.rel.ro.*) }\n" ALONE(".dynamic") ALONE(".got")
#define DATA \
    ALONE(".got.plt") FAMILY(".data") "_edata = .; PROVIDE(edata = .); . = .; __bss_start = .;\n" \
    ".bss : { *(.dynbss) *(.bss .bss.*) *(COMMON) . = ALIGN(. != 0 ? 8 : 1); }\n" \
    ".lbss : { *(.lbss .lbss.*) *(LARGE_COMMON) }\n" FAMILY(".lrodata") FAMILY(".ldata") \
    ". = ALIGN(8); _end = .; PROVIDE(end = .);\n"
// clang-format on

Str script_default_text(Linker *linker) {
    uint8_t paging = linker->options->paging;
    bool is_packed = paging == PAGING_NONE_WRITABLE;
    const char *new_page = paging ? "" : ". = ALIGN(CONSTANT(MAXPAGESIZE));\n";
    return str_from(arena_format(
        &linker->arena,
        "{ . = SEGMENT_START(\"text-segment\", %s) + SIZEOF_HEADERS;\n" LOADER_TABLES "%s" CODE "%s" CONSTANTS
        "%s" RELOCATED_CONSTANTS "%s" DATA "%s .comment 0 : { *(.comment) } }",
        linker->is_position_independent ? "0" : "0x400000", new_page, new_page,
        is_packed ? ". = .;\n" : ". = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));\n",
        is_packed ? "" : ". = DATA_SEGMENT_RELRO_END(SIZEOF(.got.plt) >= 24 ? 24 : 0, .);\n",
        is_packed ? "" : ". = DATA_SEGMENT_END(.);\n"));
}
