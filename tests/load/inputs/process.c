// Prints what a program can learn about how it was started.
#define _GNU_SOURCE
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/rseq.h>
#include <unistd.h>

extern const Elf64_Ehdr __ehdr_start;
extern char _start[];
static __thread int counter = 41;
static char zeros[100000];

static void *count(void *unused) {
    return (void *)(long)++counter;
}

static int name_module(struct dl_phdr_info *info, size_t size, void *unused) {
    printf("module '%s' %d\n", info->dlpi_name, info->dlpi_phnum);
    return 0;
}

static void show(const char *path) {
    FILE *file = fopen(path, "r");
    for (int byte; (byte = getc(file)) != EOF;)
        putchar(byte ? byte : '|');
    puts("");
}

int main(int argc, char **argv, char **envp) {
    printf("errno %d, name %s\n", errno, program_invocation_name);
    for (int i = 0; i < argc; i++)
        puts(argv[i]);
    printf("%d %d\n", envp == environ, envp == argv + argc + 1);
    while (*envp)
        puts(*envp++);
    for (Elf64_auxv_t *entry = (Elf64_auxv_t *)(envp + 1); entry->a_type; entry++)
        if (entry->a_type == AT_ENTRY)
            printf("entry %d\n", (char *)entry->a_un.a_val == _start && getauxval(AT_ENTRY) == entry->a_un.a_val);
    printf("headers %d %d\n", getauxval(AT_PHDR) == (long)&__ehdr_start + __ehdr_start.e_phoff, !getauxval(AT_BASE));
    printf("file %s, rseq %d\n", (char *)getauxval(AT_EXECFN), __rseq_size != 0);
    show("/proc/self/comm");
    show("/proc/self/cmdline");
    dl_iterate_phdr(name_module, NULL);
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, count, NULL);
    pthread_join(thread, &result);
    printf("%ld %d %d %d\n", (long)result, counter, zeros[argc], memset(sbrk(100000), 1, 100000) != NULL);
    printf("next descriptor %d\n", dup(0));
    return 3;
}
