#include "obj/elf_compressed.h"

#include <zlib.h>
#include <zstd.h>

typedef Elf64_Chdr ElfCompression UNALIGNED;

enum { BEST_ZLIB_RATIO = 1032, BEST_ZSTD_RATIO = 32768, QUICKEST_LEVEL = 1, FLUSH_SIZE = 16 };

static const ElfCompression *compression_of(const ElfFile *file, uint32_t index) {
    return file->sections[index].sh_flags & SHF_COMPRESSED
               ? (const ElfCompression *)elf_section_contents(file, index).data
               : NULL;
}

static bool expand(const ElfCompression *header, size_t packed_size, char *out) {
    if (header->ch_type == ELF_COMPRESS_ZSTD)
        return ZSTD_decompress(out, header->ch_size, header + 1, packed_size) == header->ch_size;
    uLongf length = header->ch_size;
    return uncompress((Bytef *)out, &length, (const Bytef *)(header + 1), packed_size) == Z_OK &&
           length == header->ch_size;
}

const char *elf_decompress(Pool *pool, ElfFile *file) {
    size_t end = file->image.length, size = end;
    bool has_any = false;
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfCompression *header = compression_of(file, i);
        if (!header)
            continue;
        size_t length = elf_section_contents(file, i).length;
        if (length < sizeof *header ||
            header->ch_size / (header->ch_type == ELF_COMPRESS_ZSTD ? BEST_ZSTD_RATIO : BEST_ZLIB_RATIO) > length)
            return "is corrupt: a compressed section has an impossible size";
        if (header->ch_type != ELFCOMPRESS_ZLIB && header->ch_type != ELF_COMPRESS_ZSTD)
            return "has a section that is compressed with neither zlib nor zstd";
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
        size_t length = header->ch_size;
        if (!expand(header, file->sections[i].sh_size - sizeof *header, image + end))
            return "is corrupt: a compressed section is damaged";
        sections[i].sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        sections[i].sh_offset = end;
        sections[i].sh_size = length;
        sections[i].sh_addralign = header->ch_addralign;
        end += length;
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
