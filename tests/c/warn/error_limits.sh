# -Wfatal-errors and -fmax-errors= cut the report short, and colour marks its parts.
printf 'int a = b;\nint c = d;\nint e = f;\n' >three.c
$CC -c -Wfatal-errors three.c 2>log && exit 1
grep -c error: log # expect: 1
tail -1 log        # expect: compilation terminated due to -Wfatal-errors.
$CC -c -fmax-errors=2 three.c 2>log && exit 1
grep -c error: log # expect: 2
tail -1 log        # expect: compilation terminated due to -fmax-errors=2.
$CC -c -fmax-errors=0 three.c 2>&1 | grep -c error: # expect: 3
$CC -c -fmax-errors=many three.c 2>&1 | grep -c 'needs a number' # expect: 1

$CC -c -fdiagnostics-color three.c 2>&1 | head -1 | sed 's/\x1b\[[0-9;]*m/*/g'
# expect: *three.c:1:9: *error: *'*b*' is undeclared

# Columns stay right far into a huge line.
awk 'BEGIN { print ""; for (i = 10000; i < 12000; i++) printf "int *p%d = 1; ", i }' >line.c
$CC -c line.c 2>&1 | grep warning: | tail -1 | cut -d: -f2,3 # expect: 2:33998
