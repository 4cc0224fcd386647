// Code keeps its jumps, tables, labels and unwind rules when templates take their sizes.
// run: cc
// run: cc -g -fexceptions -ffunction-sections
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>

asm(".macro triple reg\n lea (\\reg, \\reg, 2), \\reg\n.endm");
asm(".pushsection .text\nfrom_text: lea 1(%rdi), %eax\n jmp doubled\n.popsection");
int from_text(int);

static __attribute__((used, noinline)) int doubled(int x) {
    return 2 * x;
}

static __attribute__((used)) int by_name = 11;

static long choose(long n) {
    switch (n) {
    case 0: asm("triple %0; .fill 300, 1, 0x90" : "+r"(n)); break;
    case 1: asm("add by_name(%%rip), %k0; .p2align 6" : "+r"(n)); break;
    case 2: return -2;
    case 3: asm("jmp skip%=; ud2; skip%=: inc %0" : "+r"(n)); // falls through
    case 4: asm("triple %0" : "+r"(n)); break;
    case 5: asm("jmp 1f"); asm("ud2"); asm("1:"); break;
    }
    return n;
}

static int loop(void) {
    static void *const steps[] = {&&again, &&done};
    int trips = 0;
    for (int i = 0; i < 3; i++)
        asm volatile(".fill 200, 1, 0x90");
again:
    asm("inc %0" : "+r"(trips));
    goto *steps[trips == 7];
done:
    return trips;
}

static int classify(int x) {
    int doubled;
    asm goto("lea (%1, %1), %0; test %1, %1; js %l[negative]; jz %l3" : "=&r"(doubled) : "r"(x) : "cc" : negative, zero);
    return doubled;
negative:
    return doubled - 1000;
zero:
    asm goto("jmp %l0" : : : : negative);
    return 1;
}

static int count_down(int n) {
    int trips = 0;
top:
    trips++;
    asm goto("dec %0; jnz %l2" : "+r"(n) : : : top);
    return trips + n;
}

static __attribute__((noinline)) int depth(void) {
    void *frames[20];
    asm volatile(".fill 100, 1, 0x90" ::: "rbx");
    int count = backtrace(frames, 20);
    asm volatile("nop");
    return count;
}

static void report(void *text) {
    puts(text);
}

static void *exit_early(void *unused) {
    asm volatile(".fill 100, 1, 0x90");
    pthread_cleanup_push(report, "cleaned");
    asm volatile(".fill 100, 1, 0x90");
    pthread_exit(unused);
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void) {
    for (int i = 0; i < 7; i++)
        printf("%ld ", choose(i));
    printf("%d %d\n", loop(), from_text(4));                                      // expect: 0 12 -2 12 12 5 6 7 8
    printf("%d %d %d %d\n", classify(4), classify(-4), classify(0), count_down(5)); // expect: 8 -1008 -1000 5
    void *frames[20];
    printf("%d\n", depth() - backtrace(frames, 20)); // expect: 1
    pthread_t thread;
    pthread_create(&thread, NULL, exit_early, NULL);
    pthread_join(thread, NULL); // expect: cleaned
}
