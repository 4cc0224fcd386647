#pragma GCC diagnostic ignored "-Wmultichar"
int in_header = 'ab';
