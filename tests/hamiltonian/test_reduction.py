"""Reduction by generators, and first-order equations as papers print them, against equations written out here."""

import random
import re
import tomllib

import pytest
import sympy as sp
from brackets_reference import CASES, cyclic_sum, formula
from numerically import jacobian, slope

import helmholtz

SO3 = {"w1,w2": "w3", "w2,w3": "w1", "w3,w1": "w2"}
IN_SPACE = {pair: f"-{value}" for pair, value in SO3.items()}
GAMMA, OMEGA, M = (sp.Matrix(sp.symbols(f"{name}1:4")) for name in "gwM")
ON_SPHERE = dict(zip(GAMMA, sp.Matrix([2, 3, 6]) / 7))
SPHERE = "g1^2 + g2^2 + g3^2 = 1"
KEPLER = "(x'^2 + y'^2 + z'^2)/2 + k/sqrt(x^2 + y^2 + z^2)"
SLEIGH = {"lagrangian": "(x'^2 + y'^2 + J*theta'^2)/2", "constraints": "cos(theta)*y' - sin(theta)*x' = a*theta'"}


def check(result, rates, at=ON_SPHERE):
    """The structure is Poisson, has its Casimirs, and moves its variables as these rates of the old ones do."""
    structure, reduction = result.structure, result.reduction
    z, pi = structure.variables, structure.bracket.matrix
    momenta = {sp.Symbol(p): x for p, x in (reduction or structure).momenta.items()}
    values = [(reduction.invariants if reduction else {}).get(w.name, w).xreplace(momenta) for w in z]
    rng, symbols = random.Random(1), sp.Tuple(*rates, *rates.values(), *values, structure.hamiltonian).free_symbols
    point = {x: sp.Float(at.get(x, rng.uniform(0.3, 0.6)), 60) for x in sorted(symbols, key=str)}
    rates = {x: sp.S(rate).xreplace(point) for x, rate in rates.items()}
    true = sp.Matrix([sum(slope(f, x).xreplace(point) * rate for x, rate in rates.items()) for f in values])
    point |= {w: f.xreplace(point) for w, f in zip(z, values)}
    slopes = jacobian([structure.hamiltonian, *structure.casimirs], z).T.xreplace(point)
    fields = structure.multiplier.xreplace(point) * pi.xreplace(point) * slopes
    residuals = [*(fields[:, 0] - true), *fields[:, 1:], *cyclic_sum(z, pi).values()]
    residuals += [reduction.motion[w.name] - rate for w, rate in zip(z, true)] if reduction else []
    assert all(abs(sp.S(x).xreplace(point).evalf(60)) < 1e-40 for x in residuals)


def rolling(inertia, mass, contact, torque):
    """Gamma and omega of a body on a plane: M' = M x omega + m r' x (omega x r) + torque, in its own axes."""
    about_contact = inertia + mass * (contact.dot(contact) * sp.eye(3) - contact * contact.T)
    momentum, turning = about_contact * OMEGA, GAMMA.cross(OMEGA)
    rate = momentum.cross(OMEGA) + mass * (contact.jacobian(GAMMA) * turning).cross(OMEGA.cross(contact)) + torque
    return dict(zip([*GAMMA, *OMEGA], [*turning, *about_contact.LUsolve(rate - momentum.jacobian(GAMMA) * turning)]))


def typed(rates):
    return [f"{z}' = {rate}" for z, rate in rates.items()]


def test_rouths_sphere_on_the_poisson_sphere():
    a, r, m, g, first, third = sp.symbols("a R m g A C")
    contact = r * GAMMA + sp.Matrix([0, 0, a])
    result = helmholtz.hamiltonize(
        tomllib.loads((CASES / "brackets/marble-ball.toml").read_text())
        | {
            "lagrangian": "(A*(w1^2 + w2^2) + C*w3^2)/2 + m*(v1^2 + v2^2 + v3^2)/2 - m*g*a*g3",
            "constraints": [f"v{k} = {v}" for k, v in enumerate(OMEGA.cross(contact), 1)],
        }
    )
    check(result, rolling(sp.diag(first, first, third), m, contact, m * g * GAMMA.cross(contact)))
    assert (len(result.structure.variables), result.structure.rank, len(result.structure.casimirs)) == (4, 2, 2)


