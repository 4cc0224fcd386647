# A diagnostic has gcc's form. Columns are those of the screen, and no control character reaches the terminal.
echo '#include "inner.h"' >main.c
printf '\t/* \344\270\226 \033[2J */ int x = undeclared;\n' >inner.h
"$CC" -c main.c 2>&1 | sed 's/error: .*/error/' | head -n 4
# expect: In file included from main.c:1:
# expect: inner.h:1:31: error
# expect:     1 |         /* 世 <1b>[2J */ int x = undeclared;
# expect:       |                                  ^

# Only the part of a long line that is around the caret is shown.
printf '%100000s int x = undeclared;\n' '' >long.c
"$CC" -c long.c 2>&1 | awk 'length > 200 {print "too long"} /^long.c:1:100010: error/ {print "placed"}' # expect: placed
