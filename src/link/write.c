#include "link/write.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "link/build_id.h"
#include "link/dynamic.h"
#include "link/dynamic_relocations.h"
#include "link/dynamic_symbols.h"
#include "link/eh_frame.h"
#include "link/got.h"
#include "link/merge.h"
#include "link/prefetch.h"
#include "link/relocate.h"
#include "link/symbols.h"
#include "link/symtab.h"
#include "link/workers.h"
#include "x64/relocation.h"

enum { MEMBERS_AHEAD = 3, CONTENTS_AHEAD = 1024 };
enum { JOB_SIZE = 512 << 10, LARGEST_IMAGE_IN_MEMORY = 128 << 10 };

// A run of members of one output, with the padding before each.
typedef struct {
    const OutputSection *output;
    uint32_t first, end;
    uint64_t start, size; // within the output
} Job;

typedef struct {
    VEC(Job) jobs;
    Digest *digests; // of each job, and then of the two tables of headers
    char *image;     // NULL if the jobs go straight to the file
    atomic_int error;
} Writer;

// Fills every byte of the member.
static void write_member(const Linker *linker, Worker *worker, const InputSection *member, char *out) {
    const ObjectFile *file = linker->objects.items[member->file];
    switch (member->kind) {
    case SECTION_PLAIN: relocate_section(linker, worker, member, out); break;
    case SECTION_EH_FRAME: eh_frame_write(linker, worker, file, out); break;
    case SECTION_ZEROS: memset(out, 0, member->size); break;
    case SECTION_BYTES: memcpy(out, linker->blobs.items[member->detail].data, member->size); break;
    case SECTION_MERGE_POOL: merge_write_pool(linker, member, out); break;
    case SECTION_EH_FRAME_HEADER: eh_frame_write_header(linker, worker, member, out); break;
    case SECTION_GOT: got_write(linker, out); break;
    case SECTION_GOT_PLT: got_write_plt_slots(linker, out); break;
    case SECTION_PLT: got_write_plt(linker, member, out); break;
    case SECTION_PLT_RELOCATIONS: got_write_plt_relocations(linker, out); break;
    case SECTION_GOT_RELOCATIONS: dynamic_relocations_write_for_got(linker, member->detail, out); break;
    case SECTION_OBJECT_RELOCATIONS: dynamic_relocations_write_for_object(linker, file, member->detail, out); break;
    case SECTION_PACKED_RELOCATIONS: dynamic_relocations_write_packed(linker, member, out); break;
    case SECTION_DYNAMIC: dynamic_write(linker, worker->arena, out); break;
    case SECTION_DYNAMIC_SYMBOLS: dynamic_symbols_write(linker, member, out); break;
    case SECTION_DYNAMIC_NAMES: dynamic_symbols_write_names(linker, member, out); break;
    case SECTION_LOCAL_SYMBOLS:
    case SECTION_GLOBAL_SYMBOLS: symtab_write(linker, member, out); break;
    case SECTION_SYMBOL_NAMES: symtab_write_names(file, out); break;
    default: UNREACHABLE();
    }
}

// A member's headers say where its bytes are, so they are fetched a step before those.
static void prefetch_headers(const Linker *linker, const InputSection *member) {
    if (member->kind != SECTION_PLAIN)
        return;
    const ObjectFile *file = linker->objects.items[member->file];
    prefetch(&section_header(file, member)->sh_offset);
    prefetch(&file->elf.sections[member->relocations].sh_offset);
}

static void prefetch_contents(const Linker *linker, const InputSection *member) {
    if (member->kind != SECTION_PLAIN)
        return;
    const ObjectFile *file = linker->objects.items[member->file];
    Str contents = elf_section_contents(&file->elf, section_index(file, member));
    ElfRelocations relocations = section_relocations(file, member);
    prefetch_range(contents.data, MIN(contents.length, CONTENTS_AHEAD));
    prefetch_range(relocations.items, MIN(relocations.count, RELOCATIONS_AHEAD) * sizeof *relocations.items);
}

static void prefetch_members(const Linker *linker, InputSection *const *members, uint32_t count) {
    if (count > 3 * MEMBERS_AHEAD)
        prefetch(members[3 * MEMBERS_AHEAD]);
    if (count > 2 * MEMBERS_AHEAD)
        prefetch_headers(linker, members[2 * MEMBERS_AHEAD]);
    if (count > MEMBERS_AHEAD)
        prefetch_contents(linker, members[MEMBERS_AHEAD]);
}

