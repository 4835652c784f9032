"""SymPy models in and out, compared with the motion that SymPy itself derives."""

import pytest
import sympy as sp
from sympy.physics import mechanics as me

import helmholtz
from helmholtz.errors import InputError
from helmholtz.reading.problems import read_problem
from helmholtz.reading.sympy_models import from_sympy, is_sympy_model

t = me.dynamicsymbols._t
q1, q2, q3, u1, u2, u3 = me.dynamicsymbols("q1:4 u1:4")
m, g, k = sp.symbols("m g k", positive=True)
a, b, c, va, vb, vc = sp.symbols("q1:4 q1:4_dot")
x, x_dot, x_ddot = sp.symbols("x x_dot x_ddot")
NUMBERS = {"m": 1.3, "g": 9.1, "k": 0.7, "q1": 0.4, "q2": -0.9, "q3": 0.6, "q1_dot": 0.3, "q2_dot": 1.1, "q3_dot": -0.8}


def motion(problem):
    """The state, completed by the constraints, and the accelerations there."""
    state = {sp.Symbol(name): value for name, value in NUMBERS.items()}
    free = [z for z in problem.coordinates if any(e.has(sp.Symbol(f"{z}_ddot")) for e in problem.equations)]
    bound = [sp.Symbol(f"{z}_dot") for z in problem.coordinates if z not in free]
    state = {s: value for s, value in state.items() if s not in bound}
    state |= sp.solve([e.subs(state) for e in problem.constraints], bound) if bound else {}
    state |= sp.solve([e.subs(state) for e in problem.equations], [sp.Symbol(f"{z}_ddot") for z in free])
    return {s.name: float(value) for s, value in state.items()}


def evaluated(expr, state, **more):
    rates = {q.diff(t): state[f"{q.name}_dot"] for q in (q1, q2, q3)}
    names = {s: (state | more)[s.name] for s in (m, g, k, q1, q2, q3, u1, u2, u3) if s.name in state | more}
    return expr.xreplace(rates | names)


def double_pendulum(speeds):
    frame, origin = me.ReferenceFrame("N"), me.Point("O")
    origin.set_vel(frame, 0)
    first = origin.locatenew("A", sp.sin(q1) * frame.x - sp.cos(q1) * frame.y)
    second = first.locatenew("B", sp.sin(q2) * frame.x - sp.cos(q2) * frame.y)
    for point in first, second:
        point.set_vel(frame, point.pos_from(origin).dt(frame).subs(speeds))
    return frame, [me.Particle(p.name, p, m) for p in (first, second)], [(p, -m * g * frame.y) for p in (first, second)]


def pendulum_accelerations(state):
    frame, bodies, loads = double_pendulum({})
    method = me.LagrangesMethod(me.Lagrangian(frame, *bodies), [q1, q2], forcelist=loads, frame=frame)
    method.form_lagranges_equations()
    return [float(v) for v in evaluated(method.mass_matrix, state).LUsolve(evaluated(method.forcing, state))]


@pytest.mark.parametrize("rates", [(u1, u2), (u1, u1 * sp.cos(q2) + u2)])
def test_kane_gives_the_motion_of_lagrange(rates):
    speeds = dict(zip([q1.diff(t), q2.diff(t)], rates))
    frame, bodies, loads = double_pendulum(speeds)
    method = me.KanesMethod(frame, [q1, q2], [u1, u2], [v - rate for v, rate in speeds.items()])
    with pytest.raises(InputError, match="kanes_equations"):
        from_sympy(method)
    method.kanes_equations(bodies, loads)
    problem, _ = from_sympy(method)
    state = motion(problem)
    assert problem.coordinates == (a, b) and not problem.functions
    assert [state["q1_ddot"], state["q2_ddot"]] == pytest.approx(pendulum_accelerations(state))


def test_a_force_list_joins_the_equations_and_the_model_is_left_alone():
    frame, bodies, loads = double_pendulum({})
    method = me.LagrangesMethod(me.Lagrangian(frame, *bodies), [q1, q2], forcelist=loads, frame=frame)
    state = motion(from_sympy(method)[0])
    assert method.eom is None
    assert [state["q1_ddot"], state["q2_ddot"]] == pytest.approx(pendulum_accelerations(state))


