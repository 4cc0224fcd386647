// loops [NAME]: runs one numeric kernel, or all of them, and prints a checksum of each. Sizes come from variables, as
// they do in most programs.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t seed;

static uint32_t next_random(void) {
    seed ^= seed << 13;
    seed ^= seed >> 17;
    seed ^= seed << 5;
    return seed;
}

static double *random_doubles(int count) {
    double *values = calloc(count, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = next_random() % 2001 / 1000.0 - 1;
    return values;
}

static unsigned char *random_bytes(int count, int range) {
    unsigned char *bytes = calloc(count, 1);
    for (int i = 0; i < count; i++)
        bytes[i] = next_random() % range;
    return bytes;
}

static double sum_and_free(double *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    free(values);
    return sum;
}

// ---- Linear algebra

static double matrix_product(int n, int rounds) {
    double *a = random_doubles(n * n), *b = random_doubles(n * n), *c = random_doubles(n * n);
    while (rounds--)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                for (int k = 0; k < n; k++)
                    c[i * n + j] += a[i * n + k] * b[k * n + j];
    free(a), free(b);
    return sum_and_free(c, n * n);
}

static double lu_decomposition(int n, int rounds) {
    double *original = random_doubles(n * n), *cells = random_doubles(n * n), **a = calloc(n, sizeof *a);
    for (int i = 0; i < n; i++) {
        a[i] = cells + (size_t)i * n;
        original[i * n + i] += n;
    }
    while (rounds--) {
        memcpy(cells, original, sizeof *cells * n * n);
        for (int k = 0; k < n; k++) {
            for (int i = k + 1; i < n; i++) {
                double factor = a[i][k] /= a[k][k];
                for (int j = k + 1; j < n; j++)
                    a[i][j] -= factor * a[k][j];
            }
        }
    }
    free(a), free(original);
    return sum_and_free(cells, n * n);
}

static void axpy(float *y, const float *x, float a, int n) {
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

static float dot(const float *x, const float *y, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static double dot_and_axpy(int n, int rounds) {
    float *x = calloc(n, sizeof *x), *y = calloc(n, sizeof *y);
    for (int i = 0; i < n; i++)
        x[i] = (float)(next_random() % 100) / 64;
    double total = 0;
    for (int round = 0; round < rounds; round++) {
        axpy(y, x, round % 2 ? -0.25F : 0.5F, n);
        total += dot(x, y, n);
    }
    free(x), free(y);
    return total;
}

// ---- Simulation

static double heat_stencil(int n, int rounds) {
    double *now = random_doubles(n * n), *next = random_doubles(n * n);
    while (rounds--) {
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                next[y * n + x] = 0.2 * (now[y * n + x] + now[y * n + x - 1] + now[y * n + x + 1] +
                                         now[(y - 1) * n + x] + now[(y + 1) * n + x]);
        double *older = now;
        now = next, next = older;
    }
    free(next);
    return sum_and_free(now, n * n);
}

typedef struct {
    double place[3], speed[3], mass;
} Body;

static void attract(Body *a, Body *b, double step) {
    double apart[3], square = 0.01;
    for (int k = 0; k < 3; k++) {
        apart[k] = a->place[k] - b->place[k];
        square += apart[k] * apart[k];
    }
    double pull = step / (square * sqrt(square));
    for (int k = 0; k < 3; k++) {
        a->speed[k] -= apart[k] * b->mass * pull;
        b->speed[k] += apart[k] * a->mass * pull;
    }
}

static double n_body(int n, int rounds) {
    Body *bodies = calloc(n, sizeof *bodies);
    for (int i = 0; i < n; i++)
        bodies[i] = (Body){{next_random() % 97, next_random() % 89, next_random() % 83}, {0}, 1 + i % 5};
    while (rounds--) {
        for (int i = 0; i < n; i++)
            for (int j = i + 1; j < n; j++)
                attract(&bodies[i], &bodies[j], 0.001);
        for (int i = 0; i < n; i++)
            for (int k = 0; k < 3; k++)
                bodies[i].place[k] += 0.001 * bodies[i].speed[k];
    }
    double result = bodies[0].place[0] + bodies[n - 1].speed[2];
    free(bodies);
    return result;
}

static double mandelbrot(int n, int limit) {
    long total = 0;
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            double x = 0, y = 0;
            int i = 0;
            for (; i < limit && x * x + y * y <= 4; i++) {
                double next_x = x * x - y * y + (3.0 * column / n - 2);
                y = 2 * x * y + (2.0 * row / n - 1);
                x = next_x;
            }
            total += i;
        }
    }
    return (double)total;
}

// ---- Signals

static void fft(double *re, double *im, const double *cosines, const double *sines, int n) {
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j ^= bit;
        if (i < j) {
            double real = re[i], imaginary = im[i];
            re[i] = re[j], im[i] = im[j];
            re[j] = real, im[j] = imaginary;
        }
    }
    for (int half = 1; half < n; half *= 2) {
        int stride = n / (2 * half);
        for (int start = 0; start < n; start += 2 * half) {
            for (int k = 0; k < half; k++) {
                int low = start + k, high = low + half, turn = k * stride;
                double real = re[high] * cosines[turn] - im[high] * sines[turn];
                double imaginary = re[high] * sines[turn] + im[high] * cosines[turn];
                re[high] = re[low] - real, im[high] = im[low] - imaginary;
                re[low] += real, im[low] += imaginary;
            }
        }
    }
}

