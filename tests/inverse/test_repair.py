"""Models are derived and spoiled here with plain SymPy, and what `repair` shows is checked in the same way."""

import numpy as np
import pytest
import sympy as sp
from sympy.physics import mechanics

import helmholtz

t = sp.Symbol("t")
x, y = q = sp.symbols("x y")
u, v = speeds = sp.symbols("x_dot y_dot")
accelerations = sp.symbols("x_ddot y_ddot")
A, B, J, G = constants = sp.symbols("A B J G")
VALUES = dict(zip(constants, [6.26871, 0.807113, 2.52834, 0.447692]))
ARM = (A + 2 * B * sp.cos(y)) * u**2 / 2 + (J + B * sp.cos(y)) * u * v + J * v**2 / 2 - G * sp.sin(x + y)
FURUTA = (A + B * sp.sin(y) ** 2) * u**2 / 2 + G * sp.cos(y) * u * v + J * v**2 / 2 - G * sp.cos(y)
CART = A * u**2 / 2 + B * sp.cos(y) * u * v + J * v**2 / 2 - G * sp.cos(y)
CUBIC = (A * u**2 + J * v**2) / 2 - G * x**2 - y**2 + B * x * y - G * x**2 * y - B * x * y**3
POLE = "l*y'' + cos(y)*x'' - g*sin(y) = 0"


def euler_lagrange(lagrangian, dissipation=sp.S.Zero):
    def rate(f):
        return f.diff(t) + sum(f.diff(a) * b for a, b in zip([*q, *speeds], [*speeds, *accelerations]))

    return [sp.expand(rate(lagrangian.diff(w)) - lagrangian.diff(z) - dissipation.diff(w)) for z, w in zip(q, speeds)]


def printed(row, drift=lambda: 1):
    terms = (term.as_coeff_Mul() for term in sp.Add.make_args(sp.expand(row)))
    return " + ".join(f"{float(number) * drift():.4g}*{rest}" for number, rest in terms)


def repair(rows, **keys):
    return helmholtz.repair(list(map(str, rows)), coordinates="x, y", **keys)


def read(text):
    names = {name: sp.Symbol(name) for name in ("E", "I", "N", "S", "Q")}
    return sp.sympify(text, locals=names, rational=True)


def is_exact_as_shown(shown):
    rows = euler_lagrange(read(shown["lagrangians"][0]), read(shown["dissipation"] or "0"))
    forces = [read(shown["forces"].get(z.name, "0")) for z in q]
    left = [sp.expand(sp.expand_trig(row - force)) for row, force in zip(rows, forces)]
    equations = [sp.expand(sp.expand_trig(read(e))) for e in shown["equations"]]
    return all(any(sp.simplify(e - row) == 0 for row in left) for e in equations)


def error(result, truth):
    def motion(lagrangian):
        point = VALUES | {x: 0.5, y: 0.9, u: 1.3, v: 0.7}
        mass, force = sp.linear_eq_to_matrix([row.subs(point) for row in euler_lagrange(lagrangian)], accelerations)
        return np.linalg.solve(np.array(mass, float), np.array(force, float))

    return np.linalg.norm(motion(result.lagrangians[0]) - motion(truth)) / np.linalg.norm(motion(truth))


def test_a_rounded_arm_keeps_its_precise_numbers():
    result = repair(map(printed, euler_lagrange(ARM.subs(VALUES))))
    assert (result.verdict, result.cause) == ("repaired", "rounding") and not result.least
    assert "1.614*cos(y)*x'' should be 1.6142*cos(y)*x''" in str(result) and len(result.changes) == 2
    assert is_exact_as_shown(result.to_dict()) and error(result, ARM) < 1e-3


@pytest.mark.parametrize("model", [ARM, FURUTA, CART], ids=["arm", "furuta", "cart"])
@pytest.mark.parametrize("factor", [-1, 2, 0, 1 / J])
def test_a_spoiled_term_is_named(model, factor):
    first, second = euler_lagrange(model)
    term = min((s for s in first.args if s.has(v)), key=str)
    result = repair([second, first + (factor - 1) * term])
    (change,) = result.changes
    assert (change.equation, change.coordinate, result.cause) == (2, "x", "mistake")
    assert sp.expand(change.typed - factor * term) == 0 and sp.expand(change.repaired - term) == 0
    assert error(result, model) < 1e-12


