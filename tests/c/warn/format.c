// Format strings. gcc 12 warns on the same lines.
// run: cc -fsyntax-only -Wall -Wformat-security
// run: cc -fsyntax-only -Wformat=2 -Wno-format-nonliteral -g
#include <inttypes.h>
#include <libintl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

void say(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));
void need(void *first, void *second) __attribute__((nonnull(2)));
enum colour { RED };

void print(int i, long l, char *s, float f, enum colour c, va_list list) {
    printf("%d %u %hhx %c %5.2f %s %p %%", i, i, *s, *s, f, s, (void *)s);
    printf("%zu %td %" PRIu64 " %lld %Lg %d %m", sizeof i, s - s, (uint64_t)l, 1LL, 1.0L, c);
    printf("%2$s %1$*3$d %4$lc %5$ls", i, s, i, L'a', L"a");
    printf("%-*.*s", i, i, s);
    printf(i ? "%d" : "none", i);
    vprintf(s, list);
    printf("%d", l);          // warning: '%d' needs 'int', but argument 2 is 'long' // help: '%ld' prints that
    printf("%lld", l);        // warning: needs 'long long'
    printf("%s", i);          // warning: needs 'char *'
    printf("%f", i);          // warning: needs 'double'
    printf("%.*s", l, s);     // warning: '%.*' needs 'int'
    printf("%d %d", i);       // warning: has no argument
    printf("%d", i, i);       // warning: uses 1 of its 2 arguments
    printf("%y");             // warning: '%y' in the format is no conversion
    printf("50%");            // warning: is cut short
    printf("%hs", s);         // warning: does not suit
    printf("%05s", s);        // warning: the flag '0' means nothing
    printf("a\0b");           // warning: [-Wformat-contains-nul]
    printf("");               // warning: [-Wformat-zero-length]
    printf(s);                // warning: [-Wformat-security]
    vprintf("%y", list);      // warning: no conversion
    say(1, "%s", i);          // warning: argument 3 is 'int'
    printf(gettext("%s"), i); // warning: needs 'char *'
    __builtin_printf("%s", i); // warning: needs 'char *'
    need(NULL, s);
    need(s, NULL);  // warning: argument 2 of 'need' must not be null
    puts(strdup(0)); // warning: [-Wnonnull]
}

void scan(int i, short h, double d, char *s, const int *fixed) {
    sscanf(s, "%d %hd %lf %*d %9s %[^]%] %ms %n", &i, &h, &d, s, s, &s, &i);
    sscanf(s, "%d", i);     // warning: needs 'int *' // help: take its address
    sscanf(s, "%f", &d);    // warning: needs 'float *'
    sscanf(s, "%d", fixed); // warning: writes through argument 3
    sscanf(s, "%[a-z", s);  // warning: no closing ']'
}
