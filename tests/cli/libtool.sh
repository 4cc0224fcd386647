# Autoconf takes us for gcc, and libtool builds a shared library whose exports a version script limits.
set -e
echo 'const char *inner(void) { return "linked"; } const char *word(void) { return inner(); }' >word.c
echo 'int puts(const char *); const char *word(void); int main(void) { puts(word()); }' >main.c
cat >configure.ac <<'END'
AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign])
LT_INIT
AC_CHECK_FUNCS([strlen no_such])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
cat >Makefile.am <<'END'
lib_LTLIBRARIES = libword.la
libword_la_SOURCES = word.c
libword_la_LDFLAGS = -export-symbols-regex '^word'
bin_PROGRAMS = main
main_LDADD = libword.la
END
{ autoreconf --install && ./configure && make; } >&2
grep -o 'HAVE_\(STRLEN\|NO_SUCH\)' Makefile # expect: HAVE_STRLEN
./main # expect: linked
nm --dynamic --defined-only --format=just-symbols .libs/libword.so # expect: word
# The test of libtool 2.4.6, which many a release still holds, for a linker without version scripts.
case $("$LATHE-ld" -v) in *\ [01].* | *\ 2.[0-9].* | *\ 2.1[01].*) echo too old ;; esac
