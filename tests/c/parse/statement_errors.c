// The constraints of C17 6.8, and recovery from errors of syntax.
// run: cc -fsyntax-only
int mistakes(int n) {
    break;              // error: 'break' outside
    case 1:;            // error: outside of a 'switch'
    switch (n) {
    case 2:
    case 1 + 1:;        // error: duplicate case value 2
    case n:;            // error: must be an integer constant
    }
    goto nowhere;       // error: 'nowhere' is not defined
    goto inside;        // error: jumps into the scope of 'array'
    {
        int array[n];
    inside:;
    }
    n = 1               // error: expected ';'
    n = 2;
    n = (3;             // error: expected ')'
    return;             // warning: 'return' with no value
}

int unharmed(void) { return mistakes(@); } // error: stray '@'

constexpr int newer = 1; // error: 'constexpr' // help: needs -std=c23
#pragma GCC optimize("O2", "no-trapv")
#pragma GCC optimize "pack-struct" // error: changes what a program means
__attribute__((optimize(2, "-ftrapv"))) void traps(void); // error: changes what a program means
