# `lathe run` passes on arguments, input and the exit status, and writes no file.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

mkdir work && cd work
cat >echo.c <<'END'
#include <stdio.h>
int status(void);
int main(int argc, char **argv) {
    for (int i = 0; i < argc; i++)
        printf("[%s]", argv[i]);
    printf(" %c\n", getchar());
    return status();
}
END
echo 'int status(void) { return STATUS; }' >status.c
echo x | "$LATHE" run -DSTATUS=3 echo.c status.c -- 'a b' -o @status.c -- || echo $?
# expect: [echo.c][a b][-o][@status.c][--] x
# expect: 3
echo ./* # expect: ./echo.c ./status.c
"$LATHE" run - <../hello.c # expect: hello
refused "$LATHE" run echo.c >/dev/null && grep -q status said

# After a script, every word is the script's own.
ln -s "$LATHE" lathe
cat >script <<'END'
#!/usr/bin/env -S ./lathe run -lm
#include <math.h>
#include <stdio.h>
int main(int argc, char **argv) { printf("%s %s %s %g %d\n", argv[0], argv[1], argv[2], cbrt(argc * 9), __LINE__); }
END
chmod +x script
./script -c echo.c # expect: ./script -c echo.c 3 4