def test_a_ball_in_a_cylinder_in_space_axes():
    result = helmholtz.hamiltonize(
        coordinates="phi, z",
        velocities="s, u, w1, w2, w3",
        kinematics=["phi' = s", "z' = u"],
        brackets=IN_SPACE,
        lagrangian="(R^2*s^2 + u^2)/2 + k*(w1^2 + w2^2 + w3^2)/2 - g*z",
        constraints=["s = -r*w3/R", "u = r*(w2*cos(phi) - w1*sin(phi))"],
    )
    phi, z, r, radius, g = sp.symbols("phi z r R g")
    inward, turning = -sp.Matrix([sp.cos(phi), sp.sin(phi), 0]), -r * OMEGA[2] / radius
    rates = on_a_surface(r, inward, inward.diff(phi) * turning, g)
    check(result, rates | {phi: turning, z: r * OMEGA.cross(inward)[2]})
    assert len(result.structure.casimirs) == 2


def on_a_surface(r, normal, normal_rate, g):
    """For a ball of unit mass with v = r omega x n: k omega' = -r n x (v' + g e_z)."""
    rate = sp.Matrix(sp.symbols("a1:4"))
    acceleration = r * (rate.cross(normal) + OMEGA.cross(normal_rate))
    law = sp.Symbol("k") * rate + r * normal.cross(acceleration + sp.Matrix([0, 0, g]))
    return dict(zip(OMEGA, law.jacobian(rate).LUsolve(-law.subs(dict.fromkeys(rate, 0)))))


@pytest.mark.parametrize("symmetry", [None, {"x": "-y", "y": "x"}])
def test_a_ball_in_a_paraboloid_in_cartesian_coordinates(symmetry):
    result = helmholtz.hamiltonize(
        coordinates="x, y",
        velocities="u, v, w1, w2, w3",
        kinematics=["x' = u", "y' = v"],
        brackets=IN_SPACE,
        lagrangian="(u^2 + v^2 + b^2*(x*u + y*v)^2)/2 + k*(w1^2 + w2^2 + w3^2)/2 - g*b*(x^2 + y^2)/2",
        constraints=[f"{v}/sqrt(1 + b^2*(x^2 + y^2))" for v in ("u = R*(w2 + b*y*w3)", "v = -R*(w1 + b*x*w3)")],
        symmetry=symmetry,
    )
    x, y, b, r, g = sp.symbols("x y b R g")
    normal = sp.Matrix([-b * x, -b * y, 1]) / sp.sqrt(1 + b**2 * (x**2 + y**2))
    velocity = (r * OMEGA.cross(normal))[:2, :]
    check(result, on_a_surface(r, normal, normal.jacobian([x, y]) * velocity, g) | dict(zip((x, y), velocity)))
    assert result.reduction.invariants["s1"] == x**2 + y**2 and len(result.structure.casimirs) == 2


@pytest.mark.parametrize(
    ("name", "rank", "casimirs"), [("falling-disk", 2, 0), ("routh-sphere", 2, 2), ("chaplygin-ball", 4, 1)]
)
def test_a_drawn_change_of_coordinates_hides_nothing(name, rank, casimirs):
    rng, table = random.Random(name), tomllib.loads((CASES / f"structure/{name}.toml").read_text())
    k, n = rng.choice([-1, 1]), rng.choice([1, 2])
    new = {"theta": f"(theta + {k}*phi^{n})", "theta'": f"(theta' + {k * n}*phi^{n - 1}*phi')"}

    def changed(text):
        return re.sub(r"theta'?", lambda match: new[match[0]], text)

    result = helmholtz.hamiltonize(
        coordinates=table["coordinates"],
        lagrangian=changed(table["lagrangian"]),
        constraints=[*map(changed, table["constraints"])],
    )
    assert (result.structure.rank, len(result.structure.casimirs)) == (rank, casimirs)
    assert abs(result.reduction.invariants["s1"]) == abs(formula(new["theta"]))
    assert (result.structure.multiplier != 1) == (name == "chaplygin-ball")


