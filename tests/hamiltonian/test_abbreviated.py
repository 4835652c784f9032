"""Long chains of constraints: the formulas with abbreviations, against those in full and a numerical cyclic sum."""

from itertools import combinations

import numpy as np
import pytest
import sympy as sp
from brackets_reference import answer, vanishes

from helmholtz import InputError
from helmholtz.questions import jacobiator

AFFINE = {
    "lagrangian": "(x'^2 + (1 + x^2)*y'^2 + z'^2 + s'^2 + w1'^2)/2 + x'*z'*y/3 + y*s' - k*cos(x)",
    "constraints": ["z' = (y + x*s + 1)*x' + s*y' + t", "w1' = (x + y + z)*z' + s'"],
    "dependent": ["z'", "w1'"],
}


def snake(n, hitch="h"):
    """Sleighs in a row, each hitched behind the blade of the one before."""
    vx, vy, energies, constraints = "x'", "y'", [], []
    for i in range(n):
        energies.append(f"m*(({vx})^2 + ({vy})^2)/2 + J*a{i}'^2/2")
        constraints.append(f"({vy})*cos(a{i}) = ({vx})*sin(a{i})")
        vx += f" + {hitch}*sin(a{i})*a{i}' + d*sin(a{i + 1})*a{i + 1}'"
        vy += f" - {hitch}*cos(a{i})*a{i}' - d*cos(a{i + 1})*a{i + 1}'"
    return {"lagrangian": " + ".join(energies), "constraints": constraints}


@pytest.fixture
def abbreviated(monkeypatch):
    def ask(**keys):
        with monkeypatch.context() as patch:
            patch.setattr(jacobiator, "LONGEST", 0)
            return answer("jacobiator", **keys)

    return ask


def test_three_momenta_with_a_drift_and_a_magnetic_term(abbreviated):
    short = abbreviated(**AFFINE)
    assert short.abbreviations and "w1" not in short.abbreviations and short.poisson is False
    z, names = short.variables, [*short.variables, *sp.symbols("t k")]
    steps = [(sp.Symbol(name), value) for name, value in short.abbreviations.items()]
    triples = list(combinations(range(len(z)), 3))
    tables = [short.bracket.matrix.tolist(), [short.jacobiator[z[i], z[j], z[k]] for i, j, k in triples]]
    values = sp.lambdify(names, tables, cse=lambda tables: (steps, tables))
    point = np.random.default_rng(0).uniform(0.2, 0.9, len(names))
    bracket, listed = values(*point)
    slopes = np.imag([values(*point + 1e-20j * step)[0] for step in np.eye(len(names))[: len(z)]]) / 1e-20
    nested = np.tensordot(bracket, slopes, 1)
    assert np.allclose(listed, [nested[i, j, k] + nested[j, k, i] + nested[k, i, j] for i, j, k in triples])


@pytest.mark.parametrize(
    "keys",
    [
        snake(2) | {"dependent": ["y'", "a1'"]},
        AFFINE | {"constraints": ["z' = (y + x + 1)*x' + t", "w1' = s' + x*y'"]},
    ],
)
def test_it_is_the_bracket_that_is_written_in_full(abbreviated, monkeypatch, keys):
    monkeypatch.setattr(jacobiator, "_may_be_abbreviated", lambda _: jacobiator.LONGEST == 0)
    short, full = abbreviated(**keys), answer("jacobiator", **keys)
    assert short.variables == full.variables and set(short.jacobiator) == set(full.jacobiator)
    assert vanishes(short.written_out(short.hamiltonian) - full.hamiltonian)
    for ours, theirs in (short.bracket, full.bracket), (short.momenta, full.momenta):
        assert vanishes(*(short.written_out(ours[key]) - value for key, value in theirs.items()))


def test_a_long_snake_with_its_reduction():
    result = answer("jacobiator", **snake(5), symmetry="x, y")
    assert result.poisson is result.reduced.poisson is False and len(str(result)) < 30_000
    with pytest.raises(InputError, match="no variable of this bracket"):  # a name must not pass for a constant
        result.bracket(result.hamiltonian, sp.Symbol("x"))


def test_a_hidden_zero_comes_with_its_probability_of_error(abbreviated):
    constraints = ["z' = (2*x + y + 1)*x' + (x + 3*y^2 + 2)*y'", "s' = (1 + z + z^2)*z'"]
    result = abbreviated(lagrangian="x'^2 + y'^2 + z'^2 + s'^2", constraints=constraints, dependent=["z'", "s'"])
    assert result.poisson and any("probability of error" in str(x) for x in result.assumptions)


def test_a_false_symmetry_is_refused(abbreviated):
    with pytest.raises(InputError, match="depends on a0"):
        abbreviated(**snake(2), symmetry="a0")
