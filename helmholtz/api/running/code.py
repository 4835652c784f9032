"""The worker's side of `--code`. Each better answer is written out, and most of them have the same equations."""

from helmholtz.api.verbs import VERBS
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.asking.ask import Asking
from helmholtz.questions.asking.posing import in_terms_for
from helmholtz.results.motion import Motion
from helmholtz.results.origin import Origin
from helmholtz.results.result import Result
from helmholtz.views.code import render

_last: list[tuple[Problem, Motion | str]] = []


def code(result: Result, origin: Origin, language: str) -> str:
    problem = result.handed_on(origin)
    if not isinstance(problem, Problem):
        raise InputError("this answer has no equations to write as code")
    if not _last or _last[0][0] != problem or _last[0][0].layout != problem.layout:
        _last[:] = [(problem, _motion(problem))]
    return render(result, _last[0][1], language)


def _motion(problem: Problem) -> Motion | str:
    form = VERBS["motion"].form
    try:
        *_, found = Asking("helmholtz.questions.motion", form, in_terms_for(form, problem), {})
    except (InputError, Undecided) as why:
        return str(why)
    return found if isinstance(found, Motion) else str(getattr(found, "reason", found))
