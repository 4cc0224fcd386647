#include <complex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct node node_t;
typedef int (*compare_t)(const void *, size_t, ...);
typedef float four_floats __attribute__((vector_size(16)));
typedef const char *name_t;
typedef int row_t[3];
typedef void nothing_t;
typedef uint32_t handler_t(node_t *);
enum colour { RED, GREEN = 5, BLUE = -2 };
enum { ONLY_NAMED = 77 };
enum wide { HUGE_VALUE = 0xffffffffffffffffUL };
struct only_cast { int inside; };
struct never_used { int inside; };
struct opaque;

node_t *early;

struct node {
    size_t size;
    const volatile uint8_t flags;
    node_t *next;
    struct opaque *hidden;
    unsigned low : 3, : 2, high : 9;
    int negative : 5;
    uint64_t long_field : 40;
    union {
        int as_int;
        struct { short left, right; };
    };
    enum colour colour;
    compare_t compare;
    handler_t *handler;
    uint16_t (*inline_function)(size_t);
    int (*old_style)();
    char *restrict text;
    row_t row;
    int grid[2][3];
};

struct __attribute__((packed)) packed { char tag; long value; unsigned bits : 31; };
struct open { int count; char tail[]; } *open_ended;

struct node first = {7, 1, &first, .low = 5, .high = 300, .negative = -3, .long_field = 1UL << 39, .left = 1, .right = 2,
                     .colour = BLUE, .grid = {{1, 2, 3}, {4, 5, 6}}};
static struct packed packed = {'p', 1234567890123, 99};
const name_t name = "lathe";
nothing_t *nothing;
four_floats vector = {1, 2, 3, 4.5};
double complex wave = 1.5 + 2 * I;
long double complex long_wave = 3 - 4 * I;
long double extended = 2.25L;
_Float128 quad = 0.125;
unsigned __int128 huge = (unsigned __int128)1 << 100;
bool truth = true;
_Atomic int counter = 3;
enum wide wide = HUGE_VALUE;
int completed[3] = {9, 8, 7};
int tentative;
int renamed __asm__("other_name") = 12;
__thread int per_thread = 41;
static __thread long private_per_thread;

int main(void) {
    per_thread++;
    private_per_thread = ONLY_NAMED + packed.tag;
    fflush(stdout);
    return ((struct only_cast *)(void *)completed)->inside + !open_ended + !early + !nothing + !name + truth + counter + wide + tentative +
           renamed + vector[0] + creal(wave) + creall(long_wave) + extended + quad + huge + first.size;
}
