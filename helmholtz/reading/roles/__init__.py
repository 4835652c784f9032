"""The role of every statement and every name. What two readers would take differently is refused, with the way through.

The rules are tried in order. They serve equations, Lagrangians, values, candidates and options alike.
"""

from helmholtz.reading.notation.scope import Scope, Survey
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.roles import coordinates, glued, placing, spelling, statements
from helmholtz.reading.roles.cast import Cast
from helmholtz.reading.roles.statements import Parts
from helmholtz.reading.roles.usage import Constant, Usage

STATEMENTS = (
    statements.assumption,  # k > 0
    statements.remark,  # k = const
    statements.start,  # x(0) = 1
    statements.label,  # ode = x'' + x
    statements.lagrangian_or_torque,  # refused: L = -x x''/2 - x^2/2
    statements.friction,  # R = c x'^2/2, beside a Lagrangian
    statements.force,  # Q_x = -c x', beside a Lagrangian
    statements.definition,  # r = sqrt(x^2 + y^2)
    statements.named_quantity,  # refused: E = x'^2/2 + x^2/2, beside the equation for x
    statements.energy_balance,  # refused: 3 H^2 = φ'^2/2 + V, beside the equation for φ
    statements.rate_of_growth,  # H = a'/a; refused if nothing else gives a
    statements.fragment,  # refused: a line without =, above or below an equation
    statements.equation,  # or constraint
)
MARKS = (  # a prime is a derivative by the time, unless it may belong to
    coordinates.primed_name,  # \ddot x'
    coordinates.field,  # u, with both dots and primes
)
COORDINATES = (  # a name with a derivative is one, unless it looks like
    coordinates.primed_constant,  # m', beside \dot x
    coordinates.difference,  # Δx', beside x''
    coordinates.product,  # mx''
    coordinates.twin,  # x1'', beside x_1''
)
CONSTANTS = (  # any other name is one, unless it looks like
    spelling.function,  # sin2, coswt
    spelling.other_spelling,  # x1 for x_1
    spelling.derivative,  # xd, dx, x_t
    spelling.partial_derivative,  # u_xx, lap_u
    spelling.by_another_variable,  # x_tau, f_eta
    spelling.velocity,  # v_x, v1
    spelling.momentum,  # p_x
    spelling.slope,  # W_x, dV
    spelling.power,  # x2
    spelling.conjugate,  # \bar z
    spelling.difference,  # Δθ, θ_12
    spelling.sibling,  # x_j beside x_i; x2 without an equation
    spelling.product,  # kx
    glued.run_together,  # qEx, bv, gl^-1
    spelling.sine,  # s1 and c1
    placing.imaginary_unit,  # 2i z'
    placing.independent_variable,  # P'/r
    placing.metric_function,  # the f of ds^2 = -f dt^2 + dr^2/f
    placing.axis,  # y without an equation
    placing.angular_velocity,  # θ'' = -b ω
    placing.speed,  # v x'
    placing.lorentz_factor,  # γ m x''
    placing.distance,  # x/r^3
    placing.multiplier,  # the λ of L = T - V + λ (x^2 + y^2 - 1)
    placing.idle_term,  # the V of L = x'^2/2 - V
    placing.shifted_function,  # u(t - 2)
    placing.unit,  # x - 0.5 m
    placing.word,  # -x damped
)


def parts_of(statement: Node, cast: Cast) -> Parts:
    """What a statement adds to the problem, by key."""
    return next(parts for rule in STATEMENTS if (parts := rule(statement, cast)) is not None)


def check_coordinates(scope: Scope, motion: Survey, declared: bool) -> None:
    """`motion` surveys the equations and the Lagrangian. Of those that are `declared`, only the marks are doubted."""
    for rule in MARKS if declared else (*MARKS, *COORDINATES):
        rule(scope, motion)


def check_constants(usage: Usage) -> None:
    for name, node in usage.loose.items():
        constant = Constant(name, node, usage)
        if meant := next(filter(None, (rule(constant) for rule in CONSTANTS)), None):
            raise spelling.ambiguous(node, name, meant)
