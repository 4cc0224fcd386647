#include "load/host/tls.h"

#include <errno.h>
#include <stdlib.h>

#include "base/diag.h"
#include "load/host/glibc.h"
#include "load/host/report.h"

// Every thread's stack pays for the reserve, so it is small; a program that needs more gets a host with more.
// The surplus is for libraries that are opened later, and is glibc's.
enum { USUAL_RESERVE = 4096, SURPLUS = 1664, THREAD_ALIGNMENT = 64, LARGEST_BLOCK = 1 << 30 };

// Not zero, so that it has an image in the file.
alignas(THREAD_ALIGNMENT) _Thread_local char tls_reserve[USUAL_RESERVE] = {1};
uint32_t tls_distances[MOST_TLS_MODULES];
ptrdiff_t tls_record_offset;

typedef struct {
    Module *module; // NULL if the id is free
    size_t used_before;
    bool is_unpublished, has_blocks;
} Slot;

static struct {
    pthread_mutex_t lock;
    size_t used;
    uint32_t id_limit;
    ThreadRecord *records;
    size_t record_count, records_after_sweep;
    Slot slots[MOST_TLS_MODULES]; // by id; 0 is not used
} tls;

void tls_lock(void) {
    pthread_mutex_lock(&tls.lock);
}

void tls_unlock(void) {
    pthread_mutex_unlock(&tls.lock);
}

static const Elf64_Phdr *segment_of(const Module *module) {
    return image_segment(&module->image, PT_TLS);
}

static size_t alignment_of(const Elf64_Phdr *segment) {
    return MAX(segment->p_align, 1);
}

// How far past a multiple of its alignment a block starts.
static size_t skew_of(const Elf64_Phdr *segment) {
    return segment->p_vaddr & (alignment_of(segment) - 1);
}

const char *tls_add(Module *module) {
    const Elf64_Phdr *segment = segment_of(module);
    if (!segment || !segment->p_memsz)
        return NULL;
    if (segment->p_filesz > segment->p_memsz || !is_power_of_two(alignment_of(segment)) ||
        image_bytes_at(&module->image, segment->p_vaddr).length < segment->p_filesz)
        return "its TLS segment is corrupt";
    if (segment->p_memsz > LARGEST_BLOCK || segment->p_align > LARGEST_BLOCK)
        return "it has more than 1 GB of thread-local data";
    uint32_t id = 1;
    while (id < MOST_TLS_MODULES && tls.slots[id].module)
        id++;
    if (id == MOST_TLS_MODULES)
        return "too many libraries have thread-local data";
    tls.slots[id] = (Slot){.module = module};
    tls.id_limit = MAX(tls.id_limit, id + 1);
    module->tls_id = id;
    return NULL;
}

void tls_adopt(Module *module, size_t distance) {
    tls_add(module);
    tls_distances[module->tls_id] = (uint32_t)distance;
}

static size_t next_distance(const Module *module) {
    const Elf64_Phdr *segment = segment_of(module);
    return align_up(tls.used + segment->p_memsz + skew_of(segment), alignment_of(segment)) - skew_of(segment);
}

static void place(Module *module) {
    Slot *slot = &tls.slots[module->tls_id];
    slot->used_before = tls.used;
    slot->is_unpublished = true;
    tls.used = next_distance(module);
    tls_distances[module->tls_id] = (uint32_t)tls.used;
}

TlsReserve tls_place_first_modules(void) {
    size_t alignment = THREAD_ALIGNMENT;
    EACH_MODULE(module, host.set.program)
        if (module->tls_id && !module->is_from_host) {
            place(module);
            alignment = MAX(alignment, alignment_of(segment_of(module)));
            trace("place %zu bytes of TLS for %s at -%#zx", (size_t)segment_of(module)->p_memsz, module->path,
                  tls.used);
        }
    tls.used = align_up(tls.used, sizeof(ThreadRecord *)) + sizeof(ThreadRecord *);
    tls_record_offset = -(ptrdiff_t)tls.used;
    return (TlsReserve){align_up(tls.used + SURPLUS, alignment), alignment};
}

size_t tls_distance(Module *module, bool insists) {
    uint32_t id = module->tls_id;
    if (id && !tls_distances[id] && insists) {
        const Elf64_Phdr *reserve = segment_of(host.own);
        tls_lock();
        if (!tls.slots[id].has_blocks && next_distance(module) <= reserve->p_memsz &&
            alignment_of(segment_of(module)) <= reserve->p_align)
            place(module);
        tls_unlock();
    }
    return tls_distances[id];
}

