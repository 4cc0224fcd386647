// What the tests of liblathe share.
#pragma once

#include <assert.h>
#include <lathe.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE(...) #__VA_ARGS__

static inline void require(const Lathe *lathe, bool succeeded) {
    if (!succeeded)
        fputs(lathe_messages(lathe), stderr);
    assert(succeeded);
}

static inline void require_refusal(Lathe *lathe, bool succeeded, const char *words) {
    require(lathe, !succeeded && strstr(lathe_messages(lathe), words));
    lathe_clear_diagnostics(lathe);
}

static inline Lathe *compiled(const char *options, const char *source) {
    Lathe *lathe = lathe_new();
    require(lathe, lathe_add_options(lathe, options) && lathe_compile(lathe, "test.c", source));
    return lathe;
}

static inline Lathe *linked(const char *options, const char *source) {
    Lathe *lathe = compiled(options, source);
    require(lathe, lathe_link(lathe));
    return lathe;
}

static inline int call(const Lathe *lathe, const char *name, int argument) {
    int (*function)(int) = (int (*)(int))lathe_function(lathe, name);
    assert(function);
    return function(argument);
}

// What `int f(int)` returns.
static inline int evaluate(const char *options, const char *source, int argument) {
    Lathe *lathe = linked(options, source);
    int result = call(lathe, "f", argument);
    lathe_free(lathe);
    return result;
}

static inline void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static inline void run_on_threads(size_t count, size_t stack_size, void *(*work)(void *context), void *context) {
    pthread_t threads[count];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    for (size_t i = 0; i < count; i++)
        assert(pthread_create(&threads[i], &attributes, work, context) == 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
}
