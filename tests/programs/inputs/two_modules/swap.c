extern int pair[2];
int *left = pair;
int *right;
void swap(void) {
    right = pair + 1;
    int held = *left;
    *left = *right;
    *right = held;
}
