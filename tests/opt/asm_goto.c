// An `asm goto` is inlined and copied like any statement, and its outputs hold on each way out.
// run: cc -O0
// run: cc -O2
// run: cc -O3 -g
#include <stdio.h>

static volatile int three = 3;

static inline int sign_of(int value) {
    int is_odd, kept = value;
    __asm__ goto("test %0, %0; js %l[negative]; jz %l[zero]; test $1, %0"
                 : "+r"(kept), "=@ccnz"(is_odd)
                 :
                 :
                 : negative, zero);
    return 100 * kept + is_odd;
negative:
    return 100 * kept;
zero:
    return 7;
}

// No register is left in which to say where it went.
static __attribute__((noinline)) int crowded(int value) {
    __asm__ goto("cmpl $3, %0; je %l1"
                 :
                 : "m"(three)
                 : "cc", "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"
                 : equal);
    return 0;
equal:
    return value;
}

int main(void) {
    for (int i = -1; i < 3; i++)
        printf("%d ", sign_of(i * three));
    printf("%d\n", crowded(three + 1)); // expect: -300 7 301 600 4
    return 0;
}
