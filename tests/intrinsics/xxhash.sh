# Each of xxHash's vector paths that this processor can run gives the hash of its scalar code, as gcc builds that.
cat >hash.c <<'END'
#define XXH_INLINE_ALL
#include <stdio.h>
#include <xxhash.h>

int main(void) {
    static unsigned char bytes[5000];
    for (int i = 0; i < 5000; i++)
        bytes[i] = i * 7 + i / 251;
    printf("%lx %lx\n", XXH3_64bits_withSeed(bytes + 1, 4999, 3), XXH3_128bits(bytes, 3000).high64);
}
END
gcc -DXXH_VECTOR=0 hash.c -o scalar
path=0
for feature in sse2 avx2 avx512f; do
    path=$((path + 1))
    "$CC" -m$feature -DXXH_VECTOR=$path hash.c -o vector
    if grep -qw $feature /proc/cpuinfo; then
        test "$(./vector)" = "$(./scalar)"
    fi
done
