// Clobbers, register variables and naked functions.
// run: cc -O2
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

register long counter asm("r14");

static long system_call(long number, long a, long b, long c, long d) {
    register long fourth asm("r10") = d;
    asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth) : "rcx", "r11", "memory");
    return number;
}

static __attribute__((noinline)) void wreck(void) {
    asm volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d; xor %%r15d, %%r15d; xor %%ebp, %%ebp"
                 :
                 :
                 : "rbx", "r12", "%r13", "r15", "rbp");
}

static double keep_variables(void) {
    double total = 0;
    for (int i = 0; i < 4; i++) {
        total += i;
        asm volatile("xorps %%xmm8, %%xmm8; xorps %%xmm0, %%xmm0; xor %%r10d, %%r10d; xor %%r8d, %%r8d"
                     :
                     :
                     : "xmm8", "xmm0", "r10", "r8");
    }
    return total;
}

static __attribute__((naked)) long subtract(long a, long b) {
    asm("mov %rdi, %rax; sub %rsi, %rax; ret");
}

static __attribute__((noinline)) void count(void) {
    counter += 2;
}

int main(void) {
    long saved = counter, sum = 0;
    counter = 1;
    for (int i = 0; i < 5; i++) {
        wreck();
        count();
        sum += i;
    }
    printf("%ld %ld %g %ld\n", sum, counter, keep_variables(), subtract(9, 2)); // expect: 10 11 6 7
    counter = saved;
    printf("%d\n", system_call(SYS_getpid, 0, 0, 0, 0) == getpid()); // expect: 1

    register char *stack asm("rsp");
    register long high asm("r15") = 40;
    char *seen;
    asm("lea 2(%%r15), %%r15; mov %%rsp, %1" : "+r"(high), "=r"(seen), "+r"(stack));
    printf("%ld %d\n", high, seen == stack); // expect: 42 1
}
