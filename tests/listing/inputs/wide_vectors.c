// AVX forms. It has no `main`, since the machine may lack them.
// run: cc -mavx512f
typedef float eight __attribute__((vector_size(32)));
typedef float sixteen __attribute__((vector_size(64)));

eight pass_eight(eight *from, eight other, double x, float y, long *out) {
    out[0] = x < y ? (long)(x * y - 1.5) : (int)-y;
    from[1] = (eight){0};
    from[100] = other;
    return from[out[1] + (double)out[2] / x > 1];
}

sixteen pass_sixteen(sixteen *from, sixteen other) {
    from[1] = other;
    return from[200];
}
