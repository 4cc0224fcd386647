// Exercises Duktape's calls, arrays, objects, strings, regular expressions and JSON. Prints a checksum.
#include <stdio.h>

#include "duktape.h"

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
    "function main() {\n"
    "  var sum = fib(24), i, j, a = [], seed = 1;\n"
    "  for (i = 0; i < 70000; i++) a[i] = 1;\n"
    "  for (i = 2; i < 70000; i++) if (a[i]) { sum++; for (j = i * 2; j < 70000; j += i) a[j] = 0; }\n"
    "  a = [];\n"
    "  for (i = 0; i < 3000; i++) { seed = seed * 16807 % 2147483647; a.push(seed); }\n"
    "  sum += a.sort(function (x, y) { return x - y; })[100];\n"
    "  var o = {};\n"
    "  for (i = 0; i < 14000; i++) { var k = 'k' + i % 1800; o[k] = {x: i, y: (o[k] ? o[k].y : 0) + 1}; }\n"
    "  for (i = 0; i < 4; i++) sum += Object.keys(JSON.parse(JSON.stringify(o))).length;\n"
    "  var text = Object.keys(o).join(' ');\n"
    "  for (i = 0; i < 5; i++) sum += text.replace(/k(\\d)(\\d+)/g, '$2-$1').split(' ').length;\n"
    "  for (i = 0; i < 200000; i++) sum += (i & 255) * 0.5 - (i >> 3) % 7;\n"
    "  return sum;\n"
    "}\n"
    "main();\n";

int main(void) {
    duk_context *context = duk_create_heap_default();
    int status = duk_peval_string(context, script);
    puts(duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return status;
}