def test_keplers_problem_by_all_rotations():
    result = helmholtz.hamiltonize(lagrangian=KEPLER, symmetry="auto")
    q, v = sp.Matrix(sp.symbols("x y z")), sp.Matrix(sp.symbols("x_dot y_dot z_dot"))
    check(result, dict(zip([*q, *v], [*v, *(-sp.Symbol("k") * q / q.dot(q) ** sp.Rational(3, 2))])))
    assert len(result.reduction.generators) == 3 and result.structure.casimirs == (formula("J2*s1 - J1^2"),)


def test_two_bodies_and_a_group_that_leaves_one_variable():
    two = "m*(x'^2 + y'^2)/2 + (u'^2 + v'^2)/2 + k/sqrt((x - u)^2 + (y - v)^2)"
    result = helmholtz.hamiltonize(lagrangian=two, symmetry="auto")
    x, y, u, v, m, k = sp.symbols("x y u v m k")
    apart, speeds = sp.Matrix([x - u, y - v]), sp.symbols("x_dot y_dot u_dot v_dot")
    pull = k * apart / apart.dot(apart) ** sp.Rational(3, 2)
    check(result, dict(zip([x, y, u, v, *speeds], [*speeds, *(-pull / m), *pull])))
    geodesics = helmholtz.hamiltonize(lagrangian="(x'^2 + y'^2)/y^2", symmetry="auto")
    assert len(geodesics.reduction.generators) == 3 and geodesics.structure.trivial


def test_two_rotations_generate_the_third():
    symmetry = ["x*partial_y - y*partial_x", {"y": "-z", "z": "y"}]
    assert len(helmholtz.jacobiator(lagrangian=KEPLER, symmetry=symmetry).reduced.variables) == 3
    problem = helmholtz.load(lagrangian=KEPLER, symmetry=symmetry)
    assert problem.parameters == (sp.Symbol("k"),) and helmholtz.load(problem).symmetry == problem.symmetry


def test_a_bracket_on_two_variables_is_called_trivial():
    result = helmholtz.hamiltonize(SLEIGH, symmetry="x, y, x*partial_y - y*partial_x + partial_theta")
    assert result.structure.trivial and "trivially" in result.headline() and len(result.reduction.variables) == 2


@pytest.mark.parametrize(
    ("symmetry", "message"),
    [
        ("x*partial_y - y*partial_x", "does not preserve the `constraints`"),
        ("x*partial_q", "partial_q is no constant"),
        ("x + y", "expected a name, or a field"),
        ("partial_x*partial_y", "expected a name, or a field"),
        ({"x": "y'"}, "coordinates alone"),
    ],
)
def test_what_is_no_symmetry_is_refused(symmetry, message):
    with pytest.raises(helmholtz.InputError, match=message):
        helmholtz.hamiltonize(SLEIGH, symmetry=symmetry)


def test_a_free_component_of_the_gauge_is_solved_for():
    lagrangian = "(w1^2 + w2^2 + w3^2 + w4^2 + w1*w4)/2"
    result = helmholtz.hamiltonize(
        velocities="w1, w2, w3, w4", brackets=SO3, lagrangian=lagrangian, constraints="w3 = w4"
    )
    w = sp.Matrix(sp.symbols("w1:5"))
    mass, normal = sp.hessian(formula(lagrangian), w), sp.Matrix([0, 0, 1, -1])
    torque = sp.Matrix([*(mass * w)[:3, :].cross(OMEGA), 0])
    reaction = -normal.dot(mass.inv() * torque) / normal.dot(mass.inv() * normal)
    check(result, dict(zip(w, (mass.inv() * (torque + reaction * normal)).subs(w[2], w[3]))))
    assert result.structure.gauge and result.by_time_alone == "not-hamiltonizable"


def test_chaplygins_ball_in_gamma_and_m():
    inverse, d = sp.diag(*sp.symbols("a1:4")), sp.Symbol("d")
    below = 1 - d * GAMMA.dot(inverse * GAMMA)
    omega = inverse * (M + d * GAMMA * M.dot(inverse * GAMMA) / below)
    rates = dict(zip([*GAMMA, *M], [*GAMMA.cross(omega), *M.cross(omega)]))
    result = helmholtz.hamiltonize(typed(rates))
    check(result, rates)
    assert sp.cancel(result.density**2 * below) == sp.cancel(result.structure.multiplier**2 * below) == 1
    assert result.headline() == "hamiltonizable after a change of time" and result.canonical is False


