# `lathe as` under gcc, and .s and .S files under cc.
# shellcheck disable=SC2016 # the dollars are the assembler's
bin=$(dirname "$LATHE")
cat >answer.S <<'END'
#include "value.h"
#define GLOBAL(name) .globl name; .type name, @function; name
#define LOCAL(name) .L ## name
# It's a comment, and 1 is not a line number:
# 1. Load the value.
#ifdef __ASSEMBLER__
GLOBAL(answer): mov $VALUE, %eax
        jmp LOCAL(done)
LOCAL(done):
        add $EXTRA, %eax
        ret
#endif
END
echo '#define VALUE 40' >value.h
printf '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%%d\\n", answer()); }\n' >main.c

"$CC" -g -Wa,--defsym,EXTRA=2,--noexecstack main.c answer.S -o program
./program # expect: 42
addr2line -s -e program "$(nm program | awk '$3 == "answer" { print $1 }')" # expect: answer.S:7
"$CC" -MMD -c -Xassembler --defsym=EXTRA=0 answer.S
cat answer.d # expect: answer.o: answer.S value.h

# gcc finds it by -B, and pipes its text.
"$CC" -E answer.S -o answer.s
gcc -B "$bin/../lib/lathe/bin" -pipe -O2 -g -Wa,--defsym,EXTRA=3,--noexecstack main.c answer.s -o program
./program # expect: 43
"$bin/lathe-as" --version | cut -d' ' -f1,2 # expect: GNU assembler

# A byte-order mark, CRLF and no final newline change nothing.
printf 'start:\n mov $1, %%eax # one\n.ascii "x"\n' >plain.s
printf '\357\273\277start:\r\n mov $1, %%eax # one\r\n.ascii "x"' >saved.s
"$LATHE" as plain.s -o plain.o
"$LATHE" as -o saved.o <saved.s
cmp plain.o saved.o

echo 'inc (%rax)' >unsized.s
"$LATHE" as -W unsized.s 2>&1
"$LATHE" as --fatal-warnings unsized.s 2>&1 | grep -c "error: 'inc' has no suffix" # expect: 1
"$LATHE" as plain.s -o plain.s 2>&1 || true # expect: lathe-as: error: input file 'plain.s' is the same as output file 'plain.s'
"$CC" -Wa,--unheard-of -c plain.s 2>&1 || true # expect: lathe-cc: error: the assembler has no option '--unheard-of'
