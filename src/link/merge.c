#include "link/merge.h"

#include "base/hash.h"
#include "link/object_file.h"
#include "link/sections.h"
#include "link/workers.h"

enum { PREFETCH_DISTANCE = 8 };

// What sources must agree in to share a pool.
typedef struct {
    uint32_t entry_size;
    uint16_t output;
    uint8_t alignment_log2;
    bool holds_strings;
} PoolKey;

void merge_add_source(Linker *linker, ObjectFile *file, InputSection *section) {
    const ElfSection *header = section_header(file, section);
    PoolKey key = {(uint32_t)header->sh_entsize, section->output, section->alignment_log2,
                   header->sh_flags & SHF_STRINGS};
    uint32_t number = map_get(&linker->merge_pools_by_key, (Str){(const char *)&key, sizeof key});
    if (!number) {
        InputSection *home = sections_add(linker, key.output, SECTION_MERGE_POOL, 0, (uint64_t)1 << key.alignment_log2);
        home->detail = linker->merge_pools.count;
        VEC_PUSH(&linker->arena, &linker->merge_pools,
                 (MergePool){.section = home, .entry_size = key.entry_size, .holds_strings = key.holds_strings});
        Str lasting_key = {arena_copy(&linker->arena, &key, sizeof key), sizeof key};
        number = *map_slot(&linker->arena, &linker->merge_pools_by_key, lasting_key) = linker->merge_pools.count;
    }
    MergePool *pool = &linker->merge_pools.items[number - 1];
    VEC_PUSH(&linker->arena, &pool->sources, section);
    section->detail = file->merged.count;
    VEC_PUSH(&linker->arena, &file->merged,
             (MergedSection){.pool = pool->section, .index = section_index(file, section)});
}

static bool is_zero(const char *bytes, size_t size) {
    return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

static ALWAYS_INLINE uint32_t piece_size(const MergePool *pool, const char *start, const char *end) {
    if (!pool->holds_strings)
        return (uint32_t)pool->entry_size;
    const char *last = start;
    if (pool->entry_size == 1 && (last = memchr(start, '\0', (size_t)(end - start))))
        return (uint32_t)(last + 1 - start);
    while (last && last + pool->entry_size < end && !is_zero(last, pool->entry_size))
        last += pool->entry_size;
    return (uint32_t)((last ? last + pool->entry_size : end) - start);
}

// Eight bytes at a time: a byte's top bit stays clear only if the byte is zero.
static uint32_t count_zeros(Str bytes) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f, ones = 0x0101010101010101;
    uint32_t count = 0;
    size_t i = 0;
    for (; i + sizeof(uint64_t) <= bytes.length; i += sizeof(uint64_t)) {
        uint64_t word = *(const ElfXword *)(bytes.data + i);
        count += (uint32_t)((~(((word & low_bits) + low_bits) | word) >> 7 & ones) * ones >> 56);
    }
    for (; i < bytes.length; i++)
        count += !bytes.data[i];
    return count;
}

static uint32_t count_pieces(const MergePool *pool, Str contents) {
    if (pool->holds_strings && pool->entry_size == 1)
        return count_zeros(contents) + (contents.data[contents.length - 1] != '\0');
    uint32_t count = 0;
    for (const char *at = contents.data, *end = at + contents.length; at < end; at += piece_size(pool, at, end))
        count++;
    return count;
}

static void split(Worker *worker, const MergePool *pool, Str contents, MergedSection *merged) {
    uint32_t count = merged->piece_count = count_pieces(pool, contents), shortcut = 0, start = 0;
    merged->starts = ARENA_ARRAY_UNSET(&worker->arena, uint32_t, count + 1);
    merged->offsets = ARENA_ARRAY_UNSET(&worker->arena, uint32_t, count);
    merged->shortcuts = ARENA_ARRAY_UNSET(&worker->arena, uint32_t, (contents.length >> MERGE_SHORTCUT_LOG2) + 1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = piece_size(pool, contents.data + start, contents.data + contents.length);
        merged->starts[i] = start;
        merged->offsets[i] = (uint32_t)hash_text((Str){contents.data + start, size});
        for (start += size; shortcut << MERGE_SHORTCUT_LOG2 < start; shortcut++)
            merged->shortcuts[shortcut] = i;
    }
    merged->starts[count] = start;
}

