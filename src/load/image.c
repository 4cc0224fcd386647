#include "load/image.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ADDRESS_LIMIT ((uint64_t)1 << 47)

#define EACH_LOADABLE(segment, image)                                                                         \
    for (const Elf64_Phdr *segment = (image)->segments; segment < (image)->segments + (image)->segment_count; \
         segment++)                                                                                           \
        if (segment->p_type == PT_LOAD)

static const char *check_header(const Elf64_Ehdr *header, Image *image) {
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return "invalid ELF header";
    image->is_foreign = true;
    if (header->e_ident[EI_CLASS] != ELFCLASS64)
        return "wrong ELF class: ELFCLASS32";
    if (header->e_ident[EI_DATA] != ELFDATA2LSB || header->e_machine != EM_X86_64)
        return "it is for another processor than x86-64";
    image->is_foreign = false;
    if (header->e_type != ET_DYN && header->e_type != ET_EXEC)
        return "only ET_DYN and ET_EXEC can be loaded";
    return header->e_phentsize == sizeof(Elf64_Phdr) ? NULL : "its program headers have the wrong size";
}

static const char *check_segments(const Image *image) {
    uint64_t reached = 0;
    EACH_LOADABLE(segment, image) {
        if (segment->p_filesz &&
            (segment->p_offset > image->file_size || segment->p_filesz > image->file_size - segment->p_offset))
            return "file too short: it is truncated inside a segment";
        if (segment->p_vaddr >= ADDRESS_LIMIT || segment->p_memsz >= ADDRESS_LIMIT ||
            segment->p_align >= ADDRESS_LIMIT || segment->p_filesz > segment->p_memsz)
            return "a segment has an impossible address or size";
        if ((segment->p_vaddr - segment->p_offset) % LOAD_PAGE)
            return "ELF load command address/offset not page-aligned";
        if (segment->p_vaddr < reached)
            return "its segments overlap, or are out of order";
        reached = segment->p_vaddr + segment->p_memsz;
    }
    return reached ? NULL : "object file has no loadable segments";
}

const char *image_open(Arena *arena, int descriptor, Image *image) {
    *image = (Image){0};
    union {
        Elf64_Ehdr header;
        char bytes[1024];
    } first;
    struct stat status;
    ssize_t length = pread(descriptor, &first, sizeof first, 0);
    if (length < 0 || fstat(descriptor, &status) != 0)
        return errno == EISDIR ? "cannot read file data: Is a directory" : "cannot read file data";
    if ((size_t)length < sizeof first.header)
        return "file too short";
    const Elf64_Ehdr *header = &first.header;
    const char *problem = check_header(header, image);
    if (problem)
        return problem;

    Elf64_Phdr *segments = ARENA_ARRAY_UNSET(arena, Elf64_Phdr, header->e_phnum);
    size_t size = header->e_phnum * sizeof *segments;
    if (header->e_phoff <= (size_t)length && size <= (size_t)length - header->e_phoff)
        memcpy(segments, first.bytes + header->e_phoff, size);
    else if (pread(descriptor, segments, size, (off_t)header->e_phoff) != (ssize_t)size)
        return "file too short: it is truncated inside its program headers";
    *image = (Image){segments,
                     header->e_phnum,
                     header->e_type,
                     .entry = header->e_entry,
                     .segments_offset = header->e_phoff,
                     .id = {status.st_dev, status.st_ino},
                     .file_size = (uint64_t)status.st_size};
    return check_segments(image);
}

