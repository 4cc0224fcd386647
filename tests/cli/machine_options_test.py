"""The -m options define gcc's macros, but for those of features that Lathe lacks, and refuse what cannot be done."""

import os
import re
import subprocess
from pathlib import Path

CC = os.environ["CC"]
SOURCES = Path(__file__).resolve().parents[2] / "src/x64"
LACKED = re.compile(r"__(3dNOW|AMX|AVX512(4|BF16|ER|FP16|PF|VP2)|CLZERO|ENQCMD|FMA4|HRESET|KL|LWP|MOVDIR|MWAITX|"
                    r"PCONFIG|PREFETCHWT1|PTWRITE|SGX|SHSTK|TBM|TSXLDTRK|UINTR|WBNOINVD|WIDEKL|XOP|FP_FAST|"
                    r"FLT_EVAL|GCC_HAVE_SYNC)")


def run(compiler, options):
    return subprocess.run([compiler, *options.split(), "-dM", "-E", "-"], input="", capture_output=True, text=True)


def macros(compiler, options):
    outcome = run(compiler, options)
    assert outcome.returncode == 0, outcome.stderr
    return {line for line in outcome.stdout.splitlines() if not LACKED.search(line)}


features = re.findall(r'X\(\w+, +"(\S+)",', (SOURCES / "features.h").read_text())
processors = " ".join(re.findall(r'^    \{"([^"]+)"', (SOURCES / "processors.c").read_text(), re.MULTILINE)).split()
assert len(features) > 50 and len(processors) > 50
lines = [f"-march={name}" for name in processors if name != "native"]
lines += [f"-m{name}" for name in features]
lines += [f"-march=sapphirerapids -mno-{name}" for name in features if name not in ("80387", "mmx", "sse", "sse2")]
lines += ["-mno-avx -march=haswell", "-mavx2 -mno-sse4", "-msse4", "-mno-popcnt -msse4.2", "-mno-sse -mavx",
          "-march=core2 -mtune=znver2", "-march=haswell -mtune=generic", "-march=skylake -march=x86-64", "-mno-xop"]
our_base, their_base = macros(CC, ""), macros("gcc", "")
for line in lines:
    ours, theirs = macros(CC, line) ^ our_base, macros("gcc", line) ^ their_base
    assert ours == theirs, f"{line}: {ours ^ theirs}"

native = [{line for line in macros(compiler, "-march=native") ^ base if line.split()[1].isupper()}
          for compiler, base in ((CC, our_base), ("gcc", their_base))]
assert native[0] == native[1], native[0] ^ native[1]

for line, message in [("-march=hasswell", "did you mean 'haswell'?"), ("-march=i686", "bad value 'i686' for '-march='"),
                      ("-mtune=x86-64-v3", "bad value"), ("-march=", "bad value"), ("-mavx3", "unrecognized"),
                      ("-mxop", "does not support '-mxop'"), ("-mno-sse2", "does not support '-mno-sse2'"),
                      ("-mgeneral-regs-only", "needs the SSE2"), ("-msoft-float", "does not support")]:
    outcome = run(CC, line)
    assert outcome.returncode == 1 and message in outcome.stderr, f"{line}: {outcome.stderr}"
