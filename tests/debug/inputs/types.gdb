break 72
run
ptype /o struct node
print first
print *first.next->next
whatis first.size
whatis first.next
whatis first.row
whatis first.long_field
whatis early
ptype compare_t
ptype handler_t
whatis name
print name
whatis nothing
print packed
print vector
print wave
print long_wave
print extended
print quad
print huge
print truth
whatis counter
print wide
ptype enum colour
print (int) ONLY_NAMED
print *(struct only_cast *) completed
ptype struct never_used
print completed
print tentative
print other_name
ptype open_ended
print per_thread
print private_per_thread
whatis stdout
set var first.negative = -9
print first.negative
print sizeof (node_t)
