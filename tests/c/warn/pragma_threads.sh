# A file so large that the preprocessor runs ahead: each warning obeys the pragmas at its own place.
awk 'BEGIN { for (i = 0; i < 3000; i++) {
    print "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wint-conversion\""
    print "int *quiet" i " = 1;\n#pragma GCC diagnostic pop\nint *loud" i " = 1;" } }' >large.c
$CC -c large.c 2>log
grep -c ' | int .loud' log # expect: 3000
grep -c 'warning:' log     # expect: 3000
