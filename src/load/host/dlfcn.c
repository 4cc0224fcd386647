#include "load/host/dlfcn.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>

#include "load/host/lifetime.h"
#include "load/host/tls.h"

enum { REQUEST_SEGMENTS = 11 }; // RTLD_DI_PHDR, which glibc 2.35 has no name for

void dlfcn_fail(const char *format, ...) {
    ThreadRecord *record = thread_record(true);
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *message = malloc(size);
    va_start(arguments, format);
    vsnprintf(message, message ? size : 0, format, arguments);
    va_end(arguments);
    free(record->error);
    record->error = message;
    record->is_error_new = true;
}

static char *take_error(void) {
    ThreadRecord *record = thread_record(false);
    if (!record || !record->is_error_new)
        return NULL;
    record->is_error_new = false;
    return record->error ? record->error : "out of memory";
}

static const char *name_of(const Module *module) {
    return module == host.set.program ? host.argv[0] : module->path;
}

static void *open_library(const char *name, int mode, void *caller) {
    if (!(mode & RTLD_BINDING_MASK)) {
        dlfcn_fail("%s: invalid mode for dlopen(): Invalid argument", name ? name : "");
        return NULL;
    }
    take_error();
    Module *module = lifetime_open(name, mode, caller, true);
    if (module)
        take_error(); // a constructor's
    return module;
}

static void *open_in_namespace(Lmid_t space, const char *name, int mode, void *caller) {
    if (space == LM_ID_BASE)
        return open_library(name, mode, caller);
    dlfcn_fail("%s: lathe load does not support namespaces other than LM_ID_BASE", name ? name : "");
    return NULL;
}

static int close_library(void *handle) {
    if (!lifetime_close(handle)) {
        dlfcn_fail("shared object not open");
        return -1;
    }
    take_error();
    return 0;
}

static Definition search_handle(void *handle, Module *caller, const SymbolQuery *query) {
    const ModuleSet *set = &host.set;
    Module *module = handle;
    if (handle == RTLD_DEFAULT)
        return bind_query(set, caller, query);
    if (handle == RTLD_NEXT)
        return caller->root ? bind_in_list(caller->root->closure, caller, query) : bind_in_globals(set, caller, query);
    // A link map that was never opened serves as a handle too.
    ModuleList scope = module->closure.count ? module->closure : (ModuleList){&module, 1, 1};
    Definition found = module == set->program ? bind_in_globals(set, NULL, query) : bind_in_list(scope, NULL, query);
    return bind_unique(set, found, query);
}

// Interposers of malloc call this from their first allocation, so success allocates nothing.
static void *find_symbol(void *handle, const char *name, const char *version_name, const void *from, bool reports) {
    Version version = {version_name, .is_hidden = true};
    SymbolQuery query = symbol_query(name, USE_BY_NAME, version_name ? &version : NULL);
    unsigned side = reading_begin();
    Module *caller = module_holding(from);
    caller = caller ? caller : host.set.program;
    Definition found = search_handle(handle, caller, &query);
    reading_end(side);
    if (!found.module) {
        if (reports)
            dlfcn_fail("%s: undefined symbol: %s%s%s",
                       name_of(handle == RTLD_DEFAULT || handle == RTLD_NEXT ? caller : handle), name,
                       version_name ? ", version " : "", version_name ? version_name : "");
        return NULL;
    }
    if (reports)
        take_error();
    if (ELF64_ST_TYPE(found.symbol->st_info) == STT_TLS)
        return tls_address(&(TlsIndex){found.module->tls_id, found.symbol->st_value});
    return (void *)host_surroundings.address_of(caller, found);
}

static void *find_versioned(void *handle, const char *name, const char *version, void *caller) {
    return find_symbol(handle, name, version, caller, true);
}

static void *find_plain(void *handle, const char *name, void *caller) {
    return find_symbol(handle, name, NULL, caller, true);
}

static bool symbol_covers(const ElfSymbol *symbol, uint64_t address) {
    if (ELF64_ST_TYPE(symbol->st_info) == STT_TLS || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        symbol->st_shndx == SHN_ABS || (symbol->st_shndx == SHN_UNDEF && !symbol->st_value))
        return false;
    return address - symbol->st_value < (symbol->st_shndx == SHN_UNDEF ? 1 : MAX(symbol->st_size, 1));
}

