// Throws and catches before main, so that the program starts only if its unwind tables are right.
#include <cstdio>
#include <stdexcept>

__attribute__((constructor)) static void throw_and_catch() {
    try {
        throw std::runtime_error("caught");
    } catch (const std::exception &exception) {
        std::puts(exception.what());
    }
}