static void fill_job(const Linker *linker, Worker *worker, const Job *job, char *out) {
    const Elf64_Shdr *header = &job->output->header;
    int padding = header->sh_flags & SHF_EXECINSTR ? X64_CODE_FILL : 0;
    uint64_t base = header->sh_addr + job->start, end = 0;
    for (uint32_t i = job->first; i < job->end; i++) {
        const InputSection *member = job->output->members.items[i];
        prefetch_members(linker, &job->output->members.items[i], job->end - i);
        uint64_t offset = member->address - base;
        if (offset != end)
            memset(out + end, padding, offset - end);
        write_member(linker, worker, member, out + offset);
        end = offset + member->size;
    }
}

static void put(const Linker *linker, Writer *writer, Str bytes, uint64_t offset) {
    if (writer->image) {
        if (bytes.data != writer->image + offset)
            memcpy(writer->image + offset, bytes.data, bytes.length);
        return;
    }
    for (size_t done = 0; done < bytes.length && !writer->error;) {
        ssize_t written =
            pwrite(linker->output.descriptor, bytes.data + done, bytes.length - done, (off_t)(offset + done));
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            writer->error = errno;
    }
}

static void emit(const Linker *linker, Writer *writer, size_t part, Str bytes, uint64_t offset) {
    if (linker->options->build_id == BUILD_ID_HASH)
        writer->digests[part] = build_id_digest(bytes);
    put(linker, writer, bytes, offset);
}

static void run_job(Linker *linker, Worker *worker, size_t index, void *context) {
    Writer *writer = context;
    const Job *job = &writer->jobs.items[index];
    uint64_t offset = job->output->header.sh_offset + job->start;
    if (writer->error)
        return;
    char *out = writer->image ? writer->image + offset : worker_buffer(worker, job->size);
    fill_job(linker, worker, job, out);
    emit(linker, writer, index, (Str){out, job->size}, offset);
}

static void plan_jobs(Linker *linker, Writer *writer, const OutputSection *output) {
    Job job = {.output = output};
    VEC_EACH(member, &output->members) {
        job.end++;
        job.size = (*member)->address + (*member)->size - output->header.sh_addr - job.start;
        if (job.size < JOB_SIZE && job.end < output->members.count)
            continue;
        VEC_PUSH(&linker->arena, &writer->jobs, job);
        job = (Job){output, job.end, job.end, job.start + job.size, 0};
    }
}

static void fill_in_memory(Linker *linker, Worker *worker, size_t index, void *context) {
    const Writer *writer = context;
    fill_job(linker, worker, &writer->jobs.items[index], writer->image + writer->jobs.items[index].start);
}

Str write_to_memory(Linker *linker, const OutputSection *output) {
    Writer writer = {.image = pool_alloc(linker->pool, MAX(output->header.sh_size, 1))};
    plan_jobs(linker, &writer, output);
    link_for_each(linker, writer.jobs.count, fill_in_memory, &writer);
    return (Str){writer.image, output->header.sh_size};
}

static uint64_t entry_address(Linker *linker) {
    const char *name = link_entry_name(linker);
    const Symbol *symbol = symbols_find(linker, str_from(name));
    if (symbol && symbol_is_defined(symbol))
        return symbol->value;
    char *end;
    uint64_t number = strtoull(name, &end, 0);
    if (!*end || (linker->is_shared && !linker->options->entry))
        return number;
    diag_warning(linker->diags, WARN_UNNAMED, NO_LOC,
                 "cannot find the entry symbol '%s'; the program starts with .text", name);
    return link_output_address(linker, OUT_TEXT);
}

// Indirect functions and unique symbols are GNU's additions, which a file must own up to.
static bool uses_gnu_symbols(const Linker *linker) {
    VEC_EACH(file, &linker->objects)
        if ((*file)->id && (*file)->elf.header->e_ident[EI_OSABI] == ELFOSABI_GNU)
            return true;
    return false;
}

