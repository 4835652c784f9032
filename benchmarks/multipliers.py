"""`multipliers` beside the plain SymPy method: a general polynomial matrix, `expand`, and `linsolve`.

    python benchmarks/multipliers.py

Wall-clock times in one run, imports and the worker's start excluded. It takes a few minutes.
"""

import statistics
import time
from itertools import combinations, combinations_with_replacement
from pathlib import Path

import sympy as sp
from draws import System, T, dot

import helmholtz


def with_sympy(system: System, degree: int) -> int:
    q, u = system.coordinates, list(map(dot, system.coordinates))
    n, forces = len(q), sp.Matrix(list(system.accelerations.values()))
    gamma = forces.jacobian(u) / -2
    phi = -(forces.jacobian(q) + gamma * gamma + gamma.applyfunc(system.flow))
    powers = sorted(sp.itermonomials([T, *q, *u], degree), key=sp.default_sort_key)
    upper = list(combinations_with_replacement(range(n), 2))
    weights = {pair: [sp.Dummy() for _ in powers] for pair in upper}
    g = sp.Matrix(n, n, lambda i, j: sp.Add(*map(sp.Mul, weights[min(i, j), max(i, j)], powers)))
    carried, turned = g.applyfunc(system.flow) - g * gamma - gamma.T * g, g * phi - phi.T * g
    conditions = [carried[pair] for pair in upper] + [turned[pair] for pair in combinations(range(n), 2)]
    conditions += [g[i, j].diff(u[k]) - g[i, k].diff(u[j]) for j, k in combinations(range(n), 2) for i in range(n)]
    numerators = (sp.together(condition).as_numer_denom()[0].expand() for condition in conditions)
    unknowns = [w for row in weights.values() for w in row]
    (general,) = sp.linsolve([c for top in numerators for c in sp.Poly(top, T, *q, *u).coeffs()], unknowns)
    return len(general.free_symbols)


def main() -> None:
    helmholtz.multipliers("x'' = -x'", degree=1)
    ratios = []
    for path in sorted(Path(__file__).with_name("speed").glob("*.toml")):
        start = time.perf_counter()
        basis = helmholtz.multipliers(path)
        ours = time.perf_counter() - start
        q = list(basis.system.coordinates)
        sp.core.cache.clear_cache()
        start = time.perf_counter()
        dimension = with_sympy(System(q, {x: basis.system.accelerations[x] for x in q}), basis.degree)
        theirs = time.perf_counter() - start
        assert dimension == len(basis), path
        ratios.append(theirs / ours)
        print(f"{path.stem:26}{ours:7.3f} s, SymPy {theirs:5.1f} s: {ratios[-1]:5.0f} times", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.0f} times, least {min(ratios):.0f}")


if __name__ == "__main__":
    main()
