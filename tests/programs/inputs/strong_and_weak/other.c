int strong;
char table[64];
int hook(void) {
    return 2;
}
void overwrite(void) {
    strong = 200;
}
