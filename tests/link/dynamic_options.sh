# Options that shape what the dynamic linker and other tools see.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

compile library -fPIC <<'END'
int data; __attribute__((weak)) int weak_data;
__attribute__((noipa)) int code(void) { return data; }
__attribute__((weak)) int weak_code(void) { return weak_data; }
__attribute__((weak)) int weak_absent(void);
int use(void) { return code() + weak_code() + weak_absent(); }
END
open_with() {
    link library.so -shared library.o "-Wl,$1"
    relocations library.so '(data|code|absent)$'
}
open_with -Bsymbolic-non-weak # expect: GLOB_DAT weak_data JUMP_SLOT weak_absent JUMP_SLOT weak_code
open_with -Bsymbolic-non-weak-functions # expect: GLOB_DAT data GLOB_DAT weak_data JUMP_SLOT weak_absent JUMP_SLOT weak_code
open_with --dynamic-list-data,-z,nodynamic-undefined-weak # expect: GLOB_DAT data GLOB_DAT weak_data

"$CC" -o library.so -shared library.o -Wl,--default-symver,-soname,library.so,--audit=one,--audit=two
exported library.so | grep -o ' use[^ ]*' # expect:  use@@library.so
echo 'int use(void); static int own; int main(void) { return use() + own++; }' | compile main
printf 'own\r\nmain' >names
link program main.o library.so -Wl,-P,three,--retain-symbols-file=names '-Wl,--package-metadata={"a":1%[comma]%22b":2}'
readelf --dynamic program | grep -o 'audit library.*' # expect: audit library: [three:one:two]
nm --format=just-symbols program | xargs # expect: main own
readelf --notes program | grep -o 'Metadata.*' # expect: Metadata: {"a":1,"b":2}

mkdir folder
echo '{ global: use; local: *; };' >folder/found.map
link library.so -shared library.o -Lfolder -Wl,--version-script=found.map
exported library.so # expect: use
refused "$LD" main.o -f other.so # expect: error: --auxiliary may not be used without -shared

"$CC" main.o library.so -Wl,-w,--fatal-warnings,-z,unknown,--spare-dynamic-tags=3
size_of_dynamic() {
    size -A a.out | awk '$1 == ".dynamic" { print $2 }'
}
larger=$(size_of_dynamic)
"$CC" main.o library.so
echo $((larger - $(size_of_dynamic))) # expect: 48

echo 'int spare;' | compile spare
link middle.so -shared -Wl,--no-as-needed spare.o library.so
link program main.o -Wl,--as-needed,--copy-dt-needed-entries middle.so
needed program # expect: library.so libc.so.6
