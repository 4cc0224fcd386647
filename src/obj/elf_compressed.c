#include "obj/elf_compressed.h"

#include <libdeflate.h>
#include <zlib.h>
#include <zstd.h>

#include "obj/elf_foreign.h"

enum { BEST_ZLIB_RATIO = 1032, BEST_ZSTD_RATIO = 32768, QUICKEST_LEVEL = 1, FLUSH_SIZE = 16 };

const char *elf_packing(const ElfFile *file, uint32_t index, ElfPacking *packing) {
    static const char impossible[] = "is corrupt: a compressed section has an impossible size";
    const ElfSection *section = &file->sections[index];
    Str bytes = elf_section_contents(file, index);
    *packing = (ElfPacking){0, bytes.length, section->sh_addralign, bytes};
    size_t header_size = sizeof(uint32_t) + sizeof(uint64_t);
    if (section->sh_flags & SHF_COMPRESSED) {
        header_size = elf_record_size(file, ELF_COMPRESSION_HEADER);
        if (bytes.length < header_size)
            return impossible;
        size_t word = header_size / 3; // the type, the size and the alignment take as much room each
        packing->method = (uint32_t)elf_number(file, bytes.data, sizeof(uint32_t));
        packing->size = elf_number(file, bytes.data + word, word);
        packing->alignment = elf_number(file, bytes.data + 2 * word, word);
    } else if (str_starts_with(str_from(elf_section_name(file, index)), STR(".zdebug")) &&
               bytes.length >= header_size && str_starts_with(bytes, STR("ZLIB"))) {
        packing->method = ELFCOMPRESS_ZLIB;
        memcpy(&packing->size, bytes.data + sizeof(uint32_t), sizeof(uint64_t));
        packing->size = __builtin_bswap64(packing->size);
    } else {
        return NULL;
    }
    packing->bytes = (Str){bytes.data + header_size, bytes.length - header_size};
    if (packing->size / (packing->method == ELF_COMPRESS_ZSTD ? BEST_ZSTD_RATIO : BEST_ZLIB_RATIO) > bytes.length)
        return impossible;
    if (packing->method != ELFCOMPRESS_ZLIB && packing->method != ELF_COMPRESS_ZSTD)
        return "has a section that is compressed with neither zlib nor zstd";
    return NULL;
}

// libdeflate is much quicker than zlib, and this is most of a lookup in one of Debian's debug files.
static bool inflate_whole(Str in, char *out, size_t size) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_whole =
        inflater && libdeflate_zlib_decompress(inflater, in.data, in.length, out, size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole;
}

const char *elf_expand(const ElfPacking *packing, char *out) {
    Str in = packing->bytes;
    bool is_whole = packing->method == ELF_COMPRESS_ZSTD
                        ? ZSTD_decompress(out, packing->size, in.data, in.length) == packing->size
                        : inflate_whole(in, out, packing->size);
    return is_whole ? NULL : "is corrupt: a compressed section is damaged";
}

const char *elf_decompress(Pool *pool, ElfFile *file) {
    size_t end = file->image.length, size = end;
    bool has_any = false;
    ElfPacking packing;
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (!(file->sections[i].sh_flags & SHF_COMPRESSED))
            continue;
        const char *problem = elf_packing(file, i, &packing);
        if (problem)
            return problem;
        has_any = true;
        size += packing.size;
    }
    if (!has_any)
        return NULL;

    char *image = memcpy(pool_alloc(pool, size), file->image.data, end);
    ElfSection *sections = (ElfSection *)(image + ((const char *)file->sections - file->image.data));
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (!(file->sections[i].sh_flags & SHF_COMPRESSED))
            continue;
        elf_packing(file, i, &packing);
        const char *problem = elf_expand(&packing, image + end);
        if (problem)
            return problem;
        sections[i].sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        sections[i].sh_offset = end;
        sections[i].sh_size = packing.size;
        sections[i].sh_addralign = packing.alignment;
        end += packing.size;
    }
    return elf_open(file, (Str){image, size});
}

size_t elf_compressed_bound(size_t size) {
    return MAX(ZSTD_compressBound(size), compressBound(size)) + FLUSH_SIZE;
}

// A zstd section may hold several frames, but a zlib one only one stream: each piece ends on a byte, in the middle of
// it.
bool elf_compress_piece(uint32_t method, Str text, char *out, ElfCompressedPiece *piece) {
    size_t room = elf_compressed_bound(text.length);
    *piece = (ElfCompressedPiece){.bytes.data = out, .original_size = text.length};
    if (method == ELF_COMPRESS_ZSTD) {
        piece->bytes.length = ZSTD_compress(out, room, text.data, text.length, QUICKEST_LEVEL);
        return !ZSTD_isError(piece->bytes.length);
    }
    z_stream stream = {.next_in = (Bytef *)text.data,
                       .avail_in = (uInt)text.length,
                       .next_out = (Bytef *)out,
                       .avail_out = (uInt)room};
    if (deflateInit2(&stream, QUICKEST_LEVEL, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL - 1, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    bool is_done = deflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.avail_out;
    piece->bytes.length = stream.total_out;
    piece->checksum = (uint32_t)adler32(1, (const Bytef *)text.data, (uInt)text.length);
    deflateEnd(&stream);
    return is_done;
}

bool elf_compress_whole(uint32_t method, Str text, char *out, Str *stream) {
    *stream = (Str){out, elf_compressed_bound(text.length)};
    if (method != ELF_COMPRESS_ZSTD)
        return compress((Bytef *)out, &stream->length, (const Bytef *)text.data, text.length) == Z_OK;
    stream->length = ZSTD_compress(out, stream->length, text.data, text.length, ZSTD_CLEVEL_DEFAULT);
    return !ZSTD_isError(stream->length);
}

Str elf_join_pieces(Pool *pool, uint32_t method, uint64_t alignment, const ElfCompressedPiece *pieces, size_t count) {
    static const char zlib_header[] = {0x78, 0x01}, last_block[] = {0x03, 0x00};
    Elf64_Chdr header = {.ch_type = method, .ch_addralign = alignment};
    uLong checksum = 1;
    size_t size = sizeof header + sizeof zlib_header + sizeof last_block + sizeof(uint32_t);
    for (size_t i = 0; i < count; i++) {
        header.ch_size += pieces[i].original_size;
        size += pieces[i].bytes.length;
        checksum = adler32_combine(checksum, pieces[i].checksum, (z_off_t)pieces[i].original_size);
    }
    char *start = pool_alloc(pool, size), *end = mempcpy(start, &header, sizeof header);
    if (method == ELFCOMPRESS_ZLIB)
        end = mempcpy(end, zlib_header, sizeof zlib_header);
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, pieces[i].bytes.data, pieces[i].bytes.length);
    if (method == ELFCOMPRESS_ZLIB) {
        uint32_t big_endian = __builtin_bswap32((uint32_t)checksum);
        end = mempcpy(mempcpy(end, last_block, sizeof last_block), &big_endian, sizeof big_endian);
    }
    return (Str){start, (size_t)(end - start)};
}
