"""`analyze` and `compare`, against textbook results and plain SymPy."""

import pytest
import sympy as sp

import helmholtz
from helmholtz.errors import InputError

a, c, g, m, t, x, y, z, u, v, w, p_x, p_y = sp.symbols("a c g m t x y z x_dot y_dot z_dot p_x p_y")
PARTICLE, CONSTRAINT = "(x'^2 + y'^2 + z'^2)/2", "z' = y*x'"


def same(first, second):
    return sp.simplify(first - second) == 0


def holds(result, expected):
    """Whether some integral is a constant multiple of the expected one."""
    return any(not sp.simplify(found / expected).has(t, x, y, z, u, v, w) for found in result.integrals)


def check_conserved(result, forces, rates=None):
    flow = {t: 1, x: u, y: v, z: w, **dict(zip((u, v, w), forces)), **(rates or {})}
    assert result.integrals
    for integral in result.integrals:
        assert same(sum(integral.diff(s) * rate for s, rate in flow.items()), 0)


def test_free_fall():
    result = helmholtz.analyze(lagrangian="m*x'^2/2 - m*g*x")
    assert same(result.energy, m * u**2 / 2 + m * g * x) and result.energy_conserved
    assert result.momenta == {"p_x": m * u} and same(result.hamiltonian, p_x**2 / (2 * m) + m * g * x)
    assert holds(result, u + g * t) and holds(result, x - t * u - g * t**2 / 2) and result.independent == 2
    check_conserved(result, [-g])


def test_the_poincare_group():
    result = helmholtz.analyze(lagrangian="-m*c^2*sqrt(1 - (x'^2 + y'^2)/c^2)")
    assert same(result.hamiltonian**2, m**2 * c**4 + c**2 * (p_x**2 + p_y**2))
    assert (
        sorted(origin.split()[0] for origin in result.origins)
        == ["boost"] * 2 + ["rotation", "time"] + ["translation"] * 2
    )
    check_conserved(result, [0, 0])


def test_a_scaling():
    result = helmholtz.analyze(lagrangian="x'^2/2 - a/x^2")
    assert holds(result, 2 * t * (u**2 / 2 + a / x**2) - x * u) and "scaling" in result.origins


def test_the_damped_oscillator_conserves_something_but_not_its_energy():
    result = helmholtz.analyze("x'' = -x - 2*a*x'", "exp(2*a*t)*(x'^2 - x^2)/2")
    assert not result.energy_conserved and holds(result, sp.exp(2 * a * t) * (u**2 + 2 * a * x * u + x**2))


def test_a_gauge_term_that_is_not_polynomial():
    result = helmholtz.analyze(lagrangian="(x'^2 + y'^2)/2 + y*x'/(1 + x^2)")
    assert holds(result, v - sp.atan(x))


def test_a_symmetry_that_the_constraint_breaks_gives_no_integral():
    result = helmholtz.analyze(lagrangian=PARTICLE, constraints=CONSTRAINT)
    assert holds(result, v) and holds(result, (1 + y**2) * u**2 + v**2)
    assert not holds(result, u) and not holds(result, y * u)
    check_conserved(result, [-y * u * v / (1 + y**2), 0], {z: y * u})


def test_an_integrable_constraint_is_an_integral():
    assert holds(helmholtz.analyze(lagrangian=PARTICLE, constraints="z' = y*x' + x*y'"), z - x * y)


def test_external_forces_spoil_the_energy():
    result = helmholtz.analyze(lagrangian="(x'^2 + y'^2)/2", forces={"x": "-x'"})
    assert not result.energy_conserved and holds(result, u + x)
    check_conserved(result, [-u, 0])


