#include "link/inputs.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "link/archives.h"
#include "link/dependencies.h"
#include "link/errands.h"
#include "link/host.h"
#include "link/libraries.h"
#include "link/object_file.h"
#include "link/provided.h"
#include "link/resolve.h"
#include "link/script.h"
#include "link/workers.h"
#include "obj/raw_data.h"

enum { DEEPEST_SCRIPT = 64 };
enum { MOST_SMALL_MAPPINGS = 16384 }; // a process may have only 65,530 in all

// Searched after the -L folders, as by Debian's GNU ld.
static const char *const default_folders[] = {
    "=/usr/local/lib/x86_64-linux-gnu",
    "=/lib/x86_64-linux-gnu",
    "=/usr/lib/x86_64-linux-gnu",
    "=/usr/local/lib64",
    "=/lib64",
    "=/usr/lib64",
    "=/usr/local/lib",
    "=/lib",
    "=/usr/lib",
};

typedef struct {
    InputFile *file;
    bool as_needed;
} Searchable;

typedef struct {
    Linker *linker;
    VEC(Searchable) searched; // the archives and libraries so far, which a group goes through again
    VEC(LinkInput) reserves;
    uint32_t first_after_reserve;  // into `searched`
    VEC(InputScript) main_scripts; // of -T
    uint32_t main_scripts_loaded;
    Map brought_forward; // by FileId
    unsigned script_depth;
} Loader;

// ---- Finding files

// NULL, with `error` set, if it cannot be read. Two paths to one file give one InputFile.
static InputFile *open_file(Linker *linker, const char *path, int *error) {
    uint32_t known = map_get(&linker->files_by_name, str_from(path));
    if (known)
        return linker->files.items[known - 1];
    File read;
    bool prefers_mapping = link_is_large(linker) && linker->files.count < MOST_SMALL_MAPPINGS;
    if ((*error = (prefers_mapping ? file_read_among_many : file_read)(&linker->arena, path, &read)))
        return NULL;
    InputFile *file = ARENA_NEW(&linker->arena, InputFile);
    *file = (InputFile){.path = path, .id = read.id, .contents = read.contents, .is_mapped = read.is_mapped};
    uint32_t *number = map_slot(&linker->arena, &linker->files_by_id, (Str){(const char *)&file->id, sizeof file->id});
    if (!*number) {
        VEC_PUSH(&linker->arena, &linker->files, file);
        *number = linker->files.count;
    }
    *map_slot(&linker->arena, &linker->files_by_name, str_from(path)) = *number;
    return linker->files.items[*number - 1];
}

static InputFile *open_or_fail(Linker *linker, const char *path) {
    int error;
    InputFile *file = open_file(linker, path, &error);
    if (!file)
        diag_fatal(linker->diags, NO_LOC, "cannot read '%s': %s", path, strerror(error));
    return file;
}

Str inputs_read(Linker *linker, const char *path) {
    return open_or_fail(linker, path)->contents;
}

Map inputs_read_names(Linker *linker, const char *path) {
    Str text = inputs_read(linker, path);
    char *rest = arena_string(&linker->arena, text) + (str_starts_with(text, STR("\xef\xbb\xbf")) ? 3 : 0);
    Map names = {0};
    for (const char *name; (name = strsep(&rest, " \t\r\n"));) {
        uint32_t *place = *name ? map_slot(&linker->arena, &names, str_from(name)) : NULL;
        if (place && !*place)
            *place = names.count;
    }
    return names;
}

static const char *join(Arena *arena, const Str *parts, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += parts[i].length;
    char *text = arena_alloc(arena, length + 1), *end = text;
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, parts[i].data, parts[i].length);
    *end = '\0';
    return text;
}

static Str sysroot(const Linker *linker) {
    return linker->options->sysroot ? str_from(linker->options->sysroot) : STR("");
}

static const char *in_sysroot(Linker *linker, const char *path) {
    return join(&linker->arena, (Str[]){sysroot(linker), str_from(path)}, 2);
}

static const char *expand_sysroot(Linker *linker, const char *path) {
    if (path[0] == '=')
        return in_sysroot(linker, path + 1);
    return str_starts_with(str_from(path), STR("$SYSROOT")) ? in_sysroot(linker, path + strlen("$SYSROOT")) : path;
}

