# make                  the toolchain, in build/, which is shaped like an installation
# make MODE=debug       the same in build-debug/: with asserts, and quick to rebuild
# make test             the tests; ONLY='TEXT...' picks those whose paths hold one of the texts
# make test-sanitized   the tests under the address and undefined-behaviour sanitizers
# make install          into PREFIX, below DESTDIR
# make lint             the formatter, the linters and the check of layers; `make format` reformats
# make corpus           builds SQLite, Duktape and Lua, and compares what they print with gcc's builds
# make projects         builds, tests and installs eight projects with their own build systems and our tools; takes ONLY too
# make bootstrap        builds Lathe with itself, twice, compares the two, and tests the result
# make torture          gcc's suite of programs that check themselves; takes ONLY too
# make compat           gcc's suite for the calling convention, with each side ours in turn; takes ONLY too
# make csmith           1,000 random programs, compared with gcc's builds; takes ONLY too
# make intrinsics       every intrinsic on seeded operands, compared with gcc; takes ONLY too
# make sweep            the object tools beside GNU's, on 300 of the system's files; takes ONLY too
# make bench            races each tool against its fastest peers, and Lathe's code against theirs; takes ONLY too
#
# `scripts/need TARGET` installs the Debian packages that a target needs.

.DEFAULT_GOAL := all
MODE ?= release
PREFIX ?= /usr/local
OBJCOPY ?= objcopy
SHAREABLE := -fPIC -fvisibility=hidden

ifeq ($(MODE),release)
  BUILD ?= build
  CFLAGS ?= -O2 -g
  # A static program starts in two thirds of the time, and that counts on every compile.
  MODE_CFLAGS := -DNDEBUG -flto=auto -fno-pie
  MODE_LDFLAGS := -static -no-pie
  # See src/cli/huge_pages.h. For a linker that lacks INSERT, set this to nothing.
  LAYOUT ?= -Wl,-z,noseparate-code,-T,src/cli/huge_pages.ld
else ifeq ($(MODE),debug)
  CFLAGS ?= -Og -g
  MODE_CFLAGS := $(SHAREABLE)
else ifeq ($(MODE),sanitized)
  CFLAGS ?= -Og -g
  SANITIZERS := -fsanitize=address,undefined
  MODE_CFLAGS := $(SHAREABLE) $(SANITIZERS) -fno-sanitize-recover=all -fno-omit-frame-pointer
else
  $(error MODE must be release, debug or sanitized)
endif
BUILD ?= build-$(MODE)

LANGUAGE := -std=gnu17 -D_GNU_SOURCE -Isrc -pthread
COMPILE := $(CC) $(LANGUAGE) -Wall -Wextra -Werror $(MODE_CFLAGS) $(CPPFLAGS) $(CFLAGS)
LDLIBS += -liberty -ldeflate -lz -lzstd -lm
LINK := $(COMPILE) $(MODE_LDFLAGS) $(LDFLAGS)

