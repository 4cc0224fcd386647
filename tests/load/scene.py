"""Builds small programs, and runs them both natively and under `lathe load`: glibc's loader says what is right."""

import ctypes
import os
import shlex
import subprocess
from pathlib import Path

LATHE, CC = os.environ["LATHE"], os.environ["CC"]
INPUTS = Path(__file__).parent / "inputs"
PR_CAPBSET_DROP, CAP_SYS_ADMIN, CAP_CHECKPOINT_RESTORE = 24, 21, 40


def build(output: str, source: str, options: str = "", compiler: str = CC) -> None:
    """`source` is C, or the name of an input. A name with `.so` makes a library. All find their neighbours."""
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    is_file = source.endswith((".c", ".cc"))
    shared = ["-shared", "-fPIC"] if ".so" in output else []
    given = [str(INPUTS / source)] if is_file else ["-D_GNU_SOURCE", "-include", "stdio.h", "-xc", "-", "-xnone"]
    paths = [] if "-rpath" in options or "-static" in options else ["-Wl,-rpath,$ORIGIN"]
    subprocess.run([compiler, "-w", *shared, *given, "-o", output, "-L.", "-Wl,--no-as-needed", *paths,
                    *shlex.split(options)], input=source.encode(), check=True)


def drop_privileges() -> None:
    for capability in CAP_SYS_ADMIN, CAP_CHECKPOINT_RESTORE:
        ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0)


def run(command: list[str], variables: dict[str, str] = {}, is_privileged: bool = True) -> tuple[int, str, str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60,
                          stdin=subprocess.DEVNULL, env={"PATH": "/usr/bin:/bin", **variables},
                          preexec_fn=None if is_privileged else drop_privileges)
    return done.returncode, done.stdout, done.stderr


def load(command: list[str], variables: dict[str, str] = {}, is_privileged: bool = True) -> tuple[int, str, str]:
    """A sanitized `lathe` would itself obey LD_PRELOAD, and must put up with that."""
    return run([LATHE, "load", *command], {**variables, **sanitizer_options(variables)}, is_privileged)


def sanitizer_options(variables: dict[str, str]) -> dict[str, str]:
    return {"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"} if "LD_PRELOAD" in variables else {}


def agree(command: str, is_privileged: bool = True, status: int = 0, **variables: str) -> str:
    words = shlex.split(command)
    native, ours = run(words, variables), load(words, variables, is_privileged)
    assert native[0] == status, f"{command} fails natively: {native}"
    assert ours == native, f"{command} with {variables}\nnatively: {native}\nloaded:   {ours}"
    return ours[1]


def refuse(command: str, status: int, *phrases: str, **variables: str) -> None:
    outcome = load(shlex.split(command), variables)
    assert outcome[0] == status and all(phrase in outcome[2] for phrase in phrases), f"{command}: {outcome}"
