break leaf
run
backtrace
tbreak 12
continue
print total
print visits
print i
tbreak 14
continue
print total
print i
set var total = 1000
up
print kept
print aligned
print (long) &aligned % 64
set var kept = 7
set var pair.left = 20
set var g = 3
up
print grid
ptype grid
print *given
print sizeof grid
set var grid[1][2] = 50
up
set var before = 11
print row
frame 0
finish
finish
finish
break old_style
continue
finish
break factorial if n == 1
continue
backtrace
frame 2
print n
break foreign
continue
print by_reference
up
info locals
continue
