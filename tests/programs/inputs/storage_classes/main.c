#include <stddef.h>
#include <stdio.h>
struct loose {
    char a;
    long b;
    char c;
    double d;
};
struct tight {
    char a;
    char c;
    long b;
    double d;
};
static int sum(int n) {
    int cells[n];
    for (int i = 0; i < n; i++)
        cells[i] = i;
    return n == 1 ? 0 : cells[n - 1] + sum(n - 1);
}
int main(void) {
    int a = 0, b = 0;
    {
        int b = 1;
        {
            int a = 2;
            printf("%d %d\n", a, b);
        }
        {
            int b = 3;
            printf("%d %d\n", a, b);
        }
    }
    printf("%d %d\n", a, b);
    printf("%zu %zu %zu %zu\n", sizeof(struct loose), sizeof(struct tight), offsetof(struct loose, d), sizeof 'a');
    printf("%d\n", sum(10));
}
