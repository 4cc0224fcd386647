// Templates, methods, a lambda and a cleanup, with no header.
extern "C" int printf(const char *, ...);

namespace shapes {
template <class T> struct Box {
    T side;
    explicit Box(T side) : side(side) {}
    virtual ~Box() { printf("gone\n"); }
    T area() const { return side > 9 ? printf("large\n") : side * side; }

protected:
    static int made;
};
} // namespace shapes

template <class F> __attribute__((noinline)) int twice(F step) {
    return step(1) + step(2);
}

int main(int argc, char **) {
    shapes::Box<int> box(argc);
    return twice([&](int times) { return printf("%d\n", times * box.area()); });
}