// A folder may hold libraries for several machines, and the search goes on past the others.
static bool is_foreign(Str contents) {
    Archive archive;
    ArchiveMember member;
    if (archive_has_magic(contents) && !archive_open(&archive, contents) && !archive.is_thin &&
        !archive_member(&archive, archive.first_member, &member))
        contents = member.contents;
    const ElfHeader *header = (const ElfHeader *)contents.data;
    return elf_has_magic(contents) && contents.length >= sizeof *header &&
           (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64);
}

static InputFile *try_folder(Linker *linker, Str folder, Str prefix, const char *name, Str suffix) {
    int error;
    InputFile *file =
        open_file(linker, join(&linker->arena, (Str[]){folder, STR("/"), prefix, str_from(name), suffix}, 5), &error);
    if (!file || !is_foreign(file->contents))
        return file;
    diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "skipping '%s', which is for another machine", file->path);
    return NULL;
}

// `name` is what follows -l.
static InputFile *search_folders(Linker *linker, const char *name, bool static_only) {
    VEC_EACH(item, &linker->library_folders) {
        Str folder = str_from(*item);
        InputFile *file = NULL;
        if (name[0] == ':')
            file = try_folder(linker, folder, STR(""), name + 1, STR(""));
        else if (static_only || !(file = try_folder(linker, folder, STR("lib"), name, STR(".so"))))
            file = try_folder(linker, folder, STR("lib"), name, STR(".a"));
        if (file)
            return file;
    }
    return NULL;
}

static InputFile *find_library(Linker *linker, const char *name, bool static_only) {
    Map *found = &linker->files_by_library[static_only];
    uint32_t known = map_get(found, str_from(name));
    if (known)
        return linker->files.items[known - 1];
    InputFile *file = search_folders(linker, name, static_only);
    if (file) {
        *map_slot(&linker->arena, found, str_from(name)) = map_get(&linker->files_by_name, str_from(file->path));
        return file;
    }
    Diag *diag = diag_error(linker->diags, NO_LOC, "cannot find -l%s", name);
    if (static_only && (file = search_folders(linker, name, false)))
        diag_note(diag, NO_LOC, "there is '%s', but a static link needs 'lib%s.a'", file->path, name);
    else if (!strncmp(name, "lib", 3) && search_folders(linker, name + 3, static_only))
        diag_help(diag, "-l adds the 'lib' itself: write -l%s", name + 3);
    else if (name[0] != ':')
        diag_note(diag, NO_LOC, "no library folder has 'lib%s.a'%s", name,
                  static_only ? "" : arena_format(&linker->arena, " or 'lib%s.so'", name));
    diag_abandon(linker->diags);
}

static bool is_inside_sysroot(const Linker *linker, const char *path) {
    char root[PATH_MAX], real[PATH_MAX];
    if (!sysroot(linker).length || !realpath(linker->options->sysroot, root) || !realpath(path, real))
        return false;
    return str_starts_with(str_from(real), str_from(root)) && real[strlen(root)] == '/';
}

// A relative name is sought beside the script, here, and then in the library folders.
static InputFile *find_for_script(Linker *linker, const char *name, const char *script) {
    const char *expanded = expand_sysroot(linker, name);
    if (expanded != name)
        return open_or_fail(linker, expanded);
    if (name[0] == '/')
        return open_or_fail(linker, is_inside_sysroot(linker, script) ? in_sysroot(linker, name) : name);
    const char *slash = strrchr(script, '/');
    int error;
    InputFile *file =
        slash ? try_folder(linker, (Str){script, (size_t)(slash - script)}, STR(""), name, STR("")) : NULL;
    if (file || (file = open_file(linker, name, &error)))
        return file;
    if ((file = search_folders(linker, join(&linker->arena, (Str[]){STR(":"), str_from(name)}, 2), false)))
        return file;
    diag_fatal(linker->diags, NO_LOC, "cannot find '%s', which the script '%s' names", name, script);
}