def particle(velocity):
    frame, point = me.ReferenceFrame("N"), me.Point("P")
    point.set_vel(frame, sum((v * e for v, e in zip(velocity, frame)), me.Vector(0)))
    return frame, me.Particle("p", point, m), [(point, -k * point.vel(frame) - g * frame.z)]


def constrained_models():
    rates = [q.diff(t) for q in (q1, q2, q3)]
    frame, body, loads = particle(rates)
    constraint = [rates[2] - q1 * rates[1]]
    yield me.LagrangesMethod(me.Lagrangian(frame, body), [q1, q2, q3], loads, frame=frame, nonhol_coneqs=constraint)
    frame, body, loads = particle([u1, u2, u3])
    kinematics = [v - u for v, u in zip(rates, (u1, u2, u3))]
    more = {"u_dependent": [u3], "velocity_constraints": [u3 - q1 * u2], "bodies": [body], "forcelist": loads}
    yield me.KanesMethod(frame, [q1, q2, q3], [u1, u2], kinematics, **more)
    frame, body, loads = particle([u1, u2, q1 * u2])
    kinematics = [v - u for v, u in zip(rates, (u1, u2, q1 * u2))]
    yield me.KanesMethod(frame, [q1, q2, q3], [u1, u2], kinematics, bodies=[body], forcelist=loads)


def test_constraints_give_the_motion_of_lagrange_multipliers():
    reference, *others = constrained_models()
    reference.form_lagranges_equations()
    for method in reference, *others:
        problem, _ = from_sympy(method, 2, False)
        state = motion(problem)
        assert len(problem.equations) == 2 and len(problem.constraints) == 1
        assert state["q3_dot"] == pytest.approx(state["q1"] * state["q2_dot"])
        rates = evaluated(reference.mass_matrix_full, state).LUsolve(evaluated(reference.forcing_full, state))
        assert [state["q1_ddot"], state["q2_ddot"]] == pytest.approx([float(rates[3]), float(rates[4])])


def test_a_lagrangian_stays_one_and_returns_as_it_came():
    lagrangian = m * (q1.diff(t) ** 2 + q2.diff(t) ** 2) / 2 - k * q1**2
    problem, naming = from_sympy(me.LagrangesMethod(lagrangian, [q1, q2], nonhol_coneqs=[q2.diff(t) - q1 * q1.diff(t)]))
    assert problem.constraints == (vb - a * va,)
    assert set(problem.assume) == {sp.Symbol("m") > 0, sp.Symbol("k") > 0}
    assert naming.restore(problem.lagrangian) == lagrangian
    assert naming.adopt(sp.Matrix([lagrangian])) == sp.Matrix([problem.lagrangian])
    assert naming.restore(sp.Matrix([[va, sp.Symbol("q2_ddot")]])) == sp.Matrix([[q1.diff(t), q2.diff(t, 2)]])


@pytest.mark.parametrize("method", [None, me.KanesMethod, me.LagrangesMethod])
def test_system(method):
    wall, bob = me.RigidBody("wall"), me.Particle("bob", mass=m)
    system = me.System.from_newtonian(wall)
    if method is me.LagrangesMethod:
        system.add_coordinates(q1)
        bob.point.set_pos(wall.masscenter, q1 * wall.x)
        system.add_bodies(bob)
    else:
        system.add_joints(me.PrismaticJoint("slide", wall, bob, q1, u1))
    system.add_loads((bob.point, -k * q1 * wall.x))
    if method:
        system.form_eoms(method)
    assert is_sympy_model(system)
    assert motion(from_sympy(system)[0])["q1_ddot"] == pytest.approx(-0.7 * 0.4 / 1.3)


def test_a_mass_matrix_is_kept():
    mass, forcing = sp.Matrix([[2, sp.cos(q2)], [sp.cos(q2), 1]]), sp.Matrix([-u2, 0.1 * q1])
    with pytest.raises(InputError, match="speeds"):
        from_sympy((mass, forcing), coordinates=[q1, q2])
    with pytest.raises(InputError, match="coordinates"):
        from_sympy((mass, forcing))
    problem, _ = from_sympy((mass, forcing), coordinates=[q1, q2], speeds=[u1, u2])
    typed = read_problem("2q1'' + cos(q2) q2'' = -q2'; cos(q2) q1'' + q2'' = 0.1 q1")
    assert problem.equations == typed.equations


