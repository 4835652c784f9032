"""The differential test of the other answers: python benchmarks/manufactured.py --count 10000 --seed 1

Integrals, alternative Lagrangians, first-order systems, Poisson structures, strata and implicit mass matrices are each
made from a known truth by `helmholtz.testing`. Every claim is judged there, by SymPy and mpmath at 50 digits.
Exits 1 on a false claim or a crash. `--only K` replays one draw and prints it.
"""

import argparse
import logging
import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from logging.handlers import BufferingHandler
from random import Random

import sympy as sp

import helmholtz
from helmholtz.testing import Known
from helmholtz.testing.manufactured import KINDS

FOUND, MISSED = "found", "missed"


class FalseClaim(Exception):
    pass


def require(holds: object, claim: str) -> None:
    if not holds:
        raise FalseClaim(claim)


def checkable(formulas: tuple[sp.Expr, ...]) -> list[sp.Expr]:
    return [f for f in formulas if not f.has(sp.Integral)]


def judge_integrals(truth: Known, answer: helmholtz.Result) -> str:
    region, found = answer.assumptions, checkable(answer.integrals)
    require(all(truth.conserves(f, assume=region) for f in found), "an integral is not conserved")
    rank = truth.rank(found, assume=region)
    require(rank == answer.independent or len(found) < len(answer.integrals), "the count of independent integrals")
    require(all(truth.has_symmetry(s.generator, assume=region) for s in answer.symmetries), "a symmetry is none")
    has_all = truth.rank([*found, *truth.integrals], assume=region) == rank
    require(has_all or not answer.exhaustive or len(found) < len(answer.integrals), "the list is not exhaustive")
    return FOUND if has_all else MISSED


def judge_lagrangians(truth: Known, answer: helmholtz.Result) -> str:
    region, found, wanted = answer.assumptions, checkable(answer.lagrangians), len(truth.lagrangians)
    require(answer.verdict != "not-variational", "a no")
    require((answer.freedom or {}).get("constants", wanted) >= wanted, "too little freedom")
    require(all(truth.has_lagrangian(f, assume=region) for f in found), "a Lagrangian is none")
    require(len(found) < 2 or answer.system.rates or truth.count_hessians(found, assume=region) == len(found), "twins")
    traces = [f for own in answer.pair_integrals.values() for f in checkable(own)]
    require(all(truth.conserves(f, assume=region) for f in traces), "a trace is not conserved")
    return FOUND if len(found) >= wanted else MISSED


def judge_structure(truth: Known, answer: helmholtz.Result) -> str:
    require(answer.verdict != "not-hamiltonizable", "a no")
    structures = list(filter(None, [answer.structure, getattr(answer, "second_structure", None)]))
    require(all(truth.has_structure(s, assume=answer.assumptions) for s in structures), "a structure is none")
    return FOUND if structures else MISSED


def judge_strata(truth: Known, answer: helmholtz.Result) -> str:
    """At the planted values and around them. `decide` works by jets, and the table by exact completion."""
    for steps in product((0, 1), repeat=len(truth.special)):
        values = {c: value + step for (c, value), step in zip(truth.special.items(), steps)}
        holding = [
            s
            for s in answer.strata
            if not any(f.subs(values) for f in s.zero) and all(f.subs(values) for f in s.nonzero)
        ]
        require(len(holding) == 1, "the strata are no partition")
        stratum, member = holding[0], truth.at(values)
        require(any(steps) or stratum.verdict in ("variational", "unknown"), "a no at the planted values")
        decided = helmholtz.decide(member.problem)
        if "unknown" not in (stratum.verdict, decided.verdict):
            require((stratum.verdict, stratum.freedom) == (decided.verdict, decided.freedom), "`decide` disagrees")
        region = [a.subs(values) for a in stratum.assumptions]
        for f in checkable(stratum.lagrangians) if sp.false not in region else ():
            require(member.has_lagrangian(f.subs(values), assume=region), "a Lagrangian fails on its stratum")
    return MISSED if any(s.verdict == "unknown" for s in answer.strata) else FOUND


ASKED = {
    "integrals": (partial(helmholtz.integrals, degree=2), judge_integrals),
    "alternatives": (partial(helmholtz.solve, at_least=2), judge_lagrangians),
    "first-order": (helmholtz.solve, judge_lagrangians),
    "structure": (helmholtz.hamiltonize, judge_structure),
    "strata": (helmholtz.classify, judge_strata),
    "implicit": (helmholtz.solve, judge_lagrangians),
}


def trial(index: int, seed: int, timeout: float, show: bool = False) -> tuple[str, str, float]:
    kind = list(KINDS)[index % len(KINDS)]
    truth, (verb, judge) = KINDS[kind](Random(f"{seed}/{index}")), ASKED[kind]
    start, failed_checks = time.perf_counter(), BufferingHandler(sys.maxsize)
    logging.getLogger("helmholtz").handlers = [failed_checks]
    try:
        answer = verb(truth.problem, timeout=timeout, seed=index)
        if show:
            print(truth, answer, sep="\n")
        if failed_checks.buffer or "error" in answer.stopped or "worker" in answer.stopped:
            outcome = f"crash: {answer.stopped or failed_checks.buffer[0].getMessage()}"
        else:
            outcome = MISSED if type(answer).__name__ == "Unknown" else judge(truth, answer)
    except FalseClaim as claim:
        outcome = f"false: {claim}"
    except Exception as error:
        outcome = f"crash: {error!r:.200}"
    return kind, outcome, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--only", type=int)
    options = parser.parse_args()
    run = partial(trial, seed=options.seed, timeout=options.timeout)
    if options.only is not None:
        print(run(options.only, show=True))
        return
    counts, seconds = {kind: Counter[str]() for kind in KINDS}, Counter[str]()
    with ProcessPoolExecutor(options.workers) as pool:
        for index, (kind, outcome, took) in enumerate(pool.map(run, range(options.count))):
            counts[kind][outcome.partition(":")[0]] += 1
            seconds[kind] += took
            if outcome != FOUND or index % 500 == 0:
                print(f"{index:5} {kind:13} {took:5.1f} s  {outcome}", flush=True)
    for kind, count in counts.items():
        print(
            f"{kind:13}", ", ".join(f"{k} {outcome}" for outcome, k in count.most_common()), f"({seconds[kind]:.0f} s)"
        )
    sys.exit(any(count["false"] or count["crash"] for count in counts.values()))


if __name__ == "__main__":
    main()
