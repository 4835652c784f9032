"""Fields as derivatives of potentials: u = w_x for Korteweg-de Vries, and u = w_xx for Boussinesq."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, permutations, product

from sympy import Basic, Symbol, Tuple

from helmholtz.geometry.jets import JetSpace
from helmholtz.mechanics.problem import Problem

ORDERS = 1, 2
MOST_MIXED = 3  # fields, up to which each may have a potential of its own order: 26 ways for each variable
Substitution = Mapping[Symbol, Symbol]


def alike(problem: Problem) -> Iterator[Substitution]:
    """Every field gets a potential of one order, by one variable. The time comes last."""
    n = len(problem.coordinates)
    ways = chain(product(ORDERS, _space(problem)), product(ORDERS, _time(problem)))
    return (substitution(problem, s, [order] * n) for order, s in ways)


def mixed(problem: Problem) -> Iterator[Substitution]:
    if (n := len(problem.coordinates)) <= MOST_MIXED:
        choices = sorted((c for c in product((0, *ORDERS), repeat=n) if len(set(c)) > 1), key=sum)
        yield from (substitution(problem, s, orders) for orders in choices for s in _space(problem))


def meant_by(problem: Problem, lagrangian: Basic) -> Iterator[Substitution]:
    """The ways to take the fields that it lacks for derivatives of those that it brings."""
    lacking = [u for k, u in enumerate(problem.coordinates) if k not in problem.jets.places(lagrangian.free_symbols)]
    strangers = lagrangian.free_symbols - Tuple(*problem.equations, *problem.parameters).free_symbols
    stems = ((x, Symbol(x.name.partition("_")[0])) for x in strangers)
    new = {w for x, w in stems if JetSpace(problem.independent, (w,)).order(x)} - set(problem.coordinates)
    if 0 < len(lacking) == len(new) <= MOST_MIXED:
        choices = product(*(ORDERS if u in lacking else (0,) for u in problem.coordinates))
        for orders, s, names in product(
            choices, [*_space(problem), *_time(problem)], permutations(sorted(new, key=str))
        ):
            yield substitution(problem, s, orders, names)


def substitution(problem: Problem, s: Symbol, orders: Sequence[int], names: Sequence[Symbol] = ()) -> Substitution:
    changed = [(u, order) for u, order in zip(problem.coordinates, orders) if order]
    potentials = tuple(names or _names(problem, len(changed)))
    jets = JetSpace(problem.independent, potentials)
    return {u: jets.derivative(w, *[s] * order) for (u, order), w in zip(changed, potentials)}


def in_potentials(problem: Problem, change: Substitution) -> Problem:
    """The same equations, with the potentials as their fields."""
    if not change:
        return problem
    fields = tuple(Symbol(change[u].name.partition("_")[0]) if u in change else u for u in problem.coordinates)
    old, new = problem.jets, JetSpace(problem.independent, fields)

    def renamed(x: Basic) -> Basic:
        held = old.among(x.free_symbols).items()
        return x.xreplace({y: new.derivative(change[u], *by) for y, (u, by) in held if u in change})

    stated = replace(problem, lagrangian=None, dissipation=None).mapped(renamed)
    return replace(stated, coordinates=fields, definitions={})


def _space(problem: Problem) -> list[Symbol]:
    """An ordinary equation has none. Nor have equations that came from a Lagrangian any need of one."""
    is_wanted = len(problem.independent) > 1 and problem.equations
    return [s for s in problem.independent if s != problem.time] if is_wanted else []


def _time(problem: Problem) -> list[Symbol]:
    """Past the first order it may play the part of space, as in optics and acoustics, where a pulse evolves along z."""
    held = problem.jets.among(Tuple(*problem.equations).free_symbols).values()
    return [problem.time] if _space(problem) and any(jet.by.count(problem.time) > 1 for jet in held) else []


def _names(problem: Problem, number: int) -> list[Symbol]:
    stated = Tuple(*problem.expressions(), *problem.values, *problem.definitions)
    taken = {name.partition("_")[0] for name in (*problem.names(), *map(str, stated.free_symbols))}
    choices = chain(("w", "phi", "chi", "psi") if number == 1 else (), (f"w{k}" for k in count(1)))
    free = (name for name in choices if name not in taken)
    return [Symbol(next(free)) for _ in range(number)]
