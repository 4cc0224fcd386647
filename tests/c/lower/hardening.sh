# The canary catches an overrun, and probes keep a large frame from stepping over a thread's guard page.
cat >overrun.c <<'END'
#include <string.h>
int main(int count, char **words) { char buffer[16]; memset(buffer, 'x', 8 + 20 * (count - 1)); return buffer[0] != 'x'; }
END
for option in -fstack-protector -fstack-protector-strong -fstack-protector-all; do
    "$CC" "$option" overrun.c -o overrun && ./overrun || exit 1
    sh -c './overrun more; true' 2>&1 | grep -c 'stack smashing detected'
done
# expect: 1
# expect: 1
# expect: 1

cat >clash.c <<'END'
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
enum { SIZE = 1 << 17 };
static void caught(int signal) { _exit(7); }
static void fixed(void) { volatile char large[SIZE + 20000]; large[0] = 1; }
static void variable(int size) { volatile char large[size]; large[0] = 1; }
static void *work(void *use_variable) {
    static char spare[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
    variable(10000);
    use_variable ? variable(SIZE + 20000) : fixed();
    return 0;
}
int main(int count, char **words) {
    char *memory = mmap(0, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + SIZE - 4096, 4096, PROT_NONE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = caught, .sa_flags = SA_ONSTACK}, 0);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, memory + SIZE, SIZE);
    return pthread_create(&thread, &attributes, work, words[1]) || pthread_join(thread, 0);
}
END
for option in -fno-stack-clash-protection -fstack-clash-protection; do
    "$CC" "$option" clash.c -o clash || exit 1
    echo "$(./clash; echo $?) $(./clash variable; echo $?)"
done
# expect: 0 0
# expect: 7 7

"$CC" -fcf-protection -c clash.c
objdump -d clash.o | grep -c endbr64 # expect: 5
readelf -n clash.o | grep -o 'IBT, SHSTK' # expect: IBT, SHSTK
"$CC" -fcf-protection=return -fstack-protector-strong -dM -E -xc - </dev/null | grep 'CET\|SSP' | sort
# expect: #define __CET__ 2
# expect: #define __SSP_STRONG__ 3
