// Exceptions through a library that was opened, a cancelled thread, and a destructor that keeps its library.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

struct Guard {
    const char *name;
    ~Guard() { puts(name); }
};

#ifdef LIBRARY
static Guard global{"unloaded"};

extern "C" void work() {
    static thread_local Guard local{"thread ended"};
    Guard guard{"unwound"};
    throw 7;
}
#else
static void *library;

static void *run(void *) {
    Guard guard{"cancelled"};
    try {
        ((void (*)())dlsym(library, "work"))();
    } catch (int number) {
        printf("caught %d\n", number);
    }
    dlclose(library);
    pthread_cancel(pthread_self());
    pause();
    return nullptr;
}

int main() {
    library = dlopen("libunwinding.so", RTLD_LAZY);
    pthread_t thread;
    pthread_create(&thread, nullptr, run, nullptr);
    pthread_join(thread, nullptr);
    puts("joined");
}
#endif
