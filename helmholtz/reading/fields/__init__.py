"""Field equations, as they are typed. They are read only where the ordinary reading fails, or `independent` asks.

So `v_x` and `k_x` stay plain names beside primes and dots.
"""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sympy import Symbol

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Problem
from helmholtz.reading.assembly import Assembly, Draft
from helmholtz.reading.entries import Entries
from helmholtz.reading.limits import PastLimit
from helmholtz.reading.outline import Given

_SUBSCRIPTED = re.compile(r"(.+)_[txyzr]+")
_COMMA_INDEX = re.compile(r".+_[ijkl]+_[ijkl]+")
_USUAL_FIELDS = ("u", "v", "w", "phi", "varphi", "psi", "eta", "theta", "h", "p", "T", "y")


class Reading:
    """Of the keys of a problem. `originals` are the user's SymPy objects, once there is a draft."""

    def __init__(self, given: Given, ordinary: Callable[[Given], Assembly]) -> None:
        self.given, self._ordinary = given, ordinary
        self.originals: dict[str, Any] = {}

    def draft(self, highest_order: int = 2) -> Draft:
        given = self.given
        independent = _independent(given)
        if independent[1:]:
            return self._as_fields(None)
        if independent:
            given = {"time": given["independent"], **given}
        try:
            assembly = self._ordinary(given)
            draft, self.originals = assembly.draft(highest_order), assembly.originals
        except PastLimit:
            raise
        except InputError as refusal:
            return self._as_fields(refusal)
        if "parameters" not in given:
            _check_no_indices(draft.problem)
        if _hides_a_field(draft.problem):
            with suppress(*() if _is_by_a_field(draft.problem) else [InputError]):
                originals, other = self.originals, self._as_fields(None)
                if other.problem.is_partial and set(other.problem.coordinates).isdisjoint(draft.problem.coordinates):
                    return other
                self.originals = originals
        if independent and independent != (draft.problem.time,):
            raise InputError(f"time: {draft.problem.time} is not in `independent`")
        return replace(draft, problem=replace(draft.problem, independent=independent))

    def _as_fields(self, refusal: InputError | None) -> Draft:
        """The ordinary `refusal` stands if nothing shows that fields are meant."""
        from helmholtz.reading.fields.assembly import FieldAssembly
        from helmholtz.reading.fields.outline import FieldOutline, NoFields

        try:
            assembly = FieldAssembly(FieldOutline(self.given))
        except NoFields as failure:
            raise refusal or failure from None
        draft, self.originals = assembly.draft(), assembly.originals
        return draft


def _hides_a_field(problem: Problem) -> bool:
    """As in u_tt = u_xx - V'(u), which would pass for an ordinary equation for V with the constants u_tt and u_xx."""
    return not _subscripted(problem).isdisjoint((problem.time.name, *_USUAL_FIELDS))


def _is_by_a_field(problem: Problem) -> bool:
    """As in u_tt = u_xx - dV/du. The ordinary reading is then wrong, even if the other one fails."""
    return problem.time.name in _subscripted(problem) - set("txyzr")


def _subscripted(problem: Problem) -> set[str]:
    """The stems of several constants that look like derivatives."""
    stems = Counter(match[1] for c in problem.parameters if (match := _SUBSCRIPTED.fullmatch(c.name)))
    return {stem for stem, count in stems.items() if count > 1}


def _check_no_indices(problem: Problem) -> None:
    """As in u_i'' = σ_{ij,j}."""
    if any(x.name.endswith(("_i", "_j")) for x in problem.coordinates):
        for c in (c for c in problem.parameters if _COMMA_INDEX.fullmatch(c.name)):
            raise InputError(
                f"{c} looks like a derivative in index notation, which is not read: write an equation for each "
                f"component. If it is a constant, list it in `parameters` (--parameters {c})"
            )


def _independent(given: Given) -> tuple[Symbol, ...]:
    if "independent" not in given:
        return ()
    value, where = given["independent"][-1]
    nodes = Entries().many(value, where)
    for k, node in enumerate(nodes):
        if not node.bare:
            raise node.error("expected a name; separate several with commas")
        if node.text in (earlier.text for earlier in nodes[:k]):
            raise node.error(f"{node.text} is already listed in `independent`")
    if not nodes:
        raise InputError(f"{where}: expected at least one name")
    return tuple(Symbol(node.text) for node in nodes)
