# In Intel's syntax a bare place is memory, and any other formula is an immediate, even one that has to wait for layout.
    .intel_syntax noprefix
    .data
message: .ascii "abc"
    .balign 4
end:
length = . - message
    .text
from:
    jmp to
to:
gap = to - from
twice = gap * 2
inside = message + 1
outside = elsewhere + 1
ahead = last - from
    mov edx, length
    mov edx, gap
    mov edx, twice
    mov edx, gap + 1
    mov edx, dword ptr gap
    add rdx, gap
    push gap
    mov edx, ahead
    mov edx, (end - message) / 2 + 1
    mov edx, message + (end - message)
    mov edx, unknown * 2
    mov edx, [gap]
    mov edx, inside
    mov edx, outside
    mov edx, unknown
    call qword ptr gap
    jmp qword ptr 8
last:
unknown = 5
