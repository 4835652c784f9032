"""Metamorphic relations: changes to a question whose effect on the answer is known."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from random import Random
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Rational, S, Symbol, cos, cosh, exp, log, sin, sinh

from helmholtz.geometry.jets import JetSpace
from helmholtz.testing.calculus import symbols
from helmholtz.testing.questions import Question, mapped, plain
from helmholtz.testing.spelling import NOTATIONS, has_latex

Map = dict[Symbol, Expr]

# Names that sort otherwise, that SymPy has a meaning for, or that an answer might give to something of its own.
_WITH_MEANINGS = "S I N E O Q C e gamma beta lambda zeta"
_LIKE_OURS = "D L H T V g p q r s u v z theta Omega tau xi omega p1 p_q I_1 C_1 c_1 J1 s1 g_11"
NAMES = f"{_WITH_MEANINGS} {_LIKE_OURS} q1 q10 q2 x_1 x_10 x_2".split()
FIELD_NAMES = ["S", "I", "N", "E", "Q", "L", "H", "a", "p", "q", "v", "w", "phi", "psi", "gamma", "theta"]
VARIABLE_NAMES = ["s", "r", "z", "tau", "xi"]
TIME_NAMES = ["t", "s", "x", "tau"]
FACTORS = [*map(Rational, ["-1", "2", "-3", "1/2", "-2/5", "7/3", "60", "1000", "-1/1000", "1000000", "1/1000000"])]
_PREFIXES = "p_", "P_", "partial_"  # of names that follow that of a coordinate
_FORMULAS = "equations", "constraints", "lagrangian", "dissipation", "other", "other_dissipation", "assume", "factors"
_IN_ANY_COORDINATES = {*_FORMULAS, "coordinates", "time", "independent", "parameters", "unknowns", "functions"}
_IN_ANY_COORDINATES |= {
    "dissipative",
    "zero_multipliers",
    "at_least",
    "degree",
    "seed",
    "form",
    "autonomous",
    "columns",
}


class Depth(IntEnum):
    """How much a relation changes. What one depth keeps, the lesser ones keep too."""

    TEXT = 0  # names, spelling and seed
    ROWS = 1  # the order of the equations, and their factors
    LINEAR = 2  # units and origins
    POINT = 3  # the coordinates
    TIMED = 4  # the coordinates, by functions of the time


@dataclass(frozen=True)
class Changed:
    """A `question` that stands for the `original`."""

    original: Question
    question: Question
    depth: Depth = Depth.TEXT
    pace: Expr = S.One  # the original time over the new one
    _back: Callable[[Expr], Expr] = field(default=lambda f: f, repr=False)

    def back(self, formula: Expr) -> Expr:
        """A function of the state, from an answer to the `question`, in the variables of the `original`.

        So a Lagrangian or an integral becomes one of the original. A dissipation function does when divided by `pace`.
        """
        return self._back(plain(formula, self.question))

    def then(self, relation: "Relation") -> "Changed":
        """With a further change, if that applies."""
        if not relation.applies(self.question):
            return self
        step = relation(self.question)
        depth, pace = max(self.depth, step.depth), self.pace * step.pace
        return Changed(self.original, step.question, depth, pace, lambda f: self._back(step._back(f)))


@dataclass(frozen=True)
class Relation:
    """Called on a question, it gives the `Changed` one. The `seed` chooses among the changes of its kind."""

    seed: int = 0

    def applies(self, question: Question) -> bool:
        return True

    def __call__(self, question: Question) -> Changed:
        return self._changed(question, Random(self.seed)) if self.applies(question) else Changed(question, question)

    def _changed(self, question: Question, rng: Random) -> Changed:
        raise NotImplementedError


class Reseeding(Relation):
    """Another `seed`."""

    def _changed(self, question: Question, rng: Random) -> Changed:
        return Changed(question, question.changed(seed=rng.randrange(1, 10**6)))


@dataclass(frozen=True)
class Respelling(Relation):
    """Another `notation`, terms moved across the equals sign, and decimals for short fractions."""

    notation: str | None = None  # primes, names, dots, fractions, diff, latex or sympy

    def applies(self, question: Question) -> bool:
        return not question.has("columns")

    def _changed(self, question: Question, rng: Random) -> Changed:
        notations = [notation for notation in NOTATIONS if _can_spell(notation, question)]
        notation = self.notation if self.notation in notations else rng.choice(notations)
        spelling = replace(question.spelling, notation=notation, sides=self.seed, decimals=rng.random() < 0.25)
        return Changed(question, replace(question, spelling=spelling))


def _can_spell(notation: str, question: Question) -> bool:
    if notation in ("latex", "sympy", "diff") and question.has("functions", "velocities", "controls", "bivector"):
        return False
    names = [*question.coordinates, *question.jets.independent, *question.constants]
    return notation != "latex" or all(map(has_latex, names))


class Renaming(Relation):
    """Awkward names for the coordinates, the constants and the time."""

    def _changed(self, question: Question, rng: Random) -> Changed:
        keys, jets, is_partial = question.keys, question.jets, question.has("independent")
        if is_partial:
            variables = [s for s in jets.independent if s != question.time]
            new = dict(zip(variables, rng.sample(VARIABLE_NAMES[:3], min(3, len(variables)))))
        else:
            new = {question.time: rng.choice(TIME_NAMES)}
        old = [*question.coordinates, *keys.get("velocities", ()), *keys.get("controls", ()), *question.constants]
        taken = {*new.values(), *(x.name for x in symbols(*question.expressions) if x not in old)}
        taken |= {f.name for f in keys.get("functions", ())}
        free = [name for name in (FIELD_NAMES if is_partial else NAMES) if name not in taken]
        new |= zip(old, rng.sample(free, len(old)) if len(old) <= len(free) else [f"q{k}" for k in range(len(old))])
        names = {x: Symbol(name) for x, name in new.items()}
        names |= {
            x: Symbol(prefix + new[stem])
            for x in symbols(*question.expressions)
            for prefix in _PREFIXES
            if x not in names and x.name.startswith(prefix) and (stem := Symbol(x.name.removeprefix(prefix))) in new
        }
        sizes = {names.get(x, x): size for x, size in question.sizes.items()}
        keys = mapped({"time": question.time, **keys}, _renaming(names, jets))
        renamed = replace(question, keys=keys, sizes=sizes)
        if not _can_spell(question.spelling.notation, renamed):
            renamed = replace(renamed, spelling=replace(question.spelling, notation="primes"))
        return Changed(question, renamed, _back=_renaming({y: x for x, y in names.items()}, renamed.jets))


def _renaming(names: Map, jets: JetSpace) -> Callable[[Expr], Expr]:
    new = JetSpace(*(tuple(names.get(x, x) for x in own) for own in (jets.independent, jets.dependent)))

    def renamed(f: Expr) -> Expr:
        held = jets.among(f.free_symbols).items()
        return f.xreplace(names | {x: new.derivative(names[u], *(names.get(s, s) for s in by)) for x, (u, by) in held})

    return renamed


class Reordering(Relation):
    """Another order of the equations, the constraints, the coordinates and the terms; or of a recording's columns."""

    def _changed(self, question: Question, rng: Random) -> Changed:
        def shuffled(items: Any) -> list[Any]:
            order = rng.sample(list(items), len(items))
            return order[::-1] if order == list(items) else order

        listed = ["equations", "constraints", "parameters", "unknowns"] + ["coordinates"] * (not question.has("metric"))
        keys: dict[str, Any] = {key: shuffled(question.keys[key]) for key in listed if question.has(key)}
        if question.has("columns"):
            keys["columns"] = dict(shuffled(question.keys["columns"].items()))
        spelling = replace(question.spelling, order=self.seed)
        return Changed(question, replace(question.changed(**keys), spelling=spelling), Depth.ROWS)