@pytest.mark.parametrize("model", [ARM, FURUTA], ids=["arm", "furuta"])
def test_rounding_a_slip_and_a_scaled_row_at_once(model):
    first, second = euler_lagrange(model.subs(VALUES))
    term = next(s for s in second.args if s.has(u))
    result = repair([printed(first), printed(0.37 * (second - 2 * term))])
    assert [c.kind for c in result.changes if c.kind != "rounding"] == ["sign"]
    assert is_exact_as_shown(result.to_dict()) and error(result, model) < 1e-3


def test_least_is_said_only_with_a_proof():
    first, second = euler_lagrange(ARM)
    coriolis = B * sp.sin(y) * u**2
    assert repair([first, second + coriolis]).least
    twice = repair([first + B * sp.sin(y) * v**2, second + coriolis])
    assert len(twice.changes) == 2 and not twice.least and "not proved" in str(twice)


def test_equal_repairs_are_all_given():
    first, second = euler_lagrange(ARM)
    result = repair([first, second - 2 * G * sp.cos(x + y)])
    assert result.verdict == "ambiguous" and "equally small" in result.headline()
    assert {r.changes[0].equation for r in (result, *result.alternatives)} == {1, 2}


def test_a_bracket_is_one_slip_and_so_is_a_wrong_function():
    rows = ["(A + 2*B*cos(y))*x'' + (J + B*cos(y))*y'' + B*sin(y)*(2*x'*y' + y'^2)", "(J + B*cos(y))*x'' + J*y''"]
    assert [c.kind for c in repair([rows[0], rows[1] + " + B*sin(y)*x'^2"]).changes] == ["sign"]
    first, second = euler_lagrange(ARM)
    assert [c.kind for c in repair([first, sp.expand(second + B * (sp.cos(y) - sp.sin(y)) * u**2)]).changes] == ["term"]


def test_an_equation_that_was_divided_through():
    result = repair(["x'' - x*y'^2 = -k/x^2", "x*y'' + x'*y' = 0"])
    assert result.factors == (1, x) and result.changes[0].repaired == 2 * u * v and not result.where


def test_a_sign_is_not_explained_by_a_negative_kinetic_energy():
    result = repair(["M*x'' + m*l*cos(y)*y'' - m*l*sin(y)*y'^2 = 0", POLE.replace("+ cos", "- cos")])
    assert result.changes[0].kind == "sign" and "multiplier" in result.headline()


@pytest.mark.parametrize("push", ["F(t)", "F(t)*cos(y)"])
def test_friction_and_inputs_are_left_alone(push):
    cart = f"M*x'' + m*l*cos(y)*y'' + m*l*sin(y)*y'^2 + b*x' + c*x'^3 = {push}"
    result = repair([cart, POLE], dissipative=True)
    assert [c.kind for c in result.changes] == ["sign"] and bool(result.forces) == ("cos" in push)
    assert is_exact_as_shown(result.to_dict())
    assert "--dissipative" in str(repair([cart, POLE]))


@pytest.mark.parametrize(
    "rows, factors",
    [(euler_lagrange(ARM), (1, 1)), (["x'' = -2*x*y", "y'' = -3*x^2"], None), (["x'' = -x' - x", "y'' = -y"], ())],
)
def test_nothing_needs_repair(rows, factors):
    result = repair(rows)
    assert result.verdict == "needless" and not result.changes and factors in (None, result.factors)
    assert helmholtz.verify(list(map(str, rows)), result.lagrangians[0], coordinates="x, y").valid


def test_none_is_small():
    result = repair(["x'' = x^2 + y^2", "y'' = x"])
    assert not result and result.exit_status == 3 and result.as_typed == "not-variational" and not result.lagrangians


def test_a_fitted_model_in_state_space_form_is_handed_on():
    rng = np.random.default_rng(1)
    rows = [
        (z - row / row.diff(z)).subs({u: 0, v: 0}) for row, z in zip(euler_lagrange(CUBIC.subs(VALUES)), accelerations)
    ]
    rates = [printed(row, lambda: rng.normal(1, 0.003)) for row in rows]
    result = helmholtz.repair(["x' = p", "y' = r", f"p' = {rates[0]} + 0.0004*y^4", f"r' = {rates[1]}"])
    assert result.cause == "fit" and is_exact_as_shown(result.to_dict()) and error(result, CUBIC) < 0.02
    assert len(helmholtz.integrals(result, degree=2).integrals) == 1
    assert helmholtz.repair(result).verdict == "needless"


