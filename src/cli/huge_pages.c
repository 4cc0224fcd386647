#include "cli/huge_pages.h"

#include <link.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 // from Linux 6.1 and glibc 2.37
#endif

// The first object is the program. The advice is only advice: a kernel or a file system that cannot refuses at once.
static int collapse_code(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size, (void)context;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            madvise((void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz, MADV_COLLAPSE);
    return 1;
}

void keep_program_in_huge_pages(void) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_majflt)
        dl_iterate_phdr(collapse_code, NULL);
}
