# The pragma reaches a name that was declared before it, unless that declaration gave a visibility.
set -e
cat >names.c <<'END'
void redeclared(void), untouched(void), defined_within(void);
extern int variable;
__attribute__((visibility("protected"))) void settled(void);
#pragma GCC visibility push(default)
void redeclared(void), settled(void);
extern int variable;
void defined_within(void) {}
#pragma GCC visibility pop
void redeclared(void) {}
void untouched(void) {}
void settled(void) {}
int variable;
END
"$CC" -w -fvisibility=hidden -c names.c
readelf --wide --symbols names.o | awk '$5 == "GLOBAL" { print $8, $6 }' | sort
# expect: defined_within DEFAULT
# expect: redeclared DEFAULT
# expect: settled PROTECTED
# expect: untouched HIDDEN
# expect: variable DEFAULT