class Rescaling(Relation):
    """Each equation times a number or a positive function, and perhaps one added to another."""

    def applies(self, question: Question) -> bool:
        return question.has("equations", "constraints") and not question.has("forces", "eliminated", "branch")

    def _changed(self, question: Question, rng: Random) -> Changed:
        def factor() -> Expr:
            x = rng.choice(question.coordinates)
            x /= Rational(question.sizes.get(x, 1)).limit_denominator()
            return rng.choice([*FACTORS, *([] if question.verb == "repair" else [1 + x**2, 1 + x**2, 2 + cos(x)])])

        rows = [factor() * e for e in question.keys.get("equations", ())]
        if len(rows) > 1 and question.verb != "repair" and rng.random() < 0.3:
            rows[0] += rng.choice(FACTORS[:5]) * rows[-1]
        constraints = [rng.choice(FACTORS) * c for c in question.keys.get("constraints", ())]
        return Changed(question, question.changed(equations=rows or None, constraints=constraints or None), Depth.ROWS)


class Units(Relation):
    """Large, small and negative factors on the coordinates, the time and the constants, and a shift of the time."""

    def applies(self, question: Question) -> bool:
        return _can_move(question, "shape", "variables", "homogeneous", "paths", "dependent")

    def _changed(self, question: Question, rng: Random) -> Changed:
        scaled = [*question.coordinates, *question.jets.independent, *question.constants]
        factors = {x: rng.choice(FACTORS) if rng.random() < 0.6 else S.One for x in scaled}
        shifts = {question.time: rng.choice([0, 0, 1, -3])}
        if question.has("columns"):  # backwards in time, friction would feed the motion
            factors[question.time], shifts[question.time] = abs(factors[question.time]), rng.choice([0, -3, 10**4])
        old = {x: factor * x + shifts.get(x, 0) for x, factor in factors.items()}
        new = {x: (x - shifts.get(x, 0)) / factor for x, factor in factors.items()}
        changed = _moved(question, old, new, Depth.LINEAR)
        sizes = {x: question.sizes.get(x, 1.0) / abs(float(factor)) for x, factor in factors.items()}
        keys = {}
        if question.has("columns"):
            columns = question.keys["columns"].items()
            keys["columns"] = {x: ((np.array(c) - shifts.get(x, 0)) / float(factors[x])).tolist() for x, c in columns}
        return replace(changed, question=replace(changed.question.changed(**keys), sizes=sizes))


