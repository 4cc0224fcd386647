# Only a nested function whose address is taken makes the stack executable, and the linker says so.
echo 'int main(int n, char **words) { int inner(void) { return n - 1; } return CALL; }' >main.c
stack() { readelf -lW main | awk '/GNU_STACK/ { print $7 }'; }
"$CC" '-DCALL=inner()' main.c -o main 2>&1 && ./main && stack # expect: RW
"$CC" '-DCALL=(&inner)()' -Werror main.c -o main 2>said && ./main && stack # expect: RWE
grep -c "warning: 'main.c' requires an executable stack" said # expect: 1
"$CC" '-DCALL=(&inner)()' -Wtrampolines -c main.c 2>&1 | grep -c "nested function 'inner'" # expect: 1
