#include "link/late_sections.h"

#include "link/emitted_relocations.h"
#include "link/gdb_index.h"
#include "link/layout.h"
#include "link/sections.h"
#include "link/workers.h"
#include "link/write.h"
#include "obj/elf_compressed.h"

enum { PIECE_SIZE = 1 << 20 };

typedef struct {
    uint32_t method;
    Str text;
    ElfCompressedPiece *pieces;
} Compression;

void late_sections_allocate(Linker *linker) {
    if (linker->options->emits_relocations)
        emitted_relocations_allocate(linker);
    if (linker->options->gdb_index)
        gdb_index_allocate(linker);
}

uint32_t late_sections_add(Linker *linker, const char *name, Elf64_Shdr header, uint64_t alignment) {
    uint16_t output = sections_add_output(linker, str_from(name), header);
    sections_add(linker, output, SECTION_ZEROS, 0, alignment);
    return output;
}

// The old members keep their offsets, which other sections still refer to.
void late_sections_replace(Linker *linker, OutputSection *output, Str contents) {
    output->members.count = 0;
    sections_add_bytes(linker, (uint32_t)(output - linker->outputs.items), contents, 1);
    output->header.sh_size = contents.length;
}

static void compress_piece(Linker *linker, Worker *worker, size_t index, void *context) {
    (void)linker;
    const Compression *job = context;
    Str text = {job->text.data + index * PIECE_SIZE, MIN(job->text.length - index * PIECE_SIZE, PIECE_SIZE)};
    if (!elf_compress_piece(job->method, text, arena_alloc(&worker->arena, elf_compressed_bound(text.length)),
                            &job->pieces[index]))
        diag_fatal(worker->diags, NO_LOC, "out of memory while compressing a debug section");
}

static void compress(Linker *linker, OutputSection *output) {
    Compression job = {linker->options->debug_compression == COMPRESS_ZSTD ? ELF_COMPRESS_ZSTD : ELFCOMPRESS_ZLIB,
                       write_to_memory(linker, output), NULL};
    size_t count = (job.text.length + PIECE_SIZE - 1) / PIECE_SIZE;
    job.pieces = ARENA_ARRAY(&linker->arena, ElfCompressedPiece, count);
    link_for_each(linker, count, compress_piece, &job);
    late_sections_replace(linker, output,
                          elf_join_pieces(linker->pool, job.method, output->header.sh_addralign, job.pieces, count));
    output->header.sh_flags |= SHF_COMPRESSED;
    output->header.sh_addralign = alignof(Elf64_Chdr);
}

void late_sections_finish(Linker *linker) {
    if (linker->options->emits_relocations)
        emitted_relocations_fill(linker);
    if (linker->gdb_index_output)
        gdb_index_fill(linker);
    uint64_t start = 0;
    VEC_EACH(item, &linker->layout) {
        OutputSection *output = *item;
        if (output->header.sh_flags & SHF_ALLOC)
            continue;
        start = start ? start : output->header.sh_offset;
        if (linker->options->debug_compression && output->header.sh_type == SHT_PROGBITS &&
            str_starts_with(output->name, STR(".debug")))
            compress(linker, output);
    }
    layout_place_unloaded(linker, start);
}
