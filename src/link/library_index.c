#include "link/library_index.h"

// Asking a library is a test of its Bloom filter, which costs less than entering one of its names here.
enum { MANY_LIBRARIES = 32, FEWEST_HEADS = 1024 };

// A library's own table keeps all of a hash but its lowest bit.
static uint32_t *head_of(const LibraryIndex *index, uint32_t hash) {
    return &index->heads[(hash | 1) * 0x9e3779b97f4a7c15 >> 32 & (index->head_count - 1)];
}

static void chain(LibraryIndex *index, uint32_t entry) {
    uint32_t *head = head_of(index, index->entries.items[entry].hash);
    index->entries.items[entry].next = *head;
    *head = entry + 1;
}

static void list_names(Linker *linker, const SharedLibrary *library) {
    const ElfDynamic *dynamic = &library->dynamic;
    uint32_t count = dynamic->hash.buckets ? dynamic->hash.chain_count : dynamic->symbols.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = dynamic->hash.buckets ? dynamic->hash.chains[i]
                                              : elf_gnu_hash(str_from(elf_symbol_name(&dynamic->symbols, i)));
        VEC_PUSH(&linker->arena, &linker->library_index.entries, (LibraryName){hash | 1, library->id, 0});
    }
}

void library_index_update(Linker *linker) {
    LibraryIndex *index = &linker->library_index;
    if (linker->libraries.count < MANY_LIBRARIES)
        return;
    uint32_t chained = index->entries.count;
    while (index->library_count < linker->libraries.count)
        list_names(linker, linker->libraries.items[index->library_count++]);
    if (index->entries.count >= index->head_count) {
        index->head_count = MAX(index->head_count, FEWEST_HEADS);
        while (index->entries.count >= index->head_count)
            index->head_count *= 4;
        index->heads = pool_alloc(linker->pool, index->head_count * sizeof *index->heads);
        chained = 0;
    }
    while (chained < index->entries.count)
        chain(index, chained++);
}

const SharedLibrary *library_index_next(const Linker *linker, uint32_t gnu_hash, uint32_t *cursor) {
    const LibraryIndex *index = &linker->library_index;
    const LibraryName *entries = index->entries.items;
    *cursor = *cursor ? entries[*cursor - 1].next : *head_of(index, gnu_hash);
    while (*cursor && entries[*cursor - 1].hash != (gnu_hash | 1))
        *cursor = entries[*cursor - 1].next;
    return *cursor ? linker->libraries.items[entries[*cursor - 1].library] : NULL;
}
