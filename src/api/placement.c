#include "api/placement.h"

#include <sys/mman.h>
#include <time.h>

#include "base/hash.h"
#include "x64/relocation.h"

enum { WORTH_POPULATING = 64 << 10, MOST_TRIES = 256 };
enum {
    REACH = INT32_MAX,
    ELBOW_ROOM = 64 << 20
}; // a neighbour may be on a stack or a heap, which must be able to grow

static char *map_at(uintptr_t hint, size_t size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (size <= WORTH_POPULATING ? MAP_POPULATE : 0);
    char *start = mmap((void *)hint, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static bool reaches(const char *start, size_t size, Neighbours neighbours) {
    return MAX((uintptr_t)start + size, neighbours.highest) - MIN((uintptr_t)start, neighbours.lowest) <= REACH;
}

// Below the neighbours, or above those of a program that is fixed at the bottom of memory. 0 if there is no room.
static uintptr_t pick_address(size_t size, Neighbours neighbours) {
    uint64_t taken = neighbours.highest - neighbours.lowest + size + ELBOW_ROOM + X64_PAGE_SIZE;
    if (taken >= REACH)
        return 0;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t distance = ELBOW_ROOM + hash_mix((uint64_t)now.tv_nsec, (uint64_t)now.tv_sec) % (REACH - taken);
    return align_up(neighbours.lowest > REACH ? neighbours.lowest - size - distance : neighbours.highest + distance,
                    X64_PAGE_SIZE);
}

// The kernel's own choice is near the shared libraries, and so often good. It also makes that when a hint is taken.
char *placement_map(size_t size, Neighbours neighbours) {
    char *start = map_at(0, size);
    for (unsigned i = 0; start && neighbours.highest && !reaches(start, size, neighbours) && i < MOST_TRIES; i++) {
        munmap(start, size);
        start = map_at(pick_address(size, neighbours), size);
    }
    return start;
}
