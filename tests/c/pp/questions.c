// __has_include and its kin.
// run: cpp -P
#define HEADER <stddef.h>
#if __has_include(<stddef.h>) && __has_include("inputs/spelled.h") && __has_include(HEADER) && __has_include(<linux/types.h>)
found // expect: found
#endif
#if !__has_include(<inputs/spelled.h>) && !__has_include("absent.h") && !__has_include("inputs")
absent // expect: absent
#endif
#if defined __has_include && defined __has_builtin && defined __has_attribute && defined __has_c_attribute
defined // expect: defined
#endif
__has_builtin(__builtin_expect) __has_builtin(__builtin_absent) // expect: 1 0
__has_attribute(packed) __has_attribute(__aligned__) __has_attribute(absent) // expect: 1 1 0
