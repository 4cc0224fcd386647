#include "link/provided.h"

#include "link/symbols.h"
#include "x64/relocation.h"

typedef enum {
    AT_START,
    AT_END,
    AT_IMAGE_START,
    AT_CODE_END,
    AT_DATA_END,
    AT_IMAGE_END,
    AT_TLS_START,
} MarkerPlace;

typedef struct {
    const char *name;
    uint8_t place, output, visibility;
} StandardSymbol;

static const StandardSymbol standard_symbols[] = {
    {"__ehdr_start", AT_IMAGE_START, OUT_NONE, STV_HIDDEN},
    {"__executable_start", AT_IMAGE_START, OUT_NONE, STV_DEFAULT},
    {"__dso_handle", AT_IMAGE_START, OUT_NONE, STV_HIDDEN},
    {"__etext", AT_CODE_END, OUT_NONE, STV_DEFAULT},
    {"_etext", AT_CODE_END, OUT_NONE, STV_DEFAULT},
    {"etext", AT_CODE_END, OUT_NONE, STV_DEFAULT},
    {"_edata", AT_DATA_END, OUT_NONE, STV_DEFAULT},
    {"edata", AT_DATA_END, OUT_NONE, STV_DEFAULT},
    {"__bss_start", AT_DATA_END, OUT_NONE, STV_DEFAULT},
    {"_end", AT_IMAGE_END, OUT_NONE, STV_DEFAULT},
    {"end", AT_IMAGE_END, OUT_NONE, STV_DEFAULT},
    {"_TLS_MODULE_BASE_", AT_TLS_START, OUT_NONE, STV_HIDDEN},
    {"_GLOBAL_OFFSET_TABLE_", AT_START, OUT_GOT_PLT, STV_HIDDEN},
    {"_DYNAMIC", AT_START, OUT_DYNAMIC, STV_HIDDEN},
    {"__GNU_EH_FRAME_HDR", AT_START, OUT_EH_FRAME_HEADER, STV_HIDDEN},
    {"__preinit_array_start", AT_START, OUT_PREINIT_ARRAY, STV_HIDDEN},
    {"__preinit_array_end", AT_END, OUT_PREINIT_ARRAY, STV_HIDDEN},
    {"__init_array_start", AT_START, OUT_INIT_ARRAY, STV_HIDDEN},
    {"__init_array_end", AT_END, OUT_INIT_ARRAY, STV_HIDDEN},
    {"__fini_array_start", AT_START, OUT_FINI_ARRAY, STV_HIDDEN},
    {"__fini_array_end", AT_END, OUT_FINI_ARRAY, STV_HIDDEN},
    {"__rela_iplt_start", AT_START, OUT_RELA_PLT, STV_HIDDEN},
    {"__rela_iplt_end", AT_END, OUT_RELA_PLT, STV_HIDDEN},
};

void provided_set_definition(Symbol *symbol, InputSection *section, uint64_t value) {
    symbol->state = STATE_DEFINED;
    symbol->binding = STB_GLOBAL;
    symbol->file = symbol->index = 0;
    symbol->section = section;
    symbol->value = value;
}

bool provided_is_standard(const Symbol *symbol) {
    for (size_t i = 0; i < COUNT_OF(standard_symbols); i++)
        if (!strcmp(standard_symbols[i].name, symbol->name))
            return true;
    return false;
}

static bool provide(Linker *linker, Str name, MarkerPlace place, uint16_t output, uint8_t visibility) {
    Symbol *symbol = symbols_find(linker, name);
    if (!symbol || symbol_is_defined(symbol) || !(symbol->is_referenced || symbol->is_in_library))
        return false;
    InputSection *section = ARENA_NEW(&linker->arena, InputSection);
    section->kind = SECTION_MARKER;
    provided_set_definition(symbol, section, 0);
    symbol->type = place == AT_TLS_START ? STT_TLS : STT_NOTYPE;
    if (symbol->visibility == STV_DEFAULT)
        symbol->visibility = visibility;
    VEC_PUSH(&linker->arena, &linker->markers, (Marker){section, place, output});
    return true;
}

