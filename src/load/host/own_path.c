#include "load/host/own_path.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "load/host/host.h"

static bool is_own_link(const char *path) {
    if (!path || strncmp(path, "/proc/", strlen("/proc/")) != 0)
        return false;
    char *rest = (char *)path + strlen("/proc/");
    if (*rest >= '1' && *rest <= '9')
        return strtol(rest, &rest, 10) == getpid() && strcmp(rest, "/exe") == 0;
    return strcmp(rest, "self/exe") == 0 || strcmp(rest, "thread-self/exe") == 0;
}

static const char *meant(const char *path) {
    return is_own_link(path) ? host.real_path : path;
}

static ssize_t own_readlinkat(int folder, const char *path, char *buffer, size_t size) {
    if (!is_own_link(path) || !size)
        return readlinkat(folder, path, buffer, size);
    size = MIN(size, strlen(host.real_path));
    memcpy(buffer, host.real_path, size);
    return (ssize_t)size;
}

static ssize_t own_readlink(const char *path, char *buffer, size_t size) {
    return own_readlinkat(AT_FDCWD, path, buffer, size);
}

_Noreturn void __chk_fail(void);
char *__realpath_chk(const char *path, char *buffer, size_t room);

static ssize_t own_checked_readlink(const char *path, char *buffer, size_t size, size_t room) {
    if (size > room)
        __chk_fail();
    return own_readlink(path, buffer, size);
}

static char *own_realpath(const char *path, char *buffer) {
    return realpath(meant(path), buffer);
}

static char *own_checked_realpath(const char *path, char *buffer, size_t room) {
    return __realpath_chk(meant(path), buffer, room);
}

static char *own_canonical_name(const char *path) {
    return realpath(meant(path), NULL);
}

// The mode arrives in its register, whether or not the caller thinks of it as variadic.
static int own_openat(int folder, const char *path, int flags, mode_t mode) {
    return openat(folder, meant(path), flags, mode);
}

static int own_open(const char *path, int flags, mode_t mode) {
    return open(meant(path), flags, mode);
}

static FILE *own_fopen(const char *path, const char *mode) {
    return fopen(meant(path), mode);
}

static int own_stat(const char *path, struct stat *status) {
    return stat(meant(path), status);
}

static int own_execve(const char *path, char **argv, char **envp) {
    return execve(meant(path), argv, envp);
}

static int own_execv(const char *path, char **argv) {
    return execv(meant(path), argv);
}

static int own_execvp(const char *path, char **argv) {
    return execvp(meant(path), argv);
}

#define EXEC_WITH_LIST(name, with_vector)                 \
    static int name(const char *path, char *first, ...) { \
        va_list list;                                     \
        size_t count = 1;                                 \
        va_start(list, first);                            \
        while (first && va_arg(list, char *))             \
            count++;                                      \
        va_end(list);                                     \
        char *argv[count + 1];                            \
        argv[0] = first;                                  \
        va_start(list, first);                            \
        for (size_t i = 0; argv[i]; i++)                  \
            argv[i + 1] = va_arg(list, char *);           \
        va_end(list);                                     \
        return with_vector(path, argv);                   \
    }
EXEC_WITH_LIST(own_execl, own_execv)
EXEC_WITH_LIST(own_execlp, own_execvp)

static int own_spawn(pid_t *child, const char *path, const void *actions, const void *settings, char **argv,
                     char **envp) {
    return posix_spawn(child, meant(path), actions, settings, argv, envp);
}

static int own_spawnp(pid_t *child, const char *path, const void *actions, const void *settings, char **argv,
                      char **envp) {
    return posix_spawnp(child, meant(path), actions, settings, argv, envp);
}

const Substitute own_path_substitutes[] = {
    {"readlink", own_readlink},
    {"readlinkat", own_readlinkat},
    {"__readlink_chk", own_checked_readlink},
    {"realpath", own_realpath},
    {"__realpath_chk", own_checked_realpath},
    {"canonicalize_file_name", own_canonical_name},
    {"open", own_open},
    {"open64", own_open},
    {"__open_2", own_open},
    {"__open64_2", own_open},
    {"openat", own_openat},
    {"openat64", own_openat},
    {"fopen", own_fopen},
    {"fopen64", own_fopen},
    {"stat", own_stat},
    {"stat64", own_stat},
    {"execve", own_execve},
    {"execv", own_execv},
    {"execvp", own_execvp},
    {"execl", own_execl},
    {"execlp", own_execlp},
    {"posix_spawn", own_spawn},
    {"posix_spawnp", own_spawnp},
    {0},
};
