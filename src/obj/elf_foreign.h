// obj/elf_foreign.h: ELF files of either class and byte order, seen as 64-bit little-endian ones.
//
// The tables of a native file are used in place, and those of any other are converted. The contents of sections stay as
// they are, and so do the sizes and offsets that describe them.
#pragma once

#include "obj/elf_reader.h"

typedef enum {
    ELF_HEADER,
    ELF_SECTION,
    ELF_SEGMENT,
    ELF_SYMBOL,
    ELF_REL, // becomes an ElfRelocation with no addend
    ELF_RELA,
    ELF_DYNAMIC_ENTRY,
    ELF_COMPRESSION_HEADER,
    ELF_HALF,
    ELF_WORD,
    ELF_ADDRESS,
} ElfRecord;

static inline bool elf_is_32_bit(const ElfFile *file) {
    return file->image.data[EI_CLASS] == ELFCLASS32;
}

static inline bool elf_is_big_endian(const ElfFile *file) {
    return file->image.data[EI_DATA] == ELFDATA2MSB;
}

// An unsigned number of up to 8 bytes, in the file's order.
uint64_t elf_number(const ElfFile *file, const char *bytes, size_t size);
// As it lies in the file.
size_t elf_record_size(const ElfFile *file, ElfRecord record);
// The whole records in `bytes`, as an array of the 64-bit structure. `count` may be NULL.
const void *elf_records(Arena *arena, const ElfFile *file, ElfRecord record, Str bytes, size_t *count);
// The reverse, for a little-endian file: `count` 64-bit structures as they lie in it. Those of a native one are not
// copied.
Str elf_pack_records(Arena *arena, const ElfFile *file, ElfRecord record, const void *items, size_t count);