// Start-up code tells a static program by the absence of the one, and a dynamic one by that of the others.
static bool applies(const Linker *linker, StandardOutput output) {
    if (output == OUT_DYNAMIC)
        return linker->is_dynamic;
    if (output == OUT_EH_FRAME_HEADER)
        return linker->options->eh_frame_header;
    return true;
}

static void provide_brackets(Linker *linker, uint16_t index) {
    OutputSection *output = link_output(linker, index);
    if (memchr(output->name.data, '.', output->name.length))
        return;
    Str start = str_from(arena_format(&linker->arena, "__start_%.*s", STR_ARGS(output->name)));
    Str stop = str_from(arena_format(&linker->arena, "__stop_%.*s", STR_ARGS(output->name)));
    uint8_t visibility = linker->options->bracket_visibility ? linker->options->bracket_visibility - 1 : STV_PROTECTED;
    output->is_bracketed |= provide(linker, start, AT_START, index, visibility);
    output->is_bracketed |= provide(linker, stop, AT_END, index, visibility);
}

void provided_define(Linker *linker) {
    for (const StandardSymbol *it = standard_symbols; it < standard_symbols + COUNT_OF(standard_symbols); it++) {
        // A static PIE finds its indirect functions through .dynamic, and must not resolve them twice.
        uint16_t output = it->output == OUT_RELA_PLT && linker->is_dynamic ? OUT_NONE : it->output;
        if (applies(linker, output) && provide(linker, str_from(it->name), it->place, output, it->visibility))
            linker->needs_got_base = linker->needs_got_base || output == OUT_GOT_PLT;
    }
    for (uint32_t i = STANDARD_OUTPUT_COUNT; i < linker->outputs.count; i++)
        provide_brackets(linker, (uint16_t)i);
}

static bool bounds(MarkerPlace place, const Elf64_Shdr *header) {
    if (!(header->sh_flags & SHF_ALLOC))
        return false;
    switch (place) {
    case AT_CODE_END: return header->sh_flags & SHF_EXECINSTR;
    case AT_DATA_END: return header->sh_type != SHT_NOBITS && !(header->sh_flags & X64_SECTION_LARGE);
    case AT_IMAGE_END: return header->sh_type != SHT_NOBITS || !(header->sh_flags & SHF_TLS);
    case AT_TLS_START: return header->sh_flags & SHF_TLS;
    default: return true;
    }
}

// The first or last section that a place is at the edge of.
static const OutputSection *find_anchor(const Linker *linker, MarkerPlace place) {
    const OutputSection *anchor = NULL;
    bool wants_first = place == AT_IMAGE_START || place == AT_TLS_START;
    VEC_EACH(output, &linker->layout)
        if (bounds(place, &(*output)->header) && !(anchor && wants_first))
            anchor = *output;
    return anchor;
}

void provided_place(Linker *linker) {
    VEC_EACH(marker, &linker->markers) {
        MarkerPlace place = marker->place;
        const OutputSection *anchor = place > AT_END ? find_anchor(linker, place) : link_output(linker, marker->output);
        if (!anchor ||
            !(anchor->members.count || anchor->is_present)) { // any place will do for both ends of what is not there
            anchor = find_anchor(linker, AT_IMAGE_START);
            place = anchor ? AT_START : AT_IMAGE_START;
        }
        marker->section->output = anchor ? (uint16_t)(anchor - linker->outputs.items) : OUT_NONE;
        if (place == AT_IMAGE_START)
            marker->section->address = linker->image_base;
        else
            marker->section->address =
                anchor->header.sh_addr + (place == AT_START || place == AT_TLS_START ? 0 : anchor->header.sh_size);
    }
}
