#include "api/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "api/placement.h"
#include "base/hash.h"
#include "obj/elf_reader.h"
#include "x64/relocation.h"

// libgcc's, and the C++ ABI's. The state is libgcc's `struct object`, for which crtstuff.c also leaves eight words.
void register_frames(const void *frames, void *state) __asm__("__register_frame_info");
void *deregister_frames(const void *frames) __asm__("__deregister_frame_info");
void run_exit_handlers(void *module_handle) __asm__("__cxa_finalize");

struct Export {
    const char *name;
    Elf64_Sym entry;
};

typedef struct {
    Module *module;
    Imports *imports;
    Diags *diags;
    ElfFile file;
    ElfSegments segments;
    ElfSymbols symbols;
    ElfRelocations relocations[2]; // .rela.dyn and .rela.plt
    const void **imported;         // by symbol
    uint64_t size;                 // of what is mapped, from `base`
} Loading;

static void *allocate(const Loading *loading, size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        diag_out_of_memory(loading->diags);
    return memory;
}

// ---- Reading

// The tables for a dynamic linker are used up here. Without them, code that has no variables takes a single page.
static bool is_needed_to_run(const ElfSection *section) {
    return section->sh_flags & SHF_ALLOC && section->sh_type != SHT_DYNAMIC && section->sh_type != SHT_DYNSYM &&
           section->sh_type != SHT_STRTAB && section->sh_type != SHT_GNU_HASH && section->sh_type != SHT_RELA;
}

static void read_image(Loading *loading, Str image) {
    ElfFile *file = &loading->file;
    const char *problem = elf_open(file, image);
    problem = problem ? problem : elf_open_segments(NULL, file, &loading->segments);
    size_t table_count = 0;
    for (uint32_t i = 1; !problem && i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_type == SHT_DYNSYM)
            problem = elf_open_symbols(NULL, file, i, &loading->symbols);
        else if (section->sh_type == SHT_RELA && section->sh_flags & SHF_ALLOC && table_count < 2)
            loading->relocations[table_count++] = elf_relocations(file, i);
        else if (is_needed_to_run(section))
            loading->size = MAX(loading->size, align_up(section->sh_addr + section->sh_size, X64_PAGE_SIZE));
    }
    if (problem)
        diag_fatal(loading->diags, NO_LOC, "the linked code %s", problem);
}

#define EACH_SEGMENT(segment, loading)                          \
    for (const ElfSegment *segment = (loading)->segments.items; \
         segment < (loading)->segments.items + (loading)->segments.count; segment++)

static void refuse_writable_code(const Loading *loading) {
    EACH_SEGMENT(segment, loading) {
        if (!(segment->p_flags & PF_W) || !(segment->p_flags & PF_X))
            continue;
        bool is_stack = segment->p_type == PT_GNU_STACK;
        Diag *diag = diag_error(loading->diags, NO_LOC, "the code needs %s that is both writable and executable",
                                is_stack ? "a stack" : "a section");
        if (is_stack)
            diag_note(diag, NO_LOC, "taking the address of a nested function that uses outer variables asks for one");
        diag_abandon(loading->diags);
    }
}

// ---- Symbols

static void open_libraries(const Loading *loading, StringList paths) {
    Module *module = loading->module;
    if (!paths.count)
        return;
    module->libraries = (void **)allocate(loading, paths.count * sizeof(void *));
    VEC_EACH(path, &paths) {
        void *library =
            dlopen(strchr(*path, '/') ? *path : arena_concat(loading->imports->arena, "./", *path), RTLD_NOW);
        if (!library)
            diag_fatal(loading->diags, NO_LOC, "cannot load '%s': %s", *path, dlerror());
        module->libraries[module->library_count++] = library;
    }
    loading->imports->libraries = module->libraries;
    loading->imports->library_count = module->library_count;
}

static void find_imports(Loading *loading) {
    const ElfSymbols *symbols = &loading->symbols;
    loading->imported = ARENA_ARRAY(loading->imports->arena, const void *, symbols->count);
    for (uint32_t i = 1; i < symbols->count; i++) {
        const ElfSymbol *entry = &symbols->items[i];
        const char *name = elf_symbol_name(symbols, i);
        if (entry->st_shndx != SHN_UNDEF)
            continue;
        if (ELF64_ST_TYPE(entry->st_info) == STT_TLS)
            diag_fatal(loading->diags, NO_LOC, "the code cannot use '%s', a thread-local variable that is not its own",
                       name);
        loading->module->has_imports = true;
        loading->imported[i] = imports_find(loading->imports, name);
        if (!loading->imported[i] && ELF64_ST_BIND(entry->st_info) != STB_WEAK)
            diag_fatal(loading->diags, NO_LOC, "undefined reference to '%s'", name);
    }
}

