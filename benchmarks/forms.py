"""The length of each known Lagrangian in cases/ as `tidy` writes it, against the form in the file.

Lengths are SymPy's operation counts after the printed text has been read again. The last column is the CPU time of
`tidy` over that of the stored form's `expr()`. Usage: python benchmarks/forms.py [PART_OF_A_NAME]
"""

import statistics
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path

from sympy import Expr, count_ops
from sympy.core.cache import clear_cache

from helmholtz.algebra.tidy import tidy
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.reading.problems import read_expression, read_problem
from helmholtz.views.printing import with_primes

CASES = Path(__file__).parent.parent / "cases"


def timed(compute: Callable[..., Expr], *arguments: object) -> tuple[Expr, float]:
    clear_cache()
    start = time.process_time()
    return compute(*arguments), time.process_time() - start


def measure(path: Path) -> Iterator[tuple[float, float, str]]:
    for text in tomllib.loads(path.read_text(encoding="utf-8")).get("expect", {}).get("lagrangians", []):
        problem = read_problem(path)
        known = read_expression(text, problem)
        element = EvolutionSpace.of(problem, known).field(known)
        _, stored = timed(element.expr)
        result, seconds = timed(tidy, element, [dot(x) for x in problem.coordinates])
        printed = with_primes(result)
        yield count_ops(read_expression(printed, problem)) / count_ops(known), seconds / stored, printed


def main(part: str = "") -> None:
    rows = [(*row, path.stem) for path in sorted(CASES.glob("*/*.toml")) if part in path.stem for row in measure(path)]
    for length, slowdown, printed, name in sorted(rows):
        print(f"{length:4.2f}  {name[:24]:24}  {printed[:150]}  {slowdown:.0f}x")
    lengths, slowdowns = [row[0] for row in rows], [row[1] for row in rows]
    print(f"{len(rows)} forms: length {statistics.geometric_mean(lengths):.3f} on average, {max(lengths):.2f} at worst")
    print(f"median time over that of the stored form: {statistics.median(slowdowns):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
