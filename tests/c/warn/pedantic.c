// What GNU C allows and C99 does not. gcc 12 refuses the same lines.
// run: cc -fsyntax-only -std=c99 -pedantic-errors
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <tgmath.h>

int none[0];                        // error: ISO C does not allow arrays of size zero
struct empty {};                    // error: no named members
struct outer { int a; struct { int b; }; }; // error: anonymous structures and unions before C11
enum { HUGE = 1LL << 40 };          // error: no 'int' can hold
__int128 wide;                      // error: '__int128'
_Alignas(8) int aligned;            // error: '_Alignas' before C11
int ranged[4] = {[0 ... 3] = 1};    // error: ranges of elements
;                                   // error: an extra ';'
__extension__ int quiet[0];
struct inner { __extension__ union { int c; }; int rest[]; };
__thread int own_spelling;

void nothing(void);

void statements(int x, void *p) {
    x = ({ 1; });      // error: statement expressions
    x = x ?: 1;        // error: no middle operand
    p = p + 1;         // error: arithmetic on a pointer to 'void'
    x = sizeof(void);  // error: [-Wpointer-arith]
    p = (void *)nothing; // error: function and object pointers
    switch (x) {
    case 1 ... 3: break; // error: ranges of cases
    }
    p = &&again; // error: addresses of labels
again:
    x = __extension__({ 0b1; }) + __alignof__(x);
    __extension__ int inner[0];
    assert(sqrt(x) > 0);
    return nothing(); // error: 'return' with an expression
}
