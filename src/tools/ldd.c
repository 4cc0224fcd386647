// ldd: the libraries that a file needs, found as the loader finds them. Nothing is run, or even mapped to be run.
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "load/bind.h"
#include "load/x64_platform.h"
#include "tools/json.h"
#include "tools/tools.h"

// Addresses are made up: the same on every run, and shaped like real ones.
#define VDSO_ADDRESS 0x7ffff7fc8000
#define FIRST_ADDRESS 0x7ffff7f00000

typedef enum { FORM_LIST, FORM_TREE, FORM_JSON } Form;

typedef struct {
    const Module *user;
    const ElfSymbol *symbol;
    bool has_other_size; // it is defined, but does not fit the program's copy
} BadSymbol;

typedef struct {
    const Module *user, *provider;
    const Version *version;
} BadVersion;
typedef VEC(BadVersion) BadVersions;

typedef struct {
    Job *job;
    Text *out;
    Json json;
    Form form;
    bool checks_data, checks_functions, shows_unused, shows_versions;

    // Of the file at hand.
    Arena *arena;
    ModuleSet set;
    ModuleList preloads, listed;
    VEC(BadSymbol) bad_symbols;
} Ldd;

static void put(Ldd *ldd, const char *before, const char *name, const char *after) {
    text_put(ldd->out, before);
    text_put(ldd->out, name);
    text_put(ldd->out, after);
}

// glibc's loader is always at hand, and goes by the name that the program has for it.
static void offer_interpreter(Ldd *ldd) {
    Module *interpreter = modules_open_file(&ldd->set, PLATFORM_INTERPRETER);
    const char *name = image_interpreter(&ldd->set.program->image);
    interpreter->name = name ? name : interpreter->name;
    interpreter->rule = RULE_INTERPRETER;
    VEC_PUSH(ldd->arena, &ldd->set.waiting, interpreter);
}

static void load_libraries(Ldd *ldd) {
    ModuleSet *set = &ldd->set;
    offer_interpreter(ldd);
    ldd->preloads = modules_preload(set, getenv("LD_PRELOAD"));
    modules_load_closure(set, set->program, ldd->preloads);
    modules_make_global(set, set->program->closure);
    EACH_MODULE(module, set->program) {
        module->is_permanent = true;
        VEC_PUSH(ldd->arena, &ldd->listed, module);
        // glibc lists itself right after the last library that it had found when it was asked for.
        Module **place = &VEC_LAST(&ldd->listed);
        for (; module->rule == RULE_INTERPRETER && place[-1]->is_missing; place--) {
            place[0] = place[-1];
            place[-1] = module;
        }
    }
}

// Binds as the loader would, and marks each module that gives a definition.
static void check_relocations(Ldd *ldd, Module *user, ElfRelocations table, size_t first, bool skips_calls) {
    uint32_t last_index = 0;
    SymbolUse last_use = USE_ADDRESS;
    for (size_t i = first; i < table.count; i++) {
        uint32_t index = ELF64_R_SYM(table.items[i].r_info), type = ELF64_R_TYPE(table.items[i].r_info);
        SymbolUse use = bind_use_of(type);
        if (!index || index >= user->dynamic.symbol_limit || (index == last_index && use == last_use) ||
            (skips_calls && type == R_X86_64_JUMP_SLOT))
            continue;
        last_index = index;
        last_use = use;
        const ElfSymbol *symbol = &user->dynamic.symbols[index];
        Definition found = bind_symbol(&ldd->set, user, symbol, use);
        if (found.module)
            found.module->mark = ldd->set.mark;
        if (found.module ? use == USE_COPY && found.symbol->st_size != symbol->st_size : !symbol_is_weak(symbol))
            VEC_PUSH(ldd->arena, &ldd->bad_symbols, (BadSymbol){user, symbol, found.module != NULL});
    }
}

static void check_symbols_of(Ldd *ldd, Module *user, bool checks_functions) {
    const Dynamic *dynamic = &user->dynamic;
    check_relocations(ldd, user, dynamic->relocations, dynamic->relative_count, false);
    check_relocations(ldd, user, dynamic->plt_relocations, 0, !checks_functions && !(dynamic->flags & DF_BIND_NOW));
}

static void check_all_symbols(Ldd *ldd, bool checks_functions) {
    ModuleList order = modules_sort(&ldd->set, ldd->arena, ldd->set.program->closure, false);
    VEC_EACH(module, &order)
        if ((*module)->rule != RULE_INTERPRETER)
            check_symbols_of(ldd, *module, checks_functions);
}

