#include "api/imports.h"

#include <dlfcn.h>

#include "api/thread_data.h"
#include "base/words.h"

// Each module needs its own copy of these, from libc_nonshared.a, so that its handlers go when it is unloaded.
static const char per_module_names[] = "atexit at_quick_exit pthread_atfork ";

void imports_add(Imports *imports, const char *name, const void *address) {
    VEC_PUSH(imports->arena, &imports->addresses, address);
    *map_slot(imports->arena, &imports->numbers, str_from(name)) = imports->addresses.count;
}

const void *imports_find(const Imports *imports, const char *name) {
    uint32_t number = map_get(&imports->numbers, str_from(name));
    if (number)
        return imports->addresses.items[number - 1];
    if (strcmp(name, "__tls_get_addr") == 0)
        return (const void *)thread_data_address;
    if (word_is_among(per_module_names, str_from(name)))
        return NULL;
    const void *address = dlsym(RTLD_DEFAULT, name);
    for (size_t i = 0; !address && i < imports->library_count; i++)
        address = dlsym(imports->libraries[i], name);
    if (!address)
        dlerror(); // or the host would find our complaint there
    return address;
}
