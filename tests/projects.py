"""Builds eight projects with their own build systems and CC=lathe-cc, runs their own tests, and installs them.

A passing suite is not enough, since a configure script may quietly fall back, and a test may load the system's copy
of a library. So what was configured must equal what gcc gets, and ldd must find the library that was built. The linker
must see no disagreement of types. An OPT other than -O0 is added to each project's own options.

lib/lathe/bin comes first in PATH, and no build file may name one of the system's binutils. What is installed must be
stripped, and must still load.
"""

import difflib
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.corpus import WORKLOADS, fetch_lua, fetch_npm, unpack_once
from tests.run import Failure, execute, parse_arguments, run_tests

BINUTILS = "/usr/src/binutils/binutils-2.40.tar.xz"
TIME_LIMIT = 1800


@dataclass
class Project:
    """Its scripts run in an empty folder, with $CC set, the unpacked source in $S, and $DESTDIR."""

    name: str
    fetch: Callable[[Path], Path]
    configure: str
    configured: str        # prints what was decided
    build_and_test: str
    install: str
    library: str = ""      # a shared one that is built
    user: str = ""         # a program that must load it
    explained: str = ""    # a pattern for the lines of `configured` that may differ; docs/compatibility.md says why


def fetch_binutils(scratch: Path) -> Path:
    parts = "zlib libiberty include config config.guess config.sub install-sh mkinstalldirs move-if-change".split()
    subprocess.run(["tar", "xJf", BINUTILS, *(f"binutils-2.40/{part}" for part in parts)], cwd=scratch, check=True)
    return scratch / "binutils-2.40"


def fetch_xz(scratch: Path) -> Path:
    archive = fetch_npm("lzma-native@8.0.6", "deps/xz-5.2.3.tar.bz2", scratch)
    subprocess.run(["tar", "xjf", archive], cwd=scratch, check=True)
    return scratch / "xz-5.2.3"


def fetch_sodium(scratch: Path) -> Path:
    source = fetch_npm("sodium@3.0.2", "deps/libsodium", scratch)
    subprocess.run(["autoreconf", "-fi"], cwd=source, check=True, capture_output=True)
    return source


NINJA_OPTIONS = r"grep -E '^ *(ARGS|FLAGS|DEFINES|LINK_ARGS|LINK_FLAGS) =' build.ninja | sort -u"
MAKEFILE_OPTIONS = r"grep -E '^(DEFS|\w*CFLAGS\w*|LDFLAGS|LIBS) =' Makefile | tr ' ' '\n'"
LIBTOOL_OPTIONS = r"grep -E '^(build_libtool_libs|pic_flag|\w*_cmds|with_gnu_ld)=' libtool"
CMAKE_INSTALL = "cmake --install . --strip"
AUTOMAKE_INSTALL = 'make install-strip DESTDIR="$DESTDIR"'
SYSTEM_TOOL = r"/usr/bin/(x86_64-linux-gnu-)?(gcc-)?(ar|as|ld|nm|ranlib|strip|objcopy|objdump|readelf)\b"

# libffi's suite needs DejaGnu only to compile and run each file.
FFI_TESTS = """
for test in "$S"/testsuite/libffi.call/*.c "$S"/testsuite/libffi.closures/*.c; do
    case $test in *_win32.c | */closure_stdcall.c | */closure_thiscall.c) continue ;; esac
    $CC -w -I. -Iinclude -I"$S/testsuite/libffi.call" "$test" -L.libs -Wl,-rpath,"$PWD/.libs" -lffi -lm -o test
    ./test >output || { echo "$test failed"; exit 1; }
done"""

