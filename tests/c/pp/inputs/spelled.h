// Prints its arguments as they are spelled after expansion.
int puts(const char *);
#define SPELLED_RAW(...) #__VA_ARGS__
#define SPELLED(...) SPELLED_RAW(__VA_ARGS__)
#define SHOW(...) puts(SPELLED(__VA_ARGS__))
