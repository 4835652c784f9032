"""Hamiltonians, against textbook forms and against the definition at a point."""

import pytest
import sympy as sp

from helmholtz.algebra.arbitrary import partial
from helmholtz.algebra.field import Field
from helmholtz.mechanics.legendre import legendre

x, u, v, w, p, q, r, m, c, a = sp.symbols("x u v w p q r m c a")
POINT = {x: 0.4, u: 0.3, v: 0.5, w: 0.2, m: 1.3, c: 1.7, a: 2.6}


def transform(lagrangian):
    names = {velocity: name for velocity, name in {u: p, v: q, w: r}.items() if lagrangian.has(velocity)}
    return legendre(Field([x, *names], [lagrangian])(lagrangian), names), names


@pytest.mark.parametrize(
    "lagrangian",
    [
        m * u**2 / 2 + x**2 * v**2 + u * v * sp.cos(x) + x * u - 1 / x,
        -m * c**2 * sp.sqrt(1 - u**2 / c**2) - x**2,
        -m * c**2 * sp.sqrt(1 - (u**2 + v**2 + w**2) / c**2) + x * v - x,
        sp.sqrt(1 + u**2) / x,
        u * sp.log(u) - x,
        sp.log(u + x),
        1 / (u + x**2),
        u**4 + v**2,
        (u**2 + v**2) ** 2,
        u**a - x,
        (u + x) ** sp.Rational(2, 3),
        sp.exp(u) * x,
        sp.cosh(u),
        u * sp.atan(u) - sp.log(1 + u**2) / 2,
        u * sp.atanh(u) + sp.log(1 - u**2) / 2,
    ],
    ids=str,
)
def test_the_hamiltonian_is_the_energy_and_gives_back_the_velocities(lagrangian):
    result, names = transform(lagrangian)
    point = POINT | {name: lagrangian.diff(velocity).subs(POINT) for velocity, name in names.items()}
    hamiltonian = result.hamiltonian.expr()
    assert not hamiltonian.has(*names)
    energy = sum(velocity * name for velocity, name in names.items()) - lagrangian
    assert float(hamiltonian.subs(point)) == pytest.approx(float(energy.subs(point)))
    for velocity, name in names.items():
        assert float(partial(hamiltonian, name).subs(point)) == pytest.approx(POINT[velocity])


def test_the_relativistic_hamiltonian_on_a_line_is_the_textbooks():
    hamiltonian = transform(-m * c**2 * sp.sqrt(1 - u**2 / c**2) - x)[0].hamiltonian
    assert hamiltonian == hamiltonian.field(c * sp.sqrt(m**2 * c**2 + p**2) + x)


def test_the_relativistic_hamiltonian_holds_for_both_directions():
    hamiltonian = transform(-sp.sqrt(1 - u**2 - v**2))[0].hamiltonian
    assert hamiltonian == hamiltonian.field(sp.sqrt(1 + p**2 + q**2))
    assert hamiltonian.field.anchor.allows(-u, -v, -p, -q, *(x.expr() for x in hamiltonian.field.signs))


@pytest.mark.parametrize("lagrangian", [(u + v) ** 2, sp.sqrt(u**2 + v**2), u**2 + sp.exp(u), u**6 + u**2], ids=str)
def test_without_an_inverse_only_the_momenta_are_given(lagrangian):
    result, _ = transform(lagrangian)
    assert result.hamiltonian is None and result.velocities is None
    assert result.momenta[p] == result.momenta[p].field(lagrangian.diff(u))
