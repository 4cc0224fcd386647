// Groups, thread-local data, exceptions, long names and odd strings, with no header.
template <class T> __attribute__((noinline)) T a_function_with_a_rather_long_name(T step) {
    static T total;
    return total += step;
}

struct Guard {
    ~Guard();
};

extern int outside(int, double);
__thread int own;
char large[200000];
const char *text = "tab\there\nnext line\1 caf\xc3\xa9\n";
__attribute__((visibility("protected"))) int kept = 1;

int guarded(int value, double scale) {
    Guard guard;
    return a_function_with_a_rather_long_name(value) + outside(own, scale) + outside(large[value - 3], scale);
}

int plain(int value) noexcept {
    volatile char frame[900];
    return frame[value] + a_function_with_a_rather_long_name(1L);
}

#ifndef __clang__ // which builds for the other machines
extern "C" void *choose() { return (void *)plain; }
int chosen(int) __attribute__((ifunc("choose")));
void *pointers[] = {&kept, (void *)chosen};
static int hidden[3];
int *packed[] = {hidden, hidden + 1, 0, hidden + 2};
#endif