def test_any_name_and_any_time_come_back():
    tau, odd, pi = sp.Symbol("tau", real=True), sp.Symbol("a b; import os"), sp.Symbol("pi")
    angle = sp.Function(r"\theta_{1}", real=True)(tau)
    equation = angle.diff(tau, 2) + odd * pi * sp.pi * sp.sin(angle) + sp.E
    problem, naming = from_sympy([sp.Eq(equation, 0)])
    assert [s.name for s in (problem.time, *problem.coordinates)] == ["tau", "theta_1"]
    assert all(p.name.isidentifier() for p in problem.parameters) and len(problem.parameters) == 2
    assert naming.restore(problem.equations[0]) == equation


def test_partial_derivatives_stay_partial():
    path, field = sp.Function("x")(t), sp.Function("A", positive=True)
    equation = path.diff(t, 2) + field(path, t).diff(t)
    problem, naming = from_sympy(equation)
    plain = sp.Function("A")(x, t)
    assert problem.equations == (x_ddot + plain.diff(t) + plain.diff(x) * x_dot,)
    assert problem.assume == (plain > 0,)
    body = sp.Lambda((a, b), a**2 * b**3)
    assert naming.restore(plain.diff(t)).replace(field, body).doit() == 3 * path**2 * t**2
    assert naming.restore(sp.Integral(x, (x, 0, x))).doit() == path**2 / 2


@pytest.mark.parametrize(
    ("force", "cause"),
    [
        (sp.I * q1, "not supported"),
        (sp.Piecewise((1, q1 > 0), (0, True)), "Piecewise"),
        (m + sp.Symbol("m"), "both named m"),
        (q1.diff(t, 3), "order"),
        (q1.subs(t, t - 1), "function of t alone"),
        (q1**10**6, "limit"),
        (sp.oo * q1, "not supported"),
    ],
)
def test_refusals(force, cause):
    with pytest.raises(InputError, match=cause):
        from_sympy(q1.diff(t, 2) - force)


def test_what_is_a_model():
    assert all(map(is_sympy_model, [q1, [sp.Eq(q1, 1)], {"lagrangian": q1}, (sp.eye(1), [0])]))
    assert not any(map(is_sympy_model, [None, "x'' = 0", ["x'' = 0"], {"values": {"m": 1}}, read_problem("x'' = 0")]))


def test_a_symbol_and_a_function_of_one_name_are_refused():
    length = sp.Function("l")(time := sp.Symbol("t"))
    with pytest.raises(InputError, match="both named l"):
        from_sympy(sp.Eq(length.diff(time, 2), sp.Symbol("l") - length))


def test_a_forgotten_speed_is_named_beside_a_declared_input():
    q, u, f = (sp.Function(name)(sp.Symbol("t")) for name in "quf")
    with pytest.raises(InputError, match=r"u\(t\) is not a coordinate"):
        from_sympy((sp.eye(1), [f - u]), coordinates=[q], functions=[f])
    with pytest.raises(InputError, match="speeds are a list"):
        from_sympy((sp.eye(1), [-u]), coordinates=[q], speeds=u)


def test_a_derivative_that_sympy_has_spoilt_is_refused():
    s, lost = sp.Dummy("xi"), sp.Symbol("_x**2")  # as SymPy 1.14 writes W(x_dot**2, x**2).diff(x).diff(x_dot)
    with pytest.raises(InputError, match=r"lost the argument x\*\*2"):
        read_problem(x_ddot - sp.Subs(sp.Function("W")(s, lost).diff(s, lost), s, x_dot**2))


