"""The general multiplier, with its arbitrary functions, as far as the first integrals give it."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from helmholtz.algebra.element import Element
from helmholtz.invariants.integrals import Integrals
from helmholtz.inverse.answer import General
from helmholtz.inverse.multiplier import Multiplier
from helmholtz.pde.system import LinearPDE, Solution

MOST_TERMS = 4


def general_multiplier(
    pde: LinearPDE, multiplier: Multiplier, basis: Sequence[Solution], found: Integrals, freedom: Mapping[str, int]
) -> General | None:
    """If g and I g are multipliers, dI ^ Omega = 0, so every F(I) g is one."""
    state = found.state
    linear = [f for f, degree in found.found if degree == 1]
    candidates = [*found.values, *(a / b for a, b in combinations(linear[:4], 2))]
    terms: list[tuple[Solution, list[Element]]] = []
    for g in basis:
        arguments: list[Element] = []
        for f in (f for f in candidates if f.symbols.isdisjoint(multiplier.absent)):
            if state.rank([*arguments, f]) > len(arguments) and pde.is_solved_by({k: x * f for k, x in g.items()}):
                arguments.append(f)
        if arguments and len(terms) < MOST_TERMS and not any(_is_multiple(g, old) for old, _ in terms):
            terms.append((g, arguments))
    if not terms:
        return None
    longest = [arguments for _, arguments in terms if len(arguments) == freedom.get("variables")]
    plain = [g for g in basis[:1] if not any(_is_multiple(g, old) for old, _ in terms)]
    parts = [*((multiplier.at(g), []) for g in plain), *((multiplier.at(g), arguments) for g, arguments in terms)]
    return General(parts, is_whole=len(longest) == freedom.get("functions"))


def _is_multiple(g: Solution, other: Solution) -> bool:
    """By any function."""
    first = next(iter(g))
    return g.keys() == other.keys() and all(g[f] * other[first] == other[f] * g[first] for f in g)
