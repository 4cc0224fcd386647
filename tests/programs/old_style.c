// Implicit int, implicit declarations and the default argument promotions.
// run: cc -w
long gcd(p, q) long p, q;
{
    return p % q == 0 ? q : gcd(q, p % q);
}

double mix(i, f) short i; float f;
{
    return i + f;
}

main() {
    short i = 3;
    float f = 0.5f;
    putchar('A');
    putchar('\n');                                 // expect: A
    printf("%ld %.1f\n", gcd(4L, 12L), mix(i, f)); // expect: 4 3.5
    return 0;
}
