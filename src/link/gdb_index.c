#include "link/gdb_index.h"

#include <ctype.h>

#include "link/late_sections.h"
#include "link/object_file.h"
#include "link/write.h"
#include "obj/dwarf_read_cursor.h"

enum { INDEX_VERSION = 7, HEADER_WORDS = 6, KIND_SHIFT = 24 };

typedef struct {
    uint64_t offset, size;
} Unit;

typedef struct {
    Str text;
    VEC(uint32_t) uses; // a unit, and above KIND_SHIFT what the name is there
} Name;

typedef struct {
    Linker *linker;
    VEC(Unit) units;  // by rising offset
    bool *has_ranges; // of each unit
    Bytes ranges;
    VEC(Name) names;
    Map names_by_text; // 1 + an index
} Index;

// ---- Reading

static void require(const Index *index, bool is_sound) {
    if (!is_sound)
        diag_fatal(index->linker->diags, NO_LOC,
                   "cannot make .gdb_index: the debugging information of an object is corrupt");
}

static const OutputSection *find_output(const Linker *linker, Str name) {
    VEC_EACH(output, &linker->outputs)
        if (output->is_present && str_equal(output->name, name) && output->header.sh_type == SHT_PROGBITS)
            return output;
    return NULL;
}

static DwarfCursor read_output(Linker *linker, Str name) {
    const OutputSection *output = find_output(linker, name);
    return dwarf_cursor(output ? write_to_memory(linker, output) : STR(""));
}

static uint32_t unit_at(const Index *index, uint64_t offset) {
    uint32_t low = 0, high = index->units.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(index->units.items[middle].offset <= offset ? &low : &high) = middle;
    }
    return low;
}

static void read_units(Index *index, const InputSection *section) {
    const ObjectFile *file = index->linker->objects.items[section->file];
    Str contents = elf_section_contents(&file->elf, section_index(file, section));
    for (DwarfCursor units = dwarf_cursor(contents); dwarf_left(&units);) {
        size_t before = dwarf_left(&units);
        require(index, !dwarf_take_table(&units).has_failed);
        VEC_PUSH(&index->linker->arena, &index->units,
                 (Unit){section->address + contents.length - before, before - dwarf_left(&units)});
    }
}

static void add_range(Index *index, uint32_t unit, uint64_t start, uint64_t size) {
    uint64_t bounds[] = {start, start + size};
    bytes_append(&index->linker->arena, &index->ranges, bounds, sizeof bounds);
    bytes_append(&index->linker->arena, &index->ranges, &unit, sizeof unit);
}

static void read_ranges(Index *index) {
    for (DwarfCursor section = read_output(index->linker, STR(".debug_aranges")); dwarf_left(&section);) {
        DwarfAddressTable table;
        require(index, dwarf_take_address_table(&section, &table));
        uint32_t unit = unit_at(index, table.unit);
        index->has_ranges[unit] = true;
        while (dwarf_left(&table.pairs)) {
            uint64_t start = dwarf_take_address(&table.pairs), size = dwarf_take_address(&table.pairs);
            if (start && size) // dropped code is at 0
                add_range(index, unit, start, size);
        }
    }
}

// clang makes no .debug_aranges, but the only unit of an object describes all its code.
static void add_ranges_of_objects(Index *index, const OutputSection *info) {
    uint32_t unit = 0;
    VEC_EACH(member, &info->members) {
        uint32_t first = unit;
        while (unit < index->units.count && index->units.items[unit].offset < (*member)->address + (*member)->size)
            unit++;
        const ObjectFile *file = index->linker->objects.items[(*member)->file];
        for (uint32_t i = 1; unit == first + 1 && !index->has_ranges[first] && i < file->elf.section_count; i++)
            if (file->sections[i].kind == SECTION_PLAIN && file->sections[i].size &&
                file->elf.sections[i].sh_flags & SHF_EXECINSTR)
                add_range(index, first, file->sections[i].address, file->sections[i].size);
    }
}

static void add_use(Index *index, Str text, uint32_t use) {
    Arena *arena = &index->linker->arena;
    uint32_t *number = map_slot(arena, &index->names_by_text, text);
    if (!*number) {
        VEC_PUSH(arena, &index->names, (Name){.text = text});
        *number = index->names.count;
    }
    Name *name = &index->names.items[*number - 1];
    if (!name->uses.count || VEC_LAST(&name->uses) != use)
        VEC_PUSH(arena, &name->uses, use);
}

static void read_names(Index *index, Str section_name) {
    for (DwarfCursor section = read_output(index->linker, section_name); dwarf_left(&section);) {
        DwarfNameTable table;
        require(index, dwarf_take_name_table(&section, &table));
        uint32_t unit = unit_at(index, table.unit);
        for (DwarfName name; dwarf_take_name(&table, true, &name);)
            add_use(index, (Str){name.text.data, name.text.length + 1}, (uint32_t)name.kind << KIND_SHIFT | unit);
        require(index, !table.names.has_failed);
    }
}

