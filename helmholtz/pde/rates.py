"""The rates lambda of factors exp(lambda phi), as roots of a characteristic polynomial."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import cos_sin, exp, local_sign, power
from helmholtz.algebra.ring import Generator

LARGEST_HARMONIC = 6  # up to which sin(n x) is written with sin(x), which a later solution may need


class Rate(NamedTuple):
    """The roots centre ± sqrt(square); or the centre alone, if the square is zero."""

    centre: Element
    square: Element

    @property
    def polynomial(self) -> list[Element]:
        """Its coefficients, the constant first."""
        one = self.centre.field.one
        return [self.centre**2 - self.square, -2 * self.centre, one] if self.square else [-self.centre, one]

    def functions(self, phase: Element) -> list[Element]:
        """A real basis of the exp(lambda phase), for the sign that the square has at the field's real point."""
        growth = exp(self.centre * phase)
        if not self.square:
            return [growth]
        sign = local_sign(self.square)
        angle = power(self.square * sign, fmpq(1, 2)) * phase
        if sign > 0:
            return [growth * exp(angle), growth * exp(-angle)]
        if (multiple := abs(angle.numerator.leading_coefficient())).p <= LARGEST_HARMONIC:
            cos_sin(angle / int(multiple.p))
        return [growth * wave for wave in cos_sin(angle)]


def rates_of(polynomial: Element, z: Generator) -> Iterator[Rate]:
    """The roots of its factors that are linear or quadratic in z, or quadratic in z^2 with real roots."""
    zero = polynomial.field.zero
    for factor, _ in polynomial.factors()[1]:
        c = {k: value for (k,), value in factor.collect([z]).items()}
        if (degree := max(c)) == 1:
            yield Rate(-c.get(0, zero) / c[1], zero)
        elif degree == 2 or (degree == 4 and c.keys() <= {0, 2, 4}):
            centre = -c.get(degree // 2, zero) / (2 * c[degree])
            square = centre**2 - c[0] / c[degree]
            if degree == 2:
                yield Rate(centre, square)
            elif local_sign(square) > 0:
                yield from (Rate(zero, centre + power(square, fmpq(1, 2)) * sign) for sign in (1, -1))
