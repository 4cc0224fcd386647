#include "load/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LONGEST_PRELOAD_FILE = 64 << 10 };

ModuleSet modules_new(Pool *pool, const char *library_path, bool maps_images) {
    return (ModuleSet){pool, {arena_new(pool), .library_path = library_path}, .maps_images = maps_images};
}

Module *modules_new_module(ModuleSet *set, const char *name) {
    Module *module = set->spare;
    Arena arena;
    if (module) {
        set->spare = module->root;
        arena = module->empty_arena;
    } else {
        arena = arena_new(set->pool);
        module = ARENA_NEW(&arena, Module);
    }
    *module = (Module){.arena = arena, .empty_arena = arena};
    module->name = module->path = arena_string(&module->arena, str_from(name));
    module->link.l_name = (char *)module->path;
    module->requester.parent = set->search.program;
    return module;
}

void modules_release(ModuleSet *set, Module *module) {
    image_close(&module->image);
    module->root = set->spare;
    set->spare = module;
}

void modules_clear(ModuleSet *set) {
    EACH_MODULE(module, set->program)
        modules_release(set, module);
    VEC_EACH(module, &set->waiting)
        modules_release(set, *module);
    set->waiting = (ModuleList){0};
    set->search.program = NULL;
}

static void fail(Module *module, const char *problem) {
    module->problem = problem;
    module->dynamic = (Dynamic){0};
}

static void read_tables(Module *module) {
    const Dynamic *dynamic = &module->dynamic;
    const char *problem = dynamic_read(&module->arena, &module->image, module->is_from_host, &module->dynamic);
    if (problem)
        fail(module, problem);
    module->link.l_addr = module->image.base;
    module->link.l_name = (char *)module->path;
    module->link.l_ld = (Elf64_Dyn *)dynamic->entries;
    module->requester = (Requester){dynamic->rpath, dynamic->runpath, search_origin_of(&module->arena, module->path),
                                    dynamic->flags_1 & DF_1_NODEFLIB, module->requester.parent};
    module->is_permanent |= (dynamic->flags_1 & DF_1_NODELETE) != 0;
}

static void take_contents(ModuleSet *set, Module *module, int descriptor) {
    module->problem = (set->maps_images ? image_map : image_view)(&module->image, descriptor);
}