def pendulum(load=None):
    """A unit mass on a rod of length l, in Cartesian coordinates."""
    frame, bob = me.ReferenceFrame("N"), me.Point("P")
    bob.set_vel(frame, velocity := q1.diff(t) * frame.x + q2.diff(t) * frame.y)
    loads = load and [(bob, load(velocity, frame))]
    rod = [q1**2 + q2**2 - sp.Symbol("l") ** 2]
    return me.LagrangesMethod(velocity.dot(velocity) / 2 - 10 * q2, [q1, q2], loads, frame=frame, hol_coneqs=rod)


@pytest.mark.parametrize("load", [None, lambda velocity, _: -velocity])
def test_a_holonomic_constraint_keeps_its_constants_and_binds_the_start(load):
    keys = {"values": {sp.Symbol("l"): 1}, "initial": {q1: 0.6, q2: -0.8}}
    assert from_sympy(pendulum(load), **keys)[0].initial
    with pytest.raises(InputError, match="miss the holonomic constraint"):
        from_sympy(pendulum(load), **keys | {"initial": {q1: 0.6, q2: -0.7}})
    with pytest.raises(InputError, match="miss the holonomic constraint"):
        read_problem(from_sympy(pendulum(load))[0], values={"l": 2}, initial={"q1": 0.6, "q2": -0.8})


def test_the_energy_of_a_model_with_friction_is_that_of_its_lagrangian():
    answer = helmholtz.analyze(pendulum(lambda velocity, _: -velocity))
    state = {q1.diff(t): 4, q2.diff(t): 3, q1: sp.Rational(3, 5), q2: sp.Rational(-4, 5)}
    assert answer.energy.xreplace(state) == sp.Rational(9, 2) and not answer.energy_conserved


def test_a_load_with_a_potential_stays_in_the_energy():
    assert from_sympy(pendulum(lambda _, frame: -q1 * frame.x), 2, False, True)[0].equations


def test_an_equation_between_matrices():
    t = sp.Symbol("t")
    q = sp.Matrix([sp.Function("x")(t), sp.Function("y")(t)])
    mass = sp.Matrix([[2, 1], [1, 3]])
    result = helmholtz.solve(sp.Eq(mass * q.diff(t, 2), -q))
    assert result.as_written and result.hessians[0] == mass


def test_a_derivative_of_symbolic_order_is_refused():
    with pytest.raises(InputError, match="order"):
        from_sympy(sp.Derivative(q1, (t, k)))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_mass_matrix_holds_expressions():
    with pytest.raises(InputError, match="should hold scalar SymPy expressions"):
        from_sympy((sp.Matrix([[sp.Tuple(1, 2)]]), [q1]), coordinates=[q1])
    with pytest.raises(InputError, match="should hold scalar SymPy expressions"):
        from_sympy((sp.Matrix([[1, 0], [0, sp.MatrixSymbol("K", 2, 2)]]), [q1, q2]), coordinates=[q1, q2])


def test_a_coordinate_at_one_instant_is_refused():
    with pytest.raises(InputError, match="coordinates of its columns"):
        from_sympy((sp.Matrix([[1]]), [k]), coordinates=[q1.func(0)])


def test_an_integral_over_a_rate_is_refused():
    with pytest.raises(InputError, match="integral over a derivative"):
        from_sympy(sp.Eq(q1.diff(t, 2), sp.Subs(k, k, sp.Integral(g, q1.diff(t))), evaluate=False))


def test_an_imaginary_part_is_zero_only_where_that_is_sure():
    assert from_sympy(sp.Eq(q1.diff(t, 2), sp.im(q1) - q1))[0].equations == from_sympy(q1.diff(t, 2) + q1)[0].equations
    with pytest.raises(InputError, match="real"):
        from_sympy(sp.Eq(q1.diff(t, 2), sp.im(sp.acos(q1))))


def test_a_field_at_another_place_is_no_product():
    u = sp.Function("u")
    with pytest.raises(InputError, match="u is a function of"):
        read_problem(u(x, t).diff(t, 2) - u(x, t).diff(x, 2) - u(2 * x))


def test_a_function_of_a_rate_is_differentiated_as_sympy_does():
    f, g = sp.symbols("f g", cls=sp.Function)
    assert read_problem("x'' = d/dt(g(f'(t)))").equations == (x_ddot - g(f(t).diff(t)).diff(t),)
