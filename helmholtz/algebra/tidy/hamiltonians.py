"""The Hamiltonian of v.M v/2 + a.v - V in the shapes that textbooks give it."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from sympy import Add, Expr, Mul, Symbol

from helmholtz.algebra.apart import read_apart, summed
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, determinant, each, hessian
from helmholtz.algebra.tidy import brief, tidy
from helmholtz.algebra.tidy.lengths import long_form
from helmholtz.algebra.univariate import homogeneous_part


def in_momenta(mass: Array, shifts: Array, hamiltonian: Element, momenta: Sequence[Symbol]) -> Expr:
    """T(p - a) + V, as for a charge; or T(p) - p.M^-1 a + W where W is shorter than V, as in a rotating frame."""
    field = hamiltonian.field
    if not np.any(shifts) and not _is_coupled(mass):
        return long_form(hamiltonian, momenta)
    rest, linear, kinetic = (
        summed(field, (homogeneous_part(x, momenta, k) for x in hamiltonian.parts)) for k in range(3)
    )
    potential = rest - shifts @ hessian(kinetic, momenta) @ shifts / 2
    if potential.size <= rest.size:
        shifted = [p - tidy(a) for p, a in zip(momenta, shifts)]
        written = _kinetic(mass, kinetic, momenta, shifted) + long_form(potential)
    else:
        written = _kinetic(mass, kinetic, momenta, momenta) + long_form(linear, momenta) + long_form(rest)
    with field.tentatively():
        if read_apart(field, written) == hamiltonian:
            return written
    return long_form(hamiltonian, momenta)


def _is_coupled(mass: Array) -> bool:
    """Whether the inverse has a sum for a denominator, as that of an arm has. That of a top has none."""
    is_diagonal = np.count_nonzero(mass) == np.count_nonzero(mass.diagonal())
    if is_diagonal or all(x.symbols.isdisjoint(x.field.variables) for x in mass.flat):
        return False
    factors = determinant(mass).factors()[1]
    return any(len(f.numerator) > 1 and not f.symbols.isdisjoint(f.field.variables) for f, _ in factors)


def _kinetic(mass: Array, kinetic: Element, momenta: Sequence[Symbol], shown: Sequence[Expr]) -> Expr:
    """With coupled masses it is p.adj(M) p/(2 det M), in which the entries of M can be recognised."""
    if not _is_coupled(mass):
        number, form = long_form(kinetic, momenta).as_coeff_Mul()
        form = form.xreplace(dict(zip(momenta, shown)))
        return Mul(number, form, evaluate=False) if form.is_Add and number != 1 else number * form
    det, terms = determinant(mass), []
    adjugate = each(lambda x: x * det, hessian(kinetic, momenta))
    for a, b in combinations_with_replacement(range(len(mass)), 2):
        sign = -1 if all(c < 0 for c in adjugate[a, b].numerator.coeffs()) else 1
        terms.append(Mul(sign if a == b else 2 * sign, shown[a], shown[b], brief(adjugate[a, b] * sign)))
    number, below = brief(det).as_coeff_Mul()
    below = Add(*(number * term for term in below.args)) if below.is_Add else number * below
    return Add(*terms) / below / 2
