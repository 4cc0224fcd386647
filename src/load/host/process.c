#include "load/host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "load/host/report.h"
#include "load/request.h"

// The reserve's new image is zeros past the end of the last segment.
static void grow_segments(Elf64_Phdr *segments, size_t count, TlsReserve reserve, bool needs_executable_stack) {
    Elf64_Phdr *last = segments + count - 1;
    while (last->p_type != PT_LOAD)
        last--;
    uint64_t place = align_up(last->p_vaddr + last->p_memsz, MAX(reserve.alignment, LOAD_PAGE));
    last->p_memsz = place + reserve.size - last->p_vaddr;
    for (Elf64_Phdr *segment = segments; segment < segments + count; segment++)
        if (segment->p_type == PT_TLS)
            *segment = (Elf64_Phdr){PT_TLS, PF_R, 0, place, place, reserve.size, reserve.size, reserve.alignment};
        else if (segment->p_type == PT_GNU_STACK && needs_executable_stack)
            segment->p_flags |= PF_X;
}

void process_require(TlsReserve reserve, bool needs_executable_stack) {
    const Image *own = &host.own->image;
    const Elf64_Phdr *present = image_segment(own, PT_TLS);
    if (reserve.size <= present->p_memsz && reserve.alignment <= present->p_align &&
        needs_executable_stack <= image_needs_executable_stack(own))
        return;
    trace("start over, with %zu bytes for TLS%s", reserve.size,
          needs_executable_stack ? " and an executable stack" : "");
    size_t size = own->segment_count * sizeof(Elf64_Phdr);
    Elf64_Phdr *segments = arena_copy(&host.own->arena, own->segments, size);
    grow_segments(segments, own->segment_count, reserve, needs_executable_stack);

    int original = open("/proc/self/exe", O_RDONLY | O_CLOEXEC), copy = memfd_create("lathe-load", MFD_CLOEXEC);
    ssize_t copied;
    while ((copied = sendfile(copy, original, NULL, INT32_MAX)) > 0) {
    }
    if (copied == 0 && pwrite(copy, segments, size, (off_t)((const Elf64_Ehdr *)own->start)->e_phoff) > 0)
        fexecve(copy, host.argv, host.envp);
    report_fatal(STATUS_NOT_FOUND, "cannot make a host with %zu bytes of thread-local data for '%s': %m", reserve.size,
                 host.file);
}

static char **end_of(char **strings) {
    while (*strings)
        strings++;
    return strings;
}

static Elf64_auxv_t *auxiliary_vector(void) {
    return (Elf64_auxv_t *)(end_of(host.envp) + 1);
}

static size_t size_of_vector(const Elf64_auxv_t *vector) {
    size_t count = 1;
    while (vector[count - 1].a_type != AT_NULL)
        count++;
    return count * sizeof *vector;
}

size_t process_frame_size(void) {
    const Elf64_auxv_t *vector = auxiliary_vector();
    return 1 + (size_t)((char **)vector - host.argv) + size_of_vector(vector) / sizeof(uintptr_t);
}

// In place, where getauxval reads it.
static void describe_program(Elf64_auxv_t *entry) {
    const Image *image = &host.set.program->image;
    for (; entry->a_type != AT_NULL; entry++) {
        uint64_t *value = &entry->a_un.a_val;
        switch (entry->a_type) {
        case AT_PHDR: *value = (uintptr_t)image_mapped_segments(image); break;
        case AT_PHNUM: *value = image->segment_count; break;
        case AT_ENTRY: *value = image->base + image->entry; break;
        case AT_EXECFN: *value = (uintptr_t)host.name; break;
        case AT_BASE: *value = image_interpreter(image) ? *value : 0; break;
        default: break;
        }
    }
}

// The kernel lets go of an executable only once none of its pages is mapped, so copies take their places.
static bool detach_from_own_file(void) {
    const Image *own = &host.own->image;
    for (const Elf64_Phdr *segment = own->segments; segment < own->segments + own->segment_count; segment++) {
        if (segment->p_type != PT_LOAD || !segment->p_filesz)
            continue;
        char *start = (char *)page_below(own->base + segment->p_vaddr);
        size_t size = align_up(own->base + segment->p_vaddr + segment->p_filesz, LOAD_PAGE) - (uintptr_t)start;
        char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (copy == MAP_FAILED || mprotect(memcpy(copy, start, size), size, image_protection(segment)) != 0 ||
            mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
            return false;
    }
    return image_protect_relro(own, false);
}

static void tell_kernel(uintptr_t *frame, Elf64_auxv_t *vector, const char *environment, const char *request) {
    prctl(PR_SET_NAME, basename(host.name));
    const Image *image = &host.set.program->image;
    uintptr_t heap = (uintptr_t)sbrk(0);
    int file = open(host.file, O_RDONLY | O_CLOEXEC);
    struct prctl_mm_map map = {.start_code = image->start,
                               .end_code = image->end,
                               .start_data = image->end,
                               .end_data = image->end,
                               .start_brk = heap,
                               .brk = heap,
                               .start_stack = (uintptr_t)frame,
                               .arg_start = (uintptr_t)host.argv[0],
                               .arg_end = (uintptr_t)environment,
                               .env_start = (uintptr_t)environment,
                               .env_end = (uintptr_t)request,
                               .auxv = (__u64 *)vector,
                               .auxv_size = (__u32)size_of_vector(vector),
                               .exe_fd = (__u32)file};
    // Who has the privilege is told EBUSY at first. The rest needs none.
    host.is_known_to_kernel = prctl(PR_SET_MM, PR_SET_MM_MAP, &map, sizeof map, 0) != 0 && errno == EBUSY &&
                              detach_from_own_file() && prctl(PR_SET_MM, PR_SET_MM_MAP, &map, sizeof map, 0) == 0;
    map.exe_fd = (__u32)-1;
    if (!host.is_known_to_kernel)
        prctl(PR_SET_MM, PR_SET_MM_MAP, &map, sizeof map, 0);
    close(file);
}

void process_become_program(uintptr_t *frame) {
    Elf64_auxv_t *vector = auxiliary_vector();
    describe_program(vector);
    char **request = end_of(host.envp) - REQUEST_VARIABLE_COUNT;
    for (char **variable = host.envp; variable < request; variable++)
        if (strncmp(*variable, HIDDEN_LOADER_PREFIX, strlen(LOADER_PREFIX)) == 0)
            **variable = *LOADER_PREFIX;
    tell_kernel(frame, vector, host.envp[0], *request);

    *frame = (uintptr_t)host.argc;
    char **end = mempcpy(frame + 1, host.argv, (size_t)(request - host.argv) * sizeof(char *));
    *end = NULL;
    memcpy(end + 1, vector, size_of_vector(vector));
    host.argv = (char **)(frame + 1);
    environ = host.envp = host.argv + host.argc + 1;
}
