"""The nonholonomic bracket and its Jacobiator, against the paper's corrected values and against definitions."""

import random

import pytest
import sympy as sp
from brackets_reference import CASES, answer, bivector_of, cyclic_sum, formula, same_table, vanishes

from helmholtz import InputError
from helmholtz.hamiltonian.jacobiators import Splitting, koon_marsden
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.mechanics.construction import forward_system
from helmholtz.reading.problems import read_problem

ALL_ROUTES = ("the global formula", "the cyclic sum", "the Koon-Marsden formula")
SO3 = {"m1,m2": "-m3", "m2,m3": "-m1", "m3,m1": "-m2"}


def test_particle():
    result = answer("jacobiator", "chaplygin/particle")
    assert same_table(result.bracket, {"x,p_x": "1", "y,p_y": "1", "z,p_y": "-x", "p_x,p_y": "-x*p_y/(1 + x**2)"})
    assert same_table(result.jacobiator, {"y,p_x,p_y": "-x/(1 + x**2)", "z,p_x,p_y": "-1/(1 + x**2)"})
    assert not result.poisson and result.routes == ALL_ROUTES


def test_vertical_disk():
    result = answer("jacobiator", "chaplygin/vertical-disk")
    assert same_table(result.jacobiator, {"x,p_theta,p_phi": "R*sin(phi)", "y,p_theta,p_phi": "-R*cos(phi)"})


def test_integrable_constraints_give_a_poisson_bracket():
    result = answer("jacobiator", "chaplygin/particle", constraints="z' = y*x' + x*y'")
    assert result.poisson and result.integrable and not result.jacobiator


def test_snakeboard_in_the_frame_of_the_paper():
    """With the corrected J1 and J2: (5.25), (5.28), (5.30) and (5.31)."""
    delta = "(m*r**2 - J0*sin(phi)**2)"
    j = {"j1": f"-(m*r**2 - J0)*sin(phi)/(4*r*cos(phi)**2*{delta})", "j2": f"-m*r*cos(phi)/(2*{delta})"}
    result = answer("jacobiator", "brackets/snakeboard-in-frame")
    frame, reduced = result.in_frame, result.reduced
    assert result.routes == ALL_ROUTES
    assert same_table(frame.transverse_momenta, {"X1": "j1*p_S + j2*p_psi", "X2": "-j1*p_S - j2*p_psi"}, **j)
    assert same_table(frame.curvature, {"X1,phi,S": "2*r*cos(phi)", "X2,phi,S": "-2*r*cos(phi)"})
    weights = {"psi": "4*j2", "S": "4*j1", "X1": "-2", "X2": "2"}
    assert same_table(frame.jacobiator, {f"{x},p_phi,p_S": f"{w}*r*cos(phi)" for x, w in weights.items()}, **j)
    twist = f"tan(phi)*(2 - (m*r**2 - J0)/{delta})*p_S - 2*m*r**2*cos(phi)**2*p_psi/{delta}"
    assert same_table(reduced.bracket, {"psi,p_psi": "1", "phi,p_phi": "1", "p_phi,p_S": twist})
    assert same_table(reduced.jacobiator, {"psi,p_phi,p_S": "4*r*cos(phi)*j2"}, **j)
    assert not reduced.poisson and not reduced.integrable


def test_snakeboard_as_typed_is_the_solved_one():
    typed, solved = answer("jacobiator", "brackets/snakeboard-as-typed"), answer("jacobiator", "chaplygin/snakeboard")
    assert typed.routes == ALL_ROUTES and set(typed.jacobiator) == set(solved.jacobiator)
    assert vanishes(*(value - solved.jacobiator[key] for key, value in typed.jacobiator.items()))


def drawn_system(seed, free):
    """Two constraints that depend on the dependent coordinates too, and a metric that is not diagonal."""
    rng, r = random.Random(seed), [f"r{i}" for i in range(free)]
    q = [*r, "s", "w"]

    def term():
        return f"({rng.randint(1, 3)}*{rng.choice(q)} + {rng.randint(0, 1)})"

    constraints = [
        f"s' = w*r0' + {term()}*r1' + {term()}*{r[-1]}'",
        f"w' = {term()}*r0' + s*r2'",
    ]
    kinetic = " + ".join(f"{x}'^2" for x in q)
    lagrangian = f"({kinetic})/2 + {term()}*r1'*s' + {term()}*w' - {term()}^2"
    return {"coordinates": q, "lagrangian": lagrangian, "constraints": constraints}


@pytest.mark.parametrize(("seed", "free"), [(0, 3), (1, 3), (2, 3), (3, 3), (4, 4)])
def test_three_jacobiators_agree_on_drawn_systems(seed, free):
    complement = {"Z1": {"s": "1", "r0": "r1"}, "Z2": {"w": "1 + s^2", "s": "r2"}}
    problem = read_problem(drawn_system(seed, free), complement=complement)
    phase = PhaseSpace.of(forward_system(problem))
    cyclic = phase.bracket.jacobiator
    assert tuple(sp.symbols("p_r0 p_r1 p_r2")) in cyclic
    assert koon_marsden(phase) == cyclic
    assert Splitting.of(phase).jacobiator() == cyclic
    assert Splitting.of(phase, problem.complement).jacobiator() == cyclic


@pytest.mark.parametrize("case", ["chaplygin/chaplygin-sleigh-reduced", "brackets/snakeboard-in-frame"])
def test_printed_jacobiator_is_the_cyclic_sum_of_the_printed_bracket(case):
    result = answer("jacobiator", case)
    assert vanishes(
        *(
            v - result.jacobiator.get(key, 0)
            for key, v in cyclic_sum(*bivector_of(result.variables, result.bracket)).items()
        )
    )


