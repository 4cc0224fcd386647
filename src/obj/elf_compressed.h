// obj/elf_compressed.h: sections that are compressed with zlib or zstd, as by gcc -gz.
#pragma once

#include "base/arena.h"
#include "obj/elf_reader.h"

enum { ELF_COMPRESS_ZSTD = 2 }; // older C libraries lack the name

typedef struct {
    uint32_t method;          // 0 if the section is not compressed
    uint64_t size, alignment; // once it is expanded
    Str bytes;                // without their header
} ElfPacking;

// Of any file, and also of an older `.zdebug_` section. These two fail as elf_reader.h describes.
const char *elf_packing(const ElfFile *file, uint32_t index, ElfPacking *packing);
const char *elf_expand(const ElfPacking *packing, char *out);

// If a section is compressed, reopens `file` on a copy in which none is.
const char *elf_decompress(Pool *pool, ElfFile *file);

// A section is compressed in pieces of less than 2 GB, which need nothing of one another.
typedef struct {
    Str bytes;
    size_t original_size;
    uint32_t checksum;
} ElfCompressedPiece;

// The room that `out` must have.
size_t elf_compressed_bound(size_t size);
// False if memory ran out.
bool elf_compress_piece(uint32_t method, Str text, char *out, ElfCompressedPiece *piece);
// The same for all of a section, with no header, as tightly as the libraries do by default.
bool elf_compress_whole(uint32_t method, Str text, char *out, Str *stream);
// The contents of the section, with their header.
Str elf_join_pieces(Pool *pool, uint32_t method, uint64_t alignment, const ElfCompressedPiece *pieces, size_t count);
