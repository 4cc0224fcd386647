# liblathe, as a part of the Makefile.
#
# Both libraries are made of one object, in which only the names of lathe.h are global. A release build's own objects
# cannot serve: optimizing them a second time, for any address, would double the build. So the new Lathe compiles the
# library, which takes seconds. The other modes share their objects.

VERSION := $(shell sed -n 's/.*LATHE_VERSION "\(.*\)"/\1/p' src/driver/version.h)
SONAME := liblathe.so.0
LIBRARY := $(addprefix $(BUILD)/lib/,liblathe.a liblathe.so pkgconfig/lathe.pc) $(BUILD)/include/lathe.h
LIBRARY_CFLAGS ?= -O2
# These are taken in, as each shared library would add a tenth of a millisecond to every host's start.
LIBRARY_ARCHIVES ?= -liberty -l:libdeflate.a -l:libz.a -l:libzstd.a
LIBRARY_LDLIBS ?= -lm
LIBRARY_LINK := $(CC) -pthread $(SANITIZERS) $(LDFLAGS)
LIBRARY_SOURCES := $(filter-out src/cli/% src/tools/% src/load/%,$(SOURCES))
LIBRARY_WORK := $(BUILD)/obj/library
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(if $(filter release,$(MODE)),$(LIBRARY_WORK),$(BUILD)/obj)/%.o)

$(LIBRARY_WORK)/%.o: %.c $(BUILD)/obj/options | $(BUILD)/bin/lathe $(HEADERS) $(INTRINSICS)
	@mkdir -p $(@D)
	$(BUILD)/bin/lathe cc $(LANGUAGE) -DNDEBUG $(SHAREABLE) $(CPPFLAGS) $(LIBRARY_CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY_WORK)/own_files.o: src/api/own_files.s $(HEADERS) $(INTRINSICS) $(RUNTIME)
	@mkdir -p $(@D)
	@{ cat $<; echo 'own_file runtime.o, "$(BUILD)/obj/wide_integer.o"'; \
	   (cd $(BUILD)/lib/lathe && find include -name '*.h') | LC_ALL=C sort | \
	       sed 's|.*|own_file "&", "$(BUILD)/lib/lathe/&"|'; echo own_files_end; } >$(@:.o=.s)
	$(CC) -c $(@:.o=.s) -o $@

$(LIBRARY_WORK)/lathe.o: $(LIBRARY_OBJECTS) $(TABLES).o $(LIBRARY_WORK)/own_files.o $(BUILD)/obj/sources
	@rm -f $(@D)/parts.a
	@$(AR) rcsT $(@D)/parts.a $(filter %.o,$^)
	$(CC) -r -nostdlib -u lathe_new $(LDFLAGS) $(@D)/parts.a $(LIBRARY_ARCHIVES) -o $@
	$(OBJCOPY) --wildcard --keep-global-symbol='lathe_*' $@

$(BUILD)/lib/liblathe.a: $(LIBRARY_WORK)/lathe.o
	@rm -f $@
	@$(AR) rcs $@ $<

$(BUILD)/lib/liblathe.so: $(LIBRARY_WORK)/lathe.o
	$(LIBRARY_LINK) -shared -Wl,-soname,$(SONAME) $< $(LIBRARY_LDLIBS) -o $(@D)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/lib/pkgconfig/lathe.pc: src/api/lathe.pc.in src/driver/version.h
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/; s/@SANITIZERS@/$(SANITIZERS)/; s/@LIBRARIES@/$(LIBRARY_LDLIBS)/' $< >$@

$(BUILD)/include/lathe.h: src/api/lathe.h
	@mkdir -p $(@D)
	@cp $< $@

# These tests use the library as a host does.
$(BUILD)/obj/tests/api/%_test: tests/api/%_test.c $(LIBRARY)
	@mkdir -p $(@D)
	$(LIBRARY_LINK) $(LANGUAGE) -Wall -Wextra -Werror -g -Itests -I$(BUILD)/include -MMD -MP -MT $@ -MF $@.d $< \
	    $(BUILD)/lib/liblathe.a $(LIBRARY_LDLIBS) -o $@

-include $(LIBRARY_SOURCES:%.c=$(LIBRARY_WORK)/%.d)
