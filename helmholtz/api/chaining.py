"""A result as the problem of the next verb."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from helmholtz.api.keys import Question
from helmholtz.errors import InputError
from helmholtz.runtime.outcome import Outcome
from helmholtz.runtime.protocol import Request

if TYPE_CHECKING:
    from helmholtz.reading.sympy_models import Naming
    from helmholtz.results.origin import Origin
    from helmholtz.results.result import Result


class _Trail(NamedTuple):
    """What a result keeps of its call."""

    naming: Naming | None
    origin: bytes = b""  # pickled, since most results are never handed on
    source: Any = None  # with its keys, in the place of that, if time ran out on reading them
    keys: Mapping[str, Any] = {}


def is_result(source: object) -> bool:
    module = sys.modules.get("helmholtz.results.result")
    return module is not None and isinstance(source, module.Result)


def remember(result: Result, request: Request, outcome: Outcome, naming: Naming | None) -> None:
    if outcome.answer:
        vars(result)["_trail"] = _Trail(naming, outcome.answer.origin)
    else:
        keys = {key: value for key, value in request.keys.items() if key not in (*Question.__annotations__, "options")}
        vars(result)["_trail"] = _Trail(naming, source=request.source, keys=keys)


def origin_of(result: Result) -> Origin | None:
    trail = vars(result).get("_trail")
    return pickle.loads(trail.origin) if trail and trail.origin else None


def handed_on(request: Request) -> tuple[Request, Naming | None]:
    """The request with a problem in the place of its result, and the symbols of the SymPy model that it came from."""
    if (trail := vars(request.source).get("_trail")) is None:
        raise InputError("this result holds no equations to hand on; give the problem itself")
    result = request.source._plain
    source = result.handed_on(pickle.loads(trail.origin)) if trail.origin else trail.source
    request = request._replace(where=tuple(r for r in result.where if r in getattr(source, "assume", ())))
    if trail.naming is None:
        return request._replace(source=source, keys={**trail.keys, **request.keys}), None
    naming = trail.naming.for_next(source)
    keys = {**trail.keys, **{key: naming.plain(value, key) for key, value in request.keys.items()}}
    arguments = {name: naming.argument(value) for name, value in request.arguments.items()}
    return request._replace(source=source, keys=keys, arguments=arguments), naming
