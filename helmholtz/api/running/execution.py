"""One request, inside the worker: read the problem, run the job, and send each answer as it comes."""

import pickle
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

from sympy import Basic

from helmholtz.algebra.budget import deadline
from helmholtz.api.keys import check_heeded
from helmholtz.claims.region import Region
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.branches import on_branch, sheets
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.asking import rounding
from helmholtz.questions.asking.posing import highest_order, in_terms_for, posed_for
from helmholtz.questions.asking.strangers import check_known
from helmholtz.reading.entries import Entries
from helmholtz.reading.problems import meaning_in, read_problem
from helmholtz.results.frozen import dumps
from helmholtz.results.result import Result
from helmholtz.results.status import Status
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import NoMethod, Unknown
from helmholtz.runtime.protocol import Kind, Rendered, Request, View
from helmholtz.views import pages
from helmholtz.views.answers import plots
from helmholtz.views.answers.result import blocks, text

Reply = Callable[[Kind, Any], None]
_SPOKEN = {"other": "second Lagrangian", "other_dissipation": "second dissipation"}
MARGIN = 0.1  # the share of the budget, up to a second, that is kept for rendering and sending the last answer


def execute(data: bytes, end: float, reply: Reply) -> None:
    left = end - time.monotonic()
    try:
        with deadline(left - min(MARGIN * left, 1)):
            _execute(_request(data), reply)
        reply("done", None)
    except InputError as error:
        reply("refused", str(error))
    except Undecided as error:
        reply("stopped", str(error).rstrip("."))
    except MemoryError:
        reply("failed", ("it ran out of memory", ""))
    except Exception as error:
        summary = f"{type(error).__name__}: {error}".splitlines()[0][:200].rstrip(".")
        reply("failed", (f"an internal error occurred ({summary})", traceback.format_exc()))


def _request(data: bytes) -> Request:
    try:
        return pickle.loads(data)
    except (AttributeError, ImportError) as error:
        raise InputError(f"the input uses a class that cannot be imported from a module: {error}") from None


def _execute(request: Request, reply: Reply) -> None:
    if not request.views:
        import_module(request.job or __name__)
        return
    verb = (request.job or "").rpartition(".")[2]
    problem = read_problem(request.source, highest_order(request.job), **request.keys)
    if request.job is None:
        reply("answer", Rendered({"object": dumps(problem)}, Status.ANSWERED))
        return
    check_heeded(verb, problem, request.asked, is_drawn="html" in request.views)
    problem = in_terms_for(request.job, problem)
    arguments = dict(request.arguments)
    for name, value in request.arguments.items():
        if value is not None:
            arguments[name], problem = meaning_in(problem, value, _SPOKEN.get(name, name), Entries())
    if "assume" in request.keys:  # a file's may be meant for another verb's candidate
        check_known(problem, problem.assume, "assume", [*filter(None, arguments.values())])
    if problem.candidate and verb in ("integrals", "hamiltonize"):
        check_known(problem, Problem(candidate=problem.candidate, time=problem.time).expressions(), "candidate")

    def show(result: Result, placeholder: bool = False) -> None:
        views = {view: _render(result, view, request.verbose) for view in request.views}
        status, is_list = int(result.exit_status), result.listing() is not None
        warnings = tuple(map(str, result.warnings))  # as plain text: the command does not load the mathematics
        reply("answer", Rendered(views, status, problem.title, str(result.stopped), placeholder, warnings, is_list))

    system, best = SystemView.of(problem), None
    show(Unknown(system=system), placeholder=True)
    job = import_module(request.job)
    try:
        typed, (problem, root) = problem, on_branch(problem)
        is_solved = problem.equations != typed.equations
        problem = posed_for(verb, problem, arguments.values())
        for item in rounding.run(job, problem, arguments):
            if isinstance(item, str):
                reply("progress", str(item))
            elif isinstance(item, SystemView):
                if best is None:
                    show(Unknown(system=(system := item)), placeholder=True)
            else:
                show(best := _on_its_branch(item.on_a_root() if is_solved else item, problem, root))
        if best is None:
            raise Undecided(NoMethod())
    except Undecided as error:
        if best is not None:
            raise
        show(Unknown(system=system, reason=error.reason))
        return
    if "html" in request.views:
        reply("finished", None)
        _draw(job, problem, best, reply)


def _on_its_branch(result: Result, problem: Problem, root: tuple[Basic, ...]) -> Result:
    if chosen := (*root, *sheets(problem, result.system.constraints)):
        return result.on(Region.only(*chosen) & result.region)
    return result


def _render(result: Result, view: View, verbose: bool) -> object:
    match view:
        case "object":
            return dumps(result)
        case "json":
            return result.to_dict()
        case "text":
            return text(result, verbose)
        case "latex" | "html":
            return import_module(f"helmholtz.views.{view}").render(blocks(result, verbose or view == "html"))


def _draw(job: ModuleType, problem: Problem, result: Result, reply: Reply) -> None:
    from helmholtz.views.plots import figure

    try:
        for number, plot in enumerate(job.plots(problem, result) if hasattr(job, "plots") else plots(result, problem)):
            reply("figures", ("" if number else "\n<h2>Plots</h2>") + figure(plot, number))
    except (InputError, Undecided) as error:
        reply("figures", pages.html_remark(f"Not plotted: {str(error).rstrip('.')}."))
