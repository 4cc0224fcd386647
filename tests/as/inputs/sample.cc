// Makes g++ use groups, unique symbols and exception tables.
struct Guard {
    Guard();
    ~Guard();
};
void work(int);

template <class T> struct Box {
    static thread_local T held;
    virtual T get() {
        static Guard once;
        Guard guard;
        work(sizeof(T));
        return held++;
    }
    virtual ~Box() {}
};
template <class T> thread_local T Box<T>::held;

double total(bool fails) try {
    if (fails)
        throw Box<char>();
    return (new Box<int>)->get() + (new Box<double>)->get();
} catch (Box<char> &box) {
    return box.get();
} catch (...) {
    throw;
}