static const ElfSymbol *symbol_at(const Module *module, uint64_t address) {
    const Dynamic *dynamic = &module->dynamic;
    const ElfSymbol *best = NULL;
    for (uint32_t i = dynamic->first_hashed, count = dynamic_symbol_count(dynamic); i < count; i++)
        if (symbol_covers(&dynamic->symbols[i], address) && (!best || best->st_value < dynamic->symbols[i].st_value))
            best = &dynamic->symbols[i];
    return best;
}

static int describe_address_in_full(const void *address, Dl_info *info, void **extra, int flags) {
    unsigned side = reading_begin();
    Module *module = module_holding(address);
    if (module) {
        uintptr_t base = module->image.base;
        const ElfSymbol *symbol = symbol_at(module, (uintptr_t)address - base);
        *info = (Dl_info){name_of(module), (void *)module->image.start,
                          symbol ? dynamic_symbol_name(&module->dynamic, symbol) : NULL,
                          symbol ? (void *)(base + symbol->st_value) : NULL};
        if (flags == RTLD_DL_SYMENT || flags == RTLD_DL_LINKMAP)
            *extra = flags == RTLD_DL_SYMENT ? (void *)symbol : module;
    }
    reading_end(side);
    return module != NULL;
}

static int describe_address(const void *address, Dl_info *info) {
    return describe_address_in_full(address, info, NULL, 0);
}

static void list_search_folders(const Module *module, Dl_serinfo *result, bool only_measures) {
    pthread_mutex_lock(&host.load_lock);
    Arena scratch = module->arena;
    CandidateList places = modules_places_tried(&host.set, &scratch, &module->requester, "");
    size_t count = 0, text_size = 0;
    char *text = only_measures ? NULL : (char *)(result->dls_serpath + result->dls_cnt);
    VEC_EACH(place, &places) {
        if (!place->folder)
            continue;
        if (text && count < result->dls_cnt)
            result->dls_serpath[count] = (Dl_serpath){.dls_name = strcpy(text + text_size, place->folder)};
        count++;
        text_size += strlen(place->folder) + 1;
    }
    if (only_measures) {
        result->dls_cnt = (unsigned)count;
        result->dls_size = offsetof(Dl_serinfo, dls_serpath) + count * sizeof(Dl_serpath) + text_size;
    }
    pthread_mutex_unlock(&host.load_lock);
}

static int describe_library(void *handle, int request, void *result) {
    Module *module = handle;
    take_error();
    switch (request) {
    case RTLD_DI_LMID: *(Lmid_t *)result = LM_ID_BASE; return 0;
    case RTLD_DI_LINKMAP: *(void **)result = module; return 0;
    case RTLD_DI_SERINFO:
    case RTLD_DI_SERINFOSIZE: list_search_folders(module, result, request == RTLD_DI_SERINFOSIZE); return 0;
    case RTLD_DI_ORIGIN: strcpy(result, module->requester.origin); return 0;
    case RTLD_DI_TLS_MODID: *(size_t *)result = module->tls_id; return 0;
    case RTLD_DI_TLS_DATA: *(void **)result = tls_existing_block(module); return 0;
    case REQUEST_SEGMENTS:
        *(const void **)result = image_mapped_segments(&module->image);
        return module->image.segment_count;
    default: dlfcn_fail("unsupported dlinfo request"); return -1;
    }
}

static void *open_for_libc(const char *name, int mode) {
    return lifetime_open(name, mode, (const void *)host.libc->image.start, false);
}

static void *find_versioned_for_libc(void *handle, const char *name, const char *version) {
    return find_symbol(handle, name, version, (const void *)host.libc->image.start, false);
}

static void *find_for_libc(void *handle, const char *name) {
    return find_versioned_for_libc(handle, name, NULL);
}

static int close_for_libc(void *handle) {
    return !lifetime_close(handle);
}

const LoaderHooks dlfcn_hooks = {
    .open = open_library,
    .close = close_library,
    .symbol = find_plain,
    .versioned_symbol = find_versioned,
    .error = take_error,
    .address = describe_address,
    .address_in_full = describe_address_in_full,
    .information = describe_library,
    .open_in_namespace = open_in_namespace,
    .libc_open = open_for_libc,
    .libc_symbol = find_for_libc,
    .libc_versioned_symbol = find_versioned_for_libc,
    .libc_close = close_for_libc,
};

