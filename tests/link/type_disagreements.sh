# Each line gives one file's definition and another's use.
try() {
    echo "$1" >define.c
    echo "$2" >use.c
    "$CC" -w -fcommon -shared -fPIC define.c use.c -o both.so 2>said || exit 1
    sed -n "s/.*warning: two files disagree on the type of 'x': //p" said | grep . || echo silent
}
try 'int x[1];' 'extern int *x; int f(void) { return *x; }' # expect: an array is not a pointer
cut -c9- said | sed -n 2,3p
# expect: define.c:1 defines it as 'int[1]', in define.c
# expect: use.c:1 declares it as 'int *', in use.c
try 'char *x = "a";' 'extern char x[]; int f(void) { return *x; }' # expect: an array is not a pointer
try 'int x = 1;' 'double x;' # expect: the types differ
try 'int x = 1;' 'extern long x; long f(void) { return x; }' # expect: the sizes differ
try 'int x[4] = {1};' 'extern int x[8]; int f(void) { return *x; }' # expect: the definition is smaller
try 'struct s { int a; } x = {1};' 'extern struct s { int a, b; } x; int f(void) { return x.b; }' # expect: the sizes differ
try 'int x = 1;' 'int x(void); int f(void) { return x(); }' # expect: one is a function and the other is not
try 'char *x(void) { return 0; }' 'int f(void) { return x(); }' # expect: the result is of another type
try 'void x(double a) {}' 'void x(); void f(void) { x(1); }' # expect: an argument is of another type
try 'void x(int *a) {}' 'void x(long *); void f(void) { x(0); }' # expect: an argument is of another type
try 'void x(a, b) {}' 'void x(int); void f(void) { x(1); }' # expect: it takes more arguments than it is given

try 'const unsigned x = 1;' 'extern volatile int x; int f(void) { return x; }' # expect: silent
try 'int x[4] = {1};' 'extern int x[]; int f(void) { return *x; }' # expect: silent
try 'struct a { long n; } x = {1};' 'extern struct { long m; } x; long f(void) { return x.m; }' # expect: silent
try 'struct a { long n; } x = {1};' 'extern struct a x; void *f(void) { return &x; }' # expect: silent
try 'double x = 1;' 'extern char x[]; void *f(void) { return x; }' # expect: silent
try 'int x(a, b) char *a; float b; { return 1; }' 'int x(); int f(void) { return x(0, 1.f); }' # expect: silent
try 'int x(struct s *a) { return 1; }' 'void x(void *); void f(void) { x(0); }' # expect: silent
try 'void x(int a) {}' 'void f(void) { x(1); }' # expect: silent

# The types survive a link with -r, and GNU ld drops them from a program.
echo 'long x = 1;' >define.c
echo 'extern short x; int main(void) { return x - 1; }' >use.c
"$CC" -c define.c use.c && ld -r define.o -o gnu.o && "$LATHE" ld -r use.o -o ours.o || exit 1
"$CC" gnu.o ours.o -o main 2>&1 | grep -c 'sizes differ' # expect: 1
"$CC" define.o use.o -Wl,--no-warn-mismatch -o main 2>&1
gcc define.o use.o -o main && ./main && ! readelf -S main | grep lathe
