"""How time and memory grow with the size of a model, in every verb; and what a worker holds after many calls.

    python benchmarks/growth.py [--timeout 60] [--only WORD] [small] [verbs] [large] [worker]

Each time is that of a fresh Python process which makes one call and prints the answer, start-up included. The memory is
the peak of its worker. Exits 1 unless all are complete and under 2 GB, and the worker stops growing. Linux only.
"""

import argparse
import json
import pickle
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import models

import helmholtz
from helmholtz.runtime import worker

MOST_MEGABYTES = 2048
CALLS, CREEP = 2000, 4  # and the megabytes by which the last quarter of them may pass the second
CALL = """
import json, pickle, resource, sys
import helmholtz
from helmholtz.runtime.worker import shut_down
verb, arguments, keys = pickle.load(sys.stdin.buffer)
result = getattr(helmholtz, verb)(*arguments, **keys)
text = str(result)
shut_down()
is_complete = getattr(result, "complete", True) and not getattr(result, "exit_status", 0)
print(json.dumps([is_complete, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss]))
"""
Call = tuple[tuple[Any, ...], dict[str, Any]]


class Series(NamedTuple):
    verb: str
    model: str
    sizes: tuple[int, ...]
    call: Callable[[int], Call]


def given(*arguments: Any, **keys: Any) -> Call:
    return arguments, keys


def springs(n: int) -> list[str]:
    return models.chain(n, "d + b*d^3")


def odd_spring(n: int, typed: str) -> list[str]:
    """The last mass feels another spring than its neighbour does."""
    *others, last = springs(n)
    return [*others, last.replace("b*", f"{typed}*")]


def recording(n: int) -> Call:
    return given(models.swinging(n), time="t", coordinates="th")


VERBS = [  # each at the size of a textbook's example, and at ten times that
    Series("conditions", "masses", (2, 20), lambda n: given(springs(n))),
    Series("decide", "masses", (3, 30), lambda n: given(springs(n))),
    Series("multipliers", "masses", (2, 20), lambda n: given(springs(n))),
    Series("solve", "masses", (3, 30), lambda n: given(springs(n))),
    Series("verify", "masses", (3, 30), lambda n: given(springs(n), models.chain_lagrangian(n))),
    Series("compare", "masses", (3, 30), lambda n: given(*(f"{k}*({models.chain_lagrangian(n)})" for k in (1, 3)))),
    Series("repair", "masses", (3, 30), lambda n: given(odd_spring(n, "2*b"))),
    Series("search", "masses", (2, 20), lambda n: given(odd_spring(n, "c"), unknowns="c")),
    Series("classify", "masses", (2, 20), lambda n: given(odd_spring(n, "c"), unknowns="c")),
    Series("integrals", "masses", (3, 30), lambda n: given(springs(n))),
    Series("analyze", "masses", (3, 30), lambda n: given(springs(n))),
    Series("hamiltonize", "species", (3, 30), lambda n: given(models.volterra(n))),
    Series("jacobiator", "trailers", (1, 10), lambda n: given(**models.trailers(n))),
    Series("extend", "masses, constrained", (2, 20), lambda n: given(springs(n), constraints="z' = q1*q2'")),
    Series(
        "vakonomic",
        "masses, constrained",
        (2, 20),
        lambda n: given(lagrangian=f"{models.chain_lagrangian(n)} + z'^2/2", constraints="z' = q1*q2'"),
    ),
    Series("motion", "masses", (3, 30), lambda n: given(springs(n))),
    Series("integrator", "masses", (3, 30), lambda n: given(lagrangian=models.chain_lagrangian(n), values="b = 1")),
    Series("identify", "rows", (2000, 20_000), recording),
]
LARGE = [
    Series("solve", "links", (16,), lambda n: given(models.pendulum(n))),
    Series("solve", "links, solved", (5,), lambda n: given(models.solved_pendulum(n))),
    Series("solve", "bodies", (30,), lambda n: given(models.bodies(n))),
    Series("solve", "masses", (100, 1000), lambda n: given(models.chain(n))),
    Series("solve", "rows of (M, C, K)", (100, 1000), lambda n: given(models.matrices(n, are_floats=True))),
    Series("solve", "species", (30,), lambda n: given(models.volterra(n))),
    Series("integrals", "masses", (100,), lambda n: given(springs(n))),
    Series("integrals", "bodies", (6,), lambda n: given(models.bodies(n))),
    Series("analyze", "masses", (100,), lambda n: given(springs(n))),
]


