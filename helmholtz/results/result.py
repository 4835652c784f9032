"""The base of every answer. Text, LaTeX, JSON and the report are views of one immutable object."""

from __future__ import annotations

import json
import pickle
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

from sympy import Basic, Expr, S

from helmholtz.claims.region import Region
from helmholtz.claims.verified import Verified, check_stated, claimed, unchecked
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.reasons import Abandoned
from helmholtz.reason import Reason
from helmholtz.results.frozen import dumps, freeze_fields
from helmholtz.results.origin import Origin
from helmholtz.results.rounding import Decimals, DoubtfulNo
from helmholtz.results.status import Standing, Status
from helmholtz.results.system import SystemView

if TYPE_CHECKING:
    from helmholtz.results.unknown import Unknown


class OnSides(Reason):
    """Progress."""

    where: tuple[Basic, ...]


class DetailsOnSide(Reason):
    """The verdict holds on every side. Its matrices, residuals and certificate are those of this one."""

    where: tuple[Basic, ...]


class OutOfTime(Reason):
    """The computation was cut short, and nothing else says by what."""


@dataclass(frozen=True)
class Side:
    """The headline of the answer on one side of each abs and sign."""

    where: tuple[Basic, ...]
    answer: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """An answer. Its attributes are the keys of its JSON, and hold SymPy objects.

    A subclass is a `@dataclass(frozen=True, kw_only=True)`. Lists, dictionaries and matrices given to it are stored as
    their immutable kin. It cannot be built with a formula, or a `claimed` field, that none of its claims states.
    """

    system: SystemView = unchecked()
    assumptions: tuple[Basic | str, ...] = unchecked(default=(), init=False)  # relations or sentences
    where: tuple[Basic, ...] = unchecked(default=(), init=False)  # those that leave out a part of the user's region
    sides: tuple[Side, ...] = unchecked(default=())  # if they were examined one by one
    warnings: tuple[str, ...] = ()
    complete: bool = True  # false if the computation was cut short
    stopped: str = ""  # what cut it short
    abandoned: tuple[Abandoned, ...] = ()  # searches that might have given what the answer lacks
    rounded: bool = field(default=False, init=False)  # whether a long number was cut to 17 digits to be shown
    fitted: float | None = None  # the misfit of the `system`, if it was fitted to the input: then all is approximate
    _claims: tuple[Verified[Any], ...] = ()  # the answer holds where all of these do
    _parts: tuple[Verified[Any], ...] = ()  # claims that are shown with regions of their own
    _region: Region | None = unchecked(default=None)  # that of the claims, once it is set against the user's

    def __post_init__(self) -> None:
        freeze_fields(self)
        self._settle()
        if not self.complete and not self.stopped:
            object.__setattr__(self, "stopped", OutOfTime())

    def _settle(self) -> None:
        check_stated(self, (*self._claims, *self._parts))
        region = self._region or Region.common(claim.region for claim in self._claims)
        vars(self).update(assumptions=tuple(dict.fromkeys(region.conditions)), where=region.where)

    def _with(self, *claims: Verified[Any], **fields: Any) -> Self:
        """With more fields, and the claims that state them. The answer then holds only where those do."""
        return replace(self, **fields, _claims=(*self._claims, *claims))

    def _with_parts(self, *parts: Verified[Any], **fields: Any) -> Self:
        """The same, for claims that are shown with regions of their own."""
        return replace(self, **fields, _parts=(*self._parts, *parts))

    @property
    def region(self) -> Region:
        return Region(self.assumptions, self.where)

    def on(self, region: Region) -> Self:
        located = copy(self)
        vars(located).update(_region=region, assumptions=tuple(dict.fromkeys(region.conditions)), where=region.where)
        return located

    @property
    def standing(self) -> Standing | None:
        """None unless it is a verdict. Its truth value, its exit status and the choice among sides follow from it."""
        return None

    def listing(self) -> Sequence[object] | None:
        """What was found, where the answer is a list."""
        return None

    @property
    def exit_status(self) -> int:
        """A part of a list must not pass for the whole."""
        is_partial = self.listing() is not None and not self.complete
        return Status.UNKNOWN if is_partial or self.standing is Standing.UNKNOWN else Status.ANSWERED

    def __bool__(self) -> bool:
        """False for a wrong candidate, a no, an `unknown` and an empty list."""
        if (found := self.listing()) is not None:
            return bool(found)
        return self.standing not in (Standing.NO, Standing.UNKNOWN)

    def _without(self, field: str, decimals: Decimals) -> Self | None:
        """With a field withheld that may rest on rounding. None if nothing can be left; itself if that is not shown."""
        return None

    def _doubt(self, decimals: Decimals) -> Reason:
        """What is said in the place of its no, if that may rest on rounding."""
        return DoubtfulNo(decimals)

    def _states_its_decimals(self) -> bool:
        """Whether it says itself what became of them, and does not take them as exact."""
        return False

    def _is_only_a_verdict(self) -> bool:
        """Whether it holds on each side of an abs that has the same verdict. Its formulas are then mere grounds."""
        return False

    def _agrees_with(self, other: Result) -> bool:
        """With the answer on another side."""
        return self.standing is other.standing

    def _has_closed_form(self) -> bool:
        return True

    def _joined(self, sides: Sequence[Result]) -> Self:
        """Computed for all sides of an abs at once, and with what the answers on each of them add."""
        return self

    def _confined(self, side: tuple[Basic, ...]) -> Self:
        """Computed on one side of an abs or a sign, and with nothing that would be read as true of all."""
        return self

    def _with_details_on(self, side: tuple[Basic, ...]) -> Self:
        """The verdict holds on all sides. What is offered beside it, and is no ground for it, names its own."""
        return self

    def _on_a_root(self) -> Self:
        """Computed for one root of equations that are nonlinear in the accelerations, and not for them as typed."""
        return self

    def handed_on(self, origin: Origin) -> Problem | Mapping[str, Any]:
        """What it stands for as the problem of the next verb: a `Problem`, or the keys of a file."""
        return origin.alone()

    def _needless_for(self, formula: Expr) -> tuple[Basic | str, ...]:
        """The assumptions that only claims about other things have made."""
        own = {a for claim in self._claims if formula in claim.facts for a in claim.region.conditions}
        return tuple(a for claim in self._claims for a in claim.region.conditions if a not in own)

    @classmethod
    def undecided(cls, unknown: Unknown) -> Result:
        """What its verb returns where there is no answer. A record that can say `unknown` itself does so."""
        return unknown

    def headline(self) -> str:
        return _view().headline(self)

    def __str__(self) -> str:
        return self.text()

    def text(self, *, verbose: bool = False) -> str:
        """What the command prints; `verbose` adds the grounds for a verdict, and other details."""
        return _view().pages.text(_view().text(self, verbose), self.stopped)

    def latex(self, *, standalone: bool = False, verbose: bool = False) -> str:
        """LaTeX that needs only amsmath; with `standalone`, a whole document."""
        return _view().latex(self, standalone, verbose)

    def code(self, language: str = "numpy") -> str:
        """Source text in "numpy", "jax" or "c": the `rates` of the state, and a function for each principal formula."""
        return str(import_module("helmholtz.api.code").code(self, language))

    def proof(self) -> str:
        """A script that checks the answer with SymPy alone. Raises `Undecided` if nothing in it can be checked so."""
        return str(import_module("helmholtz.api.proof").proof(self))

    def to_dict(self) -> dict[str, Any]:
        """The JSON as plain Python data."""
        return import_module("helmholtz.views.json").answer(self._plain._in_subscripts())

    def to_json(self, *, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), indent=indent)

    def _repr_latex_(self) -> str:
        return _view().notebook(self)

    def __init_subclass__(cls) -> None:
        cls.__repr__ = lambda self: str(self)  # type: ignore[method-assign]  # or @dataclass would write its own

    @property
    def _plain(self) -> Self:
        """This result in the library's own symbols and in exact numbers, in which every view is written."""
        return self.__dict__.get("_original", self)

    def _renamed(self, restore: Callable[[Basic], Basic]) -> Self:
        renamed = freeze_fields(copy(self), restore)
        open_questions = tuple(a for a in renamed.assumptions if a is not S.true)  # the user's symbols may settle some
        renamed.__dict__.update(_original=self._plain, assumptions=open_questions)
        return renamed

    def _in_subscripts(self) -> Self:
        """With u_tt for u_ddot, if `independent` names the one variable."""
        if not (system := self._plain.system)._is_subscripted:
            return self
        return self._renamed(import_module("helmholtz.views.subscripts").renaming(system))

    def _in_decimals(self) -> Self:
        if not self._plain.system._decimals:
            return self
        shown = self._renamed(decimals := import_module("helmholtz.views.decimals").InDecimals(self, is_printed=False))
        reasons = {name: x._shown(decimals) for name, x in vars(shown).items() if isinstance(x, Reason)}
        vars(shown).update(reasons, rounded=decimals.has_rounded)
        return shown

    def _cut_short(self, why: str) -> Self:
        cut = copy(self)
        cut.__dict__.update(complete=False, stopped=why)
        return cut

    def __copy__(self) -> Self:
        return _rebuilt(type(self), self.__dict__)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (type(self), dumps(self.__dict__ | {"_claims": (), "_parts": ()}))


@dataclass(frozen=True, kw_only=True)
class OnCandidate(Result):
    """The verdict on something that the user proposed."""

    valid: bool = claimed()

    @property
    def standing(self) -> Standing:
        return Standing.of(self.valid)

    @property
    def exit_status(self) -> int:
        return Status.WRONG_CANDIDATE if self.standing is Standing.NO else super().exit_status

    def _is_only_a_verdict(self) -> bool:
        return True


def _rebuilt(kind: type, state: dict[str, Any]) -> Any:
    result: Any = object.__new__(kind)
    result.__dict__.update(state)
    return result


def _unpickled(kind: type, state: bytes) -> Result:
    return _rebuilt(kind, pickle.loads(state))


def _view() -> Any:
    """Users ask a result for its text, so it looks its view up, when asked. It knows nothing of what that says."""
    return import_module("helmholtz.views.answers.result")