@pytest.mark.parametrize("relations", [None, [SPHERE, "g1*w1 + g2*w2 + g3*w3 = 0"]])
def test_veselovas_body_in_gamma_and_omega(relations):
    inertia = sp.diag(2, 3, 4)
    torque, pull = inertia.inv() * (inertia * OMEGA).cross(OMEGA), inertia.inv() * GAMMA
    rates = dict(zip([*GAMMA, *OMEGA], [*GAMMA.cross(OMEGA), *(torque - pull * torque.dot(GAMMA) / pull.dot(GAMMA))]))
    result = helmholtz.hamiltonize(typed(rates), relations=relations)
    check(result, rates, ON_SPHERE | dict(zip(OMEGA, [3, 2, -2])))
    assert (result.structure.rank, len(result.structure.casimirs)) == (4, 0 if relations else 2)


def heavy_top(third, centre):
    omega = sp.diag(1, 1, third) * M
    return dict(zip([*GAMMA, *M], [*GAMMA.cross(omega), *(M.cross(omega) + GAMMA.cross(sp.Matrix(centre)))]))


def test_relations_name_the_level_of_the_goryachev_chaplygin_top():
    rates, level = heavy_top(4, [1, 0, 0]), [SPHERE, "g1*M1 + g2*M2 + g3*M3 = 0"]
    result = helmholtz.hamiltonize(typed(rates), relations=level)
    check(result, rates, ON_SPHERE | dict(zip(M, [3, 2, -2])))
    assert (result.structure.rank, result.structure.missing_casimirs) == (4, 0)
    cubic = {"integral": "M3*(M1^2 + M2^2) - M1*g3"}
    assert helmholtz.integrals(typed(rates), relations=level, candidate=cubic)
    assert sp.expand(helmholtz.integrals(typed(rates), relations=level).integrals[1] - formula(cubic["integral"])) == 0
    assert not helmholtz.integrals(typed(rates), candidate=cubic)
    with pytest.raises(helmholtz.InputError, match="do not preserve relation 1"):
        helmholtz.hamiltonize(typed(rates), relations="M1 = 0")


def test_lagranges_top_is_reduced_by_its_axis():
    rates = heavy_top(sp.Symbol("c"), [0, 0, 1])
    result = helmholtz.hamiltonize(typed(rates), relations=SPHERE, symmetry="auto")
    check(result, rates)
    assert len(result.reduction.variables) == 4


def test_affine_constraints_on_relations():
    result = helmholtz.hamiltonize(
        coordinates="g1, g2, g3",
        relations=SPHERE,
        velocities="w1, w2, w3",
        kinematics=typed(dict(zip(GAMMA, GAMMA.cross(OMEGA)))),
        brackets=SO3,
        lagrangian="(2*w1^2 + 3*w2^2 + 4*w3^2)/2",
        constraints="w3 = (d - g1*w1 - g2*w2)/g3",
    )
    inertia = sp.diag(2, 3, 4)
    torque, pull = inertia.inv() * (inertia * OMEGA).cross(OMEGA), inertia.inv() * GAMMA
    rates = sp.Matrix([*GAMMA.cross(OMEGA), *(torque - pull * torque.dot(GAMMA) / pull.dot(GAMMA))[:2]])
    check(result, dict(zip([*GAMMA, *OMEGA], rates.subs("w3", formula("(d - g1*w1 - g2*w2)/g3")))))


@pytest.mark.parametrize(
    ("rates", "pairs"),
    [
        ({"p": "-q - t*q^3", "q": "p"}, ["qp"]),
        ({"a": "d", "b": "c", "c": "-a - b", "d": "-b"}, ["ad", "bc"]),
        ({"x": "x*(1 - y)", "y": "y*(x - 1)"}, []),
        ({"x": "u", "y": "v", "u": "v", "v": "-u"}, []),
    ],
)
def test_whether_equations_are_canonical_as_written(rates, pairs):
    result = helmholtz.hamiltonize(typed(rates))
    assert [f"{q}{p}" for q, p in result.canonical_pairs] == pairs and result.canonical == bool(pairs)
    assert ("canonical as written" in result.headline()) == bool(pairs)
    check(result, {sp.Symbol(z): formula(rate) for z, rate in rates.items()})


