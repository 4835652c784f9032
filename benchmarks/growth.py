"""How time and memory grow with the links, the bodies, the masses and the degree, and what the whole command costs.

    python benchmarks/growth.py [--timeout 60]

Each figure is the wall-clock time of a fresh command, start-up included, beside that of importing SymPy. A series stops
at its first size without a complete answer. Unix only.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import helmholtz

# Runs the command, then waits for its worker, so that the peak of the children is the worker's.
COMMAND = """
import resource, sys
from helmholtz.cli.main import main
from helmholtz.runtime.worker import shut_down
main()
shut_down()
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak // (1024 if sys.platform == "linux" else 1024**2), file=sys.stderr)
"""
HENON_HEILES = ["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"]


def chain(n: int) -> list[str]:
    """Masses between two walls, joined by cubic springs."""
    x = ["0", *(f"x{k}" for k in range(1, n + 1)), "0"]
    pull = [f"({b} - {a}) + ({b} - {a})^3" for a, b in zip(x, x[1:])]  # noqa: RUF007
    return [f"{x[k + 1]}'' = {pull[k + 1]} - ({pull[k]})" for k in range(n)]


def pendulum(n: int) -> list[str]:
    """Planar, in absolute angles, with a mass and a length for each link."""

    def equation(i: int) -> str:
        def load(j: int) -> str:
            return f"({' + '.join(f'm{k}' for k in range(max(i, j), n + 1))})"

        terms = (f"{load(j)}*l{j}*(cos(q{i} - q{j})*q{j}'' + sin(q{i} - q{j})*q{j}'^2)" for j in range(1, n + 1))
        return f"{' + '.join(terms)} + {load(i)}*g*sin(q{i}) = 0"

    return [equation(i) for i in range(1, n + 1)]


def bodies(n: int) -> list[str]:
    """Newton's, in space."""

    def pull(c: str, i: int, j: int) -> str:
        return f"m{j}*({c}{j} - {c}{i})/({' + '.join(f'({k}{i} - {k}{j})^2' for k in 'xyz')})^(3/2)"

    every = range(1, n + 1)
    return [f"{c}{i}'' = {' + '.join(pull(c, i, j) for j in every if j != i)}" for i in every for c in "xyz"]


SERIES: dict[str, tuple[Callable[[int], list[str]], Sequence[int]]] = {
    "links": (pendulum, (2, 4, 8, 16, 24, 32, 48)),
    "bodies": (bodies, (2, 3, 6, 8, 10, 12, 16, 20)),
    "masses": (chain, (10, 40, 128, 256, 400)),
}


def timed(*words: str) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    return time.perf_counter() - start, done


def row(label: str, verb: str, equations: list[str], *flags: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "problem.txt")).write_text("\n".join(equations))
        seconds, done = timed("-c", COMMAND, verb, str(path), *flags, "--json")
    answer = json.loads(done.stdout or "{}")
    found = (
        f"dimension {len(answer['basis'])}"
        if "basis" in answer
        else f"{answer.get('verdict')}, {answer.get('freedom')}"
    )
    *messages, peak = done.stderr.splitlines()
    print(f"{verb:12}{label:24}{seconds:6.2f} s {peak:>5} MB  {found}", *messages, flush=True)
    return bool(answer.get("complete")) and answer.get("verdict") != "unknown"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", default="60")
    parser.add_argument("series", nargs="*", default=["small", *SERIES])
    options = parser.parse_args()
    print(f"import sympy{statistics.median(timed('-c', 'import sympy')[0] for _ in range(5)):30.2f} s")
    if "small" in options.series:
        seconds = [timed("-m", "helmholtz", "solve", case.name, "--json")[0] for case in helmholtz.cases("free")]
        print(
            f"{'solve':12}{'median of cases/free':24}{statistics.median(seconds):6.2f} s, at most {max(seconds):.2f} s"
        )
        row("Henon-Heiles", "solve", HENON_HEILES)
        for degree in 4, 8, 12, 16:
            row(f"Henon-Heiles, degree {degree}", "multipliers", HENON_HEILES, "--degree", str(degree))
    for name, (model, sizes) in SERIES.items():
        for n in sizes if name in options.series else ():
            if not row(f"{n} {name}", "solve", model(n), "--timeout", options.timeout):
                break


if __name__ == "__main__":
    main()
