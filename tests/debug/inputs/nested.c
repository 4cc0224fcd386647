static int outer(int count, int hidden) {
    int total = 10;
    int cells[count];
    struct { int head; char middle[count]; long tail; } record;
    int add(int hidden) {
        int inner(void) {
            return total + hidden + cells[1];
        }
        total += hidden;
        return inner();
    }
    int uses_hidden(void) { return hidden; }
    for (int i = 0; i < count; i++)
        cells[i] = record.middle[i] = 'a' + i;
    record.head = 1;
    record.tail = 2;
    int result = add(5);
    return result + uses_hidden() + record.tail;
}

int main(void) {
    return outer(3, 4);
}
