"""Poisson structures, judged in plain SymPy against equations of motion that are written out by hand."""

import random

import pytest
import sympy as sp
from brackets_reference import CASES, cyclic_sum, formula, vanishes

import helmholtz

SO3 = {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"}
IN_SPACE = {pair: f"-{value}" for pair, value in SO3.items()}
SPHERE = {
    "coordinates": "g1, g2, g3",
    "relations": "g1^2 + g2^2 + g3^2 = 1",
    "velocities": "w1, w2, w3",
    "kinematics": ["g1' = g2*w3 - g3*w2", "g2' = g3*w1 - g1*w3", "g3' = g1*w2 - g2*w1"],
    "brackets": SO3,
}
GAMMA, OMEGA = sp.Matrix(sp.symbols("g1:4")), sp.Matrix(sp.symbols("w1:4"))
ON_SPHERE = dict(zip(GAMMA, sp.Matrix([2, 3, 6]) / 7))
INERTIA = sp.diag(*sp.symbols("I1:4"))
BODY = "(I1*w1^2 + I2*w2^2 + I3*w3^2)/2"
PARTICLE = {"lagrangian": "(x'^2 + y'^2 + z'^2)/2", "constraints": "z' = y*x'"}
DISK = CASES / "structure/falling-disk.toml"


def check(structure, rates):
    """It is Poisson, has its rank and its Casimirs, and gives these rates of the coordinates and the velocities."""
    z, pi = structure.variables, structure.bracket.matrix
    values = [structure.momenta.get(w.name, w) for w in z]
    true = sp.Matrix([sum(f.diff(x) * rate for x, rate in rates.items()) for f in values])
    generated = structure.multiplier * pi * sp.Matrix([structure.hamiltonian]).jacobian(z).T
    idle = [x for c in structure.casimirs for x in pi * sp.Matrix([c]).jacobian(z).T]
    residuals = sp.Matrix([*(generated - true), *cyclic_sum(z, pi).values(), *idle])
    rng, symbols = random.Random(1), sp.Tuple(residuals, pi, *values).free_symbols
    point = {x: sp.Float(ON_SPHERE.get(x, rng.uniform(0.3, 0.9)), 60) for x in sorted(symbols, key=str)}
    point |= {w: f.xreplace(point) for w, f in zip(z, values)}
    assert all(abs(x) < 1e-40 for x in residuals.xreplace(point).evalf(60))
    assert pi.xreplace(point).evalf(60).rank(iszerofunc=lambda x: abs(x) < 1e-30) == structure.rank


def newton(mass, force, constraints, bending=0):
    """The rates of the velocities from mass v' = force + constraints^T lambda and constraints v' = bending."""
    inverse = mass.inv()
    bending = bending or sp.zeros(constraints.rows, 1)
    reaction = (constraints * inverse * constraints.T).LUsolve(bending - constraints * inverse * force)
    return inverse * (force + constraints.T * reaction)


def test_chaplygins_ball_on_the_poisson_sphere():
    result = helmholtz.hamiltonize(CASES / "brackets/marble-ball.toml")
    m, r = sp.symbols("m R")
    about_contact = INERTIA + m * r**2 * (sp.eye(3) - GAMMA * GAMMA.T)
    momentum, turning = about_contact * OMEGA, GAMMA.cross(OMEGA)
    spin = about_contact.LUsolve(momentum.cross(OMEGA) - momentum.jacobian(GAMMA) * turning)
    check(result.structure, dict(zip([*GAMMA, *OMEGA], [*turning, *spin])))
    assert result.verdict == "hamiltonizable" and result.structure.gauge
    assert result.structure.casimirs == (formula("g1*p_w1 + g2*p_w2 + g3*p_w3"),)


def test_veselovas_body():
    structure = helmholtz.hamiltonize(SPHERE, lagrangian=BODY, constraints="w3 = -(g1*w1 + g2*w2)/g3").structure
    spin = newton(INERTIA, (INERTIA * OMEGA).cross(OMEGA), GAMMA.T)
    rates = sp.Matrix([*GAMMA.cross(OMEGA), *spin[:2]]).subs("w3", formula("-(g1*w1 + g2*w2)/g3"))
    check(structure, dict(zip([*GAMMA, *OMEGA], rates)))
    assert (structure.rank, structure.missing_casimirs) == (4, 0)


def test_suslovs_body_has_a_bracket_and_no_measure():
    lagrangian = f"{BODY} + a*w1*w3 + b*w2*w3"
    result = helmholtz.hamiltonize(velocities="w1, w2, w3", brackets=SO3, lagrangian=lagrangian, constraints="w3 = 0")
    inertia = sp.hessian(formula(lagrangian), OMEGA)
    spin = newton(inertia, (inertia * OMEGA).cross(OMEGA), sp.Matrix([[0, 0, 1]])).subs("w3", 0)[:2, :]
    check(result.structure, dict(zip(OMEGA, spin)))
    assert sp.simplify(spin.jacobian(OMEGA[:2]).trace()) != 0 and not result.invariant_measure
    assert "no density that depends on the shape alone" in str(result)


def test_the_sleigh_has_a_bracket_and_no_measure():
    result = helmholtz.hamiltonize(
        velocities="u, v, w",
        brackets={"w,u": "v", "v,w": "u"},
        lagrangian="m*(u^2 + (v + a*w)^2)/2 + J*w^2/2",
        constraints="v = 0",
    )
    check(result.structure, dict(zip(sp.symbols("u w"), map(formula, ["a*w^2", "-m*a*u*w/(J + m*a^2)"]))))
    assert not result.invariant_measure


def test_a_ball_in_a_paraboloid():
    """The centre is at the height b r^2/2, and w is the angular velocity along the radial, circular and upward axes."""
    structure = helmholtz.hamiltonize(
        coordinates="r, phi",
        velocities="u, s, w1, w2, w3",
        kinematics=["r' = u", "phi' = s"],
        brackets=IN_SPACE | {"s,w1": "w2", "s,w2": "-w1"},
        symmetry="phi",
        lagrangian="((1 + b^2*r^2)*u^2 + r^2*s^2)/2 + k*(w1^2 + w2^2 + w3^2)/2 - g*b*r^2/2",
        constraints=["w2 = u*sqrt(1 + b^2*r^2)/R", "w1 = -b*r*w3 - r*s*sqrt(1 + b^2*r^2)/R"],
    ).structure
    r, u, s, b, k, g, radius = sp.symbols("r u s b k g R")
    w1, w2, _ = OMEGA
    v, root = sp.Matrix([u, s, *OMEGA]), sp.sqrt(1 + b**2 * r**2)
    rolling = sp.Matrix([w2 - u * root / radius, w1 + b * r * OMEGA[2] + r * s * root / radius])
    force = sp.Matrix([r * s**2 - b**2 * r * u**2 - g * b * r, -2 * r * u * s, k * s * w2, -k * s * w1, 0])
    rates = newton(sp.diag(root**2, r**2, k, k, k), force, rolling.jacobian(v), -rolling.diff(r) * u)
    rates = rates.subs({w2: w2 - rolling[0], w1: w1 - rolling[1]})
    check(structure, {r: u, u: rates[0], s: rates[1], OMEGA[2]: rates[4]})
    assert (structure.rank, len(structure.casimirs) + structure.missing_casimirs) == (2, 2)


def test_a_ball_on_a_turntable():
    structure = helmholtz.hamiltonize(
        coordinates="x, y",
        velocities="u, v, w1, w2, w3",
        kinematics=["x' = u", "y' = v"],
        brackets=IN_SPACE,
        lagrangian="(u^2 + v^2)/2 + k*(w1^2 + w2^2 + w3^2)/2",
        constraints=["w1 = (Omega*x - v)/r", "w2 = (Omega*y + u)/r"],
    ).structure
    x, y, u, v = sp.symbols("x y u v")
    frequency = formula("k*Omega/(k + r^2)")
    check(structure, {x: u, y: v, u: -frequency * v, v: frequency * u})
    assert x in structure.variables


def test_the_casimirs_of_the_disk_are_given_by_their_equations():
    result = helmholtz.hamiltonize(DISK)
    structure, defined = result.structure, result.structure.casimir_equations
    assert result and result.verdict == "hamiltonizable" and result.headline().startswith("Hamiltonian after")
    assert result.by_time_alone == "not-hamiltonizable" and "gauge" not in result.to_dict()
    assert (structure.casimirs, structure.missing_casimirs) == ((), 2)
    slopes = {equation.lhs: equation.rhs for equation in defined.equations}
    rates = sp.Matrix([structure.bracket(z, defined.casimir) for z in structure.variables]).subs(slopes)
    assert vanishes(*rates.subs({slope.expr: sp.Dummy() for slope in slopes}))


def test_a_structure_passes_as_a_candidate():
    structure = helmholtz.hamiltonize(DISK).structure
    candidate = {"gauge": dict(structure.gauge), "multiplier": structure.multiplier}
    assert helmholtz.hamiltonize(DISK, symmetry=structure.removed, candidate=candidate).valid


def test_an_unknown_lists_the_reductions_that_were_tried():
    result = helmholtz.hamiltonize(PARTICLE, lagrangian="(x'^2 + y'^2 + z'^2)/2 - x^2 - z^2")
    assert (result.verdict, result.structure, result.exit_status) == ("unknown", None, 3)
    assert [line.partition(":")[0] for line in result.tried] == ["on x, y, z, p_x, p_y"]


@pytest.mark.parametrize(
    ("rates", "rank", "has_second"),
    [
        ({"S": "-b*S*J", "J": "b*S*J - g*J", "R": "g*J"}, 2, True),
        ({"a1": "a1*(b2 - b1)", "a2": "a2*(b3 - b2)", "b1": "a1", "b2": "a2 - a1", "b3": "-a2"}, 4, True),
        ({"a": "a*(b - e)", "b": "b*(c - a)", "c": "c*(d - b)", "d": "d*(e - c)", "e": "e*(a - d)"}, 4, False),
        ({"x": "u", "u": "-x", "y": "v", "v": "-k*sin(y)"}, 4, False),
        ({"x": "x*(a - b*y)", "y": "y*(c*x - d)"}, 2, False),
        ({"x": "x*(1 + x^2)*(1 - y^2)", "y": "y*(1 + y^2)*(x^2 - 1)"}, 2, False),
    ],
)
def test_a_first_order_system(rates, rank, has_second):
    result = helmholtz.hamiltonize([f"{z}' = {rate}" for z, rate in rates.items()])
    first, second = result.structure, result.second_structure
    assert (first.rank, first.missing_casimirs) == (rank, 0) and (second or not has_second)
    for structure in filter(None, [first, second]):
        check(structure, {sp.Symbol(z): formula(rate) for z, rate in rates.items()})
    if second:
        pencil = first.bracket.matrix + second.bracket.matrix
        assert not any(map(sp.cancel, cyclic_sum(first.variables, pencil).values()))


@pytest.mark.parametrize(
    ("equations", "cause"),
    [
        (["x' = 10*(y - x)", "y' = x*(28 - z) - y", "z' = x*y - 8*z/3"], "2 independent first integrals, and none was"),
        (["x' = t*y", "y' = -x - y"], "time"),
    ],
)
def test_a_failed_search_is_no_verdict(equations, cause):
    result = helmholtz.hamiltonize(equations)
    assert result.verdict == "unknown" and cause in result.reason


@pytest.mark.parametrize("key", ["multiplier", "density"])
def test_an_unknown_exponent_is_solved_for(key):
    result = helmholtz.hamiltonize(PARTICLE, candidate={key: "(1 + y^2)^n"}, unknowns="n")
    assert [branch["values"] for branch in result.to_dict()["branches"]] == [{"n": "-1/2"}]
    assert not result.valid and result.exit_status == 0


def test_unknowns_that_cannot_mend_a_candidate_give_no_branch():
    result = helmholtz.hamiltonize(PARTICLE, candidate={"multiplier": "a + b*y"}, unknowns="a, b")
    assert result.branches == () and result.exit_status == 1


def test_an_unknown_function_gets_its_equation():
    (branch,) = helmholtz.hamiltonize(PARTICLE, candidate={"multiplier": "f(y)"}).branches
    (equation,) = branch.equations
    assert equation.subs(formula("f(y)"), formula("1/sqrt(1 + y^2)")).doit().simplify() == sp.true


def test_an_unknown_function_in_a_gauge_gets_its_value():
    gauge = {"phi,theta": "f(theta)*psi'", "phi,psi": "-f(theta)*theta'", "theta,psi": "f(theta)*phi'"}
    (branch,) = helmholtz.hamiltonize(DISK, symmetry="x, y, phi, psi", candidate={"gauge": gauge}).branches
    assert branch.values["f"] == formula("m*R^2*sin(theta)")


def test_candidates_for_first_order_equations():
    def is_valid(**candidate):
        return helmholtz.hamiltonize(["x' = x*(1 - y)", "y' = y*(x - 1)"], candidate=candidate).valid

    assert is_valid(density="1/(x*y)") and not is_valid(density="1/x")
    assert is_valid(bivector={"x,y": "x*y"}, hamiltonian="log(x*y) - x - y")
    assert not is_valid(bivector={"x,y": "x"}, hamiltonian="log(x*y) - x - y")
    with pytest.raises(helmholtz.InputError, match="with its `hamiltonian`"):
        is_valid(bivector={"x,y": "x*y"})


def test_a_rotor_leaves_jelletts_integral_and_shifts_rouths():
    sphere = helmholtz.load(CASES / "structure/routh-sphere.toml")
    rotor = formula("k*(psi_dot + cos(theta)*phi_dot)")
    structure = helmholtz.hamiltonize(sphere, lagrangian=sphere.lagrangian + rotor).structure
    assert formula("a*p_psi - R*p_phi") in structure.casimirs
    assert len(structure.casimir_equations.equations) == 3


def test_a_free_system_needs_no_mechanical_lagrangian():
    assert helmholtz.hamiltonize(lagrangian="-sqrt(1 - x'^2) - x").verdict == "hamiltonizable"
