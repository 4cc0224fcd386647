// Neither the elements of a range nor the paths through a union are visited one by one.
// run: cc -c
struct Empty {} nothing[1L << 40] = {[0 ...(1L << 40) - 1] = {}};
char zeros[1 << 30] = {[0 ...(1 << 30) - 1] = 0};

#define TWICE(...) union { __VA_ARGS__ a, b; }
#define MANY(...) TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(__VA_ARGS__))))))))
typedef MANY(MANY(MANY(MANY(MANY(char))))) Maze;
Maze pass(Maze maze) { return maze; }
