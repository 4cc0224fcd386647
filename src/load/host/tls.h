// load/host/tls.h: thread-local storage.
//
// The host's only thread-local variable is a reserve, which therefore ends at the thread pointer. The program and the
// libraries that it starts with get their blocks in it, at the distances that their linker assumed; their images go
// into the reserve's image, from which glibc fills each new thread. A library that is opened later gets a block from
// malloc in each thread that uses it, unless its code needs a fixed distance.
#pragma once

#include "load/host/host.h"

enum { MOST_TLS_MODULES = 1 << 16 };

// What a thread owns. It is freed some time after the thread has ended, when no destructor can want it any more.
typedef struct ThreadRecord ThreadRecord;
struct ThreadRecord {
    size_t block_count; // x64_entries.c reads these two
    char **blocks;      // by module
    char *error;        // for dlerror
    bool is_error_new;
    pthread_mutex_t life; // held by the thread, and robust, so that the kernel marks its end
    ThreadRecord *next;
};

// x64_entries.c reads these too.
extern uint32_t tls_distances[MOST_TLS_MODULES]; // below the thread pointer; 0 for a module with blocks from malloc
extern ptrdiff_t tls_record_offset;              // of each thread's pointer to its record

// NULL if it has none and `creates` is false.
ThreadRecord *thread_record(bool creates);

void tls_adopt(Module *module, size_t distance);
// Returns NULL, or the reason.
const char *tls_add(Module *module);
void tls_remove(Module *module);

typedef struct {
    size_t size, alignment;
} TlsReserve;

// Places all the modules that there are, and tells what reserve that takes.
TlsReserve tls_place_first_modules(void);
size_t tls_distance(Module *module, bool insists);
// Once they are relocated: copies the images of newly placed modules into every thread, and for those to come.
void tls_publish(void);

// The calling thread's block; NULL if it has none yet.
char *tls_existing_block(const Module *module);
char *tls_address(const TlsIndex *index);

// Around fork.
void tls_lock(void);
void tls_unlock(void);
