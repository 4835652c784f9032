"""The words of each answer. `results/NAME.py` has `views/answers/NAME.py`, which registers its records here."""

from collections.abc import Iterable, Sequence
from functools import singledispatch
from importlib import import_module

from helmholtz.mechanics.problem import Problem
from helmholtz.results.result import Result
from helmholtz.views.document import Block, Plot


def load(result: Result) -> None:
    """Only the view in use is imported, since each command starts afresh."""
    package, _, name = type(result).__module__.rpartition(".")
    if package == "helmholtz.results":
        import_module(f"{__name__}.{name}")


@singledispatch
def document(result: Result) -> Iterable[Block]:
    """The answer itself. The system and the assumptions are put after it."""
    raise NotImplementedError(f"no view is registered for {type(result).__name__}")


@singledispatch
def own_symbols(result: Result) -> Sequence[str]:
    """The names in its formulas that are ours, and may be changed where the problem has the same letter."""
    return ()


@singledispatch
def verbatim(result: Result) -> str:
    """A text that stands alone in place of the document, such as a problem file that is to be saved."""
    return ""


@singledispatch
def plots(result: Result, problem: Problem) -> Iterable[Plot]:
    """For the report. `Undecided` or `InputError` says why there is nothing to draw."""
    return ()