static ModuleList find_unused(Ldd *ldd) {
    Module *program = ldd->set.program;
    ldd->set.mark++;
    check_symbols_of(ldd, program, true);
    ldd->bad_symbols.count = 0;
    ModuleList unused = {0};
    VEC_EACH(need, &program->needs)
        if (need->module->mark != ldd->set.mark && need->module->rule != RULE_INTERPRETER)
            VEC_PUSH(ldd->arena, &unused, need->module);
    return unused;
}

static BadVersions find_bad_versions(Ldd *ldd) {
    BadVersions versions = {0};
    VEC_EACH(user, &ldd->listed)
        VEC_EACH(version, &(*user)->dynamic.needed_versions) {
            const Module *provider;
            VersionState state = modules_check_version(&ldd->set, version, &provider);
            if (state == VERSION_MISSING || state == VERSION_NO_INFORMATION)
                VEC_PUSH(ldd->arena, &versions, (BadVersion){*user, provider, version});
        }
    return versions;
}

static void print_bad_versions(Ldd *ldd) {
    BadVersions versions = find_bad_versions(ldd);
    VEC_EACH(bad, &versions) {
        text_format(ldd->out, "%s: %s: ", ldd->set.program->path, bad->provider->path);
        if (bad->provider->dynamic.defines_versions)
            put(ldd, bad->version->is_weak ? "weak version `" : "version `", bad->version->name, "' not found");
        else
            text_put(ldd->out, "no version information available");
        put(ldd, " (required by ", bad->user->path, ")\n");
    }
}

static void print_bad_symbols(Ldd *ldd) {
    VEC_EACH(bad, &ldd->bad_symbols)
        if (bad->has_other_size) {
            text_format(ldd->out, "%s: Symbol `%s' has different size in shared object, consider re-linking\n",
                        ldd->set.program->path, dynamic_symbol_name(&bad->user->dynamic, bad->symbol));
        } else {
            text_put(ldd->out, bind_describe_undefined(ldd->arena, bad->user, bad->symbol));
            put(ldd, "\t(", bad->user->path, ")\n");
        }
}

static void print_address(Ldd *ldd, uint64_t address) {
    text_put(ldd->out, " (0x");
    text_hex(ldd->out, address, 16, '0');
    text_put(ldd->out, ")\n");
}

static void print_library(Ldd *ldd, const Module *module, uint64_t *address) {
    put(ldd, "\t", module->name, module->is_missing ? " => not found\n" : "");
    if (module->is_missing)
        return;
    if (strcmp(module->name, module->path) != 0)
        put(ldd, " => ", module->path, "");
    *address -= align_up(module->image.file_size, LOAD_PAGE);
    print_address(ldd, *address);
}

static void print_libraries(Ldd *ldd) {
    uint64_t address = FIRST_ADDRESS;
    uint32_t next = 1;
    // The vDSO is first, unless glibc's loader is the first library.
    if (next < ldd->listed.count && ldd->listed.items[next]->rule == RULE_INTERPRETER)
        print_library(ldd, ldd->listed.items[next++], &address);
    text_put(ldd->out, "\t" PLATFORM_VDSO);
    print_address(ldd, VDSO_ADDRESS);
    while (next < ldd->listed.count)
        print_library(ldd, ldd->listed.items[next++], &address);
}

static void print_versions(Ldd *ldd) {
    const char *heading = "\n\tVersion information:\n";
    VEC_EACH(user, &ldd->listed) {
        if (!(*user)->dynamic.needed_versions.count)
            continue;
        text_put(ldd->out, heading);
        heading = "";
        put(ldd, "\t", (*user)->path, ":\n");
        VEC_EACH(version, &(*user)->dynamic.needed_versions) {
            const Module *provider;
            bool is_found = modules_check_version(&ldd->set, version, &provider) == VERSION_FOUND;
            put(ldd, "\t\t", version->file, " (");
            put(ldd, version->name, version->is_weak ? ") [WEAK] => " : ") => ",
                is_found ? provider->path : "not found");
            text_char(ldd->out, '\n');
        }
    }
}

static void print_unused(Ldd *ldd) {
    ModuleList unused = find_unused(ldd);
    if (unused.count) {
        text_put(ldd->out, "Unused direct dependencies:\n");
        ldd->job->status = EXIT_FAILURE;
    }
    VEC_EACH(module, &unused)
        put(ldd, "\t", (*module)->path, "\n");
}

static void print_list(Ldd *ldd) {
    print_bad_versions(ldd);
    if (ldd->shows_unused) {
        print_unused(ldd);
        return;
    }
    if (ldd->set.program->needs.count)
        print_libraries(ldd);
    else
        text_put(ldd->out, "\tstatically linked\n");
    if (ldd->checks_data)
        check_all_symbols(ldd, ldd->checks_functions);
    print_bad_symbols(ldd);
    if (ldd->shows_versions)
        print_versions(ldd);
}

