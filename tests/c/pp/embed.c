// #embed (C23 6.10.4), wherever a list of numbers may stand. The file holds "Lathe\n", then the bytes 0 and 255.
// run: cc -std=c23 --embed-dir=inputs
#include <stdio.h>

#define NAME "inputs/resource.bin"
#define THREE (1 + 2)
#define SECOND(a, b, ...) b

static const unsigned char whole[] = {
#embed "inputs/resource.bin"
};
static const char text[] = {
#embed NAME limit(THREE + 2) __prefix__('<', ) suffix(, '>', 0) if_empty(0)
};
static const long wide[] = {
#embed <resource.bin> gnu::offset(3)
};
static const short rows[][3] = {
#embed NAME
};
static const struct {
    char first[2];
    double real;
    bool truth[2];
    int rest[8];
} mixed = {
#embed NAME prefix(.first[1] =) suffix(+ 1)
};

int main(void) {
    printf("%zu %d %d\n", sizeof whole, whole[1], whole[7]);                         // expect: 8 97 255
    puts(text);                                                                      // expect: <Lathe>
    printf("%zu %ld %ld\n", sizeof wide / sizeof *wide, wide[1], wide[4]);           // expect: 5 101 255
    printf("%zu %c %c %d\n", sizeof rows / sizeof *rows, rows[0][2], rows[1][1], rows[2][1]); // expect: 3 t e 255
    printf("%g %d %d %d\n", mixed.real, mixed.truth[1], mixed.rest[0], mixed.rest[3]); // expect: 97 1 101 256
    printf("%c%c%c%c%c\n", // expect: Lathe
#embed NAME limit(5)
    );
    int last = (
#embed NAME limit(4)
    ), none =
#embed NAME limit(0) prefix(1 +) suffix(+ 1) if_empty((7))
    ;
    unsigned char local[] = {last,
#embed NAME
    };
    printf("%c %d %zu %c\n", last, none, sizeof local, local[3]); // expect: h 7 9 t
    printf("%c\n", SECOND( // expect: a
#embed NAME
    ));
}

#if __has_embed(NAME limit(1) prefix([{}])) != __STDC_EMBED_FOUND__ || __has_embed(<resource.bin>) != 1
#error
#elif __has_embed(NAME limit(0)) != __STDC_EMBED_EMPTY__ || __has_embed(NAME __gnu__::offset(8)) != 2
#error
#elif __has_embed("absent") != __STDC_EMBED_NOT_FOUND__ || __has_embed(NAME other::thing(1)) || __has_embed(NAME foo)
#error
#elif !true || false || true + true != 2 || __STDC_VERSION__ != 202311L
#error
#endif
