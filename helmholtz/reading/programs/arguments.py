"""An argument of a traced function that nothing gives. Its use shows if it is a number, vector, record or input."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NoReturn

import numpy as np

from helmholtz.mechanics.conventions import INPUT
from helmholtz.reading import limits
from helmholtz.reading.programs.syntax import Fault
from helmholtz.reading.programs.terms import Term, Variable
from helmholtz.reading.programs.values import part

_CALLED = None  # the key of u(t) among the parts of u


class _Shapeless(Term):
    """A multiple of such an argument, or a sum with it, as u/m - g. Its shape is not known either."""

    of: "Open"

    def __add__(self, other: Any) -> Term:
        return self._marked(super().__add__(other))

    def __radd__(self, other: Any) -> Term:
        return self._marked(super().__radd__(other))

    def __sub__(self, other: Any) -> Term:
        return self._marked(super().__sub__(other))

    def __rsub__(self, other: Any) -> Term:
        return self._marked(super().__rsub__(other))

    def __mul__(self, other: Any) -> Term:
        return self._marked(super().__mul__(other))

    def __rmul__(self, other: Any) -> Term:
        return self._marked(super().__rmul__(other))

    def __truediv__(self, other: Any) -> Term:
        return self._marked(super().__truediv__(other))

    def _marked(self, term: Term) -> Term:
        if type(term) is not Term or term.kind not in ("sum", "product") or not _is_input(self.of):
            return term
        marked = _Shapeless(term.kind, term.args)
        marked.of = self.of
        return marked

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **keywords: Any) -> Any:
        """NumPy would add one number to every entry, and so turn the torques of all joints into one."""
        if ufunc is np.matmul:
            if (vector := inputs_after(*operands)) is None:
                raise _of_unknown_shape(self.of, "may be a vector or a matrix")
            return operands[0] @ vector
        if ufunc in (np.add, np.subtract) and any(np.size(x) > 1 for x in operands if not isinstance(x, Term)):
            raise _of_unknown_shape(self.of, "is added to an array, and may be one number or a vector")
        plain = (np.array(x, dtype=object) if isinstance(x, _Shapeless) else x for x in operands)
        return getattr(ufunc, method)(*plain, **keywords)


class Open(Variable, _Shapeless):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.of = self

    def __getitem__(self, key: object) -> Variable:
        if isinstance(key, str):
            return part(self, key, key)
        if not isinstance(key, Integral) or not 0 <= int(key) < limits.DIMENSION:
            self.__iter__()
        return part(self, (int(key),), f"{self.name}_{key}")

    def get(self, key: str, default: object = None) -> Variable:
        return self[key]

    def __call__(self, *arguments: object) -> Variable:
        if [getattr(x, "role", "") for x in arguments] != ["time"]:
            raise Fault(f"{self.name} is called with more than the time; give that function in `args`")
        return self.parts.setdefault(_CALLED, Variable(self.name, "input"))

    def __iter__(self) -> NoReturn:
        raise _of_unknown_shape(self, "is a vector of unknown length")


def _of_unknown_shape(x: Variable, cause: str) -> Fault:
    symbols = f'np.array(sympy.symbols("{x.name}:2"))'
    return Fault(f"{x.name} {cause}; give it in `args` as {symbols}, or list it in `parameters` if it is one number")


def _is_input(x: Variable) -> bool:
    return INPUT.fullmatch(x.name) is not None


def inputs_after(matrix: object, x: object) -> Any:
    """The entries of the u of B @ u. None for other names, since the K of B @ K @ x is no vector."""
    if not (isinstance(matrix, np.ndarray) and matrix.ndim and isinstance(x, Variable) and not x.is_scalar):
        return None
    if not (x.is_given and x.name.islower() and _is_input(x)):
        return None
    return np.array([part(x, (k,), f"{x.name}_{k}") for k in range(matrix.shape[-1])])


def leaves(x: Variable) -> list[Variable]:
    return list(x.parts.values()) or [x]


def in_numbers(x: Variable, values: Mapping[Variable, float]) -> Any:
    """What the function itself is given in its place."""
    found: dict[Any, float] = {key: values[entry] for key, entry in x.parts.items()}
    if not found:
        return values[x]
    if _CALLED in found:
        return lambda _: found[_CALLED]
    if any(isinstance(key, str) for key in found):
        return found
    return np.array([found.get((k,), 0.0) for k in range(max(found)[0] + 1)])
