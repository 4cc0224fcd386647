# The inline functions of a system header are parsed only if they are used, as they would have been in their place.
mkdir system
cat >system/library.h <<'END'
static inline int broken(void) { return this is no C; }
#pragma pack(push, 1)
static inline int packed_size(void) { struct { char a; int b; } s; return sizeof s; }
#pragma pack(pop)
static inline int later(void);
static inline int first(void) { return later() + packed_size(); }
static inline int later(void) { return 10 * packed_size(); }
END
printf '#include <library.h>\nint printf(const char *, ...);\nint main(void) { printf("%%d\\n", USED()); }\n' >main.c
"$CC" -isystem system -DUSED=first main.c -o main && ./main # expect: 55
"$CC" -isystem system -DUSED=broken -c main.c 2>&1 | grep -c "library.h:1:.*'this' is undeclared" # expect: 1
