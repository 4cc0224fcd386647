// The dlopen family. dlfcn_test.py builds the libraries.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(value) printf("%d: %s: %ld\n", __LINE__, #value, (long)(value))
#define CALL(handle, name) ((int (*)(void))dlsym(handle, name))()

int who(void) {
    return 0;
}

static void show_error(void) {
    const char *error = dlerror();
    puts(error ? basename(error) : "no error");
    SHOW(dlerror());
}

static int is_loaded(const char *name) {
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    return handle && !dlclose(handle);
}

static void fail(void) {
    const char *names[] = {"libabsent.so", "./opening", "libuser.so", "libneedy.so"};
    for (int i = 0; i < 4; i++) {
        SHOW(dlopen(names[i], RTLD_NOW));
        show_error();
    }
    SHOW(dlopen("libbase.so", 0));
    show_error();
    SHOW(dlsym(RTLD_DEFAULT, "absent"));
    show_error();
    SHOW(dlvsym(RTLD_NEXT, "puts", "ABSENT"));
    show_error();
    SHOW(is_loaded("libbase.so"));
}

static void use_scopes(void) {
    void *base = dlopen("libbase.so", RTLD_LAZY), *deep = dlopen("libdeep.so", RTLD_LAZY | RTLD_DEEPBIND);
    SHOW(dlopen("./libbase.so", RTLD_LAZY) == base && !dlclose(base));
    SHOW(CALL(base, "who") + 10 * CALL(base, "ask") + 100 * CALL(deep, "ask") + 1000 * CALL(deep, "next"));
    SHOW(dlsym(RTLD_DEFAULT, "base"));
    SHOW(dlsym(base, "puts") == puts);
    SHOW(is_loaded("/lib/../lib/x86_64-linux-gnu/libc.so.6"));
    SHOW(dlvsym(base, "memcpy", "GLIBC_2.2.5") != dlsym(base, "memcpy"));
    SHOW(dlopen("libbase.so", RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) == base && !dlclose(base));
    SHOW(CALL(RTLD_NEXT, "who"));
    void *user = dlopen("libuser.so", RTLD_NOW);
    SHOW(dlclose(deep) + dlclose(base));
    SHOW(CALL(user, "use"));
    SHOW(dlclose(user));
    SHOW(is_loaded("libbase.so"));
}

void describe(void) {
    void *base = dlopen("libbase.so", RTLD_LAZY), *frames[16];
    Dl_info info;
    struct link_map *map;
    char origin[4096];
    SHOW(dladdr((char *)dlsym(base, "base") + 1, &info));
    printf("%s %s %.4s\n", info.dli_fname, info.dli_sname, (char *)info.dli_fbase);
    SHOW(dladdr(who, &info) + dladdr(&info, &info));
    printf("%s %s\n", info.dli_fname, info.dli_sname);
    SHOW(dlinfo(base, RTLD_DI_LINKMAP, &map) + dlinfo(base, RTLD_DI_ORIGIN, origin));
    for (puts(origin); map; map = map->l_prev)
        puts(map->l_name);
    int count = backtrace(frames, 16);
    char **lines = backtrace_symbols(frames, count);
    SHOW(count);
    printf("%.*s\n", (int)strcspn(lines[0], "["), lines[0]);
    free(lines);
}

static void *churn(void *name) {
    for (int i = 0; i < 100; i++) {
        void *handle = dlopen(name, RTLD_LAZY | RTLD_GLOBAL);
        if (CALL(handle, "quiet") != 1 || dlsym(RTLD_DEFAULT, "absent") || dlclose(handle))
            abort();
    }
    return NULL;
}

static void share_unique(void) {
    SHOW(CALL(dlopen("libunique1.so", RTLD_NOW), "bump"));
    SHOW(CALL(dlopen("libunique2.so", RTLD_NOW), "bump"));
}

int main(void) {
    share_unique();
    fail();
    use_scopes();
    describe();
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn, i % 2 ? "libquiet1.so" : "libquiet2.so");
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    SHOW(dlclose(dlopen("libdeep.so", RTLD_LAZY | RTLD_NODELETE)));
    SHOW(is_loaded("libdeep.so"));
}