int image_protection(const Elf64_Phdr *segment) {
    return (segment->p_flags & PF_R ? PROT_READ : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

typedef struct {
    uint64_t start, end, alignment;
} Extent;

static Extent extent_of(const Image *image) {
    Extent extent = {UINT64_MAX, 0, LOAD_PAGE};
    EACH_LOADABLE(segment, image) {
        extent.start = MIN(extent.start, page_below(segment->p_vaddr));
        extent.end = align_up(segment->p_vaddr + segment->p_memsz, LOAD_PAGE);
        if (is_power_of_two(segment->p_align))
            extent.alignment = MAX(extent.alignment, segment->p_align);
    }
    return extent;
}

static char *reserve_aligned(Extent extent) {
    size_t size = extent.end - extent.start;
    char *wide = mmap(NULL, size + extent.alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED)
        return wide;
    size_t before = (extent.start - (uintptr_t)wide) & (extent.alignment - 1);
    if (before)
        munmap(wide, before);
    munmap(wide + before + size, extent.alignment - before);
    return wide + before;
}

// The whole range is taken by mapping the file as its first segment asks. Read-only segments then need no more.
static char *map_whole_range(const Image *image, int descriptor, Extent extent, const Elf64_Phdr *first) {
    char *place = NULL;
    int flags = MAP_PRIVATE;
    if (image->type == ET_EXEC) {
        place = (char *)extent.start;
        flags |= MAP_FIXED_NOREPLACE;
    } else if (extent.alignment > LOAD_PAGE) {
        place = reserve_aligned(extent);
        if (place == MAP_FAILED)
            return place;
        flags |= MAP_FIXED;
    }
    return mmap(place, extent.end - extent.start, image_protection(first), flags, descriptor,
                (off_t)page_below(first->p_offset));
}

static bool map_segment(const Image *image, int descriptor, const Elf64_Phdr *segment, bool is_in_place) {
    int protection = image_protection(segment);
    uintptr_t address = image->base + segment->p_vaddr, start = page_below(address);
    uintptr_t data_end = address + segment->p_filesz, end = align_up(address + segment->p_memsz, LOAD_PAGE);
    uintptr_t file_end = segment->p_filesz ? align_up(data_end, LOAD_PAGE) : start;
    bool has_tail = segment->p_memsz > segment->p_filesz && data_end < file_end;
    if (file_end > start && (!is_in_place || has_tail) &&
        mmap((void *)start, file_end - start, protection | (has_tail ? PROT_WRITE : 0), MAP_PRIVATE | MAP_FIXED,
             descriptor, (off_t)page_below(segment->p_offset)) == MAP_FAILED)
        return false;
    if (has_tail) {
        memset((void *)data_end, 0, file_end - data_end);
        if (!(protection & PROT_WRITE) && mprotect((void *)start, file_end - start, protection) != 0)
            return false;
    }
    return end == file_end || mmap((void *)file_end, end - file_end, protection,
                                   MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

const char *image_map(Image *image, int descriptor) {
    Extent extent = extent_of(image);
    const Elf64_Phdr *first = image_segment(image, PT_LOAD);
    char *start = map_whole_range(image, descriptor, extent, first);
    if (start == MAP_FAILED)
        return errno == EEXIST ? "the addresses that it was linked for are taken"
                               : "failed to map segment from shared object";
    image->start = (uintptr_t)start;
    image->base = image->start - extent.start;
    image->end = image->base + extent.end;

    uint64_t reached = extent.start;
    EACH_LOADABLE(segment, image) {
        if (reached < page_below(segment->p_vaddr))
            mprotect((void *)(image->base + reached), page_below(segment->p_vaddr) - reached, PROT_NONE);
        bool is_in_place = segment->p_flags == first->p_flags && reached <= page_below(segment->p_vaddr) &&
                           segment->p_vaddr - segment->p_offset == first->p_vaddr - first->p_offset;
        if (segment->p_memsz && !map_segment(image, descriptor, segment, is_in_place))
            return "failed to map segment from shared object";
        reached = align_up(segment->p_vaddr + segment->p_memsz, LOAD_PAGE);
    }
    return NULL;
}

const char *image_view(Image *image, int descriptor) {
    const char *file = mmap(NULL, image->file_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file == MAP_FAILED)
        return "cannot read file data";
    image->file = file;
    return NULL;
}

Image image_in_memory(uintptr_t base, const Elf64_Phdr *segments, uint16_t count) {
    Image image = {segments, count, ET_DYN, .base = base};
    Extent extent = extent_of(&image);
    image.start = base + extent.start;
    image.end = base + extent.end;
    return image;
}

void image_close(Image *image) {
    if (image->file)
        munmap((void *)image->file, image->file_size);
    else if (image->end)
        munmap((void *)image->start, image->end - image->start);
    *image = (Image){0};
}

const Elf64_Phdr *image_segment(const Image *image, uint32_t type) {
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    return NULL;
}

const Elf64_Phdr *image_segment_holding(const Image *image, uint64_t address, uint64_t size) {
    EACH_LOADABLE(segment, image) {
        uint64_t offset = address - segment->p_vaddr;
        if (offset < segment->p_memsz && size <= segment->p_memsz - offset)
            return segment;
    }
    return NULL;
}

Str image_bytes_at(const Image *image, uint64_t address) {
    const Elf64_Phdr *segment = image_segment_holding(image, address, 1);
    if (!segment || !(segment->p_flags & PF_R) || address - segment->p_vaddr >= segment->p_filesz)
        return STR("");
    uint64_t offset = address - segment->p_vaddr;
    return (Str){image->file ? image->file + segment->p_offset + offset : (const char *)(image->base + address),
                 segment->p_filesz - offset};
}

const char *image_interpreter(const Image *image) {
    const Elf64_Phdr *segment = image_segment(image, PT_INTERP);
    if (!segment)
        return NULL;
    Str bytes = image_bytes_at(image, segment->p_vaddr);
    return memchr(bytes.data, '\0', bytes.length) ? bytes.data : "";
}

const Elf64_Phdr *image_mapped_segments(const Image *image) {
    if (image->segments_offset)
        EACH_LOADABLE(segment, image) {
            uint64_t offset = image->segments_offset - segment->p_offset;
            if (offset < segment->p_filesz && image->segment_count * sizeof *segment <= segment->p_filesz - offset)
                return (const Elf64_Phdr *)(image->base + segment->p_vaddr + offset);
        }
    return image->segments;
}

bool image_needs_executable_stack(const Image *image) {
    const Elf64_Phdr *stack = image_segment(image, PT_GNU_STACK);
    return stack && stack->p_flags & PF_X;
}

bool image_protect_relro(const Image *image, bool is_writable) {
    const Elf64_Phdr *relro = image_segment(image, PT_GNU_RELRO);
    if (!relro)
        return true;
    uintptr_t start = page_below(image->base + relro->p_vaddr);
    uintptr_t end = MIN(page_below(image->base + relro->p_vaddr + relro->p_memsz), image->end);
    return image->start <= start && start <= end &&
           mprotect((void *)start, end - start, PROT_READ | (is_writable ? PROT_WRITE : 0)) == 0;
}

bool image_protect_text(const Image *image, bool is_writable) {
    EACH_LOADABLE(segment, image) {
        uintptr_t address = image->base + segment->p_vaddr, start = page_below(address);
        if (!(segment->p_flags & PF_W) && mprotect((void *)start, address + segment->p_memsz - start,
                                                   image_protection(segment) | (is_writable ? PROT_WRITE : 0)) != 0)
            return false;
    }
    return true;
}