static double fourier(int n, int rounds) {
    double *re = random_doubles(n), *im = random_doubles(n), *cosines = random_doubles(n), *sines = random_doubles(n);
    for (int i = 0; i < n; i++)
        cosines[i] = cos(2 * M_PI * i / n), sines[i] = -sin(2 * M_PI * i / n);
    while (rounds--) {
        fft(re, im, cosines, sines, n);
        double scale = 1 / sqrt(n);
        for (int i = 0; i < n; i++)
            re[i] *= scale, im[i] *= scale;
    }
    free(cosines), free(sines);
    return sum_and_free(re, n) + sum_and_free(im, n);
}

typedef struct {
    int width, height;
    unsigned char *pixels;
} Image;

static void convolve(Image *to, const Image *from, const int weights[3][3]) {
    for (int y = 1; y < from->height - 1; y++) {
        for (int x = 1; x < from->width - 1; x++) {
            int sum = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    sum += weights[dy + 1][dx + 1] * from->pixels[(y + dy) * from->width + x + dx];
            sum /= 16;
            to->pixels[y * to->width + x] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
        }
    }
}

static double image_filter(int n, int rounds) {
    static const int filters[2][3][3] = {{{1, 2, 1}, {2, 4, 2}, {1, 2, 1}}, {{0, -4, 0}, {-4, 32, -4}, {0, -4, 0}}};
    Image images[2] = {{n, n, random_bytes(n * n, 256)}, {n, n, random_bytes(n * n, 256)}};
    for (int round = 0; round < rounds; round++)
        convolve(&images[1 - round % 2], &images[round % 2], filters[round % 2]);
    long total = 0;
    for (int i = 0; i < n * n; i++)
        total += images[0].pixels[i];
    free(images[0].pixels), free(images[1].pixels);
    return (double)total;
}

enum { FRAME = 256 };
static short voices[8][FRAME], mixed[FRAME];

// Sizes that are known when compiling.
static double audio_mixer(int voice_count, int rounds) {
    for (int voice = 0; voice < voice_count; voice++)
        for (int i = 0; i < FRAME; i++)
            voices[voice][i] = (short)(next_random() % 2000 - 1000);
    double energy = 0;
    for (int round = 0; round < rounds; round++) {
        int sums[FRAME] = {0}, power = 0;
        for (int voice = 0; voice < voice_count; voice++) {
            short volume = (short)((round + voice) % 64);
            for (int i = 0; i < FRAME; i++)
                sums[i] += voices[voice][i] * volume;
        }
        for (int i = 0; i < FRAME; i++)
            mixed[i] = (short)(sums[i] >> 8);
        for (int i = 0; i < FRAME; i++)
            power += mixed[i] * mixed[i];
        energy += power;
    }
    return energy;
}

// ---- Integers

static double sieve(int n, int rounds) {
    char *is_prime = malloc(n);
    long count = 0;
    while (rounds--) {
        for (int i = 0; i < n; i++)
            is_prime[i] = 1;
        for (int i = 2; i * i < n; i++)
            if (is_prime[i])
                for (int j = i * i; j < n; j += i)
                    is_prime[j] = 0;
        for (int i = 2; i < n; i++)
            count += is_prime[i];
    }
    free(is_prime);
    return (double)count;
}

static void insertion_sort(int *values, int count) {
    for (int i = 1; i < count; i++) {
        int value = values[i], j = i;
        for (; j > 0 && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
}

static void quick_sort(int *values, int count) {
    while (count > 24) {
        int pivot = values[count / 2], i = 0, j = count - 1;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                int value = values[i];
                values[i++] = values[j];
                values[j--] = value;
            }
        }
        quick_sort(values, j + 1);
        values += i, count -= i;
    }
    insertion_sort(values, count);
}

