#include "load/host/binding.h"

#include <inttypes.h>
#include <sys/platform/x86.h>

#include "load/host/dlfcn.h"
#include "load/host/lifetime.h"
#include "load/host/own_path.h"
#include "load/host/report.h"
#include "load/host/tls.h"
#include "load/host/x64_entries.h"
#include "load/request.h"

static const Substitute substitutes[] = {
    {"__libc_start_main", entry_start_main},
    {"__tls_get_addr", entry_tls_address},
    {"__cxa_thread_atexit_impl", lifetime_at_thread_exit},
    {"dl_iterate_phdr", dlfcn_iterate},
    {"_dl_find_object", dlfcn_find_object},
    {"backtrace_symbols", dlfcn_name_frames},
    {"backtrace_symbols_fd", dlfcn_print_frames},
    {"_r_debug", &debugger_record},
    {0},
};

static struct {
    Map by_name; // 1 more than the index in `addresses`
    VEC(const void *) addresses;
} active;

static void activate(const Substitute *table) {
    Arena *arena = &host.own->arena;
    for (; table->name; table++) {
        VEC_PUSH(arena, &active.addresses, table->address);
        *map_slot(arena, &active.by_name, str_from(table->name)) = active.addresses.count;
    }
}

void binding_prepare(void) {
    entries_can_xsave = CPU_FEATURE_ACTIVE(XSAVE);
    activate(substitutes);
    if (!host.is_known_to_kernel)
        activate(own_path_substitutes);
}

static uintptr_t address_of(const Module *user, Definition definition) {
    const char *name = dynamic_symbol_name(&definition.module->dynamic, definition.symbol);
    uint32_t substitute = definition.module->is_from_host ? map_get(&active.by_name, str_from(name)) : 0;
    uintptr_t address = substitute ? (uintptr_t)active.addresses.items[substitute - 1] : definition_address(definition);
    if (UNLIKELY(host.traces)) {
        const Version *version = dynamic_symbol_version(&definition.module->dynamic, definition.symbol);
        trace("bind %s%s%s in %s to %s at %#" PRIxPTR, name, version ? "@" : "", version ? version->name : "",
              user->path, substitute ? "the loader" : definition.module->path, address);
    }
    return address;
}

uintptr_t bind_lazily(Module *module, uint64_t index) {
    const Dynamic *dynamic = &module->dynamic;
    if (index >= dynamic->plt_relocations.count)
        report_fatal(STATUS_NOT_FOUND, "%s: its PLT names a relocation that does not exist", module->path);
    const ElfRelocation *relocation = &dynamic->plt_relocations.items[index];
    if (ELF64_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE)
        return ((uintptr_t(*)(void))(module->image.base + (uint64_t)relocation->r_addend))();
    const ElfSymbol *symbol = &dynamic->symbols[ELF64_R_SYM(relocation->r_info)];
    unsigned side = reading_begin();
    Definition found = bind_symbol(&host.set, module, symbol, USE_CALL);
    reading_end(side);
    if (!found.module && !symbol_is_weak(symbol))
        report_fatal(STATUS_NOT_FOUND, "%s: %s", module->path, bind_describe_undefined(&module->arena, module, symbol));
    uintptr_t address = found.module ? address_of(module, found) : 0;
    __atomic_store_n((uintptr_t *)(module->image.base + relocation->r_offset), address, __ATOMIC_RELAXED);
    return address;
}

const Surroundings host_surroundings = {
    address_of, tls_distance, entry_lazy, entry_static_descriptor, entry_dynamic_descriptor, entry_absent_descriptor,
};
