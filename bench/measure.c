// measure COMMAND...: runs it, and prints its wall and processor time in milliseconds and its peak memory in
// megabytes. A child's peak never reads below its parent's, so this is a small program and not a part of run.py.
// The words `> FILE` and `< FILE`, before the command, give it its standard output and input.
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double milliseconds(struct timeval time) {
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

int main(int argc, char **argv) {
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    for (; argc > 2 && (strcmp(argv[1], ">") == 0 || strcmp(argv[1], "<") == 0); argc -= 2, argv += 2) {
        bool is_output = argv[1][0] == '>';
        int file = open(argv[2], O_CLOEXEC | (is_output ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY), 0666);
        if (file < 0) {
            perror(argv[2]);
            return 1;
        }
        posix_spawn_file_actions_adddup2(&streams, file, is_output ? STDOUT_FILENO : STDIN_FILENO);
    }
    if (argc < 2)
        return 2;

    double start = now();
    pid_t child;
    int status, error = posix_spawn(&child, argv[1], &streams, NULL, argv + 1, environ);
    if (error) {
        fprintf(stderr, "cannot run %s: %s\n", argv[1], strerror(error));
        return 1;
    }
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0 || status != 0)
        return 1;
    double wall = now() - start;
    printf("%f %f %f\n", wall, milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime),
           (double)usage.ru_maxrss / 1024);
    return 0;
}
