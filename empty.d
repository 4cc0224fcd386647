empty.o: /tmp/b/empty.c
