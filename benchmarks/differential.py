"""The long differential test: solve drawn systems, and judge every answer with SymPy and mpmath at 60 digits.

    python benchmarks/differential.py --count 2000 --seed 1

Exits 1 on a false verdict, an invalid Lagrangian or a crash. `--only K` replays one draw and prints it.
"""

import argparse
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations, combinations_with_replacement
from random import Random

import mpmath as mp
import sympy as sp
from draws import ARBITRARY, A, B, Draw, System, T, dot, motion
from sympy import Expr, Matrix

import helmholtz

FAMILIES = ["free"] * 4 + ["changed"] * 2 + ["spoiled"] * 2 + ["dissipative", "constrained"]
FAULTS = ("false verdict", "invalid Lagrangian", "crash")
STAND_IN = sp.Lambda(s := sp.Dummy(), 2 + s / 3 + s**2 / 5 + s**3 / 7 + s**5 / 11)
JUDGE_SECONDS = 20
TINY = mp.mpf(10) ** -30
mp.mp.dps = 60
Field = Callable[[mp.matrix], mp.matrix]


def concrete(expr: Expr) -> Expr:
    """A polynomial for the arbitrary function. An integral of one variable gets a number: its constant is free."""
    plain = (i for i in expr.atoms(sp.Integral) if i.function.free_symbols <= set(i.variables))
    expr = expr.xreplace({i: sp.Rational(Random(str(i)).randint(1, 99), 101) for i in plain})
    return expr.replace(ARBITRARY, STAND_IN).doit(integrals=False) if expr.has(ARBITRARY) else expr


def values(matrices: list[Matrix], points: int = 40) -> list[list[mp.matrix]]:
    """The matrices at the first two random points where all are real and finite."""
    matrices = [m.applyfunc(concrete) for m in matrices]
    symbols, rng, found = sorted(set().union(*(m.free_symbols for m in matrices)), key=str), Random(0), []
    evaluate = sp.lambdify(symbols, [m.tolist() for m in matrices], "mpmath", cse=True, docstring_limit=0)
    for k in range(points):
        try:
            numbers = evaluate(*(mp.mpf(rng.uniform(0.2, 1.9) if k < 20 else rng.uniform(-2, 2)) for _ in symbols))
        except (ArithmeticError, ValueError):
            continue
        if all(mp.im(x) == 0 and mp.isfinite(x) for m in numbers for row in m for x in row):
            found.append(list(map(mp.matrix, numbers)))
        if len(found) == 2:
            break
    return found


def is_valid(system: System, lagrangian: Expr, dissipation: Expr) -> bool:
    samples = values([system.residuals(lagrangian, dissipation), *system.hessians(lagrangian)])
    regular = all(abs(mp.det(m / mp.norm(m))) > TINY for _, *hessians in samples for m in hessians)
    return bool(samples) and regular and all(mp.norm(residual) < TINY * mp.norm(k) for residual, _, k in samples)


@mp.workdps(200)
def hierarchy_allows(system: System, depth: int) -> bool:
    """Whether a regular symmetric g makes g Phi, g nabla Phi, ... symmetric: necessary for a Lagrangian.

    Derivatives are central differences, at a precision that leaves 50 digits after the deepest.
    """
    q, n, step, rng = system.coordinates, len(system.coordinates), mp.mpf(10) ** -25, Random(0)
    accelerations = Matrix([concrete(system.accelerations[x]) for x in q]).xreplace(
        {A: sp.S(13) / 17, B: sp.S(19) / 23}
    )
    evaluate = sp.lambdify([T, *q, *map(dot, q)], list(accelerations), "mpmath", cse=True, docstring_limit=0)

    def forces(z: mp.matrix) -> mp.matrix:
        return mp.matrix(evaluate(*z))

    def along(f: Field, z: mp.matrix, direction: mp.matrix) -> mp.matrix:
        return (f(z + step * direction) - f(z - step * direction)) / (2 * step)

    def slopes(z: mp.matrix, first: int) -> mp.matrix:
        return mp.matrix([list(along(forces, z, mp.eye(2 * n + 1)[:, first + a])) for a in range(n)]).T

    def connection(z: mp.matrix) -> mp.matrix:
        return -slopes(z, n + 1) / 2

    def jacobi(level: int, z: mp.matrix) -> mp.matrix:
        flow, gamma = mp.matrix([1, *z[n + 1 :], *forces(z)]), connection(z)
        if not level:
            return -slopes(z, 1) - gamma * gamma - along(connection, z, flow)
        lower = jacobi(level - 1, z)
        return along(partial(jacobi, level - 1), z, flow) + gamma * lower - lower * gamma

    point, rows = mp.matrix([rng.uniform(0.3, 0.9) for _ in range(2 * n + 1)]), []
    pairs = combinations_with_replacement(range(n), 2)
    units = [mp.matrix([[int({i, j} == {a, b}) for j in range(n)] for i in range(n)]) for a, b in pairs]
    for level in range(depth + 1):
        phi = jacobi(level, point)
        rows += [[(e * phi)[a, b] - (e * phi)[b, a] for e in units] for a, b in combinations(range(n), 2)]
        _, singular, basis = mp.svd_r(mp.matrix(rows + [[0] * len(units)] * len(units)))
        kernel = [k for k in range(len(units)) if singular[k] < TINY * (1 + singular[0])]
        g = sum((e * basis[k, j] * mp.sqrt(k + 2) for k in kernel for j, e in enumerate(units)), mp.zeros(n))
        if abs(mp.det(g)) < TINY:
            return False
    return True


