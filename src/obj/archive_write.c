#include "obj/archive_write.h"

#include <ar.h>

#include "base/text.h"
#include "obj/elf_reader.h"
#include "obj/lto_symbols.h"

typedef struct ar_hdr MemberHeader;

enum { LONGEST_SHORT_NAME = 15 };
#define LARGEST_MEMBER 9999999999u // what the header's field holds

typedef struct {
    Bytes names;
    uint64_t *ends; // of each member's symbols
    uint64_t count;
    bool has_objects;
} Index;

// ---- Headers

// The field is blank. As in GNU's, digits that do not fit are dropped from the end.
static void put_number(char *field, size_t width, uint64_t number, unsigned base) {
    char digits[24], *end = digits + sizeof digits, *at = digits_before(end, number, base);
    memcpy(field, at, MIN((size_t)(end - at), width));
}

#define PUT_FIELD(field, number, base) put_number(field, sizeof(field), number, base)

// Without a stamp, its fields stay blank.
static MemberHeader *add_header(Arena *arena, ArchiveLayout *layout, Str name, const ArchiveStamp *stamp,
                                uint64_t size) {
    // The line feed that pads the member before goes out with this header.
    char *padding = arena_alloc(arena, 1 + sizeof(MemberHeader));
    *padding = '\n';
    MemberHeader *header = memset(padding + 1, ' ', sizeof *header);
    memcpy(header->ar_name, name.data, name.length);
    if (stamp) {
        PUT_FIELD(header->ar_date, stamp->modified, 10);
        PUT_FIELD(header->ar_uid, stamp->owner, 10);
        PUT_FIELD(header->ar_gid, stamp->group, 10);
        PUT_FIELD(header->ar_mode, stamp->mode, 8);
    }
    PUT_FIELD(header->ar_size, size, 10);
    memcpy(header->ar_fmag, ARFMAG, sizeof header->ar_fmag);
    size_t odd = layout->size % 2;
    VEC_PUSH(arena, &layout->pieces, (Str){padding + 1 - odd, odd + sizeof *header});
    layout->size += odd + sizeof *header;
    return header;
}

static void add_piece(Arena *arena, ArchiveLayout *layout, Str piece) {
    VEC_PUSH(arena, &layout->pieces, piece);
    layout->size += piece.length;
}

// ---- Names

static bool has_long_name(const ArchivePlan *plan, Str name) {
    return plan->is_thin || name.length > LONGEST_SHORT_NAME || memchr(name.data, '/', name.length);
}

// Gives where each member's name is in the table.
static uint32_t *gather_long_names(Arena *arena, const ArchivePlan *plan, Bytes *table) {
    uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, plan->entries.count);
    for (uint32_t i = 0; i < plan->entries.count; i++) {
        Str name = plan->entries.items[i].name;
        if (plan->is_thin && i && str_equal(name, plan->entries.items[i - 1].name)) {
            offsets[i] = offsets[i - 1];
        } else if (has_long_name(plan, name)) {
            offsets[i] = table->count;
            bytes_append(arena, table, name.data, name.length);
            bytes_append(arena, table, "/\n", 2);
        }
    }
    bytes_append(arena, table, "\n", table->count % 2);
    return offsets;
}

// ---- The index

static void index_symbol(Arena *arena, Index *index, const char *name) {
    bytes_append(arena, &index->names, name, strlen(name) + 1);
    index->count++;
}

static const char *index_elf(Arena *arena, Str image, Index *index, LtoSymbols *in_ir) {
    ElfFile file;
    ElfSymbols symbols = {0};
    const char *problem = elf_open_any(arena, &file, image);
    uint32_t table = problem ? 0 : elf_find_section_of_type(&file, SHT_SYMTAB);
    if (table)
        problem = elf_open_symbols(arena, &file, table, &symbols);
    for (uint32_t i = symbols.first_global; !problem && i < symbols.count; i++) {
        const ElfSymbol *symbol = &symbols.items[i];
        if (lto_is_gcc_marker(&symbols, i))
            return lto_read_gcc_symbols(arena, &file, in_ir);
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL)
            index_symbol(arena, index, elf_symbol_name(&symbols, i));
    }
    return problem;
}

