"""For the tests of brackets and vakonomic mechanics: questions run in this process, and plain SymPy judges them."""

import random
from importlib import import_module
from itertools import combinations
from pathlib import Path

import sympy as sp
from numerically import slope

from helmholtz.reading.problems import read_problem

CASES = Path(__file__).parent.parent / "cases"


def answer(verb, source=None, **keys):
    """The last result of a question. A source such as "chaplygin/particle" is a case."""
    source = CASES / f"{source}.toml" if isinstance(source, str) else source
    *_, result = import_module(f"helmholtz.questions.{verb}").run(read_problem(source, **keys))
    return result


def formula(text, **named):
    names = {name: sp.Symbol(name) for name in ("S", "N", "Q", "beta", "gamma")}
    return sp.sympify(text, locals=names | {name: formula(value) for name, value in named.items()})


def vanishes(*expressions):
    """At a random point, to 30 digits."""
    rng, column = random.Random(0), sp.Matrix(expressions)
    point = {x: sp.Float(rng.uniform(0.2, 0.9), 50) for x in sorted(column.free_symbols, key=str)}
    return all(abs(value) < 1e-30 for value in column.xreplace(point).evalf(50))


def same_table(found, expected, **named):
    return set(found) == set(expected) and vanishes(*(found[k] - formula(v, **named) for k, v in expected.items()))


def bivector_of(z, bracket):
    """The variables and the matrix of a bracket."""
    matrix = sp.zeros(len(z))
    for key, value in bracket.items():
        i, j = (z.index(sp.Symbol(name)) for name in key.split(","))
        matrix[i, j], matrix[j, i] = value, -value
    return z, matrix


def cyclic_sum(z, matrix):
    def nested(i, j, k):
        return sum(matrix[i, m] * slope(matrix[j, k], w) for m, w in enumerate(z))

    triples = combinations(range(len(z)), 3)
    return {f"{z[i]},{z[j]},{z[k]}": nested(i, j, k) + nested(j, k, i) + nested(k, i, j) for i, j, k in triples}
