# Meson takes us for gcc with GNU ld, gets true answers to its probes, and builds both kinds of library.
set -e
echo 'const char *word(void) { return "linked"; }' >word.c
echo 'int puts(const char *); const char *word(void); int main(void) { puts(word()); }' >main.c
cat >meson.build <<'END'
project('sample', 'c', default_options: ['warning_level=3', 'b_lundef=true'])
cc = meson.get_compiler('c')
message('found', cc.get_id(), cc.version(), cc.get_linker_id(), cc.sizeof('long'), cc.find_library('m').found())
message('found', cc.has_argument('-Wshadow'), cc.has_argument('-Wfoo'), cc.has_argument('-fno-rtti'),
        cc.has_link_argument('-Wl,-z,now'), cc.has_link_argument('-Wl,--foo'))
message('found', cc.has_function('strlen'), cc.has_function('no_such'), cc.has_function('__builtin_expect'),
        cc.has_function_attribute('packed'), cc.has_function_attribute('dllexport'))
word = both_libraries('word', 'word.c', version: '1.2.3')
executable('main', 'main.c', link_with: word)
executable('whole', 'main.c', link_whole: word.get_static_lib())
END
meson setup built | sed -n 's/^Message: found //p' | tr '[:upper:]' '[:lower:]'
# expect: gcc 12.2.0 ld.bfd 8 true
# expect: true false false true false
# expect: true false true true false
ninja -C built >&2
built/main # expect: linked
built/whole # expect: linked
