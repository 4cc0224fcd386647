// run: cc -std=c23 -E
#embed                                          // error: expected "FILENAME" or <FILENAME>
#embed "inputs/resource.bin" limit(-1)          // error: the operand of 'limit' is negative
#embed "inputs/resource.bin" limit(1) limit(2)  // error: 'limit' is given twice
#embed "inputs/resource.bin" limit(defined X)   // error: expected a constant in the parameter
#embed "inputs/resource.bin" limit              // error: 'limit' needs an operand in parentheses
#embed "inputs/resource.bin" prefix([)]         // error: expected ']' in the parameter of #embed
#embed "inputs/resource.bin" suffix((1)         // error: expected ')' in the parameter of #embed
#embed "inputs/resource.bin" clang::offset(1)   // error: 'clang::offset' is not a parameter of #embed
#embed "inputs/resource.bin" 3                  // error: expected a parameter of #embed
#embed "absent.bin"                             // error: absent.bin: No such file or directory
