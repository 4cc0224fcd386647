#include <stdarg.h>

struct pair { long left; double right; };
struct large { int cells[10]; };

static int leaf(char letter, short small, float ratio, const char *text) {
    int unused;
    int total = letter + small;
    for (int i = 0; i < 2; i++) {
        int total = i * 10;
        static int visits = 100;
        visits += total;
    }
    return total + (int)ratio + text[0];
}

static long many(int a, int b, int c, int d, int e, int f, int g, struct pair pair, struct large large, long double x) {
    _Alignas(64) int aligned[2] = {a + b, c + d};
    register int kept = e * f;
    int result = leaf('x', -2, 1.5f, "text");
    return result + aligned[1] + kept + g + pair.left + large.cells[9] + (int)x;
}

static int shaped(int rows, int columns, int (*given)[columns], ...) {
    int grid[rows][columns];
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            grid[i][j] = given[0][j] * (i + 1);
    long sum = many(1, 2, 3, 4, 5, 6, 7, (struct pair){8, 9.5}, (struct large){{[9] = 10}}, 11.25);
    return sum + grid[rows - 1][columns - 1];
}

static struct pair old_style(a, b) char a; float b; {
    return (struct pair){a, b};
}

static int factorial(int n) {
    if (n < 2)
        return 1;
    return n * factorial(n - 1);
}

int main(void) {
    int row[1][3] = {{1, 2, 3}};
    int before = 5;
    int result = shaped(2, 3, row);
    result += old_style('a', 2.5).left;
    result += factorial(4) + before;
    int foreign(int, struct large) __attribute__((ms_abi));
    return foreign(result, (struct large){{1, 2}}) & 0xff;
}

__attribute__((ms_abi)) int foreign(int first, struct large by_reference) {
    return first + by_reference.cells[1];
}
