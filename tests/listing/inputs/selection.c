// Each function is marked with the instructions that -O2 should make of it, as a pattern for its mnemonics without
// their moves between registers and its return. tests/codegen/selection_test.py checks them.
// clang-format off
#include <immintrin.h>

#define HASWELL __attribute__((target("arch=haswell")))

typedef unsigned long Word;
typedef struct { int references; unsigned short flags; long fields[3]; } Object;
void release(Object *object);

long element(const long *p, long i) { return p[i + 2]; } // selects: movq
long field(const Object *p, Word i) { return p[i].references; } // selects: shlq movslq
long twelve(const int (*p)[3], long i) { return p[i][1]; } // selects: leaq movslq
long signed_byte(const signed char *p) { return *p; } // selects: movsbq
int sum_of_three(int a, int b) { return a + 4 * b + 7; } // selects: leal
int times_ten(int a) { return a * 10; } // selects: leal shll
Word clear_upper_half(unsigned a, const Word *p) { return p[a >> 3]; } // selects: shrl movq
void update(int *p, long i, int change) { p[i] ^= change; } // selects: xorl
void unreference(Object *o) { if (!--o->references) release(o); } // selects: addl j\w+ .*
void test_flag(Object *o) { if (o->flags & 0x200) release(o); } // selects: testb j\w+ .*
void test_bit(Object *o, Word set, int n) { if (set >> n & 1) release(o); } // selects: btq j\w+ .*
int same_byte(const char *a, const char *b) { return *a == *b; } // selects: movsbl cmpb sete movzbl
Word carry(Word a, Word b, Word high) { return high + (a + b < b); } // selects: (addq|leaq cmpq) adcq
Word halves(Word a, Word b) { unsigned __int128 p = (unsigned __int128)a * b; return (Word)p ^ (Word)(p >> 64); } // selects: mulq xorq
int unsigned_byte(const char *p) { return (unsigned char)*p; } // selects: movzbl
void add_four(float *p) { p[0] += p[4], p[1] += p[5], p[2] += p[6], p[3] += p[7]; } // selects: movups movups addps movups
int distance(const unsigned char *p) { int sum = 0; for (int i = 0; i < 16; i++) sum += __builtin_abs(p[i] - p[i + 16]); return sum; } // selects: .*psadbw.*
Word low_half(Word a, Word b) { return a * b & 0xffffffff; } // selects: imul\w
int highest_bit(Word a) { return 63 - __builtin_clzl(a); } // selects: bsrq
int lesser(int a, int b) { return a < b ? a : b; } // selects: cmpl cmov\w+
double greater(double a, double b) { return a > b ? a : b; } // selects: maxsd
double scaled(double a) { return a * 1.5; } // selects: mulsd
int both(int a, int b) { return a / b ^ a % b; } // selects: cltd idivl imull .*
void copy(char *to, const char *from) { typedef struct { char bytes[31]; } Odd; *(Odd *)to = *(const Odd *)from; } // selects: (movups ?){4}

HASWELL Word shift(Word a, int n) { return a << n; } // selects: shlxq
HASWELL int shift_down(int a, int n) { return a >> n; } // selects: sarxl
HASWELL Word without(Word a, Word b) { return ~a & b; } // selects: andnq
HASWELL int counts(unsigned a) { return __builtin_popcount(a) + __builtin_clz(a); } // selects: popcntl lzcntl (addl|leal)
HASWELL double three_operands(double a, double b) { return (b - a) / b; } // selects: vsubsd vdivsd
HASWELL __m256i vectors(__m256i a, __m256i b) { return _mm256_xor_si256(_mm256_add_epi32(a, b), a); } // selects: vpaddd vpxor

int masked_switch(unsigned a, Object *o) { // selects: (?!.*cmp).*jmp.*
    switch (a & 7) {
    case 0: return o->references;
    case 1: return o->flags;
    case 2: return (int)o->fields[0];
    case 4: return (int)o->fields[1];
    case 5: return (int)o->fields[2];
    default: return 0;
    }
}
