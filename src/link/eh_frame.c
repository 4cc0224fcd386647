#include "link/eh_frame.h"

#include "link/object_file.h"
#include "link/relocate.h"
#include "link/sections.h"
#include "link/sort.h"
#include "link/workers.h"
#include "x64/relocation.h"

// The words that start a record. The second is 0 in a CIE, and in a description the distance back to its CIE.
enum { LENGTH_FIELD = 0, CIE_FIELD = 4, CODE_FIELD = 8 };

// A link has a handful of distinct CIEs. Comparing with no more than this keeps odd inputs from taking long.
enum { MOST_CIES_COMPARED = 32 };

enum { ENCODED_UNSIGNED_4 = 0x03, ENCODED_SIGNED_4 = 0x0b, FROM_FIELD = 0x10, FROM_HEADER = 0x30 };

typedef struct {
    uint8_t version, table_encoding, count_encoding, entry_encoding;
    int32_t table;
    uint32_t count;
} IndexHeader;

typedef struct {
    int32_t code, description;
} IndexEntry;

static uint32_t word_at(const char *bytes) {
    return *(const ElfWord *)bytes;
}

static Str frame_contents(const ObjectFile *file) {
    return elf_section_contents(&file->elf, section_index(file, file->eh_frame));
}

static COLD _Noreturn void refuse(Worker *worker, const ObjectFile *file) {
    object_file_refuse(worker, file, "is corrupt: its .eh_frame section is malformed");
}

static uint32_t find_cie(Worker *worker, const ObjectFile *file, uint64_t offset) {
    uint32_t low = 0, high = file->frames.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (file->frames.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == file->frames.count || file->frames.items[low].offset != offset || !file->frames.items[low].is_cie)
        refuse(worker, file);
    return low;
}

// Relocations come in the order of their places, so each record takes a run of them.
static void take_relocations(Worker *worker, const ObjectFile *file, ElfRelocations all, FrameRecord *record) {
    // Under -r, GNU ld leaves blank ones for the records that it dropped.
    while (record->first_relocation < all.count && !all.items[record->first_relocation].r_info)
        record->first_relocation++;
    for (size_t i = record->first_relocation; i < all.count && all.items[i].r_offset < record->offset + record->size;
         i++) {
        const ElfRelocation *relocation = &all.items[i];
        RelocationInfo info = x64_relocation_info(ELF64_R_TYPE(relocation->r_info));
        if (relocation->r_offset < record->offset + CODE_FIELD || info.formula >= FORMULA_GOT_RELAXABLE ||
            relocation->r_offset + info.size > record->offset + record->size ||
            ELF64_R_SYM(relocation->r_info) >= file->symbols.count)
            refuse(worker, file);
        record->relocation_count++;
    }
}

static void attach_to_code(ObjectFile *file, const ElfRelocation *first, FrameRecord *record) {
    if (first->r_offset != record->offset + CODE_FIELD)
        return;
    record->code = elf_symbol_section(&file->symbols, ELF64_R_SYM(first->r_info));
    InputSection *code = &file->sections[record->code];
    if (code->kind != SECTION_PLAIN) {
        record->code = 0;
        return;
    }
    record->code_offset = (uint32_t)(file->symbols.items[ELF64_R_SYM(first->r_info)].st_value + first->r_addend);
    record->next = code->detail;
    code->detail = file->frames.count + 1;
}

void eh_frame_split(Worker *worker, ObjectFile *file, InputSection *section) {
    if (file->eh_frame && !section->size) { // clang's crtbegin.o has an empty one that only holds a label
        section->kind = SECTION_PLAIN;
        section->alignment_log2 = 0;
        return;
    }
    if (file->eh_frame)
        file->eh_frame->kind = SECTION_PLAIN;
    file->eh_frame = section;
    section->alignment_log2 = 0; // zeros between two records would end the table
    section->size = 0;
    Str contents = frame_contents(file);
    ElfRelocations relocations = section_relocations(file, section);
    if (contents.length > INT32_MAX)
        refuse(worker, file);
    VEC_RESERVE(&worker->arena, &file->frames, relocations.count + 1);

    FrameRecord record = {0};
    uint32_t cie = 0;
    while (contents.length - record.offset >= CIE_FIELD && word_at(contents.data + record.offset + LENGTH_FIELD)) {
        uint64_t size = (uint64_t)word_at(contents.data + record.offset + LENGTH_FIELD) + CIE_FIELD;
        if (size < CODE_FIELD || size > contents.length - record.offset)
            refuse(worker, file);
        record.size = (uint32_t)size;
        take_relocations(worker, file, relocations, &record);
        uint32_t distance = word_at(contents.data + record.offset + CIE_FIELD);
        record.is_cie = !distance;
        if (!record.is_cie) {
            uint64_t cie_offset = (uint64_t)record.offset + CIE_FIELD - distance;
            if (!file->frames.count || file->frames.items[cie].offset != cie_offset)
                cie = find_cie(worker, file, cie_offset);
            record.cie = cie;
            if (record.relocation_count)
                attach_to_code(file, &relocations.items[record.first_relocation], &record);
        } else {
            VEC_PUSH(&worker->arena, &file->cies, file->frames.count);
        }
        VEC_PUSH(&worker->arena, &file->frames, record);
        record = (FrameRecord){.offset = record.offset + record.size,
                               .first_relocation = record.first_relocation + record.relocation_count};
    }
}

static void mark_records(Linker *linker, Worker *worker, ObjectFile *file) {
    (void)worker;
    uint32_t count = 0;
    VEC_EACH(record, &file->frames) {
        if (!record->code || !section_is_written(&file->sections[record->code]))
            continue;
        record->is_kept = file->frames.items[record->cie].is_kept = true;
        count++;
    }
    linker->frame_count += count;
}

