static int counter;

static inline int twice(int x)
{
    counter += x;
    return 2 * x;
}
