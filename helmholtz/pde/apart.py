"""An equation whose terms are too long for one denominator."""

from helmholtz.algebra.pieces import Pieces, aligned
from helmholtz.pde.system import Linear


def apart(equation: Linear) -> list[Linear]:
    """If a coefficient is a `LongSum`, one equation for each denominator: enough for it, but not always needed."""
    if all(len(c.parts) == 1 for c in equation.terms.values()):
        return [equation]
    jets, vectors = list(equation.terms), aligned(list(map(Pieces.of, equation.terms.values())))
    return [Linear(equation.field, {jets[k]: c for k, c in vector.items()}) for vector in vectors]
