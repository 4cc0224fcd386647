// run: cc -std=c23
int printf(const char *, ...);

#define NAME(x) _Generic((x), bool: "bool", int: "int", long: "long", char *: "char *", const int *: "const int *", \
                         typeof(nullptr): "nullptr_t", unsigned char *: "unsigned char *", default: "other")
static_assert(sizeof(true) == 1);
thread_local alignas(32) int aligned;
auto inferred = 3L;
int none();
static_assert(_Generic(none, int (*)(void): 1));

static int count(...) {
    __builtin_va_list list;
    __builtin_va_start(list, 0);
    return __builtin_va_arg(list, int);
}

static int *lasting(int) { return (static int[]){4, 5}; }

int main() {
    const int fixed = 1;
    typeof_unqual(fixed) loose = fixed;
    static auto text = "text";
    auto address = &fixed;
    printf("%s %s %s %s\n", NAME(false), NAME(inferred), NAME(text), NAME(address)); // expect: bool long char * const int *
    printf("%s %s %s\n", NAME(nullptr), NAME(loose++ ? nullptr : text), NAME(u8"a")); // expect: nullptr_t char * unsigned char *
    typeof(nullptr) nothing = nullptr;
    int *pointer = nothing;
    printf("%d %d %zu %d\n", pointer == nullptr, (bool)nothing, alignof(long), (int)((long)&aligned % 32)); // expect: 1 0 8 0
    lasting(0)[1]++;
    printf("%d %d %d\n", count(7), lasting(0)[1], 0b1'0 + 1'000); // expect: 7 6 1002
    int empty = {}, variable[loose + 40] = {};
    printf("%d %d\n", empty, variable[40]); // expect: 0 0
    goto last;
label:
    int after_label;
last:
}
