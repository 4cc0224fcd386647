# Each line shows which warnings some options give. gcc 12 gives the same.
cat >main.c <<'END'
int count;
int old() { return 0; }
int shared(const char *text, int unused) {
    int count = *(char *)text;
    count += *(char *)((void *)&count + 1);
    int lengths[count];
    char *literal = "text";
    long long wide = lengths[0] = (int){*literal};
    return (int)wide;
}
END
names() {
    $CC -c "$@" main.c 2>&1 | sed -n 's/.*\[-W\(.*\)\]$/\1/p' | sort -u | xargs echo :
}
names -Wall                                  # expect: :
names -Wall -Wextra                          # expect: : unused-parameter
names -Wextra                                # expect: :
names -W -Wunused                            # expect: : unused-parameter
names -Wno-unused-parameter -Wall -Wextra    # expect: :
names -Wall -Wextra -Werror                  # expect: : error=unused-parameter
names -Wall -W -Werror -Wno-error=unused-parameter # expect: : unused-parameter
names -Werror=shadow                         # expect: : error=shadow
names -Wshadow=local                         # expect: :
names -Wshadow -w                            # expect: :
names -Wvla -Wpointer-arith -Wcast-qual      # expect: : cast-qual pointer-arith vla
names -Wmissing-prototypes                   # expect: : missing-prototypes
names -Wstrict-prototypes -Wold-style-definition # expect: : old-style-definition strict-prototypes
names -Wdeclaration-after-statement          # expect: : declaration-after-statement
names -Wwrite-strings                        # expect: : discarded-qualifiers
names -std=c99 -pedantic                     # expect: : pointer-arith
names -std=c89 -pedantic                     # expect: : declaration-after-statement long-long pedantic pointer-arith vla
names -std=c89 -pedantic -Wno-c90-c99-compat # expect: : pointer-arith

# The checks leave the code as it is.
$CC -c main.c -o plain.o
$CC -c -Wall -Wextra -pedantic main.c -o checked.o 2>log
cmp plain.o checked.o