static const char *index_member(Arena *arena, Str image, Index *index) {
    if (!elf_has_magic(image) && !lto_has_bitcode_magic(image))
        return NULL;
    index->has_objects = true;
    LtoSymbols in_ir = {0};
    const char *problem =
        elf_has_magic(image) ? index_elf(arena, image, index, &in_ir) : lto_read_bitcode_symbols(arena, image, &in_ir);
    VEC_EACH(symbol, &in_ir)
        if (symbol->kind != LTO_UNDEFINED)
            index_symbol(arena, index, symbol->name);
    return problem;
}

static char *put_big_endian(char *at, uint64_t number, size_t size) {
    number = __builtin_bswap64(number << (64 - 8 * size));
    return mempcpy(at, &number, size);
}

static uint64_t stored_size(const ArchivePlan *plan, const ArchiveEntry *entry) {
    return sizeof(MemberHeader) + (plan->is_thin ? 0 : align_up(entry->contents.length, 2));
}

// `gap` is what lies between the index and the first member.
static void add_index(Arena *arena, const ArchivePlan *plan, Index *index, uint64_t gap, ArchiveLayout *layout) {
    uint64_t before_index = SARMAG + sizeof(MemberHeader), last_member = 0;
    for (uint32_t i = 0; i + 1 < plan->entries.count; i++)
        last_member += stored_size(plan, &plan->entries.items[i]);
    bool is_wide = before_index + 4 * (index->count + 1) + index->names.count + gap + last_member >= UINT32_MAX;
    size_t width = is_wide ? 8 : 4, offsets_size = width * (index->count + 1);
    bytes_append(arena, &index->names, &(uint64_t){0}, -(size_t)index->names.count % (is_wide ? 8 : 2));

    uint64_t size = offsets_size + index->names.count, member = before_index + size + gap;
    char *offsets = arena_alloc(arena, offsets_size), *at = put_big_endian(offsets, index->count, width);
    for (uint64_t i = 0, symbol = 0; i < plan->entries.count; member += stored_size(plan, &plan->entries.items[i++]))
        for (; symbol < index->ends[i]; symbol++)
            at = put_big_endian(at, member, width);
    add_header(arena, layout, is_wide ? STR("/SYM64/") : STR("/"), &(ArchiveStamp){.modified = plan->index_time}, size);
    add_piece(arena, layout, (Str){offsets, offsets_size});
    add_piece(arena, layout, bytes_text(&index->names));
}

// ---- The whole

static const char *check_entry(const ArchiveEntry *entry) {
    if (entry->contents.length > LARGEST_MEMBER)
        return "is too large for an archive, whose members are below 10 GB";
    if (!entry->name.length || memchr(entry->name.data, '\n', entry->name.length))
        return "has a name that an archive cannot hold";
    return NULL;
}

const char *archive_lay_out(Arena *arena, const ArchivePlan *plan, ArchiveLayout *layout) {
    *layout = (ArchiveLayout){0};
    Index index = {.ends = ARENA_ARRAY(arena, uint64_t, plan->entries.count)};
    for (uint32_t i = 0; i < plan->entries.count; i++) {
        layout->culprit = &plan->entries.items[i];
        const char *problem = check_entry(layout->culprit);
        if (!problem && plan->has_index)
            problem = index_member(arena, layout->culprit->contents, &index);
        if (problem)
            return problem;
        index.ends[i] = index.count;
    }
    Bytes long_names = {0};
    const uint32_t *name_offsets = gather_long_names(arena, plan, &long_names);

    add_piece(arena, layout, plan->is_thin ? STR(ARCHIVE_THIN_MAGIC) : STR(ARMAG));
    if (index.has_objects)
        add_index(arena, plan, &index, long_names.count ? sizeof(MemberHeader) + long_names.count : 0, layout);
    if (long_names.count) {
        add_header(arena, layout, STR("//"), NULL, long_names.count);
        add_piece(arena, layout, bytes_text(&long_names));
    }
    for (uint32_t i = 0; i < plan->entries.count; i++) {
        const ArchiveEntry *entry = &plan->entries.items[i];
        bool is_long = has_long_name(plan, entry->name);
        Str name = is_long ? STR("") : entry->name;
        MemberHeader *header = add_header(arena, layout, name, &entry->stamp, entry->contents.length);
        header->ar_name[name.length] = '/';
        if (is_long)
            put_number(header->ar_name + 1, sizeof header->ar_name - 1, name_offsets[i], 10);
        if (!plan->is_thin)
            add_piece(arena, layout, entry->contents);
    }
    add_piece(arena, layout, (Str){"\n", layout->size % 2});
    return NULL;
}