static void fill_block(char *block, const Module *module) {
    const Elf64_Phdr *segment = segment_of(module);
    memcpy(block, (const char *)(module->image.base + segment->p_vaddr), segment->p_filesz);
    memset(block + segment->p_filesz, 0, segment->p_memsz - segment->p_filesz);
}

static void fill_unpublished(char *thread, void *context) {
    (void)context;
    for (uint32_t id = 1; id < tls.id_limit; id++)
        if (tls.slots[id].is_unpublished)
            fill_block(thread - tls_distances[id], tls.slots[id].module);
}

void tls_publish(void) {
    bool has_work = false;
    for (uint32_t id = 1; id < tls.id_limit; id++)
        has_work |= tls.slots[id].is_unpublished;
    if (!has_work)
        return;
    const Elf64_Phdr *reserve = segment_of(host.own);
    image_protect_relro(&host.own->image, true);
    fill_unpublished((char *)(host.own->image.base + reserve->p_vaddr + reserve->p_memsz), NULL);
    image_protect_relro(&host.own->image, false);
    glibc_each_thread(fill_unpublished, NULL);
    for (uint32_t id = 1; id < tls.id_limit; id++)
        tls.slots[id].is_unpublished = false;
}

static void free_block(ThreadRecord *record, size_t id) {
    if (id < record->block_count && record->blocks[id]) {
        free(record->blocks[id] - skew_of(segment_of(tls.slots[id].module)));
        record->blocks[id] = NULL;
    }
}

void tls_remove(Module *module) {
    uint32_t id = module->tls_id;
    if (!id)
        return;
    tls_lock();
    for (ThreadRecord *record = tls.records; record; record = record->next)
        free_block(record, id);
    if (tls_distances[id] == tls.used)
        tls.used = tls.slots[id].used_before;
    tls_distances[id] = 0;
    tls.slots[id] = (Slot){0};
    tls_unlock();
}

static void free_records_of_ended_threads(void) {
    for (ThreadRecord **link = &tls.records, *record; (record = *link);) {
        if (pthread_mutex_trylock(&record->life) != EOWNERDEAD) {
            link = &record->next;
            continue;
        }
        pthread_mutex_unlock(&record->life);
        *link = record->next;
        tls.record_count--;
        for (size_t id = 0; id < record->block_count; id++)
            free_block(record, id);
        free(record->blocks);
        free(record->error);
        free(record);
    }
    tls.records_after_sweep = tls.record_count;
}

static void *required(void *memory) {
    if (!memory)
        diag_out_of_memory(NULL);
    return memory;
}

static ThreadRecord *new_record(void) {
    ThreadRecord *record = required(calloc(1, sizeof *record));
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&record->life, &robust);
    pthread_mutex_lock(&record->life);
    tls_lock();
    if (tls.record_count >= 2 * tls.records_after_sweep)
        free_records_of_ended_threads();
    record->next = tls.records;
    tls.records = record;
    tls.record_count++;
    tls_unlock();
    return record;
}

ThreadRecord *thread_record(bool creates) {
    ThreadRecord **slot = (ThreadRecord **)(thread_pointer() + tls_record_offset);
    if (!*slot && creates)
        *slot = new_record();
    return *slot;
}

char *tls_existing_block(const Module *module) {
    uint32_t id = module->tls_id;
    if (tls_distances[id])
        return thread_pointer() - tls_distances[id];
    const ThreadRecord *record = thread_record(false);
    return record && id < record->block_count ? record->blocks[id] : NULL;
}

static char *new_block(size_t id) {
    ThreadRecord *record = thread_record(true);
    const Elf64_Phdr *segment = segment_of(tls.slots[id].module);
    size_t alignment = MAX(alignment_of(segment), alignof(max_align_t));
    char *block = required(aligned_alloc(alignment, align_up(skew_of(segment) + segment->p_memsz, alignment)));
    block += skew_of(segment);
    fill_block(block, tls.slots[id].module);
    tls_lock();
    if (id >= record->block_count) {
        record->blocks = required(reallocarray(record->blocks, 2 * id, sizeof(char *)));
        memset(record->blocks + record->block_count, 0, (2 * id - record->block_count) * sizeof(char *));
        record->block_count = 2 * id;
    }
    record->blocks[id] = block;
    tls.slots[id].has_blocks = true;
    tls_unlock();
    return block;
}

char *tls_address(const TlsIndex *index) {
    const Module *module = tls.slots[index->module].module;
    if (!module)
        return NULL; // a weak symbol that nobody defines
    int saved_error = errno;
    char *block = tls_existing_block(module);
    block = block ? block : new_block(index->module);
    errno = saved_error;
    return block + index->offset;
}
