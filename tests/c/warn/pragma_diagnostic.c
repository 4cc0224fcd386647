// #pragma GCC diagnostic holds from its place on, for the preprocessor and the parser alike.
// run: cc -fsyntax-only -Wunknown-pragmas
int before = 'ab'; // warning: [-Wmultichar]
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmultichar"
#pragma GCC diagnostic ignored "-Wcpp"
#warning hidden
int hidden = 'ab';
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmultichar"
int promoted = 'ab'; // error: [-Werror=multichar]
#pragma GCC diagnostic pop
int hidden_again = 'ab';
#pragma GCC diagnostic pop
int after = 'ab'; // warning: [-Wmultichar]
#warning shown // warning: shown

// It can turn on what the command line left off.
#if OFF
#endif
#pragma GCC diagnostic warning "-Wundef"
#if ON // warning: [-Wundef]
#endif

#define PRAGMA(words) _Pragma(#words)
#define START PRAGMA(GCC diagnostic push) PRAGMA(GCC diagnostic ignored "-Wmultichar")
#define STOP PRAGMA(GCC diagnostic pop)
#define QUIETLY(code) START code STOP
int a = 'ab'; START // warning: [-Wmultichar]
int b = 'ab'; STOP
int c = 'ab'; // warning: [-Wmultichar]
QUIETLY(int d = 'ab';
        int e = 'ab';)
int f = 'ab'; // warning: [-Wmultichar]

// What a header leaves in force stays so.
#include "inputs/quiet.h"
int after_header = 'ab';
// With nothing pushed, a pop goes back to the command line.
#pragma GCC diagnostic pop
int restored = 'ab'; // warning: [-Wmultichar]

#pragma GCC diagnostic sideways // warning: expected push, pop
#pragma GCC diagnostic ignored // warning: needs an option
#pragma acme fast // warning: '#pragma acme' is ignored
#pragma GCC push_options
#pragma GCC pop_options
