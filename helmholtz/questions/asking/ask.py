"""One question put to one problem: posed in its form, asked on each side and for each rounding, and located."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from importlib import import_module

from sympy import Basic, Expr

from helmholtz.algebra.budget import deadline
from helmholtz.algebra.decimals import scaled_for_decimals
from helmholtz.claims.reasons import FittedMassMatrix, TimesMassMatrix
from helmholtz.claims.region import Region
from helmholtz.errors import Undecided
from helmholtz.mechanics.branches import on_branch, sheets
from helmholtz.mechanics.problem import Problem, Unsolving
from helmholtz.questions import fields
from helmholtz.questions.asking import sides
from helmholtz.questions.asking.form import Form
from helmholtz.questions.asking.posing import posed_for
from helmholtz.questions.asking.rounding import Rounding
from helmholtz.questions.asking.stated import distinct, taken_in_posing
from helmholtz.results.origin import Origin
from helmholtz.results.result import Result
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import NoMethod, Unknown

MARGIN = 0.1  # the share of the budget, up to a second, that is kept for rendering and sending the last answer


def until(end: float) -> AbstractContextManager[object]:
    """The mathematics inside it knows how much time is left."""
    left = end - time.monotonic()
    return deadline(left - min(MARGIN * left, 1))


class Asking:
    """`question` names its module. `where` is assumed already, but not by the user: each headline names it."""

    def __init__(
        self,
        question: str,
        form: Form,
        problem: Problem,
        arguments: Mapping[str, Expr | None],
        where: Iterable[Basic] = (),
    ) -> None:
        self._question, self._form, self._arguments = question, form, arguments
        self._where = [r for r in (r.xreplace(problem.values) for r in where) if r.free_symbols]
        self.posed = problem  # as the question gets it, once there is an answer
        self.best: Result | None = None

    def __iter__(self) -> Iterator[Result | SystemView | str]:
        """What the question yields, but views only until its first answer; and `Unknown` if it gives none."""
        yield (system := SystemView.of(self.posed))
        try:
            with scaled_for_decimals(bool(self.posed.typed_decimals)):
                for item in self._located():
                    if isinstance(item, Result):
                        self.best = item
                    elif isinstance(item, SystemView):
                        if self.best is not None:
                            continue
                        system = item
                    yield item
            if self.best is None:
                raise Undecided(NoMethod())
        except Undecided as error:
            if self.best is not None:
                raise
            yield Unknown(system=system, reason=error.reason, abandoned=error.abandoned, fitted=self.posed.misfit)

    def origin(self, read: Problem) -> Origin:
        """Friction that was posed as forces is handed on as it was read."""
        if read.dissipation is not None and self.posed.dissipation is None:
            return Origin(read, replace(self.posed, forces=read.forces, dissipation=read.dissipation))
        return Origin(read, self.posed)

    def _located(self) -> Iterator[Result | SystemView | str]:
        is_higher = fields.has_higher_candidate(self._form, self.posed, self._arguments.values())
        if is_higher or fields.is_for_fields(self._form, self.posed):
            yield from self._on_fields()
            return
        question = import_module(self._question)
        problem, root = on_branch(self.posed)
        is_solved = problem.equations != self.posed.equations
        self.posed = posed_for(self._form, problem, self._arguments.values())
        taken = taken_in_posing(problem, self.posed)
        for item in sides.run(Rounding(question, self._form, self._arguments), self.posed):
            if isinstance(item, Result):
                item = item._on_a_root() if is_solved else item
                item = _of_unsolved(item, problem.unsolving) if problem.unsolving else item
                if chosen := (*self._where, *root, *taken, *sheets(self.posed, item.system.constraints)):
                    region = Region.only(*chosen) & item.region
                    item = item.on(Region(distinct(region.conditions), region.where))
            yield item

    def _on_fields(self) -> Iterator[Result | SystemView | str]:
        """These take their equations as typed, and all sides of an abs at once."""
        question, arguments = fields.question(self._question, self._arguments)
        for item in sides.run(Rounding(question, Form(sides="own"), arguments), self.posed):
            if isinstance(item, Result) and self.posed.unsolving:
                item = _of_unsolved(item, self.posed.unsolving)
            yield item.on(Region.only(*self._where) & item.region) if isinstance(item, Result) and self._where else item


def _of_unsolved(result: Result, how: Unsolving) -> Result:
    reason, result = (FittedMassMatrix if how.is_fitted else TimesMassMatrix)(how.error), result._on_a_root()
    result = replace(result, warnings=(reason, *result.warnings), fitted=how.error) if how.is_fitted else result
    return result.on(result.region & Region((reason,)))