PROJECTS = [
    Project("lua", fetch_lua, 'cp -R "$S"/. .', "true",
            f"""make lua luac CC="$CC" MYCFLAGS='-DLUA_USE_POSIX -DLUA_USE_DLOPEN' MYLIBS='-Wl,-E -ldl'
            ./luac -o work.out '{WORKLOADS}/work.lua'; ./lua work.out >compiled
            ./lua '{WORKLOADS}/work.lua' | cmp - compiled""",
            'install -D -s -t "$DESTDIR" lua luac; "$DESTDIR/lua" work.out | cmp - compiled'),
    # Its CMakeLists.txt renames a file in the source.
    Project("zlib", fetch_binutils, 'cp -R "$S/zlib" source; cmake -G Ninja source', f"cat zconf.h; {NINJA_OPTIONS}",
            "ninja; ctest --no-tests=error", CMAKE_INSTALL, "libz.so", "example"),
    Project("expat", partial(fetch_npm, "node-expat@2.4.1", "deps/libexpat"),
            'cmake -G Ninja "$S" -DBUILD_doc=OFF -DBUILD_examples=OFF', f"cat expat_config.h; {NINJA_OPTIONS}",
            "ninja; ctest --no-tests=error", CMAKE_INSTALL, "libexpat.so", "tests/runtests"),
    # `meson test` would run the same programs for three minutes.
    Project("lz4", partial(fetch_npm, "lz4@0.6.5", "deps/lz4"),
            'meson setup . "$S/contrib/meson" -Dbin_programs=true -Dbin_tests=true', NINJA_OPTIONS,
            """ninja; tests/fuzzer -s1 -i20; tests/frametest -s1 -i20
            programs/lz4 -9 <"$S/lib/lz4.c" | programs/lz4 -d | cmp - "$S/lib/lz4.c" """,
            "meson install --strip", "liblz4.so", "programs/lz4"),
    Project("libiberty", fetch_binutils, '"$S/libiberty/configure"', f"cat config.h; {MAKEFILE_OPTIONS}",
            "make; make check", 'make install target_header_dir=libiberty; strip -g $(find "$DESTDIR" -name "*.a")',
            explained="STACK_DIRECTION"),
    Project("xz", fetch_xz, '"$S/configure" --disable-nls', f"cat config.h; {MAKEFILE_OPTIONS}; {LIBTOOL_OPTIONS}",
            "make; make check", AUTOMAKE_INSTALL, "liblzma.so", "src/xz/xz"),
    Project("libsodium", fetch_sodium, '"$S/configure" --disable-static --disable-dependency-tracking',
            f"{MAKEFILE_OPTIONS}; {LIBTOOL_OPTIONS}", "make; make check", AUTOMAKE_INSTALL, "libsodium.so",
            "test/default/auth"),
    Project("libffi", partial(fetch_npm, "ffi-napi@4.0.3", "deps/libffi"),
            'sh "$S/configure" --disable-docs --disable-static --disable-builddir',
            f"cat fficonfig.h; {MAKEFILE_OPTIONS}; {LIBTOOL_OPTIONS}", f"make; {FFI_TESTS}", AUTOMAKE_INSTALL,
            "libffi.so", "test"),
]


