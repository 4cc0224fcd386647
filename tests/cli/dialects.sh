# Options show in the predefined macros.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

expand '__STDC_VERSION__ __STRICT_ANSI__ __PIC__ __PIE__' # expect: 201710L __STRICT_ANSI__ 2 2
expand '__STDC_VERSION__ __STRICT_ANSI__' -std=c99 # expect: 199901L 1
expand '__STDC_VERSION__ __STRICT_ANSI__ __GNUC_GNU_INLINE__' -ansi # expect: __STDC_VERSION__ 1 1
expand '__STDC_VERSION__' -std=c99 -std=gnu11 # expect: 201112L
expand '??=??=' -DA=B -std=gnu11 -w # expect: ??=??=
expand 'a ??- b' -std=c11 # expect: a ~ b
expand '__PIC__ __PIE__' -fpic # expect: 1 __PIE__
expand '__PIC__ __PIE__' -fPIC # expect: 2 __PIE__
expand '__PIC__ __PIE__' -fno-pie # expect: __PIC__ __PIE__
expand '__STDC_HOSTED__ __CHAR_UNSIGNED__ _REENTRANT' -ffreestanding -fno-signed-char -pthread # expect: 0 1 1
expand 'A B C D' -DA -D B=2 -DC=3 -UC -Wp,-DD=4 # expect: 1 2 C 4
expand '__OPTIMIZE__' -O2 # expect: 1
