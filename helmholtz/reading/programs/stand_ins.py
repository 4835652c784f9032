"""A copy of a Python function that sees other modules: ones whose sin and zeros take terms. The user's stay as is."""

import builtins
import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from helmholtz.reading.programs import library, terms
from helmholtz.reading.programs.arguments import Open
from helmholtz.reading.programs.names import SCALAR
from helmholtz.reading.programs.syntax import PYTHON, not_straight
from helmholtz.reading.programs.terms import Term
from helmholtz.reading.programs.values import Library

_MODULES = ("math", "numpy", "scipy", "jax")
_MAKERS = {"zeros", "empty", "ones", "eye", "identity", "full", "zeros_like", "empty_like", "ones_like"}
_CONVERTERS = {"array", "asarray", "asanyarray"}
_OF_ARRAYS = {"solve", "inv", "det", "norm", "cross", "dot", "matmul"}
_STEPS = {"max", "min", "maximum", "minimum", "where", "clip", "heaviside", "copysign"}
_FUNCTIONS = library.Functions(PYTHON)


class StandIns:
    def __init__(self) -> None:
        self._made: dict[int, tuple[Any, Any]] = {}  # the original is kept, so that its id stays its own

    def __call__(self, value: Any) -> Any:
        if id(value) not in self._made:
            self._made[id(value)] = value, self._stand_in(value)
        return self._made[id(value)][1]

    def _stand_in(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType):
            return _Seen(value, self) if value.__name__.partition(".")[0] in _MODULES else value
        if isinstance(value, type | Term) or not callable(value):
            return value
        package = str(getattr(value, "__module__", None) or type(value).__module__).partition(".")[0]
        if package in _MODULES:
            return _on_terms(value)
        if isinstance(value, functools.partial):
            return functools.partial(self(value.func), *map(self, value.args), **value.keywords)
        if isinstance(value, types.MethodType):
            return types.MethodType(self(value.__func__), _Seen(value.__self__, self))
        if isinstance(value, types.FunctionType):
            return self._copied(value)
        if hasattr(value, "py_func"):  # Numba's
            return self(value.py_func)
        return self(value.__call__) if isinstance(value.__call__, types.MethodType) else value

    def _copied(self, function: types.FunctionType) -> types.FunctionType:
        names = dict(function.__globals__, __builtins__={**vars(builtins), "__import__": self._import, "float": _Float})
        cells = tuple(types.CellType() for _ in function.__closure__ or ())
        copy = types.FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        self._made[id(function)] = function, copy  # it may call itself
        names |= {name: self(names[name]) for name in _names(function.__code__) & names.keys()}
        for cell, original in zip(cells, function.__closure__ or ()):
            cell.cell_contents = self(original.cell_contents)
        return copy

    def _import(self, *arguments: Any, **keywords: Any) -> Any:
        return self(builtins.__import__(*arguments, **keywords))


class _Seen:
    """An object whose attributes are stand-ins. What is set on it stays here, so that no term gets into the user's."""

    def __init__(self, original: Any, stand_ins: StandIns) -> None:
        self.__original, self.__stand_ins = original, stand_ins

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.__original, name)
        if isinstance(value, types.MethodType) and value.__self__ is self.__original:
            return types.MethodType(self.__stand_ins(value.__func__), self)
        return self.__stand_ins(value)


class _Float(float):
    def __new__(cls, value: Any = 0.0) -> Any:
        return value if isinstance(value, Term) else float(value)


def _names(code: types.CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, types.CodeType)))


def _on_terms(function: Any) -> Callable[..., Any]:
    name = getattr(function, "__name__", "")
    if name not in {*_MAKERS, *_CONVERTERS, *_OF_ARRAYS, *_STEPS, *SCALAR}:
        return function

    def stand_in(*arguments: Any, **keywords: Any) -> Any:
        if name in _MAKERS:
            made = getattr(np, name)(*arguments, **{key: x for key, x in keywords.items() if key != "dtype"})
            return (np.zeros(made.shape) if name.startswith("empty") else made).astype(object)
        if not any(map(_holds_terms, arguments)):
            plain = [x.astype(float) if isinstance(x, np.ndarray) and x.dtype == object else x for x in arguments]
            result = function(*plain, **{key: float if x is _Float else x for key, x in keywords.items()})
            return np.array(result, dtype=object) if name in _CONVERTERS and result.dtype.kind == "f" else result
        if name in _CONVERTERS:
            return np.array(arguments[0], dtype=object)
        if name in ("dot", "matmul") and np.ndim(arguments[0]) == 2 and isinstance(arguments[1], Open):
            return np.asarray(arguments[0]) @ arguments[1]
        if name in _STEPS:
            raise not_straight(name, "branch")
        as_terms = np.frompyfunc(terms.of, 1, 1)
        return _FUNCTIONS(Library(name), [as_terms(np.array(x, dtype=object)) for x in arguments], keywords, False)

    return stand_in


def _holds_terms(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype == object and any(isinstance(x, Term) for x in value.flat)
    return any(map(_holds_terms, value)) if isinstance(value, list | tuple) else isinstance(value, Term)
