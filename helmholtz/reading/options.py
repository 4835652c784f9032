"""The keys that say what is sought, and how."""

from collections.abc import Callable
from typing import Any

from sympy import Expr, Symbol

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Options
from helmholtz.reading import entries, limits
from helmholtz.reading.evaluator import Evaluator
from helmholtz.reading.notation.tree import Node

_SETTINGS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(["dissipative", "autonomous", "positive", "sparse"], entries.flag),
    **dict.fromkeys(["zero_multipliers", "cross_check", "paths"], entries.flag),
    "degree": lambda value, where: entries.whole(value, where, 0, limits.DEGREE),
    "at_least": lambda value, where: entries.whole(value, where, 1, limits.DIMENSION**2),
    "homogeneous": lambda value, where: entries.whole(value, where, 2, limits.DEGREE),
    "seed": lambda value, where: entries.whole(value, where, 0, 2**63 - 1),
    "shape": lambda value, where: entries.text(value, where, ["full", "diagonal"]),
    "form": lambda value, where: entries.text(value, where, ["any", "mechanical", "natural"]),
}


def options_of(read: Evaluator) -> Options:
    trees, state = read.trees, read.state()
    settings = {key: entry(*read.given[key][-1]) for key, entry in _SETTINGS.items() if key in read.given}
    if "variables" in read.given:
        names = [read.symbol(node, state, "a variable") for node in trees["variables"]]
        settings["variables"] = tuple(dict.fromkeys(names))
    if "metric" in read.given:
        if "form" not in settings:
            raise InputError(f'{read.where("metric")}: a metric is used only with form = "natural" (--form natural)')
        settings["metric"] = _metric(read) if settings["form"] == "natural" else None
    factors = tuple(read.up_to(1, node, "a factor") for node in trees["factors"])
    bounded = state | set(read.meaning.constants) | read.scope.constants
    box = read.table(trees["box"], bounded, "a variable or a constant", lambda ends: ends, True)
    return Options(factors=factors, box={x: _range(read, x, ends) for x, ends in box.items()}, **settings)


def _metric(read: Evaluator) -> tuple[tuple[Expr, ...], ...]:
    rows = tuple(tuple(read.up_to(0, node, "a metric") for node in row) for row in read.trees["metric"])
    n = len(read.declared["velocities"]) or len(read.scope.coordinates)
    if len(rows) != n or any(len(row) != n for row in rows):
        raise InputError(f"{read.where('metric')}: expected {n} rows of {n} entries")
    if rows != tuple(zip(*rows)):
        raise InputError(f"{read.where('metric')}: not symmetric; write the same entry on both sides of the diagonal")
    return rows


def _range(read: Evaluator, x: Symbol, ends: list[Node]) -> tuple[Expr, Expr]:
    values = [read.constant(node) for node in ends]
    if len(values) != 2 or not all(value.is_comparable for value in values) or not values[0] < values[1]:
        raise InputError(f"{read.where('box')}: the range of {x} should be two numbers, the smaller first")
    return values[0], values[1]