const InputFile *inputs_find_script(Linker *linker, const char *name, const char *user) {
    const char *slash = user ? strrchr(user, '/') : NULL;
    int error;
    const InputFile *file = open_file(linker, expand_sysroot(linker, name), &error);
    if (!file && name[0] != '/')
        file = search_folders(linker, arena_concat(&linker->arena, ":", name), false);
    return file || !slash ? file : try_folder(linker, (Str){user, (size_t)(slash - user)}, STR(""), name, STR(""));
}

Str inputs_read_script(Linker *linker, const char *path) {
    const InputFile *file = inputs_find_script(linker, path, NULL);
    return file ? file->contents : inputs_read(linker, path);
}

void inputs_add_folder(Linker *linker, const char *folder) {
    VEC_PUSH(&linker->arena, &linker->library_folders, expand_sysroot(linker, folder));
}

// ---- Loading them

void inputs_queue_object(Linker *linker, ObjectFile *file) {
    if (!file->id && !file->is_queued)
        VEC_PUSH(&linker->arena, &linker->queued_objects, file);
    file->is_queued = true;
    errands_post(linker, &file->parsing);
}

static void resolve_queued_objects(Linker *linker) {
    VEC_EACH(file, &linker->queued_objects) {
        errands_await(linker, &(*file)->parsing);
        resolve_object(linker, *file);
    }
    linker->queued_objects.count = 0;
}

static bool search(Linker *linker, Searchable searchable) {
    resolve_queued_objects(linker);
    const InputFile *file = searchable.file;
    return file->archive ? archives_search(linker, file->archive)
                         : libraries_consider(linker, file->library, searchable.as_needed);
}

static void search_and_remember(Loader *loader, Searchable searchable) {
    VEC_PUSH(&loader->linker->arena, &loader->searched, searchable);
    search(loader->linker, searchable);
}

static void search_again(Loader *loader, uint32_t first) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = first; i < loader->searched.count; i++)
            changed |= search(loader->linker, loader->searched.items[i]);
    }
}

static void load_archive(Loader *loader, InputFile *file, LinkInputState state) {
    if (!file->archive)
        file->archive = archives_open(loader->linker, file->path, file->contents);
    if (state.whole_archive)
        archives_load_whole(loader->linker, file->archive);
    else
        search_and_remember(loader, (Searchable){file, false});
}

static void load_lazy_object(Loader *loader, const InputFile *file) {
    Linker *linker = loader->linker;
    InputFile *wrapper = ARENA_NEW(&linker->arena, InputFile);
    wrapper->archive = archives_wrap_object(linker, object_file_new(linker, file->path, STR(""), file->contents));
    search_and_remember(loader, (Searchable){wrapper, false});
}

static SharedLibrary *library_in(Linker *linker, InputFile *file, const char *default_name) {
    if (!file->library) {
        ElfFile elf;
        const char *problem = elf_open(&elf, file->contents);
        if (problem)
            diag_fatal(linker->diags, NO_LOC, "'%s' %s", file->path, problem);
        file->library = libraries_open(linker, file->path, default_name, &elf);
    }
    return file->library;
}

// Each of them, however indirect, counts as if it had been named after --as-needed.
static void offer_dependencies(Loader *loader, const SharedLibrary *user) {
    Linker *linker = loader->linker;
    VEC_EACH(name, &user->dynamic.needed) {
        SharedLibrary *library = dependencies_find(linker, user, *name);
        if (!library || library->is_offered)
            continue;
        library->is_offered = true;
        InputFile *wrapper = ARENA_NEW(&linker->arena, InputFile);
        wrapper->library = library;
        search_and_remember(loader, (Searchable){wrapper, true});
        offer_dependencies(loader, library);
    }
}

static void load_shared_library(Loader *loader, InputFile *file, const LinkInput *input) {
    Linker *linker = loader->linker;
    if (input->state.static_only)
        diag_fatal(linker->diags, NO_LOC, "'%s' is a shared library, which a static link cannot use", file->path);
    library_in(linker, file, input->is_library ? basename(file->path) : input->name);
    search_and_remember(loader, (Searchable){file, input->state.as_needed});
    if (input->state.copies_needed)
        offer_dependencies(loader, file->library);
}

static bool is_shared_library(Str contents) {
    return elf_has_magic(contents) && contents.length >= sizeof(ElfHeader) &&
           ((const ElfHeader *)contents.data)->e_type == ET_DYN;
}

