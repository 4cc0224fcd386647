// Lays the segments out again, around the sections that are left in them.
//
// A section keeps its distance from the start of its segment, and a segment starts as early in the file as its
// alignment allows. So a program sees the same memory, and gaps in the file close.
#include <stdlib.h>

#include "obj/elf_segments.h"
#include "tools/objcopy/model.h"

enum { MOST_SEGMENTS = 1170 }; // Linux runs no program that has more

struct Segment {
    Elf64_Phdr header;
    const ElfSegment *input;
    Indexes members; // by address
    bool has_file_header, has_program_headers;
};

// At one address, what is empty goes first, and what has no bytes in the file last.
static int rank(const Section *section) {
    if (!section->header.sh_size)
        return 0;
    return section->is_loaded ? 1 : section->header.sh_flags & SHF_TLS ? 0 : 2;
}

static int compare_members(const void *left, const void *right, void *model) {
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const Section *a = model_section(model, i), *b = model_section(model, j);
    if (a->header.sh_addr != b->header.sh_addr)
        return a->header.sh_addr < b->header.sh_addr ? -1 : 1;
    return rank(a) != rank(b) ? rank(a) - rank(b) : (i > j) - (i < j);
}

void segments_read(Model *model) {
    const ElfSegments *inputs = &model->input_segments;
    const ElfHeader *file = model->input.header;
    if (inputs->count > MOST_SEGMENTS)
        model_fail(model, "has more than %d segments", MOST_SEGMENTS);
    bool has_load_addresses = false;
    for (size_t i = 0; i < inputs->count; i++)
        has_load_addresses |= inputs->items[i].p_paddr != 0;
    bool are_headers_loaded = false;
    for (const ElfSegment *input = inputs->items; input && input < inputs->items + inputs->count; input++) {
        bool is_load = input->p_type == PT_LOAD;
        Segment segment = {*input, input, .has_file_header = !input->p_offset && input->p_filesz >= file->e_ehsize};
        segment.has_program_headers =
            !(is_load && are_headers_loaded) && file->e_phoff >= input->p_offset &&
            file->e_phoff - input->p_offset + inputs->count * file->e_phentsize <= input->p_filesz;
        are_headers_loaded |= is_load && segment.has_program_headers;
        if (!has_load_addresses)
            segment.header.p_paddr = input->p_vaddr;
        VEC_EACH(index, &model->section_order) {
            Section *section = model_section(model, *index);
            if (!elf_segment_holds(input, &section->header, false) ||
                (!section->has_contents && !(section->header.sh_flags & SHF_ALLOC)))
                continue;
            VEC_PUSH(model->arena, &segment.members, *index);
            if (is_load && !elf_takes_no_room(&section->header, PT_LOAD))
                section->load_address = section->header.sh_addr - input->p_vaddr + segment.header.p_paddr;
        }
        if (segment.members.count)
            qsort_r(segment.members.items, segment.members.count, sizeof(uint32_t), compare_members, model);
        else if (is_load && input->p_filesz && !segment.has_file_header && !segment.has_program_headers)
            model_fail(model, "has a segment at 0x%lx that no section describes, which would be lost", input->p_vaddr);
        VEC_PUSH(model->arena, &model->segments, segment);
    }
}

// ---- Following the sections

static Section *member(const Model *model, const Segment *segment, uint32_t position) {
    return model_section(model, segment->members.items[position]);
}

static bool has_headers(const Segment *segment) {
    return segment->has_file_header || segment->has_program_headers;
}

static uint64_t displacement(const Section *section) {
    return section->load_address - section->header.sh_addr;
}

// It moves with its first section. If that is gone, it starts at the next, unless headers come before.
static void follow_sections(const Model *model, Segment *segment) {
    Indexes *members = &segment->members;
    uint32_t first = members->count ? members->items[0] : 0, count = 0;
    VEC_EACH(index, members)
        if (model_section(model, *index)->number &&
            (segment->header.p_type != PT_LOAD || model_section(model, *index)->header.sh_flags & SHF_ALLOC))
            members->items[count++] = *index;
    members->count = count;
    if (!count)
        return;
    const Section *leader = member(model, segment, 0);
    uint64_t lead = model->input.sections[members->items[0]].sh_addr - segment->input->p_vaddr;
    if (first != members->items[0] && !has_headers(segment))
        lead = 0;
    segment->header.p_vaddr = leader->header.sh_addr - lead;
    if (segment->header.p_type == PT_LOAD || !elf_takes_no_room(&leader->header, PT_LOAD))
        segment->header.p_paddr = leader->load_address - lead;
}