static bool are_same_relocations(const Linker *linker, SharedCie a, SharedCie b) {
    ElfRelocations ours = eh_frame_relocations(a.file, a.record), theirs = eh_frame_relocations(b.file, b.record);
    for (size_t i = 0; i < ours.count; i++) {
        const ElfRelocation *one = &ours.items[i], *other = &theirs.items[i];
        uint32_t symbol = ELF64_R_SYM(one->r_info), other_symbol = ELF64_R_SYM(other->r_info);
        if (one->r_offset - a.record->offset != other->r_offset - b.record->offset ||
            one->r_addend != other->r_addend || ELF64_R_TYPE(one->r_info) != ELF64_R_TYPE(other->r_info) ||
            symbol < a.file->symbols.first_global || other_symbol < b.file->symbols.first_global ||
            object_global(linker, a.file, symbol) != object_global(linker, b.file, other_symbol))
            return false;
    }
    return true;
}

static bool are_same_cie(const Linker *linker, SharedCie a, SharedCie b) {
    return a.record->size == b.record->size && a.record->relocation_count == b.record->relocation_count &&
           !memcmp(frame_contents(a.file).data + a.record->offset, frame_contents(b.file).data + b.record->offset,
                   a.record->size) &&
           are_same_relocations(linker, a, b);
}

static void share_cie(Linker *linker, const ObjectFile *file, FrameRecord *record) {
    SharedCie cie = {file, record};
    for (uint32_t i = 0; i < MIN(linker->cies.count, MOST_CIES_COMPARED); i++) {
        if (are_same_cie(linker, linker->cies.items[i], cie)) {
            record->shared_cie = i;
            record->is_kept = false;
            return;
        }
    }
    record->shared_cie = linker->cies.count;
    VEC_PUSH(&linker->arena, &linker->cies, cie);
}

static void place_records(Linker *linker, Worker *worker, ObjectFile *file) {
    (void)linker, (void)worker;
    uint32_t size = 0;
    VEC_EACH(record, &file->frames) {
        record->output_offset = size;
        size += record->is_kept ? record->size : 0;
    }
    if (file->eh_frame)
        file->eh_frame->size = size;
}

void eh_frame_select(Linker *linker) {
    if (!link_output(linker, OUT_EH_FRAME)->members.count)
        return;
    link_for_each_object(linker, mark_records);
    VEC_EACH(file, &linker->objects)
        VEC_EACH(index, &(*file)->cies)
            if ((*file)->frames.items[*index].is_kept)
                share_cie(linker, *file, &(*file)->frames.items[*index]);
    link_for_each_object(linker, place_records);

    sections_add(linker, OUT_EH_FRAME, SECTION_ZEROS, sizeof(uint32_t), 1); // the end of the table
    link_output(linker, OUT_EH_FRAME)->header.sh_addralign = sizeof(uint64_t);
    if (linker->options->eh_frame_header)
        sections_add(linker, OUT_EH_FRAME_HEADER, SECTION_EH_FRAME_HEADER,
                     sizeof(IndexHeader) + linker->frame_count * sizeof(IndexEntry), alignof(IndexHeader));
}

static uint64_t record_address(const ObjectFile *file, const FrameRecord *record) {
    return file->eh_frame->address + record->output_offset;
}

void eh_frame_write(const Linker *linker, Worker *worker, const ObjectFile *file, char *out) {
    Str contents = frame_contents(file);
    VEC_EACH(record, &file->frames) {
        if (!record->is_kept)
            continue;
        char *copy = memcpy(out + record->output_offset, contents.data + record->offset, record->size);
        uint64_t address = record_address(file, record);
        if (!record->is_cie) {
            SharedCie cie = linker->cies.items[file->frames.items[record->cie].shared_cie];
            *(ElfWord *)(copy + CIE_FIELD) = (uint32_t)(address + CIE_FIELD - record_address(cie.file, cie.record));
        }
        Piece piece = {file, file->eh_frame, eh_frame_relocations(file, record), record->offset, address, copy};
        relocate_piece(linker, worker, &piece);
    }
}

void eh_frame_write_header(const Linker *linker, Worker *worker, const InputSection *section, char *out) {
    uint64_t base = section->address;
    Arena scratch = worker->arena;
    // The sign bit of the code's distance is flipped, so that it sorts as an unsigned number.
    const uint32_t sign = 1U << 31;
    uint64_t *keys = ARENA_ARRAY_UNSET(&scratch, uint64_t, linker->frame_count), *end = keys;
    VEC_EACH(item, &linker->objects) {
        const ObjectFile *file = *item;
        VEC_EACH(record, &file->frames) {
            if (!record->is_kept || record->is_cie)
                continue;
            uint64_t code = file->sections[record->code].address + record->code_offset - base + sign;
            if (code >> 32)
                diag_fatal(worker->diags, NO_LOC, "code lies more than 2 GB from .eh_frame_hdr, which cannot index it");
            *end++ = code << 32 | (uint32_t)(record_address(file, record) - base);
        }
    }
    uint32_t count = (uint32_t)(end - keys);
    sort_by_upper_half(keys, count, scratch);

    int32_t table = (int32_t)(link_output_address(linker, OUT_EH_FRAME) - (base + offsetof(IndexHeader, table)));
    IndexHeader header = {
        1, FROM_FIELD | ENCODED_SIGNED_4, ENCODED_UNSIGNED_4, FROM_HEADER | ENCODED_SIGNED_4, table, count};
    out = mempcpy(out, &header, sizeof header);
    for (uint32_t i = 0; i < count; i++)
        out = mempcpy(out, &(IndexEntry){(int32_t)(keys[i] >> 32 ^ sign), (int32_t)keys[i]}, sizeof(IndexEntry));
}
