// Each fault is reported at its line, and the file is read on.
// run: cc -E
#define // error: no macro name given
#define 1 // error: macro names must be identifiers
#define defined // error: cannot be used as a macro name
#define A(x, x) // error: duplicate macro parameter 'x'
#define B(x // error: expected ',' or ')'
#define C(x) #y // error: not followed by a macro parameter
#define D ## x // error: cannot appear at either end
#define E(...) __VA_OPT__(__VA_OPT__()) // error: may not appear in a __VA_OPT__
#define F(...) __VA_OPT__( // error: unterminated __VA_OPT__
#define G __VA_ARGS__ // warning: can only appear
#define TWO(a, b) a ## b // note: it is defined here
TWO(1) // error: takes 2 arguments, but is given 1
TWO(+, /) // error: does not give a valid preprocessing token
#define H 1 // note: previous definition
#define H 2 // warning: 'H' redefined
#if 1 / 0 // error: division by zero
#endif
#if 1.5 // error: expected an integer
#endif extra // warning: extra tokens
#if 1 // note: began here
#else
#else // error: #else after #else
#endif
#endif // error: #endif without #if
#include // error: expected "FILENAME"
#include "" // error: empty filename
#line x // error: expected a line number
#bogus // error: invalid preprocessing directive #bogus
#error don't // error: #error don't
#warning careful // warning: #warning careful
#pragma GCC poison gets
gets // error: poisoned 'gets'
_Pragma(1) // error: parenthesized string
#ifdef H // error: unterminated #ifdef
/* // error: unterminated comment
