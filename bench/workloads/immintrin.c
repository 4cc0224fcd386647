// A small file whose cost is that of <immintrin.h>.
#include <immintrin.h>
#include <stdio.h>

int main(void) {
    printf("%d\n", _mm_cvtsi128_si32(_mm_add_epi32(_mm_set1_epi32(1), _mm_set1_epi32(2))));
}