SharedLibrary *inputs_try_library(Linker *linker, const char *path) {
    int error;
    InputFile *file = open_file(linker, path, &error);
    if (!file || !is_shared_library(file->contents) || is_foreign(file->contents))
        return NULL;
    // One that was stripped of its section table still loads.
    return ((const ElfHeader *)file->contents.data)->e_shoff ? library_in(linker, file, basename(path)) : NULL;
}

static void load_list(Loader *loader, const LinkInput *inputs, size_t count, const char *script_path);

static void load_script(Loader *loader, const InputFile *file, LinkInputState state) {
    Linker *linker = loader->linker;
    if (++loader->script_depth > DEEPEST_SCRIPT)
        diag_fatal(linker->diags, NO_LOC, "the script '%s' includes itself, or scripts nest too deeply", file->path);
    InputScript script = script_read(linker, file, state, false);
    load_list(loader, script.inputs.items, script.inputs.count, file->path);
    loader->script_depth--;
}

static void load(Loader *loader, const LinkInput *input, const char *script_path) {
    Linker *linker = loader->linker;
    if (input->is_script) {
        InputScript script = loader->main_scripts.items[loader->main_scripts_loaded++];
        load_list(loader, script.inputs.items, script.inputs.count, script.path);
        return;
    }
    if (input->image.length && input->state.is_lazy && input->is_reserve) {
        load_lazy_object(loader, &(InputFile){.path = input->name, .contents = input->image});
        return;
    }
    if (input->image.length) {
        inputs_queue_object(linker, object_file_new(linker, input->name, STR(""), input->image));
        return;
    }
    InputFile *file = input->is_library ? find_library(linker, input->name, input->state.static_only)
                      : script_path && !input->is_brought_forward ? find_for_script(linker, input->name, script_path)
                                                                  : open_or_fail(linker, input->name);
    if (loader->brought_forward.count && !input->is_brought_forward &&
        map_get(&loader->brought_forward, (Str){(const char *)&file->id, sizeof file->id}))
        return;
    Str contents = file->contents;
    if (input->state.is_binary && !input->is_library)
        inputs_queue_object(linker, object_file_new(linker, file->path, STR(""),
                                                    raw_data_object(&linker->arena, input->name, contents)));
    else if (input->state.is_lazy && !input->state.whole_archive && elf_has_magic(contents) &&
             !is_shared_library(contents))
        load_lazy_object(loader, file);
    else if (archive_has_magic(contents))
        load_archive(loader, file, input->state);
    else if (is_shared_library(contents))
        load_shared_library(loader, file, input);
    else if (elf_has_magic(contents) || memchr(contents.data, '\0', contents.length))
        inputs_queue_object(linker, object_file_new(linker, file->path, STR(""), contents));
    else
        load_script(loader, file, input->state);
}

static void set_aside(Loader *loader, const LinkInput *input) {
    if (!loader->reserves.count)
        loader->first_after_reserve = loader->searched.count;
    VEC_PUSH(&loader->linker->arena, &loader->reserves, *input);
}

// Has the indexes of archives that are yet to come hashed meanwhile. What is wrong with one is found in its turn.
static void look_ahead(Linker *linker, const LinkInput *inputs, size_t count) {
    for (const LinkInput *input = inputs; input < inputs + count; input++) {
        if (input->is_library || input->is_script || input->is_reserve || input->image.length ||
            input->state.whole_archive || !str_ends_with(str_from(input->name), STR(".a")))
            continue;
        int error;
        InputFile *file = open_file(linker, input->name, &error);
        if (!file || file->archive || !archive_has_magic(file->contents) || archive_open(&(Archive){0}, file->contents))
            continue;
        file->archive = archives_open(linker, file->path, file->contents);
        errands_post(linker, &file->archive->hashing);
    }
}

