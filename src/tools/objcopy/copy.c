// strip and objcopy: both take each file or member of an archive through the passes of model.h.
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/output.h"
#include "obj/archive_write.h"
#include "tools/objcopy/model.h"
#include "tools/tools.h"

enum { WORTH_THREADS = 256 << 10 };

typedef struct {
    Job *job;
    const Request *request;
    const char *path;
    Arena arena;
    bool is_executable;
} Copy;

static Image edit(Model *model, const char *output_path) {
    model_read(model);
    sections_edit(model);
    if (model->request->output.format != FORMAT_ELF)
        return write_flat(model, output_path);
    symbols_edit(model);
    compression_apply(model);
    return write_elf(model);
}

static void announce(const Copy *copy, Text *text, const Subject *subject, const Model *model) {
    const Request *request = copy->request;
    if (!request->is_verbose)
        return;
    const char *format = request->input.format == FORMAT_BINARY ? "binary"
                         : model->header.e_machine == EM_386    ? "elf32-i386"
                         : elf_is_32_bit(&model->input)         ? "elf32-x86-64"
                                                                : "elf64-x86-64";
    text_format(text, "copy from `%s", copy->path);
    if (subject->archive)
        text_format(text, "(%s)", subject->name);
    text_format(text, "' [%s] to `%s' [%s]\n", format, request->output_path ? request->output_path : copy->path,
                request->output.name ? request->output.name : format);
}

// ---- Archives

typedef struct {
    const Copy *copy;
    ArchivePlan plan;
} Members;

static void edit_member(void *context, size_t index, Text *text, Arena scratch) {
    const Members *members = context;
    const Copy *copy = members->copy;
    ArchiveEntry *entry = &members->plan.entries.items[index];
    Subject subject = {arena_string(&scratch, entry->name), copy->path, .image = entry->contents};
    if (!elf_has_magic(entry->contents)) {
        subject_warn(&scratch, &subject, "is not an ELF file, and stays as it is");
        return;
    }
    Model model = {.arena = &scratch, .request = copy->request, .subject = &subject};
    Image image = edit(&model, subject.name);
    char *at = pool_alloc(scratch.pool, image.size);
    entry->contents = (Str){at, image.size};
    VEC_EACH(piece, &image.pieces)
        at = piece->data ? mempcpy(at, piece->data, piece->length) : at + piece->length;
    announce(copy, text, &subject, &model);
}

static void require(Copy *copy, const Subject *subject, const char *problem) {
    if (!subject_check(&copy->arena, subject, problem))
        diag_abandon(copy->job->diags);
}

static Image edit_archive(Copy *copy, const Subject *whole) {
    Archive archive;
    require(copy, whole, archive_open(&archive, whole->image));
    if (archive.is_thin)
        require(copy, whole, "is a thin archive, whose members are other files: name those instead");
    if (copy->request->output.format != FORMAT_ELF)
        require(copy, whole, "is an archive, whose members can only stay ELF files");
    Members members = {copy, {.has_index = archive.has_index && copy->request->stripping != STRIP_ALL}};
    ArchiveMember member;
    for (uint64_t offset = archive.first_member; offset < archive.image.length; offset = member.next) {
        require(copy, whole, archive_member(&archive, offset, &member));
        ArchiveStamp stamp =
            copy->request->keeps_member_stamps ? archive_stamp(&archive, offset) : ARCHIVE_DETERMINISTIC_STAMP;
        VEC_PUSH(&copy->arena, &members.plan.entries, (ArchiveEntry){member.name, member.contents, stamp});
    }
    bool is_parallel = whole->image.length >= WORTH_THREADS && !copy->request->dumped_sections.count;
    text_in_parallel(&copy->job->out, is_parallel ? copy->job->threads : NULL, members.plan.entries.count, edit_member,
                     &members);
    ArchiveLayout layout;
    const char *problem = archive_lay_out(&copy->arena, &members.plan, &layout);
    if (problem)
        require(copy, &(Subject){.name = arena_string(&copy->arena, layout.culprit->name), copy->path}, problem);
    return (Image){{layout.pieces.items, layout.pieces.count, layout.pieces.capacity}, layout.size};
}

// ---- Files

static Image edit_file(Copy *copy, const Subject *whole, const char *output_path) {
    const Request *request = copy->request;
    if (request->input.format == FORMAT_ELF && archive_has_magic(whole->image))
        return edit_archive(copy, whole);
    Model *model = ARENA_NEW(&copy->arena, Model);
    *model = (Model){.arena = &copy->arena, .request = request, .subject = whole, .threads = copy->job->threads};
    Image image = edit(model, output_path);
    Format format = request->output.format;
    copy->is_executable = (model->header.e_type == ET_EXEC && format != FORMAT_INTEL_HEX) ||
                          (model->header.e_type == ET_DYN && format == FORMAT_ELF);
    announce(copy, &copy->job->out, whole, model);
    return image;
}

// An output that is only a link to the input is replaced, and the input stays as it is.
static bool is_the_input(const Copy *copy, const char *path, const struct stat *input) {
    struct stat output;
    return strcmp(path, copy->path) == 0 || (input->st_nlink == 1 && lstat(path, &output) == 0 &&
                                             output.st_dev == input->st_dev && output.st_ino == input->st_ino);
}