static Str file_and_program_headers(Linker *linker) {
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                    uses_gnu_symbols(linker) ? ELFOSABI_GNU : ELFOSABI_NONE},
        .e_type = linker->is_position_independent ? ET_DYN : ET_EXEC,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_entry = entry_address(linker),
        .e_phoff = sizeof header,
        .e_shoff = linker->section_table_offset,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = (uint16_t)linker->segments.count,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)(linker->layout.count + 1),
        .e_shstrndx = link_output(linker, OUT_SHSTRTAB)->number,
    };
    if (linker->options->no_section_table)
        header.e_shoff = header.e_shentsize = header.e_shnum = header.e_shstrndx = 0;
    Bytes bytes = {0};
    bytes_append(&linker->arena, &bytes, &header, sizeof header);
    bytes_append(&linker->arena, &bytes, linker->segments.items, linker->segments.count * sizeof(Elf64_Phdr));
    return bytes_text(&bytes);
}

static Str section_headers(Linker *linker) {
    Elf64_Shdr *headers = ARENA_ARRAY(&linker->arena, Elf64_Shdr, linker->layout.count + 1);
    VEC_EACH(output, &linker->layout)
        headers[(*output)->number] = (*output)->header;
    return (Str){(const char *)headers, (linker->layout.count + 1) * sizeof *headers};
}

// Large gaps between sections stay holes in the file.
static bool is_dense(const Linker *linker, const Writer *writer) {
    uint64_t size = 0;
    VEC_EACH(job, &writer->jobs)
        size += job->size;
    return size >= linker->file_size / 2;
}

static void write_parts(Linker *linker, Writer *writer) {
    VEC_EACH(output, &linker->layout)
        if ((*output)->header.sh_type != SHT_NOBITS)
            plan_jobs(linker, writer, *output);
    size_t count = writer->jobs.count;
    if (!writer->image && link_is_large(linker) && is_dense(linker, writer))
        output_reserve(&linker->output, linker->file_size);
    writer->digests = ARENA_ARRAY(&linker->arena, Digest, count + 2);
    link_for_each(linker, count, run_job, writer);
    if (!linker->options->is_raw_binary)
        emit(linker, writer, count, file_and_program_headers(linker), 0);
    if (!linker->options->no_section_table && !linker->options->is_raw_binary)
        emit(linker, writer, count + 1, section_headers(linker), linker->section_table_offset);
    if (linker->options->build_id == BUILD_ID_HASH)
        put(linker, writer, build_id_combine(linker, writer->digests, count + 2),
            link_output(linker, OUT_BUILD_ID)->header.sh_offset + BUILD_ID_OFFSET);
}

// Freeing the older output and unmapping the inputs each take a twentieth of a large link, and the end of the process
// would do the second alone. The first item is the commit.
static void finish(Linker *linker, Worker *worker, size_t index, void *is_committed) {
    (void)worker;
    if (!index)
        *(bool *)is_committed = output_commit(&linker->output);
    else if (linker->files.items[index - 1]->is_mapped)
        file_evict(linker->files.items[index - 1]->contents);
}

static bool commit(Linker *linker) {
    bool is_committed = false;
    link_for_each(linker, 1 + (link_is_large(linker) ? linker->files.count : 0), finish, &is_committed);
    return is_committed;
}

void write_output(Linker *linker) {
    const char *path = linker->options->output_path;
    Output *output = &linker->output;
    if (linker->options->no_section_table) {
        const Elf64_Shdr *last = &VEC_LAST(&linker->layout)->header;
        linker->file_size = last->sh_offset + last->sh_size;
    }
    bool is_small = linker->file_size <= LARGEST_IMAGE_IN_MEMORY, opens = path && !is_small;
    if (opens && !(linker->is_output_open = output_open(output, linker->diags, path, true)))
        return;
    Writer writer = {0};
    if (!opens || output->in_place)
        writer.image = pool_alloc(linker->pool, linker->file_size);
    write_parts(linker, &writer);
    if (writer.error)
        diag_error(linker->diags, NO_LOC, "cannot write '%s': %s", path, strerror(writer.error));
    if (link_has_failed(linker))
        return;
    Str image = {writer.image, linker->file_size};
    if (opens && writer.image)
        output_write(output, image);
    linker->is_output_open = false;
    if (!path || (opens ? commit(linker) : output_save(linker->diags, path, true, &image, 1)))
        linker->image = image;
}
