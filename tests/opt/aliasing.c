// The ways to reach one object through two types that gcc allows, each with the two pointers equal.
// run: cc -O2
// run: cc -O2 -fno-strict-aliasing -DLOOSE=
// run: cc -O1 -DLOOSE=
#include <stdio.h>
#include <string.h>

#ifndef LOOSE
#define LOOSE __attribute__((may_alias))
#endif
#define OPAQUE __attribute__((noipa)) static

typedef float LOOSE LooseFloat;
typedef struct LOOSE {
    short low, high;
} LooseHalves;
typedef union {
    int bits;
    float real;
} Either;
typedef struct {
    int first, second;
} Pair;
typedef struct {
    long tag;
    Pair pair;
} Outer;

#define SEES(name, Type, write)                 \
    OPAQUE int name(int *read, Type *written) { \
        *read = 1;                              \
        write;                                  \
        return *read;                           \
    }

SEES(by_typedef, LooseFloat, *written = 0)
SEES(by_record, LooseHalves, written->low = 2)
SEES(by_character, unsigned char, *written = 3)
SEES(by_signedness, unsigned, *written = 4)
SEES(by_member, Outer, written->pair.second = 5)
SEES(by_whole, Pair, *written = ((Pair){6, 0}))
SEES(by_memcpy, float, memcpy(written, &(int){7}, sizeof(int)))

OPAQUE int by_union(Either *read, Either *written) {
    read->bits = 1;
    written->real = 0;
    return read->bits;
}

OPAQUE int by_inner_record(Pair *read, Outer *written) {
    read->second = 1;
    written->pair.second = 8;
    return read->second;
}

static int *copy_of_restricted;

OPAQUE void keep(int *pointer) {
    copy_of_restricted = pointer;
}

OPAQUE int by_copy_of_restricted(int *restrict read) {
    keep(read);
    *read = 1;
    *copy_of_restricted = 9;
    return *read;
}

int main(void) {
    Outer outer;
    Either either;
    int *first = &outer.pair.first;
    void *same = first;
    printf("%d\n", by_typedef(first, same));               // expect: 0
    printf("%d\n", by_record(first, same));                // expect: 2
    printf("%d\n", by_character(first, same));             // expect: 3
    printf("%d\n", by_signedness(first, same));            // expect: 4
    printf("%d\n", by_member(&outer.pair.second, &outer)); // expect: 5
    printf("%d\n", by_whole(first, same));                 // expect: 6
    printf("%d\n", by_memcpy(first, same));                // expect: 7
    printf("%d\n", by_union(&either, &either));            // expect: 0
    printf("%d\n", by_inner_record(&outer.pair, &outer));  // expect: 8
    printf("%d\n", by_copy_of_restricted(first));          // expect: 9
}
