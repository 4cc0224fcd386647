// An archive that passes 4 GB gets an index with 64-bit offsets. Only its layout is made; the filler is never touched.
#include "obj/archive_write.h"

#include <sys/mman.h>

#include "base/diag.h"
#include "base/file.h"

static void check(Arena arena, Str object, size_t filler_size, uint8_t offset_size) {
    const char *filler = mmap(NULL, filler_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert(filler != MAP_FAILED);
    ArchivePlan plan = {.has_index = true};
    VEC_PUSH(&arena, &plan.entries, (ArchiveEntry){STR("a_filler_with_a_long_name"), {filler, filler_size}, {0}});
    VEC_PUSH(&arena, &plan.entries, (ArchiveEntry){STR("last.o"), object, {0}});
    ArchiveLayout layout;
    assert(!archive_lay_out(&arena, &plan, &layout));

    Bytes start = {0};
    for (const Str *piece = layout.pieces.items; piece[1].data != filler; piece++)
        bytes_append(&arena, &start, piece->data, piece->length);
    Archive archive;
    assert(!archive_open(&archive, bytes_text(&start)));
    assert(archive.offset_size == offset_size && archive.symbol_count);
    enum { HEADER = 60 };
    assert(archive_symbol_member(&archive, 0) == start.count + HEADER + align_up(filler_size, 2));
    assert(layout.size == archive_symbol_member(&archive, 0) + HEADER + align_up(object.length, 2));
    munmap((void *)filler, filler_size);
}

int main(void) {
    WarningLevels levels = warning_default_levels();
    Diags diags = diags_new(&levels);
    Pool pool = pool_new(&diags);
    Arena arena = arena_new(&pool);
    File object;
    assert(!file_read(&arena, "/usr/lib/x86_64-linux-gnu/crt1.o", &object));
    check(arena, object.contents, UINT32_MAX - 1000, 4);
    check(arena, object.contents, UINT32_MAX - 100, 8);
    pool_release(&pool);
    return 0;
}
