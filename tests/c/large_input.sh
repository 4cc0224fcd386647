# On a large input the preprocessor runs ahead on another thread. Objects and diagnostics stay the same.
awk 'BEGIN { print "#define TWICE(x) ((x) + (x))"
             for (i = 0; i < 9000; i++) printf "int function%d(int a) { return TWICE(a) * %d; }\n", i, i }' >large.c
one_thread() { taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')" "$@"; }
"$CC" -c large.c -o many.o && one_thread "$CC" -c large.c -o one.o && cmp many.o one.o || exit 1

{ echo '#warning first'; cat large.c; echo 'int bad = undeclared;'; sed s/function/again/ large.c; echo '#include "absent.h"'; } >errors.c
"$CC" -c errors.c 2>many.txt && exit 1
one_thread "$CC" -c errors.c 2>one.txt
cmp many.txt one.txt || exit 1
grep -o '^errors.c:[0-9]*' many.txt
# expect: errors.c:1
# expect: errors.c:9003
# expect: errors.c:18005

# The parser gives up while the preprocessor still has work to do.
{ printf 'int deep = '; head -c 5000 /dev/zero | tr '\0' '('; echo; cat large.c large.c; } >stops.c
"$CC" -c stops.c 2>&1 | grep -c 'nested more than' # expect: 1