static void split_sources(Linker *linker, Worker *worker, ObjectFile *file) {
    VEC_EACH(merged, &file->merged)
        split(worker, &linker->merge_pools.items[merged->pool->detail], elf_section_contents(&file->elf, merged->index),
              merged);
}

typedef struct {
    uint32_t hash, number; // 1 + an index into the pool's pieces, or 0
} Bucket;

typedef struct {
    Bucket *buckets;
    size_t mask;
    uint64_t size;
} PieceTable;

static uint32_t place_piece(MergePool *pool, PieceTable *table, Str bytes, uint32_t hash) {
    for (size_t i = hash;; i++) {
        Bucket *bucket = &table->buckets[i & table->mask];
        if (!bucket->number) {
            uint64_t offset = align_up(table->size, (uint64_t)1 << pool->section->alignment_log2);
            table->size = offset + bytes.length;
            pool->pieces.items[pool->pieces.count++] =
                (MergePiece){bytes.data, (uint32_t)bytes.length, (uint32_t)offset};
            *bucket = (Bucket){hash, pool->pieces.count};
            return (uint32_t)offset;
        }
        const MergePiece *piece = &pool->pieces.items[bucket->number - 1];
        if (bucket->hash == hash && str_equal((Str){piece->data, piece->size}, bytes))
            return piece->offset;
    }
}

static void fill_pool(Linker *linker, Worker *worker, size_t index, void *context) {
    (void)context;
    MergePool *pool = &linker->merge_pools.items[index];
    size_t total = 0, bucket_count = 4;
    VEC_EACH(source, &pool->sources)
        total += linker->objects.items[(*source)->file]->merged.items[(*source)->detail].piece_count;
    while (bucket_count < total + total / 4 + 1)
        bucket_count *= 2;
    VEC_RESERVE(&worker->arena, &pool->pieces, total);
    Arena scratch = worker->arena;
    PieceTable table = {ARENA_ARRAY(&scratch, Bucket, bucket_count), bucket_count - 1, 0};

    VEC_EACH(source, &pool->sources) {
        const ObjectFile *file = linker->objects.items[(*source)->file];
        const MergedSection *merged = &file->merged.items[(*source)->detail];
        const char *contents = elf_section_contents(&file->elf, merged->index).data;
        for (uint32_t i = 0; i < merged->piece_count; i++) {
            if (i + PREFETCH_DISTANCE < merged->piece_count)
                __builtin_prefetch(&table.buckets[merged->offsets[i + PREFETCH_DISTANCE] & table.mask]);
            Str bytes = {contents + merged->starts[i], merged->starts[i + 1] - merged->starts[i]};
            merged->offsets[i] = place_piece(pool, &table, bytes, merged->offsets[i]);
        }
    }
    if (table.size > UINT32_MAX)
        diag_fatal(worker->diags, NO_LOC, "section '%.*s' would have more than 4 GB of distinct strings",
                   STR_ARGS(link_output(linker, pool->section->output)->name));
    pool->section->size = table.size;
}

void merge_fill_pools(Linker *linker) {
    link_for_each_object(linker, split_sources);
    link_for_each(linker, linker->merge_pools.count, fill_pool, NULL);
    VEC_EACH(pool, &linker->merge_pools) {
        OutputSection *output = link_output(linker, pool->section->output);
        if (output->members.count > 1 || output->header.sh_flags)
            continue;
        output->header.sh_flags = SHF_MERGE | (pool->holds_strings ? SHF_STRINGS : 0);
        output->header.sh_entsize = pool->entry_size;
    }
}

void merge_write_pool(const Linker *linker, const InputSection *section, char *out) {
    uint32_t end = 0;
    VEC_EACH(piece, &linker->merge_pools.items[section->detail].pieces) {
        if (piece->offset != end)
            memset(out + end, 0, piece->offset - end);
        memcpy(out + piece->offset, piece->data, piece->size);
        end = piece->offset + piece->size;
    }
}
