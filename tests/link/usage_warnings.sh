# The text of .gnu.warning.NAME goes to the users of NAME, from objects and from shared libraries.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

assemble old <<'END'
.globl old, new
old: new: ret
.section .gnu.warning.old
.string "old is unsafe"
END
echo 'void old(void); void unused(void) { old(); } int main(void) {}' | compile user -ffunction-sections
echo 'void new(void); int main(void) { new(); }' | compile other
"$CC" other.o old.o 2>&1
"$CC" user.o old.o -Wl,--gc-sections 2>&1
rm a.out
refused "$CC" user.o old.o -Wl,--fatal-warnings
# expect: error: old is unsafe [-Werror]
# expect: note: 'old' is used in user.o (from user.c)
echo 'char *gets(char *); int main(int count, char **words) { gets(*words); }' | compile main
"$CC" main.o 2>&1 | grep -c "warning: the .gets' function is dangerous" # expect: 1
