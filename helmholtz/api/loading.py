"""Reading a problem without asking anything of it."""

import pickle
from typing import TYPE_CHECKING, Unpack

from helmholtz.api.calling import DEFAULT_TIMEOUT, adopted, checked
from helmholtz.api.gallery import resolve
from helmholtz.api.keys import ProblemKeys, Source
from helmholtz.api.table import Verb
from helmholtz.errors import Undecided
from helmholtz.questions.asking.form import Form
from helmholtz.runtime import worker
from helmholtz.runtime.protocol import Request

if TYPE_CHECKING:
    from helmholtz.mechanics.problem import Problem

_LOAD = Verb("load", form=Form(speeds=True, fields=True))


def load(problem: Source = None, *, timeout: float = DEFAULT_TIMEOUT, **keys: Unpack[ProblemKeys]) -> "Problem":
    """Read a problem once, to inspect it or to pass it to several verbs.

    Its `values` are put in for good. It is in plain symbols, and so are the answers to it, also for a SymPy model.

    >>> helmholtz.load("m*x'' = -k*x", values={"m": 2}).parameters
    (k,)
    """
    given = {key: value for key, value in keys.items() if value is not None}
    outcome = checked(worker.run(adopted(Request(None, resolve(problem), given, {}, timeout, _LOAD))[0]))
    if outcome.answer is None:
        raise Undecided(f"the problem was not read: {outcome.stopped}")
    return pickle.loads(outcome.answer.views["object"])
