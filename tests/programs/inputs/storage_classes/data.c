static long file_static = 10;
short global = 20;
int zeroed;
const int constant = 5;
long *leak_addresses(int which) {
    static long local_static = 30;
    volatile short automatic = 40;
    return which + automatic ? &local_static : &file_static;
}
