// A line for each symbol, in each of nm's formats.
#include "obj/elf_foreign.h"
#include "obj/elf_listed.h"
#include "obj/elf_names.h"
#include "tools/nm/nm.h"

enum { SYMBOLS_PER_PIECE = 1024, WORTH_THREADS = 16 << 10, WORTH_THREADS_TO_DEMANGLE = 2 << 10 };

// ---- What a symbol has

typedef struct {
    const char *name; // NULL if there is none
    bool is_default;
} Version;

// The symbol that stands for a version itself shows none.
static Version version_of(const NmListing *listing, const NmSymbol *symbol) {
    uint16_t entry = elf_symbol_version_entry(&listing->versions, symbol->index);
    ElfVersion version = elf_version_of_entry(&listing->versions, entry);
    if (!version.name || listing->options->omits_versions ||
        (!version.file && symbol->place == ABSOLUTE && strcmp(version.name, symbol->name) == 0))
        return (Version){0};
    return (Version){version.name, !version.file && !(entry & ELF_VERSION_HIDDEN) && symbol->place != UNDEFINED};
}

static const char *section_name(const NmListing *listing, const NmSymbol *symbol) {
    if (symbol->section)
        return elf_section_name(&listing->file, symbol->section);
    if (symbol->place == COMMON && symbol->index && listing->table.items[symbol->index].st_shndx != SHN_COMMON)
        return "LARGE_COMMON";
    return (const char *[]){"", "*UND*", "*COM*", "*ABS*"}[symbol->place];
}

static void find_uses_in(NmListing *listing, const ElfSection *relocations, Str contents, Arena scratch) {
    size_t count;
    ElfRecord record = relocations->sh_type == SHT_REL ? ELF_REL : ELF_RELA;
    const ElfRelocation *items = elf_records(&scratch, &listing->file, record, contents, &count);
    uint64_t start = listing->file.header->e_type == ET_REL ? 0 : listing->file.sections[relocations->sh_info].sh_addr;
    for (size_t i = 0; i < count; i++) {
        uint64_t symbol = ELF64_R_SYM(items[i].r_info);
        SourcePlace place;
        if (symbol && symbol < listing->table.count && listing->table.items[symbol].st_shndx == SHN_UNDEF &&
            !listing->first_uses[symbol].file &&
            dwarf_lookup_offset(listing->lines, relocations->sh_info, items[i].r_offset - start, &place))
            listing->first_uses[symbol] = place;
    }
}

static void prepare_lines(Arena *arena, NmListing *listing) {
    const ElfFile *file = &listing->file;
    if (!listing->options->shows_lines || !file->header || !listing->count)
        return;
    const Subject *subject = listing->subject;
    listing->lines = dwarf_lookup_open(arena->pool, listing->threads, file, subject->archive ? NULL : subject->name);
    listing->first_uses = ARENA_ARRAY(arena, SourcePlace, listing->table.count);
    for (uint32_t i = 1; i < file->section_count && !listing->options->is_dynamic; i++) {
        const ElfSection *section = &file->sections[i];
        if ((section->sh_type == SHT_REL || section->sh_type == SHT_RELA) && !elf_section_is_listed(file, i))
            find_uses_in(listing, section, elf_section_contents(file, i), *arena);
    }
}

// Where it is defined; or, if it is not, first used. No file if that is unknown.
static SourcePlace place_of(const NmListing *listing, const NmSymbol *symbol) {
    SourcePlace place = {0};
    if (!listing->lines || (!symbol->section && symbol->place != UNDEFINED))
        return place;
    if (symbol->place == UNDEFINED)
        return listing->first_uses[symbol->index];
    uint64_t offset = symbol->value - listing->file.sections[symbol->section].sh_addr;
    bool is_known = dwarf_lookup_declaration(listing->lines, symbol->section, offset, symbol->name,
                                             symbol->type == STT_FUNC, &place) ||
                    dwarf_lookup_offset(listing->lines, symbol->section, offset, &place);
    return is_known && place.line ? place : (SourcePlace){0};
}

// ---- Text

static int digits(const NmListing *listing) {
    return listing->is_narrow ? 8 : 16;
}

static void put_number(const NmListing *listing, Text *out, uint64_t number) {
    const NmOptions *options = listing->options;
    int width = options->format == POSIX ? 0 : digits(listing);
    if (UNLIKELY(options->radix == 10 && (int64_t)number < 0)) {
        text_char(out, '-');
        number = -number;
        width--;
    }
    text_number(out, number, options->radix, width, '0');
}

static void put_number_or_blank(const NmListing *listing, Text *out, uint64_t number, bool is_shown) {
    if (is_shown)
        put_number(listing, out, number);
    else
        text_repeat(out, ' ', digits(listing));
}

// Gives its length.
static size_t put_name(const NmListing *listing, Text *out, const NmSymbol *symbol, Arena scratch) {
    const NmOptions *options = listing->options;
    const char *shown =
        options->demangles ? demangle_symbol(&scratch, symbol->name, options->demangling) : symbol->name;
    Str name = {shown, options->omits_versions ? strcspn(shown, "@") : strlen(shown)};
    text_str(out, name);
    Version version = version_of(listing, symbol);
    if (!version.name || !*version.name)
        return name.length;
    Str suffix = str_from(version.name);
    text_str(out, (Str){"@@", 1 + version.is_default});
    text_str(out, suffix);
    return name.length + 1 + version.is_default + suffix.length;
}

static void put_letter(Text *out, const NmSymbol *symbol) {
    text_str(out, (Str){(char[]){' ', symbol->letter, ' '}, 3});
}