def drawn(family: str, draw: Draw) -> System:
    if family == "constrained" and len(draw.q) == 1:
        draw.q = list(sp.symbols("x y z"))
    dissipation = draw.dissipation() if family == "dissipative" else sp.S.Zero
    system = motion(draw.q, draw.lagrangian(), dissipation, draw.constraint() if family == "constrained" else {})
    return {"changed": draw.coordinates_changed, "spoiled": draw.spoiled}.get(family, lambda same: same)(system)


def judge(family: str, system: System, answer: helmholtz.Result) -> str:
    if "error" in answer.stopped or "died" in answer.stopped:
        return "crash"
    dissipations = getattr(answer, "dissipations", ()) or [sp.S.Zero] * len(answer.lagrangians)
    if not all(is_valid(system, *pair) for pair in zip(answer.lagrangians, dissipations)):
        return "invalid Lagrangian"
    if answer.lagrangians:
        return "closed form" if not answer.lagrangians[0].has(sp.Integral) else "with an integral"
    if answer.verdict == "unknown":
        return "unknown"
    if family != "spoiled" or len(system.coordinates) == 1:
        return "false verdict" if answer.verdict.startswith("not-") else "yes, no closed form"
    if answer.verdict == "variational":
        return "yes, no closed form" if hierarchy_allows(system, 2) else "false verdict"
    # Some obstructions lie deeper than this check looks; those are counted apart.
    return "no, not confirmed" if hierarchy_allows(system, 3) else "no, confirmed"


def trial(index: int, seed: int, timeout: float, show: bool = False) -> tuple[str, str, float]:
    family = FAMILIES[index % len(FAMILIES)]
    system = drawn(family, Draw(f"{seed}/{index}"))
    problem = {
        "coordinates": list(map(str, system.coordinates)),
        "equations": [f"{x}'' = {f}" for x, f in system.accelerations.items()],
        "constraints": [f"{z}' = {psi}" for z, psi in system.constraints.items()],
        "functions": ["V(x)"]
        * any(f.has(ARBITRARY) for f in (*system.accelerations.values(), *system.constraints.values())),
    }
    start = time.perf_counter()
    try:
        answer = helmholtz.solve(problem, dissipative=family == "dissipative", timeout=timeout, seed=index)
    except helmholtz.HelmholtzError as error:
        print(index, error, file=sys.stderr)
        return family, "crash", time.perf_counter() - start
    seconds = time.perf_counter() - start
    if show:
        print(problem, answer, sep="\n")
    signal.signal(signal.SIGALRM, _too_slow)
    signal.alarm(JUDGE_SECONDS)
    try:
        return family, judge(family, system, answer), seconds
    except _TooSlow:
        return family, "too large to check", seconds
    finally:
        signal.alarm(0)


class _TooSlow(BaseException):
    """Not an Exception, so that SymPy cannot swallow it."""


def _too_slow(*_: object) -> None:
    raise _TooSlow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--only", type=int)
    options = parser.parse_args()
    run = partial(trial, seed=options.seed, timeout=options.timeout)
    if options.only is not None:
        print(run(options.only, show=True))
        return
    counts: dict[str, Counter[str]] = {family: Counter() for family in FAMILIES}
    with ProcessPoolExecutor(options.workers) as pool:
        for index, (family, outcome, seconds) in enumerate(pool.map(run, range(options.count))):
            counts[family][outcome] += 1
            if outcome not in ("closed form", "no, confirmed") or seconds > 5:
                print(f"{index:5} {family:12} {outcome:20} {seconds:5.1f} s", flush=True)
    for family, count in counts.items():
        print(f"{family:12}", ", ".join(f"{k} {outcome}" for outcome, k in count.most_common()))
    known = sum((count for family, count in counts.items() if family != "spoiled"), Counter())
    print(f"closed form for {known['closed form'] / known.total():.1%} of {known.total()} with a known Lagrangian")
    sys.exit(any(count[fault] for count in counts.values() for fault in FAULTS))


if __name__ == "__main__":
    main()
