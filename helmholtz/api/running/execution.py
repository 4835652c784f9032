"""One request, inside the worker: read the problem, ask the question, and render each answer as it comes."""

import pickle
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sympy import Expr

from helmholtz.api.idle import check_heeded
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.asking.ask import Asking, until
from helmholtz.questions.asking.posing import highest_order, in_terms_for
from helmholtz.questions.asking.strangers import check_known
from helmholtz.reading.entries import Entries
from helmholtz.reading.problems import meaning_in, read_problem
from helmholtz.results.frozen import dumps
from helmholtz.results.origin import Origin
from helmholtz.results.result import Result
from helmholtz.results.status import Status
from helmholtz.results.system import SystemView
from helmholtz.results.unknown import Unknown
from helmholtz.runtime.protocol import Kind, Rendered, Request, View
from helmholtz.views import pages
from helmholtz.views.answers import plots
from helmholtz.views.answers.result import blocks, text

if TYPE_CHECKING:
    from helmholtz.api.running.recordings import OnRecording

Reply = Callable[[Kind, Any], None]


def execute(data: bytes, end: float, reply: Reply) -> None:
    try:
        with until(end):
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
        import_module(request.question or __name__)
        return
    if request.verb.on_recordings:
        from helmholtz.api.running.recordings import OnRecording

        recorded = OnRecording(request)
        _answer(recorded, recorded.posed, request, reply)
        return
    problem = read_problem(request.source, highest_order(request.verb.form), **request.keys)
    if request.question is None:
        reply("answer", Rendered({"object": dumps(problem)}, Status.ANSWERED))
        return
    asking = Asking(request.question, request.verb.form, *_with_arguments(request, problem), request.where)
    _answer(asking, problem, request, reply)


def _answer(asking: "Asking | OnRecording", problem: Problem, request: Request, reply: Reply) -> None:
    posed, origin = None, b""
    for item in asking:
        if isinstance(item, str):
            reply("progress", str(item))
            continue
        if "object" in request.views and asking.posed is not posed:
            posed, origin = asking.posed, dumps(asking.origin(problem))
        is_echo = isinstance(item, SystemView)
        result = Unknown(system=item) if isinstance(item, SystemView) else item
        rendered = _rendered(result, request, problem.title, None if is_echo else partial(asking.origin, problem))
        reply("answer", rendered._replace(placeholder=is_echo, origin=origin))
    if asking.best is not None and "html" in request.views:
        reply("finished", None)
        _draw(asking.posed, asking.best, reply)


def _with_arguments(request: Request, problem: Problem) -> tuple[Problem, dict[str, Expr | None]]:
    """The problem in the verb's terms, and the verb's own arguments in its names. Idle keys are refused."""
    verb, arguments = request.verb, dict(request.arguments)
    check_heeded(verb.name, verb.idle, problem, request.asked, is_drawn="html" in request.views)
    problem = in_terms_for(verb.form, problem)
    for name, spoken, *_ in verb.arguments:
        if arguments[name] is not None:
            arguments[name], problem = meaning_in(problem, arguments[name], spoken or name, Entries())
    if "assume" in request.keys:  # a file's may be meant for another verb's candidate
        check_known(problem, problem.assume, "assume", [*filter(None, arguments.values())])
    if problem.candidate and "candidate" in verb.keys:
        check_known(problem, Problem(candidate=problem.candidate, time=problem.time).expressions(), "candidate")
    return problem, arguments


def _rendered(result: Result, request: Request, title: str, origin: Callable[[], Origin] | None) -> Rendered:
    views = {view: _render(result, view, request.verbose, origin) for view in request.views}
    warnings = tuple(map(str, result.warnings))  # as plain text: the command does not load the mathematics
    is_list = result.listing() is not None
    return Rendered(views, int(result.exit_status), title, str(result.stopped), warnings=warnings, is_list=is_list)


def _render(result: Result, view: View, verbose: bool, origin: Callable[[], Origin] | None) -> object:
    match view:
        case "object":
            return dumps(result)
        case "json":
            return result.to_dict()
        case "text":
            return text(result, verbose)
        case "latex" | "html":
            return import_module(f"helmholtz.views.{view}").render(blocks(result, verbose or view == "html"))
        case "proof":
            return origin and _proof(result, origin())
        case _:
            return import_module("helmholtz.api.running.code").code(result, origin(), view) if origin else ""


def _proof(result: Result, origin: Origin) -> tuple[str, str]:
    """The script, or why there is none."""
    from helmholtz.views.proof import render

    try:
        return render(result, origin), ""
    except (InputError, Undecided) as why:
        return "", str(why)


def _draw(problem: Problem, result: Result, reply: Reply) -> None:
    from helmholtz.views.plots import figure

    try:
        for number, plot in enumerate(plots(result, problem)):
            reply("figures", ("" if number else "\n<h2>Plots</h2>") + figure(plot, number))
    except (InputError, Undecided) as error:
        reply("figures", pages.html_remark(f"Not plotted: {str(error).rstrip('.')}."))
