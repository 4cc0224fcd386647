#include "obj/elf_foreign.h"

enum { MOST_FIELDS = 14 };

typedef struct {
    uint8_t offset_32, size_32, offset_64, size_64;
    enum __attribute__((packed)) { PLAIN, SIGNED, SYMBOL_AND_TYPE } kind;
} Field;

typedef struct {
    uint8_t size_32, size_64, converted_size;
    Field fields[MOST_FIELDS]; // those after the last have no size
} Layout;

#define PLACE(type, member) offsetof(type, member), sizeof(((type *)0)->member)
#define SPECIAL(type, member, kind) \
    { PLACE(Elf32_##type, member), PLACE(Elf64_##type, member), kind }
#define F(type, member) SPECIAL(type, member, PLAIN)
#define SIZES(type) sizeof(Elf32_##type), sizeof(Elf64_##type), sizeof(Elf64_##type)
#define SCALAR(type)                                                    \
    {                                                                   \
        SIZES(type), {                                                  \
            { 0, sizeof(Elf32_##type), 0, sizeof(Elf64_##type), PLAIN } \
        }                                                               \
    }

// clang-format off
static const Layout layouts[] = {
    [ELF_HEADER] = {SIZES(Ehdr), {F(Ehdr, e_type), F(Ehdr, e_machine), F(Ehdr, e_version), F(Ehdr, e_entry),
                                  F(Ehdr, e_phoff), F(Ehdr, e_shoff), F(Ehdr, e_flags), F(Ehdr, e_ehsize),
                                  F(Ehdr, e_phentsize), F(Ehdr, e_phnum), F(Ehdr, e_shentsize), F(Ehdr, e_shnum),
                                  F(Ehdr, e_shstrndx)}},
    [ELF_SECTION] = {SIZES(Shdr), {F(Shdr, sh_name), F(Shdr, sh_type), F(Shdr, sh_flags), F(Shdr, sh_addr),
                                   F(Shdr, sh_offset), F(Shdr, sh_size), F(Shdr, sh_link), F(Shdr, sh_info),
                                   F(Shdr, sh_addralign), F(Shdr, sh_entsize)}},
    [ELF_SEGMENT] = {SIZES(Phdr), {F(Phdr, p_type), F(Phdr, p_flags), F(Phdr, p_offset), F(Phdr, p_vaddr),
                                   F(Phdr, p_paddr), F(Phdr, p_filesz), F(Phdr, p_memsz), F(Phdr, p_align)}},
    [ELF_SYMBOL] = {SIZES(Sym), {F(Sym, st_name), F(Sym, st_info), F(Sym, st_other), F(Sym, st_shndx),
                                 F(Sym, st_value), F(Sym, st_size)}},
    [ELF_REL] = {sizeof(Elf32_Rel), sizeof(Elf64_Rel), sizeof(Elf64_Rela),
                 {F(Rel, r_offset), SPECIAL(Rel, r_info, SYMBOL_AND_TYPE)}},
    [ELF_RELA] = {SIZES(Rela), {F(Rela, r_offset), SPECIAL(Rela, r_info, SYMBOL_AND_TYPE),
                                SPECIAL(Rela, r_addend, SIGNED)}},
    [ELF_DYNAMIC_ENTRY] = {SIZES(Dyn), {F(Dyn, d_tag), F(Dyn, d_un)}},
    [ELF_COMPRESSION_HEADER] = {SIZES(Chdr), {F(Chdr, ch_type), F(Chdr, ch_size), F(Chdr, ch_addralign)}},
    [ELF_HALF] = SCALAR(Half),
    [ELF_WORD] = SCALAR(Word),
    [ELF_ADDRESS] = SCALAR(Addr),
};
// clang-format on

uint64_t elf_number(const ElfFile *file, const char *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return elf_is_big_endian(file) && size ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

size_t elf_record_size(const ElfFile *file, ElfRecord record) {
    return elf_is_32_bit(file) ? layouts[record].size_32 : layouts[record].size_64;
}

static uint64_t read_field(const ElfFile *file, const Field *field, const char *record) {
    if (!elf_is_32_bit(file))
        return elf_number(file, record + field->offset_64, field->size_64);
    uint64_t value = elf_number(file, record + field->offset_32, field->size_32);
    return field->kind == SIGNED            ? (uint64_t)(int32_t)value
           : field->kind == SYMBOL_AND_TYPE ? ELF64_R_INFO(ELF32_R_SYM(value), ELF32_R_TYPE(value))
                                            : value;
}

const void *elf_records(Arena *arena, const ElfFile *file, ElfRecord record, Str bytes, size_t *count) {
    const Layout *layout = &layouts[record];
    size_t size = elf_record_size(file, record), whole = bytes.length / size;
    if (count)
        *count = whole;
    if (!whole || (size == layout->converted_size && !elf_is_big_endian(file)))
        return bytes.data;
    char *converted = ARENA_ARRAY(arena, char, whole * layout->converted_size);
    for (size_t i = 0; i < whole; i++) {
        for (const Field *field = layout->fields; field->size_64; field++) {
            uint64_t value = read_field(file, field, bytes.data + i * size);
            memcpy(converted + i * layout->converted_size + field->offset_64, &value, field->size_64);
        }
    }
    if (record == ELF_HEADER)
        memcpy(converted, bytes.data, EI_NIDENT);
    return converted;
}

Str elf_pack_records(Arena *arena, const ElfFile *file, ElfRecord record, const void *items, size_t count) {
    assert(!elf_is_big_endian(file));
    const Layout *layout = &layouts[record];
    size_t size = elf_record_size(file, record);
    if (!count || size == layout->converted_size)
        return (Str){items, count * size};
    char *packed = ARENA_ARRAY(arena, char, count *size);
    bool is_narrow = elf_is_32_bit(file);
    for (size_t i = 0; i < count; i++) {
        for (const Field *field = layout->fields; field->size_64; field++) {
            uint64_t value = 0;
            memcpy(&value, (const char *)items + i * layout->converted_size + field->offset_64, field->size_64);
            if (is_narrow && field->kind == SYMBOL_AND_TYPE)
                value = ELF32_R_INFO(ELF64_R_SYM(value), ELF64_R_TYPE(value));
            memcpy(packed + i * size + (is_narrow ? field->offset_32 : field->offset_64), &value,
                   is_narrow ? field->size_32 : field->size_64);
        }
    }
    if (record == ELF_HEADER)
        memcpy(packed, items, EI_NIDENT);
    return (Str){packed, count * size};
}
