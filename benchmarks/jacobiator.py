"""The snakeboard's Jacobiator, against PyPI's `poissongeometry` on the same bivector.

    pip install poissongeometry
    python benchmarks/jacobiator.py

Each side starts from the bivector as text and ends with every non-zero component as text. Imports are left out,
times are CPU seconds, and the two answers are compared at a point. Exits with status 1 below a ratio of 50.
"""

import re
import sys
import time
from pathlib import Path

import sympy as sp
from poisson.poisson import PoissonGeometry
from sympy.core.cache import clear_cache

from helmholtz.questions.jacobiator import run
from helmholtz.reading.problems import read_problem

CASE = Path(__file__).parent.parent / "cases" / "brackets" / "snakeboard-as-typed.toml"
TARGET = 50


def ours(source):
    *_, result = run(read_problem(source))
    return result.to_dict()


def theirs(variables, bracket):
    """That package wants the variables to be called x1, x2, ..."""
    number = {name: i for i, name in enumerate(variables, 1)}
    bivector = {
        tuple(number[name] for name in key.split(",")): re.sub(
            r"\w+", lambda word: f"x{number[word[0]]}" if word[0] in number else word[0], text
        )
        for key, text in bracket.items()
    }
    components = PoissonGeometry(len(variables)).jacobiator(bivector)
    return {",".join(variables[i - 1] for i in key): str(value) for key, value in components.items()}


def timed(function, *arguments):
    clear_cache()
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def at_a_point(table, variables):
    point = {name: sp.Rational(3 + i, 11) for i, name in enumerate([*variables, "m", "r", "J0", "J1"])}
    point |= {f"x{i}": point[name] for i, name in enumerate(variables, 1)}
    return {key: float(sp.sympify(text, locals=point)) for key, text in table.items()}


def main():
    ours({"bivector": {"a,b": "sin(c)/(1 + a)", "b,c": "b"}})  # loads what is imported on first use
    whole, whole_seconds = timed(ours, CASE)
    variables, bracket = whole["variables"], whole["bracket"]
    answer, seconds = timed(ours, {"coordinates": variables, "bivector": bracket})
    peer, peer_seconds = timed(theirs, variables, bracket)
    mine, other = at_a_point(answer["jacobiator"], variables), at_a_point(peer, variables)
    # Theirs is the Schouten bracket [pi, pi], which is twice the cyclic sum.
    if any(abs(2 * mine.get(key, 0) - other.get(key, 0)) > 1e-9 for key in mine | other):
        sys.exit(f"the answers differ: {mine} and {other}")
    print(f"{'poissongeometry, from the bivector':40}{peer_seconds:8.3f} s")
    for label, own in ("from the bivector", seconds), ("from L, by all three routes", whole_seconds):
        print(f"{'helmholtz, ' + label:40}{own:8.3f} s  {peer_seconds / own:6.0f} times faster")
    sys.exit(peer_seconds / seconds < TARGET)


if __name__ == "__main__":
    main()
