# GNU ld must link our code into each kind of program and library, and threads must get their own variables.
cat >part.c <<'END'
extern _Thread_local int theirs;
static _Thread_local int ours = 10;
int shared = 100;
__attribute__((weak)) int replaced(void) { return -1; }
int step(void) { return ++theirs + ++ours + shared + replaced(); }
END
cat >main.c <<'END'
#include <pthread.h>
#include <stdio.h>
_Thread_local int theirs;
extern int shared;
int step(void);
int replaced(void) { return 1000; }
static void *in_thread(void *result) { *(int *)result = step(); return 0; }
int main(void) {
    shared = 200;
    int first = step(), other;
    pthread_t thread;
    pthread_create(&thread, 0, in_thread, &other);
    pthread_join(thread, 0);
    printf("%d %d %d\n", first, other, step());
}
END
set -e
link() { gcc -Wl,--fatal-warnings,-z,text "$@"; }
gcc -c main.c

for kind in "-fno-pie -no-pie" "-fPIE -pie" "-fPIC -pie" "-fPIC -static"; do
    $CC "${kind% *}" -c part.c
    link "${kind#* }" main.o part.o -o program
    ./program
done
# expect: 1212 1212 1214
# expect: 1212 1212 1214
# expect: 1212 1212 1214
# expect: 1212 1212 1214

$CC -fPIC -c part.c
link -shared part.o -o part.so
link main.o ./part.so -o program
./program # expect: 1212 1212 1214