def test_a_regression_with_a_dense_library():
    rng = np.random.default_rng(0)
    a, b, c, d = rng.uniform(-1, 1, (4, 400))
    library = {"1": a**0, "x": a, "y": b, "p": c, "r": d, "x^2": a * a, "x*y": a * b, "y^2": b * b}
    rates = {"x": c, "y": d, "p": -a - 2 * a * b, "r": (b * b - b - a * a) / 1.7}
    rows = []
    for z, rate in rates.items():
        weights = np.linalg.lstsq(np.array([*library.values()]).T, rate + rng.normal(0, 0.01, 400), rcond=None)[0]
        rows.append(f"{z}' = " + " + ".join(f"{w:.8f}*{term}" for w, term in zip(weights, library)))
    result = helmholtz.repair(rows)
    truth = (u**2 + 1.7 * v**2 - x**2 - y**2) / 2 - x**2 * y + y**3 / 3
    assert len(sp.expand(result.lagrangians[0]).args) == 6 and error(result, truth) < 0.01 and result.warnings
    assert helmholtz.analyze(result).energy_conserved


def test_a_fitted_spring_between_two_bodies_stays_whole():
    truth, rng = (u**2 + 1.7 * v**2) / 2 - 0.9137 * (x - y) ** 4, np.random.default_rng(2)
    rows = zip(euler_lagrange(truth), accelerations)
    result = repair(f"{z} = {printed(z - row / row.diff(z), lambda: rng.normal(1, 0.003))}" for row, z in rows)
    assert sp.expand(read(result.to_dict()["lagrangians"][0]).subs({u: 0, v: 0, y: x})) == 0


def test_decimals_beside_a_constant_that_an_equation_was_divided_by():
    result = repair(
        ["M*x'' + 0.3141*m*cos(y)*y'' - 0.31412*m*sin(y)*y'^2", "0.1481*y'' + 0.3141*cos(y)*x'' - 3.27*sin(y)"]
    )
    assert result.cause == "rounding" and result.factors == (1, sp.Symbol("m"))


def test_light_damping_is_not_taken_for_noise():
    assert helmholtz.repair("1.234*x'' + 0.05123*x' + 9.876*x = 0").verdict == "needless"
    assert repair(["x'' + 0.01234*x' + 9.876*x + x*y^2", "y'' + 0.01234*y' + 4.321*y + x^2*y"]).verdict == "needless"


def test_a_cart_and_pole_solved_for_the_accelerations():
    mass, force = sp.linear_eq_to_matrix(euler_lagrange(CART.subs(VALUES)), accelerations)
    rows = [f"{z} = ({printed(top)})/({printed(mass.det())})" for z, top in zip(accelerations, mass.adjugate() * force)]
    result = repair(rows)
    assert result.misfit < 1e-3 and is_exact_as_shown(result.to_dict()) and error(result, CART) < 1e-3
    assert len(sp.expand(result.lagrangians[0]).args) == 4


def test_the_round_off_of_kanes_method():
    angles, rates = mechanics.dynamicsymbols("q1:3"), mechanics.dynamicsymbols("u1:3")
    frame = ground = mechanics.ReferenceFrame("N")
    (joint := mechanics.Point("O")).set_vel(ground, 0)
    bodies = []
    for k, (m, length) in enumerate([(np.pi / 3, np.e / 4), (np.sqrt(0.7), np.log(2.3))]):
        link = frame.orientnew(f"A{k}", "Axis", [angles[k], ground.z])
        link.set_ang_vel(frame, rates[k] * ground.z)
        (end := joint.locatenew(f"P{k}", length * link.x)).v2pt_theory(joint, ground, link)
        bodies.append(mechanics.Particle(f"B{k}", end, m))
        frame, joint = link, end
    model = mechanics.KanesMethod(ground, angles, rates, [a.diff() - b for a, b in zip(angles, rates)])
    model.kanes_equations(bodies, [(body.point, -9.81 * body.mass * ground.y) for body in bodies])
    result = helmholtz.repair(model)
    assert result.cause == "rounding" and "round-off" in str(result)
    assert min(abs(n) for n in result.lagrangians[0].atoms(sp.Float)) > 0.01