// Sections that are no longer loaded together, or no longer in order, need a segment each. Gives what is split off.
static Segment split(const Model *model, Segment *segment) {
    uint32_t count = MIN(segment->members.count, 1);
    for (; count < segment->members.count; count++) {
        const Section *before = member(model, segment, count - 1), *next = member(model, segment, count);
        uint64_t shift_before =
            before->header.sh_addr - model->input.sections[segment->members.items[count - 1]].sh_addr;
        uint64_t shift = next->header.sh_addr - model->input.sections[segment->members.items[count]].sh_addr;
        if (!elf_takes_no_room(&next->header, PT_LOAD) && !elf_takes_no_room(&before->header, PT_LOAD) &&
            (displacement(next) != displacement(before) || shift != shift_before))
            break;
    }
    Segment rest = {segment->header, segment->input,
                    .members = {count ? segment->members.items + count : NULL, segment->members.count - count, 0}};
    segment->members.count = count;
    if (rest.members.count) {
        rest.header.p_vaddr = member(model, &rest, 0)->header.sh_addr;
        rest.header.p_paddr = member(model, &rest, 0)->load_address;
    }
    return rest;
}

static void rebuild(Model *model) {
    __typeof__(model->segments) old = model->segments;
    memset(&model->segments, 0, sizeof model->segments);
    VEC_EACH(segment, &old) {
        bool had_members = segment->members.count;
        follow_sections(model, segment);
        if (segment->header.p_type == PT_LOAD && had_members && !segment->members.count && !has_headers(segment))
            continue;
        for (Segment part = *segment, rest = {0};; part = rest) {
            if (part.header.p_type == PT_LOAD)
                rest = split(model, &part);
            VEC_PUSH(model->arena, &model->segments, part);
            if (!rest.members.count)
                break;
        }
    }
    if (model->segments.count > MOST_SEGMENTS)
        model_fail(model, "would have more than %d segments", MOST_SEGMENTS);
}

// ---- Loaded segments

static uint64_t program_headers_size(const Model *model) {
    return model->segments.count * elf_record_size(&model->output, ELF_SEGMENT);
}

static uint64_t next_congruent(uint64_t offset, uint64_t address, uint64_t alignment) {
    return offset + (address - offset) % MAX(alignment, 1);
}

// Gives how far into the segment they reach.
static uint64_t place_headers(Model *model, const Segment *segment) {
    uint64_t size = segment->has_file_header ? elf_record_size(&model->output, ELF_HEADER) : 0;
    if (!segment->has_program_headers)
        return size;
    uint64_t distance = model->input.header->e_phoff - segment->input->p_offset;
    if (segment->has_file_header && distance == model->input.header->e_ehsize)
        distance = size;
    model->header.e_phoff = segment->header.p_offset + distance;
    return distance + program_headers_size(model);
}

// `end` is where the file ends so far, and the result where it does then.
static uint64_t place_load(Model *model, Segment *segment, uint64_t end) {
    Elf64_Phdr *header = &segment->header;
    uint64_t start = segment->has_file_header ? 0 : next_congruent(end, header->p_vaddr, header->p_align);
    header->p_offset = start;
    header->p_filesz = header->p_memsz = place_headers(model, segment);
    uint64_t reached = header->p_filesz;
    for (uint32_t i = 0; i < segment->members.count; i++) {
        Section *section = member(model, segment, i);
        uint64_t distance = section->header.sh_addr - header->p_vaddr, size = section->header.sh_size;
        bool has_bytes = section->header.sh_type != SHT_NOBITS;
        if (!elf_takes_no_room(&section->header, PT_LOAD)) {
            if (size && distance < header->p_memsz && (has_bytes || i))
                model_fail(model, "has no room for %s, which would overlap the section '%s'",
                           i ? "a section that has grown or moved" : "more program headers", section->name);
            header->p_memsz = MAX(header->p_memsz, distance + size);
            reached = has_bytes || !i ? MAX(distance, reached) : reached;
        }
        section->header.sh_offset = start + reached;
        section->is_placed = true;
        if (has_bytes)
            header->p_filesz = reached += size;
    }
    if (!header->p_filesz)
        header->p_offset %= MAX(header->p_align, SMALLEST_PAGE);
    return header->p_filesz ? MAX(end, start + header->p_filesz) : end;
}

