"""distcc has a distccd on loopback compile the text of -E, and gets the object that a local compile makes."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

SOURCE = """#include <assert.h>
#include <stdio.h>
#pragma pack(1)
struct Packed { char c; int i; };
static const char own_start[] = {
#embed __FILE__ limit(8) suffix(, 0)
};
int main(void) { assert(*own_start); printf("%zu %s\\n", sizeof(struct Packed), own_start); }
"""

# Started by root, distccd becomes another user, who must be able to run the compiler.
here = Path.cwd()
for part in ("bin", "lib"):
    shutil.copytree(Path(os.environ["LATHE"]).parent.parent / part, here / "lathe" / part, symlinks=True)
(here / "server").mkdir()
(here / "client").mkdir()
compiler = str(here / "lathe/bin/lathe-cc")
Path("allowed").write_text(compiler + "\n")
subprocess.run(["chmod", "-R", "a+rX", "."], check=True)
(here / "server").chmod(0o1777)


def compile_remotely(*options):
    """The test holds the port itself, and hands its one connection to distccd as inetd would."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        settings = {"DISTCC_HOSTS": f"127.0.0.1:{listener.getsockname()[1]}", "DISTCC_FALLBACK": "0",
                    "DISTCC_DIR": str(here / "client"), "DISTCC_BACKOFF_PERIOD": "0"}
        with subprocess.Popen(["distcc", compiler, *options], env=os.environ | settings, stderr=subprocess.PIPE,
                              text=True) as client, listener.accept()[0] as connection:
            settings = {"DISTCC_CMDLIST": str(here / "allowed"), "TMPDIR": str(here / "server")}
            subprocess.run(["distccd", "--inetd", "--log-stderr"], env=os.environ | settings, cwd="server",
                           stdin=connection, stdout=connection)
            return client.communicate()[1], client.wait()


Path("main.c").write_text(SOURCE)
rule_options = ["-MMD", "-MF", "remote.d", "-MT", "remote.o"]
assert compile_remotely("-g", "-O2", "-Wall", *rule_options, "-c", "main.c", "-o", "remote.o") == ("", 0)
assert Path("remote.d").read_text() == "remote.o: main.c\n"
subprocess.run([compiler, "-O2", "-c", "main.c", "-o", "local.o"], check=True)
unit = subprocess.check_output(["readelf", "--debug-dump=info", "--dwarf-depth=1", "remote.o"], text=True)
assert re.findall(r"DW_AT_(?:name|comp_dir) .*: (.*)", unit) == ["main.c", str(here)], unit
assert compile_remotely("-O2", "-c", "main.c", "-o", "remote.o") == ("", 0)
assert Path("remote.o").read_bytes() == Path("local.o").read_bytes()
subprocess.run([compiler, "remote.o"], check=True)
assert subprocess.check_output(["./a.out"]) == b"5 #include\n"

Path("wrong.c").write_text("#include <stdio.h>\n\nint wrong = missing;\n")
messages, status = compile_remotely("-c", "wrong.c")
assert status != 0 and "wrong.c:3:13: error: 'missing' is undeclared" in messages, messages
