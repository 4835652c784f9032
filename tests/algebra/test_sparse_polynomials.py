"""Sparse polynomials against FLINT's, and products that would not fit."""

import math
from random import Random

import pytest
import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from helmholtz.algebra import products, ring
from helmholtz.algebra.field import Field
from helmholtz.algebra.sparse_polynomials import NARROW, SparseContext
from helmholtz.errors import TooLarge

OPERATIONS = [
    lambda p, q: p + q,
    lambda p, q: 3 - p * q / 2 - q,
    lambda p, q: q**3,
    lambda p, q: (p * q + p) // q,
    lambda p, q: (p * q + p) % q,
    lambda p, q: p * q / q,
    lambda p, q: (p * q).gcd(q * q),
    lambda p, q: (p * q).term_content(),
    lambda p, q: p.derivative(1),
    lambda p, q: p.integral(2),
    lambda p, q: p.subs({0: 0, 1: -2}),
]


@pytest.mark.parametrize(("width", "terms"), [(3, 1), (4, 3), (5, 14), (2 * NARROW, 2 * NARROW)])
def test_they_agree_with_flint(width, terms):
    rng, sparse = Random(width), SparseContext(width)
    dense = fmpq_mpoly_ctx.get(tuple(f"g{i}" for i in reversed(range(width))), "lex")

    def drawn(count):
        gens = dense.gens()
        return sum(
            fmpq(rng.randint(1, 5), rng.choice((1, -3))) * math.prod(rng.choices(gens, k=3)) for _ in range(count)
        )

    for _ in range(2 if width > NARROW else 10):
        pair = drawn(terms), drawn(min(terms, 12))
        ours = [sparse.from_dict(p.to_dict()) for p in pair]
        for operation in OPERATIONS:
            found, expected = operation(*ours), operation(*pair)
            assert str(found) == str(expected)
            assert [(tuple(m), c) for m, c in found.terms()] == list(expected.terms())
            assert (found.total_degree(), found.is_constant()) == (expected.total_degree(), expected.is_constant())
            assert not expected or tuple(found.degrees()) == expected.degrees()


@pytest.mark.parametrize(("symbols", "generators"), [(0, 0), (10, 10)], ids=["from the start", "on the way"])
def test_a_sparse_field_differentiates_as_sympy_does(monkeypatch, symbols, generators):
    monkeypatch.setattr(ring, "MOST_SYMBOLS", symbols)
    monkeypatch.setattr(ring, "MOST_GENERATORS", generators)
    x, y, a = sp.symbols("x y a")
    f = sp.sin(x - y) ** 3 / (a + sp.cos(x)) + sp.exp(x - y) * sp.sqrt(x**2 + y**2) + sp.log(a * x + y)
    field = Field([x, y], [f])
    slope = field(f).diff(x)
    assert field.ring.is_sparse
    assert slope == field(f.diff(x))
    assert abs((slope.expr() - f.diff(x)).subs({x: 0.3, y: 0.7, a: 1.9})) < 1e-12


def test_a_product_that_would_not_fit_is_refused_before_it_is_formed():
    names = sp.symbols("x:60")
    field = Field(names)
    first, second = (field(sp.Add(*part)) ** 4 for part in (names[:30], names[30:]))
    for too_large in (lambda: first * second, lambda: first**4, lambda: field.dot([(first, second)] * 2)):
        with pytest.raises(TooLarge):
            too_large()


def test_the_estimate_sees_that_terms_combine():
    p = (1 + sum(fmpq_mpoly_ctx.get(("x", 4), "lex").gens())) ** 12
    assert 0.1 < products.estimated_terms(p, p) / math.comb(28, 4) < 20
