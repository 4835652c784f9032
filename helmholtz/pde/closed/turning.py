"""Two solutions that turn into each other, by an angle that no equation shows: cos(sinh(y)) and sin(sinh(y)).

Their connection dv = B v then keeps a matrix J with a constant square, which holds no such angle. In a frame (e, J e)
it is alpha + beta J, and so v = exp(alpha + beta J) e, after two quadratures.
"""

from collections.abc import Mapping

import numpy as np
from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import cos_sin, exp, local_sign, power
from helmholtz.algebra.matrices import Array, array, each, solve
from helmholtz.errors import Undecided
from helmholtz.pde.quadrature import potential
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, evaluate


class Turning:
    def __init__(self, connection: Mapping[Symbol, Array]) -> None:
        self.connection, self.field = connection, next(iter(connection.values()))[0, 0].field
        a, b, c = (Linear.of(self.field, Unknown(name, tuple(connection))) for name in "abc")
        self._general = array([[a, b], [c, -a]])

    def pde(self) -> LinearPDE:
        """For J."""
        j = self._general
        defects = (each(lambda f, x=x: f.diff(x), j) - m @ j + j @ m for x, m in self.connection.items())  # type: ignore[misc]
        return LinearPDE.of(self.field, tuple(self.connection), [e for defect in defects for e in defect.flat[:3]])

    def solutions(self, kept: Solution) -> list[Array]:
        field, j = self.field, evaluate(self._general, kept)
        frame, square = array([[field.one, j[0, 0]], [field.zero, j[1, 0]]]), (j @ j)[0, 0]
        if not (square and j[1, 0]):
            raise Undecided("the two solutions do not turn into each other")
        moves = {x: np.asarray(solve(frame, m[:, 0])) for x, m in self.connection.items()}
        alpha, beta = (potential({x: move[k] for x, move in moves.items()}, unevaluated=False) for k in (0, 1))
        rate: Element = power(square * (sign := local_sign(square)), fmpq(1, 2))
        if sign > 0:
            pairs = [(exp(rate * beta * k), exp(rate * beta * k) * k) for k in (1, -1)]
        else:
            cosine, sine = cos_sin(rate * beta)
            pairs = [(cosine, sine), (-sine, cosine)]
        return [frame @ array([first, second / rate]) * exp(alpha) for first, second in pairs]