static void put_bsd(const NmListing *listing, Text *out, const NmSymbol *symbol, Arena scratch) {
    const NmOptions *options = listing->options;
    bool is_defined = symbol->place != UNDEFINED;
    uint64_t first = options->order == BY_SIZE && !options->shows_size ? symbol->size : symbol->value;
    put_number_or_blank(listing, out, first, is_defined);
    if (options->shows_size && is_defined && symbol->size) {
        text_char(out, ' ');
        put_number(listing, out, symbol->size);
    }
    put_letter(out, symbol);
    put_name(listing, out, symbol, scratch);
}

static void put_posix(const NmListing *listing, Text *out, const NmSymbol *symbol, Arena scratch) {
    put_name(listing, out, symbol, scratch);
    put_letter(out, symbol);
    if (symbol->place == UNDEFINED) {
        text_repeat(out, ' ', 8);
        return;
    }
    put_number(listing, out, symbol->value);
    text_char(out, ' ');
    if (symbol->size)
        put_number(listing, out, symbol->size);
}

static void put_system_v(const NmListing *listing, Text *out, const NmSymbol *symbol, Arena scratch) {
    bool is_described = symbol->index && symbol->type != STT_SECTION;
    text_repeat(out, ' ', 20 - (ptrdiff_t)put_name(listing, out, symbol, scratch));
    text_char(out, '|');
    put_number_or_blank(listing, out, symbol->value, symbol->place != UNDEFINED);
    text_put(out, "|  ");
    put_letter(out, symbol);
    text_put(out, " |");
    text_right(out, is_described ? elf_symbol_type_name(&scratch, symbol->type) : "", 18);
    text_char(out, '|');
    put_number_or_blank(listing, out, symbol->size, symbol->size);
    text_put(out, "|     |");
    text_put(out, is_described ? section_name(listing, symbol) : "");
}

static void put_file(const NmListing *listing, Text *out) {
    const Subject *subject = listing->subject;
    bool is_posix = listing->options->format == POSIX;
    if (subject->archive) {
        text_put(out, subject->archive);
        text_char(out, is_posix ? '[' : ':');
    }
    text_put(out, subject->name);
    text_put(out, !is_posix ? ":" : subject->archive ? "]: " : ": ");
}

static void put_piece(void *context, size_t piece, Text *out, Arena scratch) {
    const NmListing *listing = context;
    const NmOptions *options = listing->options;
    for (size_t i = piece * SYMBOLS_PER_PIECE; i < MIN((piece + 1) * SYMBOLS_PER_PIECE, listing->count); i++) {
        const NmSymbol *symbol = &listing->symbols.items[listing->order[i].value];
        if (options->shows_file && options->format != JUST_SYMBOLS)
            put_file(listing, out);
        switch (options->format) {
        case BSD: put_bsd(listing, out, symbol, scratch); break;
        case POSIX: put_posix(listing, out, symbol, scratch); break;
        case SYSTEM_V: put_system_v(listing, out, symbol, scratch); break;
        default: put_name(listing, out, symbol, scratch);
        }
        SourcePlace place = place_of(listing, symbol);
        if (place.file)
            text_format(out, "\t%s:%u", place.file, place.line);
        text_char(out, '\n');
    }
}

void nm_print(NmListing *listing, Text *out, Arena scratch) {
    prepare_lines(&scratch, listing);
    size_t pieces = (listing->count + SYMBOLS_PER_PIECE - 1) / SYMBOLS_PER_PIECE;
    size_t enough = listing->options->demangles ? WORTH_THREADS_TO_DEMANGLE : WORTH_THREADS;
    if (listing->threads && !listing->lines && listing->count >= enough)
        text_in_parallel(out, listing->threads, pieces, put_piece, listing);
    else
        for (size_t piece = 0; piece < pieces; piece++)
            put_piece(listing, piece, out, scratch);
}

// ---- JSON

static void put_json(const NmListing *listing, Json *json, const NmSymbol *symbol, Arena scratch) {
    const NmOptions *options = listing->options;
    json_open(json, NULL, '{');
    json_string(json, "name", symbol->name);
    if (options->demangles)
        json_string(json, "demangled", demangle_symbol(&scratch, symbol->name, options->demangling));
    json_string(json, "letter", (char[]){symbol->letter, '\0'});
    json_unsigned(json, "value", symbol->value);
    json_unsigned(json, "size", symbol->size);
    json_string(json, "type", symbol->type == STT_GNU_IFUNC ? "IFUNC" : elf_symbol_type_name(&scratch, symbol->type));
    json_string(json, "section", section_name(listing, symbol));
    Version version = version_of(listing, symbol);
    if (version.name) {
        json_string(json, "version", version.name);
        json_bool(json, "is_default_version", version.is_default);
    }
    SourcePlace place = place_of(listing, symbol);
    if (place.file) {
        json_string(json, "source", place.file);
        json_unsigned(json, "line", place.line);
    }
    json_close(json, '}');
}

void nm_print_json(NmListing *listing, Json *json, Arena scratch) {
    prepare_lines(&scratch, listing);
    json_open(json, NULL, '{');
    json_string(json, "file", listing->subject->name);
    json_string(json, "archive", listing->subject->archive);
    json_open(json, "symbols", '[');
    for (uint32_t i = 0; i < listing->count; i++)
        put_json(listing, json, &listing->symbols.items[listing->order[i].value], scratch);
    json_close(json, ']');
    json_close(json, '}');
}