def test_the_traces_of_a_given_alternative():
    result = helmholtz.analyze(lagrangian="(x'^2 - x^2)/2", other="x'^4/3 + 2*x^2*x'^2 - x^4")
    assert result.integrals[-1].expand() == 4 * u**2 + 4 * x**2 and result.origins[-1].startswith("tr(")
    constant = helmholtz.analyze(lagrangian="(x'^2 + y'^2 - x^2 - y^2)/2", other="x'*y' - x*y")
    assert None not in constant.generators and "are constants" in str(constant)


def test_two_normal_modes_have_two_quadratic_integrals():
    result = helmholtz.analyze(lagrangian="(x'^2 + y'^2 - x^2 - y^2 - a*(x - y)^2)/2")
    assert result.independent >= 2 and all(sp.Poly(f, u, v).total_degree() <= 2 for f in result.integrals)
    check_conserved(result, [-x - a * (x - y), -y + a * (x - y)])


def test_an_alternative_is_found_where_no_symmetry_is_evident():
    result = helmholtz.analyze(lagrangian="(x'^2 + y'^2)/2 - (x^2 + 2*y^2)/2")
    assert result.independent >= 2 and result.alternatives
    check_conserved(result, [-x, -2 * y])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"equations": "x'' = -x", "lagrangian": "x'^2"}, "does not give this motion"),
        ({"equations": "x'' = -x", "lagrangian": "x'"}, "singular"),
        ({"lagrangian": "x'^2", "other": "x'^2 - x"}, "second Lagrangian does not give"),
        ({"lagrangian": PARTICLE, "constraints": CONSTRAINT, "other": PARTICLE}, "only without constraints"),
    ],
)
def test_analyze_refuses(keys, message):
    with pytest.raises(InputError, match=message):
        helmholtz.analyze(**keys)


@pytest.mark.parametrize(
    ("first", "second", "keys", "relation"),
    [
        ("x'^2 - x^2", "-3*(x'^2 - x^2) + t*x' + x + cos(t)", {}, "gauge"),
        ("x'^2 + y'^2 + 2*x*y'", "x'^2 + y'^2 + x*y' - y*x'", {}, "gauge"),
        ("x'^2 + cos(2*x)", "x'^2 - 2*sin(x)^2", {}, "gauge"),
        ("sqrt(x'^2 + y'^2)", "sqrt(4*x'^2 + 4*y'^2) + x'", {}, "gauge"),
        ("x'^2 + y'^2", "x'*y'", {}, "alternative"),
        ("x'^2", "exp(x')", {}, "alternative"),
        ("x'^2", "t*x'^2", {}, "different"),
        ("x'^2", "x'^2 - a*x", {}, "different"),
        ("x'^2 + y'^2", "x'^2", {}, "different"),
        ("x'^2", "x*x'", {}, "different"),
        (PARTICLE, f"{PARTICLE} + exp(x)*(z' - y*x')^2 + z*z'", {"constraints": CONSTRAINT}, "gauge"),
        (PARTICLE, f"{PARTICLE} + z' - y*x'", {"constraints": CONSTRAINT}, "different"),
        (PARTICLE, "(x'^2 + 2*y'^2 + z'^2)/2", {"constraints": CONSTRAINT}, "alternative"),
        ("x'^2/2", "x'^2", {"dissipation": "-x'^2/2", "other_dissipation": "-x'^2"}, "gauge"),
        ("x'^2/2", "x'^2", {"dissipation": "-x'^2/2", "other_dissipation": "-x'^2/2"}, "different"),
        ("(x'^2 - x^2)/2", "exp(t)*(x'^2 - x^2)", {"dissipation": "-x'^2/2"}, "alternative"),
        ("x'^2/2", "x'^2", {"forces": {"x": "1"}}, "different"),
    ],
)
def test_compare(first, second, keys, relation):
    assert helmholtz.compare(first, second, **keys).relation == relation


def test_the_scale_and_the_gauge_function():
    result = helmholtz.compare("x'^2 - x^2", "m*(x'^2 - x^2) + t*x' + x + sin(x)*x'")
    assert result.scale == m and same(result.gauge, t * x - sp.cos(x))