class Coordinates(Relation):
    """A point transformation: a shear, polar coordinates, a logarithm, or a frame that moves, grows or turns."""

    def applies(self, question: Question) -> bool:
        is_fixed = question.has("columns", "form") and question.keys.get("form") != "mechanical"
        return _can_move(question) and not (is_fixed or question.sizes) and bool(_movable(question))

    def _changed(self, question: Question, rng: Random) -> Changed:
        movable = _movable(question)
        p, q = rng.sample(movable, 2) if len(movable) > 1 else movable * 2
        is_timed = rng.random() < 0.25 and not question.has("autonomous", "constraints", "independent")
        old, new = rng.choice(_frames(p, q, question.time, rng) if is_timed else _charts(p, q, rng))
        return _moved(question, old, new, Depth.TIMED if is_timed else Depth.POINT)


def _charts(p: Symbol, q: Symbol, rng: Random) -> list[tuple[Map, Map]]:
    """The old coordinates in the new ones, and the new in the old. Each covers all of the old ones, but for a line."""
    c = rng.choice([1, 2, -1])
    alone = [({p: p + c}, {p: p - c}), ({p: 1 / p}, {p: 1 / p}), ({p: sinh(p)}, {p: sp.asinh(p)})]
    alone.append(({p: log(p)}, {p: exp(p)}))
    if p == q:
        return alone
    shears = [({p: p + c * f}, {p: p - c * f}) for f in (q, q, q, q**2, q**2, sin(q), 1 / q)]
    polar = {p: p * cos(q), q: p * sin(q)}, {p: sp.sqrt(p**2 + q**2), q: sp.atan2(q, p)}
    mixed = {p: p + q, q: p - q}, {p: (p + q) / 2, q: (p - q) / 2}
    return [*alone, *shears, polar, mixed, ({p: p * exp(q)}, {p: p * exp(-q)}), ({p: p * cosh(q)}, {p: p / cosh(q)})]