// A pipe with no writer must not hold the search up.
static int open_for_loading(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static Module *open_image(ModuleSet *set, const char *path) {
    Module *module = modules_new_module(set, path);
    int descriptor = open_for_loading(path);
    if (descriptor < 0) {
        module->problem = strerrordesc_np(errno);
        return module;
    }
    module->problem = image_open(&module->arena, descriptor, &module->image);
    if (!module->problem)
        take_contents(set, module, descriptor);
    close(descriptor);
    return module;
}

Module *modules_open_file(ModuleSet *set, const char *path) {
    Module *module = open_image(set, path);
    if (!module->problem)
        read_tables(module);
    return module;
}

Module *modules_open_program(ModuleSet *set, const char *path, const char *real_path) {
    Module *program = open_image(set, path);
    if (!program->problem && image_segment(&program->image, PT_DYNAMIC))
        read_tables(program);
    program->requester.origin = search_origin_of(&program->arena, real_path);
    program->link.l_name = "";
    program->is_global = true;
    set->program = set->last = set->last_global = program;
    set->search.program = &program->requester;
    set->added_count++;
    return program;
}

Module *modules_adopt(ModuleSet *set, const char *path, Image image) {
    Module *module = modules_new_module(set, path);
    module->image = image;
    module->rule = RULE_HOST;
    module->is_from_host = module->is_permanent = module->is_relocated = true;
    read_tables(module);
    return module;
}

void modules_append(ModuleSet *set, Module *module) {
    module->link.l_prev = &set->last->link;
    __atomic_store_n(&set->last->link.l_next, &module->link, __ATOMIC_RELEASE);
    set->last = module;
    set->added_count++;
}

Module *module_parent(const Module *module) {
    const Requester *parent = module->requester.parent;
    return parent ? (Module *)((const char *)parent - offsetof(Module, requester)) : NULL;
}

void modules_unlink(ModuleSet *set, Module *module) {
    Module *before = (Module *)module->link.l_prev, *after = module_next(module);
    __atomic_store_n(&before->link.l_next, module->link.l_next, __ATOMIC_RELEASE);
    if (after)
        after->link.l_prev = &before->link;
    else
        set->last = before;
    EACH_MODULE(other, set->program) {
        if (other->next_global == module) {
            __atomic_store_n(&other->next_global, module->next_global, __ATOMIC_RELEASE);
            if (set->last_global == module)
                set->last_global = other;
        }
        if (other->requester.parent == &module->requester)
            other->requester.parent = module->requester.parent;
    }
    set->removed_count++;
}

static bool goes_by(const Module *module, const char *name) {
    if (module->problem || module->is_closing)
        return false;
    if (strcmp(module->name, name) == 0 || strcmp(module->path, name) == 0 ||
        (module->dynamic.soname && strcmp(module->dynamic.soname, name) == 0))
        return true;
    VEC_EACH(other, &module->other_names)
        if (strcmp(*other, name) == 0)
            return true;
    return false;
}

Module *modules_find(const ModuleSet *set, const char *name) {
    // The name that the program was started by is no name of a library.
    const char *own_name = set->program->dynamic.soname;
    if (own_name && strcmp(own_name, name) == 0)
        return set->program;
    EACH_MODULE(module, module_next(set->program))
        if (goes_by(module, name))
            return module;
    return NULL;
}

static Module *admit_waiting(ModuleSet *set, Module *requester, const char *name) {
    VEC_EACH(slot, &set->waiting) {
        Module *module = *slot;
        if (goes_by(module, name)) {
            *slot = VEC_LAST(&set->waiting);
            set->waiting.count--;
            module->requester.parent = &requester->requester;
            modules_append(set, module);
            return module;
        }
    }
    return NULL;
}

typedef struct {
    Module *module;
    int descriptor, error;
    const char *foreign_problem;
} Attempt;

static bool try_candidate(void *context, Arena *arena, Candidate candidate) {
    Attempt *attempt = context;
    Module *module = attempt->module;
    int descriptor = candidate.path ? open_for_loading(candidate.path) : -1;
    if (descriptor < 0) {
        if (candidate.path && errno != ENOENT && (errno != ENOTDIR || candidate.rule == RULE_PATH))
            attempt->error = errno;
        return false;
    }
    const char *problem = image_open(arena, descriptor, &module->image);
    if (module->image.is_foreign) {
        attempt->foreign_problem = problem;
        close(descriptor);
        return false;
    }
    module->problem = problem;
    module->path = arena_string(arena, str_from(candidate.path));
    module->rule = candidate.rule;
    attempt->descriptor = descriptor;
    return true;
}

// Another path may lead to a file that is loaded.
static Module *find_same_file(const ModuleSet *set, FileId id) {
    EACH_MODULE(module, module_next(set->program))
        if (!module->problem && !module->is_closing && module->image.id.inode == id.inode &&
            module->image.id.device == id.device)
            return module;
    return NULL;
}

// A process can have only one libc, and one of glibc's loader, whichever file is asked for.
static Module *find_in_host(ModuleSet *set, Module *requester, const char *soname) {
    Module *known = soname ? modules_find(set, soname) : NULL;
    if (soname && !known)
        known = admit_waiting(set, requester, soname);
    return known && (known->rule == RULE_HOST || known->rule == RULE_INTERPRETER) ? known : NULL;
}

static void load_library(ModuleSet *set, Module *module, int descriptor) {
    if (module->image.type == ET_EXEC)
        module->problem = "cannot dynamically load executable";
    else
        take_contents(set, module, descriptor);
    if (!module->problem)
        read_tables(module);
    if (module->dynamic.flags_1 & DF_1_PIE)
        fail(module, "cannot dynamically load position-independent executable");
}

// Fills in `module`, unless its file turns out to be that of another, which is then the result.
static Module *search_and_load(ModuleSet *set, Module *requester, Module *module, bool only_finds) {
    Attempt attempt = {module, .error = ENOENT};
    if (!search_visit(&set->search, &module->arena, &requester->requester, module->name, try_candidate, &attempt)) {
        module->is_missing = true;
        module->problem =
            attempt.foreign_problem
                ? attempt.foreign_problem
                : arena_concat(&module->arena, "cannot open shared object file: ", strerrordesc_np(attempt.error));
        return NULL;
    }
    Module *same = module->problem ? NULL : find_same_file(set, module->image.id);
    if (!same && !module->problem && !only_finds) {
        load_library(set, module, attempt.descriptor);
        same = find_in_host(set, requester, module->dynamic.soname);
    }
    close(attempt.descriptor);
    return same;
}

Module *modules_require(ModuleSet *set, Module *requester, const char *name, bool only_finds) {
    Arena scratch = requester->arena;
    if (strchr(name, '$'))
        name = search_expand(&scratch, &requester->requester, str_from(name));
    Module *known = modules_find(set, name);
    if (known || (known = admit_waiting(set, requester, name)))
        return known;

    Module *module = modules_new_module(set, name);
    module->requester.parent = &requester->requester;
    known = search_and_load(set, requester, module, only_finds);
    if (known)
        VEC_PUSH(&known->arena, &known->other_names, arena_string(&known->arena, str_from(module->name)));
    if (known || (only_finds && !module->problem)) {
        modules_release(set, module);
        return known;
    }
    modules_append(set, module);
    return module;
}

static const char *read_system_preloads(Arena *arena) {
    int descriptor = open_for_loading("/etc/ld.so.preload");
    if (descriptor < 0)
        return "";
    char *text = ARENA_ARRAY(arena, char, LONGEST_PRELOAD_FILE + 1);
    ssize_t length = read(descriptor, text, LONGEST_PRELOAD_FILE);
    close(descriptor);
    for (char *comment; length > 0 && (comment = strchr(text, '#'));)
        memset(comment, ' ', strcspn(comment, "\n"));
    return text;
}

ModuleList modules_preload(ModuleSet *set, const char *list) {
    static const char separators[] = " :\t\n";
    Arena *arena = &set->program->arena;
    list = arena_concat(arena, list ? arena_concat(arena, list, " ") : "", read_system_preloads(arena));
    ModuleList modules = {0};
    while (*(list += strspn(list, separators))) {
        Str name = {list, strcspn(list, separators)};
        list += name.length;
        Module *module = modules_require(set, set->program, arena_string(arena, name), false);
        if (module->problem)
            modules_unlink(set, module);
        VEC_PUSH(arena, &modules, module);
    }
    return modules;
}

static void load_needs(ModuleSet *set, Module *module) {
    const Dynamic *dynamic = &module->dynamic;
    module->knows_needs = true;
    for (size_t i = 0; i < dynamic->entry_count; i++) {
        int64_t tag = dynamic->entries[i].d_tag;
        if (!dynamic_names_library(tag))
            continue;
        const char *name = elf_string(dynamic->strings, dynamic->entries[i].d_un.d_val);
        Module *needed = modules_require(set, module, name, false);
        if (needed->problem && tag == DT_AUXILIARY)
            modules_unlink(set, needed); // not released: a thread may be walking the list
        else
            VEC_PUSH(&module->arena, &module->needs, (Need){name, needed, tag != DT_NEEDED});
    }
}

static bool add_once(ModuleSet *set, Module *root, ModuleList *list, Module *module) {
    if (module->problem || module->mark == set->mark)
        return false;
    module->mark = set->mark;
    VEC_PUSH(&root->arena, list, module);
    return true;
}

void modules_load_closure(ModuleSet *set, Module *root, ModuleList first) {
    if (root->closure.count)
        return;
    ModuleList list = {0};
    set->mark++;
    add_once(set, root, &list, root);
    VEC_EACH(module, &first)
        add_once(set, root, &list, *module);
    for (uint32_t i = 0; i < list.count;) {
        Module *module = list.items[i];
        if (!module->knows_needs)
            load_needs(set, module);
        uint32_t place = i;
        VEC_EACH(need, &module->needs)
            if (add_once(set, root, &list, need->module) && need->is_filtee) {
                memmove(list.items + place + 1, list.items + place, (list.count - 1 - place) * sizeof(Module *));
                list.items[place++] = need->module;
            }
        i += place == i;
    }
    root->closure.items = list.items;
    __atomic_store_n(&root->closure.count, list.count, __ATOMIC_RELEASE);
}

void modules_make_global(ModuleSet *set, ModuleList modules) {
    VEC_EACH(module, &modules)
        if (!(*module)->is_global) {
            (*module)->is_global = true;
            __atomic_store_n(&set->last_global->next_global, *module, __ATOMIC_RELEASE);
            set->last_global = *module;
        }
}

// Those that are still to be placed bear the set's mark.
static void place_after_needs(ModuleSet *set, ModuleList *order, Module *module, bool heeds_borrowings) {
    if (module->mark != set->mark)
        return;
    module->mark = 0;
    VEC_EACH(need, &module->needs)
        if (need->module != set->program)
            place_after_needs(set, order, need->module, heeds_borrowings);
    for (size_t i = MOST_BORROWINGS; heeds_borrowings && i--;)
        if (module->borrowings[i])
            place_after_needs(set, order, module->borrowings[i], true);
    order->items[order->count++] = module;
}

ModuleList modules_sort(ModuleSet *set, Arena *arena, ModuleList modules, bool heeds_borrowings) {
    ModuleList order = {ARENA_ARRAY_UNSET(arena, Module *, modules.count), 0, modules.count};
    set->mark++;
    VEC_EACH(module, &modules)
        (*module)->mark = set->mark;
    for (uint32_t i = modules.count; i--;)
        place_after_needs(set, &order, modules.items[i], heeds_borrowings);
    if (!heeds_borrowings)
        return order;
    // Where a borrowing and a need form a circle, the need wins.
    ModuleList reversed = {ARENA_ARRAY_UNSET(arena, Module *, order.count), order.count, order.count};
    for (uint32_t i = 0; i < order.count; i++)
        reversed.items[i] = order.items[order.count - 1 - i];
    return modules_sort(set, arena, reversed, false);
}

VersionState modules_check_version(const ModuleSet *set, const Version *version, const Module **provider) {
    *provider = modules_find(set, version->file);
    if (!*provider)
        return VERSION_NO_LIBRARY;
    if (!(*provider)->dynamic.defines_versions)
        return VERSION_NO_INFORMATION;
    return dynamic_defines_version(&(*provider)->dynamic, version->name) ? VERSION_FOUND : VERSION_MISSING;
}

static bool note_candidate(void *context, Arena *arena, Candidate candidate) {
    CandidateList *places = context;
    if (!candidate.folder || !places->count || VEC_LAST(places).folder != candidate.folder)
        VEC_PUSH(arena, places, candidate);
    return false;
}

CandidateList modules_places_tried(ModuleSet *set, Arena *arena, const Requester *requester, const char *name) {
    CandidateList places = {0};
    search_visit(&set->search, arena, requester, name, note_candidate, &places);
    return places;
}
