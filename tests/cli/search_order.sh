# Each header names its folder and includes the next, which shows the whole order of search.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

mkdir after && echo after >after/x.h
for folder in quote user cpath system c_path root/usr/include; do
    mkdir -p $folder
    printf '%s\n#include_next <x.h>\n' $folder >$folder/x.h
done
export CPATH=cpath C_INCLUDE_PATH=c_path
expand '#include "x.h"' -idirafter after -isystem system -I user -iquote quote --sysroot=root
# expect: quote user cpath system c_path root/usr/include after
expand '#include <x.h>' -iquote quote -nostdinc --sysroot root -idirafter after # expect: cpath c_path after
unset CPATH C_INCLUDE_PATH
expand '#include <x.h>' -nostdinc --sysroot=. -I=/after # expect: after

printf '#define A 1\nfrom_include\n' >first.h
printf '#define B 2\nfrom_imacros\n' >macros.h
expand 'A B' -include first.h -imacros macros.h # expect: from_include 1 2

for folder in by_option by_prefix by_variable; do
    mkdir $folder
    echo "const char *origin = \"$folder\";" | "$CC" -xc -c - -o origin.o
    ar rcs $folder/liborigin.a origin.o
done
echo 'int puts(const char *); extern const char *origin; int main(void) { puts(origin); }' >main.c
export LIBRARY_PATH=by_variable
"$CC" main.c -lorigin -B by_prefix -L by_option && ./a.out # expect: by_option
"$CC" main.c -l origin -B by_prefix && ./a.out # expect: by_prefix
"$CC" main.c -lorigin && ./a.out # expect: by_variable
refused "$CC" hello.c --sysroot=root # expect: error: cannot find the start file 'Scrt1.o'