def _frames(p: Symbol, q: Symbol, t: Symbol, rng: Random) -> list[tuple[Map, Map]]:
    drift, growth = rng.choice([t, t**2, sin(t), exp(-t)]), rng.choice([t, 1 + t**2, exp(t)])
    alone = [({p: p + drift}, {p: p - drift}), ({p: p * growth}, {p: p / growth})]
    forth, back = ({p: p * cos(a) - q * sin(a), q: p * sin(a) + q * cos(a)} for a in (t, -t))
    return alone if p == q else [*alone, ({p: p + t * q}, {p: p - t * q}), (forth, back)]


def _movable(question: Question) -> list[Symbol]:
    """With constraints, equations are given for some coordinates only, and these must stay among themselves."""
    if not (question.has("equations") and question.has("constraints")):
        return list(question.coordinates)
    orders = question.jets.orders(symbols(*question.keys["equations"]))
    return [x for x in question.coordinates if orders[x] == 2]


def _can_move(question: Question, *allowed: str) -> bool:
    has_slopes = any(f.has(sp.Derivative, sp.Integral) for f in question.expressions)
    is_classified = not set(question.keys.get("unknowns", ())) <= set(question.constants)
    is_euclidean = question.keys.get("form") == "natural"
    return question.keys.keys() <= {*_IN_ANY_COORDINATES, *allowed} and not (
        has_slopes or is_classified or is_euclidean
    )


def _moved(question: Question, old: Map, new: Map, depth: Depth) -> Changed:
    forth, pace = _prolonged(old, question.jets), sp.diff(old.get(question.time, question.time), question.time)
    keys = {key: mapped(question.keys[key], forth) for key in _FORMULAS if key in question.keys}
    keys |= {key: pace * keys[key] for key in ("dissipation", "other_dissipation") if key in keys}
    return Changed(question, question.changed(**keys), depth, pace, _prolonged(new, question.jets))


def _prolonged(values: Mapping[Symbol, Expr], jets: JetSpace) -> Callable[[Expr], Expr]:
    """The substitution, of derivatives too. An independent variable is only scaled and shifted."""

    def value(u: Symbol, by: tuple[Symbol, ...]) -> Expr:
        f = values.get(u, u)
        for s in by:
            total = f.diff(s) + sum(f.diff(x) * jets.derivative(x, s) for x in jets.among(f.free_symbols))
            f = total / values.get(s, s).diff(s)
        return f

    def substituted(f: Expr) -> Expr:
        table = {**values, **{x: value(*jet) for x, jet in jets.among(f.free_symbols).items()}}
        f = f.subs(table, simultaneous=True) if f.has(sp.Integral, sp.Derivative) else f.xreplace(table)
        return f.replace(sp.re, lambda z: z)  # SymPy takes abs(exp(t)) for exp(re(t))

    return substituted


class StateSpace(Relation):
    """Equations of second order as twice as many of the first, for the verbs that take those as the same."""

    def applies(self, question: Question) -> bool:
        orders = question.jets.orders(symbols(*question.keys.get("equations", ())))
        is_plain = question.keys.keys() <= _IN_ANY_COORDINATES - {"constraints", "lagrangian", "independent"}
        return question.verb in ("decide", "solve", "conditions", "repair") and is_plain and {*orders.values()} == {2}

    def _changed(self, question: Question, rng: Random) -> Changed:
        jets, t = question.jets, question.time
        speeds = {x: Symbol(f"w{100 + k}") for k, x in enumerate(question.coordinates)}
        values = {jets.derivative(x, t): w for x, w in speeds.items()}
        values |= {jets.derivative(x, t, t): Symbol(f"{w}_dot") for x, w in speeds.items()}
        equations = [jets.derivative(x, t) - w for x, w in speeds.items()]
        equations += [e.xreplace(values) for e in question.keys["equations"]]
        eliminated = tuple(speeds.values())
        keys = {"coordinates": (*speeds, *eliminated), "eliminated": eliminated, "equations": equations}
        spelling = replace(question.spelling, notation="primes")
        return Changed(question, replace(question.changed(**keys), spelling=spelling), Depth.ROWS)


RELATIONS = Coordinates, Units, Rescaling, StateSpace, Renaming, Reordering, Respelling, Reseeding