static void copy_file(void *context) {
    Copy *copy = context;
    const Request *request = copy->request;
    Diags *diags = copy->job->diags;
    const char *path = request->output_path ? request->output_path : copy->path;
    Subject whole = {.name = copy->path};
    struct stat status;
    if (stat(copy->path, &status) != 0)
        diag_fatal(diags, NO_LOC, "cannot read '%s': %s", copy->path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        require(copy, &whole, S_ISDIR(status.st_mode) ? "is a folder" : "is not an ordinary file");
    if (!job_read_file(&copy->arena, copy->path, &whole.image))
        return;
    Image image = edit_file(copy, &whole, path);
    bool is_saved = is_the_input(copy, path, &status)
                        ? output_save_over(diags, path, image.pieces.items, image.pieces.count)
                        : output_save(diags, path, copy->is_executable, image.pieces.items, image.pieces.count);
    if (is_saved && request->keeps_dates &&
        utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0) != 0)
        diag_error(diags, NO_LOC, "cannot keep the dates of '%s': %s", path, strerror(errno));
}

static void run_strip(Job *job) {
    Request request = request_from_options(job, true);
    StringList paths = job_operands(job, NULL);
    if (!paths.count)
        diag_fatal(job->diags, NO_LOC, "no file to strip is given; --help lists the options");
    if (request.output_path && paths.count > 1)
        diag_fatal(job->diags, NO_LOC, "-o names one output, but %u files are given", paths.count);
    if (paths.count == 1) {
        copy_file(&(Copy){job, &request, paths.items[0], job->arena, false});
        return;
    }
    // Each file gives its memory and its mapping back, so the space of the old one is free before the next is written.
    Pool pool = pool_new(job->diags);
    VEC_EACH(path, &paths) {
        diag_guard(job->diags, copy_file, &(Copy){job, &request, *path, arena_new(&pool), false});
        pool_reset(&pool);
    }
    pool_release(&pool);
}

static void run_objcopy(Job *job) {
    Request request = request_from_options(job, false);
    StringList paths = job_operands(job, NULL);
    if (!paths.count || paths.count > 2)
        diag_fatal(job->diags, NO_LOC, "give an input and at most one output; --help lists the options");
    request.output_path = paths.count == 2 ? paths.items[1] : NULL;
    copy_file(&(Copy){job, &request, paths.items[0], job->arena, false});
}

#define SHARED_USAGE                                                                                      \
    "  --strip-unneeded             remove all symbols that linking does not need\n"                      \
    "  --only-keep-debug            keep only what a debugger needs\n"                                    \
    "  --strip-dwo                  remove the sections of split debugging information\n"                 \
    "  -x, --discard-all            remove local symbols\n"                                               \
    "  -X, --discard-locals         remove the compiler's labels\n"                                       \
    "  -K, --keep-symbol=NAME       keep this symbol\n"                                                   \
    "  -N, --strip-symbol=NAME      remove this symbol\n"                                                 \
    "  -w, --wildcard               the names of symbols are patterns; one that starts with ! excludes\n" \
    "  --keep-file-symbols          keep the names of source files\n"                                     \
    "  -R, --remove-section=NAME    remove the sections that fit this pattern\n"                          \
    "  --keep-section=NAME          keep them\n"                                                          \
    "  --remove-relocations=NAME    remove their relocations\n"                                           \
    "  -p, --preserve-dates         give the output the dates of the input\n"                             \
    "  -D, -U                       zero the dates and owners in archives (the default), or keep them\n"  \
    "  -v, --verbose                name each file\n"

const ObjectTool strip_tool = {"strip",
                               "[OPTION...] FILE...\n"
                               "  -o FILE                      write there, and leave the input as it is\n"
                               "  -s, --strip-all              remove all symbols and relocations (the default)\n"
                               "  -g, -S, -d, --strip-debug    remove debugging information\n" SHARED_USAGE,
                               run_strip};

const ObjectTool objcopy_tool = {
    "objcopy",
    "[OPTION...] INPUT [OUTPUT]\n"
    "  -S, --strip-all              remove all symbols and relocations\n"
    "  -g, --strip-debug            remove debugging information\n" SHARED_USAGE
    "  -I binary                    take any file as the contents of .data\n"
    "  -O FORMAT                    binary, ihex, srec, verilog, elf64-x86-64, elf32-x86-64 or elf32-i386\n"
    "  --gap-fill=BYTE, --pad-to=ADDRESS, --srec-len=N, --srec-forceS3, --verilog-data-width=N\n"
    "  -j, --only-section=NAME      copy only the sections that fit this pattern\n"
    "  --add-section NAME=FILE, --update-section NAME=FILE, --dump-section NAME=FILE\n"
    "  --rename-section OLD=NEW[,FLAG...], --prefix-sections=TEXT, --prefix-alloc-sections=TEXT\n"
    "  --set-section-flags NAME=FLAG,..., --set-section-alignment NAME=N\n"
    "  --change-section-address NAME{=,+,-}N, and the same with -lma or -vma\n"
    "  --change-addresses=N, --set-start=ADDRESS, --change-start=N\n"
    "  --add-gnu-debuglink=FILE     tell debuggers where the debugging information went\n"
    "  --compress-debug-sections[=zlib|zstd|none], --decompress-debug-sections, --extract-dwo\n"
    "  --redefine-sym OLD=NEW, --redefine-syms=FILE, --prefix-symbols=TEXT\n"
    "  -L, --localize-symbol=NAME, -G, --keep-global-symbol=NAME, --globalize-symbol=NAME,\n"
    "  -W, --weaken-symbol=NAME, --strip-unneeded-symbol=NAME\n"
    "                               in the plural, these, -K and -N take a file of names\n"
    "  --localize-hidden, --weaken\n"
    "  --add-symbol NAME=[SECTION:]VALUE[,FLAG...]\n",
    run_objcopy};
