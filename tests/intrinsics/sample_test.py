"""A sample of the intrinsics agrees with gcc. `make intrinsics` compares them all."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from tests.intrinsics.compare import compare, read_intrinsics  # noqa: E402

compiler = Path(os.environ["CC"])
every = read_intrinsics(compiler)
assert len({intrinsic.name for intrinsic in every}) == len(every) > 5000
older = [intrinsic for intrinsic in every if "avx512" not in intrinsic.ways[0][0]]
newer = [intrinsic for intrinsic in every if "avx512" in intrinsic.ways[0][0]]
compare(compiler, older[::7] + newer[::31], Path.cwd())
