"""Which keys a verb heeds. One that it would pass over is refused as a flag or a keyword.

A file may hold it, since a file serves several verbs, unless it belongs to the physics. This module is free of SymPy,
so that the command can list and refuse flags before it starts a worker.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from helmholtz.errors import InputError

if TYPE_CHECKING:
    from helmholtz.mechanics.problem import Problem

_ANSATZ = "dissipative", "degree", "shape", "variables", "factors", "autonomous"
_CLASS = "dissipative", "shape", "variables", "autonomous", "form", "metric", "zero_multipliers"
_ONE_SYSTEM = "equations", "branch", "eliminated"
_SOLVING = *_ONE_SYSTEM, *_CLASS, "homogeneous", "two_form", "degree", "factors"
_REDUCING = *_ONE_SYSTEM, "symmetry", "frame"
VERBS = {  # a key that none of them lists is for all
    "conditions": (*_ONE_SYSTEM, *_CLASS, "homogeneous"),
    "decide": _SOLVING,
    "multipliers": (*_ONE_SYSTEM, *_ANSATZ),
    "solve": (*_SOLVING, "positive", "sparse", "box", "at_least", "cross_check", "initial"),
    "verify": (*_ONE_SYSTEM, "zero_multipliers", "cross_check", "initial"),
    "analyze": (*_ONE_SYSTEM, "other", "degree", "cross_check", "initial"),
    "integrals": (*_ONE_SYSTEM, "degree", "factors", "candidate", "unknowns"),
    "extend": (*_ONE_SYSTEM, "degree", "unknowns"),
    "compare": ("other_dissipation",),
    "search": (*_ONE_SYSTEM, *_CLASS, "degree", "factors", "at_least", "unknowns"),
    "classify": (*_ONE_SYSTEM, *_CLASS, "homogeneous", "unknowns"),
    "jacobiator": (*_REDUCING, "complement", "bivector"),
    "hamiltonize": (*_REDUCING, "candidate", "unknowns", "cross_check"),
    "vakonomic": (*_ONE_SYSTEM, "cross_check", "initial"),
}
_TAKEN = VERBS | {"motion": (*_ONE_SYSTEM, "initial")}


def unused(verb: str, keys: Iterable[str]) -> list[str]:
    """Those of the keys that only other verbs take."""
    return [key for key in keys if key not in _TAKEN.get(verb, ()) and _takers(key)]


def _takers(key: str) -> list[str]:
    return [verb for verb, taken in _TAKEN.items() if key in taken]


def check_taken(verb: str, keys: Iterable[str], spelled: Callable[[str], str] = "`{}`".format) -> None:
    for key in unused(verb, keys):
        raise InputError(f"{verb} does not use {spelled(key)}, which is for {', '.join(_takers(key))}")


class _Idle(NamedTuple):
    """Keys that these verbs take, but that have no effect `when` the problem is of some kind."""

    verbs: str  # all, if empty
    keys: str
    when: Callable[[Problem], object]
    words: str

    def applies(self, verb: str, problem: Problem) -> bool:
        return verb in (self.verbs.split() or [verb]) and bool(self.when(problem))


def _stays_first_order(p: Problem) -> bool:
    return p.is_first_order and not p.eliminated


def _is_hessian_given(p: Problem) -> bool:
    is_free = not (p.constraints or p.forces or p.options.dissipative)
    return bool(p.two_form) or (p.options.form == "natural" and is_free)


def _is_driven(p: Problem) -> bool:
    from helmholtz.mechanics.problem import dot

    at_rest = dict.fromkeys([*p.velocities, *map(dot, p.coordinates)], 0)
    return bool(p.forces or p.dissipation) or any(c.xreplace(at_rest) != 0 for c in p.constraints)


_IDLE = (
    _Idle("", "zero_multipliers dependent", lambda p: not p.constraints, "without `constraints`"),
    _Idle("", "metric", lambda p: p.options.form != "natural", 'unless form = "natural" (--form natural)'),
    _Idle("", "branch", lambda p: not p.equations, "without `equations`"),
    _Idle("solve decide", "degree factors", _is_hessian_given, "where a metric or a `two_form` gives the Hessian"),
    _Idle("solve", "box initial", _stays_first_order, "on equations that stay of first order"),
    _Idle(
        "conditions", " ".join([*_CLASS, "homogeneous"]), lambda p: p.velocities or p.controls, "in quasi-velocities"
    ),
    _Idle("integrals", "degree factors unknowns", lambda p: p.candidate, "on the test of a `candidate`"),
    _Idle("hamiltonize", "unknowns", lambda p: not p.candidate, "without a `candidate` that holds them"),
    _Idle("hamiltonize", "cross_check", lambda p: p.candidate, "on the test of a `candidate`"),
    _Idle("hamiltonize", "cross_check symmetry frame", lambda p: p.is_first_order, "on equations of first order"),
    _Idle("hamiltonize", "frame", _is_driven, "with forces or affine constraints"),
    _Idle("hamiltonize motion", "eliminated", lambda p: p.is_first_order, "as the variables stay as typed"),
    _Idle("jacobiator", "frame complement", lambda p: p.bivector, "on a given `bivector`"),
    _Idle(
        "vakonomic",
        "cross_check initial",
        lambda p: p.controls or not p.constraints,
        "where there is no nonholonomic motion to compare with",
    ),
)
_UNDRAWN = _Idle(
    "solve verify analyze", "initial", lambda p: not p.options.cross_check, "without a `report` or `cross_check`"
)
# These are refused in a file too: the answer would be about another system.
_DROPPED = (
    _Idle(
        " ".join(_TAKEN.keys() - {"jacobiator", "hamiltonize"}),
        "bivector",
        lambda p: p.equations or p.lagrangian is not None,
        "beside `equations` or a `lagrangian`",
    ),
    _Idle("jacobiator", "forces brackets controls", lambda p: p.bivector, "on a given `bivector`"),
    _Idle("hamiltonize", "forces relations brackets", lambda p: p.is_first_order, "on equations of first order"),
    _Idle("", "dissipation", lambda p: p.controls and not p.velocities, "on a control system"),
    _Idle("", "forces", lambda p: p.forces.keys() & set(p.eliminated), "along a variable that stands for a velocity"),
)


def check_heeded(verb: str, problem: Problem, asked: Collection[str], is_drawn: bool) -> None:
    """`asked` are the flags and keywords. Only the problem, once it is read, tells whether they have an effect."""
    rules = [(rule, asked) for rule in (*_IDLE, *([] if is_drawn else [_UNDRAWN]))]
    stated = [key for key, value in vars(problem).items() if value not in (None, (), {})]
    for rule, given in [*rules, *((rule, stated) for rule in _DROPPED)]:
        for key in rule.keys.split():
            if key in given and rule.applies(verb, problem):
                raise InputError(f"`{key}` has no effect in {verb} {rule.words}; leave it out")