def test_other_verbs_point_to_it():
    rounded = list(map(printed, euler_lagrange(ARM.subs(VALUES))))
    nearly = helmholtz.solve(rounded)
    assert nearly.verdict == nearly.headline() == "nearly-variational" and not nearly.lagrangians
    assert is_exact_as_shown(nearly.to_dict()["repair"]) and helmholtz.repair(nearly).verdict == "needless"
    first, second = euler_lagrange(ARM)
    wrong = [str(first), str(second + sp.cos(y) * accelerations[0])]
    assert "`repair`" in str(helmholtz.decide(wrong))
    test = helmholtz.verify(wrong, str(ARM))
    assert "`repair`" in str(test) and dict(test.residuals) == {"y": -sp.cos(y) * accelerations[0]}


@pytest.mark.parametrize(
    "problem, words",
    [
        ({"lagrangian": "x'^2"}, "`equations`"),
        (["x'' = 0", "y'' = 0", "z' = y*x'"], "`constraints`"),
        ("x' = x", "second"),
    ],
)
def test_what_it_does_not_take(problem, words):
    with pytest.raises(helmholtz.InputError, match=words):
        helmholtz.repair(problem)


BODY = "290*x'' = -16812*(x - y) - 1000*(x' - y')"
WHEEL = "59*y'' = {}16812*(x - y) {} - 190000*y"


@pytest.mark.parametrize(
    ("spring", "damper", "kind"),
    [("-", "+ 1000*(x' - y')", "sign"), ("", "- 1000*(x' - y')", "sign"), ("", "", "missing")],
)
def test_a_number_times_a_bracket_is_one_term(spring, damper, kind):
    result = repair([BODY, WHEEL.format(spring, damper)], dissipative=True)
    assert [(c.equation, c.kind) for c in result.changes] == [(2, kind)]
    true = 59 * accelerations[1] - 16812 * (x - y) - 1000 * (u - v) + 190000 * y
    assert sp.expand(result.equations[1] - true) == 0 and is_exact_as_shown(result.to_dict())


def test_a_forgotten_reaction_is_added_whole():
    (change,) = repair(["A*x'' = -G*(x - y) - J*x", "B*y'' = -y"]).changes
    assert change.kind == "missing" and sp.expand(change.repaired - G * (y - x)) == 0


def test_a_gyroscopic_force_is_no_wrong_sign():
    result = repair(["A*x'' + B*x' + G*y' + J*x = 0", "A*y'' + B*y' - G*x' + J*y = 0"], dissipative=True)
    assert result.verdict == "needless" and "gyroscopic" in str(result) and is_exact_as_shown(result.to_dict())


@pytest.mark.parametrize("cubic", ["- x^3", ""])
def test_a_damper_is_kept_unasked(cubic):
    result = repair([f"A*x'' = -G*(x - y) - B*(x' - y') {cubic}", "J*y'' = G*(x - y) + B*(x' - y')"])
    assert result.verdict == "needless" and sp.expand(result.dissipation + B * (u - v) ** 2 / 2) == 0
    assert "friction" in result.warnings[0]


def test_two_terms_are_not_as_small_as_one():
    result = repair(["B*x'' - B*x*y' + A*x - G*cos(y) = 0", "B*x^2*y'' + 2*B*x*x'*y' + G*x*sin(y) = 0"])
    assert result.verdict == "repaired" and [c.repaired for c in result.changes] == [-B * x * v**2]


def test_decide_names_rounding_as_the_cause():
    result = helmholtz.decide([f"{printed(row)} = 0" for row in euler_lagrange(ARM.subs(VALUES))])
    assert result.verdict == "unknown" and result.complete and "other last digits" in result.reason


def test_verify_quotes_a_doubtful_residual():
    result = helmholtz.verify("0.287*x'' + 4.022*sin(x) = 0", "0.1435*x'^2 + 4.0221*cos(x)")
    assert "0.0001*sin(x) in the equation for x" in result.reason


@pytest.mark.parametrize("sign", ["+", "-"])
def test_a_light_damper_is_not_dropped_as_the_noise_of_a_fit(sign):
    absorber = f"5*y'' + 1800*(y - x) {sign} 25*(y' - x') = 0"
    result = repair(["100*x'' + 40000*x + 1800*(x - y) + 25*(x' - y') = 0", absorber])
    assert sp.expand(result.dissipation + 25 * (u - v) ** 2 / 2) == 0 and bool(result.changes) == (sign == "-")
