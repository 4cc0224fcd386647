// Many shapes of frame and of variable. The values that one variable takes differ from those of the others.
#include <stdarg.h>

#define APART __attribute__((noinline))

volatile int sink, seed = 1000;

APART int leaf(int given) {
    sink = given;
    return given + 7;
}

static inline int square(int side) {
    int area = side * side;
    sink = area;
    return area + leaf(area) + side;
}

static inline int squares(int from, int scale) {
    int first = square(from);
    return (first + square(from + 1)) * scale;
}

APART int inlines(int start, const char *label) {
    int total = squares(start, 3);
    return total + start + label[0];
}

// The quick way out needs no frame.
APART long wrapped(long key, long *cache) {
    if (__builtin_expect(*cache == key, 1))
        return 11;
    long found = leaf((int)key);
    *cache = key;
    found += leaf((int)found);
    return found + key;
}

APART int ends_in_jumps(int way) {
    if (way > 2000)
        return leaf(way - 1);
    int other = leaf(way);
    if (other & 1)
        return leaf(other + way);
    return other * way;
}

// More values than preserved registers, and floats, which have none.
APART double crowded(int a, int b, int c, int d, int e, int f, int g, long h, double ratio, float part) {
    int sum = 0;
    for (int round = 0; round < a - 997; round++) {
        int step = leaf(round + 50);
        sum += step + (a ^ round) + b * round + (c | step) + (d & step) + (e - round) * (f + step) + (g ^ sum) +
               (int)(h >> round);
        ratio = ratio * 1.5 + part;
    }
    return sum + ratio + part;
}

// The call is rare, so the values around it stay in registers that it clobbers.
APART unsigned parks(unsigned count, unsigned mix, unsigned salt) {
    for (unsigned left = count; left; left--) {
        mix = mix * 33 + salt;
        if (__builtin_expect(left == 2, 0))
            sink = leaf((int)mix);
    }
    return mix ^ salt;
}

struct link {
    struct link *next;
    int weight;
};

APART int trails(struct link *head, int limit) {
    int current = 301, previous = 302, index = 0;
    for (; head && current < limit; head = head->next, index++) {
        previous = current;
        current += head->weight + leaf(index + 1);
    }
    return leaf(previous) + 1;
}

struct pair {
    int low, high;
};

struct large {
    long parts[4];
};

static inline void widen(struct pair *pair, int *calls) {
    pair->high += leaf(pair->low);
    ++*calls;
}

APART long aggregates(struct pair pair, struct large large, char letter, short small) {
    int calls = 40;
    struct pair copy = pair;
    widen(&copy, &calls);
    letter += 2;
    widen(&copy, &calls);
    return copy.low + copy.high + calls + large.parts[2] + letter + small + pair.high;
}

APART void fill(int *cells, int count) {
    for (int i = 0; i < count; i++)
        cells[i] = seed + i;
}

APART int in_memory(int count) {
    _Alignas(64) int aligned[2] = {61, 62};
    int varying[count];
    fill(varying, count);
    fill(aligned, 2);
    return varying[1] + aligned[0];
}

APART int shadows(int value) {
    if (0) {
        int value = 5;
        sink = value;
    }
    int result = leaf(value);
    {
        int value = result * 2;
        result += leaf(value) + value;
    }
    return result + value;
}

APART int chooses(int kind, int amount) {
    int code = 70;
    switch (kind) {
    case 0: code = 71; break;
    case 1: code = amount * 2; break;
    case 2: amount = 72; break;
    case 3: return leaf(amount) + 1;
    case 4: code = leaf(73); break;
    }
    if (code == 71)
        sink = amount;
    return leaf(code) + 2;
}

APART int variadic(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 80;
    while (count--)
        sum += leaf(va_arg(list, int));
    va_end(list);
    return sum;
}

APART int has_assembly(int input) {
    int output = 0;
    __asm__("lea 5(%1), %0; nop; nop" : "=r"(output) : "r"(input));
    return leaf(output) + input + output;
}

// Nothing reads some of these stores, so they are left out.
APART long dead_stores(struct large large, int value) {
    int cells[2];
    fill(cells, 2);
    int first = cells[0];
    cells[0] = 111;
    large.parts[1] = 112;
    sink = first;
    cells[0] = value;
    fill(cells + 1, 1);
    cells[1] += 113;
    sink = cells[1];
    return large.parts[0] + large.parts[1];
}

int main(void) {
    int n = seed;
    long cache = 0;
    struct link links[3] = {{links + 1, 21}, {links + 2, 22}, {0, 23}};
    sink = inlines(n - 995, "label");
    sink = (int)wrapped(n, &cache);
    sink = (int)wrapped(n, &cache);
    sink = ends_in_jumps(n) + ends_in_jumps(n + 1) + ends_in_jumps(3 * n);
    sink = (int)crowded(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n * 1000000000L, 2.5, 0.25F);
    sink = (int)parks(n - 996, n + 10, n + 20);
    sink = trails(links, n);
    sink = (int)aggregates((struct pair){n + 30, n + 31}, (struct large){{91, 92, 93, 94}}, 'a', -95);
    sink = in_memory(n - 998);
    sink = shadows(n + 40);
    for (int kind = 0; kind < n - 994; kind++)
        sink = chooses(kind, n + 50 + kind);
    sink = variadic(2, 81, 82);
    sink = has_assembly(n + 60);
    sink = (int)dead_stores((struct large){{121, 122, 123, 124}}, n + 70);
    return 0;
}