TABLE_SOURCES := $(sort $(wildcard src/x64/generator/*.c))
HOST_SOURCES := $(sort $(wildcard src/load/host/*.c))
SOURCES := $(filter-out $(HOST_SOURCES) $(TABLE_SOURCES),$(sort $(shell find src -name '*.c')))
TABLES := $(BUILD)/obj/instruction_tables
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(TABLES).o
MAIN := $(BUILD)/obj/src/cli/main.o
ARCHIVE := $(BUILD)/obj/internal.a
HEADERS := $(patsubst runtime/%,$(BUILD)/lib/lathe/%,$(shell find runtime/include -name '*.h' 2>/dev/null))
INTRINSICS := $(BUILD)/lib/lathe/include/intrinsics/immintrin.h
GENERATOR_SOURCES := $(sort $(wildcard runtime/intrinsics/*.c))
RUNTIME := $(BUILD)/lib/lathe/libruntime.a
LOADER := $(BUILD)/lib/lathe/loader
LOADER_SOURCES := $(HOST_SOURCES) $(sort $(wildcard src/load/*.c)) $(addprefix src/,base/arena.c base/map.c base/vec.c obj/elf_hash.c)
LOADER_OBJECTS := $(LOADER_SOURCES:%.c=$(BUILD)/obj/loader/%.o)
OBJECT_TOOLS := $(shell sed -n 's/^ *X.[a-z0-9]*, *"\([^"]*\)".*/\1/p' src/tools/tools.h)
LINKS := $(addprefix $(BUILD)/bin/lathe-,cc cpp as ld run load $(OBJECT_TOOLS)) \
         $(addprefix $(BUILD)/lib/lathe/bin/,cc gcc cpp as ld $(OBJECT_TOOLS) $(addprefix gcc-,$(filter ar nm ranlib,$(OBJECT_TOOLS))))

include src/api/library.mk

UNIT_SOURCES := $(sort $(shell find tests -name inputs -prune -o -name '*_test.c' -print))
picked = $(if $(ONLY),$(strip $(foreach text,$(ONLY),$(findstring $(text),$1))),all)
UNIT_TESTS := $(foreach source,$(UNIT_SOURCES),$(if $(call picked,$(source)),$(BUILD)/obj/$(source:.c=)))

.PHONY: all objects unit-tests test test-sanitized stage2 bootstrap corpus projects torture compat csmith sweep intrinsics bench install clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/bin/lathe $(LOADER) $(RUNTIME) $(LINKS) $(HEADERS) $(INTRINSICS) $(LIBRARY)
objects: $(OBJECTS)
unit-tests: $(UNIT_TESTS)

# These two change only when their text does, so a new option or a deleted source rebuilds what it must.
$(BUILD)/obj/options: TEXT := $(LINK) $(LAYOUT)
$(BUILD)/obj/sources: TEXT := $(SOURCES)
$(BUILD)/obj/options $(BUILD)/obj/sources: FORCE
	@mkdir -p $(@D)
	@echo '$(TEXT)' | cmp -s - $@ || echo '$(TEXT)' >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/options
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# The tables of instructions come from Zydis, which Lathe itself does not link. They hold no code to optimize.
$(TABLES).c: $(TABLE_SOURCES) src/x64/generator/generator.h $(addprefix src/x64/,bytes.h instructions.h readings.h)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -Wall -Wextra -Werror $(TABLE_SOURCES) -lZydis -o $(TABLES)
	$(TABLES) >$@

$(TABLES).o: $(TABLES).c
	$(CC) $(LANGUAGE) -c $< -o $@

$(ARCHIVE): $(filter-out $(MAIN),$(OBJECTS)) $(BUILD)/obj/sources
	@rm -f $@
	@$(AR) rcsT $@ $(filter %.o,$^)

# The page cache keeps a file in the pieces that it was written in, and the program starts soonest from huge ones.
copy_program = rm -f $2 && dd status=none bs=2M if=$1 of=$2 && chmod +x $2

$(BUILD)/bin/lathe: $(MAIN) $(ARCHIVE) src/cli/huge_pages.ld
	@mkdir -p $(@D)
	$(LINK) $(LAYOUT) $(MAIN) $(ARCHIVE) $(LDLIBS) -o $(BUILD)/obj/lathe
	@$(call copy_program,$(BUILD)/obj/lathe,$@)
	@rm $(BUILD)/obj/lathe

# It goes into users' programs and libraries, so it is built the same way in every mode.
$(RUNTIME): src/base/wide_integer.c src/base/wide_integer.h
	@mkdir -p $(@D) $(BUILD)/obj
	$(CC) $(LANGUAGE) -O2 -fPIC -fvisibility=hidden -c $< -o $(BUILD)/obj/wide_integer.o
	@rm -f $@
	@$(AR) rcs $@ $(BUILD)/obj/wide_integer.o

# The loader's host shares its process with any program, so it is never sanitized or static. See src/load/host/host.h.
$(BUILD)/obj/loader/%.o: %.c $(BUILD)/obj/options
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -Wall -Wextra -Werror $(filter -DNDEBUG,$(MODE_CFLAGS)) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@

$(LOADER): $(LOADER_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -pthread -pie -Wl,-z,now,-z,relro,-z,noexecstack,-z,noseparate-code $^ -o $@

$(BUILD)/bin/lathe-%:
	@mkdir -p $(@D)
	@ln -sf lathe $@

$(BUILD)/lib/lathe/bin/%:
	@mkdir -p $(@D)
	@ln -sf ../../../bin/lathe $@

$(BUILD)/lib/lathe/include/%: runtime/include/%
	@mkdir -p $(@D)
	@cp $< $@

$(BUILD)/obj/generate-intrinsics: $(GENERATOR_SOURCES) runtime/intrinsics/intrinsic.h
	@mkdir -p $(@D)
	$(COMPILE) $(MODE_LDFLAGS) $(GENERATOR_SOURCES) -o $@

# It writes the other headers of that folder too.
$(INTRINSICS): $(BUILD)/obj/generate-intrinsics runtime/intrinsics/x64.table
	@mkdir -p $(@D)
	$^ $(@D)

$(BUILD)/obj/tests/%_test: tests/%_test.c $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -UNDEBUG -Itests -MMD -MP -MT $@ -MF $@.d $< $(ARCHIVE) $(LDLIBS) -o $@

test: all unit-tests
	python3 tests/run.py --build $(BUILD) $(ONLY)

test-sanitized:
	$(MAKE) MODE=sanitized BUILD=$(BUILD)-sanitized test

# Debugging information names the compiler's own headers and the generated sources, which each stage has in another place.
stage = BUILD=$1 CC=$(realpath $2)/bin/lathe-cc CPPFLAGS='-fdebug-prefix-map=$1= -fdebug-prefix-map=$(realpath $2)/='
stage2: all
	rm -rf $(BUILD)-stage2 $(BUILD)-stage3
	$(MAKE) $(call stage,$(BUILD)-stage2,$(BUILD)) test
bootstrap: stage2
	$(MAKE) $(call stage,$(BUILD)-stage3,$(BUILD)-stage2)
	cmp $(BUILD)-stage2/bin/lathe $(BUILD)-stage3/bin/lathe

# Outside programs are fetched and unpacked in here.
OUTSIDE ?= build-outside
# What corpus, projects, torture, compat and csmith compile with.
OPT ?= -O0

corpus projects torture compat csmith: all
	python3 -m tests.$@ --build $(BUILD) --outside $(OUTSIDE) --opt='$(OPT)' $(ONLY)

sweep: all
	python3 -m tests.tools.system --build $(BUILD) $(ONLY)

intrinsics: all
	python3 -m tests.intrinsics.compare --build $(BUILD) $(ONLY)

$(BUILD)/obj/measure: bench/measure.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -Wall -Wextra -Werror -O2 -static $< -o $@

bench: OPT = -O2
bench: all $(BUILD)/obj/measure
	python3 -m bench.run --build $(BUILD) --outside $(OUTSIDE) $(ONLY)
	python3 -m bench.optimizing --build $(BUILD) --outside $(OUTSIDE) --opt='$(OPT)' $(ONLY)
	python3 -m bench.intrinsics --build $(BUILD) --outside $(OUTSIDE) $(ONLY)

# The C files under tests/ that are not unit tests are inputs to the compiler, and odd on purpose.
LINTED_C = $(SOURCES) $(HOST_SOURCES) $(TABLE_SOURCES) $(GENERATOR_SOURCES) $(UNIT_SOURCES) $(shell find bench examples -name '*.c')
FORMATTED = $(LINTED_C) $(shell find src runtime tests -name inputs -prune -o -name '*.h' -print)
SHELL_SCRIPTS = $(shell find tests -name '*.sh')
PYTHON = $(shell find bench scripts tests -name '*.py')
TIDY_TARGETS := $(addprefix tidy/,$(LINTED_C))

.PHONY: format lint lint-format lint-layers lint-shell lint-python $(TIDY_TARGETS)
format:
	clang-format -i $(FORMATTED)
lint: lint-format lint-layers lint-shell lint-python $(TIDY_TARGETS)
lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)
lint-layers:
	@python3 scripts/check_layers.py
lint-shell:
	@shellcheck .ci/run scripts/need
	@shellcheck --shell=sh --external-sources --source-path=SCRIPTDIR $(SHELL_SCRIPTS)
lint-python:
	@flake8 $(PYTHON)
	@mypy --no-error-summary $(shell find bench scripts tests -name inputs -prune -o -name '*.py' ! -name '*_test.py' -print)
# The headers of outside programs are there only for `make corpus` and `make bench`.
$(filter-out tidy/bench/workloads/%-work.c,$(TIDY_TARGETS)): tidy/%:
	@report=$$(clang-tidy --quiet $* -- $(LANGUAGE) -Itests -Isrc/api 2>&1) || { echo "$$report"; false; }

install: all
	mkdir -p '$(DESTDIR)$(PREFIX)'
	cp -RP --remove-destination $(BUILD)/bin $(BUILD)/include $(BUILD)/lib '$(DESTDIR)$(PREFIX)'
	$(call copy_program,$(BUILD)/bin/lathe,'$(DESTDIR)$(PREFIX)/bin/lathe')

clean:
	rm -rf $(BUILD) $(addprefix $(BUILD)-,debug sanitized stage2 stage3)

-include $(OBJECTS:.o=.d) $(LOADER_OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
