"""The `helmholtz` command. This process only parses flags and prints; its worker reads, computes and renders."""

import io
import json
import logging
import os
import queue
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from helmholtz.api import calling, gallery
from helmholtz.api.side_files import SideFiles
from helmholtz.api.table import VERBS
from helmholtz.cli import arguments
from helmholtz.cli.terminal import ProgressLine, answer, say
from helmholtz.errors import InputError, OutputError, Undecided
from helmholtz.results.status import Status
from helmholtz.runtime import worker
from helmholtz.runtime.outcome import Outcome
from helmholtz.runtime.protocol import LANGUAGES, Request, View

MAX_PIPED = 1 << 20  # bytes
_QUOTED_VALUE = r"""(?m)^[^\S\n]*+\w++\s*+=\s*+(\[\s*+(#.*+\s*+)*+|\{\s*+(\w++\s*+=\s*+)?)?["'“„‘]"""


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if not words:
            arguments.overview().print_help(sys.stderr)
            return Status.BAD_INPUT
        verb, operands, flags = arguments.parse(words)
        if sys.stdout is None and not flags.keys() & {"report", "proof", "output"}:
            say("standard output is closed, so the answer has nowhere to go")
            return int(Status.INTERNAL_ERROR)
        command: Any = {"cases": _cases, "batch": _batch}.get(verb, _answer)
        return int(command(verb, operands, **flags))
    except InputError as error:
        say(str(error))
        return int(Status.BAD_INPUT)
    except KeyboardInterrupt:
        say("interrupted")
        return int(Status.INTERRUPTED)
    except BrokenPipeError:
        return int(Status.BROKEN_PIPE)
    except OSError as error:
        say(str(error))
        return int(Status.INTERNAL_ERROR)


def _run(request: Request, progress: ProgressLine) -> Outcome:
    """A pipe is open only in this process, so it is read here. It has no suffix, so its text must tell its format."""
    name = request.source
    if not isinstance(name, str) or not re.fullmatch(r"-|/dev/stdin|/(dev|proc/self)/fd/\d+", name):
        return worker.run(request, progress)
    start, received = time.monotonic(), queue.SimpleQueue[bytes | OSError]()
    threading.Thread(target=_read_pipe, args=(name, received), daemon=True).start()
    try:
        content = received.get(timeout=min(worker.checked_timeout(request.timeout), threading.TIMEOUT_MAX))
    except queue.Empty:
        (outcome := Outcome()).stop(f"the time budget of {request.timeout:g} s ended before the piped problem did")
        return outcome
    if isinstance(content, OSError):
        raise InputError(f"cannot read {name}: {content.strerror}")
    if len(content) > MAX_PIPED:
        raise InputError(f"the piped problem is longer than {MAX_PIPED} bytes")
    suffix = ".toml" if _is_problem_file(content.decode("utf-8-sig", errors="replace")) else ".txt"
    return calling.run_on_copy(request._replace(source="input"), content, suffix, progress, start)


def _is_problem_file(text: str) -> bool:
    """Equations are never TOML. Nor do they set a name to a quoted text, as a problem file with a slip still does."""
    import tomllib

    try:
        return bool(tomllib.loads(text))
    except (ValueError, RecursionError):
        return bool(re.search(_QUOTED_VALUE, text))


def _read_pipe(name: str, received: "queue.SimpleQueue[bytes | OSError]") -> None:
    """Unbuffered: a thread that still holds a buffer's lock would abort the interpreter at its exit."""
    content = b""
    try:
        with open(0 if name == "-" else name, "rb", buffering=0, closefd=name != "-") as stream:
            while len(content) <= MAX_PIPED and (chunk := stream.read(1 << 16)):
                content += chunk
        received.put(content)
    except OSError as error:
        received.put(error)


