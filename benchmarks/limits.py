"""Input past each stated limit under a 1 GB memory cap, and every verb on a hard problem with `--timeout 2`.

    python benchmarks/limits.py

Exits 1 if a refusal takes over 2 s, a budget of 2 s takes over 4 s, or a process is left behind. Linux only.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from helmholtz.reading import limits

SUM = " + ".join(f"a{k}*x^{k % 9}" for k in range(12_000))
TOO_MUCH = {
    "file length": "x'' = -x\n" + "# remark\n" * (limits.FILE_LENGTH // 9),
    "length": "x'' = " + "x + " * (limits.LENGTH // 4) + "1",
    "nesting": "x'' = " + "(" * 20_000 + "x" + ")" * 20_000,
    "nested functions": "x'' = " + "sin(" * 20 + "x" + ")" * 20,
    "nested number": "x'' = x*" + "sqrt(3 + " * 20 + "2" + ")" * 20,
    "exponent": f"x'' = (1 + x)^{limits.EXPONENT + 1}",
    "tower": "x'' = 9^9^9^9*x",
    "late tower": f"x'' = {SUM[:80_000].rpartition('+')[0]} + 9^9^9^9",
    "expanded power": "x'' = (a + b + c + d + e + f + x)^900",
    "digits": "x'' = x*" + "7" * (limits.DIGITS + 1),
    "root": f"x'' = x*sqrt({'7' * (limits.ROOT_DIGITS + 1)})",
    "dimension": "\n".join(f"x{k}'' = 0" for k in range(limits.DIMENSION + 1)),
    "definitions": "x'' = a0\n" + "\n".join(f"a{k} = x*a{k + 1} + 1/(x + a{k + 1})" for k in range(24)),
    "arguments": "x'' = f0(x)\n" + "\n".join(f"f{k}(x) = f{k + 1}(2*x) + f{k + 1}(x + 1)" for k in range(20)),
    "derivatives": "x'' = " + "diff(tan(x*" * 7 + "x" + "), x)" * 7,
    "derivative": f"x'' = diff(V(x), x, {limits.DERIVATIVE_ORDER + 1})",
}
ANGLES = "abcdefg"
PENDULUM = " + ".join(
    f"m{i}{j}*{p}'*{q}'*cos({p} - {q})" for i, p in enumerate(ANGLES) for j, q in enumerate(ANGLES[: i + 1])
)
HARD = ["--lagrangian", PENDULUM, "--constraint", "g' = sin(a)*b' + c*d'"]
VERBS = {
    **dict.fromkeys(("conditions", "decide", "solve", "extend", "jacobiator", "hamiltonize", "vakonomic"), HARD),
    "multipliers": HARD[:2],
    "analyze": HARD[:2],
    "verify": [*(f"{x}'' = 0" for x in ANGLES), "--lagrangian", f"sqrt({PENDULUM})^7/(1 + ({PENDULUM})^3)"],
    "compare": [PENDULUM, f"({PENDULUM})^3"],
    "search": [*HARD[:2], "--unknowns", "m10,m20,m21"],
}


def run(*words: str, cap: int | None = None) -> tuple[float, subprocess.CompletedProcess[str], bool]:
    """The seconds taken, the outcome, and whether a process of its session outlived it."""
    command = [sys.executable, "-m", "helmholtz", *words]
    capped = (lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap))) if cap else None
    mark, start = f"HELMHOLTZ_BENCHMARK={os.getpid()}", time.perf_counter()
    environment = os.environ | dict([mark.split("=")])
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped, env=environment)
    return time.perf_counter() - start, done, any(mark.encode() in _read(p) for p in Path("/proc").glob("*/environ"))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def main() -> None:
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        for name, text in TOO_MUCH.items():
            (path := Path(folder, "problem.txt")).write_text(text)
            seconds, done, _ = run("solve", str(path), "--timeout", "10", cap=2**30)
            faults += (bad := seconds > 2 or done.returncode != 2)
            print(f"{name:16}{seconds:5.2f} s  exit {done.returncode}  {'FAULT ' * bad}{done.stderr[-60:]!r}")
    for verb, words in VERBS.items():
        seconds, done, left = run(verb, *words, "--timeout", "2")
        faults += (bad := seconds > 4 or left or done.returncode not in (0, 1, 3))
        print(f"{verb:16}{seconds:5.2f} s  exit {done.returncode}  {'FAULT ' * bad}{'a process was left' * left}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
