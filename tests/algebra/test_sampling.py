"""SymPy's expressions in floating point, against SymPy's own evaluation."""

import math

import pytest
import sympy as sp

from helmholtz.algebra.sampling import Sample

x = sp.Symbol("x")
PLAIN = "acot asec acsc acoth asech acsch airyai airyaiprime airybi airybiprime fresnels fresnelc Si Shi erfi"
BESSEL = [f(order, x) for f in (sp.besselj, sp.besseli, sp.bessely, sp.besselk) for order in (1, sp.Rational(1, 3))]


@pytest.mark.parametrize("f", [*(getattr(sp, name)(x) for name in PLAIN.split()), *BESSEL], ids=str)
def test_a_value_is_sympys_or_nan_where_that_is_not_real(f):
    for point in -2.5, -0.4, 0.4, 2.5:
        exact = complex(f.evalf(subs={x: point}))
        wanted = exact.real if abs(exact.imag) < 1e-12 else math.nan
        assert Sample(lambda _, point=point: point)(f) == pytest.approx(wanted, nan_ok=True)
