// A little of everything that debugging information describes, with no header, so that any target can compile it.
int printf(const char *, ...);
#define LIMIT 5

int counter = 3;
static int table[4];
enum shade { DARK = -1, LIGHT = 300000 };
struct cell {
    int bits : 3;
    long wide;
    enum shade shade;
} cell;

static inline int square(int x) {
    if (x > LIMIT)
        printf("%d\n", x);
    return x * x;
}

static inline int square_and_count(int x) {
    return square(x) + table[x & 3]++;
}

__attribute__((cold, noinline)) void complain(const char *what) {
    printf("%s\n", what);
}

__attribute__((noinline)) int sum(int count, double scale) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += square_and_count(i);
    if (total < 0)
        complain("negative");
    return total * scale;
}

int main(int argc, char **argv) {
    char copy[argc];
    copy[0] = argv[0][0];
    complain(copy);
    return sum(argc, 2.0);
}
