// Runs each case on seeded operands, and prints a hash of its results and of the memory that it could reach.
// Given any argument, it prints each trial's bytes instead.
#include "driver.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { TRIALS = 100, STYLES = 9 };

_Alignas(VECTOR_SIZE) unsigned char operands[MOST_OPERANDS][VECTOR_SIZE], result[VECTOR_SIZE], memory[MEMORY_SIZE];
static uint64_t state;

static uint64_t next(void) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 29;
}

static int below(int limit) {
    return (int)((next() >> 20) % (unsigned)limit);
}

static double some_float(void) {
    static const double odd[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 0.5, 2.5, -1.5, 1e-40, 3e9, -1e19, 1};
    return below(6) ? (below(2000001) - 1000000) / 777.0 : odd[below(sizeof odd / sizeof *odd)];
}

static void fill_lanes(unsigned char *bytes, int size, int least, int count) {
    for (int at = 0; at < VECTOR_SIZE; at += size)
        memcpy(bytes + at, &(int64_t){least + below(count)}, size);
}

static void fill(unsigned char *bytes, int style) {
    for (int at = 0; at < VECTOR_SIZE; at += 8) {
        uint64_t edge = below(2) ? -(uint64_t)below(2) : (uint64_t)1 << ((8 << below(4)) - 1);
        if (style == 0)
            memcpy(bytes + at, (float[]){(float)some_float(), (float)some_float()}, 8);
        else if (style == 1)
            memcpy(bytes + at, &(double){some_float()}, 8);
        else
            memcpy(bytes + at, &(uint64_t){style == 2 ? edge : next()}, 8);
    }
    if (style >= 3 && style <= 6)
        fill_lanes(bytes, 1 << (style - 3), -2, below(2) ? 6 : 70);
}

static void prepare(const char *kinds) {
    int style = below(STYLES);
    for (int i = 0; kinds[i]; i++) {
        fill(operands[i], below(4) ? style : below(STYLES));
        for (int at = 0; i && at < VECTOR_SIZE; at += 8)
            if (!below(6))
                memcpy(operands[i] + at, operands[i - 1] + at, 8);
        if (kinds[i] == 'n')
            operands[i][below(4)] |= 1 << below(8);
        else if (kinds[i] != 'v')
            fill_lanes(operands[i], kinds[i] == 'd' ? 4 : 8, -64, 128);
    }
    memset(result, 0, sizeof result);
    fill(memory + MEMORY_SIZE / 2, style);
}

static void merge_nans(int size) {
    for (int at = 0; size && at < VECTOR_SIZE; at += size)
        if (size == 4 ? isnan(*(float *)(result + at)) : isnan(*(double *)(result + at)))
            memset(result + at, 0xff, size);
}

static uint64_t mixed(uint64_t hash, const unsigned char *bytes, int size) {
    for (int at = 0; at < size; at += 8)
        hash = (hash ^ hash >> 31 ^ *(const uint64_t *)(bytes + at)) * 0x9e3779b97f4a7c15U;
    return hash;
}

static void show(const char *label, const unsigned char *bytes) {
    printf("%s", label);
    for (int at = 0; at < VECTOR_SIZE; at += 4)
        printf(" %08x", *(const unsigned *)(bytes + at));
    printf("\n");
}

int main(int count, char **words) {
    (void)words;
    for (const Case *one = cases; one->title; one++) {
        uint64_t hash = state = 0;
        for (int at = 0; at < MEMORY_SIZE; at += 8)
            *(uint64_t *)(memory + at) = next();
        for (int trial = 0; trial < TRIALS; trial++) {
            prepare(one->operands);
            one->run();
            merge_nans(one->nan_size);
            hash = mixed(mixed(hash, result, VECTOR_SIZE), memory, MEMORY_SIZE);
            for (int i = 0; count > 1 && one->operands[i]; i++)
                show("operand", operands[i]);
            if (count > 1)
                show(" result", result);
        }
        printf("%s: %016lx\n", one->title, hash);
    }
}