def test_an_identity_that_the_field_misses_is_never_a_difference():
    result = helmholtz.compare("x'^2", "x'^2 + x*(atan(x) + atan(1/x) - pi/2)", assume="x > 0")
    assert getattr(result, "relation", result.to_dict().get("verdict")) in ("gauge", "unknown")


def test_two_singular_lagrangians_have_no_motions_to_compare():
    assert helmholtz.compare("(x' + y')^2", "(x' - y')^2").verdict == "unknown"


@pytest.mark.parametrize(
    ("kinetic", "assume", "inside", "outside"),
    [
        (sp.cos(u), ["2 < x' < 3"], 2.5, 1),
        (sp.cos(2 * u), ["-9/2 < x' < -4"], -4.2, -3),
        (u**3 / 3, [], 2, -2),
        (u**3 / 3, ["x' < 0"], -2, 2),
        (u**3 / 3 + u**2, [], -0.5, -1.5),
        (1 / u, [], 2, -2),
    ],
    ids=str,
)
def test_the_hamiltonian_is_the_energy_on_the_branch_that_is_stated(kinetic, assume, inside, outside):
    result = helmholtz.analyze(lagrangian=str(kinetic - x).replace("x_dot", "x'"), assume=assume)
    at = [{u: speed, x: 0.3, p_x: kinetic.diff(u).subs(u, speed)} for speed in (inside, outside)]
    energy = u * kinetic.diff(u) - kinetic + x
    assert float(result.hamiltonian.subs(at[0])) == pytest.approx(float(energy.subs(at[0])))
    assert [all(r.subs(point) for r in result.assumptions) for point in at] == [True, False]


@pytest.mark.parametrize("friction", ["c*x'", "c*sign(x')", "c*(x^2 - 1)*x'"])
def test_damped_equations_have_their_mechanical_energy_everywhere(friction):
    result = helmholtz.analyze(f"m*x'' + {friction} + a*x = 0")
    assert same(result.energy, (m * u**2 + a * x**2) / 2) and not result.energy_conserved
    assert not result.where and not any(isinstance(r, sp.Gt | sp.Lt) for r in result.assumptions)
    assert helmholtz.analyze(result).energy == result.energy


def test_a_force_that_is_even_in_the_velocity_is_no_damping():
    assert helmholtz.analyze("x'' = -x*(1 - x'^2)^(3/2)").energy_conserved


def test_a_lagrangian_that_is_found_comes_with_its_dissipation_function():
    problem = {"equations": "x'' = -x' - x", "options": {"dissipative": True}}
    found = helmholtz.analyze(problem)
    assert helmholtz.verify("x'' = -x' - x", lagrangian=found.lagrangian, dissipation=found.dissipation).valid


@pytest.mark.parametrize("law", ["m*r^2*th' = 2", "th' = 2/(m*r^2)"])
def test_a_given_angular_momentum_leaves_the_effective_potential(law):
    mass, r, speed = sp.symbols("m r r_dot")
    found = helmholtz.analyze(["m*r'' = m*r*th'^2 - 1/r^2", law], degree=0)
    assert sp.expand(found.energy - mass * speed**2 / 2) == 2 / (mass * r**2) - 1 / r and found.energy_conserved


@pytest.mark.parametrize("equations", ["x'' = x*y'^2; y' = 1", "x'' = y; y'' = -x"])
def test_the_jacobi_function_of_an_odd_lagrangian_is_not_called_the_energy(equations):
    found = helmholtz.analyze(equations, degree=0)
    assert found.formal and str(found).startswith("Jacobi function") and "physical" in found.code("c")


def test_an_input_does_not_hide_that_the_scale_is_open():
    found = helmholtz.analyze("m*l*th'' = -m*g*sin(th) + u(t)", degree=0)  # the energy is l times this one
    assert not found.formal and "up to scale" in str(found).splitlines()[0] and "constant factor" in found.code("c")
