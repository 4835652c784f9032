"""Products of sines and cosines as sums, which brings back cos(a - b), sin(2*a) and sin(omega*t + phi)."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_poly

from helmholtz.algebra.element import Element
from helmholtz.algebra.tidy.atoms import Atoms
from helmholtz.algebra.tidy.plans import Piece, Plan
from helmholtz.algebra.tidy.polynomials import over

MOST_PRODUCTS = 4000
Wave = tuple[type, tuple[int, ...]]  # sin or cos, and the multiple of each basic angle
Series = dict[Wave, fmpq_mpoly]


def fourier_series(x: Element, atoms: Atoms) -> Iterator[Plan]:
    """The series itself, and the series with cos(2*a) written by sin(a)**2 or by cos(a)**2."""
    sines = list(dict.fromkeys(g.sine for g in x.generators if g.kind in ("sin", "cos")))
    if not sines or len(x.numerator) < 2:
        return
    groups = x.field.ring.collect(x.numerator, [g for sine in sines for g in (sine, sine.cosine)])
    if max(map(sum, groups)) < 2 or sum(math.prod(k + 1 for k in key) for key in groups) > MOST_PRODUCTS:
        return
    series = _series(groups)
    if sum(map(len, series.values())) > len(x.numerator):
        return

    def piece(function: type, multiples: tuple[int, ...], power: int, poly: fmpq_mpoly) -> Piece:
        angle = x.field.sum(sine.arguments[0] * k for sine, k in zip(sines, multiples))
        factors = [(over(x, poly), 1)]
        return Piece(factors, atoms.wave(function, angle).raised(power)) if angle else Piece(factors)

    yield [piece(*wave, 1, poly) for wave, poly in series.items()]
    constant = sp.cos, (0,) * len(sines)
    doubled = {m: poly for (f, m), poly in series.items() if f is sp.cos and any(m) and not any(k % 2 for k in m)}
    if len(sines) > 1 and doubled and constant in series:
        others = [piece(f, m, 1, poly) for (f, m), poly in series.items() if f is sp.sin or any(k % 2 for k in m)]
        for function, sign in ((sp.sin, -1), (sp.cos, 1)):
            squares = [piece(function, tuple(k // 2 for k in m), 2, 2 * sign * poly) for m, poly in doubled.items()]
            yield [*others, *squares, piece(*constant, 1, series[constant] - sign * sum(doubled.values()))]


def _series(groups: dict[tuple[int, ...], fmpq_mpoly]) -> Series:
    series: Series = {}
    for key, poly in groups.items():
        for wave, c in _waves(key):
            series[wave] = series[wave] + poly * c if wave in series else poly * c
    return {wave: poly for wave, poly in series.items() if not poly.is_zero()}


@cache
def _waves(exponents: tuple[int, ...]) -> list[tuple[Wave, fmpq]]:
    """sin(a)**p * cos(a)**q * sin(b)**r * ..., by sin = (z - 1/z)/(2i) and cos = (z + 1/z)/2."""
    by_angle = []
    for p, q in zip(exponents[::2], exponents[1::2]):
        poly = fmpq_poly([-1, 1], 2) ** p * fmpq_poly([1, 1], 2) ** q
        by_angle.append([(2 * k - p - q, c) for k, c in enumerate(poly.coeffs()) if c])
    half, odd = divmod(sum(exponents[::2]), 2)
    waves = []
    for choice in product(*by_angle):
        multiples, weights = zip(*choice)
        if (first := next((k for k in multiples if k), 0)) >= 0:
            waves.append(
                ((sp.sin if odd else sp.cos, multiples), math.prod(weights) * (-1) ** half * (2 if first else 1))
            )
    return waves
