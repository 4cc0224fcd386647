// A variable size is computed once, where it is declared; leaving the scope gives the stack back.
#include <stdio.h>

static long sum(int rows, int columns, int table[rows][columns]) {
    long total = 0;
    for (int(*row)[columns] = table; row < table + rows; row++)
        total += (*row)[columns - 1] * (row - table);
    return total;
}

int main(void) {
    int n = 3;
    typedef int Row[n++];
    Row table[n];
    printf("%zu %zu %d\n", sizeof(Row), sizeof table, n); // expect: 12 48 4
    for (int i = 0; i < 4; i++)
        table[i][2] = i + 1;
    printf("%ld\n", sum(4, 3, table)); // expect: 20
    int trips = 0;
again:;
    {
        volatile char large[100000 + n];
        large[0] = 1;
        if (++trips < 1000)
            goto again;
    }
    printf("%d\n", trips); // expect: 1000
    size_t size = sizeof(char[n++]);
    printf("%zu %d\n", size, n); // expect: 4 5
}
