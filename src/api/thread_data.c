#include "api/thread_data.h"

#include <stdlib.h>
#include <sys/queue.h>

// It lies just before its bytes.
typedef struct Block {
    LIST_ENTRY(Block) link;
    const ThreadData *data;
    pthread_t thread;
    void *allocation;
} Block;

// A thread may end while another unloads the code, so each looks here whether a block is still to be freed.
static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, Block) blocks;
} live = {.lock = PTHREAD_MUTEX_INITIALIZER};

// All of `data`, or else this thread's that has `bytes`.
static void free_blocks(const ThreadData *data, const void *bytes) {
    pthread_mutex_lock(&live.lock);
    for (Block *block = LIST_FIRST(&live.blocks), *next; block; block = next) {
        next = LIST_NEXT(block, link);
        if (block->data == data || (block + 1 == bytes && pthread_equal(block->thread, pthread_self()))) {
            LIST_REMOVE(block, link);
            free(block->allocation);
        }
    }
    pthread_mutex_unlock(&live.lock);
}

static void end_thread(void *bytes) {
    free_blocks(NULL, bytes);
}

int thread_data_open(ThreadData *data) {
    return pthread_key_create(&data->key, end_thread);
}

void thread_data_close(const ThreadData *data) {
    pthread_key_delete(data->key);
    free_blocks(data, NULL);
}

static NOINLINE char *make_block(const ThreadData *data) {
    size_t alignment = MAX(data->alignment, alignof(Block));
    char *allocation = calloc(1, sizeof(Block) + alignment + data->size);
    if (!allocation)
        return NULL;
    char *bytes = allocation + sizeof(Block) + (-(uintptr_t)(allocation + sizeof(Block)) & (alignment - 1));
    if (pthread_setspecific(data->key, bytes) != 0) {
        free(allocation);
        return NULL;
    }
    Block *block = (Block *)bytes - 1;
    *block = (Block){.data = data, .thread = pthread_self(), .allocation = allocation};
    pthread_mutex_lock(&live.lock);
    LIST_INSERT_HEAD(&live.blocks, block, link);
    pthread_mutex_unlock(&live.lock);
    return memcpy(bytes, data->initial.data, data->initial.length);
}

void *thread_data_address(const ThreadVariable *variable) {
    char *bytes = pthread_getspecific(variable->data->key);
    if (UNLIKELY(!bytes) && !(bytes = make_block(variable->data)))
        return NULL;
    return bytes + variable->offset;
}
