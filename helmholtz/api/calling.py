"""What every verb does: hand the problem to a worker, and turn the outcome into a result or an exception."""

from __future__ import annotations

import os
import pickle
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helmholtz.api import chaining, gallery
from helmholtz.api.side_files import SideFiles
from helmholtz.api.table import Verb, record
from helmholtz.errors import InputError, InternalError, OutputError, Undecided
from helmholtz.runtime import worker
from helmholtz.runtime.files import writing
from helmholtz.runtime.outcome import Outcome
from helmholtz.runtime.protocol import Request

if TYPE_CHECKING:
    from helmholtz.reading.sympy_models import Naming

DEFAULT_TIMEOUT = 60.0
QUESTIONS = "helmholtz.questions"


def request_for(verb: Verb, source: Any, keys: Mapping[str, Any], timeout: float) -> Request:
    """Of the keys, those that are the verb's own arguments are set apart."""
    keys = {key: value for key, value in keys.items() if value is not None}
    arguments = {argument.name: keys.pop(argument.name, None) for argument in verb.arguments}
    options = keys["options"] if isinstance(keys.get("options"), Mapping) else {}
    asked = tuple(key for key, value in {**options, **keys}.items() if value is not False)
    verb.check_taken(asked)
    for name, needed_as in ((argument.name, argument.needed_as) for argument in verb.arguments):
        if needed_as and arguments[name] is None:
            raise InputError(f"{verb.name} needs {needed_as}: give it with --{name.replace('_', '-')} ({name}=...)")
        if name == "lagrangian" and not needed_as and source is None and not keys.keys() & {"equations", "hamiltonian"}:
            keys[name], arguments[name] = arguments[name], None  # it states the problem
    source = source if verb.on_recordings else gallery.resolve(source)
    return Request(f"{QUESTIONS}.{verb.name}", source, keys, arguments, timeout, verb, asked=asked)


def is_forces(source: object) -> bool:
    """Whether it is a Python function, for the rates or the accelerations."""
    return callable(source) and not type(source).__module__.startswith("sympy.") and not chaining.is_result(source)


def call(
    verb: Verb,
    source: Any,
    timeout: float,
    *,
    report: str | os.PathLike[str] | None = None,
    proof: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: Callable[[str], None] | None = None,
    **keys: Any,
) -> Any:
    start = time.monotonic()
    verb.check_taken(["proof"] * (proof is not None))
    files = SideFiles.checked(report, proof, overwrite, "`{}`".format)
    request, naming = adopted(request_for(verb, source, keys, timeout))
    request = request._replace(views=("object", *files.paths))
    outcome = checked(worker.run(request, progress, start))
    result = _result(verb, outcome)
    result = (result._renamed(naming.restore) if naming else result)._in_subscripts()._in_decimals()
    chaining.remember(result, request, outcome, naming)
    try:
        files.write(outcome, verb.name)
    except (OutputError, Undecided) as error:
        error.result = result
        raise
    return result


def _result(verb: Verb, outcome: Outcome) -> Any:
    from helmholtz.results.system import SystemView
    from helmholtz.results.unknown import Unknown

    result = pickle.loads(outcome.answer.views["object"]) if outcome.answer else Unknown(system=SystemView())
    result = result._cut_short(outcome.stopped) if outcome.stopped else result
    return record(verb.records[0]).undecided(result) if verb.records and isinstance(result, Unknown) else result


def run_on_copy(
    request: Request, content: bytes, suffix: str, progress: Callable[[str], None] | None, start: float | None = None
) -> Outcome:
    """For a file that the worker cannot open: a pipe, or one on another machine."""
    import tempfile

    with ExitStack() as held:
        with writing(f"a temporary copy of {request.source}"):
            copy = Path(held.enter_context(tempfile.TemporaryDirectory()), f"problem{suffix}")
            copy.write_bytes(content)
        outcome = worker.run(request._replace(source=copy), progress, start)
    outcome.refusal = outcome.refusal.replace(str(copy), str(request.source))
    return outcome


def adopted(request: Request) -> tuple[Request, Naming | None]:
    """A SymPy model is read here: it need not survive pickling, and the answer goes back into its symbols."""
    if request.verb.on_recordings:
        return request, None
    if chaining.is_result(request.source):
        return chaining.handed_on(request)
    if is_forces(request.source) or (isinstance(request.source, list | tuple) and not _is_text(request.source)):
        from helmholtz.api.functions import in_formulas

        if (read := in_formulas(request)) is not request:
            return read, None
    if "sympy" not in sys.modules or _is_text(
        request.source, *map(request.keys.get, ("lagrangian", "hamiltonian", "equations"))
    ):
        return request, None
    from helmholtz.questions.asking.posing import highest_order
    from helmholtz.reading.sympy_models import from_sympy, is_sympy_model

    if request.source is not None and not is_sympy_model(request.source):
        return request, None
    form = request.verb.form
    takes_loads = form.on_the_lagrangian and not form.speeds and request.arguments.get("lagrangian") is None
    naming = from_sympy(request.source, highest_order(form), form.speeds, takes_loads, **request.keys)[1]
    arguments = {name: naming.argument(value) for name, value in request.arguments.items()}
    return request._replace(source=naming.draft, keys={}, arguments=arguments), naming


def _is_text(*values: object) -> bool:
    return all(
        _is_text(*value) if isinstance(value, list | tuple) else value is None or isinstance(value, str | os.PathLike)
        for value in values
    )


def checked(outcome: Outcome) -> Outcome:
    if outcome.interrupted:
        raise KeyboardInterrupt
    if outcome.refusal:
        raise InputError(outcome.refusal)
    if outcome.traceback and not outcome.answered:
        error = InternalError(outcome.cause)
        error.add_note(outcome.traceback)
        raise error
    if outcome.traceback:
        warnings.warn(f"{outcome.cause}; the best answer so far is kept\n{outcome.traceback}", RuntimeWarning, 4)
    return outcome
