"""The functions that the languages bring with them, applied to terms and to arrays of them."""

from dataclasses import replace
from typing import Any

import numpy as np

from helmholtz.reading.programs import arrays, dtypes, linear, saturation
from helmholtz.reading.programs.arrays import array, count, filled
from helmholtz.reading.programs.dtypes import cast, dtype_of
from helmholtz.reading.programs.linear import Array
from helmholtz.reading.programs.names import CONVERSIONS, SCALAR
from helmholtz.reading.programs.sharing import copied
from helmholtz.reading.programs.syntax import JULIA, MATLAB, Fault, Language, Misfit, not_straight
from helmholtz.reading.programs.terms import ONE, ZERO, Term, Unread, Variable, function, of, typed, unread
from helmholtz.reading.programs.values import Class, Function, Library, Record

SILENT = {"print", "println", "disp", "display", "fprintf", "assert"}
_CHOICES = "max min maximum minimum fmax fmin where ifelse clip clamp select piecewise heaviside heav copysign"
_OTHER_ARRAYS = {"random", "cmath", "sparse", "matlib"}  # modules in which the same names mean something else
_PLACE_OF_DTYPE = dict.fromkeys(["array", "asarray", "astype", "identity", "zeros", "ones", "empty"], 1) | {"full": 2}


def is_known(name: str) -> bool:
    return name in SCALAR or name in SILENT or name in _CHOICES.split() or hasattr(Functions, f"_{name}")


