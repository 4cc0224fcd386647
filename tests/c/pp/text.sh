# What -E writes: line markers, spaces that keep tokens apart, macros and comments.
. "$HERE/inputs/prelude.sh"
mkdir system
echo 'int s;' >system/s.h
printf '#include <s.h>\nint a;\n\n  int b;\n\n\n\n\n\n\n\n\n\n\nint c;\n#line 50 "other.c"\nint d;\n' >main.c
"$CC" -E -nostdinc -isystem system main.c
# expect: # 0 "main.c"
# expect: # 0 "<built-in>"
# expect: # 0 "<command-line>"
# expect: # 1 "main.c"
# expect: # 1 "system/s.h" 1 3 4
# expect: int s;
# expect: # 2 "main.c" 2
# expect: int a;
# expect:
# expect:   int b;
# expect: # 15 "main.c"
# expect: int c;
# expect: # 50 "other.c"
# expect: int d;

printf '#define I(x) x\nI(\n1);\n' >call.c
"$CC" -E call.c | tail -n 2
# expect: 1
# expect:   ;

printf '#define E\n#define I(x) x\n+E+ -I(-) I(a)I(b) I(1)I(.) /E* I(L)"s"\n' >apart.c
flat apart.c # expect: + + - - a b 1 . / * L "s"

printf '#define M_F(a, b...) #a a##b\n#define M_O  1  +  2\n#define M_GONE\n#undef M_GONE\n' >macros.c
"$CC" -E -dM -DM_D macros.c | grep ' M_' | sort
# expect: #define M_D 1
# expect: #define M_F(a,b...) #a a ##b
# expect: #define M_O 1 + 2

printf '/* kept */ x\n/**/#define y z\ny\n' >comments.c
flat -C -nostdinc comments.c # expect: /* kept */ x /**/ z

printf '__DATE__ __TIME__\n' >date.c
SOURCE_DATE_EPOCH=1000000000 "$CC" -E -P date.c # expect: "Sep  9 2001" "01:46:40"
