int counter = 5, unused_data = 6, tentative;
static char buffer[100];
const int table[] = {1, 2, 3};
const char *volatile words[] = {"world", "hello world", "d", "other"};

int unused(void) {
    return unused_data;
}

int main(void) {
    return table[counter++] + buffer[tentative]++;
}
