/* Aligned memory. */
#ifndef _MM_MALLOC_H_INCLUDED
#define _MM_MALLOC_H_INCLUDED

#include <stdlib.h>

/* <stdlib.h> hides it under a strict standard. */
extern int posix_memalign(void **, size_t, size_t);

static __inline__ void *_mm_malloc(size_t __size, size_t __alignment) {
    void *__memory;
    if (__alignment == 1 || __alignment == 2 || __alignment == 4)
        __alignment = sizeof(void *);
    return posix_memalign(&__memory, __alignment, __size) ? NULL : __memory;
}

static __inline__ void _mm_free(void *__memory) {
    free(__memory);
}

#endif