static double sorting(int n, int rounds) {
    int *values = calloc(n, sizeof *values);
    double medians = 0;
    while (rounds--) {
        for (int i = 0; i < n; i++)
            values[i] = (int)(next_random() >> 1);
        quick_sort(values, n);
        medians += values[n >> 1];
    }
    free(values);
    return medians;
}

static double histogram(int n, int rounds) {
    unsigned char *bytes = random_bytes(n, 256);
    double total = 0;
    while (rounds--) {
        unsigned counts[256] = {0}, below = 0;
        unsigned char equalized[256];
        for (int i = 0; i < n; i++)
            counts[bytes[i]]++;
        for (int i = 0; i < 256; i++) {
            below += counts[i];
            equalized[i] = (unsigned char)(255UL * below / n + rounds);
        }
        for (int i = 0; i < n; i++)
            bytes[i] = equalized[bytes[i]];
        total += bytes[rounds % n];
    }
    free(bytes);
    return total;
}

static double checksums(int n, int rounds) {
    uint32_t table[256], crc = ~0U, fnv = 2166136261U, low = 1, high = 0;
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] & 1 ? 0xedb88320 ^ table[i] >> 1 : table[i] >> 1;
    }
    unsigned char *bytes = random_bytes(n, 256), *end = bytes + n;
    while (rounds--) {
        for (const unsigned char *at = bytes; at < end; at++)
            crc = table[(crc ^ *at) & 255] ^ crc >> 8;
        for (size_t i = 0; i < (size_t)n; i++)
            fnv = (fnv ^ bytes[i]) * 16777619;
        for (unsigned i = 0; i < (unsigned)n; i++) {
            low = (low + bytes[i]) % 65521;
            high = (high + low) % 65521;
        }
    }
    free(bytes);
    return crc ^ fnv ^ (high << 16 | low);
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static double edit_distance(int n, int rounds) {
    int *above = calloc(n + 1, sizeof *above), *row = calloc(n + 1, sizeof *row), total = 0;
    while (rounds--) {
        unsigned char *a = random_bytes(n, 4), *b = random_bytes(n, 4);
        for (int j = 0; j <= n; j++)
            above[j] = j;
        for (int i = 1; i <= n; i++) {
            row[0] = i;
            for (int j = 1; j <= n; j++)
                row[j] = smaller(smaller(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            for (int j = 0; j <= n; j++)
                above[j] = row[j];
        }
        total += above[n];
        free(a), free(b);
    }
    free(above), free(row);
    return total;
}

enum { TOWNS = 200 };
static int distances[TOWNS][TOWNS];

static double shortest_paths(int n, int rounds) {
    long total = 0;
    while (rounds--) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                distances[i][j] = (int)(next_random() % 1000) + 1;
        for (int k = 0; k < n; k++)
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    if (distances[i][k] + distances[k][j] < distances[i][j])
                        distances[i][j] = distances[i][k] + distances[k][j];
        total += distances[0][n - 1];
    }
    return (double)total;
}

static const struct {
    const char *name;
    double (*run)(int size, int rounds);
    int size, rounds;
} kernels[] = {
    {"matrix-product", matrix_product, 150, 100},
    {"lu-decomposition", lu_decomposition, 200, 200},
    {"dot-and-axpy", dot_and_axpy, 2001, 100000},
    {"heat-stencil", heat_stencil, 150, 12000},
    {"n-body", n_body, 50, 40000},
    {"mandelbrot", mandelbrot, 600, 800},
    {"fourier", fourier, 1024, 20000},
    {"image-filter", image_filter, 300, 400},
    {"audio-mixer", audio_mixer, 8, 600000},
    {"sieve", sieve, 300000, 600},
    {"sorting", sorting, 100000, 40},
    {"histogram", histogram, 20000, 16000},
    {"checksums", checksums, 20000, 2000},
    {"edit-distance", edit_distance, 2000, 40},
    {"shortest-paths", shortest_paths, TOWNS, 40},
};

int main(int argc, char **argv) {
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        seed = 2463534242;
        if (argc < 2 || strcmp(argv[1], kernels[i].name) == 0)
            printf("%s %.17g\n", kernels[i].name, kernels[i].run(kernels[i].size, kernels[i].rounds));
    }
}
