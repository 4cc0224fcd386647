// run: cpp -P
#define LINE __LINE__
#define CALL(x) x
__LINE__ LINE __FILE__ __INCLUDE_LEVEL__ // expect: 4 4 "builtin_macros.c" 0
CALL(
__LINE__) // expect: 6
#line 100 "a\\b/c.c"
__LINE__ __FILE__ __FILE_NAME__ __BASE_FILE__ // expect: 100 "a\\b/c.c" "c.c" "builtin_macros.c"
__STDC__ __STDC_VERSION__ __STDC_HOSTED__ __GNUC__ __INT64_C(1) // expect: 1 201710L 1 12 1L
