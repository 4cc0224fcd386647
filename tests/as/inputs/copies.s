# Missing items, and the directives that come from Motorola's assemblers.
    .data
    .long 1,
    .byte ,2,,3
    .uleb128 1,
    .octa 1,
    .float 1,
    .string "a",,"b",
    .dc.s 1.5
    .dc.d -1.5, 2
    .dc.x 1.5
    .dcb 2, 1
    .dcb.b 300, 7
    .dcb.w 1, 2
    .dcb.l 2
    .dcb.l 2, -1
    .dcb.l 2, elsewhere + 1
    .dcb.s 2, 1.5
    .dcb.d 3, 0.1
    .dcb.x 2, -1.5
    .ds 1
    .ds.s 1, 1
    .ds.d 2, -2
    .ds.d 100
    .ds.x 1, -2
    .ds.p 1, 2
    .skip 2, later
later = 9
    .text
    .func first, first
first:
    ret
    .endfunc