static CandidateList places_tried(Ldd *ldd, const Module *missing) {
    return modules_places_tried(&ldd->set, ldd->arena, missing->requester.parent, missing->name);
}

// A library's own needs are shown under the file that first needed it.
static void print_branch(Ldd *ldd, const Module *parent, const char *name, Module *module, int depth) {
    text_repeat(ldd->out, ' ', 4 * depth);
    put(ldd, "", name, " => ");
    if (module->is_missing) {
        text_put(ldd->out, "not found\n");
        CandidateList places = places_tried(ldd, module);
        VEC_EACH(place, &places) {
            text_repeat(ldd->out, ' ', 4 * depth + 4);
            text_format(ldd->out, "looked in %s [%s]\n", search_place_name(*place), search_rule_name(place->rule));
        }
        return;
    }
    bool is_first = module_parent(module) == parent && module->mark != ldd->set.mark;
    text_format(ldd->out, "%s [%s]\n", module->path, is_first ? search_rule_name(module->rule) : "already loaded");
    if (!is_first)
        return;
    module->mark = ldd->set.mark;
    VEC_EACH(need, &module->needs)
        print_branch(ldd, module, need->name, need->module, depth + 1);
}

static void print_tree(Ldd *ldd) {
    const Module *program = ldd->set.program;
    put(ldd, "", program->path, "\n");
    ldd->set.mark++;
    VEC_EACH(module, &ldd->preloads)
        if (!(*module)->problem)
            print_branch(ldd, program, arena_concat(ldd->arena, "LD_PRELOAD: ", (*module)->name), *module, 1);
    VEC_EACH(need, &program->needs)
        print_branch(ldd, program, need->name, need->module, 1);
    print_bad_versions(ldd);
    check_all_symbols(ldd, true);
    print_bad_symbols(ldd);
    if (ldd->shows_unused)
        print_unused(ldd);
    if (ldd->shows_versions)
        print_versions(ldd);
}

static void write_needs(Ldd *ldd, const Module *module) {
    json_open(&ldd->json, "needs", '[');
    VEC_EACH(need, &module->needs)
        json_string(&ldd->json, NULL, need->name);
    json_close(&ldd->json, ']');
}

