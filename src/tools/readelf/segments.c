// readelf -l: the program headers, and the sections that lie in each segment.
#include "obj/elf_segments.h"
#include "tools/readelf/readelf.h"

// A core file may have a section for each of 60,000 segments, so the candidates are found by their place.
typedef struct {
    KeyedList by_address, by_offset, nowhere, found; // the values are indexes
} SectionMap;

static SectionMap map_sections(Reading *reading) {
    SectionMap map = {0};
    for (uint32_t i = 1; i < reading->file.section_count; i++) {
        const ElfSection *section = &reading->file.sections[i];
        if (section->sh_flags & SHF_ALLOC)
            VEC_PUSH(&reading->arena, &map.by_address, (Keyed){section->sh_addr, i});
        else if (section->sh_type != SHT_NOBITS)
            VEC_PUSH(&reading->arena, &map.by_offset, (Keyed){section->sh_offset, i});
        else
            VEC_PUSH(&reading->arena, &map.nowhere, (Keyed){0, i});
    }
    sort_keyed(map.by_address.items, map.by_address.count, reading->arena);
    sort_keyed(map.by_offset.items, map.by_offset.count, reading->arena);
    return map;
}

static void find_among(Reading *reading, const ElfSegment *segment, const KeyedList *sections, uint64_t start,
                       uint64_t length, KeyedList *found) {
    size_t i = start ? count_keyed_up_to(sections->items, sections->count, start - 1) : 0;
    for (; i < sections->count && sections->items[i].key - start <= length; i++) {
        uint64_t index = sections->items[i].value;
        if (elf_segment_holds(segment, &reading->file.sections[index], true))
            VEC_PUSH(&reading->arena, found, (Keyed){index, index});
    }
}

// In the order of the section table. The next call reuses the list.
static const KeyedList *sections_in(Reading *reading, SectionMap *map, const ElfSegment *segment) {
    map->found.count = 0;
    find_among(reading, segment, &map->by_address, segment->p_vaddr, segment->p_memsz, &map->found);
    find_among(reading, segment, &map->by_offset, segment->p_offset, segment->p_filesz, &map->found);
    if (segment->p_type != PT_LOAD)
        find_among(reading, segment, &map->nowhere, 0, 0, &map->found);
    sort_keyed(map->found.items, map->found.count, reading->arena);
    return &map->found;
}

// ---- The table

static const char *type_name(const Reading *reading, Arena *arena, uint32_t type) {
    const char *name = elf_segment_type_name(reading->machine, type);
    return name                                 ? name
           : type > PT_HIPROC || type < PT_LOOS ? arena_format(arena, "<unknown>: %x", type)
           : type >= PT_LOPROC                  ? arena_format(arena, "LOPROC+%#x", type - PT_LOPROC)
                                                : arena_format(arena, "LOOS+%#x", type - PT_LOOS);
}

static void put_segment(Reading *reading, const ElfSegment *segment) {
    Text *out = reading->out;
    const char flags[] = {segment->p_flags & PF_R ? 'R' : ' ', segment->p_flags & PF_W ? 'W' : ' ',
                          segment->p_flags & PF_X ? 'E' : ' ', '\0'};
    const char *type = type_name(reading, &reading->arena, segment->p_type);
    int digits = reading->address_digits, size_digits = reading->is_32_bit ? 5 : 6;
    if (reading->is_32_bit || reading->is_wide)
        text_format(out, "  %-14.14s 0x%06lx 0x%0*lx 0x%0*lx 0x%0*lx 0x%0*lx %s %#lx\n", type, segment->p_offset,
                    digits, segment->p_vaddr, digits, segment->p_paddr, size_digits, segment->p_filesz, size_digits,
                    segment->p_memsz, flags, segment->p_align);
    else
        text_format(out, "  %-14.14s 0x%016lx 0x%016lx 0x%016lx\n                 0x%016lx 0x%016lx  %s    0x%lx\n",
                    type, segment->p_offset, segment->p_vaddr, segment->p_paddr, segment->p_filesz, segment->p_memsz,
                    flags, segment->p_align);
    Str path = segment->p_type == PT_INTERP ? readelf_segment_contents(reading, segment) : STR("");
    if (path.length)
        text_format(out, "      [Requesting program interpreter: %.*s]\n", STR_ARGS(path));
}

static void put_mapping(Reading *reading) {
    Text *out = reading->out;
    SectionMap map = map_sections(reading);
    text_put(out, "\n Section to Segment mapping:\n  Segment Sections...\n");
    for (size_t i = 0; i < reading->segments.count; i++) {
        text_format(out, "   %02zu     ", i);
        const KeyedList *sections = sections_in(reading, &map, &reading->segments.items[i]);
        VEC_EACH(section, sections) {
            readelf_put_section_name(reading, (uint32_t)section->value);
            text_char(out, ' ');
        }
        text_char(out, '\n');
    }
}

void readelf_show_segments(Reading *reading) {
    Text *out = reading->out;
    const ElfHeader *header = reading->file.header;
    size_t count = reading->segments.count;
    if (!count) {
        text_put(out, header->e_phnum || header->e_phoff ? "" : "\nThere are no program headers in this file.\n");
        return;
    }
    if (!(reading->request->views & VIEW_HEADER))
        text_format(out,
                    "\nElf file type is %s\nEntry point 0x%lx\nThere %s %zu program header%s, starting at offset %lu\n",
                    readelf_file_type(reading), header->e_entry, count == 1 ? "is" : "are", count,
                    count == 1 ? "" : "s", header->e_phoff);
    text_put(out, "\nProgram Headers:\n  Type           Offset   ");
    text_put(out, reading->is_32_bit ? "VirtAddr   PhysAddr   FileSiz MemSiz  Flg Align\n"
                  : reading->is_wide ? "VirtAddr           PhysAddr           FileSiz  MemSiz   Flg Align\n"
                                     : "          VirtAddr           PhysAddr\n"
                                       "                 FileSiz            MemSiz              Flags  Align\n");
    for (size_t i = 0; i < count; i++)
        put_segment(reading, &reading->segments.items[i]);
    if (reading->file.section_names.length)
        put_mapping(reading);
}

void readelf_segments_json(Reading *reading) {
    Json *json = &reading->json;
    SectionMap map = map_sections(reading);
    json_string(json, "interpreter", readelf_interpreter(reading));
    json_open(json, "segments", '[');
    for (size_t i = 0; i < reading->segments.count; i++) {
        const ElfSegment *segment = &reading->segments.items[i];
        json_open(json, NULL, '{');
        readelf_json_name(reading, "type", elf_segment_type_name(reading->machine, segment->p_type), segment->p_type);
        readelf_json_flags(reading, "flags", segment->p_flags, "EXEC|WRITE|READ");
        json_unsigned(json, "offset", segment->p_offset);
        json_unsigned(json, "address", segment->p_vaddr);
        json_unsigned(json, "physical_address", segment->p_paddr);
        json_unsigned(json, "file_size", segment->p_filesz);
        json_unsigned(json, "memory_size", segment->p_memsz);
        json_unsigned(json, "alignment", segment->p_align);
        json_open(json, "sections", '[');
        const KeyedList *sections = sections_in(reading, &map, segment);
        VEC_EACH(section, sections)
            json_unsigned(json, NULL, section->value);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}
