// Each kind of constraint gets its operand to the right place, and back.
// run: cc
// run: cc -fPIC -g
// run: cc -fno-pie -no-pie
#include <stdio.h>
#include <string.h>

typedef int Ints __attribute__((vector_size(16)));
typedef short Shorts __attribute__((vector_size(8)));

int global[4] = {1, 2, 3, 4};
static _Thread_local int own = 5;

static void integers(void) {
    long sum = 1, other = 20;
    asm("add %1, %0" : "+r"(sum) : "g"(other));
    asm("add %2, %0" : "=r"(sum) : "0"(sum), "g"(300));
    asm("mov %[a], %[out]; add %[b], %[out]" : [out] "=&r"(other) : [a] "r"(sum), [b] "r"(other));
    printf("%ld %ld\n", sum, other); // expect: 321 341

    unsigned long low, high;
    asm("mulq %3" : "=a"(low), "=d"(high) : "%0"(-1UL), "rm"(16UL) : "cc");
    unsigned __int128 product;
    asm("mulq %2" : "=A"(product) : "a"(-1UL), "r"(32UL));
    printf("%lx %lx %lx\n", high, low, (unsigned long)(product >> 64)); // expect: f fffffffffffffff0 1f

    unsigned short word = 0x1234;
    signed char byte;
    asm("xchg %b0, %h0" : "+Q"(word));
    asm("mov $-2, %0" : "=q"(byte));
    asm("shl%z0 %b1, %0" : "+r,m"(sum) : "cJ,cJ"(byte + 4));
    printf("%x %d %ld\n", word, byte, sum); // expect: 3412 -2 1284

    char copy[6], *to = copy;
    const char *from = "hello";
    size_t count = sizeof copy;
    asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    printf("%s %td %zu\n", copy, to - copy, count); // expect: hello 6 0
}

static void memory(void) {
    int local[3] = {10, 20, 30}, i = 2, got;
    asm("incl %0; incl %1; incl %2; incl %3" : "+m"(local[1]), "+m"(global[3]), "+m"(local[i]), "+m"(own));
    asm("mov %H1, %0" : "=r"(got) : "o"(local));
    printf("%d %d %d %d %d\n", local[1], global[3], local[2], own, got); // expect: 21 5 31 6 31

    static int table[] = {7, 8, 9};
    const char *text;
    void *self;
    asm("mov %c1(%%rip), %0" : "=r"(got) : "i"(&table[2]));
    asm("add %a1, %0" : "+r"(got) : "p"(&local[0]));
    asm("lea %a1, %0" : "=r"(text) : "i"("text" + 1));
    asm("mov %%fs:%1, %0" : "=r"(self) : "m"(*(void **)0));
    asm("{add $%n1, %0|add %0, %n1}" : "+r"(got) : "n"(4));
    printf("%d %s %d\n", got, text, self == *(void **)self); // expect: 15 ext 1
}

static void aggregates(void) {
    struct {
        short a, b;
    } pair = {1, 2};
    struct {
        int bits : 5, more : 9;
    } fields = {3, -7};
    union {
        double real;
        long bits;
    } both;
    float real;
    asm("rol $16, %0" : "+r"(pair));
    asm("neg %0" : "+r"(fields.more));
    asm("" : "=r"(both) : "0"(2.5));
    asm("" : "=r"(real) : "0"(0x3fc00000));
    printf("%d %d %d %d %g %g\n", pair.a, pair.b, fields.bits, fields.more, both.real, real); // expect: 2 1 3 7 2.5 1.5
}

static void flags(void) {
    _Bool carries;
    long is_zero;
    char is_less;
    unsigned sum = -1U;
    asm("add $1, %0" : "+r"(sum), "=@ccc"(carries), "=@ccz"(is_zero), "=@ccnge"(is_less));
    printf("%u %d %ld %d\n", sum, carries, is_zero, is_less); // expect: 0 1 1 0
}

static void floats(void) {
    double root, angle;
    long double sine, cosine, scaled;
    float sum = 1;
    asm("sqrtsd %1, %0" : "=x"(root) : "xm"(6.25));
    asm("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L));
    asm("fpatan" : "=t"(angle) : "0"(1.0), "u"(1.0) : "st(1)");
    for (int i = 0; i < 20; i++) {
        asm("fscale" : "=t"(scaled) : "0"(3.0L), "u"(4.0L));
        asm("fadd %1, %0" : "+t"(sum) : "f"(2.0));
    }
    int rounded;
    asm("fistpl %0" : "=m"(rounded) : "t"(scaled) : "st");
    printf("%g %Lg %Lg %.4f %g %d\n", root, sine, cosine, angle, sum, rounded); // expect: 2.5 0 1 0.7854 41 48
}

static void vectors(void) {
    Ints a = {1, 2, 3, 4}, mask = {-1, 0, -1, 0}, low;
    Shorts b = {1, 2, 3, 4};
    asm("paddd %1, %0; pand %%xmm0, %0" : "+&x"(a) : "xm"(a), "Yz"(mask));
    asm("paddw %0, %0" : "+y"(b));
    asm volatile("emms");
    asm("movdqa %1, %0" : "=x"(low) : "x"((__int128)77));
    printf("%d %d %d %d %d\n", a[0], a[1], a[2], b[3], low[0]); // expect: 2 0 6 8 77
}

int main(void) {
    integers();
    memory();
    aggregates();
    flags();
    floats();
    vectors();
}
