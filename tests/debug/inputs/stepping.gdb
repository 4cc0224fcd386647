break main
run
while $_caller_is("main", 0) || $_caller_is("main", 1)
  step
end
break main:again
run
next
watch b
continue
next
next
