break 7
run
print total
print hidden
set var total = 20
up
print hidden
print total
up
print total
print cells
print count
print hidden
print record
continue
