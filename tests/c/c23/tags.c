// Enumerations with a type of their own, and definitions that are repeated.
// run: cc -std=c23
int printf(const char *, ...);

enum Small : unsigned char;
struct Holder { enum Small small; enum : short { LOW = -1 } other; enum Small : 2; };
enum Small : unsigned char { FIRST = 254, LAST };
enum Wide { NARROW = 1, MOST = 2147483647, PAST };
enum Wide { NARROW = 1, MOST = 2147483647, PAST };

#define LIST(T) struct list_##T { T value; const struct list_##T *next; }
LIST(int);
static int sum(const LIST(int) *list) { return list ? list->value + sum(list->next) : 0; }
LIST(int) last = {2};

int main(void) {
    printf("%zu %zu %d %d\n", sizeof(struct Holder), sizeof LAST, LAST, _Generic(LOW, short: 1)); // expect: 6 1 255 1
    printf("%zu %lu %d\n", sizeof NARROW, (long)PAST, _Generic(NARROW, int: 0, default: 1)); // expect: 4 2147483648 1
    LIST(int) first = last;
    first.next = &last;
    printf("%d\n", sum(&first)); // expect: 4
    struct list_int *outer;
    {
        struct list_int { long other; };
        printf("%d\n", _Generic(outer, struct list_int *: 1, default: 0)); // expect: 0
    }
}