static int compare_loads(const void *left, const void *right) {
    const Segment *a = *(const Segment *const *)left, *b = *(const Segment *const *)right;
    if (a->has_file_header != b->has_file_header)
        return b->has_file_header - a->has_file_header;
    if (a->header.p_paddr != b->header.p_paddr)
        return a->header.p_paddr < b->header.p_paddr ? -1 : 1;
    return (a > b) - (a < b);
}

uint64_t segments_place_loaded(Model *model) {
    uint64_t end = elf_record_size(&model->output, ELF_HEADER);
    rebuild(model);
    model->header.e_phoff = model->segments.count ? end : 0;
    VEC(Segment *) loads = {0};
    bool are_headers_loaded = false;
    VEC_EACH(segment, &model->segments) {
        if (segment->header.p_type != PT_LOAD)
            continue;
        VEC_PUSH(model->arena, &loads, segment);
        are_headers_loaded |= segment->has_program_headers;
    }
    if (!are_headers_loaded)
        end += program_headers_size(model);
    if (loads.count)
        qsort((void *)loads.items, loads.count, sizeof(Segment *), compare_loads);
    VEC_EACH(load, &loads)
        end = place_load(model, *load, end);
    return end;
}

// ---- The others, which describe parts of those

static const Elf64_Phdr *load_at(const Model *model, uint64_t address) {
    VEC_EACH(segment, &model->segments)
        if (segment->header.p_type == PT_LOAD && address - segment->header.p_vaddr < segment->header.p_memsz)
            return &segment->header;
    return NULL;
}

// It ends where it did, which linkers make the end of a page.
static void place_read_only_part(const Model *model, Segment *segment) {
    Elf64_Phdr *header = &segment->header;
    for (uint32_t i = 0; i < segment->members.count; i++) {
        const Section *section = member(model, segment, i);
        const Elf64_Phdr *load = section->header.sh_size ? load_at(model, section->header.sh_addr) : NULL;
        if (!load)
            continue;
        header->p_memsz -= model->input.sections[segment->members.items[i]].sh_addr - segment->input->p_vaddr;
        header->p_vaddr = section->header.sh_addr;
        header->p_paddr = section->header.sh_addr - load->p_vaddr + load->p_paddr;
        header->p_offset = section->header.sh_offset;
        header->p_filesz = MIN(header->p_memsz, load->p_vaddr + load->p_filesz - header->p_vaddr);
        return;
    }
    *header = (Elf64_Phdr){0};
}

static void place_program_headers(const Model *model, Elf64_Phdr *header) {
    header->p_offset = model->header.e_phoff;
    header->p_filesz = header->p_memsz = program_headers_size(model);
    VEC_EACH(load, &model->segments) {
        if (load->header.p_type != PT_LOAD || !load->has_program_headers)
            continue;
        header->p_vaddr = load->header.p_vaddr + header->p_offset - load->header.p_offset;
        header->p_paddr = load->header.p_paddr + header->p_offset - load->header.p_offset;
    }
}

static void cover_members(const Model *model, Segment *segment) {
    Elf64_Phdr *header = &segment->header;
    header->p_offset = segment->members.count ? member(model, segment, 0)->header.sh_offset : 0;
    header->p_filesz = 0;
    header->p_memsz = header->p_type == PT_GNU_STACK ? header->p_memsz : 0;
    for (uint32_t i = 0; i < segment->members.count; i++) {
        const Elf64_Shdr *section = &member(model, segment, i)->header;
        if (section->sh_type != SHT_NOBITS)
            header->p_filesz = section->sh_offset + section->sh_size - header->p_offset;
        if (section->sh_flags & SHF_ALLOC)
            header->p_memsz = section->sh_addr + section->sh_size - header->p_vaddr;
    }
}

Str segments_finish(Model *model) {
    Elf64_Phdr *headers = ARENA_ARRAY_UNSET(model->arena, Elf64_Phdr, model->segments.count), *next = headers;
    VEC_EACH(segment, &model->segments) {
        if (segment->header.p_type == PT_GNU_RELRO)
            place_read_only_part(model, segment);
        else if (segment->header.p_type == PT_PHDR)
            place_program_headers(model, &segment->header);
        else if (segment->header.p_type != PT_LOAD)
            cover_members(model, segment);
        *next++ = segment->header;
    }
    return elf_pack_records(model->arena, &model->output, ELF_SEGMENT, headers, model->segments.count);
}
