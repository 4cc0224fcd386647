# What a library exports: a name beats a pattern, which beats a lone star.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

exports_with() {
    printf '%b' "$1" >script.map
    link library.so -shared library.o -Wl,--version-script=script.map
    exported library.so
}
body() {
    echo 'int api_open, api_secret, helper;' | compile library -fPIC
    exports_with '{ global: api_*; local: *; };' # expect: api_open api_secret
    exports_with '{ global: api_*; absent; local: api_secret; *; };' # expect: api_open
    exports_with '{ local: api_[o]pe?; };' # expect: api_secret helper
    exports_with '\0357\0273\0277# Saved on Windows\r\n{ global: extern "C" { helper; };\r\n local: *; };' # expect: helper

    ar rcs library.a library.o
    echo 'extern int helper; int *use(void) { return &helper; }' | compile user -fPIC
    link library.so -shared user.o library.a -Wl,--exclude-libs,ALL
    exported library.so # expect: use

    printf '{\n api_open helper;\n};' >script.map
    refused "$CC" -shared library.o -Wl,--version-script=script.map
    # expect: error: script.map:2: expected ';' before 'helper'
}
with_each_compiler body