def _answer(
    verb: str,
    operands: list[str],
    *,
    view: Any,
    timeout: float,
    overwrite: bool,
    verbose: bool,
    debug: bool,
    report: str | None = None,
    proof: str | None = None,
    **keys: Any,
) -> int:
    files = SideFiles.checked(report, proof, overwrite, "--{}".format)
    if own := VERBS[verb].operands:
        if len(operands) != len(own.keys):
            raise InputError(f"{verb} takes {own.spoken}, each in quotes, not {len(operands)} arguments")
        keys, operands = keys | dict(zip(own.keys, operands)), []
    elif not operands and VERBS[verb].on_recordings:
        raise InputError(f"{verb} needs a file with a recording (see `helmholtz {verb} --help`)")
    elif not operands and not keys.keys() & {"lagrangian", "hamiltonian"}:
        raise InputError(f"{verb} needs a problem: equations, a file or a case's name (see `helmholtz {verb} --help`)")
    source = operands[0] if len(operands) == 1 else operands or None
    request = calling.request_for(VERBS[verb], source, keys, timeout)
    request = request._replace(views=(view, *files.paths), verbose=verbose or debug)
    with ProgressLine(logging.DEBUG if debug else logging.INFO if verbose else logging.WARNING) as progress:
        outcome = _run(request, progress)
    if outcome.refusal:
        raise InputError(outcome.refusal)
    unproved = ""
    try:
        files.write(outcome, verb)
    except Undecided as why:
        unproved = str(why)
    finally:  # a full disk must not cost the answer
        answer(_shown(outcome, view))
    for warning in outcome.answer.warnings if outcome.answer else ():
        say(f"warning: {warning}")
    if outcome.traceback:
        say(f"{outcome.cause}\n{outcome.traceback}" if debug else f"{outcome.cause}; --debug shows where")
    elif outcome.cause and not (view == "text" and outcome.stopped and os.isatty(1)):
        say(f"stopped early: {outcome.cause}")
    if unproved:
        say(unproved)
    return outcome.status or (Status.UNKNOWN if unproved else Status.ANSWERED)


def _shown(outcome: Outcome, view: View) -> str:
    if view in LANGUAGES:
        return outcome.code(view)
    return json.dumps(outcome.json(), indent=2) if view == "json" else str(getattr(outcome, view)())


def _cases(_: str, operands: list[str], **flags: bool) -> int:
    word = " ".join(operands)
    if not (found := gallery.cases(word)):
        raise InputError(f"no case has {word!r} in its name or title")
    named = [case for case in found if word in (case.name, case.path.stem)]
    if flags["json"]:
        answer(json.dumps([case._asdict() for case in found], indent=2, default=str))
    elif len(named) == 1:
        answer(named[0].path.read_text(encoding="utf-8").removesuffix("\n"))
    else:
        names, commands = max(len(case.name) for case in found), max(len(case.command) for case in found)
        for case in found:
            answer(f"{case.command:{commands}}  {case.name:{names}}  {case.title}".rstrip())
    return Status.ANSWERED


_SUMMARY = {  # most serious first
    Status.INTERNAL_ERROR: "failed",
    Status.BAD_INPUT: "refused as bad input",
    Status.WRONG_CANDIDATE: "with a wrong candidate",
    Status.UNKNOWN: "unknown",
    Status.ANSWERED: "answered",
}


def _batch(_: str, operands: list[str], view: str = "json", **settings: Any) -> int:
    from helmholtz.api.batches.sweep import records

    statuses: Counter[int] = Counter()
    with ProgressLine() as progress:
        try:
            for _index, record in records(operands, progress=progress.bar, **settings):
                statuses[record["status"]] += 1
                if "output" not in settings:
                    progress.clear()
                    answer(json.dumps(record))
        except OutputError as error:
            if error.result:  # the line for which the file had no room
                progress.clear()
                answer(json.dumps(error.result[1]))
            raise
    say(", ".join(f"{statuses[status]} {words}" for status, words in reversed(_SUMMARY.items()) if statuses[status]))
    return next(status for status in _SUMMARY if statuses[status])
