# A function's .cfi_ directives unwind as in gcc -O2, whether it is assembled at once or from the text of -S.
cat >frames.c <<'END'
#include <pthread.h>
#include <stdio.h>
static void say(const char **text) { printf("%s ", *text); }
#define SCOPED(name) __attribute__((cleanup(say))) const char *name = #name

void die(void) { pthread_exit(0); }
asm(".macro grow size\nsub $\\size, %rsp\n.cfi_adjust_cfa_offset \\size\n.endm");
__attribute__((naked)) void bare(void) { asm("sub $24,%rsp\n.cfi_adjust_cfa_offset 24\nmovq $0,(%rsp)\ncall die\nud2"); }
__attribute__((naked)) void by_macro(void) { asm("grow 40\nmovq $0,(%rsp)\ncall die\nud2"); }
// This assumes that the frame is found from the stack pointer.
void stepping(void) {
    fflush(stdout); // so that gcc aligns the stack
    asm volatile("sub $128, %%rsp; .cfi_adjust_cfa_offset 128\n"
                 "call die\n"
                 "add $128, %%rsp; .cfi_adjust_cfa_offset -128" ::: "memory");
}
void cleaning(void) {
    SCOPED(inner);
    asm volatile("jmp 1f; .skip 300; 1:");
    void (*volatile action)(void) = die;
    action();
}
static void *work(void *action) {
    SCOPED(outer);
    ((void (*)(void))action)();
    return 0;
}
int main(void) {
    void (*actions[])(void) = {bare, by_macro, stepping, cleaning};
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        pthread_create(&thread, 0, work, actions[i]);
        pthread_join(thread, 0);
        puts("joined");
    }
}
END
gcc -O2 -fexceptions frames.c -o gnu && ./gnu >expected || exit 1
cat expected
# expect: outer joined
# expect: outer joined
# expect: outer joined
# expect: inner outer joined
"$CC" -fexceptions -S frames.c || exit 1
for input in frames.c frames.s '-g -fPIC -fcf-protection -ffunction-sections frames.c'; do
    # shellcheck disable=SC2086 # a list of words
    "$CC" -fexceptions $input -o ours && ./ours | cmp - expected || exit 1
done

# Without tables that are loaded, the debugger's have the rules.
# shellcheck disable=SC2016 # the dollar is the assembler's
printf '%s\n' '__attribute__((naked)) void f(void) { asm("sub $24, %rsp; .cfi_adjust_cfa_offset 24; ud2"); }' >debugged.c
"$CC" -g -fno-asynchronous-unwind-tables -c debugged.c || exit 1
readelf -wf debugged.o | grep -o '\.[a-z]*_frame\|def_cfa_offset.*'
# expect: .debug_frame
# expect: def_cfa_offset: 32