static void write_library(Ldd *ldd, const Module *module) {
    Json *json = &ldd->json;
    json_open(json, NULL, '{');
    json_string(json, "name", module->name);
    json_string(json, "path", module->is_missing ? NULL : module->path);
    json_string(json, "rule", module->is_missing ? NULL : search_rule_name(module->rule));
    json_string(json, "needed_by", module_parent(module)->path);
    write_needs(ldd, module);
    if (module->is_missing) {
        CandidateList places = places_tried(ldd, module);
        json_open(json, "looked_in", '[');
        VEC_EACH(place, &places)
            json_string(json, NULL, search_place_name(*place));
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void write_bad_versions(Ldd *ldd) {
    Json *json = &ldd->json;
    BadVersions versions = find_bad_versions(ldd);
    json_open(json, "missing_versions", '[');
    VEC_EACH(bad, &versions) {
        json_open(json, NULL, '{');
        json_string(json, "version", bad->version->name);
        json_string(json, "library", bad->provider->path);
        json_string(json, "needed_by", bad->user->path);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_bad_symbols(Ldd *ldd) {
    Json *json = &ldd->json;
    check_all_symbols(ldd, true);
    json_open(json, "missing_symbols", '[');
    VEC_EACH(bad, &ldd->bad_symbols) {
        if (bad->has_other_size)
            continue;
        const Version *version = dynamic_symbol_version(&bad->user->dynamic, bad->symbol);
        json_open(json, NULL, '{');
        json_string(json, "name", dynamic_symbol_name(&bad->user->dynamic, bad->symbol));
        json_string(json, "version", version ? version->name : NULL);
        json_string(json, "needed_by", bad->user->path);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_json(Ldd *ldd) {
    Json *json = &ldd->json;
    const Module *program = ldd->set.program;
    json_open(json, NULL, '{');
    json_string(json, "file", program->path);
    json_string(json, "interpreter", image_interpreter(&program->image));
    write_needs(ldd, program);
    json_open(json, "libraries", '[');
    for (uint32_t i = 1; i < ldd->listed.count; i++)
        write_library(ldd, ldd->listed.items[i]);
    json_close(json, ']');
    write_bad_versions(ldd);
    write_bad_symbols(ldd);
    ModuleList unused = find_unused(ldd);
    json_open(json, "unused", '[');
    VEC_EACH(module, &unused)
        json_string(json, NULL, (*module)->path);
    json_close(json, ']');
    json_close(json, '}');
}

// glibc's loader stops at a file that it finds and cannot use, and its ldd shows that on standard output.
static bool check_libraries(Ldd *ldd) {
    VEC_EACH(module, &ldd->preloads)
        if ((*module)->problem && ldd->form == FORM_LIST)
            text_format(ldd->out, "ERROR: ld.so: object '%s' from LD_PRELOAD cannot be preloaded (%s): ignored.\n",
                        (*module)->name, (*module)->is_missing ? "cannot open shared object file" : (*module)->problem);
    VEC_EACH(module, &ldd->listed) {
        if (!(*module)->problem || (*module)->is_missing)
            continue;
        if (ldd->form == FORM_LIST)
            text_format(ldd->out, "%s: error while loading shared libraries: %s: %s\n", ldd->set.program->path,
                        (*module)->path, (*module)->problem);
        else
            diag_error(ldd->job->diags, NO_LOC, "'%s', which '%s' needs, cannot be loaded: %s", (*module)->path,
                       module_parent(*module)->path, (*module)->problem);
        ldd->job->status = EXIT_FAILURE;
        return false;
    }
    return true;
}

static void examine(Ldd *ldd, const char *path) {
    static void (*const printers[])(Ldd *) = {
        [FORM_LIST] = print_list, [FORM_TREE] = print_tree, [FORM_JSON] = write_json};
    const Module *program = modules_open_program(&ldd->set, path, path);
    if (!program->dynamic.entries) {
        diag_error(ldd->job->diags, NO_LOC, "'%s' is not a dynamic executable: %s", path,
                   program->problem ? program->problem : "it is statically linked");
        return;
    }
    load_libraries(ldd);
    if (check_libraries(ldd))
        printers[ldd->form](ldd);
}

static void examine_path(Ldd *ldd, const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists || !S_ISREG(status.st_mode)) {
        diag_error(ldd->job->diags, NO_LOC, "cannot read '%s': %s", path,
                   exists ? strerror(S_ISDIR(status.st_mode) ? EISDIR : ENOEXEC) : strerror(errno));
        return;
    }
    Arena scratch = ldd->job->arena;
    ldd->arena = &scratch;
    ldd->listed = (ModuleList){0};
    ldd->bad_symbols.count = ldd->bad_symbols.capacity = 0;
    examine(ldd, strchr(path, '/') ? path : arena_concat(&scratch, "./", path));
    modules_clear(&ldd->set);
    ldd->arena = NULL;
}

static void run(Job *job) {
    enum { TREE = 256, JSON };
    static const struct option words[] = {{"data-relocs", no_argument, NULL, 'd'},
                                          {"function-relocs", no_argument, NULL, 'r'},
                                          {"unused", no_argument, NULL, 'u'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {"tree", no_argument, NULL, TREE},
                                          {"json", no_argument, NULL, JSON},
                                          {0}};
    Ldd ldd = {
        job, &job->out, {.out = &job->out}, .set = modules_new(job->arena.pool, getenv("LD_LIBRARY_PATH"), false)};
    for (int option; (option = job_next_option(job, "druv", words)) != -1;)
        switch (option) {
        case 'r': ldd.checks_functions = true; FALLTHROUGH;
        case 'd': ldd.checks_data = true; break;
        case 'u': ldd.shows_unused = true; break;
        case 'v': ldd.shows_versions = true; break;
        default: ldd.form = option == TREE ? FORM_TREE : FORM_JSON;
        }
    StringList paths = job_operands(job, NULL);
    if (!paths.count)
        diag_fatal(job->diags, NO_LOC, "no file is named");
    if (ldd.form == FORM_JSON)
        json_open(&ldd.json, NULL, '[');
    VEC_EACH(path, &paths) {
        if (paths.count > 1 && ldd.form == FORM_LIST)
            put(&ldd, "", *path, ":\n");
        examine_path(&ldd, *path);
    }
    if (ldd.form == FORM_JSON) {
        json_close(&ldd.json, ']');
        text_char(ldd.out, '\n');
    }
}

const ObjectTool ldd_tool = {
    "ldd",
    "[OPTION]... FILE...\n"
    "  -d, --data-relocs      report missing data symbols\n"
    "  -r, --function-relocs  report missing data symbols and functions\n"
    "  -u, --unused           list the direct dependencies that nothing is taken from\n"
    "  -v, --verbose          list the versions that each file needs\n"
    "      --tree             show who needs each library, how it was found, and all that is missing\n"
    "      --json             the same as JSON\n",
    run};