static void load_list(Loader *loader, const LinkInput *inputs, size_t count, const char *script_path) {
    uint32_t group_start = 0;
    bool may_look_ahead = !script_path;
    for (size_t i = 0; i < count; i++) {
        if (may_look_ahead && link_is_large(loader->linker)) {
            look_ahead(loader->linker, inputs + i, count - i);
            may_look_ahead = false;
        }
        if (!i || inputs[i].group != inputs[i - 1].group)
            group_start = loader->searched.count;
        if (inputs[i].is_reserve)
            set_aside(loader, &inputs[i]);
        else
            load(loader, &inputs[i], script_path);
        if (inputs[i].group && (i + 1 == count || inputs[i + 1].group != inputs[i].group))
            search_again(loader, group_start);
    }
}

static bool is_any_name_missing(Linker *linker) {
    if (linker->options->host)
        host_offer_symbols(linker);
    VEC_EACH(id, &linker->unresolved) {
        Symbol *symbol = link_symbol(linker, *id);
        libraries_search(linker, symbol);
        if (symbol->state == STATE_UNDEFINED && !symbol->is_from_host && !provided_is_standard(symbol))
            return true;
    }
    return false;
}

// What they need in turn may be in a library that followed them on the command line.
static void load_reserves(Loader *loader) {
    if (!loader->reserves.count || !is_any_name_missing(loader->linker))
        return;
    VEC_EACH(input, &loader->reserves)
        if (!loader->linker->options->host || !input->is_library || search_folders(loader->linker, input->name, true))
            load(loader, input, NULL);
    search_again(loader, loader->first_after_reserve);
}

static void refuse_to_overwrite_input(Linker *linker) {
    const char *path = linker->options->output_path;
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    FileId id = {status.st_dev, status.st_ino};
    if (map_get(&linker->files_by_id, (Str){(const char *)&id, sizeof id}))
        diag_fatal(linker->diags, NO_LOC, "the output '%s' is also an input", path);
}

// As in GNU ld, a file that a rule names joins the link where the script does, unless it has come before.
static void bring_forward(Linker *linker, InputScript *script, Map *seen, Map *moved, LinkInputState state) {
    VEC_EACH(input, &script->inputs)
        *map_slot(&linker->arena, seen, str_from(input->name)) = true;
    VEC_EACH(name, &script->placed_files) {
        int error;
        const InputFile *file = map_get(seen, str_from(*name)) ? NULL : open_file(linker, *name, &error);
        if (!file || !elf_has_magic(file->contents) || map_get(seen, str_from(file->path)))
            continue;
        *map_slot(&linker->arena, seen, str_from(*name)) = true;
        *map_slot(&linker->arena, moved, (Str){(const char *)&file->id, sizeof file->id}) = true;
        VEC_PUSH(&linker->arena, &script->inputs,
                 (LinkInput){.name = *name, .state = state, .is_brought_forward = true});
    }
}

// Their ENTRY, EXTERN and assignments bear on all inputs, also on those that come before them.
static void read_main_scripts(Loader *loader) {
    Linker *linker = loader->linker;
    const LinkInput *listed = linker->options->inputs.items;
    Map seen = {0};
    VEC_EACH(input, &linker->options->inputs) {
        if (!input->is_script)
            continue;
        for (; listed < input; listed++)
            *map_slot(&linker->arena, &seen, str_from(listed->name)) = true;
        const InputFile *file = inputs_find_script(linker, input->name, NULL);
        InputScript script = script_read(linker, file ? file : open_or_fail(linker, input->name), input->state, true);
        bring_forward(linker, &script, &seen, &loader->brought_forward, input->state);
        VEC_PUSH(&linker->arena, &loader->main_scripts, script);
    }
}

void inputs_load(Linker *linker) {
    const LinkOptions *options = linker->options;
    VEC_EACH(folder, &options->library_folders)
        inputs_add_folder(linker, *folder);
    for (size_t i = 0; i < COUNT_OF(default_folders) && !options->no_default_folders; i++)
        inputs_add_folder(linker, default_folders[i]);

    Loader loader = {.linker = linker};
    read_main_scripts(&loader);
    load_list(&loader, options->inputs.items, options->inputs.count, NULL);
    resolve_queued_objects(linker);
    load_reserves(&loader);
    // Where GNU ld would now fail, a library that came too early still serves.
    linker->is_looking_back = true;
    if (!resolve_allows_undefined(linker))
        search_again(&loader, 0);
    errands_stop(linker);
    refuse_to_overwrite_input(linker);
}
