// The constraints of C17 6.5.
// run: cc -fsyntax-only
struct Point { int x, height; unsigned flag : 1; };
void take(int *pointer);

void mistakes(struct Point point, struct Point *pointer, const int fixed, int counter) {
    point.hieght;       // error: no member named 'hieght' // help: did you mean 'height'?
    pointer.x;          // error: not the pointer // help: did you mean '->'?
    point->x;           // error: '->' needs a pointer
    fixed = 1;          // error: 'fixed' is read-only
    1 = 2;              // error: only an lvalue
    &point.flag;        // error: a bit-field has no address
    point + 1;          // error: '+' cannot be applied to 'struct Point' and 'int'
    1.5 % 2;            // error: '%' cannot be applied
    (int)point;         // error: cannot cast 'struct Point' to 'int'
    *counter;           // error: needs a pointer
    counter();          // error: only a function can be called
    take();             // error: too few arguments
    take(counter);      // warning: makes a pointer from an integer
    take(&fixed);       // warning: discards 'const'
    take(pointer);      // warning: incompatible pointer types
    conuter++;          // error: 'conuter' is undeclared // help: did you mean 'counter'?
    counter / 0;        // warning: division by zero
    _Generic(1.f, int: 1); // error: no choice for 'float'
    counter = take(0);  // error: is void
    puts("text");       // warning: implicit declaration of function 'puts' // help: <stdio.h>
}
