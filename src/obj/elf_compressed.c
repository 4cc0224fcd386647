#include "obj/elf_compressed.h"

#include <zlib.h>

typedef Elf64_Chdr ElfCompression UNALIGNED;

enum { BEST_RATIO = 1032 }; // of DEFLATE

static const ElfCompression *compression_of(const ElfFile *file, uint32_t index) {
    return file->sections[index].sh_flags & SHF_COMPRESSED
               ? (const ElfCompression *)elf_section_contents(file, index).data
               : NULL;
}

const char *elf_decompress(Pool *pool, ElfFile *file) {
    size_t end = file->image.length, size = end;
    bool has_any = false;
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfCompression *header = compression_of(file, i);
        if (!header)
            continue;
        size_t length = elf_section_contents(file, i).length;
        if (length < sizeof *header || header->ch_size / BEST_RATIO > length)
            return "is corrupt: a compressed section has an impossible size";
        if (header->ch_type != ELFCOMPRESS_ZLIB)
            return "has a section that is not compressed with zlib, the only method that is supported";
        has_any = true;
        size += header->ch_size;
    }
    if (!has_any)
        return NULL;

    char *image = memcpy(pool_alloc(pool, size), file->image.data, end);
    ElfSection *sections = (ElfSection *)(image + ((const char *)file->sections - file->image.data));
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfCompression *header = compression_of(file, i);
        if (!header)
            continue;
        uLongf length = header->ch_size;
        uLong packed = file->sections[i].sh_size - sizeof *header;
        if (uncompress((Bytef *)image + end, &length, (const Bytef *)(header + 1), packed) != Z_OK ||
            length != header->ch_size)
            return "is corrupt: a compressed section is damaged";
        sections[i].sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        sections[i].sh_offset = end;
        sections[i].sh_size = length;
        sections[i].sh_addralign = header->ch_addralign;
        end += length;
    }
    return elf_open(file, (Str){image, size});
}
