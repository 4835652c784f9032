"""An argument of a traced function that nothing gives. Its use shows if it is a number, vector, record or input."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NoReturn

import numpy as np

from helmholtz.mechanics.conventions import INPUT
from helmholtz.reading import limits
from helmholtz.reading.programs.syntax import Fault
from helmholtz.reading.programs.terms import Variable
from helmholtz.reading.programs.values import part

_CALLED = None  # the key of u(t) among the parts of u


class Open(Variable):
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
        raise Fault(f"{self.name} is a vector of unknown length; {self._advice}")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **keywords: Any) -> Any:
        """NumPy would add one number to every entry, and so turn the torques of all joints into one."""
        if ufunc is np.matmul:
            if (vector := inputs_after(*operands)) is None:
                raise Fault(f"{self.name} may be a vector or a matrix; {self._advice}")
            return operands[0] @ vector
        if ufunc in (np.add, np.subtract) and any(np.size(x) > 1 for x in operands if not isinstance(x, Open)):
            raise Fault(f"{self.name} is added to an array, and may be one number or a vector; {self._advice}")
        plain = (np.array(x, dtype=object) if isinstance(x, Open) else x for x in operands)
        return getattr(ufunc, method)(*plain, **keywords)

    @property
    def _advice(self) -> str:
        return f'give args=(np.array(sympy.symbols("{self.name}:2")),), or list it in `parameters` if it is one number'


def inputs_after(matrix: object, x: object) -> Any:
    """The entries of the u of B @ u. None for other names, since the K of B @ K @ x is no vector."""
    if not (isinstance(matrix, np.ndarray) and matrix.ndim and isinstance(x, Variable) and not x.is_scalar):
        return None
    if not (x.is_given and x.name.islower() and INPUT.fullmatch(x.name)):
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
