// Makes gcc use many kinds of instruction, relocation and section.
extern int outside(const char *, ...), table[];
extern __thread int theirs;
static __thread long ours, other;
int tentative;
static char zeros[1000];
const char *const words[] = {"one", "two", "three" + 1};
static int absent(void) __attribute__((weakref("maybe")));

int pick(int which) {
    switch (which) {
    case 0: return outside("%s", words[which]);
    case 1: return table[which] + theirs++;
    case 2: return (int)(ours++ + other--);
    case 3: return absent ? absent() : zeros[tentative]++;
    case 4: return which << tentative;
    default: __builtin_trap();
    }
}
int also_pick(int) __attribute__((alias("pick")));

static void *choose(void) { return pick; }
int chosen(int) __attribute__((ifunc("choose")));

__attribute__((constructor(200), cold)) static void start(void) { tentative = chosen(1); }

void scale(float *restrict out, const double *in, const int *index, int count) {
    for (int i = 0; i < count; i++)
        out[i] = in[i] > 0 ? (float)(in[index[i]] * 1.5) : out[i];
}

long double mix(long double a, long double b, unsigned long n) { return a < b ? (a - b) / n : b / a - (long)a; }

__int128 wide(__int128 a, unsigned char shift, long *counter) {
    return (a << shift) * __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST) + 0x123456789;
}
