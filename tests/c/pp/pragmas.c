// run: cpp -P
#define X 1
#pragma push_macro("X")
#undef X
X // expect: X
#pragma pop_macro("X")
X // expect: 1
#pragma unknown X // expect: #pragma unknown X
#define DO(words) _Pragma(#words)
before DO(weak "quoted") // expect: before
// expect: #pragma weak "quoted"
#pragma GCC warning "take care" // warning: take care