class Functions:
    """Each method is the function of its name."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.converted: list[tuple[Array, Array]] = []  # each may be one array or two, by widths that are not followed
        self._has_widths = False

    def __call__(self, called: Library, arguments: list[Any], keywords: dict[str, Any], is_broadcast: bool) -> Any:
        name = called.name
        if name in SILENT:
            return None
        if (name, len(arguments)) in saturation.FORMULAS and not keywords and not unread(*arguments):
            return arrays.plain(saturation.saturated(called, arguments, self.language, is_broadcast), self.language)
        if name in _CHOICES.split():
            raise not_straight(name, "branch")
        if not is_known(name) or _OTHER_ARRAYS & set(called.path.split(".")) or called.path.count(".") > 2:
            raise Fault(f"the function {name} is not read")
        if called.path.startswith("copy."):
            return copied(arguments[0], is_deep=name == "deepcopy")
        dtype, place = keywords.get("dtype"), _PLACE_OF_DTYPE.get(name.removesuffix("_like"))
        if (
            self.language.is_python
            and place == len(arguments) - 1
            and isinstance(arguments[-1], Library | Variable | str)
        ):
            *arguments, dtype = arguments
        result = self.applied(called, arguments, {k: x for k, x in keywords.items() if k != "dtype"}, is_broadcast)
        result = copied(result) if called.path.startswith("jax") else result  # its arrays are no views
        if dtype is None or (dtypes.named(dtype) is float and not isinstance(result, np.ndarray)):
            return typed(result, float) if dtype is not None and isinstance(result, Term) else result
        self._has_widths |= dtypes.has_other_width(dtype)
        new = cast(array(result), dtypes.named(dtype))
        if self._has_widths and any(isinstance(x, np.ndarray) and np.may_share_memory(x, new) for x in arguments):
            self.converted.append((new, new := new.copy()))
        return arrays.plain(new, self.language)

    def applied(self, called: Library, arguments: list[Any], keywords: dict[str, Any], is_broadcast: bool) -> Any:
        name = called.name
        if name not in ("partial", "struct", "Dict", "odeset", "linspace") and (lost := unread(*arguments)):
            return lost[0]
        if name in SCALAR and not keywords:
            return self.by_entry(name, arguments, is_broadcast)
        if is_broadcast or name in SCALAR or called.path.startswith("sympy"):
            raise Fault(f"this use of {name} is not read")
        try:
            return arrays.plain(getattr(self, f"_{name}")(*arguments, **keywords), self.language)
        except TypeError:
            raise Fault(f"{name} is not read with these arguments") from None

    def by_entry(self, name: str, arguments: list[Any], is_broadcast: bool) -> Any:
        operands, apply = list(map(array, arguments)), SCALAR[name]
        if self.language is JULIA and not is_broadcast and any(x.ndim for x in operands):
            raise Fault(f"{name} of an array is a function of a matrix; entry by entry it is {name}.(...)")
        if self.language.is_python and name in CONVERSIONS and len(operands) == 1:  # the same array, if it will do
            return arrays.plain(operands[0] if name == "real" else cast(operands[0], float), self.language)
        if name == "log" and len(operands) == 2:  # Julia has the base first
            operands = operands[:: -1 if self.language is JULIA else 1]
            apply = lambda x, base: function("log", x) / function("log", base)  # noqa: E731
        elif name == "atan" and len(operands) == 2:
            apply = SCALAR["atan2"]
        return arrays.plain(np.frompyfunc(apply, len(operands), 1)(*operands), self.language)

    def shape(self, sizes: tuple[Any, ...]) -> list[int]:
        listed = [
            count(k)
            for size in sizes
            if not isinstance(size, Variable | Library) or not _is_type(size)
            for k in array(size).flat
        ]
        return listed * 2 if self.language is MATLAB and len(listed) == 1 else listed

    def vector(self, value: Any) -> Array:
        found = self.known(value)
        if found.size not in found.shape and found.ndim:
            raise Fault("a vector is wanted here, and this is a matrix")
        return found.ravel()

    def known(self, value: Any) -> Array:
        if isinstance(value, Variable) and not value.is_scalar:
            raise Fault(f"the program does not give the entries of {value.alias or value.name}")
        return array(value)

    def _array(self, value: Any) -> Any:
        return copied(value if isinstance(value, Variable | Record) else array(value))

    def _asarray(self, value: Any) -> Any:
        return value if isinstance(value, Variable) else array(value)

    _copy = _collect = _tensor = _astype = _array

    def _deepcopy(self, value: Any) -> Any:
        return copied(value, is_deep=True)

    def _SVector(self, *entries: Any) -> Array:
        return array(entries).ravel()

    def _zeros(self, *sizes: Any) -> Array:
        return filled(self.shape(sizes), ZERO)

    def _ones(self, *sizes: Any) -> Array:
        return filled(self.shape(sizes), ONE)

    def _empty(self, *sizes: Any) -> Array:
        return filled(self.shape(sizes), unset())

    def _full(self, sizes: Any, value: Any) -> Array:
        return filled(self.shape((sizes,)), self.known(value).item())

    def _full_like(self, model: Any, value: Any) -> Array:
        return cast(filled(self.known(model).shape, self.known(value).item()), dtype_of(self.known(model)))

    def _zeros_like(self, model: Any) -> Array:
        return self._full_like(model, ZERO)

    def _ones_like(self, model: Any) -> Array:
        return self._full_like(model, ONE)

    def _empty_like(self, model: Any) -> Array:
        return self._full_like(model, unset())

    _zero, _similar = _zeros_like, _empty_like

    def _eye(self, n: Any) -> Array:
        return linear.identity(len(filled([count(n)] * 2, ZERO)))

    _identity = _eye

    def _diag(self, value: Any) -> Array:
        matrix = self.known(value)
        if matrix.ndim == 2 and (self.language is not MATLAB or 1 not in matrix.shape):
            if self.language.is_python:  # a view
                return np.einsum("ii->i", matrix[: len(matrix.T), : len(matrix)])
            return matrix.diagonal().copy().reshape((-1, 1) if self.language is MATLAB else -1)
        return cast(self._eye(of(matrix.size)), dtype_of(matrix)) * matrix.ravel()

    _Diagonal = _diagm = _diagonal = lambda self, value: self._diag(self.vector(value))

    def _len(self, value: Any) -> Term:
        if isinstance(value, list) and unread(*value):
            return unread(*value)[0]
        return of(len(value if isinstance(value, list | tuple) else self.known(value)))

    def _numel(self, value: Any) -> Term:
        return of(self.known(value).size)

    def _length(self, value: Any) -> Term:
        return of(max(self.known(value).shape, default=1)) if self.language is MATLAB else self._numel(value)

    def _shape(self, value: Any) -> tuple[Term, ...]:
        return tuple(
            map(of, np.atleast_2d(self.known(value)).shape if self.language is MATLAB else self.known(value).shape)
        )

    def _size(self, value: Any, axis: Any = None) -> Any:
        if axis is not None:
            return self._shape(value)[count(axis) - self.language.first]
        return self._numel(value) if self.language.is_python else array(self._shape(value))

    def _round(self, value: Any) -> Term:
        return of(count(value))

    def _int(self, value: Any) -> Term:
        if not dtypes.is_whole(value) and count(value):
            raise Fault("in floats this falls just short of a whole number, and int() cuts it down; use round()")
        return self._round(value)

    _Int = _round

    def _div(self, a: Any, b: Any) -> Any:
        return arrays.operate("//", a, b, self.language)

    def _concatenate(self, parts: Any, axis: Any = ZERO) -> Array:
        return np.concatenate(list(map(self.known, parts)), None if axis is None else count(axis))

    def _hstack(self, parts: Any) -> Array:
        return np.hstack(list(map(array, parts)))

    def _vstack(self, parts: Any) -> Array:
        return np.vstack(list(map(array, parts)))

    def _stack(self, parts: Any) -> Array:
        return array(parts)

    def _append(self, a: Any, b: Any) -> Array:
        return np.append(array(a), array(b))

    def _block(self, rows: Any) -> Array:
        return np.block([[array(x) for x in row] for row in rows])

    def _split(self, value: Any, parts: Any) -> list[Array]:
        return np.split(self.known(value), count(parts))

    def _vcat(self, *parts: Any) -> Any:
        return arrays.joined([[x] for x in parts], self.language)

    _vertcat = _vcat

    def _reshape(self, value: Any, *sizes: Any) -> Array:
        shape = [
            -1 if not array(size).size else count(k) for size in sizes for k in array(size).ravel().tolist() or [ONE]
        ]
        return self.known(value).reshape(shape, order="F" if self.language.order == "F" else "C")

    def _ravel(self, value: Any) -> Array:
        return self.known(value).ravel("F" if self.language.order == "F" else "C")

    _vec = _ravel

    def _flatten(self, value: Any) -> Array:
        return self._ravel(value).copy()

    def _squeeze(self, value: Any) -> Array:
        return self.known(value) if self.language is MATLAB and array(value).ndim < 3 else self.known(value).squeeze()

    def _roll(self, value: Any, places: Any) -> Array:
        return np.roll(self.vector(value), count(places)).reshape(array(value).shape)

    _circshift = _roll

    def _diff(self, value: Any) -> Array:
        if (entries := self.vector(value)).size < 2:
            raise Misfit("differences need two entries")
        return np.diff(entries).reshape([max(n - 1, 1) for n in array(value).shape])

    def _outer(self, a: Any, b: Any) -> Array:
        return linear.times(self.vector(a)[:, None], self.vector(b)[None, :])

    def _horzcat(self, *parts: Any) -> Any:
        return arrays.joined([parts], self.language)

    _hcat = _horzcat

    def _transpose(self, value: Any) -> Any:
        found = array(value)
        return found[None, :] if self.language is JULIA and found.ndim == 1 else found.T

    def _sum(self, value: Any) -> Term:
        if self.language.is_python and self.known(value).ndim > 1:
            raise Fault("the sum of a matrix is not read")
        return sum(self.vector(value), of(0))

    def _dot(self, a: Any, b: Any) -> Any:
        if self.language.is_python:
            return self._matmul(a, b)
        return linear.times(self.vector(a), self.vector(b))

    def _matmul(self, a: Any, b: Any) -> Any:
        return arrays.operate("*", self.known(a), self.known(b), self.language)

    def _norm(self, value: Any, order: Any = None) -> Term:
        if order is not None and count(order) != 2:
            raise Fault("only the Euclidean norm is read")
        return function("sqrt", sum((x**2 for x in self.vector(value)), ZERO))

    def _cross(self, a: Any, b: Any) -> Array:
        u, v = self.vector(a), self.vector(b)
        if len(u) != 3 or len(v) != 3:
            raise Misfit("a cross product needs two vectors of three entries")
        shape = (1, 3) if self.language is MATLAB and 1 in (len(a), len(b)) else array(a).shape
        return (np.roll(u, -1) * np.roll(v, -2) - np.roll(u, -2) * np.roll(v, -1)).reshape(shape)

    def _solve(self, matrix: Any, right: Any) -> Array:
        return linear.solve(self.known(matrix), self.known(right))

    _linsolve = _mldivide = _solve

    def _inv(self, matrix: Any) -> Any:
        found = self.known(matrix)
        return linear.inverse(found) if found.ndim else 1 / found.item()

    def _det(self, matrix: Any) -> Term:
        return linear.Square(self.known(matrix)).determinant()

    def _sincos(self, x: Any) -> tuple[Term, Term]:
        return function("sin", x), function("cos", x)

    def _list(self, value: Any = ()) -> list[Any]:
        return arrays.items(value, self.language)

    def _tolist(self, value: Any) -> Any:
        return array(value).tolist()

    def _tuple(self, value: Any) -> tuple[Any, ...]:
        return tuple(self._list(value))

    def _deal(self, *values: Any) -> tuple[Any, ...]:
        return values

    def _linspace(self, start: Any, *_: Any, **__: Any) -> Unread:
        """Only its start is of use, as that of the time."""
        grid = Unread(Fault("a grid of numbers is not read"))
        grid.value = start
        return grid

    def _dict(self, other: Any = None, /, **fields: Any) -> Record:
        if other is not None and not isinstance(other, Record):
            raise Fault("the keys of this dictionary are not known")
        return Record(fields) if other is None else replace(other, fields=other.fields | fields)

    _SimpleNamespace = _ComponentArray = _ComponentVector = _dict

    def _struct(self, *pairs: Any) -> Record:
        if not all(isinstance(key, str) for key in pairs[::2]):
            raise Fault("a name is wanted before each value")
        return Record(dict(zip(pairs[::2], pairs[1::2])))

    _odeset = _struct

    def _Dict(self, *pairs: Any) -> Record:
        return self._struct(*(x for pair in pairs for x in self._tuple(pair)))

    def _namedtuple(self, name: str, fields: Any) -> Class:
        return Class(name, fields.replace(",", " ").split() if isinstance(fields, str) else list(fields), {}, True)

    def _partial(self, called: Any, /, *bound: Any, **keywords: Any) -> Function:
        if not isinstance(called, Function):
            raise Fault("partial is read of the program's own functions only")
        return replace(called, bound=(*called.bound, *bound), keywords=called.keywords | keywords)

    def _der(self, value: Any) -> Any:
        if self.language is MATLAB or self.language.is_python:
            raise Fault("the function der is not read")
        return np.frompyfunc(lambda x: x if unread(x) else Term("derivative", [x]), 1, 1)(array(value))

    def _Differential(self, time: Any) -> Library:
        if not isinstance(time, Variable):
            raise Fault("a derivative is taken by the time")
        time.role, time.is_scalar = "time", True
        return Library("der")


def unset() -> Unread:
    return Unread(Misfit("an entry of the result is never set"))


def _is_type(value: Variable | Library) -> bool:
    return value.name.lower().startswith(("float", "double"))