def test_bracket_generates_the_lagrange_dalembert_motion():
    lagrangian = "(x'^2 + (1 + z^2)*y'^2 + z'^2)/2 + y*z' - x*z"
    result = answer("jacobiator", lagrangian=lagrangian, constraints="z' = y*z*x' + x*y'")
    z, matrix = bivector_of(result.variables, result.bracket)
    momenta = {sp.Symbol(p): value for p, value in result.momenta.items()}
    generated = (matrix * sp.Matrix([result.hamiltonian.diff(w) for w in z])).xreplace(momenta)
    rates = {sp.Symbol(x): result.system.constraints.get(x, sp.Symbol(f"{x}_dot")) for x in "xyz"}
    rates |= {sp.Symbol(f"{x}_dot"): f for x, f in result.system.accelerations.items()}
    true = [sum(w.xreplace(momenta).diff(x) * rate for x, rate in rates.items()) for w in z]
    assert vanishes(*(generated - sp.Matrix(true)))


def test_marble_ball_is_not_poisson():
    result = answer("jacobiator", "brackets/marble-ball")
    assert list(map(str, result.variables)) == ["g1", "g2", "g3", "p_w1", "p_w2", "p_w3"]
    assert not result.poisson and not result.integrable


def test_marble_ball_keeps_its_vertical_angular_momentum():
    """K' = K x w, with K = I w + m R^2 (w - (g.w) g)."""
    values = {"I1": 2, "I2": 3, "I3": 5, "m": 7, "R": 1}
    system = answer("jacobiator", "brackets/marble-ball", values=values).system
    g, w = sp.Matrix(sp.symbols("g1:4")), sp.Matrix(sp.symbols("w1:4"))
    k = sp.diag(2, 3, 5) * w + 7 * (w - g.dot(w) * g)
    rate = k.jacobian(g) * g.cross(w) + k.jacobian(w) * sp.Matrix([system.accelerations[str(x)] for x in w])
    assert vanishes(*(rate - k.cross(w)).subs(dict(zip(g, [sp.S(n) / 7 for n in (2, 3, 6)]))))


def test_reduced_particle_has_an_integrable_distribution_without_being_poisson():
    reduced = answer("jacobiator", "chaplygin/particle", symmetry=["z"]).reduced
    assert not reduced.poisson and reduced.integrable
    assert answer("jacobiator", "chaplygin/particle", symmetry=["y", "z"]).reduced.poisson


def test_given_bivectors():
    assert answer("jacobiator", bivector=SO3).poisson
    contact = answer("jacobiator", coordinates="x, y, z", bivector={"x,y": "1", "x,z": "x"})
    assert same_table(contact.jacobiator, {"x,y,z": "1"}) and not contact.integrable


def test_relations_count():
    """A bivector that is Poisson on the unit sphere alone."""
    bivector = SO3 | {"a,b": "1", "a,m1": "m1^2 + m2^2 + m3^2 - 1", "b,c": "a*(m1^2 + m2^2 + m3^2 - 1)"}
    assert not answer("jacobiator", bivector=bivector).poisson
    assert answer("jacobiator", bivector=bivector, relations="m1^2 + m2^2 + m3^2 = 1").poisson


def test_frame_of_three_unit_vectors():
    """The nine entries of a rotation matrix, with six relations."""
    rows = [[f"{a}{i}" for i in (1, 2, 3)] for a in "abc"]
    cycles = [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
    result = answer(
        "jacobiator",
        coordinates=[x for row in rows for x in row],
        velocities="w1, w2, w3",
        kinematics=[f"{a[i]}' = {a[j]}*w{k + 1} - {a[k]}*w{j + 1}" for a in rows for i, j, k in cycles],
        relations=[
            " + ".join(f"{x}*{y}" for x, y in zip(rows[i], rows[j])) + f" = {int(i == j)}"
            for i in range(3)
            for j in range(i, 3)
        ],
        lagrangian="(A*w1^2 + B*w2^2 + C*w3^2)/2",
    )
    assert result.poisson and result.bracket["p_w1,p_w2"] == formula("-p_w3")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"constraints": "z' = x'^2"}, "linear in the velocities"),
        ({"lagrangian": "x'^4 + y'^2 + z'^2"}, "quadratic in the velocities"),
        ({"lagrangian": "y'^2 + z'^2"}, "singular"),
        ({"lagrangian": "x'^2 + y'^2 + p_x*z'^2", "parameters": "p_x"}, "p_x is the name of the momentum"),
        ({"equations": ["x'' = 1", "y'' = 0"]}, "does not give the `equations`"),
        ({"symmetry": ["x"]}, "do not close"),
        ({"frame": {"a": {"x": 1}}}, "2 field"),
        ({"frame": {"a": {"x": 1}, "b": {"y": 1}}}, "b does not satisfy"),
        ({"frame": {"a": {"x": 1}, "b": {"x": "y"}}}, "not independent"),
        ({"complement": {"Z": {"x": 1}}}, "do not span"),
        ({"bivector": {"x,y": "1"}}, "alone"),
        ({"relations": "x^2 + y^2 = 1"}, "goes with `velocities`"),
    ],
)
def test_bad_input(keys, message):
    with pytest.raises(InputError, match=message):
        answer("jacobiator", CASES / "chaplygin" / "particle.toml", **keys)


def test_bivector_must_be_tangent_to_the_relations():
    with pytest.raises(InputError, match="not tangent"):
        answer("jacobiator", bivector=SO3, relations="m1 = 1")
