"""Definite and sparse members of a space of multipliers. Members and certificates are checked with plain SymPy."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import helmholtz
from helmholtz.algebra.field import Field
from helmholtz.algebra.signs import conditions_for_positive
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.physical.convex import ComplexSpectrum, positive_member
from helmholtz.inverse.physical.sparsest import sparsest_member
from helmholtz.inverse.question import Question
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import combine
from helmholtz.reading.problems import read_problem

a, b, c, t, x, y, z = sp.symbols("a b c t x y z")


def matrix(entries):
    return sp.Matrix([[entry.expr() for entry in row] for row in entries])


class Multipliers:
    def __init__(self, equations, degree=0, **keys):
        problem = read_problem(equations, **keys)
        posed, self.options = formulate(Question.of(problem)), problem.options
        system, self.space, self.multiplier = posed.system, posed.space, posed.multiplier
        self.pde = pde = posed.pde
        generators = map(system.field.generator, system.space.variables)
        self.basis = ansatz.solve(pde, trials.polynomials(pde, trials.unit_seeds(pde), generators, degree))

    def positive(self):
        return positive_member(self.pde, self.basis, self.space, self.options)

    def matrix(self, solution):
        return matrix(self.multiplier.at(solution))

    def check(self, certificate):
        members = [self.matrix(solution) for solution in self.basis]
        if isinstance(certificate, ComplexSpectrum):
            m = matrix(certificate.matrix)
            assert all((g * m).is_symmetric() for g in members)
            assert len(m.charpoly().real_roots()) < m.rows
            return
        ys = [matrix(y) for y in certificate.matrices]
        assert all(y.is_positive_semidefinite for y in ys) and not all(y.is_zero_matrix for y in ys)
        for g in members:
            assert sum((y * g.subs(point)).trace() for y, point in zip(ys, certificate.points)).expand() == 0


def oscillators(stiffness):
    q = sp.Matrix([x, y, z][: stiffness.rows])
    return [f"{name}'' = {force}" for name, force in zip(q, -stiffness * q)]


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(st.sampled_from([2, 3]).flatmap(lambda n: st.lists(st.integers(-4, 4), min_size=n * n, max_size=n * n)))
def test_a_constant_multiplier_is_definite_exactly_if_the_eigenvalues_are_real(entries):
    n = sp.sqrt(len(entries))
    stiffness = sp.Matrix(n, n, entries)
    space, roots = Multipliers(oscillators(stiffness)), stiffness.charpoly().real_roots()
    found = space.positive()
    if len(set(roots)) == n or len(roots) < n:
        assert found.exists is (len(roots) == n) and found.proved
    if found.exists:
        g = space.matrix(found.member)
        assert g.is_positive_definite and (g * stiffness).is_symmetric()
    elif found.exists is False:
        space.check(found.certificate)


@pytest.mark.parametrize("stiffness", [[[3, -4], [1, -1]], [[0, 1, 0], [0, 0, 1], [2, 0, 0]]], ids=["Jordan", "cubic"])
def test_a_span_that_only_touches_the_cone(stiffness):
    space = Multipliers(oscillators(sp.Matrix(stiffness)))
    found = space.positive()
    assert found.exists is False
    space.check(found.certificate)


def test_symbolic_constants_are_settled_by_assumptions_alone():
    real, rotating = ["x'' = -a*x + b*y", "y'' = c*x - y"], ["x'' = -a*x + b*y", "y'' = -c*x - a*y"]
    assert Multipliers(real, assume=["b > 0", "c > 0"]).positive().proved
    assert Multipliers(rotating, assume=["b > 0", "c > 0"]).positive().exists is False
    open_yes, open_no = Multipliers(real).positive(), Multipliers(rotating).positive()
    assert open_yes.exists and {f.expr() for f in open_yes.conditions} == {b, c}
    assert open_no.exists is None and open_no.conditions


def test_the_box_decides_for_a_multiplier_that_changes_sign():
    left = Multipliers("x'' = -x'/t", 1, box={"t": [-2, -1]})
    found = left.positive()
    assert left.matrix(found.member)[0] == -t and not found.proved
    across = Multipliers("x'' = -x'/t", 1, box={"t": [-2, 1]})
    found = across.positive()
    assert found.exists is False and found.box == {t: (-2, 1)}
    across.check(found.certificate)


def test_solve_positive():
    real = helmholtz.solve(["x'' = -5*x + y", "y'' = -x - y"], positive=True)
    assert real.hessians[0].is_positive_definite and real.positive.proved
    rotating = helmholtz.solve(["x'' = -x + 2*y", "y'' = -3*x - y"], positive=True)
    assert rotating.positive.exists is False and not rotating.lagrangians


@pytest.mark.parametrize(
    ("expr", "known", "proved"),
    [
        (a * b + a * x**2, [a, b], True),
        (a + 1, [a - 2], True),
        (-a / b, [a, -b], True),
        (a * b, [a * b], True),
        (a, [a * b], False),
        (a - 2, [a - 1], False),
        (a - b, [a, b], False),
        (a * b + x, [a, b], False),
        (sp.cos(x), [], False),
    ],
)
def test_proofs_of_positivity(expr, known, proved):
    field = Field([x], [expr, *known])
    assert (conditions_for_positive([field(expr)], list(map(field, known))) == []) == proved


def test_the_sparsest_member_is_found_in_a_scrambled_basis():
    space = Multipliers(["x'' = 0", "y'' = 0"], 2)
    field, count = space.space.field, len(space.basis)
    scrambled = [combine((field(min(i, j) + 1), s) for j, s in enumerate(space.basis)) for i in range(count)]
    member = sparsest_member(space.pde, scrambled)
    g = space.matrix(member)
    assert space.pde.is_solved_by(member) and g.det() != 0
    assert sum(len(sp.Add.make_args(entry)) for entry in g if entry) == 2


def test_a_singular_span_has_no_sparsest_member():
    space = Multipliers(["x'' = 0", "y'' = 0"])
    singular = [s for s in space.basis if space.matrix(s).det() == 0]
    assert sparsest_member(space.pde, singular[:1]) is None