def test_a_factor_on_all_rates_is_a_change_of_time():
    rates = {"x": "u", "y": "v", "u": "-x - 2*x*y", "v": "y^2 - y - x^2"}
    rates = {sp.Symbol(z): formula(f"({rate})*(1 + x^2 + u^2)") for z, rate in rates.items()}
    check(result := helmholtz.hamiltonize(typed(rates)), rates)
    assert result.structure.multiplier == 1 / result.density == formula("1 + x^2 + u^2")


def test_todas_second_bracket_joins_neighbours():
    a, b = sp.symbols("a0:4"), sp.symbols("b0:4")
    rates = {a[k]: a[k] * (b[(k + 1) % 4] - b[k]) for k in range(4)} | {b[k]: a[k] - a[k - 1] for k in range(4)}
    pairs = helmholtz.hamiltonize(typed(rates)).second_structure.bracket
    assert len(pairs) == 16 and not {"a0,a2", "b0,b2", "a0,b2"} & set(pairs)


def test_a_screw_has_invariants_that_tell_its_orbits_apart():
    x, y, z, u, v, w = sp.symbols("x y z x_dot y_dot z_dot")
    result = helmholtz.hamiltonize(lagrangian="(x'^2 + y'^2 + z'^2)/2 - x*cos(z) - y*sin(z)", symmetry="auto")
    check(result, {x: u, y: v, z: w, u: -sp.cos(z), v: -sp.sin(z), w: x * sp.sin(z) - y * sp.cos(z)}, at={})


def test_two_bodies_in_the_plane_have_the_casimir_of_se2():
    """The whole group also turns the centre of mass alone, and has no slice."""
    q, speeds = sp.symbols("x y u v"), sp.symbols("x_dot y_dot u_dot v_dot")
    potential = ((q[0] - q[2]) ** 2 + (q[1] - q[3]) ** 2) ** 2
    result = helmholtz.hamiltonize(lagrangian=f"(x'^2 + y'^2 + u'^2 + v'^2)/2 - {potential}", symmetry="auto")
    check(result, dict(zip(q, speeds)) | {s: -potential.diff(c) for c, s in zip(q, speeds)}, at={})
    assert len(result.structure.casimirs) == 1 and not result.structure.missing_casimirs


def test_a_pairing_against_the_names_is_not_called_canonical_as_written():
    crossed = helmholtz.hamiltonize(["q1' = p1", "q2' = p2", "p1' = -2*q2", "p2' = -3*q1"])
    assert crossed.canonical and crossed.paired_otherwise and "canonical as written" not in crossed.text()
    named = helmholtz.hamiltonize(["x' = p_x", "y' = p_y", "p_x' = -y", "p_y' = -x"])
    assert not named.paired_otherwise and "canonical as written" in named.text()


def test_a_density_with_poles_is_called_so():
    assert "where its density is finite" in helmholtz.hamiltonize(["u' = -u*v", "v' = u^2"]).text()


def test_a_resonance_needs_both_cubic_invariants():
    q, speeds = sp.symbols("a b c d"), sp.symbols("a_dot b_dot c_dot d_dot")
    potential = q[2] * (q[0] ** 2 - q[1] ** 2) + 2 * q[0] * q[1] * q[3]
    result = helmholtz.hamiltonize(lagrangian=f"(a'^2 + b'^2 + c'^2 + d'^2)/2 - ({potential})", symmetry="auto")
    check(result, dict(zip(q, speeds)) | {s: -potential.diff(c) for c, s in zip(q, speeds)}, at={})
    assert "(where" not in result.text()


def test_a_spherical_pendulum_about_another_axis_than_that_of_its_angles():
    a, b, u, v = sp.symbols("a b a_dot b_dot")
    result = helmholtz.hamiltonize(lagrangian="(a'^2 + sin(a)^2*b'^2)/2 - sin(a)*cos(b)", symmetry="auto")
    forces = {u: sp.cos(a) * (sp.sin(a) * v**2 - sp.cos(b)), v: (sp.sin(b) - 2 * sp.cos(a) * u * v) / sp.sin(a)}
    check(result, {a: u, b: v} | forces, at={})
    assert len(result.structure.casimirs) == 1


def test_rest_has_no_reduction_to_offer():
    result = helmholtz.hamiltonize(["x' = 0", "y' = 0", "z' = 0"], symmetry="auto")
    assert result.verdict == "unknown" and "no symmetry" in str(result.reason)
