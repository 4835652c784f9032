"""A system that is Hamiltonian by construction is found to be so, whatever its kinetic energy."""

import sympy as sp

import helmholtz
from helmholtz import expression

x, y, t, u, v, px, py = sp.symbols("x y t x_dot y_dot px py")


def test_a_typed_hamiltonian_stays_in_its_momenta():
    answer = helmholtz.hamiltonize("H = sqrt(1 + px^2 + py^2) + x^2*y")
    assert answer.canonical_pairs == ((x, px), (y, py)) and not answer.where
    assert sp.simplify(answer.structure.hamiltonian - sp.sqrt(1 + px**2 + py**2) - x**2 * y) == 0
    assert r"\mathrm{px}" not in answer.latex() and "p_{x}" in answer.latex()


def test_a_lagrangian_that_is_not_quadratic_has_the_canonical_bracket():
    structure = helmholtz.hamiltonize("L = x'^4/4 + x'*y' - x^2*y").structure
    assert sp.expand(structure.hamiltonian) == 3 * u**4 / 4 + u * v + x**2 * y
    z = (x, y, u**3 + v, u)
    brackets = sp.Matrix(4, 4, lambda a, b: sp.expand(structure.bracket(z[a], z[b])))
    assert brackets == sp.Matrix([[0, 0, 1, 0], [0, 0, 0, 1], [-1, 0, 0, 0], [0, -1, 0, 0]])


def test_a_potential_may_hold_the_time():
    assert helmholtz.hamiltonize("L = x'^2/2 - t*x^3").structure.hamiltonian == u**2 / 2 + t * x**3


def test_and_so_may_the_mass_in_a_typed_hamiltonian():
    answer = helmholtz.hamiltonize("H = exp(-t)*px^2/2 + exp(t)*x^2/2")  # Caldirola and Kanai
    assert answer.verdict == "hamiltonizable" and answer.canonical_pairs == ((x, px),)


def test_a_gaussian_density_has_no_poles():
    answer = helmholtz.hamiltonize(["x' = y", "y' = -x + y*z", "z' = 1 - y^2"])  # Nosé and Hoover
    assert answer.density.equals(expression("exp(-(x**2 + y**2 + z**2)/2)"))
    assert "Invariant measure: yes\n" in str(answer)


def test_the_listed_energy_is_the_typed_hamiltonian():
    answer = helmholtz.integrals("H = cosh(p) + exp(q)")
    assert sp.expand((answer.integrals[0] - expression("cosh(p) + exp(q)")).rewrite(sp.exp)) == 0


def test_a_list_of_symmetries_does_not_pass_for_all():
    answer = helmholtz.integrals("x'' = -t*x", degree=1)  # a linear equation has eight; seven need Airy's functions
    assert 0 < len(answer.symmetries) < 8 and "There may be further symmetries." in str(answer)


def test_a_kinetic_energy_is_not_negated_twice():
    answer = helmholtz.hamiltonize(["L = (x'^2 + y'^2 + z'^2)/2 - z", "z' = y*x'"])
    assert "-(-" not in str(answer)
