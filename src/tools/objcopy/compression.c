// Compresses and expands the debugging sections, side by side.
#include "obj/elf_compressed.h"
#include "tools/objcopy/model.h"

// A section of one piece is compressed as by GNU's tools, to the same bytes. That is four times slower than the
// linker's way, which the pieces of a larger one take.
enum { PIECE_SIZE = 256 << 10, WORTH_THREADS = 16 << 10 };

typedef struct {
    Section *section;
    ElfPacking packing;
    char *expanded;
    const char *problem;
} Expansion;

typedef struct {
    uint32_t method;
    Str text;
    char *out;
    bool is_whole;
    ElfCompressedPiece *result;
    bool is_done;
} Piece;

typedef struct {
    Section *section;
    ElfCompressedPiece *pieces;
    size_t count;
} Compression;

static bool is_candidate(const Section *section) {
    Str name = str_from(section->name);
    return !section->is_removed && section->contents && section_contents(section).length &&
           !(section->header.sh_flags & SHF_ALLOC) &&
           (str_starts_with(name, STR(".debug_")) || str_starts_with(name, STR(".zdebug_")));
}

// ---- Expanding

static void expand(void *expansions, size_t index, unsigned worker) {
    (void)worker;
    Expansion *expansion = (Expansion *)expansions + index;
    expansion->problem = elf_expand(&expansion->packing, expansion->expanded);
}

static void expand_all_but(Model *model, uint32_t method) {
    VEC(Expansion) expansions = {0};
    uint64_t total = 0;
    for (uint32_t i = 1; i < model->input.section_count; i++) {
        Section *section = model_section(model, i);
        if (!is_candidate(section) || section->contents != elf_section_contents(&model->input, i).data)
            continue;
        ElfPacking packing;
        const char *problem = elf_packing(&model->input, i, &packing);
        if (problem)
            model_fail(model, "%s", problem);
        if (!packing.method || (packing.method == method && section->header.sh_flags & SHF_COMPRESSED))
            continue;
        VEC_PUSH(model->arena, &expansions,
                 (Expansion){section, packing, arena_alloc(model->arena, packing.size), NULL});
        total += packing.size;
    }
    parallel_for(total >= WORTH_THREADS ? model->threads : NULL, expansions.count, expand, expansions.items);
    VEC_EACH(expansion, &expansions) {
        if (expansion->problem)
            model_fail(model, "%s", expansion->problem);
        Section *section = expansion->section;
        section->contents = expansion->expanded;
        section->header.sh_size = expansion->packing.size;
        section->header.sh_addralign = MAX(expansion->packing.alignment & -expansion->packing.alignment, 1);
        section->header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        if (section->name[1] == 'z')
            section->name = arena_concat(model->arena, ".", section->name + strlen(".z"));
    }
}

// ---- Compressing

static void compress_piece(void *pieces, size_t index, unsigned worker) {
    (void)worker;
    Piece *piece = (Piece *)pieces + index;
    if (piece->is_whole)
        piece->is_done = elf_compress_whole(piece->method, piece->text, piece->out, &piece->result->bytes);
    else
        piece->is_done = elf_compress_piece(piece->method, piece->text, piece->out, piece->result);
}

// Unless the section would grow.
static void adopt(Model *model, uint32_t method, const Compression *compression) {
    Section *section = compression->section;
    Elf64_Chdr header = {method, 0, section->header.sh_size, section->header.sh_addralign};
    Str stream = compression->pieces->bytes;
    if (compression->count > 1) {
        stream = elf_join_pieces(model->arena->pool, method, 1, compression->pieces, compression->count);
        stream = (Str){stream.data + sizeof header, stream.length - sizeof header};
    }
    Str packed = elf_pack_records(model->arena, &model->output, ELF_COMPRESSION_HEADER, &header, 1);
    if (packed.length + stream.length >= header.ch_size)
        return;
    section->contents = memcpy((char *)stream.data - packed.length, packed.data, packed.length);
    section->header.sh_size = packed.length + stream.length;
    section->header.sh_flags |= SHF_COMPRESSED;
    section->header.sh_addralign = elf_record_size(&model->output, ELF_ADDRESS);
}

static void compress_all(Model *model, uint32_t method) {
    VEC(Compression) compressions = {0};
    VEC(Piece) pieces = {0};
    uint64_t total = 0;
    VEC_EACH(index, &model->section_order) {
        Section *section = model_section(model, *index);
        if (!is_candidate(section) || section->header.sh_flags & SHF_COMPRESSED)
            continue;
        size_t size = section->header.sh_size, count = (size + PIECE_SIZE - 1) / PIECE_SIZE;
        ElfCompressedPiece *results = ARENA_ARRAY(model->arena, ElfCompressedPiece, count);
        VEC_PUSH(model->arena, &compressions, (Compression){section, results, count});
        for (size_t i = 0; i < count; i++) {
            Str text = {section->contents + i * PIECE_SIZE, MIN(size - i * PIECE_SIZE, PIECE_SIZE)};
            char *room = arena_alloc(model->arena, sizeof(Elf64_Chdr) + elf_compressed_bound(text.length));
            VEC_PUSH(model->arena, &pieces,
                     (Piece){method, text, room + sizeof(Elf64_Chdr), count == 1, &results[i], false});
        }
        total += size;
    }
    parallel_for(total >= WORTH_THREADS ? model->threads : NULL, pieces.count, compress_piece, pieces.items);
    VEC_EACH(piece, &pieces)
        if (!piece->is_done)
            diag_out_of_memory(model->arena->pool->diags);
    VEC_EACH(compression, &compressions)
        adopt(model, method, compression);
}

void compression_apply(Model *model) {
    const Request *request = model->request;
    if (request->compression == COMPRESSION_STAYS)
        return;
    uint32_t method = request->compression == COMPRESSION_ZLIB   ? ELFCOMPRESS_ZLIB
                      : request->compression == COMPRESSION_ZSTD ? ELF_COMPRESS_ZSTD
                                                                 : 0;
    expand_all_but(model, method);
    if (method)
        compress_all(model, method);
}
