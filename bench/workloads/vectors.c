// GNU C's vector operators, in a hash, a filter and a fractal; and a long multiplication in inline assembly.
#include <stdio.h>

typedef unsigned Words __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef unsigned char Bytes __attribute__((vector_size(16)));

#define ROTATE(v, n) ((v) << (n) | (v) >> (32 - (n)))

static unsigned hash(int rounds) {
    Words a = {1, 2, 3, 4}, b = a * 3, c = a * 5, d = a * 7;
    for (int i = 0; i < rounds; i++) {
        a += b, d = ROTATE(d ^ a, 16);
        c += d, b = ROTATE(b ^ c, 12);
        b = __builtin_shufflevector(b, b, 1, 2, 3, 0);
        c = c * 2654435761U + (Words){(unsigned)i, 1, 2, 3};
    }
    return a[0] ^ b[1] ^ c[2] ^ d[3];
}

static unsigned filter(int rounds) {
    static Bytes pixels[1024];
    for (int i = 0; i < rounds; i++)
        for (int k = 1; k < 1024; k++)
            pixels[k] = (pixels[k] + (unsigned char)k) ^ ((Bytes)(pixels[k - 1] > 100) & 7);
    return pixels[1000][3];
}

static int fractal(int points) {
    Ints inside = {0};
    for (int i = 0; i < points; i++) {
        Floats real = (Floats){-1, -0.5F, 0, 0.2F} + (float)(i % 100) / 1000, x = {0}, y = {0};
        for (int step = 0; step < 20; step++) {
            Floats next = x * x - y * y + real;
            y = 2 * x * y + 0.25F;
            x = next;
        }
        inside -= x * x + y * y < 4;
    }
    return inside[0] + inside[1] + inside[2] + inside[3];
}

static unsigned long multiply(int rounds) {
    static unsigned long limbs[256] = {1};
    for (int i = 0; i < rounds; i++) {
        unsigned long carry = 1, low, high;
        for (int k = 0; k < 256; k++) {
            __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(limbs[k]), "rm"(0x9e3779b97f4a7c15UL) : "cc");
            __asm__("add %2, %0; adc $0, %1" : "+r"(low), "+r"(high) : "r"(carry) : "cc");
            limbs[k] = low;
            carry = high;
        }
    }
    return limbs[255];
}

int main(void) {
    printf("%u %u %d %lu\n", hash(5000000), filter(5000), fractal(300000), multiply(40000));
    return 0;
}
