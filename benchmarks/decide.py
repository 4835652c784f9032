"""`decide` in process, beside Rosenfeld-Groebner elimination on the same conditions, and its growth with n.

    pip install DifferentialAlgebra
    python benchmarks/decide.py [--cap 20] [--chains 5 10 20 40]

Times are CPU seconds, from the solved equations to the answer. The peer runs in a process of its own, on the cases
with rational forces; it is timed on the elimination alone, and neither tests regularity nor counts.
Exits 1 if a case takes a second, or if the total exceeds the peer's on the cases that the peer finishes.
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the library's worker; the peer has one thread too

import sympy as sp
from DifferentialAlgebra import BaseFieldExtension, DifferentialRing

from helmholtz.algebra.element import Element, over_common_denominator
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.obstructions.decide import decide_free
from helmholtz.inverse.question import Question
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.verdict import THOROUGH
from helmholtz.reading.problems import read_problem

CASES = Path(__file__).parent.parent / "cases" / "free"
VAN_DER_POL = ["x'' = (1 - x^2)*x' - x + k*(y - x)", "y'' = (1 - y^2)*y' - y + k*(x - y)"]


def ours(problem: Problem) -> float:
    question = Question.of(problem)
    question.system.accelerations  # noqa: B018  (solving for them is not timed)
    start = time.process_time()
    if decide_free(question, effort=THOROUGH).exists is None:
        sys.exit(f"no verdict on {problem.equations}")
    return time.process_time() - start


def eliminate(problem: Problem, pipe: Connection) -> None:
    """Sends None once the conditions are ready, then the seconds that their elimination took."""
    pde = formulate(Question.of(problem)).pde
    # The peer reads its input as text: plain names, and jet notation, as its other fails from nine variables on.
    variables = {x: sp.Symbol(f"v{k}") for k, x in enumerate(pde.variables)}
    constants = {c: sp.Symbol(f"c{k}") for k, c in enumerate(problem.parameters)}
    functions = {f: sp.IndexedBase(f"g{k}") for k, f in enumerate(pde.unknowns)}
    equations = []
    for equation in pde.equations.values():
        terms = []
        for (f, by), poly in zip(equation.terms, over_common_denominator(pde.field, equation.terms.values())[0]):
            coefficient = Element(pde.field, poly).expr().xreplace(variables | constants)
            terms.append(coefficient * (functions[f][tuple(map(variables.get, by))] if by else functions[f]))
        equations.append(sp.Add(*terms))
    parameters = list(constants.values())
    blocks = [list(functions.values()), *[parameters] * bool(parameters)]
    ring = DifferentialRing(derivations=list(variables.values()), blocks=blocks, parameters=parameters, notation="jet")
    field = BaseFieldExtension(generators=parameters, ring=ring) if parameters else None
    pipe.send(None)
    start = time.process_time()
    ring.RosenfeldGroebner(equations, basefield=field)
    pipe.send(time.process_time() - start)


def peer(problem: Problem, cap: float) -> float | str:
    if any(g.kind != "symbol" for force in plain_system(problem).accelerations for g in force.generators):
        return "not rational"
    reader, writer = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=eliminate, args=(problem, writer))
    process.start()
    writer.close()
    try:
        reader.recv()
        return reader.recv() if reader.poll(cap) else f"over {cap:g} s"
    except EOFError:
        return "failed"
    finally:
        process.kill()
        process.join()


def chain(n: int) -> Problem:
    q = ["0", *(f"x{k}" for k in range(1, n + 1)), "0"]
    return read_problem(
        [f"{b}'' = {a} - 2*{b} + {c} + ({c} - {b})^3 - ({b} - {a})^3" for a, b, c in zip(q, q[1:], q[2:])]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cap", type=float, default=20, help="seconds that the peer gets for a case")
    parser.add_argument("--chains", type=int, nargs="*", default=[5, 10, 20, 40], help="numbers of masses")
    options = parser.parse_args()
    problems = {path.stem: read_problem(path) for path in sorted(CASES.glob("*.toml"))}
    problems["coupled van der Pol"] = read_problem(VAN_DER_POL)
    times = {}
    for name, problem in problems.items():
        times[name] = own, other = ours(problem), peer(problem, options.cap)
        print(f"{name:40}{own:8.3f} s  {other if isinstance(other, str) else f'{other:.3f} s':>12}", flush=True)
    shared = {name: (own, other) for name, (own, other) in times.items() if isinstance(other, float)}
    slowest, totals = max(own for own, _ in times.values()), [sum(column) for column in zip(*shared.values())]
    print(f"slowest {slowest:.3f} s; the peer finishes {len(shared)} of {len(times)}")
    print(f"total on those: {totals[0]:.2f} s, the peer {totals[1]:.2f} s")
    # One equation needs no computation here, which would flatter the median.
    for least in 1, 2:
        ratios = [other / own for name, (own, other) in shared.items() if len(problems[name].coordinates) >= least]
        print(f"median of the peer's time over ours, n >= {least}: {statistics.median(ratios):.2f}")
    for n in options.chains:
        seconds = ours(chain(n))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        print(f"chain of {n} masses: {seconds:.2f} s, peak memory {peak} MB")
    sys.exit(slowest >= 1 or totals[0] > totals[1])


if __name__ == "__main__":
    main()
