# Every model of thread-local storage, in a program and in a library, as written and as relaxed.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

cat >variables.in <<'END'
_Thread_local int shared = 10;
static _Thread_local int first = 20, zero;
_Thread_local _Alignas(64) char aligned[3];
int step(void) { return ++shared + ++first + ++zero + (int)((long)aligned % 64); }
END
compile main <<'END'
#include <pthread.h>
extern _Thread_local int shared;
int step(void);
static void *report(void *unused) { int sum = step(); printf("%d %d ", sum, shared); return unused; }
int main(void) {
    pthread_t thread;
    report(0);
    pthread_create(&thread, 0, report, 0);
    pthread_join(thread, 0);
    report(0);
}
END

in_program() {
    compile variables "$@" <variables.in
    run_every_kind main.o variables.o
    echo
}
in_library() {
    compile variables -fPIC "$@" <variables.in
    $COMPILER -w -c -fPIC "$@" main.c -o main_pic.o
    link library.so -shared variables.o
    agree run_dynamic "main.o library.so" "main_pic.o library.so"
    echo
}
set -- -ftls-model=global-dynamic -ftls-model=initial-exec -fno-plt -mtls-dialect=gnu2 -mcmodel=large
agree "in_program -fPIC" "$@" -ftls-model=local-dynamic -ftls-model=local-exec # expect: 33 11 33 11 36 12
agree in_library "$@" # expect: 33 11 33 11 36 12

compile variables -ftls-model=local-exec <variables.in
refused "$CC" -shared variables.o | sed -n '$p' # expect: help: recompile with -fPIC

COMPILER=$CC
agree in_program -fPIE -fPIC # expect: 33 11 33 11 36 12
in_library -O0 # expect: 33 11 33 11 36 12