def timed(*words: str, data: bytes = b"") -> tuple[float, subprocess.CompletedProcess[bytes]]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *words], input=data, capture_output=True)
    return time.perf_counter() - start, done


def measure(series: Series, timeout: float) -> bool:
    """One line, which ends with the ratio of the last time to the first."""
    cells, times, holds = [], [], True
    for n in series.sizes:
        arguments, keys = series.call(n)
        seconds, done = timed("-c", CALL, data=pickle.dumps((series.verb, arguments, keys | {"timeout": timeout})))
        is_complete, kilobytes = json.loads(done.stdout or "[false, 0]")
        holds &= is_complete and kilobytes < MOST_MEGABYTES * 1024
        times.append(seconds)
        cells.append(f"{n:6}: {seconds:5.1f} s {kilobytes // 1024:4} MB{'' if is_complete else ' INCOMPLETE'}")
        sys.stderr.buffer.write(done.stderr[-300:] if done.returncode else b"")
    ratio = f"  x{times[-1] / times[0]:.1f}" if times[1:] else ""
    print(f"{series.verb:12}{series.model:20}{'  '.join(cells)}{ratio}", flush=True)
    return holds


def small() -> None:
    seconds = [timed("-m", "helmholtz", "solve", case.name, "--json")[0] for case in helmholtz.cases("free")]
    print(f"the command on cases/free: median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s")


def many_calls() -> bool:
    """No two problems share a name, so that nothing which is kept of one serves another."""
    rng, held, verbs = Random(0), [], [*["solve", "decide", "conditions", "multipliers"] * 2, "integrals", "analyze"]
    for k in range(CALLS):
        x, y, a = f"x{k}", f"y{k}", f"a{k}"
        force = rng.choice([f"{x}^3", f"sin({x})", f"exp({x})", f"{x}/sqrt(1 + {x}^2)"])
        equations = f"{x}'' = -{rng.randint(1, 999)}*{force} - {a}*{y}; {y}'' = -{a}*{x} - {rng.randint(1, 999)}*{y}"
        getattr(helmholtz, verbs[k % len(verbs)])(equations)
        held.append((worker._idle[0].process.pid, worker._idle[0].memory / 2**20))
    peaks = [max(size for _, size in held[k * CALLS // 4 : (k + 1) * CALLS // 4]) for k in range(4)]
    print(f"a worker, in each quarter of {CALLS} calls: at most {', '.join(f'{x:.0f}' for x in peaks)} MB")
    return len({pid for pid, _ in held}) == 1 and peaks[-1] <= peaks[1] + CREEP


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--timeout", type=float, default=60)
    parser.add_argument("--only", default="", help="the series whose verb or model holds this word")
    parser.add_argument("parts", nargs="*", default=["small", "verbs", "large", "worker"])
    options = parser.parse_args()
    print(f"import sympy: {statistics.median(timed('-c', 'import sympy')[0] for _ in range(5)):.2f} s")
    if "small" in options.parts:
        small()
    chosen = [s for part, table in (("verbs", VERBS), ("large", LARGE)) if part in options.parts for s in table]
    holds = [measure(s, options.timeout) for s in chosen if options.only in f"{s.verb} {s.model}"]
    if "worker" in options.parts:
        holds.append(many_calls())
    return int(not all(holds))


if __name__ == "__main__":
    sys.exit(main())