// ---- Writing

static uint32_t hash_name(const char *text) {
    uint32_t hash = 0;
    for (; *text; text++)
        hash = hash * 67 + (uint32_t)tolower((uint8_t)*text) - 113;
    return hash;
}

typedef struct {
    uint32_t name, uses; // offsets in the pool
} Bucket;

// All lists of uses come first in the pool, so that no name is at 0, which marks a free bucket.
static Bytes fill_buckets(const Index *index, Bucket *buckets, uint32_t mask) {
    Arena *arena = &index->linker->arena;
    Bytes pool = {0};
    VEC_EACH(name, &index->names) {
        bytes_append(arena, &pool, &name->uses.count, sizeof(uint32_t));
        bytes_append(arena, &pool, name->uses.items, name->uses.count * sizeof(uint32_t));
    }
    uint32_t uses = 0;
    VEC_EACH(name, &index->names) {
        uint32_t hash = hash_name(name->text.data), at = hash & mask;
        while (buckets[at].name)
            at = (at + (hash * 17 | 1)) & mask;
        buckets[at] = (Bucket){pool.count, uses};
        bytes_append(arena, &pool, name->text.data, name->text.length);
        uses += (1 + name->uses.count) * sizeof(uint32_t);
    }
    return pool;
}

static Str make_contents(const Index *index) {
    Arena *arena = &index->linker->arena;
    uint32_t bucket_count = 2;
    while (bucket_count / 4 * 3 <= index->names.count)
        bucket_count *= 2;
    Bucket *buckets = ARENA_ARRAY(arena, Bucket, bucket_count);
    Bytes pool = fill_buckets(index, buckets, bucket_count - 1), contents = {0};
    Str areas[HEADER_WORDS - 1] = {
        {(const char *)index->units.items, index->units.count * sizeof(Unit)},
        {0}, // type units
        bytes_text(&index->ranges),
        {(const char *)buckets, bucket_count * sizeof *buckets},
        bytes_text(&pool),
    };
    uint32_t header[HEADER_WORDS] = {INDEX_VERSION, sizeof header};
    for (size_t i = 2; i < HEADER_WORDS; i++)
        header[i] = header[i - 1] + (uint32_t)areas[i - 2].length;
    bytes_append(arena, &contents, header, sizeof header);
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        if (areas[i].length)
            bytes_append(arena, &contents, areas[i].data, areas[i].length);
    return bytes_text(&contents);
}

void gdb_index_fill(Linker *linker) {
    Index index = {.linker = linker};
    const OutputSection *info = find_output(linker, STR(".debug_info"));
    VEC_EACH(member, &info->members)
        if ((*member)->kind == SECTION_PLAIN)
            read_units(&index, *member);
    index.has_ranges = ARENA_ARRAY(&linker->arena, bool, index.units.count + 1);
    read_ranges(&index);
    add_ranges_of_objects(&index, info);
    read_names(&index, STR(".debug_gnu_pubnames"));
    read_names(&index, STR(".debug_gnu_pubtypes"));
    late_sections_replace(linker, link_output(linker, linker->gdb_index_output), make_contents(&index));
}

// The option that an object must be compiled with, or NULL if it can be indexed.
static const char *missing_option(const ObjectFile *file) {
    bool has_units = false, has_names = false;
    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        const char *name = elf_section_name(&file->elf, i);
        bool is_info = !strcmp(name, ".debug_info");
        if (!strcmp(name, ".debug_types") || (is_info && file->elf.sections[i].sh_flags & SHF_GROUP))
            return "-fno-debug-types-section";
        has_units |= is_info;
        has_names |= !strcmp(name, ".debug_gnu_pubnames");
    }
    return has_units && !has_names ? "-ggnu-pubnames" : NULL;
}

void gdb_index_allocate(Linker *linker) {
    if (!find_output(linker, STR(".debug_info")))
        return;
    VEC_EACH(file, &linker->objects) {
        const char *option = missing_option(*file);
        if (!option)
            continue;
        Diag *diag = diag_warning(linker->diags, WARN_UNNAMED, NO_LOC,
                                  "no .gdb_index is made, since it would lack the names of '%s'",
                                  object_file_name(&linker->arena, *file));
        diag_help(diag, "compile it with %s, or run gdb-add-index on the output", option);
        return;
    }
    linker->gdb_index_output =
        late_sections_add(linker, ".gdb_index", (Elf64_Shdr){.sh_type = SHT_PROGBITS}, sizeof(uint32_t));
}
