"""What the jobs that accept quasi-velocities share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sympy import Basic, Eq, Expr, Symbol

from helmholtz.algebra import tidy
from helmholtz.algebra.element import Element
from helmholtz.geometry.bivector import Bivector
from helmholtz.mechanics.problem import Problem, dot
from helmholtz.questions.legacy import assumptions
from helmholtz.results.bracket import Bracket
from helmholtz.views.document import Formula

SHORT = 12  # terms of a formula that gets the whole search for its best form


def brief(x: Element, leading: Sequence[Symbol] = ()) -> Expr:
    """These answers hold many long formulas, which would cost far more to polish than to compute."""
    return tidy.brief(x, leading, SHORT)


def shown(table: Mapping[Any, Element], leading: Sequence[Symbol] = ()) -> dict[str, Expr]:
    """Keyed by name, with commas between the names of a pair or a triple."""
    return {
        ",".join(map(str, key)) if isinstance(key, tuple) else str(key): brief(x, leading) for key, x in table.items()
    }


def shown_bracket(problem: Problem, bracket: Bivector, leading: Sequence[Symbol] = ()) -> Bracket:
    return Bracket(shown(bracket.entries, leading), bracket.variables, moving_symbols(problem))


def moving_symbols(problem: Problem) -> tuple[Symbol, ...]:
    return (*problem.coordinates, *map(dot, problem.coordinates), *problem.velocities, *problem.controls)


def formulas(table: Mapping[str, Expr], pattern: str) -> Iterator[Formula]:
    """A line for each entry, with its key in the place of the `*` of the pattern."""
    for key, value in table.items():
        yield Formula(Symbol(key) if pattern == "*" else pattern.replace("*", key.replace(",", ", ")), value)


def validity(problem: Problem, elements: Iterable[Element], nonzero: Iterable[Element] = ()) -> list[Basic | str]:
    """Where the answer holds: on the relations, and away from singularities."""
    elements = list(elements)
    relations = [Eq(relation, 0, evaluate=False) for relation in problem.relations]
    return [*relations, *(assumptions(elements[0].field, elements, nonzero) if elements else ())]
