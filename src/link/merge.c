// Threads find the equal pieces through one table without locks, where whichever comes first stands for them all.
// The places are then given out in the order of the inputs, so the timing leaves no trace.
#include "link/merge.h"

#include "base/hash.h"
#include "link/merge_tails.h"
#include "link/object_file.h"
#include "link/prefetch.h"
#include "link/sections.h"
#include "link/workers.h"

enum { PREFETCH_DISTANCE = 16, PIECES_PER_BATCH = 64, TEXT_AHEAD = 2048 };
#define UNPLACED UINT32_MAX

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

static MergePool *pool_of(const Linker *linker, const MergedSection *merged) {
    return &linker->merge_pools.items[merged->pool->detail];
}

static MergedSection *merged_of(const Linker *linker, const InputSection *source) {
    return &linker->objects.items[source->file]->merged.items[source->detail];
}

// ---- Cutting

static bool is_zero(const char *bytes, size_t size) {
    return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

// A bit for each zero among MERGE_BLOCK bytes. The sum carries into the top bit of every other byte.
static uint32_t find_zeros(const char *bytes) {
    prefetch(bytes + TEXT_AHEAD);
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f, gather_top_bits = 0x0002040810204081;
    uint32_t zeros = 0;
    for (unsigned i = 0; i < MERGE_BLOCK; i += sizeof(uint64_t)) {
        uint64_t word = *(const ElfXword *)(bytes + i);
        zeros |= (uint32_t)(~(((word & low_bits) + low_bits) | word | low_bits) * gather_top_bits >> 56) << i;
    }
    return zeros;
}

static void mark_end(MergeBlock *blocks, size_t last) {
    blocks[last / MERGE_BLOCK].ends |= 1U << last % MERGE_BLOCK;
}

static void cut(Worker *worker, const MergePool *pool, Str contents, MergedSection *merged) {
    size_t block_count = (contents.length + MERGE_BLOCK - 1) / MERGE_BLOCK, done = 0;
    MergeBlock *blocks = merged->blocks = ARENA_ARRAY(&worker->arena, MergeBlock, block_count);
    if (pool->holds_strings && pool->entry_size == 1)
        for (; done + MERGE_BLOCK <= contents.length; done += MERGE_BLOCK)
            blocks[done / MERGE_BLOCK].ends = find_zeros(contents.data + done);
    for (; done < contents.length; done += pool->entry_size)
        if (!pool->holds_strings || is_zero(contents.data + done, pool->entry_size))
            mark_end(blocks, done + pool->entry_size - 1);
    mark_end(blocks, contents.length - 1);
    for (size_t i = 0; i < block_count; i++) {
        blocks[i].earlier_ends = merged->piece_count;
        merged->piece_count += merge_count_bits(blocks[i].ends);
    }
    merged->shifts = ARENA_ARRAY_UNSET(&worker->arena, uint32_t, merged->piece_count);
}

static void cut_sources(Linker *linker, Worker *worker, ObjectFile *file) {
    VEC_EACH(merged, &file->merged)
        cut(worker, pool_of(linker, merged), elf_section_contents(&file->elf, merged->index), merged);
}

// ---- Finding equal pieces

// Room that stays unused is never touched, so it costs nothing.
static void make_table(Linker *linker, MergePool *pool) {
    size_t total = 0, bucket_count = 4;
    VEC_EACH(source, &pool->sources)
        total += merged_of(linker, *source)->piece_count;
    if (total >= UINT32_MAX)
        diag_fatal(linker->diags, NO_LOC, "section '%.*s' would merge more than four billion strings",
                   STR_ARGS(link_output(linker, pool->section->output)->name));
    while (bucket_count < total + total / 4 + 1)
        bucket_count *= 2;
    pool->buckets = pool_alloc(linker->pool, bucket_count * sizeof *pool->buckets);
    pool->bucket_mask = bucket_count - 1;
    pool->pieces = pool_alloc(linker->pool, total * sizeof *pool->pieces);
}

// Entries of MergePool.pieces that one thread may fill.
typedef struct {
    uint32_t next, end;
} Claim;

// `left` counts this piece and those that follow it in its section, which bounds what is worth claiming.
static ALWAYS_INLINE uint32_t intern_piece(MergePool *pool, Claim *claim, uint32_t left, Str bytes, uint32_t hash) {
    for (size_t i = hash;; i++) {
        _Atomic uint64_t *bucket = &pool->buckets[i & pool->bucket_mask];
        uint64_t found = atomic_load_explicit(bucket, memory_order_acquire);
        if (!found) {
            if (claim->next == claim->end) {
                uint32_t count = MIN(left, PIECES_PER_BATCH);
                claim->next = atomic_fetch_add(&pool->piece_count, count);
                claim->end = claim->next + count;
            }
            pool->pieces[claim->next] = (MergePiece){bytes.data, (uint32_t)bytes.length, UNPLACED};
            if (atomic_compare_exchange_strong(bucket, &found, (uint64_t)hash << 32 | (claim->next + 1)))
                return claim->next++;
            pool->pieces[claim->next].size = 0;
        }
        uint32_t index = (uint32_t)found - 1;
        if (found >> 32 == hash && str_equal((Str){pool->pieces[index].data, pool->pieces[index].size}, bytes))
            return index;
    }
}

// The piece that most likely equals the one with this hash, or NULL.
static const MergePiece *likely_twin(const MergePool *pool, uint32_t hash) {
    uint64_t found = atomic_load_explicit(&pool->buckets[hash & pool->bucket_mask], memory_order_acquire);
    return found && found >> 32 == hash ? &pool->pieces[(uint32_t)found - 1] : NULL;
}

static void prefetch_twins(const MergePool *pool, const uint32_t *hashes, uint32_t count) {
    const MergePiece *twins[PIECES_PER_BATCH];
    for (uint32_t i = 0; i < count; i++)
        prefetch(twins[i] = likely_twin(pool, hashes[i]));
    for (uint32_t i = 0; i < count; i++)
        if (twins[i])
            prefetch(twins[i]->data);
}

static void intern_pieces(MergePool *pool, const char *contents, const MergedSection *merged) {
    Claim claim = {0};
    uint32_t start = 0, block = 0, ends = merged->blocks[0].ends;
    for (uint32_t done = 0; done < merged->piece_count; done += PIECES_PER_BATCH) {
        uint32_t count = MIN(merged->piece_count - done, PIECES_PER_BATCH), hashes[PIECES_PER_BATCH];
        Str batch[PIECES_PER_BATCH];
        for (uint32_t i = 0; i < count; i++, ends &= ends - 1) {
            while (!ends)
                ends = merged->blocks[++block].ends;
            uint32_t end = block * MERGE_BLOCK + (uint32_t)__builtin_ctz(ends) + 1;
            batch[i] = (Str){contents + start, end - start};
            hashes[i] = (uint32_t)hash_text(batch[i]);
            prefetch((const void *)&pool->buckets[hashes[i] & pool->bucket_mask]);
            prefetch(contents + start + TEXT_AHEAD);
            start = end;
        }
        prefetch_twins(pool, hashes, count);
        for (uint32_t i = 0; i < count; i++)
            merged->shifts[done + i] = intern_piece(pool, &claim, merged->piece_count - done - i, batch[i], hashes[i]);
    }
}

static void intern_sources(Linker *linker, Worker *worker, ObjectFile *file) {
    (void)worker;
    VEC_EACH(merged, &file->merged)
        intern_pieces(pool_of(linker, merged), elf_section_contents(&file->elf, merged->index).data, merged);
}

// ---- Placing them

static void place_pieces(Linker *linker, Worker *worker, size_t index, void *context) {
    (void)context;
    const MergePool *pool = &linker->merge_pools.items[index];
    uint64_t size = 0, alignment = (uint64_t)1 << pool->section->alignment_log2;
    if (linker->has_scripted_layout && pool->holds_strings &&
        link_output(linker, pool->section->output)->header.sh_flags & SHF_ALLOC)
        size = merge_tails(linker, worker->arena, pool);
    VEC_EACH(source, &pool->sources) {
        const MergedSection *merged = merged_of(linker, *source);
        for (uint32_t i = 0, start = 0; i < merged->piece_count; i++) {
            if (i + PREFETCH_DISTANCE < merged->piece_count)
                prefetch(&pool->pieces[merged->shifts[i + PREFETCH_DISTANCE]]);
            MergePiece *piece = &pool->pieces[merged->shifts[i]];
            if (piece->offset == UNPLACED) {
                size = align_up(size, alignment);
                piece->offset = (uint32_t)size;
                size += piece->size;
            }
            merged->shifts[i] = piece->offset - start;
            start += piece->size;
        }
    }
    if (size > UINT32_MAX)
        diag_fatal(worker->diags, NO_LOC, "section '%.*s' would have more than 4 GB of distinct strings",
                   STR_ARGS(link_output(linker, pool->section->output)->name));
    pool->section->size = size;
}

void merge_fill_pools(Linker *linker) {
    link_for_each_object(linker, cut_sources);
    VEC_EACH(pool, &linker->merge_pools)
        make_table(linker, pool);
    link_for_each_object(linker, intern_sources);
    link_for_each(linker, linker->merge_pools.count, place_pieces, NULL);
    VEC_EACH(pool, &linker->merge_pools) {
        OutputSection *output = link_output(linker, pool->section->output);
        if (output->members.count > 1 || output->header.sh_flags)
            continue;
        output->header.sh_flags = SHF_MERGE | (pool->holds_strings ? SHF_STRINGS : 0);
        output->header.sh_entsize = pool->entry_size;
    }
}

void merge_prefetch(const ObjectFile *file, size_t lookups) {
    for (uint32_t i = 0; i < file->merged.count && i < lookups; i++) {
        const MergedSection *merged = &file->merged.items[i];
        if (merged->piece_count > lookups)
            continue;
        lookups -= merged->piece_count / 2;
        prefetch_range(merged->blocks, file->sections[merged->index].size / MERGE_BLOCK * sizeof *merged->blocks);
        prefetch_range(merged->shifts, merged->piece_count * sizeof *merged->shifts);
    }
}

void merge_write_pool(const Linker *linker, const InputSection *section, char *out) {
    const MergePool *pool = &linker->merge_pools.items[section->detail];
    if (section->alignment_log2)
        memset(out, 0, section->size);
    for (const MergePiece *piece = pool->pieces, *end = piece + pool->piece_count; piece < end; piece++)
        if (piece->size)
            memcpy(out + piece->offset, piece->data, piece->size);
}

void merge_mark_outputs(Linker *linker) {
    VEC_EACH(pool, &linker->merge_pools) {
        OutputSection *output = link_output(linker, pool->section->output);
        if (output->members.count != 1 || output->header.sh_flags & SHF_ALLOC)
            continue;
        output->header.sh_flags |= SHF_MERGE | (pool->holds_strings ? SHF_STRINGS : 0);
        output->header.sh_entsize = pool->entry_size;
    }
}
