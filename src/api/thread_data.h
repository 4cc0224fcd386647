// api/thread_data.h: the thread-local variables of loaded code.
//
// The C library knows nothing of that code, so its calls of __tls_get_addr come here, with a pointer to its ThreadData
// in place of a module's number. A thread's block is made on first use, and goes with the thread or with the code.
#pragma once

#include <pthread.h>

#include "base/core.h"

typedef struct {
    Str initial; // zeros follow it
    size_t size, alignment;
    pthread_key_t key;
} ThreadData;

// The argument of __tls_get_addr (System V ABI, "Thread-Local Storage").
typedef struct {
    const ThreadData *data;
    size_t offset;
} ThreadVariable;

// Sets `key`. Returns 0 or an errno value.
int thread_data_open(ThreadData *data);
void thread_data_close(const ThreadData *data);
// In the calling thread. NULL if there is no memory for its block.
void *thread_data_address(const ThreadVariable *variable);
