BUILD ?= build
CFLAGS ?= -O2 -g

STRICT := -std=gnu17 -D_GNU_SOURCE -Isrc -pthread -Wall -Wextra -Werror
SOURCES := $(sort $(shell find src -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)

objects: $(OBJECTS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(STRICT) $(CFLAGS) -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)
