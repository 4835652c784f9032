"""How time and memory grow with the number of masses and with the degree, and what the whole command costs.

    python benchmarks/growth.py

Each figure is the wall-clock time of a fresh command, start-up included, beside that of importing SymPy. Unix only.
"""

import json
import statistics
import subprocess
import sys
import time

import helmholtz

# Runs the command's job in one process, so that the process's own peak is the job's.
PEAK = """
import resource, sys
from importlib import import_module
from helmholtz.reading.problems import read_problem
problem = read_problem(sys.argv[3:], degree=int(sys.argv[2]) or None)
list(import_module("helmholtz.api.jobs." + sys.argv[1]).run(problem))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (1024 if sys.platform == "linux" else 1024**2))
"""
HENON_HEILES = ["x'' = -x - 2*x*y", "y'' = -y - x^2 - y^2"]


def chain(n: int) -> list[str]:
    """Masses between two walls, joined by cubic springs."""
    x = ["0", *(f"x{k}" for k in range(1, n + 1)), "0"]
    pull = [f"({b} - {a}) + ({b} - {a})^3" for a, b in zip(x, x[1:])]  # noqa: RUF007
    return [f"{x[k + 1]}'' = {pull[k + 1]} - ({pull[k]})" for k in range(n)]


def timed(*words: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def row(label: str, verb: str, equations: list[str], degree: int = 0) -> None:
    flags = ["--degree", str(degree)] * bool(degree)
    seconds, output = timed("-m", "helmholtz", verb, *equations, *flags, "--json", "--timeout", "300")
    answer = json.loads(output)
    found = f"dimension {len(answer['basis'])}" if degree else f"{answer['verdict']}, {answer['freedom']}"
    peak = timed("-c", PEAK, verb, str(degree), *equations)[1].strip()
    print(f"{verb:12}{label:24}{seconds:6.2f} s {peak:>5} MB  {found}", flush=True)


def main() -> None:
    print(f"import sympy{statistics.median(timed('-c', 'import sympy')[0] for _ in range(5)):30.2f} s")
    seconds = [timed("-m", "helmholtz", "solve", case.name, "--json")[0] for case in helmholtz.cases("free")]
    print(f"{'solve':12}{'median of cases/free':24}{statistics.median(seconds):6.2f} s, at most {max(seconds):.2f} s")
    row("Henon-Heiles", "solve", HENON_HEILES)
    for n in 5, 10, 20, 40:
        for verb in "decide", "solve":
            row(f"{n} masses", verb, chain(n))
    for degree in 4, 8, 12, 16:
        row(f"Henon-Heiles, degree {degree}", "multipliers", HENON_HEILES, degree)


if __name__ == "__main__":
    main()
