"""What ldd has beyond glibc's: --tree and --json. tests/load/linking_test.py compares the rest."""

import json
import os
import subprocess
from pathlib import Path

LATHE, CC = os.environ["LATHE"], os.environ["CC"]


def build(source, *options):
    subprocess.run([CC, "-xc", "-", "-L.", "-Wl,--no-as-needed", *options], input=source.encode(), check=True)


def ldd(*arguments):
    return subprocess.run([LATHE, "ldd", *arguments], capture_output=True, text=True)


Path("map").write_text("OLD { global: *; };")
build("int gone(void) { return 0; }", "-shared", "-o", "libgone.so")
build("int gone(void); int get(void) { return gone(); }", "-shared", "-fPIC", "-lgone", "-o", "libget.so",
      "-Wl,--version-script=map,-rpath,/nowhere")
build("int get(void); int main(void) { return get(); }", "-lget", "-lm", "-o", "program", "-Wl,-rpath,$ORIGIN")
Path("map").write_text("NEW { global: *; };")
build("int gone(void); int get(void) { return gone(); }", "-shared", "-fPIC", "-lgone", "-o", "libget.so",
      "-Wl,--version-script=map,-rpath,/nowhere")
os.remove("libgone.so")
library = f"{os.getcwd()}/./libget.so"

tree = ldd("--tree", "program").stdout
assert tree.startswith(f"""./program
    libget.so => {library} [RUNPATH]
        libgone.so => not found
            looked in /nowhere [RUNPATH]
            looked in /etc/ld.so.cache [ld.so.cache]
"""), tree
assert "version `OLD' not found (required by ./program)" in tree and f"undefined symbol: gone\t({library})" in tree

[report] = json.loads(ldd("--json", "program").stdout)
libraries = {entry["name"]: entry for entry in report["libraries"]}
assert report["needs"] == ["libget.so", "libm.so.6", "libc.so.6"]
assert libraries["libget.so"]["path"] == library and libraries["libc.so.6"]["rule"] == "ld.so.cache"
assert libraries["libgone.so"]["needed_by"] == library and libraries["libgone.so"]["looked_in"][0] == "/nowhere"
assert report["missing_versions"] == [{"version": "OLD", "library": library, "needed_by": "./program"}]
assert [(entry["name"], entry["version"]) for entry in report["missing_symbols"]] == [("gone", None), ("get", "OLD")]
assert libraries["libm.so.6"]["path"] in report["unused"]

build("int main(void) {}", "-static", "-o", "static")
for name, cause in ("static", "not a dynamic executable"), ("map", "too short"), ("absent", "No such"), (".", "Is a"):
    outcome = ldd(name)
    assert (outcome.returncode, outcome.stdout) == (1, "") and cause in outcome.stderr, outcome
