// Precedence, signs and slips in statements. gcc 12 warns on the same lines.
// run: cc -fsyntax-only -Wall -Wextra
#include <ctype.h>
#include <stdlib.h>

enum fruit { APPLE, PEAR, SPARE __attribute__((unused)) };
void use(long);

void grouping(int a, int b, int c) {
    use(a || b && c); // warning: this '&&' is done before the '||' beside it
    use(a << b + c);  // warning: [-Wparentheses]
    use(a & b == c);  // warning: this comparison is done before the '&'
    use(a | b ^ c);   // warning: [-Wparentheses]
    use(a < b < c);   // warning: [-Wparentheses]
    if (a = b)        // warning: this assignment is used as a condition
        use((a || (b && c)) + (a & (b == c)) + (a + b * c) + (a | b << c));
    while ((a = b))
        b--;
}

void signs(int i, unsigned u, unsigned char byte, long wide, char letter, const int *table) {
    use(i < u);        // warning: comparing 'int' with 'unsigned int'
    use(u == -1);      // warning: [-Wsign-compare]
    use(i < sizeof i); // warning: [-Wsign-compare]
    use(wide ? i : u); // warning: the other side of '?:'
    use(u < 5 && i == 5u && i < byte && wide < u && u < byte + 1 && u < (i & 3));
    use(u < abs(i) && u < (i < 0 ? -i : i) && u < (i > 0 ? i : 0));
    use(table[letter]); // warning: this index is a 'char'
    use(table[byte] + table['a'] + isalpha(letter));
}

void statements(enum fruit fruit) {
    if (fruit); // warning: this ';' is the whole body of the 'if'
    if (fruit)
        ;
    else
        use(0);
    switch (fruit) { // warning: no case for 'PEAR'
    case APPLE: break;
    case 7: break; // warning: 'enum fruit' has no enumerator with the value 7
    }
    switch (fruit) {
    case APPLE:
    default: break;
    }
}
