// #if computes in intmax_t and uintmax_t, and does not evaluate what it passes over (C17 6.10.1).
// run: cpp -P
#define ZERO 0
#define IS_DEFINED defined ZERO
#if -1 < 0 && !(-1 < 0u) && 0x7fffffff + 1 > 0 && 0xffffffffffffffff == -1 && (1 ? -1 : 0u) > 0
widths // expect: widths
#endif
#if 1 + 2 * 3 == 7 && -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && (6 & 3 | 8 ^ 1) == 11 && ~0 == -1
operators // expect: operators
#endif
#if 'a' == 97 && '\377' < 0 && L'\xff' == 255 && u'\u00e9' == 0xe9 && 010 == 8 && 0b11 == 3
constants // expect: constants
#endif
#if (ZERO && 1 / ZERO) || (1 ? 0 : 1 % 0) || unknown || sizeof
#elif IS_DEFINED && defined(ZERO) && !defined unknown
unevaluated // expect: unevaluated
#elif 1 / 0
#endif
#ifdef unknown
#elifndef ZERO
#elifdef ZERO
elifdef // expect: elifdef
#endif
#if 0
It isn't C in here.
#nonsense
/*
#else
*/
"/*"
#  if 1
#  else
#  endif
/**/ %: el\
se
skipped // expect: skipped
#endif