int dlfcn_iterate(int (*visit)(struct dl_phdr_info *info, size_t size, void *context), void *context) {
    pthread_mutex_lock(&host.list_lock);
    int result = 0;
    for (const Module *module = host.set.program; module && !result; module = module_next(module)) {
        if (module->problem)
            continue;
        struct dl_phdr_info info = {.dlpi_addr = module->image.base,
                                    .dlpi_name = module->link.l_name,
                                    .dlpi_phdr = image_mapped_segments(&module->image),
                                    .dlpi_phnum = module->image.segment_count,
                                    .dlpi_adds = host.set.added_count,
                                    .dlpi_subs = host.set.removed_count,
                                    .dlpi_tls_modid = module->tls_id,
                                    .dlpi_tls_data = tls_existing_block(module)};
        result = visit(&info, sizeof info, context);
    }
    pthread_mutex_unlock(&host.list_lock);
    return result;
}

// Unwinding may pass through the host: from a constructor, or a callback.
int dlfcn_find_object(void *address, struct dl_find_object *result) {
    unsigned side = reading_begin();
    Module *module = module_holding(address);
    if (!module && image_segment_holding(&host.own->image, (uintptr_t)address - host.own->image.base, 1))
        module = host.own;
    if (module) {
        const Elf64_Phdr *frames = image_segment(&module->image, PT_GNU_EH_FRAME);
        result->dlfo_flags = 0;
        result->dlfo_map_start = (void *)module->image.start;
        result->dlfo_map_end = (void *)module->image.end;
        result->dlfo_link_map = &module->link;
        result->dlfo_eh_frame = frames ? (void *)(module->image.base + frames->p_vaddr) : NULL;
    }
    reading_end(side);
    return module ? 0 : -1;
}

// "FILE(SYMBOL+OFFSET)[ADDRESS]", in pieces, since a handler of a crash must not allocate.
typedef struct {
    struct iovec pieces[4];
    char tail[64];
} FrameText;

static struct iovec piece(const char *text) {
    return (struct iovec){(void *)text, strlen(text)};
}

static size_t describe_frame(FrameText *text, void *frame, const char *gap, const char *ending) {
    Dl_info info = {.dli_fname = ""};
    void *module = NULL;
    bool is_known = describe_address_in_full(frame, &info, &module, RTLD_DL_LINKMAP);
    uintptr_t start = info.dli_sname ? (uintptr_t)info.dli_saddr : is_known ? ((Module *)module)->image.base : 0;
    if (start)
        snprintf(text->tail, sizeof text->tail, *gap ? "+%#zx)%s[%p]%s" : "+0x%zx)%s[%p]%s", (uintptr_t)frame - start,
                 gap, frame, ending);
    else
        snprintf(text->tail, sizeof text->tail, "%s%s[%p]%s", is_known && *gap ? ")" : "", is_known ? gap : "", frame,
                 ending);
    text->pieces[0] = piece(info.dli_fname);
    text->pieces[1] = piece(start || (is_known && *gap) ? "(" : "");
    text->pieces[2] = piece(info.dli_sname ? info.dli_sname : "");
    text->pieces[3] = piece(text->tail);
    return text->pieces[0].iov_len + text->pieces[1].iov_len + text->pieces[2].iov_len + text->pieces[3].iov_len;
}

char **dlfcn_name_frames(void *const *frames, int count) {
    FrameText text;
    size_t size = (size_t)count * sizeof(char *);
    for (int i = 0; i < count; i++)
        size += describe_frame(&text, frames[i], " ", "") + 1;
    // The program will give this to its own `free`.
    void *(*allocate)(size_t) = (void *(*)(size_t))find_symbol(RTLD_DEFAULT, "malloc", NULL, NULL, false);
    char **lines = allocate(size), *at = (char *)(lines + count);
    for (int i = 0; lines && i < count; i++) {
        describe_frame(&text, frames[i], " ", "");
        lines[i] = at;
        for (size_t j = 0; j < COUNT_OF(text.pieces); j++)
            at = stpcpy(at, text.pieces[j].iov_base);
        at++;
    }
    return lines;
}

void dlfcn_print_frames(void *const *frames, int count, int descriptor) {
    FrameText text;
    for (int i = 0; i < count; i++) {
        describe_frame(&text, frames[i], "", "\n");
        if (writev(descriptor, text.pieces, COUNT_OF(text.pieces)) < 0)
            return;
    }
}
