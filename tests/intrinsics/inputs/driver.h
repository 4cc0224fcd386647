// What the generated cases share with the program that runs them.
enum { MOST_OPERANDS = 64, VECTOR_SIZE = 64, MEMORY_SIZE = 4096 };

typedef struct {
    const char *title;
    void (*run)(void);
    // A letter for each: any `v`ector or number, `n`onzero, or indices of 32 (`d`) or 64 (`q`) bits.
    const char *operands;
    int nan_size; // of the floats in the result whose NaNs all count as one, or 0
} Case;

extern const Case cases[]; // the last has no title
extern _Alignas(VECTOR_SIZE) unsigned char operands[MOST_OPERANDS][VECTOR_SIZE], result[VECTOR_SIZE],
    memory[MEMORY_SIZE];
