# One program, linked directly, from an archive, and against a shared library.
set -e
cp "$HERE"/inputs/two_modules/* .
"$CC" -E main.c | grep -q '^# 1 "main.c"'
"$CC" -E -P main.c | grep -c -e FIRST -e '10, 20' || true # expect: 0
"$CC" main.c swap.c -o direct
echo '1, 2' | ./direct # expect: 2, 1
"$CC" -c main.c swap.c
ar rcs libswap.a swap.o
"$CC" -static main.o libswap.a -o static
echo '3, 4' | ./static # expect: 4, 3
"$CC" -fPIC -shared swap.c -o libswap.so
"$CC" main.o -L. -lswap -Wl,-rpath,\$ORIGIN -o dynamic
echo '5, 6' | ./dynamic # expect: 6, 5