// Where `name` is in the table, or would go.
static Export *export_slot(const Module *module, const char *name) {
    size_t index = hash_text(str_from(name)) & module->export_mask;
    while (module->exports[index].name && strcmp(module->exports[index].name, name) != 0)
        index = (index + 1) & module->export_mask;
    return &module->exports[index];
}

static void keep_exports(const Loading *loading) {
    Module *module = loading->module;
    const ElfSymbols *symbols = &loading->symbols;
    size_t capacity = 2;
    while (capacity < 2 * (size_t)symbols->count)
        capacity *= 2;
    module->exports = allocate(loading, capacity * sizeof(Export) + symbols->names.length);
    module->export_mask = capacity - 1;
    const char *names = memcpy(module->exports + capacity, symbols->names.data, symbols->names.length);
    for (const ElfSymbol *entry = symbols->items; entry < symbols->items + symbols->count; entry++)
        if (entry->st_shndx != SHN_UNDEF)
            *export_slot(module, names + entry->st_name) = (Export){names + entry->st_name, *entry};
}

static void *ask_resolver(const char *resolver) {
    return ((void *(*)(void))resolver)();
}

static char *address_of(const Module *module, const ElfSymbol *entry) {
    return entry->st_shndx == SHN_ABS ? (char *)entry->st_value : module->base + entry->st_value;
}

void *module_find(const Module *module, const char *name) {
    const Export *export = module->exports ? export_slot(module, name) : NULL;
    if (!export || !export->name)
        return NULL;
    switch (ELF64_ST_TYPE(export->entry.st_info)) {
    case STT_TLS: return thread_data_address(&(ThreadVariable){&module->thread_data, export->entry.st_value});
    case STT_GNU_IFUNC: return ask_resolver(address_of(module, &export->entry));
    default: return address_of(module, &export->entry);
    }
}

// ---- Relocations

typedef void RelocationStep(const Loading *loading, const ElfRelocation *relocation, void *context);

static void for_each_relocation(const Loading *loading, RelocationStep *step, void *context) {
    for (size_t table = 0; table < COUNT_OF(loading->relocations); table++)
        for (size_t i = 0; i < loading->relocations[table].count; i++)
            step(loading, &loading->relocations[table].items[i], context);
}

static uint64_t target_of(const Loading *loading, const ElfRelocation *relocation) {
    uint32_t index = ELF64_R_SYM(relocation->r_info);
    const ElfSymbol *entry = &loading->symbols.items[index];
    const void *address = entry->st_shndx == SHN_UNDEF ? loading->imported[index] : address_of(loading->module, entry);
    return (uintptr_t)address + (uint64_t)relocation->r_addend;
}

static void note_neighbour(const Loading *loading, const ElfRelocation *relocation, void *neighbours) {
    if (ELF64_R_TYPE(relocation->r_info) == DYNAMIC_NEAR)
        neighbours_add(neighbours, target_of(loading, relocation));
}

static COLD _Noreturn void refuse_relocation(const Loading *loading, const ElfRelocation *relocation) {
    const char *name = elf_symbol_name(&loading->symbols, ELF64_R_SYM(relocation->r_info));
    if (ELF64_R_TYPE(relocation->r_info) == DYNAMIC_NEAR)
        diag_help(
            diag_error(loading->diags, NO_LOC, "an object expects '%s' within 2 GB, and cannot be put so near", name),
            "compile it with -fPIC");
    else
        diag_help(diag_error(loading->diags, NO_LOC,
                             "the code reaches thread-local data in a way that needs the C library's loader"),
                  "compile it with -fPIC, and without 'tls_model', -ftls-model and -mtls-dialect");
    diag_abandon(loading->diags);
}

static void relocate(const Loading *loading, const ElfRelocation *relocation, void *unused) {
    (void)unused;
    Module *module = loading->module;
    char *field = module->base + relocation->r_offset;
    ElfXword *word = (ElfXword *)field;
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case DYNAMIC_RELATIVE: *word = (uintptr_t)module->base + (uint64_t)relocation->r_addend; break;
    case DYNAMIC_WORD:
    case DYNAMIC_GOT:
    case DYNAMIC_PLT: *word = target_of(loading, relocation); break;
    case DYNAMIC_TLS_MODULE: *word = (uintptr_t)&module->thread_data; break;
    case DYNAMIC_INDIRECT: break;
    case DYNAMIC_NEAR:
        if (x64_store_field(field, x64_relocation_info(DYNAMIC_NEAR),
                            target_of(loading, relocation) - (uintptr_t)field))
            break;
        FALLTHROUGH;
    default: refuse_relocation(loading, relocation);
    }
}

static void resolve_indirect(const Loading *loading, const ElfRelocation *relocation, void *unused) {
    (void)unused;
    char *base = loading->module->base;
    if (ELF64_R_TYPE(relocation->r_info) == DYNAMIC_INDIRECT)
        *(ElfXword *)(base + relocation->r_offset) = (uintptr_t)ask_resolver(base + relocation->r_addend);
}

// ---- Memory

