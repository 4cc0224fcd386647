// The constraints of C17 6.7. Each error is reported, and the parser goes on.
// run: cc -fsyntax-only
int twice = 1;
int twice = 2;                     // error: 'twice' is defined twice
long changes;
int changes;                       // error: conflicting types for 'changes'
extern int hidden;
static int hidden;                 // error: is 'static' here, but was not before
unsigned float mixed;              // error: do not go together
int negative[-1];                  // error: is negative
struct Unknown value = {0};        // error: incomplete type 'struct Unknown'
int returns_array(void)[3];        // error: cannot return an array
struct Pair { int a, a; };         // error: two members called 'a'
struct Wide { int bits : 33; };    // error: wider than its type
struct Open { int first[], next; }; // error: must come last
enum { LAST = 2147483647, PAST };  // error: overflows 'int'
int not_constant = twice;          // error: must be a constant
int outside[2] = {[2] = 1};        // error: outside of the array
int excess[1] = {1, 2};            // warning: excess elements
_Static_assert(sizeof(int) == 2, "small"); // error: static assertion failed: "small"
restrict int not_pointer;          // error: 'restrict' needs a pointer
size_t length;                     // error: unknown type name 'size_t' // help: <stddef.h>
Pair pair;                         // error: unknown type name 'Pair' // help: write 'struct Pair'
void (*restrict callback)(void);   // error: 'restrict' needs a pointer to an object
void aligned(_Alignas(8) int a);   // error: cannot be applied to a parameter
void overflows(void) {
    struct { int n; char text[]; } local = {2, "text"}; // error: a flexible array member can only be initialized
}
<<<<<<< HEAD                       // error: conflict marker
