// run: cc -std=c23 -fsyntax-only
constexpr unsigned negative = -1;      // error: cannot hold this value exactly
constexpr float inexact = 0.1;         // error: cannot hold this value exactly
constexpr int missing;                 // error: needs a plain variable with an initializer
auto *pointer = &missing;              // error: can only be inferred for a plain name
enum Byte : char { MOST = 127, PAST }; // error: overflows 'char'
enum Real : float { HALF };            // error: cannot be based on 'float'
struct Twice { int a; };
struct Twice { int b; };               // error: defined twice, and differently
int number = nullptr;                  // error: incompatible types
_BitInt(0) narrow;                     // error: must be from 1
_Decimal64 money = 1;                  // error: '_Decimal64' are not supported
int none();
int call(void) { return none(1); }     // error: too many arguments
[[vendor::unknown(1)]] int marked;     // warning: is ignored