static void map_segments(const Loading *loading) {
    Module *module = loading->module;
    uint64_t alignment = X64_PAGE_SIZE;
    EACH_SEGMENT(segment, loading)
        alignment = MAX(alignment, segment->p_align);
    Neighbours neighbours = {0};
    for_each_relocation(loading, note_neighbour, &neighbours);
    module->mapping_size = loading->size + alignment - X64_PAGE_SIZE;
    if (!(module->mapping = placement_map(module->mapping_size, neighbours)))
        diag_out_of_memory(loading->diags);
    module->base = module->mapping + (-(uintptr_t)module->mapping & (alignment - 1));
    // The linker puts __dso_handle at the start. Its address and its contents both name a module to __cxa_atexit.
    *(char **)module->base = module->base;
}

static void copy_sections(const Loading *loading) {
    Module *module = loading->module;
    for (uint32_t i = 1; i < loading->file.section_count; i++) {
        const ElfSection *section = &loading->file.sections[i];
        if (!is_needed_to_run(section))
            continue;
        Str contents = elf_section_contents(&loading->file, i);
        FunctionArray functions = {memcpy(module->base + section->sh_addr, contents.data, contents.length),
                                   contents.length / sizeof(void *)};
        if (section->sh_type == SHT_INIT_ARRAY)
            module->constructors = functions;
        else if (section->sh_type == SHT_FINI_ARRAY)
            module->destructors = functions;
    }
}

static void protect(const Loading *loading, uint64_t start, uint64_t end, int protection) {
    start &= -(uint64_t)X64_PAGE_SIZE;
    end = MIN(end, loading->size);
    if (start < end && mprotect(loading->module->base + start, end - start, protection) != 0)
        diag_fatal(loading->diags, NO_LOC, "cannot protect the code's pages: %s", strerror(errno));
}

static void protect_segments(const Loading *loading, uint32_t type) {
    EACH_SEGMENT(segment, loading)
        if (segment->p_type == type && !(segment->p_flags & PF_W))
            protect(loading, segment->p_vaddr, segment->p_vaddr + segment->p_memsz,
                    segment->p_flags & PF_X ? PROT_READ | PROT_EXEC : PROT_READ);
}

static void open_thread_data(const Loading *loading) {
    Module *module = loading->module;
    EACH_SEGMENT(segment, loading) {
        if (segment->p_type != PT_TLS)
            continue;
        ThreadData data = {
            {module->base + segment->p_vaddr, segment->p_filesz}, MAX(segment->p_memsz, 1), segment->p_align, 0};
        if (thread_data_open(&data) != 0)
            diag_fatal(loading->diags, NO_LOC, "the process has no pthread key left for the code's thread-local data");
        module->thread_data = data;
        if (!thread_data_address(&(ThreadVariable){&module->thread_data, 0}))
            diag_out_of_memory(loading->diags);
    }
}

static void announce_frames(const Loading *loading) {
    Module *module = loading->module;
    uint32_t section = elf_find_section(&loading->file, ".eh_frame");
    if (!module->frames && section)
        module->frames = module->base + loading->file.sections[section].sh_addr;
    if (module->frames)
        register_frames(module->frames, (void *)module->unwinder_state);
}

// ---- A module's life

void module_load(Module *module, Str image, StringList library_paths, Imports *imports) {
    Loading loading = {module, imports, imports->arena->pool->diags, .size = X64_PAGE_SIZE};
    read_image(&loading, image);
    refuse_writable_code(&loading);
    open_libraries(&loading, library_paths);
    find_imports(&loading);
    keep_exports(&loading);
    map_segments(&loading);
    copy_sections(&loading);
    for_each_relocation(&loading, relocate, NULL);
    protect_segments(&loading, PT_LOAD);
    open_thread_data(&loading);
    for_each_relocation(&loading, resolve_indirect, NULL);
    protect_segments(&loading, PT_GNU_RELRO);
    announce_frames(&loading);
}

void module_construct(const Module *module) {
    static char *const no_arguments[] = {NULL};
    for (size_t i = 0; i < module->constructors.count; i++)
        ((void (*)(int, char *const *, char **))module->constructors.items[i])(0, no_arguments, environ);
}

// The handlers come first, as when a program exits. A destructor may register more, and none must outlast its code.
void module_destruct(const Module *module) {
    if (module->has_imports)
        run_exit_handlers(module->base);
    for (size_t i = module->destructors.count; i--;)
        module->destructors.items[i]();
    if (module->has_imports && module->destructors.count)
        run_exit_handlers(module->base);
}

void module_unload(Module *module) {
    if (module->frames)
        deregister_frames(module->frames);
    if (module->thread_data.size)
        thread_data_close(&module->thread_data);
    if (module->mapping)
        munmap(module->mapping, module->mapping_size);
    while (module->library_count)
        dlclose(module->libraries[--module->library_count]);
    free((void *)module->libraries);
    free(module->exports);
    *module = (Module){0};
}