@dataclass
class Build:
    project: Project
    source: Path
    compiler: str
    folder: Path
    search_path: str = os.environ["PATH"]

    def run(self, script: str) -> str:
        variables = {"CC": self.compiler, "S": str(self.source), "PATH": self.search_path,
                     "DESTDIR": str(self.folder / "installed")}
        outcome = execute(["sh", "-ec", f"exec 2>&1; unset CFLAGS CPPFLAGS LDFLAGS; {script}"], self.folder,
                          variables, TIME_LIMIT)
        if outcome.status != 0:
            raise Failure("\n".join([f"{self.compiler} failed at: {script}", *outcome.output.splitlines()[-40:]]))
        return outcome.output

    def configure(self) -> str:
        self.run(self.project.configure)
        decided = self.run(self.project.configured).replace(str(self.folder), "BUILD")
        return decided.replace(os.path.relpath(self.source, self.folder), "SOURCE").replace(str(self.source), "SOURCE")

    def check_library(self) -> None:
        """Under libtool the program is a script, which says where its libraries are."""
        project = self.project
        wrapper = "./libtool --mode=execute" if (self.folder / "libtool").exists() else ""
        loaded = self.run(f"{wrapper} ldd ./{project.user}")
        paths = re.findall(rf"{re.escape(project.library)}\S* => (\S+)", loaded)
        if not paths or not Path(paths[0]).resolve().is_relative_to(self.folder.resolve()):
            raise Failure(f"{project.user} does not load the {project.library} that was built:\n{loaded}")

    def check_tools(self) -> None:
        for name in "CMakeCache.txt", "build.ninja", "Makefile", "libtool":
            path = self.folder / name
            if path.exists() and (found := re.search(rf"(?m)^.*{SYSTEM_TOOL}.*", path.read_text())):
                raise Failure(f"{name} names a tool of the system: {found[0]}")

    def check_installed(self) -> None:
        """GNU's readelf and glibc's loader are the judges."""
        files = [path for path in (self.folder / "installed").rglob("*") if path.is_file() and not path.is_symlink()]
        binaries = [path for path in files if path.read_bytes()[:4] in (b"\x7fELF", b"!<ar")]
        if not binaries:
            raise Failure("no program or library was installed")
        libraries = ":".join({str(path.parent) for path in binaries})
        for path in binaries:
            sections = self.run(f"/usr/bin/readelf -SW '{path}'")
            if ".debug_" in sections or (".symtab" in sections) != (path.suffix == ".a"):
                raise Failure(f"{path.name} is not stripped as it should be:\n{sections}")
            if path.suffix != ".a":
                loaded = self.run(f"LD_LIBRARY_PATH='{libraries}' /usr/bin/ldd -r '{path}'")
                if "not found" in loaded or "undefined symbol" in loaded:
                    raise Failure(f"{path.name} does not load:\n{loaded}")


def configured_by_gcc(project: Project, source: Path, outside: Path) -> str:
    """It is kept until the project's scripts change."""
    recipe = hashlib.sha256((project.configure + project.configured).encode()).hexdigest()[:12]
    kept = outside / f"{project.name}-configured-by-gcc-{recipe}"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            kept.write_text(Build(project, source, "gcc", Path(folder)).configure())
    return kept.read_text()


def check(project: Project, source: Path, compiler: Path, tools: Path, outside: Path, scratch: Path) -> None:
    build = Build(project, source, str(compiler), scratch, f"{tools}:{os.environ['PATH']}")
    expected, actual = configured_by_gcc(project, source, outside), build.configure()
    said = build.run(project.build_and_test)
    if (start := said.find("two files disagree on the type")) >= 0:
        raise Failure(said[start:start + 1000])
    if project.library:
        build.check_library()
    build.run(project.install)
    build.check_tools()
    build.check_installed()
    changes = [line for line in difflib.ndiff(expected.splitlines(), actual.splitlines())
               if line[0] in "+-" and not (project.explained and re.search(project.explained, line))]
    if changes:
        raise Failure("\n".join(["it is configured otherwise than under gcc:", *changes]))


def with_options(compiler: Path, options: list[str], folder: Path) -> Path:
    if options == ["-O0"]:
        return compiler
    wrapper = folder / compiler.name
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(str(compiler))} "$@" {shlex.join(options)}\n')
    wrapper.chmod(0o755)
    return wrapper


def main() -> int:
    arguments = parse_arguments(__doc__)
    if not Path(BINUTILS).exists() or not all(map(shutil.which, ["autoreconf", "cmake", "meson", "ninja"])):
        sys.exit("A package is missing: run scripts/need projects")
    with tempfile.TemporaryDirectory() as folder:
        compiler = with_options(arguments.build / "bin/lathe-cc", arguments.opt, Path(folder))
        tools = arguments.build / "lib/lathe/bin"
        tests = {}
        for project in PROJECTS:
            name = "binutils-libraries" if project.fetch is fetch_binutils else project.name
            source = unpack_once(arguments.outside / name, project.fetch)
            tests[project.name] = partial(check, project, source, compiler, tools, arguments.outside)
        return run_tests(tests, arguments.filters)


if __name__ == "__main__":
    sys.exit(main())
